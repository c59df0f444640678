"""The entropy of the source that some observations came from."""

from typing import Any

import numpy as np

from infosift.engines import running
from infosift.errors import InputError, check_choice, check_whole
from infosift.estimate.interrupting import interruptible
from infosift.estimators.entropy import ENTROPY_METHODS
from infosift.estimators.methods import METHODS
from infosift.pipeline.distinct import row_frequencies
from infosift.pipeline.observations import as_points, observed
from infosift.pipeline.outcomes import checked_counts, checked_outcomes
from infosift.units import unit_of


@interruptible
def entropy(
    x: Any = None,
    *,
    method: str = "auto",
    counts: Any = None,
    outcomes: int | None = None,
    base: float | None = None,
) -> float:
    """Estimate the entropy of discrete observations. Missing is a value like any other.

    Args:
        x: Labels or discrete numbers. Several columns give their joint entropy. A dict from outcome to
            count, or the result of pandas' `value_counts()`, stands for its observations.
        method: "auto" corrects for the outcomes that a sample misses, and "plugin" is the textbook value.
            The others are "miller_madow", "chao_shen", "chao_wang_jost", "shrinkage" and "nsb".
        counts: How many observations each row of x stands for, as a sequence or a column's name.
            Without x, how often each outcome was seen.
        outcomes: How many outcomes are possible, seen or not.
        base: 2 for bits. The default is nats.

    >>> entropy(["a", "b", "a", None], method="plugin", base=2)
    1.5
    >>> round(entropy(counts=[4, 2, 3, 0, 2, 4, 0, 0, 2, 1, 1], method="chao_shen"), 6)
    2.201137
    """
    nats = unit_of(base).nats
    check_choice("method", method, ENTROPY_METHODS)
    check_whole("outcomes", outcomes, 1, 10**100)
    if x is not None:
        columns, weights = checked_outcomes(x, counts, method, discrete=outcomes is not None)
        if len(columns) > 1 and method == "auto" and outcomes is None:
            from infosift.dispatch.several.entropy import joint_entropy

            return joint_entropy(columns, weights) / nats + 0.0
        seen = row_frequencies(columns, weights)
    elif counts is not None:
        listed = checked_counts(counts, method)
        seen = np.sort(listed[listed > 0])
        if outcomes is None and method != "auto" and len(seen) < len(listed):
            outcomes = len(listed)
    else:
        raise InputError("There is nothing to estimate from. Give the observations as x, or their counts=.")
    if outcomes is not None and outcomes < len(seen):
        raise InputError(f"outcomes is {outcomes:,}, but {len(seen):,} were seen. Missing counts as one.")
    return ENTROPY_METHODS[method](seen, outcomes) / nats + 0.0


@interruptible
def differential_entropy(x: Any, *, method: str = "auto", base: float | None = None) -> float:
    """Estimate the entropy of a density. Rows with a missing value are left out.

    It depends on the unit, and can be negative: doubling a column adds log 2.

    Args:
        x: Numbers, or dates, which count in seconds. Several columns give their joint entropy.
        method: "auto" adds up the columns' own entropies, and takes off what they share.
            "knn" is the nearest-neighbour formula alone, which reads high on several skewed columns.
        base: 2 for bits. The default is nats.

    >>> round(differential_entropy(np.random.default_rng(0).uniform(0, 8, 10_000), base=2), 1)
    3.0
    """
    from infosift.dispatch.entropy import differential_entropy as estimated

    nats = unit_of(base).nats
    check_choice("method", method, ("auto", "knn"))
    with running() as engine:
        (columns,) = observed(engine, x=x)
    points = as_points("x", columns, "Use estimate.entropy for discrete values.")
    return estimated(points[~np.isnan(points).any(axis=1)], METHODS[method]) / nats
