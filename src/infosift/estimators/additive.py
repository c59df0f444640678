"""Rough predictions of a target, each a sum of one smooth effect for every column."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from infosift.estimators.ranks import Ranked

_POWERS = np.array([1, 2])
_MOST_CLASSES = 3
_NEWTON_STEPS = 10
_LEAST_WEIGHT = 1e-6


def additive_effects(
    columns: Sequence[Ranked], target: Ranked, groups: np.ndarray, *, classes: bool
) -> list[list[np.ndarray]]:
    """For each prediction and column, the effect of each rank: a parabola in its normal score.

    What is predicted is the log odds of each of the commonest classes, or a number's level and its spread.
    Each group has an intercept of its own.
    """
    bases = [column.normal_scores[:, None] ** _POWERS for column in columns]
    terms = np.hstack([basis[column.ranks] for basis, column in zip(bases, columns, strict=True)])
    groups = Ranked.of(groups).ranks
    if classes:
        commonest = np.argsort(-target.counts, kind="stable")[
            : 1 if len(target.counts) == 2 else _MOST_CLASSES
        ]
        fits = [_logistic(terms, target.ranks == label, groups) for label in commonest]
    else:
        level, weights = target.normal_scores[target.ranks], np.ones(len(terms))
        slopes, fitted = _least_squares(terms, level, groups, weights)
        fits = [slopes, _least_squares(terms, abs(level - fitted), groups, weights)[0]]
    # The last digits depend on the threads of the linear algebra.
    return [list(map(np.dot, bases, slopes.round(6).reshape(len(bases), -1))) for slopes in fits]


def _logistic(terms: np.ndarray, flags: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The slopes, by iteratively reweighted least squares."""
    odds = np.zeros(len(flags))
    for _ in range(_NEWTON_STEPS):
        rate = expit(odds)
        weights = np.maximum(rate * (1 - rate), _LEAST_WEIGHT)
        slopes, odds = _least_squares(terms, odds + (flags - rate) / weights, groups, weights)
    return slopes


def _least_squares(
    terms: np.ndarray, outcome: np.ndarray, groups: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes, and the fitted values."""

    def group_mean(values: np.ndarray) -> np.ndarray:
        return (np.bincount(groups, weights * values) / np.bincount(groups, weights))[groups]

    centred = np.array([term - group_mean(term) for term in terms.T])
    weighted = centred * weights
    slopes = np.linalg.lstsq(weighted @ centred.T, weighted @ outcome, rcond=1e-10)[0]
    return slopes, group_mean(outcome) + slopes @ centred
