"""The beta-binomial's cdf by quadrature, for trials that are too many to sum over."""

import numpy as np
from numpy import ndarray as Array
from scipy.special import betainc, expit

# On the scale of log odds a beta's tails are exponential, so the nodes spread out towards them.
_NODES = np.sinh(np.linspace(-4.2, 4.2, 57))


def beta_binomial_cdf(k: Array, n: Array, a: Array, b: Array) -> Array:
    """At most k successes means that p is below the (k + 1)th of n uniform draws, which is a beta too.

    The mean is taken over the narrower of the two, across which the other's cdf is smooth.
    """
    k = np.clip(k, 0, n - 1)
    first, rest, a, b = np.broadcast_arrays(k + 1, n - k, a, b)
    by_draws = 1 / first + 1 / rest < 1 / a + 1 / b
    narrow, wide = (np.where(side, [first, rest], [a, b])[..., None] for side in (by_draws, ~by_draws))
    odds = np.log(narrow[0] / narrow[1]) + np.sqrt(1 / narrow[0] + 1 / narrow[1]) * _NODES
    logs = -narrow[0] * np.logaddexp(0, -odds) - narrow[1] * np.logaddexp(0, odds)
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True)) * np.hypot(1, _NODES)
    below = (weights * betainc(*wide, expit(odds))).sum(axis=-1) / weights.sum(axis=-1)
    return np.where(by_draws, below, 1 - below)
