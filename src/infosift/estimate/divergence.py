"""How far the source of one sample is from the source of another."""

from collections.abc import Callable
from typing import Any

from infosift.dispatch import divergence, entropy
from infosift.dispatch.divergence import Samples
from infosift.engines import running
from infosift.estimate.interrupting import interruptible
from infosift.estimators.methods import AUTO, KNN, PLUGIN, method_named
from infosift.pipeline.observations import table_of
from infosift.pipeline.samples import two_samples
from infosift.units import unit_of

_OFFERED = (AUTO.name, PLUGIN.name, KNN.name)


@interruptible
def kl_divergence(
    x: Any, y: Any, *, method: str = "auto", bins: int | None = None, base: float | None = None
) -> float:
    """Estimate KL(X || Y) from a sample of each, of any two lengths. Missing is a value like any other.

    Args:
        x: Labels, numbers or dates. Several columns give the divergence of their joint distribution.
        y: The same columns, from the source that x is measured against.
        method: "auto" is finite and corrected for bias, but reads low where y has hardly any rows.
            For several columns it is never below that of any one.
            "plugin" is the textbook value, which is infinite if x has a value that y lacks.
            "knn" is for continuous data; it uses nearest neighbours, and leaves out incomplete rows.
        bins: How many equal-frequency bins to cut numbers into, where the method would choose.
        base: 2 for bits. The default is nats.

    >>> kl_divergence([0, 0, 1, 1], [0, 0, 0, 0], method="plugin")
    inf
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> round(kl_divergence(rng.normal(0, 1, 10_000), rng.normal(1, 1, 10_000)), 1)
    0.5
    """
    return _estimated(divergence.kl, x, y, method, bins, base)


@interruptible
def js_divergence(
    x: Any, y: Any, *, method: str = "auto", bins: int | None = None, base: float | None = None
) -> float:
    """Estimate the Jensen-Shannon divergence, from 0 to log 2. Both samples weigh the same, however long.

    The arguments are those of `kl_divergence`.

    >>> round(js_divergence(["a"] * 10, ["b"] * 30, base=2), 6)
    1.0
    """
    return _estimated(divergence.js, x, y, method, bins, base)


@interruptible
def cross_entropy(x: Any, y: Any, *, method: str = "auto", base: float | None = None) -> float:
    """Estimate H(X, Y) = H(X) + KL(X || Y): the cost of coding x with a code made for y.

    For continuous data H(X) is the differential entropy, so the result depends on the unit and can be
    negative. The arguments are those of `kl_divergence`.

    >>> cross_entropy(list("aabb"), list("abcc"), method="plugin", base=2)
    2.0
    """
    nats, chosen = unit_of(base).nats, method_named(method, _OFFERED)
    with running() as engine:
        first, second = two_samples(x, y, engine, doubt_fractions=chosen == AUTO)
        return entropy.cross_entropy(first, second, chosen, engine) / nats


def _estimated(
    measure: Callable[[Samples], float], x: Any, y: Any, method: str, bins: int | None, base: float | None
) -> float:
    nats, chosen = unit_of(base).nats, method_named(method, _OFFERED, bins)
    with running() as engine:
        first, second = two_samples(x, y, engine, doubt_fractions=method == AUTO.name)
        return measure(Samples.of(table_of(first, engine), table_of(second, engine), chosen)) / nats
