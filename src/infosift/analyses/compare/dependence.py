"""Whether a difference between two tables repeats in their folds.

A shift is itself a step in the order of the rows, and may begin anywhere. If both tables have one source,
either shows how much blocks of its rows vary, so that is learnt from each, and the steadier one counts.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from infosift.dispatch.divergence import Samples
from infosift.dispatch.folds import WORTH_TESTING, axis_of, occupied
from infosift.estimators.binned import Information
from infosift.estimators.folds import Axis, Design, FoldTable, corrected, judged
from infosift.pipeline.code_table import CodeTable
from infosift.pipeline.coding import Coding
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence import Dependence
from infosift.pipeline.folding import dependence_of, in_folds
from infosift.table.codes import GROUPED, SCATTERED
from infosift.table.folds import FOLDS
from infosift.table.key import Key

_STEPS = 4096.0
"""For each row's worth of evidence, so that both tables' weights are on one scale."""
_TABLES = Axis(levels=2, ordered=0, mergeable=0)
_FEW_FOLDS = 6


class _Cells(NamedTuple):
    places: np.ndarray
    counts: np.ndarray


class _Witness(NamedTuple):
    """One table, and what it shows of how rows depend on each other."""

    own: Coding
    other: Coding
    dependence: Dependence


class Held(NamedTuple):
    """What holds up of the evidence on each column."""

    information: Information
    dependence: Dependence | None
    untold: np.ndarray
    """The columns with too few independent folds to tell."""


def held_up(found: Information, samples: Samples, dataset: Dataset) -> Held:
    """`dataset` is the reference's, whose columns the two aligned tables share."""
    doubtful, untold = np.flatnonzero(found.p_value < WORTH_TESTING), np.zeros(len(found.gain), bool)
    if not len(doubtful) and not dataset.declares_groups:
        return Held(found, None, untold)
    witnesses = _witnesses(samples, dataset)
    grouped = np.full(len(doubtful), bool(witnesses))
    for each in witnesses:
        grouped &= each.dependence.concerns(doubtful)
    dependence = witnesses[0].dependence if witnesses else None
    if dependence:
        dependence.note(doubtful[grouped], found.p_value[doubtful[grouped]])
    weighted = any(side.rows.weighting for side in (samples.x, samples.y))

    found = found.take(np.arange(len(untold)))
    for own, columns in ((dependence, doubtful[grouped]), (None, doubtful[~grouped & weighted])):
        if len(columns):
            in_blocks = own and own.in_blocks
            verdicts = (
                _in_blocks(samples, witnesses, columns) if in_blocks else _in_groups(samples, own, columns)
            )
            regridded = samples.x.codes.layout.mergeable[columns] > 0
            found.put(columns, corrected(found.take(columns), verdicts, regridded, False, weighted=False))
            untold[columns] = verdicts["folds"] < _FEW_FOLDS
    return Held(found, dependence, untold)


def _witnesses(samples: Samples, dataset: Dataset) -> list[_Witness]:
    """A key in either table holds for both. A current table that is much shorter cannot show a slow drift."""
    old, new = samples.y, samples.x
    found = [
        _Witness(own, other, dependence)
        for own, other in ((old, new), (new, old))
        if (own is old or 2 * new.codes.rows >= old.codes.rows)
        and (dependence := dependence_of(dataset, own))
    ]
    return [each for each in found if each.dependence.key is not None][:1] or found


def _in_groups(samples: Samples, dependence: Dependence | None, columns: np.ndarray) -> np.ndarray:
    """One person has one fold in both tables. Without groups, each row is on its own."""
    kind, folds = (GROUPED, dependence.folds.count) if dependence else (SCATTERED, FOLDS)
    current, reference = (
        _cells(in_folds(side, dependence, scatter=True).codes, columns, Key().then(kind, folds))
        for side in (samples.x, samples.y)
    )
    return _judged(samples, current, reference, columns, Design(1, folds, _STEPS))


def _in_blocks(samples: Samples, witnesses: list[_Witness], columns: np.ndarray) -> np.ndarray:
    verdicts = np.array([_by_one_table(samples, each, columns) for each in witnesses])
    best = verdicts[verdicts["p_value"].argmin(axis=0), np.arange(len(columns))]
    best["p_value"] = np.minimum(best["p_value"] * len(witnesses), 1)
    return best


def _by_one_table(samples: Samples, witness: _Witness, columns: np.ndarray) -> np.ndarray:
    """The other table is spread evenly over the witness's blocks, and taken to vary as they do."""
    folds = witness.dependence.folds.count
    own, other = in_folds(witness.own, witness.dependence).codes, in_folds(witness.other, None).codes
    spread = {}
    for column, (places, counts) in _cells(other, columns, Key()).items():
        starts = np.arange(folds)[:, None] * other.layout.levels[column]
        spread[column] = _Cells((starts + places).ravel(), np.tile(-(-counts // folds), folds))
    design = Design(1, folds, _STEPS, serial=1 + own.effective_rows / other.effective_rows)
    return _judged(samples, spread, _cells(own, columns, Key().then(GROUPED, folds)), columns, design)


def _cells(codes: CodeTable, columns: np.ndarray, key: Key) -> dict[int, _Cells]:
    scale = _STEPS / (codes.unit or 1)
    return {
        column: _Cells(cells, np.ceil(counts * scale).astype(np.int64))
        for tables in codes.tables(columns, key, dense=True)
        for column, (cells, counts) in occupied(tables)
    }


def _judged(
    samples: Samples,
    one: dict[int, _Cells],
    other: dict[int, _Cells],
    columns: np.ndarray,
    design: Design,
) -> np.ndarray:
    """Which table a row is from is the target."""
    tables = []
    for column in columns.tolist():
        x, first, second = axis_of(samples.x.codes, column, merge=True), one[column], other[column]
        places = np.append(first.places, second.places + design.folds * x.levels)
        tables.append(FoldTable(places, np.append(first.counts, second.counts), x))
    return judged(tables, _TABLES, design)
