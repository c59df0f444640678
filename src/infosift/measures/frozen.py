"""A distribution object, such as scipy's frozen ones, behind one small interface."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import stats

from infosift.errors import InputError


@dataclass(frozen=True)
class KnownDistribution:
    frozen: Any
    discrete: bool
    low: float
    high: float
    family: str | None
    """scipy's name, for scipy's own families."""
    parameters: dict[str, float]

    @property
    def turn(self) -> float | None:
        """The length of the circle, for an angle whose density scipy repeats along the whole line."""
        return 2 * math.pi * self.parameters["scale"] if self.family == "vonmises" else None

    def log_probability(self, x: np.ndarray) -> np.ndarray:
        """The log of the mass or density."""
        name = "pmf" if self.discrete else "pdf"
        if self.family == "laplace":  # scipy takes the log of a density that has already underflowed
            scale = self.parameters["scale"]
            return -np.abs(x - self.parameters["loc"]) / scale - np.log(2 * scale)
        logs = np.full(x.shape, -np.inf)
        within = (self.low <= x) & (x <= self.high)
        with np.errstate(all="ignore"):
            if hasattr(self.frozen, f"log{name}"):
                logs[within] = getattr(self.frozen, f"log{name}")(x[within])
            else:
                logs[within] = np.log(getattr(self.frozen, name)(x[within]))
        # Far tails overflow to NaN, and poles to infinity. The sums check that no mass went with them.
        return np.where(logs < np.inf, logs, -np.inf)


def on_one_turn(p: KnownDistribution, q: KnownDistribution) -> tuple[KnownDistribution, KnownDistribution]:
    """Each angle on the turn of its circle that best covers the other's support."""
    first = _cut_open(p, q)
    return first, first if q is p else _cut_open(q, first)


def _cut_open(model: KnownDistribution, other: KnownDistribution) -> KnownDistribution:
    if (turn := model.turn) is None:
        return model
    if math.isclose(other.high - other.low, turn, rel_tol=1e-12):
        return replace(model, low=other.low, high=other.high)
    centred = model.parameters["loc"] - turn / 2
    earliest, latest = sorted((other.low, other.high - turn))
    low = min(max(centred, earliest), latest)
    return replace(model, low=low, high=low + turn)


def model_of(name: str, frozen: Any) -> KnownDistribution:
    if isinstance(frozen, stats.rv_continuous | stats.rv_discrete):
        if frozen.numargs:
            raise InputError(
                f"{name} is the family {frozen.name}. Give its parameters: {frozen.name}({frozen.shapes})."
            )
        frozen = frozen()
    if not hasattr(frozen, "ppf"):
        raise InputError(
            f"{name} is a {type(frozen).__name__}, but must be a frozen distribution of one variable, "
            "such as scipy.stats.norm(0, 1). Multivariate normals go only with each other."
        )
    generator: Any = getattr(frozen, "dist", None)
    discrete = isinstance(generator, stats.rv_discrete) if generator else hasattr(frozen, "pmf")
    with np.errstate(invalid="ignore"):
        ends = (
            frozen.support() if hasattr(frozen, "support") else (frozen.ppf(0.0) + discrete, frozen.ppf(1.0))
        )
    given = (*getattr(frozen, "args", ()), *getattr(frozen, "kwds", {}).values())
    family = getattr(generator, "name", None)
    if any(np.ndim(value) for value in given) and family != "poisson_binom":
        raise InputError(f"{name} has arrays for parameters. Give one distribution at a time.")
    if np.isnan(ends).any():
        raise InputError(f"{name} has parameters that its family does not allow: {given}.")

    if generator is None or type(getattr(stats, str(family), None)) is not type(generator):
        return KnownDistribution(frozen, discrete, float(ends[0]), float(ends[1]), None, {})
    names = [*(frozen.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    parameters = {"loc": 0.0, "scale": 1.0, **dict(zip(names, frozen.args, strict=False)), **frozen.kwds}
    if family not in ("t", "truncnorm") and not all(np.isfinite(value).all() for value in given):
        raise InputError(f"{name} has an infinite parameter: {given}. Give finite ones.")
    return KnownDistribution(frozen, discrete, float(ends[0]), float(ends[1]), family, parameters)
