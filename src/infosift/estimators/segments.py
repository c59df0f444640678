"""Merging a column's levels into a few segments that keep what it tells about a target.

A table is levels x strata x lines, in rows' worth of evidence. Lines are the target's classes or bins, and
strata are another column's segments, if there is one.
The charges were set on the first list of tables in `benchmarks/accuracy/explain.py`.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from infosift.kernels import segments

MOST_SEGMENTS = 8
_LEAST_NATS = 1.5
_LEAST_SHARE = 0.008
"""Of the column's information, which a cut must add however many rows vouch for it."""
_MEANS_APART, _SLIGHT = 4.0, 0.002
"""Two means differ by a squared z of the first, and by this share of the variance that all explain."""
_LOWERED = (1, 0.7, 0.5, 0.35, 0.25)

# As multiples of a cut's charge:
_PER_DIGIT = 0.4
_TURN = 2.0
_UNORDERED = 1.5
"""A cut where no direction limits the choice."""
_SMALL, _SMALL_SHARE = 2.0, 0.05
"""The most that a segment with less of the rows pays, since its rate is less likely to hold."""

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


def charge_for(table: np.ndarray, places: int, information: float = 0.0) -> float:
    """The nats that a cut must gain: more with more `places` to choose from, and with more classes."""
    margin = table.sum(axis=(0, 1))
    classes = math.exp(-log_likelihood(margin) / margin.sum())
    further_shares = max(classes - 1, 1) * table.shape[1] - 1
    by_chance = max(_LEAST_NATS, math.log(max(places, 1)) / 2) + further_shares
    return max(by_chance, _LEAST_SHARE * information * margin.sum())


def log_likelihood(table: np.ndarray) -> float:
    """Of the rows, if each cell of the leading axes predicts its own shares of the last."""
    rows = table.sum(axis=-1, keepdims=True)
    filled = table > 0
    return float(table[filled] @ np.log((table / np.where(rows > 0, rows, 1))[filled]))


def gained(table: np.ndarray) -> float:
    """The information in all leading axes together, in nats over all rows."""
    return log_likelihood(table) - log_likelihood(table.reshape(-1, table.shape[-1]).sum(axis=0))


def best_cuts(
    table: np.ndarray, choices: Choices, charge: float, trend: Trend | None = None, most: int = MOST_SEGMENTS
) -> np.ndarray:
    """The first level of each segment. The charge rises until there are at most `most`.

    >>> table = np.array([[[90, 10]], [[88, 12]], [[40, 60]], [[43, 57]]])
    >>> best_cuts(table, Choices(np.zeros(4)), charge=3.0).tolist()
    [0, 2]
    """
    while True:
        # A search that ignores turns is several times as fast, and as good if it makes none.
        firsts = _cuts_at(table, choices, charge, trend, 0.0)
        if trend is not None and trend.turns(firsts):
            firsts = _cuts_at(table, choices, charge, trend, np.inf if trend.monotone else _TURN * charge)
        if len(firsts) <= most:
            return firsts
        charge *= max(1.2, (len(firsts) / most) ** 2)


def some_cuts(table: np.ndarray, choices: Choices, charge: float, trend: Trend | None) -> np.ndarray:
    """The same, for a column that is known to tell something: the charge falls until a cut is made."""
    for share in _LOWERED:
        if len(firsts := best_cuts(table, choices, share * charge, trend)) > 1:
            break
    return firsts


def _cuts_at(
    table: np.ndarray, choices: Choices, charge: float, trend: Trend | None, turn: float
) -> np.ndarray:
    members = np.zeros(len(table)) if choices.members is None else choices.members
    totals = np.outer(table.sum(axis=(1, 2)), [1, 0]) if trend is None else trend.totals
    if not totals[:, 0].any():
        return np.zeros(1, np.int64)
    costs = charge * (1 + _PER_DIGIT * choices.digits) * (_UNORDERED if trend is None else 1)
    costs[0] = 0
    levels = segments.Levels(_running(table), _running(totals), _running(members), costs)
    charges = segments.Charges(turn, _GROUPING, _SMALL * charge, _SMALL_SHARE * totals[:, 0].sum())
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


def with_distinct_means(firsts: np.ndarray, moments: np.ndarray, rows: float) -> np.ndarray:
    """Without the cuts across which only the spread of a number changes, if its mean changes at any.

    `moments` is levels x (weight, total, total of squares), and `rows` is what a weight of 1 is worth.
    """
    while len(firsts) > 2:
        weights, totals, squares = np.add.reduceat(moments, firsts).T
        if not weights.all():
            break
        means = totals / weights
        between = np.diff(means) ** 2 / (1 / weights[1:] + 1 / weights[:-1])
        noise = (squares - totals * means).sum() / weights.sum() / rows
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
    return np.log(odds * (1 - shares) / shares)
