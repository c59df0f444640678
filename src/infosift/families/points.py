"""Weighted points: their moments, their quantiles, and a short list that stands for a long one."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from infosift.lazy import lazy
from infosift.table.value_counts import value_counts

# With this many runs, the summary's optimum is within 1e-8 nats a row of the whole sample's.
_SUMMARY_RUNS = 160
_KEPT_AT_EACH_END = 12


@dataclass(frozen=True)
class Points:
    x: np.ndarray
    """Ascending."""
    weights: np.ndarray

    @staticmethod
    def of(x: np.ndarray, weights: np.ndarray) -> "Points":
        """From points in any order, which may repeat."""
        return Points(*value_counts(x, weights))

    @lazy
    def total(self) -> float:
        return self.weights.sum()

    def average(self, terms: np.ndarray) -> float:
        return (self.weights * terms).sum() / self.total

    @lazy
    def mean(self) -> float:
        return self.median + self.average(self.x - self.median)

    @lazy
    def median(self) -> float:
        return self.quantile(0.5)

    @lazy
    def deviation(self) -> float:
        """The mean distance from the median."""
        return self.average(np.abs(self.x - self.median))

    @lazy
    def sd(self) -> float:
        return self.deviation * np.sqrt(self.average(((self.x - self.mean) / self.deviation) ** 2))

    @lazy
    def logs(self) -> "Points":
        return Points(np.log(self.x), self.weights)

    @lazy
    def ranks(self) -> np.ndarray:
        """The weight up to and including each point."""
        return np.cumsum(self.weights)

    @property
    def midpoints(self) -> np.ndarray:
        """Between each two neighbours."""
        return self.x[:-1] + np.diff(self.x) / 2

    def weights_between(self, edges: np.ndarray) -> np.ndarray:
        """Below the first edge, between each two, and from the last."""
        return np.bincount(edges.searchsorted(self.x, side="right"), self.weights, len(edges) + 1)

    def quantile(self, share: float | np.ndarray) -> Any:
        return self.x[self.ranks.searchsorted(share * self.ranks[-1])]

    def spread(self, levels: np.ndarray) -> float:
        """From the first of these quantiles to the last, or the mean deviation if they are equal."""
        return np.ptp(self.quantile(levels)) or self.deviation

    def is_spike(self, loc: float, scale: float) -> bool:
        """Whether a peak of this width is far too narrow to reach a second point."""
        return scale < 1e-3 * np.partition(np.abs(self.x - loc), 1)[1]

    def group_starts(self, groups: int) -> np.ndarray:
        """Where each of about this many runs of neighbours begins. Runs are shortest in the tails."""
        after = np.searchsorted(self.ranks, tapered(groups) * self.ranks[-1], side="right")
        return np.union1d(0, after[after < len(self.x)])

    def summary(self, runs: int = _SUMMARY_RUNS) -> "Points":
        """A few points for each run, on which any smooth function has almost the same sum."""
        x, size = self.x, len(self.x)
        if size <= 3 * runs:
            return self
        ends = np.geomspace(1, size / 2, 2 * _KEPT_AT_EACH_END).astype(int)
        ends = np.union1d(ends, np.arange(1, _KEPT_AT_EACH_END))
        zero = [np.searchsorted(x, 0, side=side) for side in ("left", "right")]
        # Densities bend sharply near 0 and far out, so no run spans a large ratio either.
        sizes = np.abs(x[x != 0])
        ladder = np.geomspace(sizes.min(), sizes.max(), runs // 2)
        cuts = [self.group_starts(runs), ends, size - ends, zero, np.searchsorted(x, ladder)]
        starts = np.unique(np.concatenate(cuts))
        return self.condensed(starts[starts < size])

    def condensed(self, starts: np.ndarray) -> "Points":
        """Two points for each run, which keep its weight and its first three moments (Gauss's rule)."""
        lengths = np.diff(starts, append=len(self.x))
        first = self.x[starts]
        width = np.where(lengths > 1, self.x[starts + lengths - 1] - first, 1)
        weight = np.add.reduceat(self.weights, starts)

        def average(terms: np.ndarray) -> np.ndarray:
            return np.add.reduceat(self.weights * terms, starts) / weight

        place = (self.x - first.repeat(lengths)) / width.repeat(lengths)
        mean = average(place)
        place -= mean.repeat(lengths)
        variance = average(place * place)
        lean = average(place * place * place) / np.where(lengths > 1, 2 * variance, 1)
        reach = np.sqrt(variance + lean**2)
        lower_share = 0.5 + 0.5 * np.where(lengths > 1, lean / reach, 1)
        places = np.column_stack([mean + lean - reach, mean + lean + reach]).clip(0, 1)
        x = (first[:, None] + width[:, None] * places).ravel()
        weights = (weight[:, None] * np.column_stack([lower_share, 1 - lower_share])).ravel()
        return Points(x[weights > 0], weights[weights > 0])


@cache
def tapered(groups: int) -> np.ndarray:
    """The inner cuts that divide 0 to 1 into groups, spaced by the arcsine law."""
    return np.sin(np.arange(1, groups) * (np.pi / 2 / groups)) ** 2
