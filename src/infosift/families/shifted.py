"""Families moved from where they usually lie: to a fitted start, to any range, or to a rating scale."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy import exp, log
from numpy import ndarray as Array
from scipy.special import expit

from infosift.families.coordinates import grid
from infosift.families.ends import Extreme, extremes, is_far, rows_beyond
from infosift.families.family import Family, Search
from infosift.families.positive import Beta, Gamma, Lognormal, Weibull
from infosift.families.sample import Sample

_ENDS_TRIED = np.linspace(0.1, 1.5, 10)
_AT_ZERO = 1e-5
_BETA = Beta()


class FittedStart(Family):
    """A positive family with a shape and a scale, from a start that is below 0 only if values are."""

    base: Gamma | Weibull | Lognormal
    far_limit = "normal"
    elaborate, rows_to_show_an_end = True, 250

    def log_density(self, x: Array, shape: Array, loc: Array, scale: Array) -> Array:
        return np.where(x > loc, self.base.log_density(x - loc, shape, scale), -np.inf)

    def cdf(self, x: Array, shape: Array, loc: Array, scale: Array) -> Array:
        return self.base.cdf(np.maximum(x - loc, 0), shape, scale)

    def sf(self, x: Array, shape: Array, loc: Array, scale: Array) -> Array:
        return self.base.sf(np.maximum(x - loc, 0), shape, scale)

    def search(self, sample: Sample) -> Search:
        """By the mean and the standard deviation, which hardly change as the start moves."""
        points = self.points(sample)
        lowest = self._lowest(sample)
        start = lowest.end(points.sd, lowest.value if lowest.value > 0 else np.inf)

        def decode(end: Array, mean: Array, sd: Array) -> tuple[Array, Array, Array]:
            loc = start(end)
            above = points.mean - loc
            shape, scale = self.base.with_moments(
                above * exp(mean * np.minimum(points.sd / above, 1)), points.sd * exp(sd)
            )
            return shape, loc, scale

        return Search(decode, [grid(_ENDS_TRIED, 0, 0)])

    def limit(self, shape: float, loc: float, scale: float) -> str | None:
        if abs(loc) < _AT_ZERO * scale:
            return self.base.name
        return self.far_limit if is_far(1 / self.base.variation(shape)) else None

    def _lowest(self, sample: Sample) -> Extreme:
        """With half the usual room: the density mostly thins out there, so more would bend the fit."""
        lowest = extremes(sample, rows_beyond(sample) / 2)[0]
        return lowest._replace(room=min(lowest.room, lowest.value / 2)) if lowest.value > 0 else lowest

    def out_of_place(self, sample: Sample) -> str | None:
        lowest = self._lowest(sample)
        if 0 <= lowest.value <= 2 * lowest.room:
            return "the values start at 0"
        only_right = self.far_limit == "normal"
        return "the values are not skewed to the right" if only_right and sample.shape.skewness <= 0 else None

    @property
    def scipy_name(self) -> str:
        return self.base.key


class Gamma3(FittedStart):
    key, name, parameters = "gamma3", "shifted gamma", ("a", "loc", "scale")
    base, contains = Gamma(), ("gamma", "expon")


class Lognormal3(FittedStart):
    key, name, parameters = "lognorm3", "shifted lognormal", ("s", "loc", "scale")
    base, contains = Lognormal(), ("lognorm",)


class Weibull3(FittedStart):
    key, name, parameters = "weibull3", "shifted Weibull", ("c", "loc", "scale")
    base, contains, far_limit = Weibull(), ("weibull_min", "expon"), "mirrored Gumbel"


class Beta4(Family):
    """The beta from `loc` to `loc + scale`."""

    key, name, parameters = "beta4", "beta on a range", ("a", "b", "loc", "scale")
    contains, elaborate, scipy_name = ("beta", "uniform"), True, "beta"

    def log_density(self, x: Array, a: Array, b: Array, loc: Array, scale: Array) -> Array:
        z = (x - loc) / scale
        return np.where((z > 0) & (z < 1), _BETA.log_density(z, a, b) - log(scale), -np.inf)

    def cdf(self, x: Array, a: Array, b: Array, loc: Array, scale: Array) -> Array:
        return _BETA.cdf(((x - loc) / scale).clip(0, 1), a, b)

    def sf(self, x: Array, a: Array, b: Array, loc: Array, scale: Array) -> Array:
        return _BETA.sf(((x - loc) / scale).clip(0, 1), a, b)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        lower, upper = (each.end(points.sd) for each in extremes(sample))

        def decode(left: Array, right: Array, mean: Array, size: Array) -> tuple[Array, ...]:
            below, above = points.mean - lower(left), upper(right) - points.mean
            total = np.maximum(below / points.sd * above / points.sd - 1, 0.01) * exp(size)
            odds = log(below / above) + mean * (points.sd / below + points.sd / above)
            return total * expit(odds), total * expit(-odds), points.mean - below, below + above

        left, right = np.meshgrid(*[np.linspace(0.15, 1.3, 5)] * 2)
        return Search(decode, [grid(left.ravel(), right.ravel(), 0, 0)])

    def limit(self, a: float, b: float, loc: float, scale: float) -> str | None:
        return "gamma" if is_far(np.sqrt(max(a / b, b / a) * (a + b + 1))) else None

    def out_of_place(self, sample: Sample) -> str | None:
        return "the tails are too long" if sample.shape.is_long_tailed else None


class OnScale(Family):
    """A family of counts from `start`. Scales start at 0 or at 1, so only another start is charged."""

    discrete = True
    implied: Mapping[str, float] = MappingProxyType({})

    def __init__(self, base: Family, start: int) -> None:
        self.base, self.start, self.support = base, start, (start, np.inf)
        self.key, self.name, self.contains = base.key, base.name, base.contains
        self.parameters, self.given = (*base.parameters, "loc"), ("loc",) * (start == 1)

    def log_density(self, k: Array, *params: Any) -> Array:
        return self.base.log_density(k - self.start, *params[:-1])

    def cdf(self, k: Array, *params: Any) -> Array:
        return self.base.cdf(k - self.start, *params[:-1])

    def sf(self, k: Array, *params: Any) -> Array:
        return self.base.sf(k - self.start, *params[:-1])

    def whole_ranges(self, sample: Sample) -> list[range]:
        return self.base.whole_ranges(sample.less(self.start))

    def settle(self, sample: Sample, wholes: list[int]) -> tuple[list[int], str | None]:
        return self.base.settle(sample.less(self.start), wholes)

    def search(self, sample: Sample, *wholes: int) -> Search:
        search = self.base.search(sample.less(self.start), *wholes)
        return Search(lambda *at: (*search.decode(*at), self.start), search.starts)

    def limit(self, *params: Any) -> str | None:
        return self.base.limit(*params[:-1])
