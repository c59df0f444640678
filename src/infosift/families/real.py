"""Families on the whole real line."""

from typing import Any

import numpy as np
from numpy import exp, log, log1p
from numpy import ndarray as Array
from scipy.special import erf, erfc, expit, log_ndtr, ndtr, owens_t, stdtr

from infosift.families.coordinates import NEARLY_ZERO, around, at_zero, from_zero, support_end, to_zero
from infosift.families.ends import even_ends, extremes
from infosift.families.family import Family, Search
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.special import HALF_LOG_2PI, log_rise

# A skew-normal of this shape is a half-normal to within 1e-7 nats.
_HALF_NORMAL = 1e8


def gumbel_start(points: Points, side: int) -> tuple[float, float]:
    """A location and scale at which not even an outlier on the thin side overflows."""
    x = side * (points.x - points.mean)
    scale = max(0.78 * points.sd, -x.min() / log(1 + points.weights.sum()))
    return points.mean - side * scale * log(points.average(exp(-x / scale))), scale


class Symmetric(Family):
    parameters: tuple[str, ...] = ("loc", "scale")

    def sf(self, x: Array, *params: Any) -> Array:
        *shapes, loc, scale = params
        return self.cdf(-x, *shapes, -loc, scale)


class Normal(Symmetric):
    key, name, aliases = "norm", "normal", ("gaussian",)
    solved = True

    def log_density(self, x: Array, loc: Array, scale: Array) -> Array:
        return -0.5 * ((x - loc) / scale) ** 2 - (log(scale) + HALF_LOG_2PI)

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        return ndtr((x - loc) / scale)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        return Search(around(points.mean, points.sd), [(0, 0)])


class Logistic(Symmetric):
    key = name = "logistic"

    def log_density(self, x: Array, loc: Array, scale: Array) -> Array:
        z = -np.abs(x - loc) / scale
        return z - 2 * log1p(exp(z)) - log(scale)

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        return expit((x - loc) / scale)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        return Search(around(points.median, points.deviation / log(4)), [(0, 0)])


class Laplace(Symmetric):
    key, name = "laplace", "Laplace"
    solved = kinked = True

    def log_density(self, x: Array, loc: Array, scale: Array) -> Array:
        return -np.abs(x - loc) / scale - log(2 * scale)

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        tail = 0.5 * exp(-np.abs(x - loc) / scale)
        return np.where(x < loc, tail, 1 - tail)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        median = points.quantile(np.array([0.5, np.nextafter(0.5, 1)])).mean()
        return Search(around(median, points.deviation), [(0, 0)], [(median, points.deviation)])


class StudentT(Symmetric):
    key, name, parameters = "t", "Student t", ("df", "loc", "scale")
    aliases = ("student", "Student's t")
    contains = ("norm",)

    def log_density(self, x: Array, df: Array, loc: Array, scale: Array) -> Array:
        peak = log_rise(df / 2, 0.5) - HALF_LOG_2PI - log(scale)
        return peak - (df + 1) / 2 * log1p(((x - loc) / scale) ** 2 / df)

    def cdf(self, x: Array, df: Array, loc: Array, scale: Array) -> Array:
        return stdtr(df, (x - loc) / scale)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        place = around(
            points.median, (points.quantile(0.75) - points.quantile(0.25)) / 1.5 or points.deviation
        )
        normal = (1 / NEARLY_ZERO, points.mean, points.sd)
        return Search(lambda df, *rest: (1 / from_zero(df), *place(*rest)), [(to_zero(0.3), 0, 0)], [normal])

    def limit(self, df: float, loc: float, scale: float) -> str | None:
        return "normal" if at_zero(1 / df) else None

    def collapsed(self, sample: Sample, df: float, loc: float, scale: float) -> bool:
        return self.points(sample.fine_summary).is_spike(loc, scale)


class SkewNormal(Family):
    key, name, parameters = "skewnorm", "skew-normal", ("a", "loc", "scale")
    contains = ("norm",)

    def log_density(self, x: Array, a: Array, loc: Array, scale: Array) -> Array:
        z = (x - loc) / scale
        return log_ndtr(a * z) - 0.5 * z * z - (log(scale / 2) + HALF_LOG_2PI)

    def cdf(self, x: Array, a: Array, loc: Array, scale: Array) -> Array:
        z = (x - loc) / scale
        normal = ndtr(z)
        below = normal - 2 * owens_t(z, a)
        return np.where(below < 1e-12 * normal, 0, below)  # in the thin tail, nothing but rounding is left

    def sf(self, x: Array, a: Array, loc: Array, scale: Array) -> Array:
        return self.cdf(-x, -a, -loc, scale)

    def search(self, sample: Sample) -> Search:
        """By mean, standard deviation and shape, which hardly depend on each other (Azzalini 1985)."""
        points = self.points(sample)
        place = around(points.mean, points.sd)

        def decode(shape: Array, *moments: Array) -> tuple[Array, Array, Array]:
            mean, sd = place(*moments)
            shift = np.tanh(shape) * np.sqrt(2 / np.pi)
            scale = sd / np.sqrt(1 - shift**2)
            return np.sinh(shape), mean - scale * shift, scale

        lean = np.cbrt(points.average(((points.x - points.mean) / points.sd) ** 3) * 2 / (4 - np.pi))
        delta = np.clip(abs(lean) / np.hypot(1, lean) * np.sqrt(np.pi / 2), 0.3, 0.97)
        corners = []
        for side, end in ((1, points.x[0]), (-1, points.x[-1])):
            scale = np.hypot(points.sd, points.mean - end)
            margin = max(6 * scale / _HALF_NORMAL, abs(np.spacing(end)))
            corners.append((side * _HALF_NORMAL, end - side * margin, scale))
        return Search(decode, [(np.copysign(np.arctanh(delta), lean), 0, 0)], corners)

    def limit(self, a: float, loc: float, scale: float) -> str | None:
        return "half-normal" if abs(a) > 1e4 else None

    def successor(self, a: float, loc: float, scale: float) -> Family | None:
        return (HalfNormal() if a > 0 else MirroredHalfNormal()) if self.limit(a, loc, scale) else None


class HalfNormal(Family):
    """The half of a normal on one side of `loc`."""

    key, name, parameters = "halfnorm", "half-normal", ("loc", "scale")
    irregular, side = ("loc",), 1

    def log_density(self, x: Array, loc: Array, scale: Array) -> Array:
        z = self.side * (x - loc) / scale
        return np.where(z >= 0, -0.5 * z * z - (log(scale / 2) + HALF_LOG_2PI), -np.inf)

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        return erf(np.maximum(x - loc, 0) / (scale * np.sqrt(2)))

    def sf(self, x: Array, loc: Array, scale: Array) -> Array:
        return erfc(np.maximum(x - loc, 0) / (scale * np.sqrt(2)))

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        end = extremes(sample)[self.side < 0].end(points.sd)

        def decode(at: Array, scale: Array) -> tuple[Array, Array]:
            return end(at), np.hypot(points.sd, points.mean - end(at)) * exp(scale)

        return Search(decode, [(0, 0)])


class MirroredHalfNormal(HalfNormal):
    key, name, side, in_scipy = "halfnorm_l", "mirrored half-normal", -1, False

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        return super().sf(-x, -loc, scale)

    def sf(self, x: Array, loc: Array, scale: Array) -> Array:
        return super().cdf(-x, -loc, scale)


class Gumbel(Family):
    key, name, parameters = "gumbel_r", "Gumbel", ("loc", "scale")

    def log_density(self, x: Array, loc: Array, scale: Array) -> Array:
        z = (loc - x) / scale
        return z - exp(z) - log(scale)

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        return exp(-exp((loc - x) / scale))

    def sf(self, x: Array, loc: Array, scale: Array) -> Array:
        return -np.expm1(-exp((loc - x) / scale))

    def search(self, sample: Sample) -> Search:
        return Search(around(*gumbel_start(self.points(sample), 1)), [(0, 0)])


class Uniform(Family):
    key = name = "uniform"
    parameters = irregular = ("loc", "scale")
    solved, rows_to_show_an_end = True, 20

    def log_density(self, x: Array, loc: Array, scale: Array) -> Array:
        return np.where((x >= loc) & (x - loc <= scale), -log(scale), -np.inf)

    def cdf(self, x: Array, loc: Array, scale: Array) -> Array:
        return np.clip((x - loc) / scale, 0, 1)

    def variants(self, sample: Sample) -> list[Family]:
        """Shares may be spread over all of 0 to 1, and then there is nothing to fit."""
        if not 0 <= sample.stated[0] <= sample.stated[1] <= 1:
            return [self]
        whole = Uniform()
        whole.given = self.parameters
        return [self, whole]

    def search(self, sample: Sample) -> Search:
        if self.given:
            return Search(lambda: (0.0, 1.0), [()])
        width = sample.span[1] - sample.span[0]
        low, low_start = support_end(sample.upper.min(), sample.lower.min(), width)
        high, high_start = support_end(sample.lower.max(), sample.upper.max(), width)
        return Search(lambda left, right: (low(left), high(right) - low(left)), [(low_start, high_start)])

    def widened(self, sample: Sample, loc: float, scale: float) -> tuple[float, float]:
        low, high = (loc, loc + scale) if self.given else even_ends(sample, loc, loc + scale)
        return low, scale + (loc - low) + (high - (loc + scale))
