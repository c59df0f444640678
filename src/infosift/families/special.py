"""Log-gamma arithmetic that keeps its digits when a family runs towards a limit."""

import numpy as np
from scipy.special import gammaln

HALF_LOG_2PI = 0.5 * np.log(2 * np.pi)
# Below this, log-gamma itself is right to 1e-13.
_MODEST = 200


def stirling_error(a: np.ndarray) -> np.ndarray:
    """log gamma(a) less Stirling's (a - 1/2) log a - a + log(2 pi) / 2."""
    square = 1 / np.square(a)
    series = (1 / 12 - (1 / 360 - (1 / 1260 - square / 1680) * square) * square) / a
    return np.where(a > 15, series, gammaln(a) - (a - 0.5) * np.log(a) + a - HALF_LOG_2PI)


def log_rise(a: np.ndarray, k: np.ndarray | float) -> np.ndarray:
    """log(gamma(a + k) / gamma(a) / a^k), which falls to 0 as a grows."""
    if np.max(a, initial=0) < _MODEST:
        return gammaln(a + k) - gammaln(a) - k * np.log(a)
    return (a + k - 0.5) * np.log1p(k / a) - k + stirling_error(a + k) - stirling_error(a)


def log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    return np.where(k <= n, log_rise(n - k + 1, k) + k * np.log(n - k + 1) - gammaln(k + 1), -np.inf)


def log_below_tangent(ratio: np.ndarray) -> np.ndarray:
    """log r - (r - 1)."""
    return np.log(ratio) - (ratio - 1)


def softplus(z: np.ndarray) -> np.ndarray:
    """log(1 + exp(z)), which does not overflow."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
