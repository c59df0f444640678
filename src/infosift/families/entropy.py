"""The one entropy that all fits share, so that each one's KL is its cross-entropy less this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import entr, gammaln, xlogy

from infosift.families.estimation import Estimate
from infosift.families.intervals import Intervals
from infosift.families.nonparametric import likeliest_masses
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.strata.base import Strata
from infosift.families.strata.uneven import UnevenStrata
from infosift.families.tilting import tilted

# Rounded data with this many rows to a distinct value is treated as discrete.
_DENSE = 5
_MOST_BARS = 1000
_FEW_OUTCOMES = 64
_LARGE_MEAN = 20


@dataclass(frozen=True)
class Entropy:
    nats: float
    groups: int | None
    """How many runs of values the estimate rests on. None where it is exact."""


def entropy_of(sample: Sample, masses: Sequence[float] = ()) -> Entropy:
    """The plug-in entropy; for continuous data, of a histogram with about sqrt(n) bars of tapering counts."""
    dense = sample.uncountable is None or (sample.step > 0 and sample.rows >= _DENSE * len(sample.values))
    if len(sample.values) < 2 or (dense and not sample.averaged):
        return Entropy(_of_outcomes(sample.weights), None)
    apart = [value for value in (0, 1) if value in masses or (value == 0 and sample.zeros_stand_out)]
    if not apart:
        return _of_histogram(sample)
    others = sample.without(apart[0])
    rest, kept = entropy_of(others, apart[1:]), others.rows / sample.rows
    return Entropy(entr([kept, 1 - kept]).sum() + kept * rest.nats, (rest.groups or 1) + 1)


def uneven_entropy(best: Estimate, sample: Sample, strata: UnevenStrata) -> Entropy:
    """For a few counts, the least cross-entropy of any distribution. Else that of the best model, tilted."""
    if sample.uncountable is None and sample.trials is None and len(sample.weights) <= _FEW_OUTCOMES:
        outcomes = Intervals(sample.lower + 0.25, sample.upper - 0.25, sample.weights)
        masses = likeliest_masses(outcomes, sample.windows)
        return Entropy(masses.cross_entropy, len(masses.ranges.counts))
    tilt = tilted(strata.overlaps(best.model))
    return Entropy(-(best.log_likelihood + tilt.gain) / sample.rows, tilt.freedom + 1)


def chance_kl(shares: np.ndarray, estimated: int, entropy: Entropy, sample: Sample, strata: Strata) -> float:
    """The KL to expect if a model with these shares of the strata were true.

    Each fitted parameter takes 1/2n off it.
    """
    if entropy.groups is not None:
        return max(entropy.groups - 1 - estimated, 0) / (2 * sample.rows)
    seen = shares > 1e-200
    means = sample.rows * shares[seen] / np.where(np.isinf(strata.outcomes), 1, strata.outcomes)[seen]
    return max(shares[seen] @ _log_excess(means) - (1 + estimated) / (2 * sample.rows), 0)


def _log_excess(means: np.ndarray) -> np.ndarray:
    """E[log(count / mean)] for the Poisson count of the outcome that a random row has."""
    tabulated = np.interp(means, *_log_counts()) - np.log(means)
    return np.where(means < _LARGE_MEAN, tabulated, (0.5 + 1 / (12 * means)) / means)


@cache
def _log_counts() -> tuple[np.ndarray, np.ndarray]:
    """Means, and E[log(1 + a Poisson count)] at each. A straight line between two is right to 1e-6."""
    means, others = _LARGE_MEAN * np.linspace(0, 1, 2048) ** 2, np.arange(64)
    chances = np.exp(xlogy(others, means[:, None]) - means[:, None] - gammaln(others + 1))
    return means, np.vecdot(chances, np.log1p(others))


def _of_histogram(sample: Sample) -> Entropy:
    x, step = sample.values, sample.step
    points = Points(x, sample.counts)
    starts = points.group_starts(5 + round(np.sqrt(min(sample.rows, 100 * len(x), _MOST_BARS**2))))
    edges = np.concatenate([x[:1], points.midpoints[starts[1:] - 1], x[-1:]])
    edges[[0, -1]] += (x[0] - x[1]) / 2, (x[-1] - x[-2]) / 2
    counts = np.add.reduceat(sample.counts, starts)
    widths = np.maximum(np.diff(edges), np.abs(np.spacing(edges[1:])))
    censored = sample.intervals.counts
    outcomes = _of_outcomes(np.append(counts, censored))
    return Entropy(
        outcomes + counts @ np.log(widths / (step or 1)) / sample.rows,
        len(counts) + len(censored),
    )


def _of_outcomes(counts: np.ndarray) -> float:
    weights = counts / counts.sum()
    return -weights @ np.log(weights)
