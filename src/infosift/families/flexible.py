"""Families with two shapes, for skewed data with long tails."""

import numpy as np
from numpy import exp, log
from numpy import ndarray as Array
from scipy.special import ndtr, ndtri

from infosift.families.coordinates import grid, up_to
from infosift.families.family import Family, Search
from infosift.families.positive import Positive
from infosift.families.sample import Sample
from infosift.families.special import HALF_LOG_2PI, softplus

# Both searches keep these quantiles near the data's while the shapes move.
_LEVELS = np.array([0.1, 0.5, 0.9])
# Beyond these shapes, each family is its limit to within 1e-4 nats or so.
_BURR_D = (0.002, 500)
# A small d alone is ordinary, as when few lifetimes end. With so large a c, the start is a Pareto's cliff.
_CLIFF_D, _CLIFF_C = 0.02, 30
_JOHNSON_B = (0.05, 30)
_JOHNSON_LEAN = 0.9999


class Burr(Positive):
    key, name, parameters = "burr12", "Burr XII", ("c", "d", "scale")
    aliases = ("Singh-Maddala",)
    contains, elaborate = ("fisk", "lomax", "weibull_min", "expon"), True

    def log_density(self, x: Array, c: Array, d: Array, scale: Array) -> Array:
        logs = log(x)
        z = c * (logs - log(scale))
        return z - (d + 1) * softplus(z) + log(c * d) - logs

    def cdf(self, x: Array, c: Array, d: Array, scale: Array) -> Array:
        return -np.expm1(-d * softplus(c * log(x / scale)))

    def sf(self, x: Array, c: Array, d: Array, scale: Array) -> Array:
        return exp(-d * softplus(c * log(x / scale)))

    def search(self, sample: Sample) -> Search:
        logs = self.points(sample).logs
        median, spread, hazards = logs.median, logs.spread(_LEVELS), -np.log1p(-_LEVELS)

        def decode(tail: Array, shape: Array, scale: Array) -> tuple[Array, Array, Array]:
            d = 1 / (up_to(1 / _BURR_D[0], tail) + 1 / _BURR_D[1])
            low, middle, high = (hazard / d + log(-np.expm1(-hazard / d)) for hazard in hazards)
            c = (high - low) / spread * exp(shape)
            return c, d, exp(median + spread * scale - middle / c)

        return Search(decode, [grid(np.linspace(0.15, 1.45, 7), 0, 0)])

    def limit(self, c: float, d: float, scale: float) -> str | None:
        if d > 0.99 * _BURR_D[1]:
            return "Weibull"
        return "Pareto" if d < 1.01 * _BURR_D[0] or (d < _CLIFF_D and c > _CLIFF_C) else None


class JohnsonSU(Family):
    key, name, parameters = "johnsonsu", "Johnson SU", ("a", "b", "loc", "scale")
    contains, elaborate = ("norm", "lognorm", "lognorm3"), True

    def log_density(self, x: Array, a: Array, b: Array, loc: Array, scale: Array) -> Array:
        z = (x - loc) / scale
        return -0.5 * ((a + b * np.arcsinh(z)) ** 2 + np.log1p(z * z)) + (log(b / scale) - HALF_LOG_2PI)

    def cdf(self, x: Array, a: Array, b: Array, loc: Array, scale: Array) -> Array:
        return ndtr(a + b * np.arcsinh((x - loc) / scale))

    def sf(self, x: Array, a: Array, b: Array, loc: Array, scale: Array) -> Array:
        return ndtr(-a - b * np.arcsinh((x - loc) / scale))

    def search(self, sample: Sample) -> Search:
        """The lean, tanh(a / b), is 0 for a symmetric shape, and 1 or -1 for a lognormal."""
        points = self.points(sample)
        median, spread, z = points.median, points.spread(_LEVELS), ndtri(_LEVELS[-1])

        def decode(lean: Array, tail: Array, loc: Array, scale: Array) -> tuple[Array, ...]:
            angle = np.arctanh(_JOHNSON_LEAN * np.sin(lean))
            b = 1 / np.sqrt(up_to(_JOHNSON_B[0] ** -2, tail) + _JOHNSON_B[1] ** -2)
            width = spread * exp(scale) / (2 * np.sinh(z / b) * np.cosh(angle))
            return angle * b, b, median + spread * loc + width * np.sinh(angle), width

        lean, tail = np.meshgrid([-1.3, -0.6, 0, 0.6, 1.3], [0.25, 0.5, 0.8, 1.1])
        return Search(decode, [grid(lean.ravel(), tail.ravel(), 0, 0)])

    def limit(self, a: float, b: float, loc: float, scale: float) -> str | None:
        if b > 0.99 * _JOHNSON_B[1]:
            return "normal"
        return "lognormal" if abs(a / b) > 0.99 * np.arctanh(_JOHNSON_LEAN) else None

    def collapsed(self, sample: Sample, a: float, b: float, loc: float, scale: float) -> bool:
        return b < 1.01 * _JOHNSON_B[0] or (
            abs(a) < 2 and self.points(sample.fine_summary).is_spike(loc, scale)
        )

    def out_of_place(self, sample: Sample) -> str | None:
        return None if sample.shape.is_long_tailed else "the tails are too short"
