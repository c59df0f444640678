"""Families of counts whose zeros are never seen, such as the cases in houses that had any."""

from typing import Any

import numpy as np
from numpy import exp, log
from numpy import ndarray as Array

from infosift.families.coordinates import NEARLY_ZERO, at_zero, grid
from infosift.families.counts import Counting, NegativeBinomial, Poisson
from infosift.families.family import Family, Search
from infosift.families.sample import Sample

_ZERO = np.zeros(1)
# Where fewer are expected, more than one sample in 20 has none by chance.
_TELLING_ZEROS = 3


class ZeroTruncated(Counting):
    base: Family
    support = (1, np.inf)
    in_scipy = False

    def log_density(self, k: Array, *params: Any) -> Array:
        return self.base.log_density(k, *params) - log(self.base.sf(_ZERO, *params))

    def cdf(self, k: Array, *params: Any) -> Array:
        return 1 - self.sf(k, *params)

    def sf(self, k: Array, *params: Any) -> Array:
        return self.base.sf(k, *params) / self.base.sf(_ZERO, *params)

    def out_of_place(self, sample: Sample) -> str | None:
        """By Chao's (1987) estimate of the zeros that are missing."""
        ones, twos = (sample.counts[sample.values == k].sum() for k in (1, 2))
        missing = ones * (ones - 1) / (2 * twos + 2)
        return "no zeros seem to be missing" if missing < _TELLING_ZEROS or sample.truncated else None

    def others(self, sample: Sample) -> float:
        """E[k (k - 1)] / E[k], which zeros do not change."""
        points = self.points(sample)
        return points.mean - 1 + points.sd**2 / points.mean


class ZeroTruncatedPoisson(ZeroTruncated):
    key, name, parameters = "zt_poisson", "zero-truncated Poisson", ("mu",)
    base, contains = Poisson(), ("poisson",)

    def search(self, sample: Sample) -> Search:
        others = self.others(sample)
        return Search(lambda mu: (others * exp(mu),), [(0,)])


class ZeroTruncatedNegativeBinomial(ZeroTruncated):
    key, name, parameters = "zt_nbinom", "zero-truncated negative binomial", ("n", "p")
    base, contains = NegativeBinomial(), ("zt_poisson", "logser", "geom", "nbinom", "poisson")

    def search(self, sample: Sample) -> Search:
        others = self.others(sample)

        def decode(shape: Array, mean: Array) -> tuple[Array, Array]:
            n = (np.cos(shape) ** 2 + NEARLY_ZERO) / (np.sin(shape) ** 2 + NEARLY_ZERO)
            return n, 1 / (1 + others * exp(mean) / (1 + n))

        return Search(decode, [grid(np.linspace(0.1, 1.45, 8), 0)])

    def limit(self, n: float, p: float) -> str | None:
        return "zero-truncated Poisson" if at_zero(1 / n) else "log-series" if at_zero(n) else None
