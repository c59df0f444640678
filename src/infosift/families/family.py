"""What a family defines."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.users_own import code_for


class Search(NamedTuple):
    """Where to look for the maximum likelihood.

    Coordinates are unbounded and have no units, so that the answer cannot depend on the data's.
    """

    decode: Callable[..., tuple[Any, ...]]
    """From coordinates to parameters. It broadcasts."""
    starts: Sequence[Sequence[float] | np.ndarray]
    """A search sets out from each. Of one that is a `grid`, it takes the likeliest point."""
    corners: Sequence[tuple[float, ...]] = ()
    """Parameters that may be best, but that no smooth search reaches."""


class Family:
    """Methods take the parameters in the order of `parameters`, and broadcast over them."""

    key: str
    """scipy's name, where that tells it from the others."""
    name: str
    aliases: tuple[str, ...] = ()
    parameters: tuple[str, ...]
    implied: Mapping[str, float] = MappingProxyType({})
    """scipy's other parameters, which are never fitted."""
    stated: Mapping[str, float] = MappingProxyType({})
    """The parameters of a fixed candidate."""
    given: tuple[str, ...] = ()
    """Parameters that AIC does not charge for."""
    irregular: tuple[str, ...] = ()
    """Parameters that have no standard error, because they mark an end of the support."""
    contains: tuple[str, ...] = ()
    """The keys of the simpler families that are special cases of this one, or limits of it."""
    elaborate = False
    """Whether it can imitate many plainer families, and so must beat them by BIC too."""
    rows_to_show_an_end = np.inf
    """With fewer, it gives way to a tied family if a fitted end lies just beyond the data.

    Only families that are chosen for their ends set this: to where the true one is mostly told from the rest.
    """
    in_scipy = True
    """Otherwise `infosift.families` has a function of its key that builds it."""
    support: tuple[float, float] = (-np.inf, np.inf)
    discrete = False
    inflated = False
    """Whether a mass at zero is part of the family."""
    holds_zeros = holds_ones = False
    """Whether its density is a mass at 0, or at 1, already."""
    solved = False
    """Whether the one start is the answer already, when no row is rounded or an interval."""
    kinked = False
    """Whether the likelihood has no second derivative."""
    rugged = False
    """Whether it may have kinks and walls anywhere, so that Newton's method alone is not to be trusted."""

    log_density: Callable[..., np.ndarray]
    """The log of the density, or for a discrete family of the mass."""
    cdf: Callable[..., np.ndarray]
    search: Callable[..., Search]
    """Takes the sample, and then one value from each of `whole_ranges`."""
    limit: Callable[..., str | None] = lambda *_: None
    """The simpler family that some parameters amount to, if any."""
    successor: Callable[..., "Family | None"] = lambda *_: None
    """The family to fit in its place, where some parameters amount to one that is no candidate itself."""
    ends: Callable[..., tuple[float, float]] = lambda *_: (-np.inf, np.inf)
    """The ends of the support that the search may leave too near the data. Any other end is infinite."""
    widened: Callable[..., tuple[Any, ...]] = lambda _, sample, *params: params
    """The likeliest parameters for a sample, with the ends moved out to where future values may lie."""
    caveat: Callable[..., str | None] = lambda *_: None
    """What a sample leaves open about some parameters that were fitted to it."""
    flaw: Callable[..., str | None] = lambda *_: None
    """Why some parameters, fitted to a sample, give no distribution at all."""
    collapsed: Callable[..., bool] = lambda *_: False
    """Whether some parameters put a spike on a few of a sample's values, where likelihood has no bound."""

    def sf(self, x: np.ndarray, *params: Any) -> np.ndarray:
        return 1 - self.cdf(x, *params)

    def before(self, x: np.ndarray) -> np.ndarray:
        """Where the cdf gives the probability of less than x."""
        return np.ceil(x) - 1 if self.discrete else x

    def whole_ranges(self, sample: Sample) -> list[range]:
        """For each parameter that is a whole number, the values it may take, the most compact first."""
        return []

    def settle(self, sample: Sample, wholes: list[int]) -> tuple[list[int], str | None]:
        """The last word on the whole numbers that the search found, and a note on where they came from."""
        return wholes, None

    def refusal(self, sample: Sample) -> str | None:
        """Why the family cannot describe this sample."""
        if self.discrete and sample.uncountable:
            return sample.uncountable
        (low, high), (least, most), (lower, upper, _) = self.support, sample.stated, sample.intervals
        if least < low - sample.step / 4 or (len(upper) and upper.min() <= low):
            return "some values are negative" if least < 0 else f"some values are below {low:g}"
        if most > high + sample.step / 4 or (len(lower) and lower.max() >= high):
            return f"some values are above {high:g}"
        return None

    def out_of_place(self, sample: Sample) -> str | None:
        """Why it is not worth trying unless it is asked for."""
        return None

    def variants(self, sample: Sample) -> list["Family"]:
        """The forms of it to try on this sample, of which the best by BIC is kept."""
        return [self]

    def points(self, sample: Sample) -> Points:
        margin = 0.5 if self.discrete else 0
        return sample.points(self.support[0] - margin, self.support[1] + margin)

    @property
    def scipy_name(self) -> str:
        return self.key

    def code(self, params: Mapping[str, float]) -> str:
        if self._has_no_namesake():
            return f"{code_for(self, self.key)}.freeze(dict({arguments(params)}))"
        home = "scipy.stats" if self.in_scipy else "infosift.families"
        return f"{home}.{self.scipy_name}({arguments(params)})"

    def freeze(self, params: Mapping[str, float]) -> Any:
        from scipy import stats

        from infosift.families import distributions

        if self._has_no_namesake():
            return distributions.from_family(self, tuple(params[name] for name in self.parameters))
        return getattr(stats if self.in_scipy else distributions, self.scipy_name)(**params)

    def _has_no_namesake(self) -> bool:
        """Whether it is a user's own, and not one of scipy's."""
        if type(self).__module__.startswith("infosift."):
            return False
        return not hasattr(import_module("scipy.stats"), self.scipy_name)


def arguments(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in params.items())
