"""What is said of columns that differ in how they are written, or are not compared value by value."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from infosift.analyses.compare.current import WEIGHTS
from infosift.analyses.compare.evidence.columns import ColumnTests, Measured
from infosift.analyses.compare.levels.grid import LABEL
from infosift.analyses.compare.matching import Matched
from infosift.lazy import lazy
from infosift.results.comparison import FormatDifference
from infosift.table.batch import Kind

_DURATIONS = "the type changed between dates and durations"


@dataclass(frozen=True)
class Formats:
    match: Matched
    tests: ColumnTests

    @lazy
    def aside(self) -> np.ndarray:
        """The columns that are not compared at all. An ID with gaps or stray words is compared for those."""
        current, aside = self.tests.current, np.zeros(len(self.match.partners), bool)
        for column, what in current.labelling.items():
            grid = current.levels.grid
            odd = slice(
                grid.missing_levels[column],
                grid.text_levels(column).stop if grid.bins.sizes[column] else grid.text_levels(column).start,
            )
            has_gaps = (
                self.tests.reference[odd].any()
                or current.counts[:, odd].any()
                or self.tests.empty_rows.differ
            )
            aside[column] = (what == WEIGHTS or not has_gaps) and column not in self._broken
        return aside

    def broken(self, measured: Measured) -> dict[int, str]:
        """The columns that have changed whatever their counts show, and why."""
        advice = "its values are of another type: if they should not be, see categorical= and numeric="
        retyped = [
            at for at in self._retyped if at in self._broken or self._is_mostly_new(measured.counts.x, at)
        ]
        repeating = self.tests.current.repeating
        return {
            **{at: f"an ID that now repeats, in {share:.0%} of the rows" for at, share in repeating.items()},
            **dict.fromkeys(retyped, advice),
        }

    def of(
        self, measured: Measured, undecided: np.ndarray, place: int
    ) -> tuple[dict[int, tuple[str, ...]], tuple[FormatDifference, ...]]:
        """Each column's notes, and those of them that are differences of format."""
        current = self.tests.current
        differences: dict[int, list[str]] = defaultdict(list)
        notes: dict[int, list[str]] = defaultdict(list)
        for column, difference in self._retyped.items():
            differences[column].append(difference)
        for column, (spellings, slices) in current.levels.differences.items():
            differences[column] += spellings if slices[place] else []
        for column, rounding in measured.roundings.items():
            (differences if rounding.is_mild else notes)[column].append(str(rounding))
        for column, what in current.labelling.items():
            if column not in self._broken:
                fate = "set aside" if self.aside[column] else "only its missing share is compared"
                notes[column].append(f"{what}, so {fate}")
        for column, reason in self.broken(measured).items():
            notes[column].append(reason)
        for column in np.flatnonzero(undecided).tolist():
            notes[column].append(
                "it or a relation of it differs, but too few rows are independent to rule out chance"
            )
        names = self.match.baseline.names
        return (
            {
                column: (*differences.get(column, ()), *notes.get(column, ()))
                for column in {*differences, *notes}
            },
            tuple(
                FormatDifference(names[column], each)
                for column, own in sorted(differences.items())
                for each in own
            ),
        )

    @lazy
    def _retyped(self) -> dict[int, str]:
        before, incomparable = self.match.baseline.kinds, self.tests.current.incomparable
        after = list(map(self.match.current_kinds.__getitem__, self.match.partners.tolist()))
        if list(before) == after and not incomparable.any():
            return {}
        return {
            column: f"the type changed from {old} to {new}" if old != new else _DURATIONS
            for column, (old, new) in enumerate(zip(before, after, strict=True))
            if incomparable[column]
            or (old != new and self._has_values(column) and not self._is_only_text(column))
        }

    def _is_only_text(self, column: int) -> bool:
        """Dates that are held as text, or a file's labels that a reader took for values."""
        position, current = self.match.partners[column], self.tests.current
        if self.match.current_kinds[position] == Kind.CATEGORICAL:
            return self.match.baseline.kinds[column] == Kind.DATE
        was_read_again = self.match.current.table.kinds[position] == Kind.CATEGORICAL
        return was_read_again and not (
            self._is_broken(column) or self._is_mostly_new(current.counts.sum(axis=0), column)
        )

    def _is_broken(self, column: int) -> bool:
        """Whatever the slice. IDs that were words and arrive as numbers are no longer the same IDs."""
        current, baseline = self.tests.current, self.match.baseline
        is_text_id = column in current.labelling and baseline.grid.types[column] == LABEL
        return bool(current.incomparable[column]) or (
            is_text_id and not baseline.courses[column].like_numbers
        )

    @lazy
    def _broken(self) -> set[int]:
        return set(filter(self._is_broken, self._retyped))

    def _has_values(self, column: int) -> bool:
        current = self.tests.current
        own, missing = current.levels.grid.levels.span(column), current.levels.grid.missing_levels[column]
        return all(
            side[..., own].sum() > side[..., missing].sum() for side in (self.tests.reference, current.counts)
        )

    def _is_mostly_new(self, counts: np.ndarray, column: int) -> bool:
        """Most of its values are texts that the reference lacks."""
        grid = self.tests.current.levels.grid
        texts = grid.text_levels(column)
        present = counts[grid.levels.span(column)].sum() - counts[grid.missing_levels[column]]
        return bool(2 * counts[texts][self.tests.reference[texts] == 0].sum() > present)
