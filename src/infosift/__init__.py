"""Entropy, KL divergence and mutual information on real data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from infosift.errors import InputError
from infosift.forks import guard_forks

if TYPE_CHECKING:
    from infosift import estimate
    from infosift.analyses.compare import compare
    from infosift.analyses.explain import explain
    from infosift.analyses.fit import fit
    from infosift.analyses.pairwise import pairwise
    from infosift.analyses.profile import profile
    from infosift.analyses.rank import rank
    from infosift.analyses.select import select
    from infosift.measures import (
        conditional_entropy,
        cross_entropy,
        entropy,
        information_gain,
        js_divergence,
        kl_divergence,
        mutual_information,
    )

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "compare",
    "conditional_entropy",
    "cross_entropy",
    "entropy",
    "estimate",
    "explain",
    "fit",
    "information_gain",
    "js_divergence",
    "kl_divergence",
    "mutual_information",
    "pairwise",
    "profile",
    "rank",
    "select",
]

_ANALYSES = ("compare", "explain", "fit", "pairwise", "profile", "rank", "select")


def __getattr__(name: str) -> Any:
    """Load each name on first use, so that importing the package costs nothing."""
    guard_forks()
    if name in ("estimate", "families", "sklearn"):
        return import_module(f"infosift.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'infosift' has no attribute {name!r}")
    home = f"infosift.analyses.{name}" if name in _ANALYSES else "infosift.measures"
    globals()[name] = getattr(import_module(home), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
