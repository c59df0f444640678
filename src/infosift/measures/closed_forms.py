"""Entropy and KL divergence where a formula is known. Each function returns None where none applies."""

import math
from collections.abc import Callable

from scipy.special import betaln, digamma, gammaln

from infosift.measures.frozen import KnownDistribution

Parameters = dict[str, float]

# Families whose `entropy()` in scipy is a formula. For others it is a sum or integral that nothing checks.
_ENTROPY_KNOWN = {
    *("bernoulli", "beta", "cauchy", "chi2", "expon", "gamma", "geom", "gumbel_l", "gumbel_r", "halfnorm"),
    *("invgamma", "laplace", "logistic", "lognorm", "norm", "pareto", "randint", "rayleigh", "t", "triang"),
    *("uniform", "vonmises", "weibull_min"),
}


def known_entropy(p: KnownDistribution) -> float | None:
    if p.low == p.high or (p.family == "geom" and p.parameters["p"] == 1):
        return 0.0
    return float(p.frozen.entropy()) if p.family in _ENTROPY_KNOWN else None


def known_divergence(p: KnownDistribution, q: KnownDistribution) -> float | None:
    if q.family == "uniform" != p.family and (entropy := known_entropy(p)) is not None:
        divergence = math.log(q.parameters["scale"]) - entropy
        return divergence if divergence > 1e-3 * max(abs(entropy), 1) else None
    (family, a), (other, b) = _canonical(p), _canonical(q)
    if family is None or family != other:
        return None
    if a == b:
        return 0.0
    if family not in _SHIFTABLE and a["loc"] != b["loc"]:
        return None
    return _DIVERGENCES[family](a, b) if family in _DIVERGENCES else None


def _canonical(model: KnownDistribution) -> tuple[str | None, Parameters]:
    """Special cases as members of their wider family."""
    if model.family not in _DIVERGENCES and model.family not in ("expon", "chi2", "bernoulli"):
        return None, {}
    given = {name: float(value) for name, value in model.parameters.items()}
    match model.family:
        case "expon":
            return "gamma", {**given, "a": 1.0}
        case "chi2":
            return "gamma", {"a": given["df"] / 2, "loc": given["loc"], "scale": 2 * given["scale"]}
        case "bernoulli":
            return "binom", {**given, "n": 1.0}
    return model.family, given


def _excess(a: float, b: float, difference: float | None = None) -> float:
    """a log(a / b) - (a - b), with all its digits when a is near b."""
    if a == 0 or b == 0:
        return b if a == 0 else math.inf
    difference = a - b if difference is None else difference
    s = difference / (a + b)
    if abs(s) > 0.2:
        return a * (math.log(a) - math.log(b)) - difference
    return difference * s + 2 * a * sum(s**odd / odd for odd in range(25, 1, -2))


def _two_outcomes(a: float, b: float) -> float:
    return _excess(a, b) + _excess(1 - a, 1 - b, b - a)


def _unless_cancelled(*terms: float) -> float | None:
    """The sum, if it keeps 13 digits. Otherwise the integral does better."""
    total = math.fsum(terms)
    return total if total > 1e-3 * max(map(abs, terms)) else None


def _normal(mean_gap: float, sd: float, other_sd: float) -> float:
    ratio, shift = sd / other_sd, mean_gap / other_sd
    stretch = (sd - other_sd) / other_sd
    return _excess(1, ratio, -stretch) + 0.5 * (stretch * stretch + shift * shift)


def _gamma(p: Parameters, q: Parameters) -> float | None:
    a, b, ratio = p["a"], q["a"], p["scale"] / q["scale"]
    if a == b:
        return a * _excess(1, ratio, (q["scale"] - p["scale"]) / q["scale"])
    return _unless_cancelled(
        (a - b) * digamma(a), -gammaln(a), gammaln(b), -b * math.log(ratio), a * (ratio - 1)
    )


def _beta(p: Parameters, q: Parameters) -> float | None:
    if p["scale"] != q["scale"]:
        return None
    a, b, c, d = p["a"], p["b"], q["a"], q["b"]
    return _unless_cancelled(
        betaln(c, d),
        -betaln(a, b),
        (a - c) * digamma(a),
        (b - d) * digamma(b),
        (c + d - a - b) * digamma(a + b),
    )


def _laplace(p: Parameters, q: Parameters) -> float | None:
    gap, ratio = abs(p["loc"] - q["loc"]), p["scale"] / q["scale"]
    return _unless_cancelled(-math.log(ratio), gap / q["scale"], ratio * math.exp(-gap / p["scale"]), -1)


def _cauchy(p: Parameters, q: Parameters) -> float:
    """Chyzak and Nielsen 2019."""
    gap = math.hypot(p["scale"] - q["scale"], p["loc"] - q["loc"])
    return math.log1p(gap / p["scale"] * gap / q["scale"] / 4)


# These run once p's support is known to lie within q's.
_DIVERGENCES: dict[str, Callable[[Parameters, Parameters], float | None]] = {
    "norm": lambda p, q: _normal(p["loc"] - q["loc"], p["scale"], q["scale"]),
    "lognorm": lambda p, q: _normal(math.log(p["scale"] / q["scale"]), p["s"], q["s"]),
    "gamma": _gamma,
    "beta": _beta,
    "laplace": _laplace,
    "cauchy": _cauchy,
    "uniform": lambda p, q: math.log(q["scale"] / p["scale"]),
    "poisson": lambda p, q: _excess(p["mu"], q["mu"]),
    "binom": lambda p, q: p["n"] * _two_outcomes(p["p"], q["p"]) if p["n"] == q["n"] > 0 else None,
    "geom": lambda p, q: _two_outcomes(p["p"], q["p"]) / p["p"],
    "nbinom": lambda p, q: p["n"] * _two_outcomes(p["p"], q["p"]) / p["p"] if p["n"] == q["n"] else None,
}
_SHIFTABLE = ("norm", "laplace", "cauchy", "uniform")
