"""What moved in one column, in terms that a reader knows: labels, ranges and shares of the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from infosift.analyses.compare.levels.shared import ANY_VALUE
from infosift.analyses.compare.wording.level_names import Naming, Run
from infosift.estimators.binned import settled
from infosift.estimators.divergence import js_term
from infosift.lazy import lazy
from infosift.results.comparison import Level
from infosift.table.merging import groups_of

MOST_LISTED = 100
_RANGES = 10
_LABELS = 12
_MOVES = 3
_WORTH_SAYING = 0.1
"""A move's part of the divergence, against that of the largest."""
_BEYOND_NOISE = 6
"""A chi-square. Any but the largest move must reach it."""
_PLAINER = 1.2
"""One value, or a range that is open at one end, is preferred to a range that holds so much more of it."""


@dataclass(frozen=True)
class Movement:
    naming: Naming
    counts: np.ndarray
    """By level: a row for the reference, and one for the current table."""

    def lonely(self, *, values_too: bool) -> list[np.ndarray]:
        """The levels of the labels that only the reference has, and those that only the current table has."""
        lonely = self.counts[::-1] == 0
        lonely &= self.counts > 0
        lonely[:, self.naming.missing] = False
        lonely[:, : 0 if values_too else self.naming.missing] = False
        return [side.nonzero()[0] for side in lonely]

    def commonest(self, codes: np.ndarray, most: int = MOST_LISTED) -> tuple[str, ...]:
        if not len(codes):
            return ()
        return tuple(map(self.naming.level, self._largest(codes, self.counts[:, codes].sum(axis=0), most)))

    def moved(self, spots: Sequence[tuple[int, int]]) -> tuple[Level, ...]:
        """The few largest parts of the JS divergence, and these stretches of rare levels. None overlap."""
        rare = [start for start, _ in spots if start >= self.naming.missing]
        in_bins = [self._used.searchsorted(spot).tolist() for spot in spots if spot[0] < self.naming.missing]
        taken = _apart(in_bins)[:_MOVES]
        ranges = self._ranges(taken + self._most_moved_ranges(taken))
        always = ranges[: len(taken)] + self._labels(rare)
        others = ranges[len(taken) :] + self._labels([code for code in self._movers if code not in rare])
        levels = always + [level for level in others if level.label != ANY_VALUE]
        if not levels:
            return ()
        before, after = np.array([(level.reference, level.current) for level in levels]).T
        parts, steps = settled(js_term(before, after, 1, 1)), abs(after - before)
        is_bulk = steps >= steps.max() / 2 if not always else False
        notable = (steps > 0) & ((parts >= _WORTH_SAYING * parts.max()) | is_bulk)
        notable &= (8 * parts >= _BEYOND_NOISE * (1 / self._rows).sum()) | (parts == parts.max())
        order = sorted(range(len(levels)), key=lambda place: (-parts[place], levels[place].label))
        kept = [place for place in order if place < len(always)][: _MOVES - 1]
        kept += [place for place in order if notable[place] and place not in kept][: _MOVES - len(kept)]
        return tuple(levels[place] for place in order if place in kept)

    def distributions(self) -> tuple[Level, ...]:
        """The ranges in order, then the labels that are commonest or moved most, then the rest as one."""
        codes = self._unordered
        common = self._largest(codes, (self.counts[:, codes].T / self._rows).sum(axis=1), _LABELS)
        shown = list(dict.fromkeys(common + self._movers))
        levels = self._ranges(self._even_ranges()) + self._labels(shown)
        if len(codes) > len(shown):
            rest = self.counts[:, codes].sum(axis=1) - self.counts[:, shown].sum(axis=1)
            levels.append(Level(f"({len(codes) - len(shown):,} more)", *(rest / self._rows).tolist()))
        return tuple(levels)

    @lazy
    def _rows(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @lazy
    def _unordered(self) -> np.ndarray:
        return self.naming.missing + np.flatnonzero(self.counts[:, self.naming.missing :].any(axis=0))

    @lazy
    def _movers(self) -> list[int]:
        old, new = self.counts[:, self._unordered]
        return self._largest(self._unordered, js_term(old, new, *self._rows), _MOVES) if len(old) else []

    @lazy
    def _used(self) -> np.ndarray:
        """The bins that hold rows. A range is a start and a stop among these."""
        return np.flatnonzero(self.counts[:, : self.naming.missing].any(axis=0))

    @lazy
    def _below(self) -> np.ndarray:
        """For each table, its rows before each used bin and after the last."""
        below = np.zeros((2, len(self._used) + 1), np.int64)
        self.counts[:, self._used].cumsum(axis=1, out=below[:, 1:])
        return below

    def _even_ranges(self) -> list[tuple[int, int]]:
        """About equal parts of an even mixture of both tables, so that a small one shows too."""
        cuts = list(range(len(self._used)))
        if len(cuts) > _LABELS:
            mixture = np.ceil((self.counts[:, self._used].T / self._rows).sum(axis=1) * 1e9).astype(np.int64)
            groups = groups_of(mixture, len(cuts), _RANGES).tolist()
            cuts = [place for place in cuts if not place or groups[place] != groups[place - 1]]
        return list(pairwise([*cuts, len(self._used)]))

    def _most_moved_ranges(self, taken: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The range with the largest part, then the largest beside it, and so on. A few values stay apart."""
        count = len(self._used)
        if count <= _LABELS and self.naming.exact:
            return [(at, at + 1) for at in range(count) if not any(a <= at < b for a, b in taken)]
        old, new = (self._below / self._rows[:, None]).astype(np.float32)
        gained, both = new - old, new + old
        # Start x stop, as (p - q)^2 / (p + q), which is within a factor of 1.4 of the JS term's eightfold.
        parts = np.square(gained - gained[:, None]) / (both - both[:, None] + np.float32(1e-9))
        singles = np.flatnonzero(self.naming.single[self._used])
        parts[1:-1, -1] *= _PLAINER
        parts[0] *= _PLAINER
        parts[singles, singles + 1] *= _PLAINER
        found: list[tuple[int, int]] = []
        for start, stop in taken:
            parts[:stop, start + 1 :] = 0
        while len(found) < _MOVES and parts.flat[best := int(parts.argmax())] > 0:
            start, stop = divmod(best, count + 1)
            parts[:stop, start + 1 :] = 0
            found.append((start, stop))
        return found

    def _ranges(self, ranges: list[tuple[int, int]]) -> list[Level]:
        if not ranges:
            return []
        used, (starts, stops) = self._used.tolist(), np.array(ranges).T
        around = [None, *used, None]
        runs = [Run(used[start], used[stop - 1], around[start], around[stop + 1]) for start, stop in ranges]
        before, after = ((self._below[:, stops] - self._below[:, starts]) / self._rows[:, None]).tolist()
        return list(map(Level, self.naming.ranges(runs), before, after))

    def _labels(self, codes: list[int]) -> list[Level]:
        return [
            Level(self.naming.level(code), *(self.counts[:, code] / self._rows).tolist()) for code in codes
        ]

    def _largest(self, codes: np.ndarray, weights: np.ndarray, most: int) -> list[int]:
        """Ties go by name, since the order of the codes depends on that of the rows."""
        if len(codes) < 2:
            return codes.tolist()
        weights = settled(weights)
        if len(codes) > most:
            contenders = weights >= np.partition(weights, -most)[-most]
            codes, weights = codes[contenders], weights[contenders]
        return codes[np.lexsort((self.naming.ranks(codes), -weights))[:most]].tolist()


def _apart(ranges: list[list[int]]) -> list[tuple[int, int]]:
    """Of those that overlap, the first."""
    kept: list[tuple[int, int]] = []
    for start, stop in ranges:
        if start < stop and all(stop <= a or b <= start for a, b in kept):
            kept.append((start, stop))
    return kept
