"""Fitted ends of the support: how near the data they may come, and what they cost.

The likelihood pulls such an end onto the extreme value, yet the next sample is as likely as not to go beyond.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from infosift.families.sample import Sample

# Enough to steady the estimate of a gap, and few enough that the density hardly changes across them.
_GAPS_AVERAGED = 4
# An end this many standard deviations from the data no longer shapes the density there.
_FARTHEST = 50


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

    def end(self, sd: float) -> Callable[[Any], Any]:
        """The decoder of an end, which is nearest at 0 and farthest at pi / 2."""
        growth = np.log(max(_FARTHEST * sd / self.room, 2))
        return lambda at: self.value + self.side * self.room * np.exp(growth * np.sin(at) ** 2)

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
        x, counts = (each[::-side][: _GAPS_AVERAGED + 1] for each in (points.x, points.weights))
        gap = _gap(x, counts, sample.step)
        return Extreme(
            x[0], side, sample.step / 2, gap, max(wanted * gap, sample.step / 2, 4 * abs(np.spacing(x[0])))
        )

    return extreme(-1), extreme(1)


def even_ends(sample: Sample, low: float, high: float) -> tuple[float, float]:
    """These ends of evenly spread values, moved out, but not past 0 or a bound of truncation."""
    if sample.has_intervals:
        return low, high
    room = max(rows_beyond(sample) * _gap(sample.values, sample.counts, sample.step) - sample.step / 2, 0)
    floor = max(min(low, 0) if sample.values[0] >= 0 else -np.inf, min(low, sample.window[0]))
    return max(low - room, floor), min(high + room, max(high, sample.window[1]))


def surcharge(ends: tuple[float, float], sample: Sample) -> float:
    """In nats, for ends that are left where the likelihood puts them: what moving them out would cost."""
    if np.isinf(ends).all():
        return 0.0
    return float(sum(each.rows_lacking(end) for each, end in zip(extremes(sample), ends, strict=True)))


def is_far(deviations: float) -> bool:
    """Whether an end that is this many standard deviations from the mean has run as far as it may."""
    return deviations > 0.9 * _FARTHEST


def _gap(x: np.ndarray, counts: np.ndarray, step: float) -> float:
    """The width for each row among these values. It is 0 if they fill every cell, as row numbers do."""
    width = abs(x[-1] - x[0])
    if not width:
        return 0.0
    by_rows = width / max(counts[1:].sum(), 1)
    # Rows that fall at random, one to a gap, leave exp(-step / gap) of the cells empty.
    filled = min(len(x) * step / (width + step), 1)
    return min(by_rows, step / -np.log1p(-filled)) if step else by_rows
