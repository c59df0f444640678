"""Whether neighbouring rows are alike for another reason than that the table was sorted.

Shuffling is an exact test if either of two columns is exchangeable, so a pair is affected only if neither is.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from infosift.kernels.threads import in_slices
from infosift.lazy import lazy
from infosift.pipeline.dependence.correlation import (
    agree_within,
    even_starts,
    go_one_way,
    neighbours_agree,
    stretch_means,
    windows_differ,
)
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.dependence.sorting import (
    WHOLE,
    WINDOWS,
    Stretches,
    are_sorted,
    has_clock,
    sorting_of,
    windows,
)

_PLAIN = 0.25
"""A correlation of neighbours that the steps of a sorted table do not give."""
_FORGETFUL = -0.15
"""The correlation of neighbouring quarters is -0.25 if they are independent, and 0.1 in a random walk."""
_AT_ONCE = 1_000_000
_STEPS_PER_SCORE = 2
_FEWEST_ROWS = 12
_NEARLY = 0.03
"""Of a column's variance, in its distance from its sorted self."""
_SMOOTH = 6
"""Straight pieces that follow a trend."""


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
        elif found.any() and not self._has_clock:
            found[found] = self._wanders(columns[found])
        return found

    def affects(self, columns: np.ndarray, target: int) -> np.ndarray:
        """Both must be dependent. If the table is sorted by one, the other must have more than a trend."""
        own = np.array([target])
        found = self.is_serial(columns) & self.is_serial(own)
        if found.any():
            others = columns[found]
            found[found] = np.where(
                self._is_sorted(others) | self._is_sorted(own),
                self._is_local(others) | self._is_local(own),
                self.is_dependent(others) & self.is_dependent(own),
            )
        return found

    def may_drift(self, columns: np.ndarray, target: int) -> np.ndarray:
        """Whether blocks of rows can be related by mere drift, and not only differ as groups do.

        They can unless the table is sorted by one of the two. The other must then drift along it, which
        takes an order in time, and a memory that outlasts a block.
        """
        own, in_time = np.array([target]), self._is_in_time(target)

        def drifts_along(one: np.ndarray, other: np.ndarray) -> np.ndarray:
            return ~self._is_sorted(other) | (in_time & self._has_long_memory(one))

        return drifts_along(columns, own) & drifts_along(own, columns)

    def _is_in_time(self, target: int) -> bool:
        """Without a clock, a table that is stored by the target's classes was collected class by class."""
        by_class = self.excerpt.schema.classes[target] and self._is_sorted(np.array([target]))[0]
        return self._has_clock or (not by_class and self.is_series and self._outlasts_ties)

    def _has_long_memory(self, columns: np.ndarray) -> np.ndarray:
        """Neighbouring quarters of a window may be alike. With few rows, that cannot be ruled out."""
        quarters = even_starts(self._rows, 4 * WINDOWS)

        def find(own: np.ndarray) -> np.ndarray:
            if self._rows < 2 * len(quarters):
                return np.ones(len(own), bool)
            means = stretch_means(self.excerpt.scores(own), quarters).reshape(len(own), WINDOWS, 4)
            means -= means.mean(axis=2, keepdims=True)
            lagged = (means[..., 1:] * means[..., :-1]).sum(axis=(1, 2))
            return lagged > _FORGETFUL * (means * means).sum(axis=(1, 2))

        return self._each("long memory", columns, find)

    def _is_sorted(self, columns: np.ndarray) -> np.ndarray:
        """A sort key, a function of the sort keys or, without a clock, a near copy of one."""

        def find(own: np.ndarray) -> np.ndarray:
            values, ordered = self.excerpt.values(own), self.excerpt.schema.ordered[own]
            found = are_sorted(values, ordered, WHOLE)
            if self.excerpt.rows.target is not None:
                nearly = go_one_way(self.excerpt.scores(own), np.arange(self._rows), _NEARLY)
                nearly &= ordered & ~found
                if nearly.any() and not self._has_clock:
                    found |= nearly
            return found | are_sorted(values, ordered, self._sorting.starts) if self._sorting else found

        return self._each("sorted", columns, find)

    def _is_local(self, columns: np.ndarray) -> np.ndarray:
        """Neighbours are more alike than other rows that sort near them.

        In a series, a column that seldom changes cannot show that, and is taken to be like the rest.
        """
        found = ~self._is_sorted(columns)
        found[found] = self._each("local", columns[found], self._find_local)
        return found if found.all() else found | self.is_series

    def _wanders(self, columns: np.ndarray) -> np.ndarray:
        """More than a smooth trend, which sorting by something outside the table would give."""
        smooth = windows(self._rows, most=_SMOOTH)

        def find(own: np.ndarray) -> np.ndarray:
            scores = self.excerpt.scores(own)
            return self._agree_within(scores, smooth) & ~go_one_way(scores, self._windows.starts)

        found = self._is_local(columns)
        found[~found] = self._each("wanders", columns[~found], find)
        return found

    def _find_local(self, columns: np.ndarray) -> np.ndarray:
        stretches = self._sorting or self._windows
        if stretches.key is not None:
            return np.zeros(len(columns), bool)
        return self._agree_within(self.excerpt.scores(columns), stretches)

    def _agree_within(self, scores: np.ndarray, stretches: Stretches) -> np.ndarray:
        return agree_within(scores, self.excerpt.neighbours, self.excerpt.sure, stretches)

    @lazy
    def is_series(self) -> bool:
        """In most columns, neighbours are alike."""
        columns = self._witnesses
        return _are_most(self._each("local", columns[~self._is_sorted(columns)], self._find_local))

    def _find_serial(self, columns: np.ndarray) -> np.ndarray:
        if self._rows < _FEWEST_ROWS:
            return np.zeros(len(columns), bool)
        excerpt, starts = self.excerpt, self._windows.starts

        def find(start: int, stop: int) -> np.ndarray:
            scores = excerpt.scores(columns[start:stop])
            agree = neighbours_agree(scores, excerpt.neighbours, excerpt.sure)
            return agree | windows_differ(scores, starts, excerpt.sure)

        cost = _STEPS_PER_SCORE * len(columns) * self._rows * excerpt.rows.parts.is_at_hand
        return np.concatenate(in_slices(find, len(columns), cost))

    @lazy
    def _windows(self) -> Stretches:
        return windows(self._rows)

    @lazy
    def _sorting(self) -> Stretches | None:
        """A key that hardly repeats accounts for the order, unless most columns plainly wander around it."""
        found = self._as_sorted
        if found is None or found.key is None:
            return found
        return found._replace(key=None) if self._most_wander(found, self.excerpt.neighbours) else found

    @lazy
    def _outlasts_ties(self) -> bool:
        """Rows that tie on a sort key may be alike as a group is, which makes no order in time."""
        found = self._as_sorted
        if found is None or found.key is None:
            return True
        return self._most_wander(found, self.excerpt.neighbours & (found.key[1:] != found.key[:-1]))

    def _most_wander(self, stretches: Stretches, neighbours: np.ndarray) -> bool:
        excerpt, columns = self.excerpt, self._witnesses
        others = ~are_sorted(excerpt.values(columns), excerpt.schema.ordered[columns], stretches.starts)
        scores = excerpt.scores(columns[others])
        return _are_most(agree_within(scores, neighbours, excerpt.sure, stretches, _PLAIN))

    @lazy
    def _as_sorted(self) -> Stretches | None:
        return sorting_of(self.excerpt)

    @lazy
    def _witnesses(self) -> np.ndarray:
        """The columns that speak for the table."""
        return np.flatnonzero(~self.excerpt.schema.constant)[:WINDOWS]

    @lazy
    def _has_clock(self) -> bool:
        return has_clock(self.excerpt)

    def _each(self, fact: str, columns: np.ndarray, find: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        known = self._known.setdefault(fact, np.full(len(self.excerpt.schema.names), -1, np.int8))
        new, step = columns[known[columns] < 0], max(_AT_ONCE // self._rows, 1)
        for first in range(0, len(new), step):
            own = new[first : first + step]
            known[own] = find(own)
        return known[columns] > 0


def _are_most(flags: np.ndarray) -> bool:
    return int(np.count_nonzero(flags)) > max(len(flags) / 2, 1)
