"""From the numbers to the rows of the result, with their notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from infosift.analyses.compare.evidence.columns import ColumnTests, Measured
from infosift.analyses.compare.evidence.empty_rows import shares_differ
from infosift.analyses.compare.evidence.rare import FAR
from infosift.analyses.compare.levels.grid import Grid
from infosift.analyses.compare.matching import Matched
from infosift.analyses.compare.wording.level_names import Naming
from infosift.analyses.compare.wording.movement import Movement
from infosift.estimators.binned import settled
from infosift.estimators.divergence import Counts
from infosift.lazy import lazy
from infosift.phrases import MISSING, counted
from infosift.results.comparison import ComparedColumn, Level
from infosift.results.deferred import Deferred, Rows
from infosift.sources.names import listed
from infosift.table.survey import MOST_LEVELS

VANISHED = "only in the reference"
_NAMED = 3
_MISSED = 5
"""A vanished label earns a note if the current table should have held it this often."""
_LONG_TAIL = 5
_THIN = 0.01


class Numbers(NamedTuple):
    """One entry for each column."""

    js: np.ndarray
    kl: np.ndarray
    psi: np.ndarray
    p_value: np.ndarray
    p_adjusted: np.ndarray
    unseen: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Findings(Deferred[tuple[ComparedColumn, ...]]):
    """Each column's numbers and counts, from which any slice of the result's rows can be worded."""

    names: Sequence[str]
    kinds: Sequence[str]
    numbers: Numbers
    changed: np.ndarray
    significant: np.ndarray
    aside: np.ndarray
    incomparable: np.ndarray
    by_presence: np.ndarray
    classes: np.ndarray
    pooled: np.ndarray
    notes: Mapping[int, tuple[str, ...]]
    spots: Mapping[int, list[tuple[int, int]]]
    """The stretches of levels that changed on their own, as their starts and stops among all levels."""
    far: np.ndarray
    """The current rows that lie far outside the reference's range."""
    counts: Counts
    """Of the current table as x, and of the reference as y."""
    grid: Grid
    above: np.ndarray
    single: np.ndarray
    """Both are for `Naming`."""
    vanished: Sequence[tuple[str, str]]

    @staticmethod
    def of(
        match: Matched, tests: ColumnTests, measured: Measured, numbers: Numbers, **decided: Any
    ) -> Findings:
        current, spots = tests.current, measured.rare.spots
        far = spots.only(spots.kinds == FAR)
        return Findings(
            names=match.baseline.names,
            kinds=match.baseline.kinds,
            numbers=numbers,
            incomparable=current.incomparable,
            by_presence=current.by_presence,
            classes=tests.is_class,
            pooled=current.coding.schema.pooled[match.partners],
            far=np.bincount(far.columns, far.rows(measured.counts.x), len(match.partners)).astype(int),
            counts=replace(measured.counts),  # the copy has none of the tests' cached arrays
            grid=current.levels.grid,
            above=current.levels.bins.above,
            single=tests.single[0] & tests.single[1] & ~current.levels.grid.bins.spread(current.by_presence),
            vanished=match.vanished,
            **decided,
        )

    def make(self) -> tuple[ComparedColumn, ...]:
        return tuple(self[:])

    def __len__(self) -> int:
        return len(self.vanished) + len(self.names)

    def __getitem__(self, places: slice) -> list[ComparedColumn]:
        """Vanished columns first, then the changed ones, and those that were set aside last."""
        order = np.lexsort(
            (-settled(self.numbers.js * ~self.aside + self.incomparable), ~self.changed, self.aside)
        )
        columns = np.append(np.arange(-len(self.vanished), 0), order)[places]
        gone = [
            ComparedColumn(name, str(kind), None, None, None, None, None, changed=True, notes=(VANISHED,))
            for name, kind in map(self.vanished.__getitem__, columns[columns < 0].tolist())
        ]
        return gone + self._rows(columns[columns >= 0])

    def _rows(self, columns: np.ndarray) -> list[ComparedColumn]:
        counts = self.counts
        absent, (n, m) = self.grid.missing_levels[columns], counts.rows
        numbers = np.where(
            (self.aside | self.incomparable)[columns], np.nan, np.array(self.numbers)[:, columns]
        )
        before, after = (counts.y[absent] / m).tolist(), (counts.x[absent] / n).tolist()
        level = cache(partial(Level, MISSING))  # most columns have no gaps
        fields = {
            "name": [self.names[column] for column in columns.tolist()],
            "kind": [str(self.kinds[column]) for column in columns.tolist()],
            "changed": self.changed[columns],
            "missing": list(map(level, before, after)),
            **dict(zip(Numbers._fields, numbers, strict=True)),
        }
        rows = list(Rows(ComparedColumn, fields).make())
        for place in np.flatnonzero(self._notable[columns]).tolist():
            rows[place] = self._in_detail(int(columns[place]), rows[place])
        return rows

    @lazy
    def _constant(self) -> np.ndarray:
        counts = self.counts
        return counts.by_column(counts.x + counts.y > 0) == 1

    @lazy
    def _notable(self) -> np.ndarray:
        """The columns of which there may be something to say."""
        one_sided = self.counts.by_column((self.counts.x > 0) != (self.counts.y > 0)) > 0
        nameable = self.classes | (self.grid.levels.sizes > self.grid.bins.sizes + 1)
        notable = (
            self.changed
            | self.significant
            | (self.far > 0)
            | self._constant
            | self.pooled
            | (one_sided & nameable)
        )
        notable[list(self.notes)] = True
        return notable

    def _in_detail(self, column: int, row: ComparedColumn) -> ComparedColumn:
        notes, changed = self.notes.get(column, ()), row.changed
        if self.aside[column] or self.incomparable[column]:
            return replace(row, notes=notes)
        assert row.missing and row.unseen is not None
        remarks = tuple(self._remarks(column, changed, row.missing, row.unseen))
        naming = Naming.of(self.grid, column, self.above, self.single)
        own = slice(*self.counts.starts[column : column + 2])
        reference, current = self.counts.y[own], self.counts.x[own]
        movement = Movement(naming, np.array([reference, current]))
        gone, new = movement.lonely(values_too=naming.exact and bool(self.classes[column]))
        spots = [(start - own.start, stop - own.start) for start, stop in self.spots.get(column, ())]
        missed = gone[reference[gone] * (current.sum() / reference.sum()) >= _MISSED] if len(gone) else gone
        for word, codes, side, other in (
            ("new", new, current, reference),
            ("vanished", missed, reference, current),
        ):
            if len(codes) and (changed or not _has_long_tail(other)):
                more = f" and {len(codes) - _NAMED:,} more" if len(codes) > _NAMED else ""
                names = ", ".join(listed([name]) for name in movement.commonest(codes, _NAMED))
                notes += (f"{word}: {names}{more} ({_percent(side[codes].sum() / side.sum())} of rows)",)
        return replace(
            row,
            notes=notes + remarks,
            new=movement.commonest(new),
            vanished=movement.commonest(gone),
            moved=movement.moved(spots) if changed else (),
            levels=movement.distributions() if changed else (),
        )

    def _remarks(self, column: int, changed: bool, missing: Level, unseen: float) -> Iterator[str]:
        before, after = missing.reference, missing.current
        if self._constant[column] and (before == 1 or not self.by_presence[column]):
            yield "all missing" if before == 1 else "constant"
        if changed and shares_differ(after, before, *self.counts.rows):
            yield f"missing went from {_percent(before)} to {_percent(after)}"
        if self.far[column] and not self.classes[column]:
            yield f"{counted(self.far[column], 'value')} far outside the reference's range"
        if changed and unseen >= _THIN:
            yield f"KL reads low: {_percent(unseen)} of rows lie where the reference has none"
        if self.significant[column] and not changed:
            yield "detectable, but below min_effect"
        if self.pooled[column] and not self.by_presence[column]:
            yield f"over {MOST_LEVELS:,} labels, so the rare ones are pooled"


def _has_long_tail(counts: np.ndarray) -> bool:
    """Where many labels were seen only once, any other sample will have some that this one lacks."""
    return int(np.count_nonzero(counts == 1)) >= _LONG_TAIL


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"
