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
                "it differs, but too few of its rows are independent to tell a change from chance"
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
        """A column with no values has no type, and dates may be held as text."""
        baseline, current = self.match.baseline, self.tests.current
        kinds, found = self.match.current.table.kinds, {}
        if (
            list(baseline.kinds) == list(kinds)
            and not current.incomparable.any()
            and (np.diff(self.match.partners) > 0).all()
        ):
            return {}
        for column, position in enumerate(self.match.partners.tolist()):
            before, after = baseline.kinds[column], kinds[position]
            text_dates = (before, after) == (Kind.DATE, Kind.CATEGORICAL) and not current.incomparable[column]
            if (
                (before != after or current.incomparable[column])
                and not text_dates
                and self._has_values(column)
            ):
                found[column] = (
                    f"the type changed from {before} to {after}"
                    if before != after
                    else "the type changed between dates and durations"
                )
        return found

    @lazy
    def _broken(self) -> set[int]:
        """Whatever the slice. IDs that arrive as another type are no longer the same IDs."""
        current, types = self.tests.current, self.match.baseline.grid.types
        return {
            column
            for column in self._retyped
            if current.incomparable[column] or (column in current.labelling and types[column] == LABEL)
        }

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
