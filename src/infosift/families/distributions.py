"""Frozen distributions for the models that scipy lacks."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from scipy import stats

from infosift.families.mixture import NormalMixture

_MIXTURE = NormalMixture()


class _NormalMixture(stats.rv_continuous):
    def _argcheck(self, weight: Array, loc1: Array, scale1: Array, loc2: Array, scale2: Array) -> Array:
        return (weight > 0) & (weight < 1) & (scale1 > 0) & (scale2 > 0)

    def _logpdf(self, x: Array, *params: Array) -> Array:
        return _MIXTURE.log_density(x, *params)

    def _pdf(self, x: Array, *params: Array) -> Array:
        return np.exp(self._logpdf(x, *params))

    def _cdf(self, x: Array, *params: Array) -> Array:
        return _MIXTURE.cdf(x, *params)

    def _sf(self, x: Array, *params: Array) -> Array:
        return _MIXTURE.sf(x, *params)

    def _ppf(self, q: Array, *params: Array) -> Array:
        """By bisection between the two components' own quantiles."""
        low, high = np.sort([stats.norm.ppf(q, *params[1:3]), stats.norm.ppf(q, *params[3:])], axis=0)
        for _ in range(64):
            middle = low + (high - low) / 2
            short = self._cdf(middle, *params) < q
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return high

    def _rvs(self, weight: Array, *both: Array, size: Any = None, random_state: Any = None) -> Array:
        first, z = random_state.random(size) < weight, random_state.standard_normal(size)
        return np.where(first, both[0] + both[1] * z, both[2] + both[3] * z)

    def _stats(
        self, weight: Array, loc1: Array, scale1: Array, loc2: Array, scale2: Array
    ) -> tuple[Any, ...]:
        within = weight * scale1**2 + (1 - weight) * scale2**2
        return loc2 + weight * (loc1 - loc2), within + weight * (1 - weight) * (loc1 - loc2) ** 2, None, None


class WithZeros:
    """With probability `p_zero` exactly 0, and otherwise a draw from `rest`."""

    def __init__(self, rest: Any, p_zero: float) -> None:
        self.rest, self.p_zero = rest, p_zero

    def mean(self) -> float:
        return (1 - self.p_zero) * self.rest.mean()

    def var(self) -> float:
        return (1 - self.p_zero) * (self.rest.var() + self.p_zero * self.rest.mean() ** 2)

    def std(self) -> float:
        return np.sqrt(self.var())

    def median(self) -> float:
        return self.ppf(0.5)

    def support(self) -> tuple[float, float]:
        low, high = self.rest.support()
        return min(low, 0), max(high, 0)

    def interval(self, confidence: float) -> tuple[float, float]:
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def cdf(self, x: Any) -> Any:
        return (1 - self.p_zero) * self.rest.cdf(x) + self.p_zero * np.greater_equal(x, 0)

    def sf(self, x: Any) -> Any:
        return (1 - self.p_zero) * self.rest.sf(x) + self.p_zero * np.less(x, 0)

    def ppf(self, q: Any) -> Any:
        q, kept = np.asarray(q, dtype=float), 1 - self.p_zero
        negative, positive = q < self.cdf(0) - self.p_zero, q > self.cdf(0)
        x = self.rest.ppf(np.where(positive, 1 - (1 - q) / kept, q / kept))
        return np.where(negative | positive | np.isnan(q), x, 0)[()]

    def isf(self, q: Any) -> Any:
        return self.ppf(1 - np.asarray(q))

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        generator = np.random.default_rng(random_state) if isinstance(random_state, int) else random_state
        zero = stats.bernoulli.rvs(self.p_zero, size=size, random_state=generator)
        return np.where(zero, 0, self.rest.rvs(size=size, random_state=generator))[()]


class CountsWithZeros(WithZeros):
    def pmf(self, k: Any) -> Any:
        return (1 - self.p_zero) * self.rest.pmf(k) + self.p_zero * np.equal(k, 0)

    def logpmf(self, k: Any) -> Any:
        return np.where(np.equal(k, 0), np.log(self.pmf(0)), np.log1p(-self.p_zero) + self.rest.logpmf(k))[()]


class AmountsWithZeros(WithZeros):
    def pdf(self, x: Any) -> Any:
        """The density away from 0, and at 0 the mass: the terms of the likelihood."""
        return np.exp(self.logpdf(x))

    def logpdf(self, x: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.where(
                np.equal(x, 0), np.log(self.p_zero), np.log1p(-self.p_zero) + self.rest.logpdf(x)
            )[()]


def with_zeros(rest: Any, p_zero: float) -> WithZeros:
    """A frozen scipy distribution with a mass at zero added.

    >>> float(with_zeros(stats.expon(scale=10), p_zero=0.25).mean())
    7.5
    """
    return (CountsWithZeros if hasattr(rest, "pmf") else AmountsWithZeros)(rest, p_zero)


def zi_poisson(mu: float, p_zero: float, *, loc: int = 0) -> WithZeros:
    return with_zeros(stats.poisson(mu, loc), p_zero)


def zi_nbinom(n: float, p: float, p_zero: float, *, loc: int = 0) -> WithZeros:
    return with_zeros(stats.nbinom(n, p, loc), p_zero)


def norm_mixture(weight: float, loc1: float, scale1: float, loc2: float, scale2: float) -> Any:
    """Two normals, of which the first has the share `weight`."""
    family = _NormalMixture(name="norm_mixture", shapes=", ".join(_MIXTURE.parameters))
    return family(weight, loc1, scale1, loc2, scale2)


def is_norm_mixture(distribution: Any) -> bool:
    return isinstance(getattr(distribution, "dist", None), _NormalMixture)
