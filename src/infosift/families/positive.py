"""Families of positive numbers. Each starts at 0, because a free origin collapses on the smallest value."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy import exp, log, log1p
from numpy import ndarray as Array
from scipy.special import betainc, expit, gammainc, gammaincc, gammaln, log_ndtr, ndtr

from infosift.families.coordinates import NEARLY_ZERO, at_zero, from_zero, support_end, to_zero
from infosift.families.ends import rows_beyond
from infosift.families.family import Family, Search
from infosift.families.ones import WithOnes, ends_in_ones
from infosift.families.real import gumbel_start
from infosift.families.sample import Sample
from infosift.families.special import HALF_LOG_2PI, log_below_tangent, stirling_error


class Positive(Family):
    support = (0, np.inf)
    implied: Mapping[str, float] = MappingProxyType({"loc": 0})

    def refusal(self, sample: Sample) -> str | None:
        low, high = sample.span
        remote = 0 < high - low < 1e-6 * high
        return super().refusal(sample) or ("the values differ by less than a millionth" if remote else None)


def by_logs(centre: float, spread: float) -> Search:
    """A shape and a scale, from the location and the scale of the logarithms."""
    return Search(lambda shape, scale: (exp(shape) / spread, exp(centre + spread * scale)), [(0, 0)])


class Exponential(Positive):
    key, name, parameters = "expon", "exponential", ("scale",)
    solved = True

    def log_density(self, x: Array, scale: Array) -> Array:
        return -x / scale - log(scale)

    def cdf(self, x: Array, scale: Array) -> Array:
        return -np.expm1(-x / scale)

    def sf(self, x: Array, scale: Array) -> Array:
        return exp(-x / scale)

    def search(self, sample: Sample) -> Search:
        mean = self.points(sample).mean
        return Search(lambda scale: (mean * exp(scale),), [(0,)])


class Gamma(Positive):
    key, name, parameters = "gamma", "gamma", ("a", "scale")
    contains = ("expon",)

    def log_density(self, x: Array, a: Array, scale: Array) -> Array:
        peak = 0.5 * log(a) - HALF_LOG_2PI - stirling_error(a)
        return a * log_below_tangent(x / (a * scale)) - log(x) + peak

    def cdf(self, x: Array, a: Array, scale: Array) -> Array:
        return gammainc(a, x / scale)

    def sf(self, x: Array, a: Array, scale: Array) -> Array:
        return gammaincc(a, x / scale)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        gap = -points.average(log_below_tangent(points.x / points.mean))
        shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)  # within 1.5% (Minka 2002)
        return Search(lambda a, mean: (exp(a), points.mean * exp(mean - a)), [(log(shape), 0)])

    def with_moments(self, mean: Array, sd: Array) -> tuple[Array, Array]:
        return (mean / sd) ** 2, sd / mean * sd

    def variation(self, a: float) -> float:
        """The standard deviation over the mean."""
        return a**-0.5


class Weibull(Positive):
    key, name, parameters = "weibull_min", "Weibull", ("c", "scale")
    contains = ("expon",)

    def log_density(self, x: Array, c: Array, scale: Array) -> Array:
        z = c * log(x / scale)
        return z - exp(z) + log(c) - log(x)

    def cdf(self, x: Array, c: Array, scale: Array) -> Array:
        return -np.expm1(-((x / scale) ** c))

    def sf(self, x: Array, c: Array, scale: Array) -> Array:
        return exp(-((x / scale) ** c))

    def search(self, sample: Sample) -> Search:
        return by_logs(*gumbel_start(self.points(sample).logs, -1))

    def with_moments(self, mean: Array, sd: Array) -> tuple[Array, Array]:
        """Roughly: the power is Justus's (1978)."""
        c = (mean / sd) ** 1.086
        return c, mean * exp(-gammaln(1 + 1 / c))

    def variation(self, c: float) -> float:
        return np.sqrt(np.expm1(gammaln(1 + 2 / c) - 2 * gammaln(1 + 1 / c)))


class Lognormal(Positive):
    key, name, parameters = "lognorm", "lognormal", ("s", "scale")
    solved = True

    def log_density(self, x: Array, s: Array, scale: Array) -> Array:
        return -0.5 * (log(x / scale) / s) ** 2 - log(x) - (log(s) + HALF_LOG_2PI)

    def cdf(self, x: Array, s: Array, scale: Array) -> Array:
        return ndtr(log(x / scale) / s)

    def sf(self, x: Array, s: Array, scale: Array) -> Array:
        return ndtr(-log(x / scale) / s)

    def search(self, sample: Sample) -> Search:
        logs = self.points(sample).logs
        return Search(lambda s, scale: (logs.sd * exp(s), exp(logs.mean + logs.sd * scale)), [(0, 0)])

    def with_moments(self, mean: Array, sd: Array) -> tuple[Array, Array]:
        variance = log1p((sd / mean) ** 2)
        return np.sqrt(variance), mean * exp(-variance / 2)

    def variation(self, s: float) -> float:
        return np.sqrt(np.expm1(s * s))


class LogLogistic(Positive):
    key, name, parameters = "fisk", "log-logistic", ("c", "scale")

    def log_density(self, x: Array, c: Array, scale: Array) -> Array:
        z = -c * np.abs(log(x / scale))
        return z - 2 * log1p(exp(z)) + log(c) - log(x)

    def cdf(self, x: Array, c: Array, scale: Array) -> Array:
        return expit(c * log(x / scale))

    def sf(self, x: Array, c: Array, scale: Array) -> Array:
        return expit(-c * log(x / scale))

    def search(self, sample: Sample) -> Search:
        logs = self.points(sample).logs
        return by_logs(logs.median, logs.deviation / log(4))


class InverseGaussian(Positive):
    key, name, parameters = "invgauss", "inverse Gaussian", ("mu", "scale")
    solved = True

    def log_density(self, x: Array, mu: Array, scale: Array) -> Array:
        z = x / scale
        return -0.5 * (z / mu - 1) ** 2 / z - 1.5 * log(z) - (log(scale) + HALF_LOG_2PI)

    def cdf(self, x: Array, mu: Array, scale: Array) -> Array:
        return self._tail(x / scale, mu, 1)

    def sf(self, x: Array, mu: Array, scale: Array) -> Array:
        return self._tail(x / scale, mu, -1)

    def _tail(self, z: Array, mu: Array, side: int) -> Array:
        reflected = exp(2 / mu + log_ndtr(-(z / mu + 1) / np.sqrt(z)))
        return np.clip(ndtr(side * (z / mu - 1) / np.sqrt(z)) + side * reflected, 0, 1)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        ratio = points.x / points.mean
        start = log(points.average((ratio - 1) ** 2 / ratio))
        return Search(lambda mean, shape: (exp(mean + shape), points.mean * exp(-shape)), [(0, start)])

    def limit(self, mu: float, scale: float) -> str | None:
        """Censored values may leave the mean without a bound."""
        return "Lévy" if at_zero(1 / mu) else None


class Lomax(Positive):
    key, name, parameters = "lomax", "Lomax", ("c", "scale")
    contains = ("expon",)

    def log_density(self, x: Array, c: Array, scale: Array) -> Array:
        return log(c / scale) - (c + 1) * log1p(x / scale)

    def cdf(self, x: Array, c: Array, scale: Array) -> Array:
        return -np.expm1(-c * log1p(x / scale))

    def sf(self, x: Array, c: Array, scale: Array) -> Array:
        return exp(-c * log1p(x / scale))

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)

        def decode(tail: Array, scale: Array) -> tuple[Array, Array]:
            c = 1 / from_zero(tail)
            return c, c * points.median * exp(scale)

        tail = max(0.2, points.logs.sd - 1)
        start = (to_zero(tail), log(tail) - log(np.expm1(tail * log(2))))
        return Search(decode, [start], [(1 / NEARLY_ZERO, points.mean / NEARLY_ZERO)])

    def limit(self, c: float, scale: float) -> str | None:
        return "exponential" if at_zero(1 / c) else None


class Pareto(Positive):
    key, name, parameters = "pareto", "Pareto", ("b", "scale")
    irregular: tuple[str, ...] = ("scale",)
    solved = True

    def log_density(self, x: Array, b: Array, scale: Array) -> Array:
        return np.where(x >= scale, log(b) - b * log(x / scale) - log(x), -np.inf)

    def cdf(self, x: Array, b: Array, scale: Array) -> Array:
        return -np.expm1(-b * log(np.maximum(x / scale, 1)))

    def sf(self, x: Array, b: Array, scale: Array) -> Array:
        return np.maximum(x / scale, 1) ** -b

    def search(self, sample: Sample) -> Search:
        points, inner = self.points(sample), sample.upper.min()
        if self.given:
            threshold = sample.window[0]
            b = 1 / points.average(log(points.x / threshold))
            return Search(lambda shape: (b * exp(shape), threshold), [(0,)])
        scale, start = support_end(inner, max(sample.lower.min(), 0), inner)
        b = 1 / points.average(np.abs(log(points.x / scale(start))))
        return Search(lambda shape, end: (b * exp(shape), scale(end)), [(0, start)])

    def variants(self, sample: Sample) -> list[Family]:
        """Above a truncation it is a Pareto again, which starts just there."""
        from_threshold = Pareto()
        from_threshold.given, from_threshold.irregular = ("scale",), ()
        return [from_threshold, self] if sample.window[0] > 0 else [self]

    def widened(self, sample: Sample, b: float, scale: float) -> tuple[float, float]:
        """A lowest value that several rows share is the threshold itself."""
        if sample.has_intervals or sample.truncated or sample.counts[0] > 1:
            return b, scale
        return b, scale * exp(-rows_beyond(sample) / (sample.rows * b))


class Beta(Positive):
    key, name, parameters = "beta", "beta", ("a", "b")
    contains = ("uniform",)
    support, implied = (0, 1), MappingProxyType({"loc": 0, "scale": 1})

    def log_density(self, x: Array, a: Array, b: Array) -> Array:
        total = a + b
        errors = stirling_error(total) - stirling_error(a) - stirling_error(b)
        peak = 0.5 * log(a * b / total) - HALF_LOG_2PI + errors
        fall = a * log_below_tangent(x * (total / a)) + b * log_below_tangent((1 - x) * (total / b))
        return peak + fall - log(x * (1 - x))

    def cdf(self, x: Array, a: Array, b: Array) -> Array:
        return betainc(a, b, x)

    def sf(self, x: Array, a: Array, b: Array) -> Array:
        return betainc(b, a, 1 - x)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)
        total = max(points.mean * (1 - points.mean) / points.sd**2 - 1, 0.01)
        start = (log(points.mean) - log1p(-points.mean), log(total))
        return Search(lambda odds, size: (exp(size) * expit(odds), exp(size) * expit(-odds)), [start])

    def refusal(self, sample: Sample) -> str | None:
        if sample.has_densities and sample.values[-1] == 1:
            return "some values are exactly 1"
        tiny = "the values are so far below 1 that it is the gamma" if 0 < sample.span[1] < 1e-4 else None
        return super().refusal(sample) or tiny

    def variants(self, sample: Sample) -> list[Family]:
        """A rounded 1 may be nearly all, or all."""
        return [self, WithOnes(self)] if sample.step and ends_in_ones(sample) else [self]
