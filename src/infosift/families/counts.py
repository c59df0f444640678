"""Families of whole numbers."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy import exp, log, log1p
from numpy import ndarray as Array
from scipy.special import betainc, expit, gammainc, gammaincc, gammaln, xlogy, zeta

from infosift.families.coordinates import at_zero, from_zero, to_zero
from infosift.families.ends import even_ends
from infosift.families.family import Family, Search
from infosift.families.sample import Sample
from infosift.families.special import beta_above, log_rise

# Beyond this, rounding in k log(k) swamps the differences between one fit and the next.
_LARGEST_COUNT = 1e9
# Beyond this, a float cannot hold the edge between two whole numbers.
_LARGEST_WITH_HALVES = 2**51


class Counting(Family):
    discrete = True
    support = (0.0, np.inf)
    implied: Mapping[str, float] = MappingProxyType({"loc": 0})

    def refusal(self, sample: Sample) -> str | None:
        too_large = sample.span[1] > _LARGEST_COUNT
        return super().refusal(sample) or ("some values are above a billion" if too_large else None)


class DiscreteUniform(Counting):
    key, name, parameters = "randint", "uniform", ("low", "high")
    aliases = ("discrete uniform",)
    support, rows_to_show_an_end = (-np.inf, np.inf), 20

    def refusal(self, sample: Sample) -> str | None:
        too_large = max(map(abs, sample.span)) > _LARGEST_WITH_HALVES
        return Family.refusal(self, sample) or (
            "some values are too large to count exactly" if too_large else None
        )

    def log_density(self, k: Array, low: Array, high: Array) -> Array:
        return np.where((low <= k) & (k < high), -log(high - low), -np.inf)

    def cdf(self, k: Array, low: Array, high: Array) -> Array:
        return np.clip((k + 1 - low) / (high - low), 0, 1)

    def whole_ranges(self, sample: Sample) -> list[range]:
        lower, upper = np.ceil(sample.lower), np.ceil(sample.upper)
        reach = 100 * (sample.span[1] - sample.span[0] + 1)
        low, high = upper.min() - 1, lower.max() + 1
        # As in the other families of counts, "<3" means 0, 1 or 2.
        floor = 0 if sample.span[0] > -1 else low - reach
        lowest, highest = max(lower.min(), floor), min(upper.max(), high + reach)
        return [range(int(low), int(lowest) - 1, -1), range(int(high), int(highest) + 1)]

    def search(self, sample: Sample, low: int, high: int) -> Search:
        return Search(lambda: (low, high), [()])

    def widened(self, sample: Sample, low: int, high: int) -> tuple[int, int]:
        first, last = even_ends(sample, low, high - 1)
        return low - round(low - first), high + round(last - (high - 1))


class Poisson(Counting):
    key, name, parameters = "poisson", "Poisson", ("mu",)
    solved = True

    def log_density(self, k: Array, mu: Array) -> Array:
        return xlogy(k, mu) - mu - gammaln(k + 1)

    def cdf(self, k: Array, mu: Array) -> Array:
        return gammaincc(k + 1, mu)

    def sf(self, k: Array, mu: Array) -> Array:
        return gammainc(k + 1, mu)

    def search(self, sample: Sample) -> Search:
        mean = self.points(sample).mean
        return Search(lambda mu: (mean * exp(mu),), [(0,)])


class Geometric(Counting):
    """From 0 if the data may hold a 0, and otherwise from 1, as in scipy."""

    key, name, parameters = "geom", "geometric", ("p", "loc")
    implied, given = MappingProxyType({}), ("loc",)
    solved = True

    def log_density(self, k: Array, p: Array, loc: Array) -> Array:
        return np.where(k > loc, log(p) + (k - loc - 1) * log1p(-p), -np.inf)

    def cdf(self, k: Array, p: Array, loc: Array) -> Array:
        return -np.expm1((k - loc) * log1p(-p))

    def sf(self, k: Array, p: Array, loc: Array) -> Array:
        return exp((k - loc) * log1p(-p))

    def search(self, sample: Sample) -> Search:
        loc = -1 if sample.lower.min() <= 0 else 0
        failures = self.points(sample).mean - loc - 1
        return Search(lambda odds: (1 / (1 + failures * exp(odds)), loc), [(0,)])


class NegativeBinomial(Counting):
    key, name, parameters = "nbinom", "negative binomial", ("n", "p")
    contains: tuple[str, ...] = ("poisson", "geom")

    def log_density(self, k: Array, n: Array, p: Array) -> Array:
        return log_rise(n, k) + k * log(n * (1 - p)) + n * log(p) - gammaln(k + 1)

    def cdf(self, k: Array, n: Array, p: Array) -> Array:
        return betainc(n, k + 1, p)

    def sf(self, k: Array, n: Array, p: Array) -> Array:
        return beta_above(n, k + 1, p)

    def search(self, sample: Sample) -> Search:
        points = self.points(sample)

        def decode(mean: Array, excess: Array) -> tuple[Array, Array]:
            p = 1 / (1 + from_zero(excess))
            return points.mean * exp(mean) * p / (1 - p), p

        return Search(decode, [(0, to_zero(points.sd**2 / points.mean - 1))])

    def limit(self, n: float, p: float) -> str | None:
        return "Poisson" if at_zero(1 - p) else None


class ZeroInflatedPoisson(Poisson):
    key, name, inflated = "zi_poisson", "zero-inflated Poisson", True
    contains = ("poisson",)


class ZeroInflatedNegativeBinomial(NegativeBinomial):
    key, name, inflated = "zi_nbinom", "zero-inflated negative binomial", True
    contains = ("nbinom", "zi_poisson", "poisson", "geom")


class LogSeries(Counting):
    key, name, parameters = "logser", "log-series", ("p",)
    aliases = ("logarithmic",)
    support = (1, np.inf)

    def log_density(self, k: Array, p: Array) -> Array:
        return k * log(p) - log(k) - log(-log1p(-p))

    def cdf(self, k: Array, p: Array) -> Array:
        return 1 - self.sf(k, p)

    def sf(self, k: Array, p: Array) -> Array:
        # The tail of the series is the incomplete beta function B(p; k + 1, b) as b falls to 0.
        b = 1e-20
        return betainc(k + 1, b, p) / b / -log1p(-p)

    def search(self, sample: Sample) -> Search:
        mean = self.points(sample).mean
        return Search(lambda odds: (expit(odds),), [(log((mean - 1) * (2 + log(mean))),)])


class Zipf(Counting):
    key, name, parameters = "zipf", "Zipf", ("a",)
    aliases = ("zeta",)
    support = (1, np.inf)

    def log_density(self, k: Array, a: Array) -> Array:
        return -a * log(k) - log(zeta(a))

    def cdf(self, k: Array, a: Array) -> Array:
        return 1 - self.sf(k, a)

    def sf(self, k: Array, a: Array) -> Array:
        return zeta(a, k + 1) / zeta(a)

    def search(self, sample: Sample) -> Search:
        return Search(lambda a: (1 + exp(a),), [(-log(self.points(sample).logs.mean + 0.5),)])
