"""Ranges of values, each with a count, and a short list that stands for a long one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.families.points import Points, tapered

EVERYWHERE = (-np.inf, np.inf)

_NONE = np.empty(0)
_RUNS = 64
"""Fewer than for values, since a tail is smoother than its density."""
_MOST_CLOSED = 1024
"""Groups of ranges with two ends of their own."""


class Intervals(NamedTuple):
    """From `lower` up to, but not including, `upper`."""

    lower: np.ndarray = np.empty(0)
    upper: np.ndarray = np.empty(0)
    counts: np.ndarray = np.empty(0)

    def where(self, chosen: np.ndarray) -> "Intervals":
        return Intervals(self.lower[chosen], self.upper[chosen], self.counts[chosen])

    def summary(self, kinks: np.ndarray = _NONE) -> "Intervals":
        """Few ranges that give almost the same sum of any function that is smooth but for these kinks."""
        return self._shortened(_RUNS, partial(_summary_of_closed, kinks=kinks))

    def fine_summary(self, runs: int) -> "Intervals":
        """Ranges with two ends of their own all stay, as their summary is not as exact."""
        return self._shortened(runs, lambda closed: closed)

    def _shortened(self, runs: int, of_closed: Callable[["Intervals"], "Intervals"]) -> "Intervals":
        """Ranges that share one end are points, by the other."""
        if len(self.counts) <= 4 * runs:
            return self
        bottom, top = self.lower.min(), self.upper.max()
        to_top = self.upper == top
        from_bottom = (self.lower == bottom) & ~to_top
        starts = _summary_of(self.lower[to_top], self.counts[to_top], runs)
        stops = _summary_of(self.upper[from_bottom], self.counts[from_bottom], runs)
        return together(
            Intervals(np.full(len(stops.x), bottom), stops.x, stops.weights),
            of_closed(self.where(~to_top & ~from_bottom)),
            Intervals(starts.x, np.full(len(starts.x), top), starts.weights),
        )


def together(*parts: Intervals) -> Intervals:
    return Intervals(*map(np.concatenate, zip(*parts, strict=True)))


def inner_points(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The middle of each interval, which for an open one is its infinite end."""
    return lower / 2 + upper / 2


def _summary_of(ends: np.ndarray, counts: np.ndarray, runs: int) -> Points:
    finite = np.isfinite(ends)
    short = Points.of(ends[finite], counts[finite]).summary(runs)
    return Points(np.append(ends[~finite], short.x), np.append(counts[~finite], short.weights))


def _summary_of_closed(closed: Intervals, kinks: np.ndarray) -> Intervals:
    """Two ranges for each group of like ones, which keep its means and its spread along its main axis."""
    if len(closed.counts) <= 2 * _MOST_CLOSED:
        return closed
    ends = np.stack(closed[:2])
    keys = np.ravel_multi_index(
        (_alike(closed), *kinks.searchsorted(ends)), (_MOST_CLOSED, *[len(kinks) + 1] * 2)
    )
    groups = np.unique(keys, return_inverse=True)[1]
    rows = np.bincount(groups, closed.counts)

    def mean(terms: np.ndarray) -> np.ndarray:
        return np.bincount(groups, closed.counts * terms) / rows

    centres = np.stack([mean(end) for end in ends])
    gaps = ends - centres[:, groups]
    spreads, axes = np.linalg.eigh(np.transpose([[mean(one * other) for one in gaps] for other in gaps]))
    reach = (axes[:, :, -1] * np.sqrt(spreads[:, -1:].clip(0))).T
    lower, upper = np.hstack([centres - reach, centres + reach]).clip(ends.min(), ends.max())
    # Where the spread would turn a range inside out, the group has its mean twice.
    valid = np.tile((lower < upper).reshape(2, -1).all(axis=0), 2)
    lower, upper = np.where(valid, [lower, upper], np.tile(centres, 2))
    return Intervals(lower, upper, np.tile(rows / 2, 2))


def _alike(closed: Intervals) -> np.ndarray:
    """Each range's group, on the finest grid over the ranks of both ends that leaves few groups."""
    ends = Points.of(np.append(closed.lower, closed.upper), np.tile(closed.counts, 2))
    marks = ends.quantile(tapered(_MOST_CLOSED))
    first, last = marks.searchsorted(closed.lower), marks.searchsorted(closed.upper)
    fine, places = np.unique(first * _MOST_CLOSED + last, return_inverse=True)
    first, last = np.divmod(fine, _MOST_CLOSED)
    size = 1
    while len(kept := np.unique(keys := first // size * _MOST_CLOSED + last // size)) > _MOST_CLOSED:
        size += 1 + size // 4
    return kept.searchsorted(keys)[places]
