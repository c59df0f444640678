"""Which arguments are models, and scipy's newer random variables as its frozen distributions."""

from typing import Any

import numpy as np

from infosift.errors import InputError


def is_model(given: Any) -> bool:
    """Whether this is a distribution object, or a class of them, and not a list of numbers."""
    if isinstance(given, (np.ndarray, list)):
        return False
    return hasattr(given if isinstance(given, type) else type(given), "cdf")


def unwrapped(name: str, given: Any) -> Any:
    """A random variable as a frozen distribution, and `rv_discrete(values=...)` as the dict that it is."""
    if not is_model(given):
        return given
    if hasattr(given, "icdf"):
        return as_frozen(name, given)
    generator = getattr(given, "dist", given)
    if not hasattr(generator, "xk"):
        return given
    shift = given.support()[0] - generator.xk[0]
    return dict(zip((generator.xk + shift).tolist(), generator.pk.tolist(), strict=True))


def as_frozen(name: str, variable: Any) -> Any:
    """Such as `scipy.stats.Normal(mu=0, sigma=1)`, a `Mixture`, or a result of `make_distribution`."""
    from scipy import stats

    if isinstance(variable, type):
        raise InputError(
            f"{name} has a class of distributions. Call it with its parameters, as in Normal(mu=0, sigma=1)."
        )
    low, high = variable.support()
    if np.ndim(low):
        raise InputError(f"{name} has arrays for parameters. Give one distribution at a time.")
    if np.isnan(low):
        raise InputError(f"{name} has parameters that its family does not allow.")
    # The classic twins have closed forms, and names that `fit` knows.
    match type(variable).__name__ if type(variable).__module__.startswith("scipy.") else None:
        case "Normal" | "StandardNormal":
            return stats.norm(float(variable.mu), float(variable.sigma))
        case "Uniform":
            return stats.uniform(float(low), float(high - low))
        case "Logistic":
            return stats.logistic()
        case "Binomial":
            return stats.binom(int(variable.n), float(variable.p))
    # The base class of discrete variables has no public name. It came to scipy with the binomial.
    discrete = hasattr(stats, "Binomial") and isinstance(variable, stats.Binomial.__base__)
    return (_Discrete if discrete else _Continuous)(variable)


class _Frozen:
    def __init__(self, variable: Any) -> None:
        self.variable = variable
        self.support, self.ppf, self.isf = variable.support, variable.icdf, variable.iccdf
        self.mean, self.var, self.std = variable.mean, variable.variance, variable.standard_deviation

    def cdf(self, x: Any) -> Any:
        return self.variable.cdf(x)

    def sf(self, x: Any) -> Any:
        return self.variable.ccdf(x)

    def rvs(self, size: Any = (), random_state: Any = None) -> Any:
        return self.variable.sample(size, rng=np.random.default_rng(random_state))


class _Continuous(_Frozen):
    def __init__(self, variable: Any) -> None:
        super().__init__(variable)
        self.pdf, self.logpdf = variable.pdf, variable.logpdf
        self.components = [as_frozen("A mixture", each) for each in getattr(variable, "components", ())]


class _Discrete(_Frozen):
    def __init__(self, variable: Any) -> None:
        super().__init__(variable)
        self.pmf, self.logpmf = variable.pmf, variable.logpmf
