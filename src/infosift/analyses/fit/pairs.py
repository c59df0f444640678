"""Pairs of numbers, such as the two ends of each row's range, counted in bounded memory.

Where there are too many, pairs count as one if they agree in their leading bits. How many bits that takes
does not depend on how the rows are split.
"""

from typing import NamedTuple

import numpy as np

# The last bits of a float that are ignored, in turn. It has 52, and the first step leaves seven digits.
_COARSENESS = (0, *range(30, 53, 2))


class Pairs(NamedTuple):
    least: np.ndarray
    """2 x groups: the smallest first and second number in each."""
    most: np.ndarray
    counts: np.ndarray
    coarseness: int = 0

    @property
    def middles(self) -> np.ndarray:
        return np.where(self.least == self.most, self.least, self.least / 2 + self.most / 2)


def count_pairs(first: np.ndarray, second: np.ndarray, weights: np.ndarray, limit: float) -> Pairs:
    both = np.stack([first, second])
    return _within(Pairs(both, both, weights), limit)


def merge_pairs(one: Pairs, other: Pairs, limit: float) -> Pairs:
    least, most, counts = (np.concatenate(each, axis=-1) for each in zip(one[:3], other[:3], strict=True))
    return _within(Pairs(least, most, counts, max(one.coarseness, other.coarseness)), limit)


def _within(pairs: Pairs, limit: float) -> Pairs:
    for coarseness in _promising(pairs, limit):
        if len(pairs.counts):
            pairs = _grouped(pairs, coarseness)
        if len(pairs.counts) <= limit:
            break
    return pairs


def _promising(pairs: Pairs, limit: float) -> tuple[int, ...]:
    """Without those at which one number alone leaves too many groups, which is far quicker to tell."""
    left = _COARSENESS[_COARSENESS.index(pairs.coarseness) :]
    if len(pairs.counts) > limit:
        for ascending in np.sort(pairs.least):
            while len(left) > 1 and _distinct(_leading_bits(ascending, left[0])) > limit:
                left = left[1:]
    return left


def _distinct(ascending: np.ndarray) -> int:
    return 1 + int(np.count_nonzero(ascending[1:] != ascending[:-1]))


def _leading_bits(numbers: np.ndarray, coarseness: int) -> np.ndarray:
    return (numbers.view(np.int64) >> coarseness << coarseness).view(float)


def _grouped(pairs: Pairs, coarseness: int) -> Pairs:
    keys = _leading_bits(pairs.least, coarseness)
    # Mostly one of the two never varies, and sorting by one key is several times as fast.
    order = np.argsort(keys[0]) if (keys[1] == keys[1, 0]).all() else np.lexsort(keys[::-1])
    keys, least, most = (each.take(order, axis=1) for each in (keys, pairs.least, pairs.most))
    starts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
    if len(starts) == len(order):
        return Pairs(least, most, pairs.counts[order], coarseness)
    return Pairs(
        np.minimum.reduceat(least, starts, axis=1),
        np.maximum.reduceat(most, starts, axis=1),
        np.add.reduceat(pairs.counts[order], starts),
        coarseness,
    )
