"""Ranges of values, each with a count, and a short list that stands for a long one."""

from typing import NamedTuple

import numpy as np

from infosift.families.points import Points

EVERYWHERE = (-np.inf, np.inf)

# Ranges with two ends of their own are summarised in this many runs of middles, times as many of widths.
_RUNS_OF_MIDDLES, _RUNS_OF_WIDTHS = 96, 12


class Intervals(NamedTuple):
    """From `lower` up to, but not including, `upper`."""

    lower: np.ndarray = np.empty(0)
    upper: np.ndarray = np.empty(0)
    counts: np.ndarray = np.empty(0)

    def where(self, chosen: np.ndarray) -> "Intervals":
        return Intervals(self.lower[chosen], self.upper[chosen], self.counts[chosen])

    def summary(self) -> "Intervals":
        """Few ranges, on which any smooth function of the two ends has almost the same sum."""
        if len(self.counts) <= 4 * _RUNS_OF_MIDDLES:
            return self
        bottom, top = self.lower.min(), self.upper.max()
        to_top = self.upper == top
        from_bottom = (self.lower == bottom) & ~to_top
        starts = _summary_of(self.lower[to_top], self.counts[to_top])
        stops = _summary_of(self.upper[from_bottom], self.counts[from_bottom])
        return together(
            Intervals(np.full(len(stops.x), bottom), stops.x, stops.weights),
            _means_of_alike(self.where(~to_top & ~from_bottom)),
            Intervals(starts.x, np.full(len(starts.x), top), starts.weights),
        )


def together(*parts: Intervals) -> Intervals:
    return Intervals(*map(np.concatenate, zip(*parts, strict=True)))


def inner_points(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The middle of each interval, which for an open one is its infinite end."""
    return lower / 2 + upper / 2


def _summary_of(ends: np.ndarray, counts: np.ndarray) -> Points:
    finite = np.isfinite(ends)
    short = Points.of(ends[finite], counts[finite]).summary()
    return Points(np.append(ends[~finite], short.x), np.append(counts[~finite], short.weights))


def _means_of_alike(closed: Intervals) -> Intervals:
    if len(closed.counts) <= _RUNS_OF_MIDDLES * _RUNS_OF_WIDTHS:
        return closed
    lower, upper, counts = closed

    def runs(keys: np.ndarray, how_many: int) -> np.ndarray:
        points = Points.of(keys, counts)
        return points.x[points.group_starts(how_many)].searchsorted(keys, side="right") - 1

    by_middle = runs(inner_points(lower, upper), _RUNS_OF_MIDDLES)
    alike = by_middle * _RUNS_OF_WIDTHS + runs(upper - lower, _RUNS_OF_WIDTHS)
    rows = np.bincount(alike, counts)
    used = rows > 0
    lower, upper = (np.bincount(alike, counts * end)[used] / rows[used] for end in (lower, upper))
    return Intervals(lower, upper, rows[used])
