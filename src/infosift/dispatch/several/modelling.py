"""The joint model, and the trend, of one variable along some others."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from infosift.dispatch.variables import Variable, combinations
from infosift.estimators.joint import Columns, JointModel, grown
from infosift.estimators.trend import Trend, best_trend
from infosift.table.merging import commonest

MOST_ROWS = 32_768
"""That the model sees. Its noise is then under 0.01 nats."""
MOST_CLASSES = 24
"""Of a target. The rarer ones are pooled."""
EVIDENT = 2.0
"""Nats of all rows together, which noise seldom adds on held-out rows."""
_NOISE_MEAN, _NOISE_REACH = 0.2, 1.5
"""Held-out nats that a table of noise adds, since all rows choose its smoothness; and two deviations."""
_COLUMN_BINS, _TARGET_BINS, _ROWS_PER_BIN = 128, 64, 8
_MOST_LEVELS = 4096
_MOST_PAIRED = 16
"""Columns whose pairs are tried. The rest have only their own table."""
_SLIGHT = 0.005
"""Of the total. A column that adds less costs neighbours more than that."""
_MOST_FLAGS = 8
_SORTED_BY = 24
"""Columns. Few rows are alike in as many."""
_ROWS_PER_CELL = 50


def fill_their_cells(columns: Sequence[Variable], rows: int) -> bool:
    """Whether all are classes, with so few combinations that counting leaves a model nothing to add."""
    if not all(column.are_classes for column in columns):
        return False
    return bool(combinations([column.keys for column in columns]).max() < rows / _ROWS_PER_CELL)


def drawn(columns: Sequence[Variable], rows: np.ndarray, most: int) -> np.ndarray:
    """Some of these rows, sorted by their values so that the folds owe nothing to their order."""
    if len(rows) > most:
        rows = np.random.default_rng(0).choice(rows, most, replace=False)
    columns = columns[:_SORTED_BY]
    # The codes of labels follow the order of the rows, but their counts do not.
    sizes = [np.bincount(column.labels)[column.labels[rows]] for column in columns]
    return rows[np.lexsort([*sizes, *(column.numbers[rows] for column in columns)])]


def trend(target: Variable, columns: Sequence[Variable]) -> Trend | None:
    """Of a measurement without gaps."""
    numbers = np.reshape([column.numbers for column in columns if column.ordered], (-1, len(target)))
    return best_trend(numbers, np.vstack([column.flags(_MOST_FLAGS) for column in columns]), target.numbers)


class Modelled(NamedTuple):
    """The models of a target from the given columns alone, and with the others. The given ones come first."""

    before: JointModel
    after: JointModel

    @staticmethod
    def of(
        target: Variable,
        columns: Sequence[Variable],
        given: Sequence[Variable] = (),
        weights: np.ndarray | None = None,
    ) -> Modelled:
        every = [*given, *columns]
        outcome = _pooled(
            target.binned(max(min(_TARGET_BINS, _finest(target)), MOST_CLASSES)), target, MOST_CLASSES
        )
        empty = JointModel.empty(_as_columns(every), outcome, ordered=not target.are_classes, weights=weights)
        before = _with_all(empty, np.arange(len(given)))
        return Modelled(before, _with_all(before, np.arange(len(given), len(every))))

    @property
    def information(self) -> float:
        """What the other columns add, or 0 if noise would add as much."""
        gain = self.after.information - max(self.before.information, 0)
        return gain if _adds(self.after, self.before) and gain > 0 else 0.0

    def needed(self) -> list[int]:
        """The columns that either model cannot do without."""
        return sorted({*_needed(self.before), *_needed(self.after)})


def told_by_earlier(columns: Sequence[Variable]) -> Iterator[float]:
    """For each column of classes but the first, what those before it tell about it."""
    coded = _as_columns(columns)
    for place, target in enumerate(columns[1:], 1):
        empty, earlier = JointModel.empty(coded, target.codes), np.arange(place)
        model = _with_all(empty, earlier) if place <= _MOST_PAIRED else grown(empty, earlier)
        yield Modelled(empty, model).information


def with_few_classes(column: Variable) -> Variable:
    return Variable.of_labels(column.name, _pooled(column.codes, column, MOST_CLASSES))


def _as_columns(columns: Sequence[Variable]) -> Columns:
    codes = [_pooled(each.binned(min(_COLUMN_BINS, _finest(each))), each, _MOST_LEVELS) for each in columns]
    ordered = [own[each.present].max(initial=-1) + 1 for own, each in zip(codes, columns, strict=True)]
    return Columns.of(codes, ordered)


def _finest(column: Variable) -> int:
    return max(len(column) // _ROWS_PER_BIN, 2)


def _pooled(codes: np.ndarray, column: Variable, most: int) -> np.ndarray:
    """With all but the commonest labels as one."""
    first = codes[column.present].max(initial=-1) + 1
    counts = np.bincount(codes)[first:]
    if len(counts) <= most:
        return codes
    return np.append(np.arange(first), first + commonest(counts, most))[codes]


def _with_all(model: JointModel, columns: np.ndarray) -> JointModel:
    """All enter at once, as a pair may tell what neither of its columns does.

    Of many, either the evident ones enter or all do. Picking among the rest would flatter the held-out rows.
    """
    if len(columns) <= _MOST_PAIRED:
        return model.with_columns(*columns.tolist()) if len(columns) else model
    promise = np.maximum(model.promise(columns), _promise_in_pairs(model, columns))
    evident = columns[np.argsort(-promise, kind="stable")][
        : np.count_nonzero(promise > math.log(len(columns)))
    ]
    few = _with_singly(_with_all(model, evident[:_MOST_PAIRED]), evident[_MOST_PAIRED:])
    every = _with_singly(few, np.setdiff1d(columns, evident))
    return every if _adds(every, few) else few


def _adds(larger: JointModel, smaller: JointModel) -> bool:
    tables = (len(larger.used) - len(smaller.used)) * len(larger.target.intercepts)
    return larger.nats - smaller.nats > EVIDENT + _NOISE_MEAN * tables + _NOISE_REACH * math.sqrt(tables)


def _with_singly(model: JointModel, columns: np.ndarray) -> JointModel:
    return model.with_columns(*columns.tolist(), with_pairs=False) if len(columns) else model


def _promise_in_pairs(model: JointModel, columns: np.ndarray) -> np.ndarray:
    """For each column, the nats beyond chance by which its best correlation follows the target."""
    ranks = np.array([model.columns.contrast(column) for column in columns.tolist()])
    weights, codes = model.rows.weights, model.target.codes
    outcome = (weights * (codes - np.average(codes, weights=weights))).astype(np.float32)
    nats = np.square(ranks * outcome @ ranks.T) / (2 * np.square(ranks * outcome) @ np.square(ranks).T + 1e-9)
    np.fill_diagonal(nats, 0)
    return nats.max(axis=1) - math.log(len(columns))


def _needed(model: JointModel) -> list[int]:
    if len(model.used) > 2 * _MOST_PAIRED:
        return model.used
    for column in reversed(model.used):
        smaller = model.without(column)
        if not _adds(model, smaller) or smaller.nats > (1 - _SLIGHT) * model.nats:
            model = smaller
    return model.used
