"""Families of distributions: their definitions, their likelihood, and the test of a fit.

The names exported here build the models that scipy lacks. They load scipy.stats on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from infosift.families.users_own import own

if TYPE_CHECKING:
    from infosift.families.distributions import (
        halfnorm_l,
        lognorm_mixture,
        norm_mixture,
        with_ones,
        with_zeros,
        zi_nbinom,
        zi_poisson,
        zt_nbinom,
        zt_poisson,
    )

__all__ = [
    "halfnorm_l",
    "lognorm_mixture",
    "norm_mixture",
    "own",
    "with_ones",
    "with_zeros",
    "zi_nbinom",
    "zi_poisson",
    "zt_nbinom",
    "zt_poisson",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("infosift.families.distributions"), name)
