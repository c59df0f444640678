"""Neighbours in one dimension, where a sorted array is the whole index."""

import numpy as np

from infosift.kernels.jit import kernel, lean_subroutine

_ABREAST = 128


@lean_subroutine
def _search(values: np.ndarray, centres: np.ndarray, reach: np.ndarray, spans: np.ndarray) -> None:
    """The start and stop of the values within reach of each centre.

    The binary searches advance abreast and without branches, so that none waits for memory alone.
    """
    for i in range(len(centres)):
        spans[0, i] = spans[1, i] = 0
    length = np.uint64(len(values))
    while length > 1:
        half = length >> np.uint64(1)
        for i in range(len(centres)):
            spans[0, i] += half * np.uint64(values[spans[0, i] + half] < centres[i] - reach[i])
            spans[1, i] += half * np.uint64(values[spans[1, i] + half] <= centres[i] + reach[i])
        length -= half
    for i in range(len(centres)):
        spans[0, i] += np.uint64(values[spans[0, i]] < centres[i] - reach[i])
        spans[1, i] += np.uint64(values[spans[1, i]] <= centres[i] + reach[i])


@kernel
def line_radii(values: np.ndarray, centres: np.ndarray, k: int, radii: np.ndarray) -> None:
    """The distance from each centre to its k-th nearest value. It is quickest when the centres ascend."""
    place = np.searchsorted(values, centres[0]) if len(centres) else 0
    for i in range(len(centres)):
        centre = centres[i]
        while place < len(values) and values[place] < centre:
            place += 1
        while place > 0 and values[place - 1] >= centre:
            place -= 1
        # The k nearest are a run of the values, which starts at most k before the centre's place.
        radius = np.inf
        for start in range(max(place - k, 0), min(place, len(values) - k) + 1):
            radius = min(radius, max(centre - values[start], values[start + k - 1] - centre))
        radii[i] = radius


@kernel
def line_counts(
    values: np.ndarray, centres: np.ndarray, inner: np.ndarray, outer: np.ndarray, counts: np.ndarray
) -> None:
    """How many values lie within the inner distance of each centre, and how many within the outer."""
    spans = np.empty((2, _ABREAST), np.uint64)
    for first in range(0, len(centres), _ABREAST):
        block = slice(first, min(first + _ABREAST, len(centres)))
        _search(values, centres[block], outer[block], spans)
        tied = False
        for i in range(block.start, block.stop):
            start, stop = np.int64(spans[0, i - first]), np.int64(spans[1, i - first])
            low, high = centres[i] - inner[i], centres[i] + inner[i]
            counts[i, 1] = stop - start
            # Without ties, only the value at either end can be on the rim.
            if stop - start < 2 or values[start + 1] < low or values[stop - 2] > high:
                tied = True
            else:
                counts[i, 0] = stop - start - (values[start] < low) - (values[stop - 1] > high)
        if tied:
            _search(values, centres[block], inner[block], spans)
            for i in range(block.start, block.stop):
                counts[i, 0] = max(np.int64(spans[1, i - first]) - np.int64(spans[0, i - first]), 0)
