"""A mass at 1, for shares that are sometimes the whole."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy import ndarray as Array

from infosift.families.coordinates import grid
from infosift.families.family import Family, Search
from infosift.families.sample import Sample


class WithOnes(Family):
    """`p_one` is the share of exact 1s among the values that a mass at zero does not hold."""

    holds_ones = True

    def __init__(self, base: Family) -> None:
        self.base, self.parameters = base, (*base.parameters, "p_one")
        self.key, self.name, self.contains, self.elaborate = (
            base.key,
            base.name,
            base.contains,
            base.elaborate,
        )
        self.implied, self.stated, self.given = base.implied, base.stated, base.given
        self.support = base.support[0], max(base.support[1], np.nextafter(1, 2))
        self.rows_to_show_an_end = base.rows_to_show_an_end
        self.irregular, self.kinked, self.rugged = base.irregular, base.kinked, base.rugged

    def log_density(self, x: Array, *params: Any) -> Array:
        *rest, p_one = params
        return np.where(x == 1, np.log(p_one), np.log1p(-p_one) + self.base.log_density(x, *rest))

    def cdf(self, x: Array, *params: Any) -> Array:
        *rest, p_one = params
        return (1 - p_one) * self.base.cdf(x, *rest) + p_one * (x > 1)

    def sf(self, x: Array, *params: Any) -> Array:
        *rest, p_one = params
        return (1 - p_one) * self.base.sf(x, *rest) + p_one * (x <= 1)

    def search(self, sample: Sample) -> Search:
        rest = sample.without(1)
        search, share = self.base.search(rest), 1 - rest.rows / sample.rows
        return Search(
            lambda *at: (*search.decode(*at[:-1]), np.sin(at[-1]) ** 2),
            [grid(*np.atleast_2d(start).T, np.arcsin(np.sqrt(share))) for start in search.starts],
            [(*corner, share) for corner in search.corners],
        )

    def refusal(self, sample: Sample) -> str | None:
        rest = sample.without(1)
        return self.base.refusal(rest) if len(rest.values) > 1 else "needs values between 0 and 1"

    def out_of_place(self, sample: Sample) -> str | None:
        return self.base.out_of_place(sample.without(1))

    def limit(self, *params: Any) -> str | None:
        return self.base.limit(*params[:-1])

    def successor(self, *params: Any) -> Family | None:
        successor = self.base.successor(*params[:-1])
        return successor and WithOnes(successor)

    def collapsed(self, sample: Sample, *params: Any) -> bool:
        return self.base.collapsed(sample.without(1), *params[:-1])

    def ends(self, *params: Any) -> tuple[float, float]:
        return self.base.ends(*params[:-1])

    def widened(self, sample: Sample, *params: Any) -> tuple[Any, ...]:
        return *self.base.widened(sample.without(1), *params[:-1]), params[-1]

    def code(self, params: Mapping[str, float]) -> str:
        return f"infosift.families.with_ones({self.base.code(_rest(params))}, p_one={params['p_one']!r})"

    def freeze(self, params: Mapping[str, float]) -> Any:
        from infosift.families.distributions import with_ones

        return with_ones(self.base.freeze(_rest(params)), params["p_one"])


def ends_in_ones(sample: Sample) -> bool:
    """Whether the values are shares, from 0 to 1, of which some are exactly 1."""
    x = sample.values
    shares = len(x) > 3 and x[0] >= 0 and x[-1] == 1 and not sample.has_intervals
    return bool(shares and (sample.counts[-1] > 1 or sample.step > 0))


def _rest(params: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in params.items() if name != "p_one"}
