"""The columns as `rank` has coded and counted them, in the forms that segments are made from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from infosift.analyses.assessment import Assessment
from infosift.analyses.explain.divisions import Division
from infosift.analyses.explain.groups import graded, grouped
from infosift.analyses.explain.outcome import Outcome
from infosift.analyses.explain.recoding import coder_of, dtype_names, stated_orders
from infosift.analyses.explain.rounding import FineBins
from infosift.analyses.explain.scales import scale_of
from infosift.lazy import lazy
from infosift.pipeline.coding import Coding
from infosift.sources.labels import BOOLEANS
from infosift.table.batch import Kind
from infosift.table.bins import Bins
from infosift.table.calendar import part_named
from infosift.table.counts import DenseTables
from infosift.table.missing_codes import missing_codes

MOST_SAMPLED_LEVELS = 256


@dataclass(frozen=True)
class Columns:
    """A column is given by its place among the features."""

    assessment: Assessment
    outcome: Outcome

    @property
    def coding(self) -> Coding:
        return self.assessment.relevance.coding

    @property
    def unit(self) -> float:
        """What one row's worth of evidence adds to a count."""
        return self.coding.codes.unit or 1.0

    @lazy
    def scores(self) -> np.ndarray:
        return self.assessment.relevance.information.score

    @lazy
    def levels(self) -> np.ndarray:
        return self.coding.codes.layout.levels[self.assessment.relevance.features]

    def sample(self, places: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Some rows, drawn by weight: these columns' codes as columns x rows, and the target's lines."""
        relevance = self.assessment.relevance
        sample, target = self.coding.codes.sample(relevance.features[places], relevance.target, rows)
        return sample, self.outcome.lookup[target]

    def are_grouped(self, places: np.ndarray) -> np.ndarray:
        """Whether rows that belong together matter to each."""
        dependence = self.coding.codes.dependence
        if dependence is None or not dependence.matters:
            return np.zeros(len(places), bool)
        relevance = self.assessment.relevance
        return dependence.concerns(relevance.features[places], relevance.target)

    def view(self, place: int, table: np.ndarray) -> FineBins | Division:
        """A column's bins, or its labels in the order that suits this table of its codes."""
        relevance = self.assessment.relevance
        column = int(relevance.features[place])
        if place in relevance.date_parts:
            part = part_named(relevance.date_parts[place])
            return grouped(column, part, part.labels, table)
        coder = coder_of(self.coding, column)
        if not isinstance(coder, Bins):
            names, order = coder.labels.to_pylist(), self._stated_orders.get(column, ())
            if set(names).issubset(order) and table[: len(names)].any():
                return graded(column, coder, names, table, order)
            return grouped(column, coder, names, table)
        if self.assessment.schema.kinds[column] == Kind.BOOLEAN:
            return grouped(column, coder, [BOOLEANS[int(edge)] for edge in coder.edges], table)
        rows = relevance.margins[self.coding.codes.layout.span(column)] / self.unit
        special = (column, False) in self._codes, (column, True) in self._codes
        return FineBins(column, coder, scale_of(np.dtype(self._dtypes[column]), coder.edges), rows, special)

    def tables(self, places: np.ndarray) -> list[np.ndarray]:
        """Codes x lines."""
        columns, found = self.assessment.relevance.features[places], {}
        for tables in self.coding.codes.tables(columns, self.outcome.key, dense=True):
            if not isinstance(tables, DenseTables):
                tables = tables.densified(np.arange(tables.key_levels), np.arange(tables.levels[0]))
            for index, column in enumerate(tables.columns.tolist()):
                found[column] = tables.table(index).T
        return [found[column] for column in columns.tolist()]

    @lazy
    def _codes(self) -> set[tuple[int, bool]]:
        """The columns that hold a code such as -999, each with whether it is their highest value."""
        schema, layout, margins = (
            self.assessment.schema,
            self.coding.codes.layout,
            self.assessment.relevance.margins,
        )

        def at_both_ends(columns: np.ndarray) -> np.ndarray:
            """A common value has a bin of its own, so the outermost bins count it well enough."""
            times = np.zeros((2, len(columns)), np.int64)
            for place in np.flatnonzero(schema.are(Kind.NUMERIC, columns)):
                column = columns[place]
                rows = margins[layout.span(column)][: layout.missing[column]]
                if np.count_nonzero(rows) > 2:
                    times[:, place] = np.ceil(rows[rows > 0][[0, -1]] / self.unit)
            return times

        found = missing_codes(schema.ends, self.coding.codes.effective_rows, at_both_ends)
        return {(column, code.value > 0) for code in found for column in code.columns.tolist()}

    @lazy
    def _stated_orders(self) -> dict[int, list[str]]:
        return stated_orders(self.assessment.dataset.table)

    @lazy
    def _dtypes(self) -> np.ndarray:
        return dtype_names(self.assessment.dataset.table)
