"""Candidates with nothing to fit: frozen distributions and tables of probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy import ndarray as Array

from infosift.errors import InputError
from infosift.families.family import Family, Search, arguments
from infosift.families.sample import Sample
from infosift.families.users_own import code_for, is_scipys


class Fixed(Family):
    parameters = ()

    def search(self, sample: Sample) -> Search:
        return Search(tuple, [()])


class Frozen(Fixed):
    def __init__(self, distribution: Any, key: str, name: str, stated: Mapping[str, float]) -> None:
        self.distribution, self.key, self.name, self.stated = distribution, key, name, stated
        self.discrete, self.holds_zeros = hasattr(distribution, "pmf"), hasattr(distribution, "p_zero")
        self.holds_ones = hasattr(getattr(distribution, "rest", None), "p_one") or hasattr(
            distribution, "p_one"
        )

    def log_density(self, x: Array) -> Array:
        return self.distribution.logpmf(np.round(x)) if self.discrete else self.distribution.logpdf(x)

    def cdf(self, x: Array) -> Array:
        return self.distribution.cdf(x)

    def sf(self, x: Array) -> Array:
        return self.distribution.sf(x)

    def code(self, params: Mapping[str, float]) -> str:
        from infosift.families.distributions import is_built_in

        if self.key == "given":
            return "...  # the distribution given in families="
        if is_built_in(self.distribution):
            return f"infosift.families.{self.key}({arguments(params)})"
        if is_scipys(getattr(self.distribution, "dist", None)):
            return f"scipy.stats.{self.key}({arguments(params)})"
        return code_for(self.distribution, self.key)

    def freeze(self, params: Mapping[str, float]) -> Any:
        return self.distribution


class FrozenCounts(Frozen):
    """A built-in family of counts, by its own tails: scipy sums some of them one value at a time."""

    def __init__(self, distribution: Any, name: str, stated: Mapping[str, float], family: Family) -> None:
        super().__init__(distribution, family.key, name, stated)
        self.support = family.support
        self._family, self._params = family, [stated.get(name, 0) for name in family.parameters]

    def cdf(self, x: Array) -> Array:
        return self._family.cdf(x, *self._params)

    def sf(self, x: Array) -> Array:
        return self._family.sf(x, *self._params)

    def refusal(self, sample: Sample) -> str | None:
        return sample.uncountable


class ProbabilityTable(Fixed):
    """Masses at ascending places. They may fall short of 1, and the rest then lies beyond the last."""

    key, name, discrete = "table", "given table", True

    def __init__(self, places: Array, masses: Array, step: float) -> None:
        self.places, self.masses, self.step = places, masses, step

    def refusal(self, sample: Sample) -> str | None:
        return "gives masses, and the data has densities" if sample.has_densities else None

    def before(self, x: Array) -> Array:
        return x

    def log_density(self, x: Array) -> Array:
        first, last = (np.searchsorted(self.places, x + side * self.step) for side in (-0.5, 0.5))
        single = self.masses[first.clip(max=len(self.masses) - 1)]
        return np.log(
            np.where(last == first + 1, single, self.cdf(x + self.step / 2) - self.cdf(x - self.step / 2))
        )

    def cdf(self, x: Array) -> Array:
        return np.append(0, self.masses.cumsum())[np.searchsorted(self.places, x)].clip(0, 1)

    def code(self, params: Mapping[str, float]) -> str:
        places, masses = self._listed()
        return f"scipy.stats.rv_discrete(values=({places}, {masses}))"

    def freeze(self, params: Mapping[str, float]) -> Any:
        from scipy import stats

        return stats.rv_discrete(values=self._listed())

    def _listed(self) -> tuple[list[float], list[float]]:
        whole = (self.places == np.round(self.places)).all()
        places, masses = self.places.astype(int if whole else float).tolist(), self.masses.tolist()
        rest = 1 - sum(masses)
        return ([*places, places[-1] + 1], [*masses, rest]) if rest > 1e-9 else (places, masses)


class UniformLabels(ProbabilityTable):
    key = name = "uniform"

    def __init__(self, labels: int) -> None:
        super().__init__(np.arange(labels), np.full(labels, 1 / labels), 1)

    def code(self, params: Mapping[str, float]) -> str:
        return f"scipy.stats.randint(0, {len(self.places)})"


def frozen(distribution: Any, known: Mapping[str, type[Family]]) -> Family:
    """A fixed candidate, named after its family and its parameters where it tells them."""
    if hasattr(distribution, "xk") and not hasattr(distribution, "dist"):
        return ProbabilityTable(distribution.xk.astype(float), distribution.pk, 1)
    generator = getattr(distribution, "dist", None)
    key, stated = "given", {}
    if generator is not None and generator.name not in (None, "Distribution"):
        key, shapes = generator.name, generator.shapes.split(", ") if generator.shapes else []
        stated = {
            **dict(zip([*shapes, "loc", "scale"], distribution.args, strict=False)),
            **distribution.kwds,
        }
    if any(np.ndim(value) for value in stated.values()) or np.isnan(distribution.cdf(0.0)).any():
        raise InputError(f"families holds {key}({arguments(stated)}). Give each parameter one valid number.")
    name = f"fixed {known[key].name if key in known else key}" if key != "given" else "given distribution"
    stated = {parameter: np.asarray(value).item() for parameter, value in stated.items()}
    if key in ("betabinom", "logser", "zipf") and not stated.get("loc"):
        return FrozenCounts(distribution, name, stated, known[key]())
    return Frozen(distribution, key, name, stated)
