"""Whether neighbouring rows are alike for another reason than that the table was sorted.

Shuffling is an exact test if either of two columns is exchangeable, so a pair is affected only if neither is.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from infosift.lazy import lazy
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.dependence.sorting import WHOLE, WINDOWS, Stretches, are_sorted, sorting_of, windows

_LEAST_CORRELATION = 0.03
_FORGETFUL = -0.15
"""The correlation of neighbouring quarters is -0.25 if they are independent, and 0.1 in a random walk."""
_AT_ONCE = 2_000_000
_FEWEST_ROWS = 12


class RowOrder:
    """Each column is looked at when it is first asked about."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt, self._rows = excerpt, len(excerpt.neighbours) + 1
        self._known: dict[str, np.ndarray] = {}

    def is_serial(self, columns: np.ndarray) -> np.ndarray:
        """Not exchangeable, for any reason."""
        return self._each("serial", columns, self._find_serial)

    def is_dependent(self, columns: np.ndarray) -> np.ndarray:
        """Not exchangeable, and sorting does not explain that."""
        found = self.is_serial(columns)
        if found.any():
            found[found] = ~self._is_sorted(columns[found])
        if found.any() and self._sorting is not None:
            found[found] = self._is_local(columns[found])
        return found

    def affects(self, columns: np.ndarray, target: int) -> np.ndarray:
        """Beside a column that runs with the rows, the other must have more than a trend."""
        own = np.array([target])
        found = self.is_serial(columns) & self.is_serial(own)
        if not found.any():
            return found
        others = columns[found]
        runs = self._is_sorted(others)
        if self._is_sorted(own)[0]:
            found[found] = (~runs | self._is_series) & self._is_local(others)
        else:
            found[found] = np.where(
                runs, self._is_local(own), self.is_dependent(others) & self.is_dependent(own)
            )
        return found

    def may_drift(self, columns: np.ndarray, target: int) -> np.ndarray:
        """Whether blocks of rows can be related by mere drift. They cannot if one column runs with the rows,
        and the other forgets its past within a block."""
        own = np.array([target])
        if self._is_sorted(own)[0]:
            return self._has_long_memory(columns)
        return ~self._is_sorted(columns) | self._has_long_memory(own)

    def _has_long_memory(self, columns: np.ndarray) -> np.ndarray:
        """Neighbouring quarters of a window may be alike. With few rows, that cannot be ruled out."""
        quarters = np.arange(4 * WINDOWS) * self._rows // (4 * WINDOWS)

        def find(own: np.ndarray, values: np.ndarray) -> np.ndarray:
            if self._rows < 2 * len(quarters):
                return np.ones(len(own), bool)
            sums = np.add.reduceat(self.excerpt.scores(own, values), quarters, axis=1)
            means = (sums / np.diff(quarters, append=self._rows)).reshape(len(own), WINDOWS, 4)
            means -= means.mean(axis=2, keepdims=True)
            lagged = (means[..., 1:] * means[..., :-1]).sum(axis=(1, 2))
            return lagged > _FORGETFUL * (means * means).sum(axis=(1, 2))

        return self._each("long memory", columns, find)

    def _is_sorted(self, columns: np.ndarray) -> np.ndarray:
        """A sort key, or a function of the sort keys."""

        def find(own: np.ndarray, values: np.ndarray) -> np.ndarray:
            ordered = self.excerpt.schema.ordered[own]
            found = are_sorted(values, ordered, WHOLE)
            return found | are_sorted(values, ordered, self._sorting.starts) if self._sorting else found

        return self._each("sorted", columns, find)

    def _is_local(self, columns: np.ndarray) -> np.ndarray:
        """Neighbours are more alike than other rows that sort near them.

        In a series, a column that seldom changes cannot show that, and is taken to be like the rest.
        """
        found = self._each("local", columns, self._find_local)
        return found if found.all() else found | self._is_series

    def _find_local(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        scores, stretches = self.excerpt.scores(columns, values), self._sorting or self._windows
        return agree_within(scores, self.excerpt.neighbours, self.excerpt.sure, stretches)

    @lazy
    def _is_series(self) -> bool:
        """In most columns, neighbours are alike."""
        columns = np.flatnonzero(~self.excerpt.schema.constant)[:WINDOWS]
        local = self._each("local", columns[~self._is_sorted(columns)], self._find_local)
        return int(np.count_nonzero(local)) > max(len(local) / 2, 1)

    def _find_serial(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        if self._rows < _FEWEST_ROWS:
            return np.zeros(len(columns), bool)
        scores = self.excerpt.scores(columns, values)
        return neighbours_agree(scores, self.excerpt.neighbours, self.excerpt.sure) | _windows_differ(
            scores, self._windows.starts, self.excerpt.sure
        )

    @lazy
    def _windows(self) -> Stretches:
        return windows(self._rows)

    @lazy
    def _sorting(self) -> Stretches | None:
        return sorting_of(self.excerpt)

    def _each(
        self, fact: str, columns: np.ndarray, find: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        known = self._known.setdefault(fact, np.full(len(self.excerpt.schema.names), -1, np.int8))
        new, step = columns[known[columns] < 0], max(_AT_ONCE // self._rows, 1)
        for first in range(0, len(new), step):
            own = new[first : first + step]
            known[own] = find(own, self.excerpt.values(own))
        return known[columns] > 0


def neighbours_agree(scores: np.ndarray, neighbours: np.ndarray, sure: float) -> np.ndarray:
    pairs, products = int(np.count_nonzero(neighbours)), scores[:, :-1] * scores[:, 1:]
    return are_correlated(products * neighbours, -pairs / scores.shape[1], sure**2 * pairs, pairs)


def agree_within(scores: np.ndarray, neighbours: np.ndarray, sure: float, stretches: Stretches) -> np.ndarray:
    """The same for the residuals from each stretch's mean and slope. All stretches that vary count alike."""
    starts, sloping = stretches
    sizes = np.diff(starts, append=scores.shape[1])

    def summed(values: np.ndarray) -> np.ndarray:
        """Each row gets its stretch's sum."""
        return np.add.reduceat(values, starts, axis=-1).repeat(sizes, axis=-1)

    size = sizes.repeat(sizes)
    slope = (np.arange(len(size)) - starts.repeat(sizes) - (size - 1) / 2) * sloping
    slope /= np.sqrt(summed(slope * slope) + 1e-12)
    residuals = scores - summed(scores) / size - summed(scores * slope) * slope
    variance = summed(residuals * residuals) / np.maximum(size - 1 - sloping, 1)
    varies = (variance > 1e-12) & (size > 2 + sloping)
    residuals *= varies / np.sqrt(variance + 1e-24)

    pairs = neighbours & varies[:, 1:]
    pairs[:, starts[1:] - 1] = False
    expected, count = -(pairs @ (1 / size[1:] + slope[:-1] * slope[1:])), np.count_nonzero(pairs, axis=1)
    products = residuals[:, :-1] * residuals[:, 1:] * pairs
    return are_correlated(products, expected, sure**2 * (count + expected), count)


def are_correlated(
    products: np.ndarray, expected: ArrayLike, doubt: ArrayLike, scale: ArrayLike
) -> np.ndarray:
    """Whether each line's products add up to more than expected, by over the root of `doubt`.

    That must be a fair part of `scale`, and must not rest on a few coincidences of rare values.
    """
    excess = products.sum(axis=1) - expected
    least = np.maximum(doubt, 4 * np.einsum("ij,ij->i", products, products))
    return (excess > _LEAST_CORRELATION * np.asarray(scale) + 1e-9) & (excess * excess > least)


def _windows_differ(scores: np.ndarray, starts: np.ndarray, sure: float) -> np.ndarray:
    """A slow drift, by the chi-square of the windows' means in Wilson and Hilferty's (1931) normal form."""
    freedom = len(starts) - 1
    if freedom < 2:
        return np.zeros(len(scores), bool)
    squares = np.add.reduceat(scores, starts, axis=1) ** 2 @ (1 / np.diff(starts, append=scores.shape[1]))
    spread = 2 / (9 * freedom)
    return squares > freedom * (1 - spread + (sure + 0.5) * spread**0.5) ** 3
