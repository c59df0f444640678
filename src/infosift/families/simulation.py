"""The p-value of counts in cells, by comparison with samples drawn from the model.

Each cell's count is drawn as a Poisson of its own, from a table that every test shares. Given their total,
such counts are multinomial, so the total is projected out of the residuals like a fitted parameter.
"""

from functools import cache, lru_cache, partial

import numpy as np
from scipy.special import gammaln

DRAWS = 999
LEAST_P = 1 / (1 + DRAWS)
_BLOCKS = 10
# A p-value in this range could be either side of the level by the luck of the draws, so it gets more of them.
_IN_DOUBT, _ROUNDS = (0.004, 0.022), 5

# The table has this many expected counts to each factor of e, between these two. Beyond, nothing changes.
_LEVELS_PER_NAT = 25
_TABULATED = (1e-4, 200)


def residuals(observed: np.ndarray, expected: np.ndarray | float) -> np.ndarray:
    """Signed roots of the deviance, which are nearly normal even in small cells."""
    excess = observed - expected
    deviance = observed * np.log(np.maximum(observed, 1e-5) / expected) - excess
    return np.copysign(np.sqrt(2 * np.abs(deviance)), excess)


def is_out_of_reach(nats: float, freedom: int) -> bool:
    """Whether under one draw in a million has so large an n KL, by Agrawal's (2020) bound for any n."""
    return bool(nats > freedom > 0 and nats - freedom * (1 + np.log(nats / freedom)) > np.log(1e6))


def simulated_p(
    observed: np.ndarray,
    shares: np.ndarray,
    absorbed: np.ndarray,
    ordered: bool,
    deviations: np.ndarray | None = None,
) -> float:
    """Of the most unusual statistic: the deviance before and after refitting, or Anderson and Darling's.

    `absorbed` holds, in orthonormal rows, the residuals that refitting removes. The samples are of
    independent rows, or else are random sums of the folds' `deviations`.
    """
    test = partial(_share_beyond, observed, shares, absorbed, ordered, deviations)
    first = test(0)
    return (
        float(np.mean([first, *map(test, range(1, _ROUNDS))]))
        if _IN_DOUBT[0] < first < _IN_DOUBT[1]
        else first
    )


def _share_beyond(
    observed: np.ndarray,
    shares: np.ndarray,
    absorbed: np.ndarray,
    ordered: bool,
    deviations: np.ndarray | None,
    seed: int,
) -> float:
    """The data is the first column of a table of residuals, and the draws are the rest."""
    rows, roots = observed.sum(), np.sqrt(shares)
    expected = rows * shares
    table = np.empty((len(shares), 1 + DRAWS), np.float32)
    table[:, 0] = residuals(observed, expected)
    if deviations is None:
        table[:, 1:] = _drawn_residuals(expected, seed)
    else:
        slopes = 2 / (np.sqrt(observed) + np.sqrt(expected))  # of the residuals, by the counts
        table[:, 1:] = _mapped((deviations * slopes).T, _normal_draws(len(deviations), seed))[:, 1:]

    parts = _mapped(np.vstack([roots, absorbed]), table)
    parts *= parts
    before = np.einsum("ij,ij->j", table, table) - parts[0]
    statistics = [before, before - parts[1:].sum(axis=0)]
    if ordered:
        gaps = _mapped(_weighted_gaps(shares, absorbed, rows), table)
        statistics.append(np.einsum("ij,ij->j", gaps, gaps))
    scores = np.cbrt(np.maximum(statistics, 0.01))  # which makes sums of squares nearly normal, so comparable
    scores -= scores[:, 1:].mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("ij,ij->i", scores[:, 1:], scores[:, 1:]) / DRAWS) + 0.003
    worst = (scores / spreads[:, None]).max(axis=0)
    return np.count_nonzero(worst >= worst[0] - 0.01) / len(worst)


def _mapped(matrix: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Their product, in blocks too small for BLAS to wake its threads, which costs more than the sums do."""
    product = np.empty((len(matrix), 1 + DRAWS), np.float32)
    blocks, out = (
        each.reshape(len(each), _BLOCKS, (1 + DRAWS) // _BLOCKS).swapaxes(0, 1) for each in (table, product)
    )
    np.matmul(matrix.astype(np.float32), blocks, out=out)
    return product


def _weighted_gaps(shares: np.ndarray, absorbed: np.ndarray, rows: float) -> np.ndarray:
    """From residuals to the gaps between two cdfs after refitting, weighted as by Anderson and Darling."""
    below, above = shares.cumsum()[:-1], shares[::-1].cumsum()[-2::-1]
    weights = np.sqrt((shares[:-1] + shares[1:]) / (below * above + 0.1 / rows))
    gaps = (_running_sums(len(shares)) - below[:, None]) * np.sqrt(shares) * weights[:, None]
    return gaps - gaps @ absorbed.T @ absorbed


def _drawn_residuals(expected: np.ndarray, seed: int) -> np.ndarray:
    """Cells x draws."""
    levels = np.rint(np.log(expected.clip(*_TABULATED)) * _LEVELS_PER_NAT).astype(int)
    ascending = np.concatenate([_poisson_residuals(level) for level in levels.tolist()])
    return ascending.take(_shuffles(1 << len(levels).bit_length(), seed)[: len(levels)])


@cache
def _poisson_residuals(level: int) -> np.ndarray:
    """At evenly spaced quantiles."""
    mean = np.exp(level / _LEVELS_PER_NAT)
    counts = np.arange(mean + 4 * np.sqrt(mean) + 4)
    below = np.exp(counts * np.log(mean) - mean - gammaln(counts + 1)).cumsum()
    drawn = below.searchsorted((np.arange(DRAWS) + 0.5) / DRAWS)
    return residuals(counts, mean).astype(np.float32)[drawn]


@lru_cache(16)
def _shuffles(cells: int, seed: int) -> np.ndarray:
    """For each cell, the places of its own draws among all the cells', in an order of its own."""
    return np.random.default_rng(seed).permuted(np.arange(cells * DRAWS).reshape(cells, DRAWS), axis=1)


@lru_cache(16)
def _normal_draws(terms: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((terms, 1 + DRAWS), np.float32)


@lru_cache(128)
def _running_sums(cells: int) -> np.ndarray:
    return np.tri(cells - 1, cells)
