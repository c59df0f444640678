"""Whether the vectors of independent folds have a mean other than zero."""

import math
from typing import NamedTuple

import numpy as np

from infosift.kernels.jit import lean_subroutine

_MOST_CORRELATED = 0.9
_FEWEST_INDEPENDENT = 4.0
"""With fewer, a table that has a trend could hide any shift at all."""


class Spread(NamedTuple):
    signal: float
    """The squared length of the vectors' sum."""
    noise: float
    """What that would be on average if their mean were zero."""
    freedom: float
    """In how many directions of equal size the noise would vary as much."""
    folds: float
    """How many are independent."""
    correlation: float
    """Of neighbouring folds."""


@lean_subroutine(fastmath={"reassoc", "contract"})
def _centred_products(vectors: np.ndarray, dimensions: int, folds: int, gram: np.ndarray) -> float:
    """Fill `gram` with the products of the vectors about their mean. Returns the signal."""
    signal = 0.0
    for fold in range(folds):
        for other in range(folds):
            gram[fold, other] = 0.0
    for dimension in range(dimensions):
        values, total = vectors[dimension * folds : (dimension + 1) * folds], 0.0
        for fold in range(folds):
            total += values[fold]
        signal += total * total
        for fold in range(folds):
            values[fold] -= total / folds
        for fold in range(folds):
            line, value = gram[fold], values[fold]
            for other in range(folds):
                line[other] += value * values[other]
    return signal


@lean_subroutine
def _freedom(gram: np.ndarray, folds: int, trace: float) -> float:
    """The covariance's squared trace over the trace of its square, each from pairs of different folds.

    The second comes from the U-centred products (Szekely and Rizzo 2014). Each line of `gram` adds up to
    zero, so without its diagonal it adds up to minus that entry.
    """
    squared_trace = trace_of_square = 0.0
    for fold in range(folds):
        for other in range(fold):
            first, second = gram[fold, fold] / trace, gram[other, other] / trace
            centre = 1 / ((folds - 1) * (folds - 2)) - (first + second) / (folds - 2)
            squared_trace += first * second
            trace_of_square += (gram[fold, other] / trace - centre) ** 2
    return squared_trace * (folds - 3) / ((folds - 1) * max(trace_of_square, 1e-30))


@lean_subroutine
def spread_of(
    vectors: np.ndarray, dimensions: int, folds: int, least: float, most: float, gram: np.ndarray
) -> Spread:
    """`vectors` holds each dimension's folds in turn, and is overwritten.

    The noise is at least `least`, and has at most `most` degrees of freedom.
    """
    signal, trace, lagged = _centred_products(vectors, dimensions, folds, gram), 0.0, 0.0
    for fold in range(folds):
        trace += gram[fold, fold]
        lagged += gram[fold, fold - 1] if fold else 0.0
    noise, freedom = trace * folds / (folds - 1), 1.0
    if folds > 3 and trace > 0:
        freedom = min(max(_freedom(gram, folds, trace), 1.0), max(most, 1.0))
    # The estimate of a correlation reads low by about (1 + 3r) / K (Kendall 1954).
    correlation = (lagged / trace * folds + 1) / max(folds - 3, 1) if trace > 0 else 0.0
    return Spread(
        signal, max(noise, least), freedom, float(folds), min(max(correlation, 0.0), _MOST_CORRELATED)
    )


@lean_subroutine
def with_overlap(spread: Spread) -> Spread:
    """Where only neighbouring folds are correlated, as when a person's rows fall into two blocks."""
    signal, noise, freedom, folds, r = spread
    return Spread(signal, noise * (1 + 2 * r), freedom, folds, r)


@lean_subroutine
def with_memory(spread: Spread, least: float, scale: float) -> Spread:
    """Where folds follow an autoregression of order 1, with a correlation of at least `least`.

    The noise is `scale` times what they show.
    """
    signal, noise, freedom, folds, r = spread
    r = max(r, least)
    independent = max(folds * (1 - r) / (1 + r), min(_FEWEST_INDEPENDENT, folds))
    return Spread(signal, scale * noise * (folds - 1) / (independent - 1), freedom, independent, r)


@lean_subroutine
def _beta_below(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function below its mean, by Lentz's method."""
    c, d = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction, change, step = d, 0.0, 0
    while abs(change - 1) > 1e-9 and step < 20_000:
        step += 1
        m = (step + 1) // 2
        if step % 2:
            term = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        else:
            term = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        c, d = 1 + term / c, 1 / (1 + term * d)
        change = c * d
        fraction *= change
    logarithm = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x)
    return math.exp(logarithm) * fraction / a


@lean_subroutine
def p_value(spread: Spread) -> float:
    """The tail of the F distribution. Where the signal is below the noise, that is of no interest, and 1."""
    if spread.signal <= spread.noise or spread.signal < 1e-12:
        return 1.0
    x = max((spread.folds - 1) / (spread.folds - 1 + spread.signal / max(spread.noise, 1e-12)), 1e-300)
    return _beta_below(x, spread.freedom * (spread.folds - 1) / 2, spread.freedom / 2)
