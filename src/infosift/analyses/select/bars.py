"""What each column must add to be picked, in nats of all rows together, by what the ranking says of it."""

import math
from typing import NamedTuple

import numpy as np

from infosift.analyses.select.candidates import Candidates, least_gain
from infosift.estimators.joint import JointModel

LIKELY = 0.75
"""For a column with a signal of its own. Set by cross-validation on real tables."""
LUCK = 1.5
"""For one of m others, beyond log m. About one table in seven then gains a column of noise."""
HINT = 0.01
"""A p-value too small for "no signal" to be fair."""
_FALSE_DISCOVERIES = 0.05
_MOST_REPETITION = 1.5
"""Where the average row is in the table more often, the ranking finds a signal in most noise."""
_BRISK, _SLOW = 0.2, 0.5
"""Of a column's variance, the share that lies between folds."""


class Bars(NamedTuple):
    """One entry for each of the model's columns. An infinite bar rules a column out."""

    first: np.ndarray
    later: np.ndarray
    convincing: np.ndarray
    """The ranking's test decides whether there is any first pick, so that noise gives nothing."""
    hinting: np.ndarray


def find_bars(candidates: Candidates, columns: np.ndarray, model: JointModel, repetition: float) -> Bars:
    p_values, by_position = candidates.relevance.information.p_value, candidates.by_position
    convincing = (
        candidates.significant & (candidates.score >= least_gain(candidates.relevance.target_entropy))
    )[columns]
    brisk, wandering = _in_doubt(candidates, columns, model)
    likely = (by_position(_discoveries(p_values))[columns] & (repetition <= _MOST_REPETITION)) | brisk

    later = np.where(likely, LIKELY, _luck(int((~likely).sum())))
    first = np.where(convincing | brisk, 0 if convincing.any() else 2 * _luck(len(columns)), np.inf)
    hinting = likely | by_position(p_values < HINT)[columns]
    return Bars(first, np.where(wandering, np.inf, later), convincing, hinting)


def _discoveries(p_values: np.ndarray) -> np.ndarray:
    """By Benjamini and Hochberg's rule."""
    ascending = np.sort(p_values)
    passing = ascending <= _FALSE_DISCOVERIES * np.arange(1, len(p_values) + 1) / len(p_values)
    return p_values <= ascending[passing].max(initial=-1)


def _luck(columns: int) -> float:
    return LUCK + math.log(max(columns, 1))


def _in_doubt(
    candidates: Candidates, columns: np.ndarray, model: JointModel
) -> tuple[np.ndarray, np.ndarray]:
    """Two kinds of the columns that would convince only if the rows were independent.

    The brisk ones vary mostly within folds, so held-out folds are a fair test of them. The wandering ones are
    slow series, and not clocks. Two such predict each other's held-out blocks by mere chance.
    """
    coding, (brisk, wandering) = candidates.relevance.coding, np.zeros((2, len(columns)), bool)
    in_blocks = coding.codes.dependence is not None and coding.codes.dependence.in_blocks
    for place in np.flatnonzero(candidates.by_position(candidates.assessment.lost_to_dependence)[columns]):
        ranks, folds = model.columns.contrast(int(place)), model.rows.folds
        means = np.bincount(folds, ranks) / np.bincount(folds)
        between, steps = means[folds].var() / (ranks.var() or 1), np.diff(means)
        brisk[place] = between < _BRISK
        is_series = in_blocks and not coding.schema.classes[columns[place]] and between > _SLOW
        wandering[place] = is_series and steps.min() < 0 < steps.max()
    return brisk, wandering
