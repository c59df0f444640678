"""Where the data departs from a model."""

from typing import NamedTuple

import numpy as np

from infosift.families.estimation import Estimate
from infosift.families.sample import Sample
from infosift.families.verdict.simulation import residuals


class JudgedCells(NamedTuple):
    p_value: float
    effect: float
    edges: np.ndarray
    observed: np.ndarray
    """The rows below the first edge, between each two, and from the last."""
    expected: np.ndarray
    shares: np.ndarray
    """The model's probability of each stratum."""


class Stretch(NamedTuple):
    lower: float
    upper: float
    observed: float
    expected: float

    @property
    def chance(self) -> float:
        """A bound on that of any row in it, by Markov's inequality. A light row is a part of one."""
        return self.expected / min(self.observed, 1)


def ends_of_data(estimate: Estimate, sample: Sample) -> list[Stretch]:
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


def misfitting_runs(cells: JudgedCells, *, ordered: bool) -> list[Stretch]:
    """Runs of cells that are all too full or all too empty, the worst first."""
    edges, observed, expected = cells.edges, cells.observed, cells.expected
    signed = residuals(observed, expected)
    leaning = np.sign(signed) * (np.abs(signed) > 1)
    starts = np.flatnonzero(np.concatenate([[True], (leaning[1:] != leaning[:-1]) | (not ordered)]))
    bounds = np.concatenate([[-np.inf], edges, [np.inf]])[np.append(starts, len(observed))]
    observed, expected = np.add.reduceat(observed, starts), np.add.reduceat(expected, starts)
    sizes = np.abs(residuals(observed, expected))
    worst = np.argsort(-sizes, kind="stable")[: max(np.count_nonzero(sizes > 2.5), 1)]
    return [Stretch(bounds[run], bounds[run + 1], observed[run], expected[run]) for run in worst]
