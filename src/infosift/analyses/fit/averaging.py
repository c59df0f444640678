"""A column with too many distinct values to hold, as the counts and means of narrow slots."""

from dataclasses import replace
from functools import partial
from operator import add

import numpy as np

from infosift.analyses.fit.column import Column, Weights
from infosift.analyses.fit.frequencies import Frequencies, counted_numbers
from infosift.errors import InputError
from infosift.table.cells import Cells
from infosift.table.value_counts import value_counts

_RUNGS = 2**15
# A value's place within its slot is summed in this many whole parts.
_PARTS = 2**16
_PARTS_IF_WEIGHTED = 2**10  # weights add up to as much as 2^52


def averaged(column: Column, thinned: Frequencies, *, rounded_to: float = 0) -> Frequencies:
    """A second pass, which puts every row in a narrow slot, and keeps each slot's count and mean."""
    edges = _slot_edges(thinned.values)
    whole = _PARTS_IF_WEIGHTED if column.weighting else _PARTS
    step = partial(_slot_sums, edges=edges, rounded_to=rounded_to, whole=whole)
    counts, parts = column.parts.fold(column.in_pieces(step, add), add, "Summarising")
    used = counts > 0
    means = edges[:-1][used] + np.diff(edges)[used] * (parts[used] / counts[used] / whole)
    values, counts = value_counts(means, counts[used].astype(float))
    return replace(thinned, values=values, counts=counts / column.unit)


def _slot_edges(chosen: np.ndarray) -> np.ndarray:
    """The chosen values, and ladders towards where log densities bend most: 0, 1 and the far tails."""
    low, high = chosen[[0, -1]]
    edges = [chosen, np.nextafter([low, high, 0], np.inf), [0]]
    for anchor in (0, 1, chosen[len(chosen) // 2]):
        distances = np.abs(chosen[chosen != anchor] - anchor)
        rungs = np.geomspace(max(distances.min() / 1e4, 1e-307), distances.max(), _RUNGS)
        edges += [anchor - rungs, anchor + rungs]
    every = np.unique(np.concatenate(edges))
    return every[(every >= low) & (every <= np.nextafter(high, np.inf))]


def _slot_sums(
    block: Cells, weights: Weights, edges: np.ndarray, rounded_to: float, whole: int
) -> np.ndarray:
    values, rows = counted_numbers(block, weights, rounded_to)
    bounds = np.searchsorted(values, edges)
    if bounds[0] > 0 or bounds[-1] < len(values):
        raise InputError("The data changed while it was being read. Run again once it is complete.")
    slots = np.arange(len(edges) - 1).repeat(np.diff(bounds))
    parts = np.rint((values - edges[slots]) / np.diff(edges)[slots] * whole)
    terms = np.stack([rows.astype(np.int64), rows.astype(np.int64) * parts.astype(np.int64)])
    return np.diff(np.hstack([np.zeros((2, 1), np.int64), terms.cumsum(axis=1)])[:, bounds])
