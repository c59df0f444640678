"""Whether two samples differ in how two columns depend on each other, whatever each does on its own.

That is the three-way term of a log-linear model (Bartlett 1935): without it, the odds that a row is from one
sample are a factor for its first cell times a factor for its second. Tables are cells x cells x pairs.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

_TINY = 1e-12
_SETTLED = 0.002
"""A round that takes a smaller share than this off the deviance is the last."""


class Interaction(NamedTuple):
    deviance: np.ndarray
    freedom: np.ndarray

    def p_value(self, inflation: np.ndarray | float = 1.0) -> np.ndarray:
        """What dependent rows add to the deviance lies in a few directions, which makes its tail longer.

        They are taken to be the root of all, and two moments are matched (Satterthwaite 1946).
        """
        freedom = np.maximum(self.freedom, 1)
        spread = 1 + (1 - 1 / inflation) ** 2 * (np.sqrt(freedom) - 1)
        return np.where(self.freedom > 0, chdtrc(freedom / spread, self.deviance / inflation / spread), 1.0)


def interaction(
    x: np.ndarray,
    y: np.ndarray,
    explained: np.ndarray | float = 0.0,
    inflation: np.ndarray | float = 1.0,
    most_rounds: int = 200,
) -> Interaction:
    """By iterative proportional fitting. A fit stops once its deviance is no more than expected.

    That is the part which is otherwise `explained`, and what chance gives rows of this `inflation`.

    >>> found = interaction(*np.array([[[30, 10], [10, 30]], [[10, 30], [30, 10]]])[..., None])
    >>> found.deviance.round(), found.freedom
    (array([40.]), array([1]))
    """
    x, y = _pairs_last(x), _pairs_last(y)
    shared = _in_both(x, y, axis=0) & _in_both(x, y, axis=1)
    x, total = x * shared, (x + y) * shared
    freedom, deviance = _freedom(total > 0), np.full(x.shape[2], np.inf)
    odds = np.ones(x.shape) * (x.sum(axis=(0, 1)) + _TINY) / ((total - x).sum(axis=(0, 1)) + _TINY)
    pairs, expected = np.arange(x.shape[2]), explained + inflation * (freedom + 2 * np.sqrt(2 * freedom))
    for _ in range(most_rounds):
        for axis in (0, 1, 0, 1):
            odds = _refitted(odds, x, total, axis)
        found = _deviance(x, total, odds)
        unsettled = (found > expected[pairs]) & (freedom[pairs] > 0)
        unsettled &= deviance[pairs] - found > _SETTLED * found
        deviance[pairs] = found
        if not unsettled.any():
            break
        pairs, x, total, odds = (each.compress(unsettled, axis=-1) for each in (pairs, x, total, odds))
    return Interaction(deviance, freedom)


def heterogeneity(by_fold: np.ndarray) -> np.ndarray:
    """How many times as much as by chance each relation varies among folds, which lie along a first axis."""
    rest = by_fold.sum(axis=0) - by_fold
    found = interaction(np.concatenate(by_fold, axis=2), np.concatenate(rest, axis=2), most_rounds=2)
    deviance, freedom = (each.reshape(len(by_fold), -1).sum(axis=0) for each in found)
    return np.maximum(deviance / np.maximum(freedom, 1), 1)


def information(tables: np.ndarray) -> np.ndarray:
    """The mutual information of each, less its first-order bias."""
    tables = _pairs_last(tables)
    rows, across, down = tables.sum(axis=(0, 1)), tables.sum(axis=1), tables.sum(axis=0)
    gain = xlogy(tables, tables).sum(axis=(0, 1)) + xlogy(rows, rows)
    gain -= xlogy(across, across).sum(axis=0) + xlogy(down, down).sum(axis=0)
    bias = (np.count_nonzero(across, axis=0) - 1) * (np.count_nonzero(down, axis=0) - 1) / 2
    return np.maximum(gain - bias, 0) / (rows + _TINY)


def agreement(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The cosine between their departures from independence: -1 where one is the other's reverse."""
    first, second = _departures(x), _departures(y)
    sizes = (first * first).sum(axis=(0, 1)) * (second * second).sum(axis=(0, 1))
    return (first * second).sum(axis=(0, 1)) / np.sqrt(sizes + _TINY)


def _pairs_last(tables: np.ndarray) -> np.ndarray:
    """In memory too, which indexing by pair undoes. Sums over a few cells are then several times as fast."""
    return np.ascontiguousarray(tables)


def _departures(tables: np.ndarray) -> np.ndarray:
    expected = tables.sum(axis=1, keepdims=True) * tables.sum(axis=0) / (tables.sum(axis=(0, 1)) + _TINY)
    return (tables - expected) / np.sqrt(expected + _TINY)


def _in_both(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
    """A level that one sample lacks is fitted exactly, and says nothing of the relation."""
    return (x.sum(axis, keepdims=True) > 0) & (y.sum(axis, keepdims=True) > 0)


def _refitted(odds: np.ndarray, x: np.ndarray, total: np.ndarray, axis: int) -> np.ndarray:
    """So that one margin of the fit is that of the counts."""
    seen, rows = x.sum(axis, keepdims=True), total.sum(axis, keepdims=True)
    others = (total / (1 + odds)).sum(axis, keepdims=True)
    step = (
        (seen + _TINY) * (others + _TINY) / ((np.maximum(rows - others, 0) + _TINY) * (rows - seen + _TINY))
    )
    return (odds * step).clip(_TINY, 1 / _TINY)


def _deviance(x: np.ndarray, total: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """A cell gives its deviance or its Pearson term, if that is less. Either alone is too large if thin."""
    y, fitted_y = total - x, total / (1 + odds) + _TINY
    fitted_x = fitted_y * odds
    deviance = 2 * (x * np.log(x / fitted_x + _TINY) + y * np.log(y / fitted_y + _TINY))
    pearson = (x - fitted_x) ** 2 / fitted_x + (y - fitted_y) ** 2 / fitted_y
    return (np.minimum(deviance, pearson) * (total > 0)).sum(axis=(0, 1)).clip(min=0)


def _freedom(occupied: np.ndarray) -> np.ndarray:
    """The occupied cells, less a factor for each line and column, plus one for each block of them."""
    lines, blocks = occupied.sum(axis=1) > 0, np.ones(occupied.shape[2], int)
    cells, factors = occupied.sum(axis=(0, 1)), lines.sum(axis=0) + occupied.any(axis=0).sum(axis=0)
    doubtful = np.flatnonzero(occupied.sum(axis=1).max(axis=0) < occupied.any(axis=0).sum(axis=0))
    reach = occupied[..., doubtful].transpose(2, 0, 1).astype(float)
    reach = np.linalg.matrix_power(reach @ reach.swapaxes(1, 2), len(lines)) > 0
    blocks[doubtful] = (lines[:, doubtful].T & (reach.argmax(axis=2) == np.arange(len(lines)))).sum(axis=1)
    return np.maximum(cells - factors + blocks, 0) * (cells > 0)
