"""Each column's segments: proposed from `rank`'s codes, counted exactly, and then chosen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infosift.analyses.assessment import Assessment
from infosift.analyses.explain.divisions import EVERYTHING, Division, Extent
from infosift.analyses.explain.groups import grouped
from infosift.analyses.explain.outcome import Outcome
from infosift.analyses.explain.ranges import Ranges
from infosift.analyses.explain.recoding import coder_of, dtypes_of
from infosift.analyses.explain.rounding import FineBins
from infosift.analyses.explain.scales import scale_of
from infosift.analyses.explain.tally import Request, Tally, needs_rows
from infosift.estimators.rates import design_effect
from infosift.estimators.segments import (
    Choices,
    Trend,
    charge_for,
    clear_cuts,
    gained,
    some_cuts,
    with_distinct_means,
)
from infosift.lazy import lazy
from infosift.pipeline.coding import Coding
from infosift.sources.labels import BOOLEANS
from infosift.table.batch import Kind
from infosift.table.bins import Bins
from infosift.table.calendar import part_named
from infosift.table.counts import DenseTables
from infosift.table.missing_codes import missing_codes

_NO_CUT = np.zeros(1, np.int64)
_PROPOSING = 0.7
"""Of a cut's charge. The exact count decides, so a few more cuts are proposed than are likely to stay."""


class Draft(NamedTuple):
    division: Division
    information: float
    grouped: bool
    tally: Tally | None
    """If the codes have already told all."""

    @property
    def request(self) -> Request:
        return Request((self.division.recoding,), self.grouped)


class Segmented(NamedTuple):
    tally: Tally
    extents: list[Extent]


@dataclass(frozen=True)
class Segmenter:
    """Columns are given by their places among the features."""

    assessment: Assessment
    outcome: Outcome
    monotone: bool

    @property
    def coding(self) -> Coding:
        return self.assessment.relevance.coding

    @property
    def unit(self) -> float:
        """What one row's worth of evidence adds to a count."""
        return self.coding.codes.unit or 1.0

    def drafts(self, places: np.ndarray) -> list[Draft]:
        columns = self.assessment.relevance.features[places]
        tables = dict(self._tables(columns))
        grouped = self.are_grouped(columns).tolist()
        return [
            self._draft(place, tables[column], is_grouped)
            for place, column, is_grouped in zip(places.tolist(), columns.tolist(), grouped, strict=True)
        ]

    def chosen(self, draft: Draft, tally: Tally) -> Segmented:
        """Rows that belong together count as fewer, by how much the folds disagree on the segments."""
        firsts = self._firsts(draft, tally, 1.0)
        if draft.grouped:
            dependence = self.coding.codes.dependence
            apart = dependence is not None and dependence.in_blocks
            firsts = self._firsts(
                draft, tally, design_effect(tally.merged(firsts).counts / self.unit, apart=apart)
            )
        if len(firsts) == 1:
            return Segmented(tally.merged(firsts), [EVERYTHING])
        merged, extents = (
            tally.merged(firsts),
            draft.division.extents(firsts.tolist(), tally.filled),
        )
        filled = np.flatnonzero(merged.filled)
        return Segmented(merged.take(filled), [extents[each] for each in filled])

    def are_grouped(self, columns: np.ndarray) -> np.ndarray:
        dependence = self.coding.codes.dependence
        if dependence is None or not dependence.matters:
            return np.zeros(len(columns), bool)
        return dependence.concerns(columns, self.assessment.relevance.target)

    def view(self, place: int, table: np.ndarray) -> FineBins | Division:
        """A column's bins, or its labels in the order that suits this table of its codes."""
        relevance = self.assessment.relevance
        column = int(relevance.features[place])
        if place in relevance.date_parts:
            part = part_named(relevance.date_parts[place])
            return grouped(column, part, part.labels, table)
        coder = coder_of(self.coding, column)
        if not isinstance(coder, Bins):
            return grouped(column, coder, coder.labels.to_pylist(), table)
        if self.assessment.schema.kinds[column] == Kind.BOOLEAN:
            return grouped(column, coder, [BOOLEANS[int(edge)] for edge in coder.edges], table)
        rows = relevance.margins[self.coding.codes.layout.span(column)] / self.unit
        special = (column, False) in self._codes, (column, True) in self._codes
        return FineBins(column, coder, scale_of(self._dtypes[column], coder.edges), rows, special)

    def _draft(self, place: int, counts: np.ndarray, is_grouped: bool) -> Draft:
        table, information = counts[:, None] / self.unit, float(self._scores[place])
        view = self.view(place, table)
        if isinstance(view, FineBins) and not view.is_exact:
            free = table[view.free]
            charge = charge_for(table, information).times(_PROPOSING)
            cuts = some_cuts(free, Choices(np.zeros(len(free))), charge, self._trend(Tally(free)))
            return Draft(view.near(view.free.start + cuts[1:]), information, is_grouped, None)
        division = view.rounded() if isinstance(view, FineBins) else view
        tally = Tally(relevelled(counts, division)[:, None])
        known = None if needs_rows(self.coding, self.outcome, is_grouped) else tally
        return Draft(division, information, is_grouped, known)

    def _firsts(self, draft: Draft, tally: Tally, effect: float) -> np.ndarray:
        """A column that tells nothing by being missing needs a cut, and without one is a single segment."""
        division, table = draft.division, tally.counts.sum(axis=1, keepdims=True) / (self.unit * effect)
        charge = charge_for(table, draft.information)
        free = tally.take(division.free)
        trend = self._trend(free) if isinstance(division, Ranges) else None
        choice = table[division.free], division.free_choices, charge, trend
        tells_by_absence = gained(np.add.reduceat(table, division.firsts(_NO_CUT))) > charge.wary
        cuts = clear_cuts(*choice) if tells_by_absence else some_cuts(*choice)
        if free.target is not None:
            cuts = with_distinct_means(cuts, free.target.sum(axis=1), 1 / (self.unit * effect))
        return division.firsts(cuts) if tells_by_absence or len(cuts) > 1 else _NO_CUT

    def _trend(self, tally: Tally) -> Trend | None:
        """Until a numeric target is summed, its lines count by their order, as numbered classes do."""
        if tally.target is not None:
            return Trend(tally.target.sum(axis=1)[:, :2], self.monotone)
        if not self.outcome.is_ordered:
            return None
        table = tally.counts.sum(axis=1, dtype=float)
        return Trend(np.array([table.sum(axis=1), table @ np.arange(self.outcome.lines)]).T, self.monotone)

    def _tables(self, columns: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Codes x lines."""
        for tables in self.coding.codes.tables(columns, self.outcome.key, dense=True):
            if not isinstance(tables, DenseTables):
                tables = tables.densified(np.arange(tables.key_levels), np.arange(tables.levels[0]))
            for index, column in enumerate(tables.columns.tolist()):
                yield column, tables.table(index).T

    @lazy
    def _codes(self) -> set[tuple[int, bool]]:
        """The columns that hold a code such as -999, each with whether it is their highest value."""
        schema, layout = self.assessment.schema, self.coding.codes.layout

        def at_both_ends(columns: np.ndarray) -> np.ndarray:
            """A common value has a bin of its own, so the outermost bins count it well enough."""
            times = np.zeros((2, len(columns)), np.int64)
            for place in np.flatnonzero(schema.are(Kind.NUMERIC, columns)):
                rows = self.assessment.relevance.margins[layout.span(columns[place])][
                    : layout.missing[columns[place]]
                ]
                if np.count_nonzero(rows) > 2:
                    times[:, place] = np.ceil(rows[rows > 0][[0, -1]] / self.unit)
            return times

        found = missing_codes(schema.ends, self.coding.codes.effective_rows, at_both_ends)
        return {(column, code.value > 0) for code in found for column in code.columns.tolist()}

    @lazy
    def _scores(self) -> np.ndarray:
        return self.assessment.relevance.information.score

    @lazy
    def _dtypes(self) -> dict[int, np.dtype]:
        columns = np.flatnonzero(self.assessment.schema.ordered).tolist()
        return dict(zip(columns, dtypes_of(self.assessment.dataset.table, columns), strict=True))


def relevelled(table: np.ndarray, division: Division) -> np.ndarray:
    """From a table whose first axis is a column's codes, to one of the division's levels."""
    _, _, lookup, levels = division.recoding
    if lookup is None:
        return table
    merged = np.zeros((levels, *table.shape[1:]), table.dtype)
    np.add.at(merged, lookup, table)
    return merged
