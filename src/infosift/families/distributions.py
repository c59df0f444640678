"""Frozen distributions for the models that scipy lacks."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from scipy import stats

from infosift.families.family import Family
from infosift.families.inverse import bisect
from infosift.families.mixture import LognormalMixture, Mixture, NormalMixture
from infosift.families.model import Model
from infosift.families.zero_truncated import (
    ZeroTruncated,
    ZeroTruncatedNegativeBinomial,
    ZeroTruncatedPoisson,
)

_HALVINGS = 64


class _Mixture(stats.rv_continuous):
    family: Mixture

    def _components(self, both: tuple[Any, ...]) -> list[Any]:
        component = self.family.component
        return [component.freeze(dict(zip(component.parameters, both[at:], strict=False))) for at in (0, 2)]

    def _argcheck(self, weight: Array, *both: Array) -> Array:
        (loc1, scale1), (loc2, scale2) = self.family.to_normal(*both[:2]), self.family.to_normal(*both[2:])
        return (weight > 0) & (weight < 1) & (scale1 > 0) & (scale2 > 0) & np.isfinite(loc1 + loc2)

    def _logpdf(self, x: Array, *params: Array) -> Array:
        return self.family.log_density(x, *params)

    def _pdf(self, x: Array, *params: Array) -> Array:
        return np.exp(self._logpdf(x, *params))

    def _cdf(self, x: Array, *params: Array) -> Array:
        return self.family.cdf(x, *params)

    def _sf(self, x: Array, *params: Array) -> Array:
        return self.family.sf(x, *params)

    def _ppf(self, q: Array, weight: Array, *both: Array) -> Array:
        """By bisection between the two components' own quantiles."""
        low, high = np.sort([each.ppf(q) for each in self._components(both)], axis=0)
        return bisect(lambda x: self._cdf(x, weight, *both) < q, low, high, _HALVINGS)[1]

    def _stats(self, weight: Array, *both: Array) -> tuple[Any, ...]:
        (mean1, variance1), (mean2, variance2) = (each.stats() for each in self._components(both))
        within, apart = weight * variance1 + (1 - weight) * variance2, mean1 - mean2
        return mean2 + weight * apart, within + weight * (1 - weight) * apart**2, None, None

    def _normal_draws(self, weight: Array, *both: Array, size: Any, random_state: Any) -> Array:
        first, z = random_state.random(size) < weight, random_state.standard_normal(size)
        (loc1, scale1), (loc2, scale2) = self.family.to_normal(*both[:2]), self.family.to_normal(*both[2:])
        return np.where(first, loc1 + scale1 * z, loc2 + scale2 * z)


class _NormalMixture(_Mixture):
    family = NormalMixture()

    def _rvs(self, *params: Array, size: Any = None, random_state: Any = None) -> Array:
        return self._normal_draws(*params, size=size, random_state=random_state)


class _LognormalMixture(_Mixture):
    family = LognormalMixture()
    _support_mask = stats.rv_continuous._open_support_mask

    def _rvs(self, *params: Array, size: Any = None, random_state: Any = None) -> Array:
        return np.exp(self._normal_draws(*params, size=size, random_state=random_state))


class _ZeroTruncated(stats.rv_discrete):
    family: ZeroTruncated

    def _whole(self, params: tuple[Any, ...]) -> Any:
        return self.family.base.freeze(dict(zip(self.family.parameters, params, strict=True)))

    def _logpmf(self, k: Array, *params: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.family.log_density(k, *params)

    def _pmf(self, k: Array, *params: Array) -> Array:
        return np.exp(self._logpmf(k, *params))

    def _cdf(self, k: Array, *params: Array) -> Array:
        return self.family.cdf(np.floor(k), *params)

    def _sf(self, k: Array, *params: Array) -> Array:
        return self.family.sf(np.floor(k), *params)

    def _ppf(self, q: Array, *params: Array) -> Array:
        whole = self._whole(params)
        return np.maximum(whole.isf((1 - q) * whole.sf(0)), 1)

    def _stats(self, *params: Array) -> tuple[Any, ...]:
        whole = self._whole(params)
        mean = whole.mean() / whole.sf(0)
        return mean, (whole.var() + whole.mean() ** 2) / whole.sf(0) - mean**2, None, None


class _ZeroTruncatedPoisson(_ZeroTruncated):
    family = ZeroTruncatedPoisson()


class _ZeroTruncatedNegativeBinomial(_ZeroTruncated):
    family = ZeroTruncatedNegativeBinomial()


class _OwnAmounts(stats.rv_continuous):
    """It has no shapes, and so needs no freezing."""

    model: Model

    def _logpdf(self, x: Array) -> Array:
        return self.model.family.log_density(x, *self.model.params)

    def _pdf(self, x: Array) -> Array:
        return np.exp(self._logpdf(x))

    def _cdf(self, x: Array) -> Array:
        return self.model.family.cdf(x, *self.model.params)


class _OwnCounts(stats.rv_discrete):
    model: Model

    def _pmf(self, k: Array) -> Array:
        return np.exp(self.model.family.log_density(k, *self.model.params))

    def _cdf(self, k: Array) -> Array:
        return self.model.family.cdf(np.floor(k), *self.model.params)


class WithMass:
    """With probability `share` exactly `at`, and otherwise a draw from `rest`."""

    rest: Any
    at: int

    @property
    def share(self) -> float:
        raise NotImplementedError

    def mean(self) -> float:
        return (1 - self.share) * self.rest.mean() + self.share * self.at

    def var(self) -> float:
        return (1 - self.share) * (self.rest.var() + self.share * (self.rest.mean() - self.at) ** 2)

    def std(self) -> float:
        return np.sqrt(self.var())

    def median(self) -> float:
        return self.ppf(0.5)

    def support(self) -> tuple[float, float]:
        low, high = self.rest.support()
        return min(low, self.at), max(high, self.at)

    def interval(self, confidence: float) -> tuple[float, float]:
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def cdf(self, x: Any) -> Any:
        return (1 - self.share) * self.rest.cdf(x) + self.share * np.greater_equal(x, self.at)

    def sf(self, x: Any) -> Any:
        return (1 - self.share) * self.rest.sf(x) + self.share * np.less(x, self.at)

    def ppf(self, q: Any) -> Any:
        q, kept = np.asarray(q, dtype=float), 1 - self.share
        below, above = q < self.cdf(self.at) - self.share, q > self.cdf(self.at)
        x = self.rest.ppf(np.where(above, 1 - (1 - q) / kept, q / kept))
        return np.where(below | above | np.isnan(q), x, self.at)[()]

    def isf(self, q: Any) -> Any:
        return self.ppf(1 - np.asarray(q))

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        generator = np.random.default_rng(random_state) if isinstance(random_state, int) else random_state
        held = stats.bernoulli.rvs(self.share, size=size, random_state=generator)
        return np.where(held, self.at, self.rest.rvs(size=size, random_state=generator))[()]


class AmountsWithMass(WithMass):
    def pdf(self, x: Any) -> Any:
        """The density away from the mass, and there the mass itself: the terms of the likelihood."""
        return np.exp(self.logpdf(x))

    def logpdf(self, x: Any) -> Any:
        with np.errstate(divide="ignore"):
            elsewhere = np.log1p(-self.share) + self.rest.logpdf(x)
            return np.where(np.equal(x, self.at), np.log(self.share), elsewhere)[()]


class WithZeros(WithMass):
    at = 0

    def __init__(self, rest: Any, p_zero: float) -> None:
        self.rest, self.p_zero = rest, p_zero

    @property
    def share(self) -> float:
        return self.p_zero


class CountsWithZeros(WithZeros):
    def pmf(self, k: Any) -> Any:
        return (1 - self.p_zero) * self.rest.pmf(k) + self.p_zero * np.equal(k, 0)

    def logpmf(self, k: Any) -> Any:
        return np.where(np.equal(k, 0), np.log(self.pmf(0)), np.log1p(-self.p_zero) + self.rest.logpmf(k))[()]


class AmountsWithZeros(WithZeros, AmountsWithMass):
    pass


class AmountsWithOnes(AmountsWithMass):
    at = 1

    def __init__(self, rest: Any, p_one: float) -> None:
        self.rest, self.p_one = rest, p_one

    @property
    def share(self) -> float:
        return self.p_one


def with_ones(rest: Any, p_one: float) -> AmountsWithOnes:
    """A frozen continuous distribution with a mass at 1 added."""
    return AmountsWithOnes(rest, p_one)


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


def zt_poisson(mu: float, *, loc: int = 0) -> Any:
    """A Poisson, given that it is not 0."""
    return _generator(_ZeroTruncatedPoisson, a=1)(mu, loc=loc)


def zt_nbinom(n: float, p: float, *, loc: int = 0) -> Any:
    """A negative binomial, given that it is not 0."""
    return _generator(_ZeroTruncatedNegativeBinomial, a=1)(n, p, loc=loc)


def norm_mixture(weight: float, loc1: float, scale1: float, loc2: float, scale2: float) -> Any:
    """Two normals, of which the first has the share `weight`."""
    return _generator(_NormalMixture)(weight, loc1, scale1, loc2, scale2)


def lognorm_mixture(weight: float, s1: float, scale1: float, s2: float, scale2: float) -> Any:
    """Two lognormals, of which the first has the share `weight`."""
    return _generator(_LognormalMixture, a=0)(weight, s1, scale1, s2, scale2)


def halfnorm_l(loc: float, scale: float) -> Any:
    """The half of a normal that lies below `loc`."""
    return stats.truncnorm(-np.inf, 0, loc, scale)


def from_family(family: Family, params: tuple[float, ...]) -> Any:
    """scipy's methods, worked out from the density and the cdf."""
    low, high = family.support
    distribution = (_OwnCounts if family.discrete else _OwnAmounts)(a=low, b=high, name=family.key)
    distribution.model = Model(family, params)
    return distribution


def is_built_in(distribution: Any) -> bool:
    return isinstance(getattr(distribution, "dist", None), _Mixture | _ZeroTruncated)


def _generator(kind: Any, **support: float) -> Any:
    return kind(name=kind.family.key, shapes=", ".join(kind.family.parameters), **support)
