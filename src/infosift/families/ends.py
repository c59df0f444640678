"""Fitted ends of the support: how near the data they may come, and what they cost.

The likelihood pulls such an end onto the extreme value, yet the next sample is as likely as not to go beyond.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from infosift.families.sample import Sample

# Enough to steady the estimate of a gap, and few enough that the density hardly changes across them.
_GAPS_AVERAGED = 4


class Extreme(NamedTuple):
    """The lowest or the highest value."""

    value: float
    side: int
    """-1 for the lowest, and 1 for the highest."""
    room: float
    """How far beyond it an end must lie: past its cell, and by about the gap to the next value."""

    @property
    def nearest_end(self) -> float:
        return self.value + self.side * self.room

    def end_within(self, farthest: float) -> Callable[[Any], Any]:
        """The decoder of an end: the nearest at 0, and this far beyond the value at pi / 2."""
        growth = np.log(max(farthest / self.room, 2))
        return lambda at: self.value + self.side * self.room * np.exp(growth * np.sin(at) ** 2)


def extremes(sample: Sample) -> tuple[Extreme, Extreme]:
    points = sample.points()

    def extreme(side: int) -> Extreme:
        x, rows = (each[::-side][: _GAPS_AVERAGED + 1] for each in (points.x, points.weights))
        gap = abs(x[-1] - x[0]) / max(len(x) - 1, 1)
        # Several rows in the outermost cell show that the data really stops there.
        room = sample.step / 2 + gap * (rows[0] < 2 or not sample.step)
        return Extreme(x[0], side, max(room, 4 * abs(np.spacing(x[0]))))

    return extreme(-1), extreme(1)
