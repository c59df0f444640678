"""Which rows the joint model gets. They are drawn by position, so partitioning cannot change them."""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from infosift.dispatch.relevance import Relevance
from infosift.kernels.threads import for_each
from infosift.table.codes import GROUPED, Codes
from infosift.table.survey import Draw, draws

_RARE = 0.25
"""Of an equal share."""


class Drawn(NamedTuple):
    codes: np.ndarray
    """Columns x rows, of uint16."""
    fine: np.ndarray
    """Those of the columns that have too many levels for that."""
    target: np.ndarray
    weights: np.ndarray
    """In the steps of the table's own counts."""
    folds: np.ndarray


class _Order(NamedTuple):
    """What to draw from one partition."""

    draws: list[Draw]
    """One for each stratum."""
    repeats: np.ndarray | None
    """How often each row counts, if it has a sampling weight too."""


class _Plan(NamedTuple):
    target: int
    strata: np.ndarray
    """For each code of the target."""
    weighted: bool

    def repeats(self, codes: Codes, own: np.ndarray | None) -> np.ndarray | None:
        return own if self.weighted else codes.weights


def draw(
    relevance: Relevance, columns: np.ndarray, fine: np.ndarray, classes: np.ndarray, rows: int
) -> tuple[Drawn, np.ndarray]:
    """About so many rows, and for each code of the target how many of the table's a drawn one stands for.

    `classes` gives each code of the target its class, or its bin.
    """
    coded = relevance.coding.codes
    plan = _Plan(relevance.target, _strata(relevance, classes, rows), coded.unit is not None)
    orders, thinning = _orders(relevance, plan, rows)
    parts = coded.codes.zip(partial(_drawn, plan, columns, fine), orders).collect(tuple, "Sampling")
    joined = parts[0] if len(parts) == 1 else map(np.hstack, zip(*parts, strict=True))
    return Drawn(*joined), thinning[plan.strata]


def _strata(relevance: Relevance, classes: np.ndarray, rows: int) -> np.ndarray:
    """One, unless a class is rare. A number has two if nearly all of it is one value."""
    margin, one = relevance.target_margin, np.zeros(len(classes), np.int64)
    if sum(relevance.coding.rows.sizes) <= rows:
        return one
    strata = classes if relevance.has_classes else (margin < margin.sum() / 2).astype(np.int64)
    sizes = np.bincount(strata, margin)
    return strata if sizes[sizes > 0].min() < _RARE * sizes[sizes > 0].mean() else one


def _orders(relevance: Relevance, plan: _Plan, rows: int) -> tuple[list[_Order], np.ndarray]:
    """And each stratum's thinning. Small strata are drawn whole, and none gets under half of its share."""
    used = relevance.coding.rows
    repeats: list[np.ndarray | None] = [None] * len(used.sizes)
    if plan.weighted and used.sizes != used.stored:  # the codes hold only the product of counts and weights
        repeats = used.parts.collect(attrgetter("weights"), "Sampling")
    sizes = np.array([used.sizes])
    if plan.strata.any():
        counting = relevance.coding.codes.codes.zip(partial(_stratum_sizes, plan), repeats)
        sizes = np.transpose(counting.collect(np.asarray, "Sampling"))

    totals = sizes.sum(axis=1)
    ascending = np.sort(totals)
    left = rows - (ascending.cumsum() - ascending)
    equal_quota = (left // np.arange(len(totals), 0, -1)).max()
    quotas = np.maximum(equal_quota, totals / totals.sum() * rows / 2).astype(np.int64)
    by_stratum = [
        draws(own, quota, run=1) for own, quota in zip(sizes.tolist(), quotas.tolist(), strict=True)
    ]
    orders = [_Order(own, each) for *own, each in zip(*by_stratum, repeats, strict=True)]
    return orders, np.maximum(totals / quotas, 1)


def _stratum_sizes(plan: _Plan, codes: Codes, repeats: np.ndarray | None) -> np.ndarray:
    by_code = np.bincount(codes.column(plan.target), plan.repeats(codes, repeats), len(plan.strata))
    return np.bincount(plan.strata, by_code).astype(np.int64)


def _drawn(plan: _Plan, columns: np.ndarray, fine: np.ndarray, codes: Codes, order: _Order) -> Drawn:
    repeats, target = plan.repeats(codes, order.repeats), codes.column(plan.target)
    rows = _rows(order.draws, plan.strata, target, repeats)
    weights = np.ones(len(rows), np.int64) if codes.weights is None else codes.weights[rows]
    return Drawn(
        _taken(codes, columns, rows, np.uint16),
        _taken(codes, fine, rows, np.int32),
        target[rows],
        weights if repeats is None else weights // repeats[rows],
        np.zeros(len(rows), np.uint8) if codes.folds is None else codes.folds[GROUPED, rows],
    )


def _taken(codes: Codes, columns: np.ndarray, rows: np.ndarray, dtype: type) -> np.ndarray:
    taken: np.ndarray = np.empty((len(columns), len(rows)), dtype)

    def take(place: int) -> None:
        taken[place] = codes.column(columns[place]).take(rows)

    for_each(take, range(len(columns)), 2 * len(rows))
    return taken


def _rows(
    by_stratum: list[Draw], strata: np.ndarray, target: np.ndarray, repeats: np.ndarray | None
) -> np.ndarray:
    if len(by_stratum) == 1:
        return by_stratum[0].rows(repeats)
    of_rows, chosen = strata.astype(np.uint16).take(target), []
    for stratum, own in enumerate(by_stratum):
        members = np.flatnonzero(of_rows == stratum)
        chosen.append(members[own.rows(None if repeats is None else repeats[members])])
    return np.sort(np.concatenate(chosen))
