"""Each column's segments: proposed from `rank`'s codes, counted exactly, and then chosen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infosift.analyses.explain.columns import Columns
from infosift.analyses.explain.divisions import EVERYTHING, Division, Extent
from infosift.analyses.explain.rounding import FineBins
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
from infosift.kernels.threads import for_each

_NO_CUT = np.zeros(1, np.int64)
_PROPOSING = 0.7
"""Of a cut's charge. The exact count decides, so a few more cuts are proposed than are likely to stay."""
_STEPS_PER_LINE = 128**2 // 2
"""Of the search for one column's cuts, which may try every range of its bins."""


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
    in_order: bool


@dataclass(frozen=True)
class Segmenter:
    columns: Columns
    monotone: bool

    def drafts(self, places: np.ndarray) -> list[Draft]:
        columns = self.columns
        tables, grouped = columns.tables(places), columns.are_grouped(places).tolist()
        views = [
            columns.view(place, counts[:, None] / columns.unit)
            for place, counts in zip(places.tolist(), tables, strict=True)
        ]
        work = list(zip(views, tables, columns.scores[places].tolist(), grouped, strict=True))
        return for_each(lambda own: self._draft(*own), work, _STEPS_PER_LINE * columns.outcome.lines)

    def chosen(self, draft: Draft, tally: Tally) -> Segmented:
        """Rows that belong together count as fewer, by how much the folds disagree on the segments."""
        unit, dependence = self.columns.unit, self.columns.coding.codes.dependence
        firsts = self._firsts(draft, tally, unit)
        if draft.grouped and dependence:
            effect = design_effect(tally.merged(firsts).counts / unit, apart=dependence.in_blocks)
            firsts = self._firsts(draft, tally, unit * effect)
        merged = tally.merged(firsts)
        extents = draft.division.extents(firsts.tolist(), tally.filled) if len(firsts) > 1 else [EVERYTHING]
        filled = np.flatnonzero(merged.filled)
        return Segmented(merged.take(filled), [extents[each] for each in filled], draft.division.in_order)

    def _draft(
        self, view: FineBins | Division, counts: np.ndarray, information: float, grouped: bool
    ) -> Draft:
        columns = self.columns
        table = counts[:, None] / columns.unit
        if isinstance(view, FineBins) and not view.is_exact:
            free = table[view.free]
            charge = charge_for(table, information).times(_PROPOSING)
            cuts = some_cuts(free, Choices(np.zeros(len(free))), charge, self._trend(Tally(free)))
            return Draft(view.near(view.free.start + cuts[1:]), information, grouped, None)
        division = view.rounded() if isinstance(view, FineBins) else view
        if needs_rows(columns.coding, columns.outcome, grouped):
            return Draft(division, information, grouped, None)
        return Draft(division, information, grouped, Tally(division.recoding.merged(counts)[:, None]))

    def _firsts(self, draft: Draft, tally: Tally, unit: float) -> np.ndarray:
        """A column that tells nothing by being missing needs a cut, and without one is a single segment."""
        division, table = draft.division, tally.counts.sum(axis=1, keepdims=True) / unit
        charge, free = charge_for(table, draft.information), tally.take(division.free)
        trend = self._trend(free) if division.in_order else None
        tells_by_absence = gained(np.add.reduceat(table, division.firsts(_NO_CUT))) > charge.wary
        search = clear_cuts if tells_by_absence else some_cuts
        cuts = search(table[division.free], division.free_choices, charge, trend)
        if free.target is not None:
            cuts = with_distinct_means(cuts, free.target.sum(axis=1) / unit)
        return division.firsts(cuts) if tells_by_absence or len(cuts) > 1 else _NO_CUT

    def _trend(self, tally: Tally) -> Trend | None:
        """Until a numeric target is summed, its lines count by their order, as numbered classes do."""
        if tally.target is not None:
            return Trend(tally.target.sum(axis=1)[:, :2], self.monotone)
        if not self.columns.outcome.is_ordered:
            return None
        table = tally.counts.sum(axis=1, dtype=float)
        return Trend(np.array([table.sum(axis=1), table @ np.arange(table.shape[1])]).T, self.monotone)
