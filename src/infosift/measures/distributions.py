"""Measures of one distribution, or between two."""

from typing import Any

import numpy as np

from infosift.kernels.measures import CROSS_ENTROPY, JS, KL
from infosift.measures.arrays import along_axis
from infosift.measures.batches import Request
from infosift.measures.labels import aligned, listed
from infosift.measures.variables import is_model, unwrapped
from infosift.measures.weights import check_normalize
from infosift.units import unit_of


def entropy(
    p: Any,
    *,
    axis: int | None = -1,
    base: float | None = None,
    normalize: bool | None = None,
    pointwise: bool = False,
    log: bool = False,
) -> Any:
    """H(p) = -sum p log p (Shannon 1948). For a continuous model it is the differential entropy.

    Args:
        p: Probabilities as a list or array, a dict or pandas Series, or a scipy distribution.
        axis: The axis that lists the outcomes; the others make a batch. None takes the array as one
            distribution, which gives the joint entropy of a table.
        base: 2 for bits. The default is nats.
        normalize: By default p must sum to 1 within 1%, and the rounding is scaled away. True takes counts
            or weights, and False uses the numbers exactly as given.
        pointwise: Return each outcome's term instead of their sum.
        log: The numbers are natural logs of probabilities. With `normalize=True` they are logits.

    >>> entropy([0.5, 0.25, 0.25], base=2)
    1.5
    >>> entropy([[8, 8], [16, 0]], base=2, normalize=True)
    array([1., 0.])
    """
    return _measure(CROSS_ENTROPY, p, p, axis, base, normalize, pointwise, log)


def cross_entropy(
    p: Any,
    q: Any,
    *,
    axis: int | None = -1,
    base: float | None = None,
    normalize: bool | None = None,
    pointwise: bool = False,
    log: bool = False,
) -> Any:
    """H(p, q) = -sum p log q: the mean cost of coding draws from p with a code made for q.

    The arguments are those of `kl_divergence`.

    >>> cross_entropy([1, 0], [0.25, 0.75], base=2)
    2.0
    """
    return _measure(CROSS_ENTROPY, p, q, axis, base, normalize, pointwise, log)


def kl_divergence(
    p: Any,
    q: Any,
    *,
    axis: int | None = -1,
    base: float | None = None,
    normalize: bool | None = None,
    pointwise: bool = False,
    log: bool = False,
) -> Any:
    """KL(p || q) = sum p log(p / q) (Kullback and Leibler 1951): what is lost by using the model q for p.

    It is infinite if q rules out an outcome that p allows. The options are those of `entropy`. Labelled
    inputs are aligned by label, and one q serves a batch of p. By default, a q that sums to less than p is
    a model with mass on unlisted outcomes, and is not stretched.

    >>> round(kl_divergence({"a": 0.9, "b": 0.1}, {"b": 0.9, "a": 0.1}), 6)
    1.75778
    >>> from scipy import stats
    >>> kl_divergence(stats.norm(1, 1), stats.norm(0, 1))
    0.5
    >>> round(kl_divergence([3, 3], [0, -1000], log=True, normalize=True), 2)
    499.31
    """
    return _measure(KL, p, q, axis, base, normalize, pointwise, log)


def js_divergence(
    p: Any,
    q: Any,
    *,
    axis: int | None = -1,
    base: float | None = None,
    normalize: bool | None = None,
    pointwise: bool = False,
    log: bool = False,
) -> Any:
    """JS(p, q) = [KL(p || m) + KL(q || m)] / 2, where m = (p + q) / 2 (Lin 1991). It is at most one bit.

    This is the divergence: scipy's `jensenshannon` is its square root. The arguments are those of
    `kl_divergence`.

    >>> js_divergence([1, 0], [0, 1], base=2)
    1.0
    """
    return _measure(JS, p, q, axis, base, normalize, pointwise, log)


def _measure(
    measure: int,
    p: Any,
    q: Any,
    axis: int | None,
    base: float | None,
    normalize: bool | None,
    pointwise: bool,
    log: bool,
) -> Any:
    nats = unit_of(base).nats
    check_normalize(normalize)
    p, q = (unwrapped("p", p),) * 2 if q is p else (unwrapped("p", p), unwrapped("q", q))
    if is_model(p) or is_model(q):
        from infosift.measures.models import measure_models

        answer, labels = measure_models(measure, p, q, axis, normalize, pointwise, log)
    else:
        first = listed("p", p)
        if q is p:
            p, q, labels = first.weights, first.weights, first
        else:
            p, q, labels = aligned(first, listed("q", q), axis, absent=-np.inf if log else 0)
        answer = along_axis(Request(measure, normalize, log, pointwise).answer, p, q, axis)
    answer /= nats
    return labels.labelled(answer, axis)
