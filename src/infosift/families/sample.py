"""The data as every family sees it: values and intervals, each with a count."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from infosift.families.points import Points
from infosift.lazy import lazy

# With this many runs, the summary's optimum is within 1e-8 nats a row of the whole sample's.
_SUMMARY_RUNS = 160
_KEPT_AT_EACH_END = 12


class Intervals(NamedTuple):
    """Rows known only to lie from `lower` up to, but not including, `upper`."""

    lower: np.ndarray = np.empty(0)
    upper: np.ndarray = np.empty(0)
    counts: np.ndarray = np.empty(0)


def inner_points(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The middle of each interval, which for an open one is its infinite end."""
    return lower / 2 + upper / 2


@dataclass(frozen=True)
class Sample:
    """Arrays with an entry for each outcome list the values first, and then the intervals."""

    values: np.ndarray
    """Distinct and ascending."""
    counts: np.ndarray
    step: float
    """Each value stands for a cell this wide. With 0 it is exact, and has a density."""
    intervals: Intervals = field(default_factory=Intervals)
    uncountable: str | None = None
    """Why the families of counts do not apply; None if they do."""
    labels: tuple[str, ...] = ()
    """For unordered labels, what the values 0, 1, 2... stand for."""
    averaged: bool = False
    """Whether there were too many distinct values to hold, so that each here is a mean of neighbours."""

    @lazy
    def weights(self) -> np.ndarray:
        return np.concatenate([self.counts, self.intervals.counts])

    @lazy
    def rows(self) -> float:
        return float(self.weights.sum())

    @lazy
    def lower(self) -> np.ndarray:
        return np.concatenate([self.values - self.step / 2, self.intervals.lower])

    @lazy
    def upper(self) -> np.ndarray:
        return np.concatenate([self.values + self.step / 2, self.intervals.upper])

    @property
    def has_intervals(self) -> bool:
        return len(self.intervals.counts) > 0

    @property
    def has_densities(self) -> bool:
        return self.step == 0 and len(self.values) > 0

    @lazy
    def zeros(self) -> float:
        return float(self.counts[self.values == 0].sum())

    @lazy
    def without_zeros(self) -> "Sample":
        kept = self.values != 0
        return replace(self, values=self.values[kept], counts=self.counts[kept])

    @lazy
    def zeros_stand_out(self) -> bool:
        """Whether 0 is far commoner than the values beside it."""
        place, others = int(np.searchsorted(self.values, 0)), self.without_zeros.counts
        only_tie = self.step == 0 and self.zeros > 1 and others.max(initial=0) == 1
        return bool(only_tie or self.zeros > 3 * others[max(place - 1, 0) : place + 1].max(initial=0) + 3)

    @lazy
    def overlaps(self) -> bool:
        """Whether some interval holds a value or a part of another interval."""
        if not self.has_intervals:
            return False
        order = np.lexsort((self.upper, self.lower))
        return bool((self.lower[order][1:] < self.upper[order][:-1] - self.step / 4).any())

    @lazy
    def span(self) -> tuple[float, float]:
        """From the lowest finite bound to the highest."""
        bounds = np.concatenate([self.lower, self.upper])
        bounds = bounds[np.isfinite(bounds)]
        return bounds.min(), bounds.max()

    def points(self, low: float = -np.inf, high: float = np.inf) -> Points:
        """One typical point for each outcome, within a support. Open intervals get a modest width."""
        if not self.has_intervals and low <= self.lower[0] and self.upper[-1] <= high:
            return self._values
        first, last = self.span
        reach = (last - first or abs(last) or 1) / len(self.weights) + self.step
        lower = np.where(np.isinf(self.lower), self.upper - reach, self.lower).clip(low, high)
        upper = np.where(np.isinf(self.upper), self.lower + reach, self.upper).clip(low, high)
        x = lower + (upper - lower) / 2
        order = np.argsort(x, kind="stable")
        return Points(x[order], self.weights[order])

    @lazy
    def _values(self) -> Points:
        return Points(self.values, self.counts)

    @lazy
    def summary(self) -> "Sample":
        """A few hundred values on which any smooth function has almost the same sum."""
        x, size = self.values, len(self.values)
        if size <= 3 * _SUMMARY_RUNS:
            return self
        ends = np.geomspace(1, size / 2, 2 * _KEPT_AT_EACH_END).astype(int)
        ends = np.union1d(ends, np.arange(1, _KEPT_AT_EACH_END))
        zero = [np.searchsorted(x, 0, side=side) for side in ("left", "right")]
        # Densities bend sharply near 0 and far out, so no run spans a large ratio either.
        sizes = np.abs(x[x != 0])
        ladder = np.geomspace(sizes.min(), sizes.max(), _SUMMARY_RUNS // 2)
        cuts = [self._values.group_starts(_SUMMARY_RUNS), ends, size - ends, zero, np.searchsorted(x, ladder)]
        starts = np.unique(np.concatenate(cuts))
        nodes = self._values.condensed(starts[starts < size])
        return replace(self, values=nodes.x, counts=nodes.weights)
