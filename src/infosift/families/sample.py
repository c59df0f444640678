"""The data as every family sees it: values and intervals, each with a count."""

from dataclasses import dataclass, field, replace

import numpy as np

from infosift.families.intervals import EVERYWHERE, Intervals
from infosift.families.points import Points
from infosift.families.rounding import RoundedValues, rounded_values
from infosift.families.shape import Shape, shape_of
from infosift.lazy import lazy

_FINE_RUNS = 2000
_NEIGHBOURS = 5
_LEAST_PILE = 0.02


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
    censored: bool = False
    """Whether the intervals are censored values, which makes the data lifetimes."""
    windows: Intervals = field(default_factory=Intervals)
    """Under truncation, each range in which a value could be seen, and the rows that it held for."""
    trials: np.ndarray | None = None
    """The number of trials behind each value, if it differs by row. Values may then repeat."""

    @lazy
    def weights(self) -> np.ndarray:
        return np.concatenate([self.counts, self.intervals.counts])

    @lazy
    def signed_weights(self) -> np.ndarray:
        """For `Model.terms`. With these, a sum of squares is the variance of a sum over the rows.

        That is the law of total variance, as a window's term is the mean of its outcomes' terms.
        """
        return np.append(self.weights, -self.windows.counts) if self.windows_differ else self.weights

    @lazy
    def rows(self) -> float:
        return float(self.weights.sum())

    @lazy
    def lower(self) -> np.ndarray:
        return np.concatenate([self.values - self.step / 2, self.intervals.lower])

    @lazy
    def upper(self) -> np.ndarray:
        return np.concatenate([self.values + self.step / 2, self.intervals.upper])

    @lazy
    def rounded(self) -> RoundedValues:
        return rounded_values(self.values, self.step)

    @lazy
    def has_intervals(self) -> bool:
        return len(self.intervals.counts) > 0

    @property
    def has_densities(self) -> bool:
        return self.step == 0 and len(self.values) > 0

    @lazy
    def truncated(self) -> bool:
        return len(self.windows.counts) > 0

    @property
    def windows_differ(self) -> bool:
        return len(self.windows.counts) > 1

    @lazy
    def window(self) -> tuple[float, float]:
        """Outside this range no value could be seen."""
        if not self.truncated:
            return EVERYWHERE
        return float(self.windows.lower.min()), float(self.windows.upper.max())

    @lazy
    def uneven(self) -> bool:
        """Whether rows were observed in different ways, so that no one histogram describes them."""
        return self.trials is not None or self.windows_differ or self.overlaps

    @lazy
    def distinct(self) -> int:
        """How many outcomes tell where the mass is. Censored lifetimes together tell only what is left."""
        if not self.censored or not len(self.values):
            return len(self.weights)
        open_above = np.count_nonzero(self.intervals.upper >= self.window[1])
        return len(self.weights) - max(int(open_above) - 1, 0)

    @lazy
    def located(self) -> float:
        """The rows that tell where their value is: not those that are censored on the commoner side."""
        lower, upper, counts = self.intervals
        open_ended = max(counts[upper >= self.window[1]].sum(), counts[lower <= self.window[0]].sum())
        return max(self.rows - float(open_ended), 1) if self.censored else self.rows

    def is_piled(self, side: int) -> bool:
        """Whether the data ends in a value far commoner than its neighbours: above, or for -1 below."""
        if len(self.values) <= _NEIGHBOURS:
            return False
        value, (rows, *beside) = self.values[::-side][0], self.counts[::-side][: _NEIGHBOURS + 1]
        beyond = self.intervals.lower >= value if side > 0 else self.intervals.upper <= value
        return bool(rows > max(3 * max(beside) + 3, _LEAST_PILE * self.rows) and not beyond.any())

    @lazy
    def zeros(self) -> float:
        return float(self.counts[self.values == 0].sum())

    @lazy
    def without_zeros(self) -> "Sample":
        return self.without(0)

    def without(self, value: float) -> "Sample":
        kept = self.values != value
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
        lower, upper, _ = self.intervals
        held = self.values.searchsorted(upper) - self.values.searchsorted(lower, side="right")
        if (held > 0).any():
            return True
        order = np.lexsort((self.upper, self.lower))
        return bool((self.lower[order][1:] < self.upper[order][:-1] - self.step / 4).any())

    @lazy
    def span(self) -> tuple[float, float]:
        """From the lowest finite bound to the highest."""
        bounds = np.concatenate([self.lower, self.upper])
        bounds = bounds[np.isfinite(bounds)]
        return bounds.min(), bounds.max()

    @lazy
    def stated(self) -> tuple[float, float]:
        """The lowest and the highest number that any row names."""
        lower, upper, _ = self.intervals
        named = np.concatenate(
            [self.values[:1], self.values[-1:], lower + self.step / 2, upper - self.step / 2]
        )
        named = named[np.isfinite(named)]
        return named.min(), named.max()

    @lazy
    def unrounded(self) -> "Sample | None":
        """The values taken as exact, if their cells are so narrow that this gives nearly the same fits."""
        narrow = len(self.values) and 0 < 8 * self.step < self._values.deviation
        return replace(self, step=0) if narrow and not (self.zeros or self.has_intervals) else None

    @lazy
    def shape(self) -> Shape:
        return shape_of(self.summary.points())

    def less(self, start: float) -> "Sample":
        """The outcomes counted from there, without their windows."""
        lower, upper, counts = self.intervals
        return Sample(
            self.values - start, self.counts, self.step, Intervals(lower - start, upper - start, counts)
        )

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
    def fine_summary(self) -> "Sample":
        """A few thousand outcomes in place of many more, with the same mean log-likelihood to 1e-8."""
        if self.trials is not None or len(self.weights) + len(self.windows.counts) < 10 * _FINE_RUNS:
            return self
        nodes = self._values.summary(_FINE_RUNS)
        intervals, windows = self.intervals.fine_summary(_FINE_RUNS), self.windows.fine_summary(_FINE_RUNS)
        return replace(self, values=nodes.x, counts=nodes.weights, intervals=intervals, windows=windows)

    @lazy
    def outermost(self) -> tuple[int, int]:
        """The places of the outcome that ends lowest, and of the one that begins highest."""
        return int(self.upper.argmin()), int(self.lower.argmax())

    @lazy
    def summary(self) -> "Sample":
        """A few hundred outcomes and windows, on which any smooth function has almost the same sum."""
        if self.trials is not None:
            return self
        fine = self.fine_summary
        nodes, intervals, windows = fine._values.summary(), fine.intervals.summary(), fine.windows.summary()
        if nodes is self._values and intervals is self.intervals and windows is self.windows:
            return self
        return replace(self, values=nodes.x, counts=nodes.weights, intervals=intervals, windows=windows)
