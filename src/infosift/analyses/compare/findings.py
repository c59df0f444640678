"""From the numbers to the rows of the result, with their notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from infosift.analyses.compare.empty_rows import shares_differ
from infosift.analyses.compare.formats import ComparableCounts
from infosift.analyses.compare.level_names import MISSING, BlockLevels
from infosift.analyses.compare.movement import Movement
from infosift.estimators.binned import settled
from infosift.estimators.divergence import Counts
from infosift.lazy import lazy
from infosift.results.comparison import ComparedColumn, Level
from infosift.results.deferred import Deferred
from infosift.sources.names import listed
from infosift.table.survey import MOST_LEVELS

_NAMED = 3
_MISSED = 5
"""A vanished label earns a note if the current table should have held it this often."""
_LONG_TAIL = 5
_THIN = 0.01
_LIGHT_BIN = 6
"""A bin of several values holds at most about this many times its due."""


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
    by_presence: np.ndarray
    classes: np.ndarray
    pooled: np.ndarray
    with_texts: np.ndarray
    notes: Mapping[int, tuple[str, ...]]
    counts: Counts
    """Of the current table as x, and of the reference as y."""
    missing: np.ndarray
    """Each column's code for a missing value."""
    blocks: tuple[BlockLevels, ...]
    firsts: np.ndarray
    """Each block's first column."""
    bins: int

    @staticmethod
    def of(
        names: Sequence[str],
        kinds: Sequence[str],
        found: ComparableCounts,
        numbers: Numbers,
        changed: np.ndarray,
        significant: np.ndarray,
    ) -> Findings:
        return Findings(
            names=names,
            kinds=kinds,
            numbers=numbers,
            changed=changed,
            significant=significant,
            aside=found.aside,
            by_presence=found.by_presence,
            classes=found.schema.classes,
            pooled=found.schema.pooled,
            with_texts=found.with_texts(),
            notes={
                column: (*found.differences.get(column, ()), *found.notes.get(column, ()))
                for column in {*found.differences, *found.notes}
            },
            counts=replace(found.counts),  # the copy has none of the tests' cached arrays
            missing=found.missing,
            blocks=tuple(map(BlockLevels.of, found.codebook.coders, found.column_types)),
            firsts=found.schema.firsts,
            bins=found.bins,
        )

    def make(self) -> tuple[ComparedColumn, ...]:
        return tuple(self[:])

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, places: slice) -> list[ComparedColumn]:
        """Changed columns first, and those that were set aside last."""
        counts = self.counts
        columns = np.lexsort((-settled(self.numbers.js * ~self.aside), ~self.changed, self.aside))[places]
        absent, (n, m) = counts.starts[columns] + self.missing[columns], counts.rows
        numbers = np.where(self.aside[columns], np.array(None), np.array(self.numbers)[:, columns])
        fields = columns, self.changed[columns], counts.y[absent] / m, counts.x[absent] / n, *numbers
        rows = []
        for column, changed, before, after, js, kl, psi, p, adjusted, unseen in zip(
            *(each.tolist() for each in fields), strict=True
        ):
            missing = Level(MISSING, before, after)
            details = self._details(column, changed, missing, unseen) if self._notable[column] else {}
            name, kind = self.names[column], str(self.kinds[column])
            rows.append(
                ComparedColumn(
                    name, kind, js, kl, psi, p, adjusted, changed, missing=missing, unseen=unseen, **details
                )
            )
        return rows

    @lazy
    def _constant(self) -> np.ndarray:
        counts = self.counts
        return counts.by_column(counts.x + counts.y > 0) == 1

    @lazy
    def _notable(self) -> np.ndarray:
        """The columns of which there may be something to say."""
        one_sided = self.counts.by_column((self.counts.x > 0) != (self.counts.y > 0)) > 0
        nameable = self.classes | self.with_texts
        notable = self.significant | self._constant | self.pooled | (one_sided & nameable)
        notable[list(self.notes)] = True
        return notable

    def _details(self, column: int, changed: bool, missing: Level, unseen: float) -> dict[str, Any]:
        notes = self.notes.get(column, ())
        if self.aside[column]:
            return {"notes": notes}
        remarks = tuple(self._remarks(column, changed, missing, unseen))
        block = int(self.firsts.searchsorted(column, side="right")) - 1
        naming = self.blocks[block].naming(column - self.firsts[block])
        own = slice(*self.counts.starts[column : column + 2])
        reference, current = self.counts.y[own], self.counts.x[own]
        movement = Movement(naming, np.array([reference, current]), _LIGHT_BIN / self.bins)
        if self.by_presence[column]:
            presence = movement.presence() if changed else ()
            return {"notes": notes + remarks, "moved": presence[1:], "levels": presence}

        gone, new = movement.lonely(values_too=naming.exact and bool(self.classes[column]))
        missed = gone[reference[gone] * (current.sum() / reference.sum()) >= _MISSED] if len(gone) else gone
        for word, codes, side, other in (
            ("new", new, current, reference),
            ("vanished", missed, reference, current),
        ):
            if len(codes) and (changed or not _has_long_tail(other)):
                more = f" and {len(codes) - _NAMED:,} more" if len(codes) > _NAMED else ""
                names = ", ".join(listed([name]) for name in movement.commonest(codes, _NAMED))
                notes += (f"{word}: {names}{more} ({_percent(side[codes].sum() / side.sum())} of rows)",)
        return {
            "notes": notes + remarks,
            "new": movement.commonest(new),
            "vanished": movement.commonest(gone),
            "moved": movement.moved() if changed else (),
            "levels": movement.distributions() if changed else (),
        }

    def _remarks(self, column: int, changed: bool, missing: Level, unseen: float) -> Iterator[str]:
        before, after = missing.reference, missing.current
        if self._constant[column]:
            yield "all missing" if before == 1 else "constant"
        if changed and shares_differ(after, before, *self.counts.rows):
            yield f"missing went from {_percent(before)} to {_percent(after)}"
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
