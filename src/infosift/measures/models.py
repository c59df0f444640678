"""Measures where p, q or both are models: frozen scipy distributions, or objects like them."""

import math
from functools import partial
from typing import Any

import numpy as np

from infosift.errors import InputError
from infosift.kernels.measures import CROSS_ENTROPY, JS, KL, SHORTFALL
from infosift.measures.arrays import along_axis, check_axis
from infosift.measures.closed_forms import known_divergence, known_entropy
from infosift.measures.frozen import KnownDistribution, model_of, on_one_turn
from infosift.measures.labels import Listed, listed
from infosift.measures.logs import as_log_probabilities
from infosift.measures.multivariate import between_normals, is_multivariate_normal
from infosift.measures.quadrature import total_over_outcomes
from infosift.measures.terms import listed_terms, terms_of_logs, visible
from infosift.measures.variables import is_model
from infosift.measures.weights import as_probabilities, check_rows

_MOST_TERMS = 1_000_000
_ROUNDING = 1e-13  # of the sum of a model's probabilities


def measure_models(
    measure: int, p: Any, q: Any, axis: int | None, normalize: bool | None, pointwise: bool, log: bool
) -> tuple[np.ndarray, Listed]:
    """The answer in nats, and whose labels it takes."""
    if is_multivariate_normal(p) and is_multivariate_normal(q) and not pointwise:
        return np.array(between_normals(measure, p, q)), Listed(np.empty(0))
    if is_model(p) and is_model(q):
        first = model_of("p", p)
        second = first if q is p else model_of("q", q)
        if first.discrete != second.discrete:
            raise InputError("One of p and q is discrete and the other continuous. Give two of a kind.")
        first, second = on_one_turn(first, second)
        if pointwise:
            return _terms_between(measure, first, second)
        return np.array(_between(measure, first, second)), Listed(np.empty(0))

    model_name, table_name = ("p", "q") if is_model(p) else ("q", "p")
    model, table = model_of(model_name, p if is_model(p) else q), listed(table_name, q if is_model(p) else p)
    if not model.discrete:
        raise InputError(
            f"{table_name} lists probabilities, but {model_name} is a density. Give {model_name} as the "
            "probabilities of the same bins (differences of its cdf), or use infosift.fit on the data."
        )
    logs = model.log_probability(_outcomes(table_name, table, axis))
    as_logs = partial(
        as_log_probabilities if log else _logs_of_weights,
        table_name,
        normalize=normalize,
        may_fall_short=table_name == "q",
    )
    on_rows = partial(_against_table, measure, logs, model_name == "p", normalize, pointwise)
    return along_axis(lambda rows, *_: on_rows(as_logs(rows)), table.weights, table.weights, axis), table


def _between(measure: int, p: KnownDistribution, q: KnownDistribution) -> float:
    if p.discrete and (_an_outcome(p) - _an_outcome(q)) % 1:
        return math.log(2) if measure == JS else math.inf
    if measure == JS:
        return min(total_over_outcomes(JS, p, q), math.log(2))
    divergence = 0.0 if q is p else _divergence(p, q)
    if measure == KL or divergence == math.inf:
        return divergence
    entropy = known_entropy(p)
    return divergence + (total_over_outcomes(CROSS_ENTROPY, p, p) if entropy is None else entropy)


def _divergence(p: KnownDistribution, q: KnownDistribution) -> float:
    # A discrete support can be wider than the mass: that of Poisson(0) has no end.
    certain = p.discrete and p.log_probability(np.array([p.low, p.high])).max() == 0
    # An end is loc + scale, so two that are meant to be equal can differ by rounding.
    slack = (
        0
        if p.discrete
        else 4e-16 * max((abs(end) for end in (p.low, p.high) if math.isfinite(end)), default=0)
    )
    if (p.low < q.low - slack or p.high > q.high + slack) and not certain:
        return math.inf
    known = known_divergence(p, q)
    return max(total_over_outcomes(KL, p, q) if known is None else known, 0.0)


def _an_outcome(model: KnownDistribution) -> float:
    return model.low if math.isfinite(model.low) else float(model.frozen.ppf(0.5))


def _terms_between(measure: int, p: KnownDistribution, q: KnownDistribution) -> tuple[np.ndarray, Listed]:
    models = (p, q) if measure == JS else (p,)
    if not p.discrete or any(model.high - model.low > _MOST_TERMS for model in models):
        raise InputError(
            f"pointwise=True needs at most {_MOST_TERMS:,} outcomes, and this distribution has more. "
            "List the ones that you want, as in p.pmf(range(20)), and pass normalize=False."
        )
    outcomes = np.unique(np.concatenate([np.arange(model.low, model.high + 1) for model in models]))
    terms = listed_terms(measure, visible(p.log_probability(outcomes)), q.log_probability(outcomes))
    return terms, Listed(terms, ([int(x) if x.is_integer() else x for x in outcomes.tolist()],))


def _outcomes(name: str, table: Listed, axis: int | None) -> np.ndarray:
    check_axis(axis, table.weights.ndim)
    if axis is None and table.weights.ndim > 1:
        raise InputError(f"axis is None, but against a model one axis of {name} must list its outcomes.")
    if not table.axes:
        return np.arange(table.weights.shape[axis or 0], dtype=float)
    labels = np.asarray(table.axes[axis or 0], object)
    if not all(isinstance(label, int | float | np.number | np.bool_) and label == label for label in labels):
        raise InputError(f"The labels of {name} must be numbers, since they are the outcomes of the model.")
    if len(set(labels)) < len(labels):
        raise InputError(f"{name} has a label more than once. Add up its weights first.")
    return labels.astype(float)


def _logs_of_weights(
    name: str, rows: np.ndarray, normalize: bool | None, *, may_fall_short: bool
) -> np.ndarray:
    if may_fall_short and normalize is None:
        check_rows(name, rows, None, may_fall_short=True)
        totals = rows.sum(axis=1, keepdims=True, dtype=float)
        rows = rows / np.where(1 - totals > SHORTFALL, 1, totals)
    else:
        rows = as_probabilities(name, rows, normalize)
    with np.errstate(divide="ignore"):
        return np.log(rows)


def _against_table(
    measure: int,
    logs: np.ndarray,
    model_first: bool,
    normalize: bool | None,
    pointwise: bool,
    log_rows: np.ndarray,
) -> np.ndarray:
    """The model keeps its own probabilities. What it puts on unlisted outcomes meets a 0 in the table."""
    unlisted = 1 - np.exp(logs).sum()
    unlisted = unlisted if unlisted > _ROUNDING else 0.0
    log_p, log_q = (visible(logs), log_rows) if model_first else (log_rows, logs)
    if pointwise:
        return listed_terms(measure, log_p, log_q)

    values = terms_of_logs(measure, log_p, log_q).sum(axis=1)
    if model_first and unlisted and measure != JS:
        return np.full(len(log_rows), np.inf)
    shortfall = 1 - np.exp(log_rows).sum(axis=1)
    shortfall[np.abs(shortfall) < _ROUNDING] = 0
    if measure == JS:
        return values + (unlisted + shortfall * (normalize is None)) * math.log(2) / 2
    if measure == KL:
        return values + (shortfall if model_first else unlisted - shortfall)
    return values
