"""A table's joint model is fitted on a bounded sample of its rows, which is the same on every engine."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from infosift.dispatch.joint.drawing import Drawn, draw
from infosift.dispatch.joint.labels import by_other_rows, renumbered
from infosift.dispatch.joint.repeats import equal_rows
from infosift.dispatch.relevance import Relevance
from infosift.estimators.joint import Columns, JointModel
from infosift.lazy import lazy
from infosift.table.folds import FOLDS
from infosift.table.merging import commonest

MOST_CLASSES = 64
"""The model pools rarer ones."""
_MOST_ROWS, _FEWEST_ROWS = 20_000, 4096
"""At the most, a thousandth of a nat is 20 nats in all, which is well above chance."""
_MOST_PREDICTIONS = 1 << 17
"""Rows times classes."""
_MOST_CODES = 1 << 25
_MOST_LEVELS = 4096
_SORTING_COLUMNS, _SORTING_BINS = 32, 100
_ROWS_PER_LABEL = 30
"""With fewer in the sample, the other rows tell more about a label."""


@dataclass(frozen=True)
class JointSample:
    columns: Columns
    target: np.ndarray
    ordered: bool
    weights: np.ndarray | None
    folds: np.ndarray | None
    thinning: np.ndarray | None
    """For each level of the target, how many of the table's rows a drawn one stands for."""
    entropy: float
    """Of the target, in the whole table."""
    is_whole: bool
    may_repeat: bool
    """The user has not said that equal rows are separate observations."""

    def empty_model(self) -> JointModel:
        order = self._order()
        columns = Columns(
            np.ascontiguousarray(self.columns.codes[:, order]),
            self.columns.levels,
            self.columns.ordered,
            self.columns.margins,
        )
        weights, folds = (None if each is None else each[order] for each in (self.weights, self.folds))
        if self._equal_rows is not None:
            folds = self._equal_rows[order] % FOLDS
        return JointModel.empty(
            columns, self.target[order], ordered=self.ordered, weights=weights, folds=folds
        )

    def information(self, model: JointModel) -> float:
        """The model's, on the rows of the whole table: by Bayes's rule, thinning only scales the odds."""
        if self.thinning is None:
            return model.information
        thinning, target = self.thinning[np.unique(self.target)], model.target
        ratios = (np.exp(model.log_probabilities()) * thinning[:, None]).sum(axis=0)
        ratios /= (target.shares * thinning).sum()
        weights = model.rows.weights * thinning[target.codes]
        return float(np.average(model.pointwise - np.log(ratios), weights=weights))

    @property
    def repetition(self) -> float:
        """How often a row is in the table, on average, if nothing else has allowed for that."""
        return 1.0 if self._equal_rows is None else len(self.target) / float(self._equal_rows.max() + 1)

    @lazy
    def _equal_rows(self) -> np.ndarray | None:
        unaccounted = self.folds is None and self.is_whole and self.may_repeat
        return equal_rows(self.columns, self.target) if unaccounted else None

    def _order(self) -> np.ndarray | slice:
        """By value, so that shuffling the table does not change which rows are held out together."""
        if not self.is_whole:
            return slice(None)
        first = range(min(len(self.columns.levels), _SORTING_COLUMNS))
        keys = [self.columns.merged(column, _SORTING_BINS).codes[0] for column in reversed(first)]
        return np.lexsort([*([] if self.weights is None else [self.weights]), *keys, self.target])


def most_columns(relevance: Relevance) -> int:
    """As many as one sample may hold."""
    return _MOST_CODES // min(sum(relevance.coding.rows.sizes), _most_rows(relevance))


def joint_sample(relevance: Relevance, columns: np.ndarray, *, may_repeat: bool) -> JointSample:
    """The model's columns are these of the table, in this order."""
    coded, margin, rows = relevance.coding.codes, relevance.target_margin, _most_rows(relevance)
    grouped = coded.dependence is not None and coded.dependence.matters
    classes = commonest(margin, MOST_CLASSES) if relevance.has_classes else np.arange(len(margin))
    fine = np.flatnonzero((coded.layout.levels - coded.layout.ordered)[columns] > rows // _ROWS_PER_LABEL)
    drawn, thinning = draw(relevance, columns, columns[fine], classes, rows)
    # The other rows must hold most of each class, and no rows of a group that is held out.
    others_help = not grouped and bool(thinning[drawn.target].min() > 2)

    target = classes[drawn.target]
    if not coded.layout.ordered[relevance.target]:
        target = renumbered(target, np.bincount(classes, margin), 0, MOST_CLASSES)
    by_class = np.ones(target.max() + 1)
    by_class[target] = thinning[drawn.target]
    return JointSample(
        _columns(relevance, columns, fine, drawn, others_help),
        target,
        not relevance.has_classes,
        drawn.weights if coded.unit else None,
        drawn.folds if grouped else None,
        by_class if np.ptp(thinning) else None,
        relevance.target_entropy,
        sum(relevance.coding.rows.sizes) <= rows,
        may_repeat,
    )


def _most_rows(relevance: Relevance) -> int:
    classes = int(np.count_nonzero(relevance.target_margin)) if relevance.has_classes else 1
    return min(_MOST_ROWS, max(_MOST_PREDICTIONS // classes, _FEWEST_ROWS))


def _columns(
    relevance: Relevance, columns: np.ndarray, fine: np.ndarray, drawn: Drawn, others_help: bool
) -> Columns:
    """`fine` has the places of those with many labels."""
    layout, codes = relevance.coding.codes.layout, drawn.codes
    ordered, margins = (
        layout.ordered[columns],
        [relevance.margins[layout.span(each)] for each in columns.tolist()],
    )
    if others_help and len(fine):
        for place, own in zip(fine.tolist(), by_other_rows(relevance, columns[fine], drawn), strict=True):
            codes[place], margins[place], ordered[place] = own, np.bincount(own), own.max() + 1

    in_full = {} if others_help else dict(zip(fine.tolist(), drawn.fine, strict=True))
    for place, (margin, count) in enumerate(zip(margins, ordered.tolist(), strict=True)):
        if len(margin) > count + 1:
            own = in_full.get(place, codes[place])
            codes[place] = renumbered(own, margin, count, count + _MOST_LEVELS)
            margins[place] = np.bincount(codes[place], minlength=count)
    levels = np.array(list(map(len, margins)), np.int64)
    return Columns(codes, levels, ordered, np.concatenate([np.empty(0, np.int64), *margins]))
