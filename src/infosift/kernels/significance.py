"""How often shuffling would give as much information as a table has."""

import math

import numpy as np

from infosift.kernels.information import ROUNDING, Totals
from infosift.kernels.jit import lean_subroutine

_LARGEST_STEP = 6.0


@lean_subroutine
def _gamma_tail(shape: float, x: float) -> float:
    """The regularised upper incomplete gamma function, to about nine digits."""
    front = math.exp(shape * math.log(x) - x - math.lgamma(shape))
    if x < shape + 1:
        term = total = 1 / shape
        while term > 1e-10 * total:
            shape += 1
            term *= x / shape
            total += term
        return max(1 - front * total, 0.0)
    # Legendre's continued fraction, by Lentz's method.
    b = x + 1 - shape
    c, d, fraction, step, change = np.inf, 1 / b, 1 / b, 0, 0.0
    while abs(change - 1) > 1e-10:
        step, b = step + 1, b + 2
        a = step * (shape - step)
        c, d = b + a / c, 1 / (b + a * d)
        change = c * d
        fraction *= change
    return front * fraction


@lean_subroutine
def p_value(totals: Totals) -> float:
    """The tail of a gamma with the shuffling mean and variance, never below the table's own probability.

    In a sparse table most of the mean is the floor, and what varies is a Poisson count of coincidences.
    A gamma from zero would be far too sure of them. So it starts where its skew is that count's, and
    half of one coincidence is taken off for continuity. Both changes vanish as the cells fill.
    """
    gain, chance, variance, floor, linear, log_probability, _, _ = totals
    if gain <= 0 or variance <= ROUNDING * chance:
        return 1.0
    coincidence = min((variance - linear) / max(chance - floor, ROUNDING * chance), _LARGEST_STEP)
    scale = max(variance / chance, coincidence / 2)
    above_start = gain - chance + variance / scale - math.log(2.0) * floor / chance
    tail = _gamma_tail(variance / (scale * scale), above_start / scale) if above_start > 0 else 1.0
    return min(max(tail, math.exp(log_probability)), 1.0)
