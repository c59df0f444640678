"""Whether a fitted model could have produced the data, and if not, how far off it is and where."""

from dataclasses import dataclass

import numpy as np

from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.sample import Sample
from infosift.families.strata.base import Strata
from infosift.families.strata.uneven import UnevenStrata
from infosift.families.verdict.by_counts import judge_by_counts
from infosift.families.verdict.by_tilting import judge_by_tilting
from infosift.families.verdict.misfits import Stretch, ends_of_data, misfitting_runs

ALPHA = 0.01
CLOSE = 0.02
"""The KL, in nats, of shifting a normal by a fifth of its standard deviation: a small effect."""

_MOST_MISFITS = 3
# The part of the test's level that each of the two extreme values gets.
_FOR_AN_EXTREME = 0.05


@dataclass(frozen=True)
class Verdict:
    word: str
    p_value: float
    effect: float
    misfits: list[Stretch]
    shares: np.ndarray
    """The model's probability of each stratum."""


def judge(estimate: Estimate, sample: Sample, strata: Strata, variation: Variation | None) -> Verdict:
    """The test of this fit alone: no other has a say in it."""
    if isinstance(strata, UnevenStrata):
        cells = judge_by_tilting(estimate, sample, strata, variation)
    else:
        cells = judge_by_counts(estimate, sample, strata, variation)
    ends = [] if sample.labels or sample.trials is not None else ends_of_data(estimate, sample)
    p_cells, effect = cells.p_value / (1 - 2 * _FOR_AN_EXTREME), cells.effect
    p_value = min(1, p_cells, *(end.chance / _FOR_AN_EXTREME for end in ends))
    if estimate.log_likelihood == -np.inf:
        p_value, effect = 0, np.inf
    if p_value > ALPHA:
        return Verdict("consistent", p_value, effect, [], cells.shares)
    outliers = [end for end in ends if end.chance <= ALPHA * _FOR_AN_EXTREME]
    runs = misfitting_runs(cells, ordered=not sample.labels) if p_cells <= ALPHA or not outliers else []
    runs = [run for run in runs if not any(_only_holds(run, end) for end in outliers)]
    word = "close" if effect < CLOSE else "poor"
    return Verdict(word, p_value, effect, runs[:_MOST_MISFITS] + outliers, cells.shares)


def _only_holds(run: Stretch, end: Stretch) -> bool:
    return run.lower <= end.lower and end.upper <= run.upper and run.observed == end.observed
