"""How far the source of one sample is from the source of another."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from infosift.errors import InputError, check_choice
from infosift.estimate.interrupting import interruptible
from infosift.estimate.observations import are_probabilities, is_continuous, is_rounded, joint_counts
from infosift.estimate.points import normal_scores
from infosift.estimate.samples import Samples
from infosift.estimators import divergence, neighbours
from infosift.estimators.entropy import ENTROPY_METHODS
from infosift.estimators.methods import check_takes_bins
from infosift.pipeline.value_counts import refuse_value_counts
from infosift.table.cells import is_frequency_table
from infosift.units import unit_of

METHODS = ("auto", "plugin", "knn")
_MOST_MATCHES = 10
_EXACT = "use an exact measure, such as infosift.kl_divergence(x, y, normalize=True)"


@interruptible
def kl_divergence(
    x: Any, y: Any, *, method: str = "auto", bins: int | None = None, base: float | None = None
) -> float:
    """Estimate KL(X || Y) from a sample of each, of any two lengths. Missing is a value like any other.

    Args:
        x: Labels, numbers or dates. Several columns give the divergence of their joint distribution.
        y: The same columns, from the source that x is measured against.
        method: "auto" is finite and corrected for bias, but reads low where y has hardly any rows.
            "plugin" is the textbook value, which is infinite if x has a value that y lacks.
            "knn" is for continuous data; it uses nearest neighbours, and leaves out incomplete rows.
        bins: How many equal-frequency bins to cut numbers into, where the method would choose.
        base: 2 for bits. The default is nats.

    >>> kl_divergence([0, 0, 1, 1], [0, 0, 0, 0], method="plugin")
    inf
    >>> rng = np.random.default_rng(0)
    >>> round(kl_divergence(rng.normal(0, 1, 10_000), rng.normal(1, 1, 10_000)), 1)
    0.5
    """
    nats = unit_of(base).nats
    return _kl(_samples(x, y, method, bins), method, bins) / nats


@interruptible
def js_divergence(
    x: Any, y: Any, *, method: str = "auto", bins: int | None = None, base: float | None = None
) -> float:
    """Estimate the Jensen-Shannon divergence, from 0 to log 2. Both samples weigh the same, however long.

    The arguments are those of `kl_divergence`.

    >>> round(js_divergence(["a"] * 10, ["b"] * 30, base=2), 6)
    1.0
    """
    nats, samples = unit_of(base).nats, _samples(x, y, method, bins)
    if _by_neighbours(samples, method, bins):
        return _neighbours_js(*samples.points(), by_rank=method == "auto") / nats
    estimator = divergence.js if method == "auto" else divergence.plugin_js
    return float(estimator(samples.counts(method, bins))[0]) / nats


@interruptible
def cross_entropy(x: Any, y: Any, *, method: str = "auto", base: float | None = None) -> float:
    """Estimate H(X, Y) = H(X) + KL(X || Y): the cost of coding x with a code made for y.

    For continuous data H(X) is the differential entropy, so the result depends on the unit and can be
    negative. The arguments are those of `kl_divergence`.

    >>> cross_entropy(list("aabb"), list("abcc"), method="plugin", base=2)
    2.0
    """
    nats, samples = unit_of(base).nats, _samples(x, y, method, None)
    continuous = list(map(is_continuous, samples.pooled))
    if method == "auto":
        # Rounded values look discrete once there are enough of them, and more rows must not change the scale.
        measured = [
            smooth or is_rounded(each) for smooth, each in zip(continuous, samples.pooled, strict=True)
        ]
        continuous = measured if all(measured) else continuous
    if method != "knn" and not any(continuous):
        entropy = ENTROPY_METHODS[method](joint_counts(samples.sides[0]), None)
        return (entropy + _kl(samples, method, None)) / nats
    if method == "plugin":
        raise InputError(
            'x and y look continuous, so method="plugin" would only measure rounding. Use method="auto".'
        )
    if method == "auto" and not all(continuous):
        raise InputError(
            "x and y mix continuous and discrete columns, whose entropies are on different scales. "
            "Use estimate.kl_divergence, which takes both."
        )
    complete = samples.points()
    return (neighbours.differential_entropy(complete[0]) + _kl(Samples.of(*complete), method, None)) / nats


def _samples(x: Any, y: Any, method: str, bins: int | None) -> Samples:
    check_choice("method", method, METHODS)
    check_takes_bins(method, bins)
    for argument, sample in (("x", x), ("y", y)):
        refuse_value_counts(argument, sample, "pass the values that were counted")
        if is_frequency_table(sample):
            raise InputError(
                f"{argument} is a dict of counts. Pass the values that were counted, or {_EXACT}."
            )
    samples = Samples.of(x, y)
    if method == "auto" and all(map(are_probabilities, samples.sides)):
        raise InputError(f"x and y each sum to 1, as probabilities do. Pass observations, or {_EXACT}.")
    return samples


def _by_neighbours(samples: Samples, method: str, bins: int | None) -> bool:
    """A grid over several numbers is either coarse or empty."""
    return method == "knn" or (method == "auto" and bins is None and samples.fill_a_space())


def _kl(samples: Samples, method: str, bins: int | None) -> float:
    if _by_neighbours(samples, method, bins):
        return neighbours.divergence(*samples.points())
    counts = samples.counts(method, bins)
    return float((divergence.kl(counts).value if method == "auto" else divergence.plugin_kl(counts))[0])


def _neighbours_js(x: np.ndarray, y: np.ndarray, *, by_rank: bool) -> float:
    """JS is the information in a row about which of two equally large samples it is from.

    So the smaller sample meets several parts of the larger in turn. The parts do not depend on row order.
    """
    if by_rank:
        x, y = np.split(np.apply_along_axis(normal_scores, 0, np.vstack([x, y])), [len(x)])
    few, many = sorted((x, y), key=len)
    many = np.random.default_rng(0).permutation(many[np.lexsort(many.T)])
    parts = np.split(many, len(few) * np.arange(1, min(len(many) // len(few), _MOST_MATCHES) + 1))[:-1]
    sides = np.repeat([0, 1], len(few))
    found = [neighbours.class_information(np.vstack([few, part]), sides) for part in parts]
    return min(float(np.mean(found)), math.log(2))
