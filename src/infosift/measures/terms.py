"""Each measure's term for one outcome, from log probabilities, so that a far tail cannot underflow."""

import math

import numpy as np

from infosift.kernels.measures import CROSS_ENTROPY, JS, KL

_SERIES = [1 / math.factorial(power) for power in range(11, 1, -1)]
"""Of (exp(u) - 1 - u) / u², to the last digit for u within 0.1 of 0."""
_LOG_OF_SMALLEST = math.log(math.ulp(0))


def terms_of_logs(
    measure: int, log_p: np.ndarray, log_q: np.ndarray, log_ratios: np.ndarray | None = None
) -> np.ndarray:
    """For KL these are p log(p / q) - p + q, which add up to the same but are never negative.

    `log_ratios` are log(q / p), where they are known to more digits than the difference would have.
    """
    with np.errstate(all="ignore"):
        p = np.exp(log_p)
        if measure == CROSS_ENTROPY:
            return _cost(p, log_p, log_q)
        q, u = np.exp(log_q), log_q - log_p if log_ratios is None else log_ratios
        if measure == KL:
            terms, near = q - p + _cost(p, log_p, u), np.abs(u) < 0.1
            u = u[near]
            terms[near] = np.broadcast_to(p, near.shape)[near] * u * u * np.polyval(_SERIES, u)
            return terms
        lean = np.abs(np.tanh(u / 2))  # |p - q| / (p + q)
        close = np.log1p(-lean * lean) + 2 * lean * np.arctanh(lean)
        apart = (1 + lean) * np.log1p(lean) + np.where(lean < 1, (1 - lean) * np.log1p(-lean), 0.0)
        return np.where(p + q > 0, (p + q) / 4 * np.where(lean < 0.5, close, apart), 0.0)


def listed_terms(
    measure: int, log_p: np.ndarray, log_q: np.ndarray, log_ratios: np.ndarray | None = None
) -> np.ndarray:
    """As the formulas write them: for KL, p log(p / q)."""
    if measure in (CROSS_ENTROPY, JS):
        return terms_of_logs(measure, log_p, log_q, log_ratios)
    with np.errstate(all="ignore"):
        return _cost(np.exp(log_p), log_p, log_q - log_p if log_ratios is None else log_ratios)


def visible(log_p: np.ndarray) -> np.ndarray:
    """A model's tail ends where floats do, so that a q which has underflowed there rules nothing out."""
    return np.where(log_p < _LOG_OF_SMALLEST, -np.inf, log_p)


def _cost(p: np.ndarray, log_p: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """-p logs. Ruling out an outcome that p allows costs infinity, even if p is too small for a float."""
    costs = 0.0 - p * logs
    undefined = np.isnan(costs)
    if undefined.any():
        costs[undefined] = 0.0
        costs[undefined & (log_p > -np.inf) & (logs < 0)] = np.inf
    return costs
