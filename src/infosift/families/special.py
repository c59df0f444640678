"""Special functions that keep their digits when a family runs towards a limit."""

import numpy as np
from scipy.special import betainc, betaincc, gammaln

HALF_LOG_2PI = 0.5 * np.log(2 * np.pi)
# Below this, log-gamma itself is right to 1e-13.
_MODEST = 200
# Above this, four terms of the series are.
_SERIES_FROM = 15


def stirling_error(a: np.ndarray) -> np.ndarray:
    """log gamma(a) less Stirling's (a - 1/2) log a - a + log(2 pi) / 2."""
    large = np.count_nonzero(a > _SERIES_FROM)
    if large == np.size(a):
        return _stirling_series(a)
    direct = gammaln(a) - (a - 0.5) * np.log(a) + a - HALF_LOG_2PI
    return np.where(a > _SERIES_FROM, _stirling_series(a), direct) if large else direct


def _stirling_series(a: np.ndarray) -> np.ndarray:
    square = 1 / np.square(a)
    return (1 / 12 - (1 / 360 - (1 / 1260 - square / 1680) * square) * square) / a


def log_rise(a: np.ndarray, k: np.ndarray | float) -> np.ndarray:
    """log(gamma(a + k) / gamma(a) / a^k), which falls to 0 as a grows."""
    if not np.count_nonzero(a >= _MODEST):
        return gammaln(a + k) - gammaln(a) - k * np.log(a)
    return (a + k - 0.5) * np.log1p(k / a) - k + stirling_error(a + k) - stirling_error(a)


def log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    rest = n - k + 1
    return np.where(k <= n, log_rise(rest, k) + k * np.log(rest) - gammaln(k + 1), -np.inf)


def log_below_tangent(ratio: np.ndarray) -> np.ndarray:
    """log r - (r - 1)."""
    return np.log(ratio) - (ratio - 1)


def softplus(z: np.ndarray) -> np.ndarray:
    """log(1 + exp(z)), which does not overflow."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


def beta_above(a: np.ndarray, b: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A beta's upper tail. scipy's own is far slower, and only needed where 1 - x would lose digits."""
    return betaincc(a, b, x) if np.count_nonzero(x < 1e-4) else betainc(b, a, 1 - x)
