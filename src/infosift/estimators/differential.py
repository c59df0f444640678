"""The entropy of a density: that of each column, less what the columns share.

Neighbours alone read high wherever the density changes much from one row to the next, as it does under skew,
strong correlation or many columns. So they get only what no steadier estimate covers.
"""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import digamma, ndtri, polygamma

from infosift.estimators.density import Density
from infosift.estimators.neighbours import MOST_COLUMNS, checked_density
from infosift.estimators.space import Space

_DEVIATIONS = 2.5
"""Standard errors by which neighbours must read lower than the steadier estimate, to be believed."""
_LOW_BY = 0.04
"""Nats for each further column: how far plain neighbours read low on heavy tails, by simulation."""
_LOW_ON_COPIES = 0.1
"""The same where values repeat, as in a bootstrap sample."""
_MOST_CENTRES = 10_000
"""Rows whose neighbours are sought. Their mean is then good to 0.006 nats."""
_MOST_PAIRED = 200_000
"""Rows, over all pairs of columns."""


def differential_entropy(points: np.ndarray) -> float:
    """Of complete rows. It is never above the sum of the columns' own."""
    density = checked_density(points)
    if points.shape[1] == 1:
        return _of_column(density)
    own = _of_each_column(points)
    if density.has_copies:
        points = np.unique(points, axis=0)
        others = _of_each_column(points)
        return own - (others - _jointly(checked_density(points), others))
    return _jointly(density, own)


def _jointly(density: Density, own: float) -> float:
    """Dependence that goes unseen raises an estimate, so the least of three stands, if it is clearly less.

    On the principal axes, a column that is nearly a sum of others stands out. Plain neighbours see clusters.
    """
    unrounded, k = density.unrounded(), density.k
    rows, dimensions = unrounded.shape
    least = own - _total_correlation(unrounded, k)

    turned, log_stretch = _on_principal_axes(unrounded)
    on_axes = sum(_by_spacings(column, k) for column in turned.T) - _total_correlation(turned, k)
    on_axes += log_stretch + density.log_scale + _by_chance(rows, dimensions)
    if least - on_axes > _noise(rows, k):
        least = on_axes
    if dimensions > MOST_COLUMNS:
        return least
    plain = density.entropy()
    return plain if least - plain > _noise(rows, k) + _LOW_BY * (dimensions - 1) else least


def _of_each_column(points: np.ndarray) -> float:
    return sum(_of_column(checked_density(column)) for column in points.T)


def _of_column(density: Density) -> float:
    """Spacings are steadier, and true on a regular grid. Only neighbours resolve many narrow peaks."""
    (values,) = density.unrounded().T
    wide, near = _by_spacings(values, density.k) + density.log_scale, density.entropy()
    return (
        near if wide - near > _noise(len(values), density.k) + _LOW_ON_COPIES * density.steps.any() else wide
    )


def _noise(rows: int, k: int) -> float:
    """The log volume out to the k-th neighbour has the variance of a log gamma. Neighbours share theirs."""
    return _DEVIATIONS * math.sqrt(2 * polygamma(1, k) / rows)


def _by_spacings(values: np.ndarray, k: int) -> float:
    """h = psi(n + 1) + mean[log(width of a row's window) - psi(rows that it spans)], exact for a uniform.

    The window has about the cube root of the rows on each side, and narrows in the tails.
    """
    rows = len(values)
    ordered, places = np.sort(values), np.arange(rows)
    reach = np.clip(np.minimum(places, places[::-1]) // 2, 1, max(k, round(rows ** (1 / 3))))
    first, last = np.maximum(places - reach, 0), np.minimum(places + reach, rows - 1)
    widths = np.maximum(ordered[last] - ordered[first], np.spacing(np.abs(ordered)))
    return float(digamma(rows + 1) + np.mean(np.log(widths) - digamma(last - first)))


def _on_principal_axes(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Also the log of the volume that a unit now stands for."""
    largest = np.abs(points).max(axis=0)  # so that squares cannot overflow
    centred = points / largest - (points / largest).mean(axis=0)
    spread = centred.std(axis=0)
    _, _, axes = np.linalg.svd(centred / spread, full_matrices=False)
    return centred / spread @ axes.T, float(np.log(largest * spread).sum())


def _total_correlation(points: np.ndarray, k: int) -> float:
    """That of a normal distribution with the same correlation of ranks, plus the distance from one."""
    rows, dimensions = points.shape
    scores = _normal_scores(points)
    variances, axes = np.linalg.eigh(np.corrcoef(scores.T))
    # Columns in just the same order are still known only to about a step of the ranks.
    variances = np.maximum(variances, 1 / rows**2)
    linear = max(-np.log(variances).sum() / 2 - _by_chance(rows, dimensions), 0.0)
    uncorrelated = scores @ (axes / np.sqrt(variances) @ axes.T)
    at_once = _from_normal(uncorrelated, k) if dimensions <= MOST_COLUMNS else 0.0
    return linear + max(at_once, _along_best_tree(uncorrelated, k) if dimensions > 2 else 0.0)


def _by_chance(rows: int, dimensions: int) -> float:
    """The mean of -log det / 2 of the correlations of independent normal columns."""
    return float(np.sum(digamma((rows - 1) / 2) - digamma((rows - 1 - np.arange(dimensions)) / 2)) / 2)


def _along_best_tree(points: np.ndarray, k: int) -> float:
    """The information of pairs that form no loop adds up to a lower bound, which more columns do not blur."""
    pairs = list(combinations(range(points.shape[1]), 2))
    if len(pairs) > math.comb(MOST_COLUMNS, 2):
        return 0.0
    scores = _normal_scores(points[:: -(-len(points) * len(pairs) // _MOST_PAIRED)])
    shared = np.zeros((points.shape[1],) * 2)
    for pair in pairs:
        shared[pair] = _from_normal(scores[:, pair], k)
    shared[shared < _noise(len(scores), k) * math.sqrt(1 + math.log(len(pairs)) / 3)] = 0
    return float(-minimum_spanning_tree(-shared).sum())


def _from_normal(points: np.ndarray, k: int) -> float:
    """KL from the standard normal, of uncorrelated columns. A normal sample gives the bias."""
    rows, dimensions = points.shape
    distance = _normal_log_volume(rows, dimensions, k) - _log_volume(points, k)
    return distance if distance > _noise(min(rows, _MOST_CENTRES), k) else 0.0


@lru_cache(maxsize=8)
def _normal_log_volume(rows: int, dimensions: int, k: int) -> float:
    """Small samples are drawn several times, so that this adds little noise."""
    random, found = np.random.default_rng(1), []
    for _ in range(min(-(-_MOST_CENTRES // rows), 20)):
        scores = _normal_scores(random.normal(size=(rows, dimensions)))
        left, _, right = np.linalg.svd(scores, full_matrices=False)
        found.append(_log_volume(left @ right * math.sqrt(rows) * scores[:, 0].std(), k))
    return float(np.mean(found))


def _log_volume(points: np.ndarray, k: int) -> float:
    space = Space(points)
    radii = space.radii(space.points[:: -(-len(points) // _MOST_CENTRES)], min(k + 1, len(points)))
    return float(points.shape[1] * np.log(radii).mean())


def _normal_scores(points: np.ndarray) -> np.ndarray:
    """Of columns without ties."""
    rows, scores = len(points), np.empty(points.shape)
    quantiles = ndtri((np.arange(rows) + 0.5) / rows)
    np.put_along_axis(scores, points.argsort(axis=0), quantiles[:, None], axis=0)
    return scores
