"""The p-value of counts in cells, by comparison with samples drawn from the model.

Each cell's count is drawn as a Poisson of its own, from a table that every test shares. Given their total,
such counts are multinomial, so the total is projected out of the residuals like a fitted parameter.
"""

from functools import cache, lru_cache

import numpy as np
from scipy.special import gammaln

DRAWS = 999
LEAST_P = 1 / (1 + DRAWS)
_BLOCKS = 10
_WAKES_THREADS = 2**18  # multiplications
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
    rows = observed.sum()
    expected = rows * shares
    directions = [np.sqrt(shares)[None], absorbed, *[_weighted_gaps(shares, absorbed, rows)] * ordered]
    projection = np.concatenate(directions, dtype=np.float32)
    sums = _sums_of_squares(len(shares), len(absorbed), ordered)

    def test(seed: int) -> float:
        """The data is the first column of a table of residuals, and the draws are the rest."""
        both = np.empty((len(shares) + len(projection), 1 + DRAWS), np.float32)
        table, projected = both[: len(shares)], both[len(shares) :]
        if deviations is None:
            _draw_residuals(expected, seed, out=table)
        else:
            slopes = 2 / (np.sqrt(observed) + np.sqrt(expected))  # of the residuals, by the counts
            _multiply((deviations * slopes).T.astype(np.float32), _normal_draws(len(deviations), seed), table)
        table[:, 0] = residuals(observed, expected)
        _multiply(projection, table, out=projected)
        statistics = np.empty((len(sums), 1 + DRAWS), np.float32)
        _multiply(sums, np.square(both, out=both), out=statistics)
        return _share_beyond(statistics)

    first = test(0)
    in_doubt = _IN_DOUBT[0] < first < _IN_DOUBT[1]
    return float(np.mean([first, *map(test, range(1, _ROUNDS))])) if in_doubt else first


@lru_cache(512)
def _sums_of_squares(cells: int, absorbed: int, ordered: bool) -> np.ndarray:
    """Each statistic, from the squares of the residuals, of their total, of the absorbed and of the gaps."""
    before, after, gaps = [1, -1, 0, 0], [1, -1, -1, 0], [0, 0, 0, 1]
    signs = np.array([before, after, gaps] if ordered else [before, after], np.float32)
    return signs.repeat([cells, 1, absorbed, (cells - 1) * ordered], axis=1)


def _share_beyond(statistics: np.ndarray) -> float:
    """Of the columns, those whose most unusual statistic is as unusual as the first column's."""
    scores = np.cbrt(np.maximum(statistics, 0.01))  # which makes sums of squares nearly normal, so comparable
    drawn = scores[:, 1:]
    scores -= drawn.sum(axis=1, keepdims=True) / DRAWS
    scores /= np.sqrt(np.vecdot(drawn, drawn) / DRAWS)[:, None] + 0.003
    worst = scores.max(axis=0)
    return np.count_nonzero(worst >= worst[0] - 0.01) / len(worst)


def _multiply(matrix: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    """In blocks too small for BLAS to wake its threads, which costs more than the sums do."""
    blocks = 1 if matrix.size * DRAWS < _WAKES_THREADS else _BLOCKS
    table, out = (each.reshape(len(each), blocks, -1).swapaxes(0, 1) for each in (table, out))
    np.matmul(matrix, table, out=out)


def _weighted_gaps(shares: np.ndarray, absorbed: np.ndarray, rows: float) -> np.ndarray:
    """From residuals to the gaps between two cdfs after refitting, weighted as by Anderson and Darling."""
    below, above = shares.cumsum()[:-1], shares[::-1].cumsum()[-2::-1]
    weights = np.sqrt((shares[:-1] + shares[1:]) / (below * above + 0.1 / rows))
    gaps = (_running_sums(len(shares)) - below[:, None]) * np.sqrt(shares) * weights[:, None]
    return gaps - gaps.dot(absorbed.T).dot(absorbed)


def _draw_residuals(expected: np.ndarray, seed: int, out: np.ndarray) -> None:
    levels = np.rint(np.log(expected.clip(*_TABULATED)) * _LEVELS_PER_NAT).astype(int)
    ascending = np.concatenate([_poisson_residuals(level) for level in levels.tolist()])
    places = _shuffles(1 << len(levels).bit_length(), seed)[: len(levels)]
    ascending.take(places, out=out, mode="wrap")  # the default mode would fill a copy first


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
    places = np.random.default_rng(seed).permuted(np.arange(cells * DRAWS).reshape(cells, DRAWS), axis=1)
    return np.pad(places, ((0, 0), (1, 0)))  # the first column is the data's


@lru_cache(16)
def _normal_draws(terms: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((terms, 1 + DRAWS), np.float32)


@lru_cache(128)
def _running_sums(cells: int) -> np.ndarray:
    return np.tri(cells - 1, cells)
