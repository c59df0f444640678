"""Numbers and dates divided at edges, and the labels of their ranges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from infosift.analyses.explain.divisions import NO_VALUE, Division, Extent
from infosift.analyses.explain.scales import Numbers, Scale
from infosift.results.explanation import PRESENT, either_of


class Edges(NamedTuple):
    """Each is the least value of a level."""

    values: np.ndarray
    digits: np.ndarray
    just_above: np.ndarray
    """Whether it is the next value after a round one, and is written "over" that."""

    @staticmethod
    def joined(several: Sequence[Edges]) -> Edges:
        return Edges(*map(np.concatenate, zip(*several, strict=True)))

    def take(self, places: np.ndarray) -> Edges:
        return Edges(*(field[places] for field in self))


@dataclass(frozen=True)
class Ranges(Division):
    scale: Scale
    edges: Edges
    """The first stands for all that lies below the second."""
    only_values: np.ndarray | None
    """If each level holds one value."""
    words: Sequence[tuple[str, ...]]
    """Of each level after the one for missing."""

    def extents(self, firsts: Sequence[int], occupied: np.ndarray) -> list[Extent]:
        apart = [NO_VALUE, *(Extent(either_of(words), values=words) for words in self.words)]
        return [
            self._range(first, end, occupied) if first < self.ordered else apart[first - self.ordered]
            for first, end in pairwise([*firsts, self.recoding.levels])
        ]

    def _range(self, first: int, end: int, occupied: np.ndarray) -> Extent:
        low, high = first or None, end if end < self.ordered else None
        lower, upper = (at and self.scale.stored(self.edges.values[at].item()) for at in (low, high))
        only = self._only_value(first + np.flatnonzero(occupied[first:end]))
        return Extent(self._between(low, high) if only is None else self.scale.spelled(only), lower, upper)

    def _only_value(self, levels: np.ndarray) -> float | None:
        if len(levels) != 1:
            return None
        if self.only_values is not None:
            return self.only_values[levels[0]].item()
        ends = self.edges.values[levels[0] : levels[0] + 2]
        is_fenced = levels[0] > 0 and len(ends) == 2 and self.scale.beside(ends, 1)[0] == ends[1]
        return ends[0].item() if is_fenced else None

    def _between(self, low: int | None, high: int | None) -> str:
        is_date = self.scale.dtype.kind == "M"
        under, over = ("before", "after") if is_date else ("under", "over")
        if low is None:
            if high is None:
                return ("a date" if is_date else "a number") if self.words else PRESENT
            top, included = self._top(high)
            return f"{top} or {'earlier' if is_date else 'less'}" if included else f"{under} {top}"
        bottom, is_over = self._spelled(low), self.edges.just_above[low]
        if high is None:
            return f"{over} {bottom}" if is_over else f"{bottom} or {'later' if is_date else 'more'}"
        top, included = self._top(high, closed=self._counts_wholes)
        if is_over:
            return f"{over} {bottom}, up to {top}" if included else f"{over} {bottom}, {under} {top}"
        return f"{bottom} to {top}" if included else f"{bottom} to {under} {top}"

    def _top(self, level: int, *, closed: bool = False) -> tuple[str, bool]:
        """The end of what lies below a level, and whether that end is included."""
        if closed:
            return self.scale.spelled(self.edges.values[level].item() - 1), True
        return self._spelled(level), bool(self.edges.just_above[level])

    def _spelled(self, level: int) -> str:
        edge = self.edges.values[level : level + 1]
        return self.scale.spelled(
            (self.scale.beside(edge, -1) if self.edges.just_above[level] else edge).item()
        )

    @property
    def _counts_wholes(self) -> bool:
        """Every value is known, and whole."""
        values = self.only_values
        if values is None or not isinstance(self.scale, Numbers):
            return False
        return bool((values == np.floor(values)).all() and abs(values).max() < 2**24)
