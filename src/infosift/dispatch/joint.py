"""The rows on which a table's joint model is fitted.

They are drawn by position in the whole table, so partitioning cannot change them. Where a class is rare,
the common ones are thinned most, and the information is weighted back to the table's own shares.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from infosift.dispatch.relevance import Relevance
from infosift.estimators.joint import Columns, JointModel
from infosift.kernels.threads import in_slices
from infosift.table.blocks import ranges
from infosift.table.codes import GROUPED, Codes
from infosift.table.survey import Draw, draws

MOST_CLASSES = 64
"""The model pools rarer ones."""
_MOST_ROWS = 1 << 15
"""A thousandth of a nat is then 33 nats in all, which is far above chance."""
_FEWEST_ROWS = 4096
_MOST_ROWS_OF_A_NUMBER = 20_000
"""Each tells more than a class does, and costs more."""
_MOST_PREDICTIONS = 1 << 17
"""Rows times classes."""
_MOST_CODES = 1 << 25
_MOST_LEVELS = 4096
_RARE = 0.25
"""Of an equal share."""


class _Drawn(NamedTuple):
    codes: np.ndarray
    target: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


class _Order(NamedTuple):
    """What to draw from one partition."""

    draws: list[Draw]
    """One for each stratum."""
    repeats: np.ndarray | None


@dataclass(frozen=True)
class JointSample:
    columns: Columns
    target: np.ndarray
    ordered: bool
    weights: np.ndarray | None
    folds: np.ndarray | None
    thinning: np.ndarray | None
    """For each level of the target, how many of the table's rows a drawn one stands for."""

    def empty_model(self) -> JointModel:
        return JointModel.empty(
            self.columns, self.target, ordered=self.ordered, weights=self.weights, folds=self.folds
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


def most_columns(relevance: Relevance) -> int:
    """As many as one sample may hold."""
    return _MOST_CODES // min(sum(relevance.coding.rows.sizes), _most_rows(relevance))


def joint_sample(relevance: Relevance, columns: np.ndarray) -> JointSample:
    """The model's columns are these of the table, in this order."""
    coded = relevance.coding.codes
    levels = _commonest(relevance.target_margin, MOST_CLASSES if relevance.has_classes else _MOST_LEVELS)
    strata = _strata(relevance, levels)
    orders, thinning = _orders(relevance, strata)
    margins = {
        column: relevance.margins[coded.layout.span(column)] for column in _too_fine(relevance, columns)
    }
    pools = {column: _commonest(margin, _MOST_LEVELS) for column, margin in margins.items()}
    step = partial(_draw, columns, pools, relevance.target, strata, coded.unit is not None)
    parts = coded.codes.zip(step, orders).collect(tuple, "Sampling")
    drawn = _Drawn(*(each[0] if len(each) == 1 else np.hstack(each) for each in zip(*parts, strict=True)))

    by_level = np.ones(levels.max() + 1)
    by_level[levels] = thinning[strata]
    return JointSample(
        _described(relevance, columns, pools, drawn.codes),
        levels[drawn.target],
        not relevance.has_classes,
        drawn.weights if coded.unit else None,
        drawn.folds if coded.dependence and coded.dependence.matters else None,
        by_level if len(thinning) > 1 else None,
    )


def _most_rows(relevance: Relevance) -> int:
    if not relevance.has_classes:
        return _MOST_ROWS_OF_A_NUMBER
    classes = int(np.count_nonzero(relevance.target_margin))
    return min(_MOST_ROWS, max(_MOST_PREDICTIONS // classes, _FEWEST_ROWS))


def _too_fine(relevance: Relevance, columns: np.ndarray) -> list[int]:
    return columns[relevance.coding.codes.layout.levels[columns] > _MOST_LEVELS].tolist()


def _commonest(margin: np.ndarray, most: int) -> np.ndarray:
    """New codes for the levels, with the rarest pooled so that at most so many occur."""
    if np.count_nonzero(margin) <= most and len(margin) <= _MOST_LEVELS:
        return np.arange(len(margin))
    return np.minimum(np.argsort(np.argsort(-margin, kind="stable")), most - 1)


def _strata(relevance: Relevance, levels: np.ndarray) -> np.ndarray:
    """For each code of the target. A number has two, if nearly all of it is one value."""
    margin, one = relevance.target_margin, np.zeros(len(levels), np.int64)
    if sum(relevance.coding.rows.sizes) <= _most_rows(relevance):
        return one
    strata = levels if relevance.has_classes else (margin < margin.sum() / 2).astype(np.int64)
    sizes = np.bincount(strata, margin)
    return strata if sizes[sizes > 0].min() < _RARE * sizes[sizes > 0].mean() else one


def _orders(relevance: Relevance, strata: np.ndarray) -> tuple[list[_Order], np.ndarray]:
    """And for each stratum, its rows for each that is drawn. Small strata are drawn whole."""
    coded, rows = relevance.coding.codes, relevance.coding.rows
    repeats: list[np.ndarray | None] = [None] * len(rows.sizes)
    if coded.unit and rows.sizes != rows.stored:  # the codes hold only the product of counts and weights
        repeats = rows.parts.collect(attrgetter("weights"), "Sampling")
    sizes = np.array(rows.sizes)[None]
    if strata.any():
        step = partial(_stratum_sizes, relevance.target, strata, coded.unit is not None)
        sizes = np.transpose(coded.codes.zip(step, repeats).collect(np.asarray, "Sampling"))
    totals = sizes.sum(axis=1)
    ascending = np.sort(totals)
    left = _most_rows(relevance) - (ascending.cumsum() - ascending)
    quota = int((left // np.arange(len(totals), 0, -1)).max())
    by_stratum = [draws(own.tolist(), quota, run=1) for own in sizes]
    orders = [_Order(list(own), each) for *own, each in zip(*by_stratum, repeats, strict=True)]
    return orders, np.maximum(totals / quota, 1)


def _stratum_sizes(
    target: int, strata: np.ndarray, weighted: bool, codes: Codes, repeats: np.ndarray | None
) -> np.ndarray:
    by_code = np.bincount(codes.column(target), repeats if weighted else codes.weights, len(strata))
    return np.bincount(strata, by_code).astype(np.int64)


def _draw(
    columns: np.ndarray,
    pools: dict[int, np.ndarray],
    target: int,
    strata: np.ndarray,
    weighted: bool,
    codes: Codes,
    order: _Order,
) -> _Drawn:
    repeats = order.repeats if weighted else codes.weights
    rows = _rows(order.draws, strata, codes.column(target), repeats)
    taken = np.empty((len(columns), len(rows)), np.uint16)

    def of_columns(start: int, stop: int) -> None:
        for place, column in enumerate(columns[start:stop].tolist(), start):
            own = codes.column(column).take(rows)
            taken[place] = pools[column][own] if column in pools else own

    in_slices(of_columns, len(columns), taken.size * (len(rows) > _MOST_LEVELS))
    weights = np.ones(len(rows)) if codes.weights is None else codes.weights[rows].astype(float)
    folds = np.zeros(len(rows), np.uint8) if codes.folds is None else codes.folds[GROUPED, rows]
    return _Drawn(
        taken, codes.column(target)[rows], weights / (1 if repeats is None else repeats[rows]), folds
    )


def _rows(
    by_stratum: list[Draw], strata: np.ndarray, target: np.ndarray, repeats: np.ndarray | None
) -> np.ndarray:
    if len(by_stratum) == 1:
        return by_stratum[0].rows(repeats)
    of_rows, chosen = strata.astype(np.uint16).take(target), []
    for stratum, draw in enumerate(by_stratum):
        if len(draw.positions):
            own = np.flatnonzero(of_rows == stratum)
            chosen.append(own[draw.rows(None if repeats is None else repeats[own])])
    return np.sort(np.concatenate([np.empty(0, np.int64), *chosen]))


def _described(
    relevance: Relevance, columns: np.ndarray, pools: dict[int, np.ndarray], codes: np.ndarray
) -> Columns:
    layout = relevance.coding.codes.layout
    levels, pooled = np.minimum(layout.levels[columns], _MOST_LEVELS), np.isin(columns, list(pools))
    margins = relevance.margins[ranges(layout.starts[columns], levels)]
    for place in np.flatnonzero(pooled):
        start, column = levels[:place].sum(), columns[place]
        own = relevance.margins[layout.span(column)]
        margins[start : start + _MOST_LEVELS] = np.bincount(pools[column], own)
    return Columns(codes, levels, layout.ordered[columns] * ~pooled, margins)
