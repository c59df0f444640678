"""From a share of a model's values to the value below which it lies."""

from collections.abc import Callable

import numpy as np

from infosift.families.model import Model
from infosift.families.points import Points
from infosift.families.sample import Sample

# Deviations from the median, on a scale that turns logarithmic far from the data.
_LADDER = np.linspace(-30, 30, 241)
_HALVINGS_OF_A_RUNG = 17
"""A straight line through what is then left is right to about nine digits."""


def bisect(
    is_short: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray, halvings: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each range, narrowed to where `is_short` turns false."""
    for _ in range(halvings):
        middle = low + (high - low) / 2
        short = is_short(middle)
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return low, high


def rough_quantiles(model: Model, levels: np.ndarray, points: Points) -> np.ndarray:
    """Many at once, and close enough to draw. The data's `points` say where to look."""

    def value(rung: np.ndarray) -> np.ndarray:
        return points.median + points.deviation * np.sinh(rung)

    def below(rung: np.ndarray) -> np.ndarray:
        return model.below(value(rung))

    after = 1 + np.fmax.accumulate(np.nan_to_num(below(_LADDER[1:-1]))).searchsorted(levels)
    low, high = bisect(
        lambda rung: below(rung) < levels, _LADDER[after - 1], _LADDER[after], _HALVINGS_OF_A_RUNG
    )
    first, last = below(low), below(high)
    x = value(low + (high - low) * np.nan_to_num((levels - first) / (last - first)).clip(0, 1))
    return np.round(x) if model.family.discrete else x


def quantile(model: Model, level: float, sample: Sample, side: int = 1) -> float:
    """The least value with this share at or below it. Of several models, the highest or else the lowest."""
    from scipy.optimize import brentq

    def excess(x: float) -> float:
        at = np.array([np.nextafter(x, np.inf)])
        each = model.below(at) - level if level < 0.5 else 1 - level - model.above(at)
        # At a level that is met exactly, the search must go on to the left.
        return side * np.fmin.reduce(side * each, axis=None, initial=1) or 1e-300

    points = sample.points()
    outwards = 1 if excess(points.median) < 0 else -1
    near, reach = points.median, points.deviation or abs(points.median) or 1
    while outwards * excess(far := points.median + outwards * reach) < 0:
        near, reach = far, reach * max(4, np.sqrt(reach / (points.deviation or 1)))
        if not reach < 1e300:
            return outwards * np.inf
    if min(near, far) <= 0 <= max(near, far) and excess(-1e-300) < 0 < excess(0):
        return 0.0
    discrete = model.family.discrete and sample.step == 1
    x = brentq(excess, near, far, xtol=0.1 if discrete else 1e-300, rtol=1e-12, maxiter=2000, disp=False)
    return float(np.round(x) if discrete else x)
