"""What moved in one column, in terms that a reader knows: labels, ranges and shares of the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from infosift.analyses.compare.level_names import Naming, Run
from infosift.analyses.compare.levels import ANY_VALUE
from infosift.estimators.binned import settled
from infosift.estimators.divergence import js_term
from infosift.lazy import lazy
from infosift.phrases import MISSING
from infosift.results.comparison import Level
from infosift.table.merging import groups_of

MOST_LISTED = 100
_RANGES = 10
_LABELS = 12
_MOVES = 3
_WORTH_SAYING = 0.1
"""A move's part of the divergence, against that of the largest."""


@dataclass(frozen=True)
class Movement:
    naming: Naming
    counts: np.ndarray
    """By code: a row for the reference, and one for the current table."""

    def lonely(self, *, values_too: bool) -> list[np.ndarray]:
        """The codes of the labels that only the reference has, and those that only the current table has."""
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
        """The few largest parts of the JS divergence, and these stretches of rare levels."""
        bulk = self._bulk()
        rare = [
            Level(
                self._stretch_name(*spot), *(self.counts[:, slice(*spot)].sum(axis=1) / self._rows).tolist()
            )
            for spot in spots
        ]
        if not rare:
            return bulk
        rare = _largest_first(rare)[: _MOVES - bool(bulk)]
        said, least = {(each.reference, each.current) for each in rare}, _WORTH_SAYING * _parts(rare).max()
        others = [
            each for each in bulk if (each.reference, each.current) not in said and _parts([each])[0] >= least
        ]
        return tuple(_largest_first(rare + others[: _MOVES - len(rare)]))

    def _stretch_name(self, start: int, stop: int) -> str:
        used = start + np.flatnonzero(self.counts[:, start:stop].any(axis=0))
        is_one = len(used) == 1 and (used[0] >= self.naming.missing or self.naming.single[used[0]])
        return self.naming.level(used[0]) if is_one else self.naming.end(start, stop)

    def _bulk(self) -> tuple[Level, ...]:
        """The largest parts, with the bulk of the rows that left or arrived."""
        levels = list(
            dict.fromkeys(
                self._ranges(self._joined(self._runs)) + self._labels(self._movers + self._single_movers)
            )
        )
        parts = settled(_parts(levels)).tolist()
        steps = [abs(level.current - level.reference) for level in levels]
        notable = [
            place
            for place, (part, step) in enumerate(zip(parts, steps, strict=True))
            if step and (part >= _WORTH_SAYING * max(parts) or step >= max(steps) / 2)
        ]
        return tuple(levels[place] for place in sorted(notable, key=lambda place: -parts[place])[:_MOVES])

    def distributions(self) -> tuple[Level, ...]:
        """The ranges in order, then the labels that are commonest or moved most, then the rest as one."""
        codes = self._unordered
        common = self._largest(codes, (self.counts[:, codes].T / self._rows).sum(axis=1), _LABELS)
        shown = list(dict.fromkeys(common + self._movers))
        levels = self._ranges(self._runs) + self._labels(shown)
        if len(codes) > len(shown):
            rest = self.counts[:, codes].sum(axis=1) - self.counts[:, shown].sum(axis=1)
            levels.append(Level(f"({len(codes) - len(shown):,} more)", *(rest / self._rows).tolist()))
        return tuple(levels)

    def presence(self) -> tuple[Level, ...]:
        before, after = (self.counts[:, self.naming.missing] / self._rows).tolist()
        return Level(ANY_VALUE, 1 - before, 1 - after), Level(MISSING, before, after)

    @lazy
    def _rows(self) -> list[int]:
        return self.counts.sum(axis=1).tolist()

    @lazy
    def _unordered(self) -> np.ndarray:
        return self.naming.missing + np.flatnonzero(self.counts[:, self.naming.missing :].any(axis=0))

    @lazy
    def _movers(self) -> list[int]:
        return self._most_moved(self._unordered)

    @lazy
    def _single_movers(self) -> list[int]:
        """Rows can leave one value for its neighbour, which no range shows."""
        return self._most_moved(
            np.flatnonzero(self.naming.single & self.counts[:, : self.naming.missing].any(axis=0))
        )

    def _most_moved(self, codes: np.ndarray) -> list[int]:
        old, new = self.counts[:, codes]
        return self._largest(codes, js_term(old, new, *self._rows), _MOVES) if len(old) else []

    @lazy
    def _below(self) -> list[list[int]]:
        """For each side, the rows before each bin and after the last."""
        return [[0, *side] for side in self.counts[:, : self.naming.missing].cumsum(axis=1).tolist()]

    @lazy
    def _runs(self) -> list[Run]:
        """The bins in about equal parts of an even mixture of both sides, so that a small table shows too."""
        mixture = np.ceil((self.counts[:, : self.naming.missing].T / self._rows).sum(axis=1) * 1e9)
        used = mixture.nonzero()[0].tolist()
        cuts = list(range(len(used)))
        if len(used) > _LABELS:
            groups = groups_of(mixture[used].astype(np.int64), len(used), _RANGES).tolist()
            cuts = [place for place in cuts if not place or groups[place] != groups[place - 1]]
        return [self._run(used[start], used[stop - 1]) for start, stop in pairwise([*cuts, len(used)])]

    def _run(self, first: int, last: int) -> Run:
        return Run(first, last, first == last and bool(self.naming.single[first]))

    def _shares(self, run: Run) -> tuple[float, float]:
        (old, new), (m, n) = self._below, self._rows
        return (old[run.last + 1] - old[run.first]) / m, (new[run.last + 1] - new[run.first]) / n

    def _joined(self, runs: list[Run]) -> list[Run]:
        """Neighbouring ranges that clearly moved the same way are one move. Single values stay apart."""
        if not runs:
            return runs
        before, after = np.array(list(map(self._shares, runs))).T
        parts = js_term(before, after, 1, 1)
        ways = (np.sign(after - before) * (parts >= _WORTH_SAYING * parts.max())).tolist()
        joined = runs[:1]
        for run, (last_way, way) in zip(runs[1:], pairwise(ways), strict=True):
            if way and way == last_way and not (run.is_single or joined[-1].is_single):
                run = Run(joined.pop().first, run.last, False)
            joined.append(run)
        return joined

    def _ranges(self, runs: list[Run]) -> list[Level]:
        names = self.naming.ranges(runs) if runs else []
        return [Level(name, *self._shares(run)) for name, run in zip(names, runs, strict=True)]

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


def _largest_first(levels: list[Level]) -> list[Level]:
    ranked = sorted(
        zip(
            (-settled(_parts(levels))).tolist(),
            (each.label for each in levels),
            range(len(levels)),
            strict=True,
        )
    )
    return [levels[place] for *_, place in ranked]


def _parts(levels: list[Level]) -> np.ndarray:
    before, after = np.array([(level.reference, level.current) for level in levels]).T
    return js_term(before, after, 1, 1)
