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
from infosift.table.bins import Bins

_BINS_AWAY = np.array([-8, -4, -2, -1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 2, 4, 8])
"""From a cut. The roundest edge between each two of these is proposed."""
_NEARBY = 1 / 16
"""Of the rows, on either side. An edge is round if it is no finer than their spread."""
_JUST_ABOVE = 0.4
"""Digits, so that "5 or more" is preferred to "over 4" where both say the same."""
_MOST_WORDS = 4
_LARGEST_WHOLE = 2.0**63 - 1024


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
        rows = self.rows[: len(edges)]
        is_heavy = rows[1:] > 2 * np.median(rows)
        tops = np.where(is_heavy, edges[1:], self._at(places + 0.5))
        return self._ranges(
            self._between(np.append(self._at(np.array([0.5])), tops[:-1]), tops, places), self.free
        )

    def near(self, cuts: np.ndarray) -> Ranges:
        """With a choice of round edges about each of these bins' own."""
        edges, cells = self.bins.edges, len(_BINS_AWAY) - 1
        bounds = self._at(cuts[:, None] + _BINS_AWAY)
        about = self._between(bounds[:, :-1].ravel(), bounds[:, 1:].ravel(), cuts.repeat(cells))
        # A bin may start with a common value. The outermost keep the encoder's lookup wide.
        places = np.concatenate([[0, len(edges) - 1], cuts - 2, cuts - 1, cuts]).clip(min=0)
        fences = self._fences(self.scale.held(edges[places]), places)
        (specials, borders), proposed = (
            self._set_apart(),
            [about.take((bounds[:, 1:] > bounds[:, :-1]).ravel()), fences],
        )
        every = Edges(*map(np.concatenate, zip(*proposed, *specials, strict=True)))
        every = every.take(np.lexsort((every.digits, every.values)))
        every = every.take(np.append(True, every.values[1:] > every.values[:-1]))
        start, stop = (at if at is None else 1 + int(every.values.searchsorted(at)) for at in borders)
        return self._ranges(every, slice(start or 0, stop or 1 + len(every.values)))

    def _set_apart(self) -> tuple[list[Edges], list[np.generic | None]]:
        """The edges that fence off codes such as -999, and the round one that parts each from the rest."""
        ends, found = (
            self.bins.ends[:, 0].astype(self.bins.edges.dtype) if any(self.special) else np.empty(0),
            [],
        )
        bounds: list[np.generic | None] = [None, None]
        for side in np.flatnonzero(self.special):
            low, high = ends[2 * side : 2 * side + 2, None]
            place = np.array([side * (len(self.bins.edges) - 1)])
            found += [self._fences(high if side else low, place), self._between(low, high, place)]
            bounds[side] = found[-1].values[0]
        return found, bounds

    def _fences(self, values: np.ndarray, places: np.ndarray) -> Edges:
        """An edge on either side of each value."""
        below = self.scale.beside(values, -1)
        is_fence = np.isin(below, self.bins.edges) & (values.dtype.kind == "f")
        values = np.where(is_fence, below, values)
        at = self._between(self.scale.beside(values, -1), values, places)
        above = Edges(self.scale.beside(values, 1), at.digits + _JUST_ABOVE, ~at.just_above)
        return Edges(*map(np.concatenate, zip(at, above, strict=True)))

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
            return np.floor(values).clip(-_LARGEST_WHOLE, _LARGEST_WHOLE).astype(np.int64)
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
