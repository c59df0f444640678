"""Merging a column's levels into a few segments that keep what it tells about a target.

A table is levels x strata x lines, in rows' worth of evidence. Lines are the target's classes or bins, and
strata are another column's segments, if there is one. The charges were set on real tables, none of them
among those that `benchmarks/accuracy/explain.py` holds out.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from infosift.kernels import segments

FEW_SEGMENTS, MOST_SEGMENTS = 8, 12
_VITAL = 0.03
"""Past a few segments, each cut must hold this share of the gain."""
_LEAST_NATS = 1.25
"""For a cut: a little over the 1 that Akaike's criterion asks of a parameter."""
_LEAST_SHARE = 0.008
"""Of the column's information, which a cut must add however many rows vouch for it."""
_PER_DIGIT = 0.5
_UNORDERED = 1.5
"""Both are multiples of a cut's charge. The second is for a cut where no direction limits the choice."""
_WARY, _WARY_SHARE = 3.0, 0.012
"""As a multiple of the least nats, and as a share of the information."""
_SMALL_SHARE = 0.05
"""Of the rows. The smaller a segment is below this, the less likely is its rate to hold."""
_LOWERED = (1, 0.7, 0.5, 0.35, 0.25)
_MEANS_APART, _SLIGHT = 4.0, 0.002
"""Two means differ by a squared z of the first, and by this share of the variance that all explain."""
_GROUPING = 0.5
"""Sorting m labels of noise by their rate, and halving them, gains m / pi nats. This charges 0.35 m."""
_PRIOR_ROWS = 5
"""At the overall shares, added to each label's own when labels are put in order."""


class Choices(NamedTuple):
    """Where levels may be cut."""

    digits: np.ndarray
    """For each level, how far from round a cut just before it would be. Infinite where none may be."""
    members: np.ndarray | None = None
    """The labels in each level, if these were put in order by the target."""


class Trend(NamedTuple):
    """Most relations run one way for long, so a cut that turns the direction pays more."""

    totals: np.ndarray
    """Levels x (weight, total of the target)."""
    monotone: bool
    """There may be no turn at all."""

    def turns(self, firsts: np.ndarray) -> bool:
        if len(firsts) < 2:
            return False
        weights, totals = np.add.reduceat(self.totals, firsts).T
        steps = np.diff(totals / weights)
        return not (steps.min() > 0 or steps.max() < 0)


class Charge(NamedTuple):
    """In nats over all rows."""

    cut: float
    wary: float
    """What a turn pays on top, and a very small segment."""

    def times(self, factor: float) -> Charge:
        return Charge(factor * self.cut, factor * self.wary)


def charge_for(table: np.ndarray, information: float) -> Charge:
    """More with more classes, and in a column of much `information` about each row."""
    margin = table.sum(axis=(0, 1))
    classes = math.exp(-log_likelihoods(margin) / margin.sum())
    by_chance = _LEAST_NATS + max(classes - 1, 1) * table.shape[1] - 1
    nats = information * margin.sum()
    return Charge(max(by_chance, _LEAST_SHARE * nats), max(_WARY * by_chance, _WARY_SHARE * nats))


def log_likelihoods(table: np.ndarray) -> np.ndarray:
    """Of the rows in each cell of the leading axes, if it predicts its own shares of the last."""
    shares = np.divide(table, table.sum(axis=-1, keepdims=True), out=np.ones(table.shape), where=table > 0)
    return (table * np.log(shares)).sum(axis=-1)


def gained(table: np.ndarray) -> float:
    """The information in all leading axes together, in nats over all rows."""
    return float(
        log_likelihoods(table).sum() - log_likelihoods(table.reshape(-1, table.shape[-1]).sum(axis=0))
    )


def best_cuts(
    table: np.ndarray, choices: Choices, charge: Charge, trend: Trend | None = None, most: int = MOST_SEGMENTS
) -> np.ndarray:
    """The first level of each segment.

    >>> table = np.array([[[90, 10]], [[88, 12]], [[40, 60]], [[43, 57]]])
    >>> best_cuts(table, Choices(np.zeros(4)), Charge(3.0, 9.0)).tolist()
    [0, 2]
    """
    # A search that ignores turns is several times as fast, and as good if it makes none.
    firsts = _cuts_at(table, choices, charge, trend, 0.0)
    if trend is not None and trend.turns(firsts):
        firsts = _cuts_at(table, choices, charge, trend, np.inf if trend.monotone else charge.wary)
    while len(firsts) > min(FEW_SEGMENTS, most):
        merged = np.add.reduceat(table, firsts)
        alone, joined = (log_likelihoods(each).sum(axis=1) for each in (merged, merged[:-1] + merged[1:]))
        losses = alone[:-1] + alone[1:] - joined
        if len(firsts) <= most and losses.min() > _VITAL * gained(merged):
            break
        firsts = np.delete(firsts, 1 + losses.round(6).argmin())
    return firsts


def some_cuts(table: np.ndarray, choices: Choices, charge: Charge, trend: Trend | None) -> np.ndarray:
    """The same, for a column that is known to tell something: the charge falls until a cut is made."""
    for share in _LOWERED:
        if len(firsts := best_cuts(table, choices, charge.times(share), trend)) > 1:
            break
    return firsts


def clear_cuts(table: np.ndarray, choices: Choices, charge: Charge, trend: Trend | None) -> np.ndarray:
    """The same, for levels that may be mere noise: to be cut at all, they pay as for a turn."""
    firsts = best_cuts(table, choices, charge, trend)
    if len(firsts) > 1 and gained(np.add.reduceat(table, firsts)) > charge.wary + len(firsts) * charge.cut:
        return firsts
    return firsts[:1]


def _cuts_at(
    table: np.ndarray, choices: Choices, charge: Charge, trend: Trend | None, turn: float
) -> np.ndarray:
    members = np.zeros(len(table)) if choices.members is None else choices.members
    totals = np.outer(table.sum(axis=(1, 2)), [1, 0]) if trend is None else trend.totals
    if not totals[:, 0].any():
        return np.zeros(1, np.int64)
    costs = charge.cut * (1 + _PER_DIGIT * choices.digits) * (_UNORDERED if trend is None else 1)
    costs[0] = 0
    levels = segments.Levels(_running(table), _running(totals), _running(members), costs)
    charges = segments.Charges(turn, _GROUPING, charge.wary, _SMALL_SHARE * totals[:, 0].sum())
    scratch = np.empty((2, len(table) + 1)), np.empty(len(table) + 1, np.int64)
    paths = np.empty(len(table) * (len(table) + 1), segments.PATH)
    firsts, at = [], segments.best_path(levels, charges, *scratch, paths)
    while at >= 0:
        firsts.append(paths["start"][at])
        at = paths["before"][at]
    return np.array(firsts[::-1])


def _running(values: np.ndarray) -> np.ndarray:
    below = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=below[1:])
    return below


def with_distinct_means(firsts: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Without the cuts across which only the spread of a number changes, if its mean changes at any.

    `moments` is levels x (rows' worth, total, total of squares).
    """
    while len(firsts) > 2:
        weights, totals, squares = np.add.reduceat(moments, firsts).T
        if not weights.all():
            break
        means = totals / weights
        between = np.diff(means) ** 2 / (1 / weights[1:] + 1 / weights[:-1])
        noise = (squares - totals * means).sum() / weights.sum()
        explained = totals @ means - totals.sum() ** 2 / weights.sum()
        is_slight = between < max(_MEANS_APART * noise, _SLIGHT * explained)
        if is_slight.all() or not is_slight.any():
            break
        firsts = np.delete(firsts, 1 + between.argmin())
    return firsts


def like_with_like(table: np.ndarray) -> np.ndarray:
    """An order for labels: along the main direction in which their smoothed shares differ.

    With two classes, that is the order of their rates.
    """
    rows, by_stratum = table.sum(axis=(1, 2)), table.sum(axis=0)
    shares = by_stratum / np.maximum(by_stratum.sum(axis=1, keepdims=True), 1e-300)
    excess = table - table.sum(axis=2, keepdims=True) * shares
    scaled = (excess / np.sqrt(np.where(by_stratum > 0, by_stratum, 1))).reshape(len(table), -1)
    profiles = scaled / (rows + _PRIOR_ROWS)[:, None]
    direction = np.linalg.eigh(profiles.T @ scaled)[1][:, -1]
    places = profiles @ direction * np.sign(direction @ np.sqrt(np.arange(len(direction))) or 1)
    return np.argsort(np.round(places / (abs(places).max() or 1), 10), kind="stable")


def contributions(table: np.ndarray) -> np.ndarray:
    """The terms of the information gain, p(x) KL(P(C | x) || P(C)), for a table of segments x lines.

    >>> contributions(np.array([[50, 0], [0, 50]])).round(4).tolist()
    [0.3466, 0.3466]
    """
    joint = table / table.sum()
    independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
    ratios = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    return np.maximum((joint * np.log(ratios)).sum(axis=1), 0)


def weights_of_evidence(table: np.ndarray) -> np.ndarray:
    """For each segment and class, ln of the odds of that class there, over its odds overall (Good 1950).

    Where that would be infinite, the segment gets one more row at the overall shares.
    """
    rows, shares = table.sum(axis=1, keepdims=True), table.sum(axis=0) / table.sum()
    others = rows - table
    is_pure = (table == 0) | (others <= 0)
    odds = (table + is_pure * shares) / (others + is_pure * (1 - shares))
    return np.log(odds / (table.sum(axis=0) / others.sum(axis=0)))
