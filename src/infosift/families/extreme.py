"""The families of extreme values: of maxima, and of what exceeds a threshold.

Each is a plainer family, the Gumbel or the exponential, on an axis that is bent by log(1 + bend x) / bend.
The search moves the bend, and so never puts an end of the support among the data.
"""

from typing import Any

import numpy as np
from numpy import exp, log
from numpy import ndarray as Array

from infosift.families.ends import extremes
from infosift.families.family import Family, Search, from_zero, grid
from infosift.families.sample import Sample

_LEVELS = np.array([0.1, 0.5, 0.9])
_GUMBEL_QUANTILES = -log(-log(_LEVELS))


def bent(x: Any, bend: Any) -> Array:
    """log(1 + bend x) / bend, which is x where the bend is 0, and infinite beyond the end."""
    bend = bend + 1e-200
    return np.log1p(np.maximum(bend * x, -1)) / bend


class GeneralisedExtreme(Family):
    """scipy's `c` is minus the shape that most books call xi."""

    key, name, parameters = "genextreme", "GEV", ("c", "loc", "scale")
    aliases = ("generalised extreme value", "generalized extreme value")

    def log_density(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        y = bent((x - loc) / scale, -c)
        return np.where(np.isfinite(y), (c - 1) * y - exp(-y) - log(scale), -np.inf)

    def cdf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return exp(-exp(-bent((x - loc) / scale, -c)))

    def sf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return -np.expm1(-exp(-bent((x - loc) / scale, -c)))

    def collapsed(self, sample: Sample, c: float, loc: float, scale: float) -> bool:
        return c > 1  # the density is then infinite at the upper end (Smith 1985)

    def search(self, sample: Sample) -> Search:
        low, middle, high = self.points(sample).quantile(_LEVELS)
        most, least = (1 / (middle - each.nearest_end) for each in extremes(sample))
        low, high = low - middle - sample.step / 4, high - middle + sample.step / 4

        def decode(shape: Array, loc: Array, scale: Array) -> tuple[Array, Array, Array]:
            bend = least + (most - least) * np.sin(shape) ** 2
            spread = (bent(high, bend) - bent(low, bend)) / np.ptp(_GUMBEL_QUANTILES) * exp(scale)
            mode = spread * (loc - _GUMBEL_QUANTILES[1])
            return -bend * spread, middle + np.expm1(bend * mode) / bend, spread * exp(bend * mode)

        return Search(decode, [grid(np.linspace(0.1, 1.5, 8), 0, 0)])


class GeneralisedPareto(Family):
    """It starts at a threshold, which is not fitted."""

    key, name, parameters = "genpareto", "generalised Pareto", ("c", "loc", "scale")
    aliases = ("generalized Pareto", "GPD")
    given = ("loc",)
    support = (0, np.inf)

    def log_density(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        y = bent((x - loc) / scale, c)
        return np.where((y >= 0) & (y < np.inf), -(1 + c) * y - log(scale), -np.inf)

    def cdf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return -np.expm1(-bent(np.maximum(x - loc, 0) / scale, c))

    def sf(self, x: Array, c: Array, loc: Array, scale: Array) -> Array:
        return exp(-bent(np.maximum(x - loc, 0) / scale, c))

    def collapsed(self, sample: Sample, c: float, loc: float, scale: float) -> bool:
        return c < -1

    def threshold(self, sample: Sample) -> float:
        """Above a truncation it is a generalised Pareto again, so no lower start can be told."""
        return max(sample.window[0], 0)

    def search(self, sample: Sample) -> Search:
        loc, points = self.threshold(sample), self.points(sample)
        reach, median = extremes(sample)[1].nearest_end - loc, points.median - loc or points.mean - loc

        def decode(shape: Array, scale: Array) -> tuple[Array, float, Array]:
            bend = (from_zero(shape) - 1) / reach
            spread = bent(median, bend) / log(2) * exp(scale)
            return bend * spread, loc, spread

        heaviest = np.arcsinh(np.sqrt(10 * reach / median))
        return Search(decode, [grid(np.geomspace(0.1, heaviest, 12), 0)])
