"""Round edges for a column of numbers or dates.

`rank`'s bins show about where to cut, but their edges are no round numbers. So round edges are proposed
near each such cut, and the rows are counted again at those. A label is then exactly true of its rows.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from infosift.analyses.explain.ranges import Edges, Ranges
from infosift.analyses.explain.recoding import Recoding
from infosift.analyses.explain.scales import Scale
from infosift.estimators.segments import Choices
from infosift.lazy import lazy
from infosift.table.batch import LARGEST_WHOLE
from infosift.table.bins import Bins

_BINS_AWAY = np.array([-7, -3, -1.5, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1.5, 3, 7])
"""From a cut. The roundest edge between each two of these is proposed."""
_NEARBY = 1 / 16
"""Of the rows, on either side. An edge is round if it is no finer than their spread."""
_JUST_ABOVE = 0.4
"""Digits, so that "5 or more" is preferred to "over 4" where both say the same."""
_USUAL_DECIMALS = 3
_MOST_WORDS = 4


@dataclass(frozen=True)
class FineBins:
    """One column as `rank` has counted it."""

    column: int
    bins: Bins
    scale: Scale
    rows: np.ndarray
    """In each code."""
    special: tuple[bool, bool]
    """Whether the lowest value, and the highest, is a code such as -999."""

    @property
    def is_exact(self) -> bool:
        return bool(self.bins.exact[0])

    @property
    def free(self) -> slice:
        """The bins without those codes."""
        edges, (_, next_lowest, _, highest) = self.bins.edges, self.bins.ends[:, 0]
        start = max(int(edges.searchsorted(next_lowest, side="right")) - 1, 1) if self.special[0] else 0
        stop = min(int(edges.searchsorted(highest)), len(edges) - 1) if self.special[1] else len(edges)
        return slice(start, stop) if start < stop else slice(0, len(edges))

    def rounded(self) -> Ranges:
        """A round edge for each bin's. Only where bins are exact do they still hold the same rows."""
        edges = self.bins.edges
        places = np.arange(1, len(edges))
        if self.is_exact:
            return self._ranges(self._between(edges[:-1], edges[1:], places), self.free)
        tops = np.where(self._is_heavy[1:], edges[1:], self._at(places + 0.5))
        return self._ranges(
            self._between(np.append(self._at(np.array([0.5])), tops[:-1]), tops, places), self.free
        )

    def near(self, cuts: np.ndarray) -> Ranges:
        """With a choice of round edges about each of these bins' own."""
        bounds = self._at(cuts[:, None] + _BINS_AWAY)
        about = self._between(bounds[:, :-1].ravel(), bounds[:, 1:].ravel(), cuts.repeat(len(_BINS_AWAY) - 1))
        proposed = [about.take((bounds[:, 1:] > bounds[:, :-1]).ravel()), self._outermost()]
        nearby = np.concatenate([cuts - 2, cuts - 1, cuts]).clip(min=0)
        if len(common := nearby[self._may_be_common[nearby]]):
            proposed.append(self._fences(self.scale.held(self.bins.edges[common]), common))
        borders = {side: self._border(side) for side in (0, 1) if self.special[side]}
        every = _in_order([*proposed, *borders.values()])
        free = {side: 1 + int(every.values.searchsorted(own.values[0])) for side, own in borders.items()}
        return self._ranges(every, slice(free.get(0, 0), free.get(1, 1 + len(every.values))))

    def _outermost(self) -> Edges:
        """No cut may fall on these. They keep most values within the reach of the encoder's lookup."""
        return Edges(self.bins.edges[[0, -1]], np.full(2, np.inf), np.zeros(2, bool))

    def _border(self, side: int) -> Edges:
        """The round edge that parts a code such as -999 from the other values, and then the code's fences."""
        low, high = self.bins.ends[2 * side : 2 * side + 2].astype(self.bins.edges.dtype)
        place = np.array([side * (len(self.bins.edges) - 1)])
        return Edges.joined([self._between(low, high, place), self._fences(high if side else low, place)])

    @lazy
    @np.errstate(invalid="ignore", over="ignore")
    def _may_be_common(self) -> np.ndarray:
        """Whether each bin may start with a value that many rows have."""
        edges = self.bins.edges
        is_fenced = self.scale.beside(edges[:-1], 1) >= edges[1:]
        return self._is_heavy | np.append(is_fenced, False) | (edges == np.round(edges, _USUAL_DECIMALS))

    @lazy
    def _is_heavy(self) -> np.ndarray:
        rows = self.rows[: len(self.bins.edges)]
        return rows > 2 * np.sort(rows)[len(rows) // 2]

    def _fences(self, values: np.ndarray, places: np.ndarray) -> Edges:
        """An edge on either side of each value."""
        below = self.scale.beside(values, -1)
        is_fence = np.isin(below, self.bins.edges) & (values.dtype.kind == "f")
        values = np.where(is_fence, below, values)
        at = self._between(self.scale.beside(values, -1), values, places)
        return Edges.joined(
            [at, Edges(self.scale.beside(values, 1), at.digits + _JUST_ABOVE, ~at.just_above)]
        )

    @np.errstate(invalid="ignore", over="ignore")
    def _between(self, low: np.ndarray, high: np.ndarray, places: np.ndarray) -> Edges:
        spread = np.fmax(self._spread[places], abs(high.astype(float) - low))
        return Edges(*self.scale.roundest(low, high, spread), np.zeros(len(high), bool))

    @lazy
    @np.errstate(invalid="ignore", over="ignore")
    def _spread(self) -> np.ndarray:
        """Of the values near each bin's edge."""
        rows = self.rows[: len(self._knots)]
        below = (np.cumsum(rows) - rows) / rows.sum()
        spread = np.interp(below + _NEARBY, below, self._knots) - np.interp(
            below - _NEARBY, below, self._knots
        )
        return np.fmax(spread, np.gradient(self._knots) if len(rows) > 1 else 1)

    @lazy
    def _knots(self) -> np.ndarray:
        """The bins' edges, without infinities."""
        edges = self.bins.edges.astype(float)
        finite = edges[np.isfinite(edges)]
        return edges.clip(finite[0], finite[-1]) if len(finite) else np.zeros(len(edges))

    def _at(self, places: np.ndarray) -> np.ndarray:
        """Between the bins' edges."""
        values = np.interp(places, np.arange(len(self._knots)), self._knots)
        if self.bins.edges.dtype.kind == "i":
            return np.floor(values).clip(-LARGEST_WHOLE, LARGEST_WHOLE).astype(np.int64)
        return self.scale.held(values)

    def _ranges(self, inner: Edges, free: slice) -> Ranges:
        """From every edge but the first."""
        least = np.append(self.bins.edges[:1], inner.values[:1]).min()
        edges = Edges(
            *(np.append(first, rest) for first, rest in zip((least, 0.0, False), inner, strict=True))
        )
        ordered, (words, places) = len(edges.values), self._words()
        lookup = np.append(np.arange(ordered + 1), ordered + 1 + places) if len(places) else None
        coder = replace(self.bins, edges=edges.values, starts=np.array([0, ordered]), exact=np.array([False]))
        recoding = Recoding(
            self.column, self.bins if self.is_exact else coder, lookup, ordered + 1 + len(words)
        )
        only_values = self.bins.edges if self.is_exact else None
        return Ranges(recoding, Choices(edges.digits), free, self.scale, edges, only_values, words)

    def _words(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """The commonest stand alone, and the others together. Also each word's place among those."""
        if self.bins.words is None:
            return [], np.empty(0, np.int64)
        names, rows = self.bins.words.to_pylist(), self.rows[len(self.bins.edges) + 1 :]
        order = sorted(range(len(names)), key=lambda code: (-rows[code], names[code]))
        used = [names[code] for code in order if rows[code]] or names[:1]
        words = [*((name,) for name in used[: _MOST_WORDS - 1]), tuple(used[_MOST_WORDS - 1 :])]
        words = list(filter(None, words))
        return words, np.minimum(np.argsort(order), len(words) - 1)


def _in_order(proposed: list[Edges]) -> Edges:
    """Each edge once, in its roundest spelling."""
    every = Edges.joined(proposed)
    every = every.take(np.lexsort((every.digits, every.values)))
    return every.take(np.append(True, every.values[1:] > every.values[:-1]))
