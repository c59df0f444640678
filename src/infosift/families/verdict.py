"""Whether a fitted model could have produced the data, and if not, how far off it is and where.

Samples are drawn from the model over a few dozen cells. Refitting each would be slow, so one step of it
stands in: the residuals lose what a change of the parameters could explain (Dzhaparidze and Nikulin 1974).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.points import tapered
from infosift.families.sample import Sample
from infosift.families.simulation import LEAST_P, is_out_of_reach, residuals, simulated_p
from infosift.families.strata import Strata
from infosift.families.tilting import UnevenStrata, either, tilt_test
from infosift.families.trial_strata import overdispersion
from infosift.families.trials import Binomial

ALPHA = 0.01
CLOSE = 0.02
"""The KL, in nats, of shifting a normal by a fifth of its standard deviation: a small effect."""

_MOST_CELLS = 48
_MOST_MISFITS = 3
_FEW_VALUES = 64
# So many are expected beyond the extreme value in one sample in a hundred.
_TELLING_ROWS = 4.6
# The part of the test's level that each of the two extreme values gets.
_FOR_AN_EXTREME = 0.05


class Stretch(NamedTuple):
    lower: float
    upper: float
    observed: float
    expected: float

    @property
    def chance(self) -> float:
        """A bound on that of any row in it, by Markov's inequality. A light row is a part of one."""
        return self.expected / min(self.observed, 1)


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
        return _judge_by_tilting(estimate, sample, strata, variation)
    model, rows = estimate.model, sample.rows
    fine = model.shares(strata.edges)
    cuts = _cuts(fine, strata, sample)
    edges, starts = strata.edges[cuts], np.concatenate([[0], cuts + 1])
    observed, shares = (
        np.add.reduceat(strata.observed, starts),
        np.maximum(np.add.reduceat(fine, starts), 1e-300),
    )
    shares /= shares.sum()
    divergence = xlogy(observed, observed / (rows * shares)).sum() / rows
    freedom = max(int(np.count_nonzero(rows * shares > 0.01)) - 1 - estimate.estimated, 0)
    # Censored rows, and zeros that have a parameter of their own, would only dilute the misfit of the rest.
    telling = sample.located / rows * (1 - (model.p_zero or 0))
    effect = max(0.0, float(divergence - freedom / (2 * rows)) / float(telling))
    ordered = not sample.labels
    hopeless = is_out_of_reach(rows * divergence, len(shares) - 1)
    absorbed = _absorbed(estimate.nearby if variation or not hopeless else None, edges, shares)
    p_cells = LEAST_P if hopeless else simulated_p(observed, shares, absorbed, ordered)
    if variation:
        p_cells = max(p_cells, simulated_p(observed, shares, absorbed, ordered, variation.of_cells(starts)))
    misfits = partial(_misfits, edges, observed, rows * shares, ordered)
    return _concluded(
        estimate, p_cells, effect, _extremes(estimate, sample) if ordered else [], misfits, fine
    )


def _judge_by_tilting(
    estimate: Estimate, sample: Sample, strata: UnevenStrata, variation: Variation | None
) -> Verdict:
    """The effect is for each row that tells where its value is, so that censoring does not dilute it."""
    p_cells, tilt = tilt_test(estimate, strata, variation)
    freedom = max(tilt.freedom - estimate.estimated, 0)
    effect = max(0.0, float(tilt.gain - freedom / 2) / max(strata.evidence.sum(), 1))
    if isinstance(estimate.model.family, Binomial) and sample.trials is not None:
        p_spread, gain = overdispersion(estimate, sample, variation)
        p_cells, effect = either(p_cells, p_spread), max(effect, (gain - 0.5) / sample.rows)
    extremes = _extremes(estimate, sample) if sample.trials is None else []
    misfits = partial(_misfits, strata.cuts, tilt.observed, tilt.expected.clip(1e-300), True)
    return _concluded(estimate, max(p_cells, LEAST_P), effect, extremes, misfits, tilt.expected / sample.rows)


def _concluded(
    estimate: Estimate,
    p_cells: float,
    effect: float,
    extremes: list[Stretch],
    misfits: Callable[[], list[Stretch]],
    fine: np.ndarray,
) -> Verdict:
    p_cells /= 1 - 2 * _FOR_AN_EXTREME
    p_value = min(1, p_cells, *(end.chance / _FOR_AN_EXTREME for end in extremes))
    if estimate.log_likelihood == -np.inf:
        p_value, effect = 0, np.inf
    if p_value > ALPHA:
        return Verdict("consistent", p_value, effect, [], fine)

    outliers = [end for end in extremes if end.chance <= ALPHA * _FOR_AN_EXTREME]
    runs = misfits() if p_cells <= ALPHA or not outliers else []
    runs = [run for run in runs if not any(_only_holds(run, end) for end in outliers)]
    return Verdict(
        "close" if effect < CLOSE else "poor", p_value, effect, runs[:_MOST_MISFITS] + outliers, fine
    )


def _only_holds(run: Stretch, end: Stretch) -> bool:
    return run.lower <= end.lower and end.upper <= run.upper and run.observed == end.observed


def _cuts(shares: np.ndarray, strata: Strata, sample: Sample) -> np.ndarray:
    """The edges that bound the cells: those nearest to the model's quantiles, and around common values."""
    below = shares.cumsum()[:-1]
    if len(below) < 2:
        return np.arange(len(below))
    targets = tapered(min(round(2 * sample.rows**0.4), _MOST_CELLS))
    after = 1 + below[1:-1].searchsorted(targets)
    cuts = after - (targets - below[after - 1] < below[after] - targets)
    if sample.labels or len(sample.weights) <= _FEW_VALUES:
        common = (strata.outcomes == 1) & (shares * sample.rows >= (0 if sample.labels else 2))
        cuts = np.concatenate([cuts, np.flatnonzero(common[1:] | common[:-1])])
    # Where the model expects rows beyond all the data, that emptiness is a cell of its own.
    first, last = strata.occupied
    beyond = [first - 1] * bool(first and below[first - 1] * sample.rows > _TELLING_ROWS)
    beyond += [last] * bool(last < len(below) and (1 - below[last]) * sample.rows > _TELLING_ROWS)
    cuts = np.array(sorted({*cuts.tolist(), *beyond}))
    # A cut beyond the model's support would only make a cell that is empty on both sides.
    seen = strata.observed.cumsum()[cuts]
    return cuts[((below[cuts] > 0) | (seen > 0)) & ((below[cuts] < 1 - 1e-15) | (seen < sample.rows))]


def _absorbed(nearby: Model | None, edges: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """An orthonormal basis, in rows, of the residuals that a change of the parameters would remove."""
    if nearby is None or not len(edges):
        return np.empty((0, len(shares)))
    forward, backward = np.sqrt(nearby.shares(edges)).reshape(2, -1, len(shares))
    changes, roots = np.where(np.isfinite(forward + backward), forward - backward, 0), np.sqrt(shares)
    _, sizes, basis = np.linalg.svd(changes - (changes @ roots)[:, None] * roots, full_matrices=False)
    return basis[sizes > 1e-7]


def _extremes(estimate: Estimate, sample: Sample) -> list[Stretch]:
    """The two ends of the data. How many rows the model expects that far out bounds the chance of any."""
    lowest, highest = sample.outermost
    low, high = sample.upper[lowest], sample.lower[highest]
    low_bound = low if sample.step else np.nextafter(low, np.inf)
    tails = estimate.model.shares_beyond(low_bound, high, sample.summary)
    if sample.has_densities and len(x := sample.values) > 1:
        # A fitted support may end at the extreme value. Its tail is then empty, but the gap beside it is not.
        scored = sample if len(estimate.logs) == len(sample.weights) else sample.fine_summary
        first, last = estimate.logs[[0, len(scored.values) - 1]]
        tails[0] += np.exp(first + np.log(x[1] - x[0])) if lowest == 0 else 0
        tails[1] += np.exp(last + np.log(x[-1] - x[-2])) if highest == len(x) - 1 else 0
    return [
        Stretch(-np.inf, low, sample.weights[lowest], sample.rows * tails[0]),
        Stretch(high, np.inf, sample.weights[highest], sample.rows * tails[1]),
    ]


def _misfits(edges: np.ndarray, observed: np.ndarray, expected: np.ndarray, ordered: bool) -> list[Stretch]:
    """Runs of cells that are all too full or all too empty, the worst first."""
    signed = residuals(observed, expected)
    leaning = np.sign(signed) * (np.abs(signed) > 1)
    starts = np.flatnonzero(np.concatenate([[True], (leaning[1:] != leaning[:-1]) | (not ordered)]))
    bounds = np.concatenate([[-np.inf], edges, [np.inf]])[np.append(starts, len(observed))]
    observed, expected = np.add.reduceat(observed, starts), np.add.reduceat(expected, starts)
    sizes = np.abs(residuals(observed, expected))
    worst = np.argsort(-sizes, kind="stable")[: max(np.count_nonzero(sizes > 2.5), 1)]
    return [Stretch(bounds[run], bounds[run + 1], observed[run], expected[run]) for run in worst]
