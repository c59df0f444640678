"""Evidence that holds where rows are weighted, or belong together: counted again, in folds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from infosift.estimators.binned import Information
from infosift.estimators.folds import VERDICT, Axis, Design, FoldTable, corrected, judged, most_strata
from infosift.pipeline.code_table import CodeTable
from infosift.table.codes import GROUPED, SCATTERED
from infosift.table.counts import DenseTables, Tables
from infosift.table.folds import FOLDS
from infosift.table.key import Key
from infosift.table.merging import groups_of

WORTH_TESTING = 0.1
"""Folds only ever weaken the evidence, so a larger p-value can stand."""
_BEYOND_DOUBT = 1e-6
"""A p-value from folds that needs no second test."""
_TARGET_BINS = 24
"""No divisor of the number of folds, so that a target which runs with the rows still varies within blocks."""


class _Target(NamedTuple):
    key: Key
    axis: Axis
    strata: int


def under_folds(
    found: Information, codes: CodeTable, columns: np.ndarray, target: int, strata: Key | None = None
) -> Information:
    """`found` is I(X; target | strata) of these columns for independent rows of equal weight.

    Without strata, the bins that may merge are scored at the resolution that carries over best.
    """
    dependence, weighted = codes.dependence, codes.unit is not None
    if dependence is None and not weighted:
        return found
    doubtful = np.flatnonzero(weighted | (found.p_value < WORTH_TESTING))
    grouped = np.zeros(len(doubtful), bool)
    if dependence:
        grouped = dependence.concerns(columns[doubtful], target)
        dependence.note(columns[doubtful[grouped]], found.p_value[doubtful[grouped]])
    found = found.take(np.arange(len(columns)))
    for kind, places in ((GROUPED, doubtful[grouped]), (SCATTERED, doubtful[~grouped & weighted])):
        if len(places):
            found.put(places, _in_folds(found.take(places), codes, columns[places], target, strata, kind))
    if codes.group_key is not None:
        key = columns == codes.group_key  # it tells nothing of a group that has not been seen
        found.chance[key], found.p_value[key], found.variance[key] = found.gain[key], 1, 0
    return found


def inflation(codes: CodeTable, columns: np.ndarray, target: int) -> float:
    """How many rows of a group tell as much about these columns and the target as one independent row."""
    dependence = codes.dependence
    if dependence is None or dependence.in_blocks or not dependence.concerns(columns, target).all():
        return 1.0
    verdicts = _verdicts(codes, columns, target, None, GROUPED, np.zeros(len(columns), bool))
    return max(float(verdicts["inflation"].min()), 1.0)


def _in_folds(
    found: Information, codes: CodeTable, columns: np.ndarray, target: int, strata: Key | None, kind: int
) -> Information:
    dependence, layout = codes.dependence if kind == GROUPED else None, codes.layout
    drifts = dependence.may_drift(columns, target) if dependence else np.zeros(len(columns), bool)
    verdicts = _verdicts(codes, columns, target, strata, kind, drifts)
    weighted, coincidence = codes.unit is not None, np.ones(len(columns))
    if dependence and strata is None and not weighted:  # that test knows neither strata nor weights
        asked = verdicts["p_value"] > _BEYOND_DOUBT
        coincidence[asked] = dependence.coincidence(columns[asked], target, drifts[asked])
    regridded = (strata is None) & ((layout.mergeable[columns] > 0) | (layout.mergeable[target] > 0))
    return corrected(found, verdicts, regridded, drifts, weighted=weighted, coincidence=coincidence)


def _verdicts(
    codes: CodeTable, columns: np.ndarray, target: int, strata: Key | None, kind: int, drifts: np.ndarray
) -> np.ndarray:
    folds = codes.dependence.folds.count if codes.dependence and kind == GROUPED else FOLDS
    lines = _lines(codes, target, strata)
    step = -(-lines.strata // most_strata(folds))
    design = Design(-(-lines.strata // step), folds, codes.unit or 1.0)
    verdicts = np.zeros(len(columns), VERDICT)
    places = dict(zip(columns.tolist(), range(len(columns)), strict=True))
    for tables in codes.tables(columns, lines.key.then(kind, folds), dense=True):
        own = [
            FoldTable(*each, axis_of(codes, at, strata is None), bool(drifts[places[at]]))
            for at, each in occupied(tables)
        ]
        if step > 1:
            own = [_thinned(table, lines.axis.levels * folds, step) for table in own]
        verdicts[[places[at] for at in tables.columns.tolist()]] = judged(own, lines.axis, design)
    verdicts["pooled"] |= step > 1
    return verdicts


def _thinned(table: FoldTable, lines: int, step: int) -> FoldTable:
    """Where the strata are too many to hold, an even choice of them speaks for all."""
    size = lines * table.x.levels
    stratum, cell = np.divmod(table.cells, size)
    kept = stratum % step == 0
    return table._replace(cells=(stratum // step * size + cell)[kept], counts=table.counts[kept])


def axis_of(codes: CodeTable, column: int, merge: bool) -> Axis:
    layout = codes.layout
    return Axis(
        int(layout.levels[column]), int(layout.ordered[column]), int(layout.mergeable[column]) * merge
    )


def occupied(tables: Tables) -> Iterator[tuple[int, tuple[np.ndarray, np.ndarray]]]:
    """Each column, with its occupied cells and their counts."""
    if not isinstance(tables, DenseTables):
        yield int(tables.columns[0]), (tables.cells, tables.counts)
        return
    for index, column in enumerate(tables.columns.tolist()):
        counts = tables.table(index).ravel()
        cells = (counts > 0).nonzero()[0]
        yield column, (cells, counts[cells])


def _lines(codes: CodeTable, target: int, strata: Key | None) -> _Target:
    axis, before = axis_of(codes, target, strata is None), strata or Key()
    key = before.then(target, axis.levels)
    if axis.mergeable <= _TARGET_BINS:
        return _Target(key, axis, before.levels)
    groups = groups_of(codes.margin(target), axis.mergeable, _TARGET_BINS)
    bins = int(groups[axis.mergeable - 1]) + 1
    return _Target(key.renumbered(np.arange(axis.levels), groups), Axis(int(groups[-1]) + 1, bins, bins), 1)
