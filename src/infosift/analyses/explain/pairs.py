"""Pairs of columns that tell far more together than apart, each as a two-way table.

The screen of `estimators.synergy` nominates pairs in a sample. Each column of a nominee is then cut given
the other's segments, in turn. The table is counted over all rows, and must pay for the search.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from infosift.analyses.explain.columns import MOST_SAMPLED_LEVELS, Columns
from infosift.analyses.explain.divisions import Division, Extent
from infosift.analyses.explain.rounding import FineBins
from infosift.analyses.explain.tally import Request, Tally
from infosift.estimators import synergy
from infosift.estimators.binned import best_first
from infosift.estimators.rates import design_effect
from infosift.estimators.segments import best_cuts, charge_for, gained
from infosift.results.ranking import ALPHA
from infosift.table.merging import groups_of, merged_table

MOST_PAIRS = 5
_SYNERGY = 2
"""A pair counts if it tells this many times what its columns tell apart."""
_LEAST_SHARE = 0.005
"""Of the target's entropy."""
_MOST_SEGMENTS = 4
_STRICTER = 2
"""Than for a column on its own, since each cut adds a whole row of cells."""
_START_BINS = 4
_SCREEN_STEPS = 2e7
"""About 10 ms. Larger tables get a step for every four cells."""


class Side(NamedTuple):
    place: int
    division: Division
    firsts: np.ndarray

    @property
    def groups(self) -> np.ndarray:
        """For each of the column's codes, its segment."""
        _, _, lookup, levels = self.division.recoding
        return self.firsts.searchsorted(np.arange(levels) if lookup is None else lookup, side="right") - 1

    def extents(self) -> list[Extent]:
        return self.division.extents(self.firsts.tolist(), np.ones(self.division.recoding.levels, bool))


class Nominee(NamedTuple):
    sides: tuple[Side, Side]
    grouped: bool
    bar: float
    """The nats, over all rows, that the best of so many pairs and cuts of noise would hardly gain."""

    @property
    def request(self) -> Request:
        recodings = (
            side.division.recoding._replace(lookup=side.groups, levels=len(side.firsts))
            for side in self.sides
        )
        return Request(tuple(recodings), self.grouped)


def nominees(columns: Columns) -> list[Nominee]:
    assessment, codes, outcome = columns.assessment, columns.coding.codes, columns.outcome
    scores, levels = columns.scores, columns.levels
    unusable = assessment.constant | assessment.identifier | assessment.relevance.is_key
    places = np.flatnonzero(~unusable & (levels <= MOST_SAMPLED_LEVELS))
    if len(places) < 2:
        return []
    budget = max(_SCREEN_STEPS, codes.effective_rows * len(places) / 4)
    scope = synergy.scope(levels[places], outcome.lines, codes.effective_rows, budget)
    places = np.sort(places[best_first(scores[places])[: scope.columns]])
    sample, lines = columns.sample(places, scope.rows)

    found, search = [], math.log(len(places) * (len(places) - 1) / 2 / ALPHA)
    for both in synergy.nominees(sample, levels[places], lines, outcome.lines, scope.questions):
        order = np.array(both)[best_first(scores[places[list(both)]])]
        shape = (*levels[places[order]], outcome.lines)
        cells = np.ravel_multi_index((*sample[order], lines), shape)
        table = np.bincount(cells, minlength=math.prod(shape)).reshape(shape).astype(float)
        if nominee := _cut(columns, places[order].tolist(), table, search):
            found.append(nominee)
    return found


def holds(nominee: Nominee, tally: Tally, columns: Columns) -> bool:
    """Over all rows, and across their folds."""
    table = tally.counts.sum(axis=1).reshape(*nominee.request.shape, -1) / columns.unit
    effect = design_effect(tally.counts / columns.unit) if tally.counts.shape[1] > 1 else 1.0
    places = [side.place for side in nominee.sides]
    return _only_together(columns, places, table) and (gained(table) - _by_each(table)) / effect > nominee.bar


def _cut(columns: Columns, places: list[int], table: np.ndarray, search: float) -> Nominee | None:
    """`table` is the first column's codes x the second's x lines."""
    tables = table, table.swapaxes(0, 1)
    groups = [_coarse(columns, place, own) for place, own in zip(places, tables, strict=True)]

    def beside_the_other(side: int) -> np.ndarray:
        return merged_table(tables[1 - side], groups[1 - side]).swapaxes(0, 1)

    if not _only_together(columns, places, merged_table(beside_the_other(0), groups[0])):
        return None
    sides = {}
    for turn in (0, 1, 0, 1):
        sides[turn] = _side(columns, places[turn], beside_the_other(turn))
        groups[turn] = sides[turn].groups
    cells = merged_table(beside_the_other(0), groups[0])
    freedoms = [int(np.count_nonzero(cells.any(axis=axes))) - 1 for axes in ((1, 2), (0, 2), (0, 1))]
    if min(freedoms) < 1:
        return None
    choices = sum(_choices(side, cuts) for side, cuts in zip(sides.values(), freedoms, strict=False))
    grouped = columns.are_grouped(np.array(places)).any()
    return Nominee((sides[0], sides[1]), bool(grouped), search + choices + math.prod(freedoms))


def _coarse(columns: Columns, place: int, table: np.ndarray) -> np.ndarray:
    ordered = columns.coding.codes.layout.ordered[columns.assessment.relevance.features[place]]
    return groups_of(np.einsum("ijk->i", table).astype(np.int64), int(ordered), _START_BINS)


def _side(columns: Columns, place: int, table: np.ndarray) -> Side:
    """From its codes x the other's segments x lines."""
    table = table[:, table.any(axis=(0, 2))]
    view = columns.view(place, table)
    division = view.rounded() if isinstance(view, FineBins) else view
    table = division.recoding.merged(table)
    charge = charge_for(table, gained(table) / table.sum()).times(_STRICTER)
    cuts = best_cuts(table[division.free], division.free_choices, charge, most=_MOST_SEGMENTS)
    return Side(place, division, division.firsts(cuts))


def _choices(side: Side, cuts: int) -> float:
    """The nats that choosing these segments could gain on noise."""
    members = side.division.choices.members
    if members is None:
        return cuts * math.log(side.division.ordered) / 2
    return float(members.sum() - 1 - cuts) / 2


def _only_together(columns: Columns, places: list[int], table: np.ndarray) -> bool:
    relevance = columns.assessment.relevance
    together = gained(table)
    apart = max(columns.scores[places].sum() * table.sum(), _by_each(table))
    return together >= max(_SYNERGY * apart, _LEAST_SHARE * relevance.target_entropy * table.sum())


def _by_each(table: np.ndarray) -> float:
    return gained(table.sum(axis=0)) + gained(table.sum(axis=1))
