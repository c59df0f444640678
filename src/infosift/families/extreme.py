"""The families of extreme values: of maxima, and of what exceeds a threshold.

Each is a plainer family, the Gumbel or the exponential, on an axis that is bent by log(1 + bend x) / bend.
The search moves the bend, and so never puts an end of the support among the data.
"""

from typing import Any

import numpy as np
from numpy import exp, log
from numpy import ndarray as Array

from infosift.families.coordinates import from_zero, grid
from infosift.families.ends import ALMOST_NO_ROWS, extremes
from infosift.families.family import Family, Search
from infosift.families.sample import Sample

_LEVELS = np.array([0.1, 0.5, 0.9])
_GUMBEL_QUANTILES = -log(-log(_LEVELS))
# Exponential excesses start this many of their own gaps above the threshold in one sample in a thousand.
_GAPS_FROM_ZERO = 7


def bent(x: Any, bend: Any) -> Array:
    """log(1 + bend x) / bend, which is x where the bend is 0, and infinite beyond the end."""
    bend = bend + 1e-200
    return np.log1p(np.maximum(bend * x, -1)) / bend


class GeneralisedExtreme(Family):
    """scipy's `c` is minus the shape that most books call xi."""

    key, name, parameters = "genextreme", "GEV", ("c", "loc", "scale")
    aliases = ("generalised extreme value", "generalized extreme value")
    contains, elaborate, rows_to_show_an_end = ("gumbel_r",), True, 250

    def log_density(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        y = bent((x - loc) / scale, -c)
        return np.where(np.isfinite(y), (c - 1) * y - exp(-y) - log(scale), -np.inf)

    def cdf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return exp(-exp(-bent((x - loc) / scale, -c)))

    def sf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return -np.expm1(-exp(-bent((x - loc) / scale, -c)))

    def ends(self, c: float, loc: float, scale: float) -> tuple[float, float]:
        return (loc + scale / c if c < 0 else -np.inf), (loc + scale / c if c > 0 else np.inf)

    def collapsed(self, sample: Sample, c: float, loc: float, scale: float) -> bool:
        return c > 1  # the density is then infinite at the upper end (Smith 1985)

    def search(self, sample: Sample) -> Search:
        low, middle, high = self.points(sample).quantile(_LEVELS)
        most, least = (1 / (middle - each.nearest_end) for each in extremes(sample, ALMOST_NO_ROWS))
        low, high = low - middle - sample.step / 4, high - middle + sample.step / 4

        def decode(shape: Array, loc: Array, scale: Array) -> tuple[Array, Array, Array]:
            bend = least + (most - least) * np.sin(shape) ** 2
            spread = (bent(high, bend) - bent(low, bend)) / np.ptp(_GUMBEL_QUANTILES) * exp(scale)
            mode = spread * (loc - _GUMBEL_QUANTILES[1])
            return -bend * spread, middle + np.expm1(bend * mode) / bend, spread * exp(bend * mode)

        return Search(decode, [grid(np.linspace(0.1, 1.5, 8), 0, 0)])


class GeneralisedPareto(Family):
    """It starts where truncation does, or at 0, or else just below the lowest value."""

    key, name, parameters = "genpareto", "generalised Pareto", ("c", "loc", "scale")
    aliases = ("generalized Pareto", "GPD")
    contains, elaborate, irregular = ("expon", "lomax"), True, ("loc",)

    def __init__(self, threshold: float | None = None) -> None:
        self.threshold = threshold
        if threshold is not None:
            self.given, self.support = ("loc",), (threshold, np.inf)

    def log_density(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        y = bent((x - loc) / scale, c)
        return np.where((y >= 0) & (y < np.inf), -(1 + c) * y - log(scale), -np.inf)

    def cdf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return -np.expm1(-bent(np.maximum(x - loc, 0) / scale, c))

    def sf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return exp(-bent(np.maximum(x - loc, 0) / scale, c))

    def collapsed(self, sample: Sample, c: float, loc: float, scale: float) -> bool:
        on_the_threshold = sample.has_densities and sample.values[0] == loc
        return c < -1 or (on_the_threshold and self.points(sample).is_spike(loc, scale))

    def variants(self, sample: Sample) -> list[Family]:
        if sample.window[0] > -np.inf:
            return [GeneralisedPareto(sample.window[0])]
        points = sample.summary.points()
        gap = (points.median - points.x[0]) / np.log(2) / sample.rows + sample.step / _GAPS_FROM_ZERO
        near_zero = sample.censored or 0 <= points.x[0] <= _GAPS_FROM_ZERO * gap
        return [GeneralisedPareto(0) if near_zero else self]

    def out_of_place(self, sample: Sample) -> str | None:
        return "needs a threshold, which truncated_below= gives" if self.threshold is None else None

    def ends(self, c: float, loc: float, scale: float) -> tuple[float, float]:
        return (loc if self.threshold is None else -np.inf), (loc - scale / c if c < 0 else np.inf)

    def search(self, sample: Sample) -> Search:
        points, (lowest, highest) = self.points(sample), extremes(sample, ALMOST_NO_ROWS)
        loc = lowest.nearest_end if self.threshold is None else self.threshold
        reach, median = highest.nearest_end - loc, points.median - loc or points.mean - loc

        def decode(shape: Array, scale: Array) -> tuple[Array, float, Array]:
            bend = (from_zero(shape) - 1) / reach
            spread = bent(median, bend) / log(2) * exp(scale)
            return bend * spread, loc, spread

        heaviest = np.arcsinh(np.sqrt(10 * reach / median))
        return Search(decode, [grid(np.geomspace(0.1, heaviest, 12), 0)])
