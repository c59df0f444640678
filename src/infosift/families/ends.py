"""Fitted ends of the support: how near the data they may come, and what they cost.

The likelihood pulls such an end onto the extreme value, yet the next sample is as likely as not to go beyond.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from infosift.families.family import Family
from infosift.families.sample import Sample

# Enough values to steady the estimate of a gap, and few enough that the density hardly changes across them.
# Empty cells are rarer than rows, so they are counted among more.
_NEAREST, _NEAR = 5, 30
# An end this many standard deviations from the data no longer shapes the density there.
_FARTHEST = 50
# Where so many rows share the extreme value, it is a limit of the data itself.
_SETTLED = 3

ALMOST_NO_ROWS = 0.1
"""The room left by families whose published estimates are the plain maximum. They pay the `surcharge`."""


class Extreme(NamedTuple):
    """The lowest or the highest value."""

    value: float
    side: int
    """-1 for the lowest, and 1 for the highest."""
    half_cell: float
    gap: float
    """The width that holds one row there."""
    room: float
    """How far beyond the value an end must lie."""

    @property
    def nearest_end(self) -> float:
        return self.value + self.side * self.room

    def end(self, sd: float, at_most: float = np.inf) -> Callable[[Any], Any]:
        """The decoder of an end, which is nearest at 0 and farthest, `at_most` so far, at pi / 2."""
        growth = min(self._growth(sd), np.log(at_most / self.room))
        return lambda at: self.value + self.side * self.room * np.exp(growth * np.sin(at) ** 2)

    def coordinate(self, end: float, sd: float) -> float:
        """Of the end nearest to this one, kept off both limits, where the slope is 0 whatever the data."""
        share = np.log(max(self.side * (end - self.value) / self.room, 1)) / self._growth(sd)
        return np.arcsin(np.sqrt(np.clip(share, 0.001, 0.999)))

    def _growth(self, sd: float) -> float:
        return np.log(max(_FARTHEST * sd / self.room, 2))

    def rows_lacking(self, end: float) -> float:
        """How many more rows this end should leave room for."""
        short = self.room - max(self.side * (end - self.value), self.half_cell)
        return short / self.gap if short > 0 and self.gap else 0.0


def rows_beyond(sample: Sample) -> float:
    """The rows that an end leaves room for beyond the extreme value, at a cost of about a nat each.

    Half the log of the rows is what it takes to state a parameter. At 20 rows it lets the uniform win a fifth
    of normal samples, and most of its own.
    """
    return np.log(sample.rows) / 2


def extremes(sample: Sample, rows: float | None = None) -> tuple[Extreme, Extreme]:
    """Each with room for its cell, or for `rows_beyond` at the spacing of the values nearest to it."""
    points, wanted = sample.points(), rows_beyond(sample) if rows is None else rows

    def extreme(side: int) -> Extreme:
        x, counts = points.x[::-side], points.weights[::-side]
        gap = min(_by_rows(x[:_NEAREST], counts[:_NEAREST]), _by_empty_cells(x[:_NEAR], sample.step))
        return Extreme(
            x[0], side, sample.step / 2, gap, max(wanted * gap, sample.step / 2, 4 * abs(np.spacing(x[0])))
        )

    return extreme(-1), extreme(1)


def even_ends(sample: Sample, low: float, high: float) -> tuple[float, float]:
    """These ends of evenly spread values, moved out, but not past 0 or a bound of truncation."""
    if sample.has_intervals:
        return low, high
    x, (floor, ceiling) = sample.values, sample.window
    gap = min(_by_rows(x, sample.counts), _by_empty_cells(x, sample.step))
    room = max(rows_beyond(sample) * gap - sample.step / 2, 0)
    floor = max(floor, 0) if x[0] >= 0 else floor
    return max(low - room, min(low, floor)), min(high + room, max(high, ceiling))


def surcharge(ends: tuple[float, float], sample: Sample) -> float:
    """In nats, for ends that are left where the likelihood puts them: what moving them out would cost."""
    if np.isinf(ends).all():
        return 0.0
    return float(sum(each.rows_lacking(end) for each, end in zip(extremes(sample), ends, strict=True)))


def stops_short(family: Family, params: tuple[Any, ...], sample: Sample) -> bool:
    """Whether a fitted end rules out values just beyond an extreme that only a row or two reach."""
    if not params or (family.discrete and family.given) or sample.labels:
        return False
    points, (low, high) = sample.summary.points(), family.support
    extreme = points.x[[0, -1]]
    reach = np.minimum(points.deviation, np.abs(extreme - [low, high]) / 2)
    beyond = extreme + [-1, 1] * (np.floor(reach + 0.5) if family.discrete else reach)
    unsettled = (points.weights[[0, -1]] < _SETTLED) & (reach > 0)
    return bool((unsettled & (family.log_density(beyond, *params) == -np.inf)).any())


def is_far(deviations: float) -> bool:
    """Whether an end that is this many standard deviations from the mean has run as far as it may."""
    return deviations > 0.9 * _FARTHEST


def _by_rows(x: np.ndarray, counts: np.ndarray) -> float:
    """The width for each row among these values."""
    return abs(x[-1] - x[0]) / max(counts[1:].sum(), 1)


def _by_empty_cells(x: np.ndarray, step: float) -> float:
    """Rows at random, one to a gap, leave exp(-step / gap) of the cells empty. Row numbers leave none."""
    if not step:
        return np.inf
    return step / -np.log1p(-min(len(x) / round(abs(x[-1] - x[0]) / step + 1), 1))
