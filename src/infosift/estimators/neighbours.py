"""Information from the distances between observations, with no bins.

Inputs are complete: n values, or n rows of d columns. Each column is rescaled, so units do not matter, and
ties are settled as in `ties`, so the same rows always give the same answer.
"""

from functools import lru_cache

import numpy as np
from scipy.special import digamma, entr

from infosift.errors import InputError
from infosift.estimators.density import Axis, Density, along, log_density
from infosift.estimators.space import K, Space, neighbour_radii, rounding
from infosift.estimators.ties import mean_digamma_of_rank, mean_log_volume, rim_of

MOST_COLUMNS = 20
"""Beyond this all points are about equally far apart, and finding the nearest takes quadratic time."""

_BINNED = 'use method="auto"'
_DISCRETE = "use estimate.entropy"


def class_information(x: np.ndarray, classes: np.ndarray) -> float:
    """I(X; C) = psi(n) + mean[psi(k) - psi(n_class) - psi(m)] (Ross 2014), from 0 to the entropy of C.

    m is the rank, among all rows, of a row's k-th neighbour in its own class. Lone rows are left out.
    """
    points = _standardised(_checked(x, remedy=_BINNED))
    sizes = np.bincount(classes)
    ceiling = entr(sizes / len(classes)).sum()
    if ceiling == 0 or points.shape[1] == 0:
        return 0.0
    if 2 * np.count_nonzero(sizes == 1) > len(classes):
        raise InputError(f"Most classes have a single row, which has no neighbour in its class: {_BINNED}.")

    by_class = points[np.argsort(classes.astype(np.min_scalar_type(len(sizes))), kind="stable")]
    balls = [_own_balls(members) for members in np.split(by_class, np.cumsum(sizes)[:-1]) if len(members) > 1]
    centres, radii, slack, inside, with_rim = map(np.concatenate, zip(*balls, strict=True))
    sizes = sizes[sizes > 1]
    k = np.minimum(sizes - 1, K)
    psi = _digammas(len(points))

    all_inside, all_with_rim = Space(centres).counts(centres, radii, slack)
    ranks = psi[all_inside]
    tied = np.flatnonzero((all_with_rim - all_inside > 1) | (all_inside == 0))
    k_tied = np.repeat(k, sizes)[tied]
    rim = rim_of(k_tied, inside[tied], with_rim[tied])
    ranks[tied] = mean_digamma_of_rank(k_tied, all_inside[tied], all_with_rim[tied], rim)
    estimate = psi[len(centres)] + np.average(psi[k] - psi[sizes], weights=sizes) - ranks.mean()
    return float(np.clip(estimate, 0, ceiling))


def numeric_information(
    x: np.ndarray, y: np.ndarray, given: np.ndarray | None = None, strata: np.ndarray | None = None
) -> float:
    """I(X; Y | Z) = psi(k) - mean[psi(n_xz) + psi(n_yz) - psi(n_z)], and at least 0.

    Each n counts the rows that are nearer, in those columns, than the k-th neighbour is in all columns.
    This is Frenzel and Pompe (2007), and without Z the first estimator of Kraskov et al. (2004).
    `strata` are codes that are part of Z: neighbours never cross them, and too small a one tells nothing.
    """
    parts = [_standardised(_checked(part, remedy=_BINNED)) for part in (x, y, given) if part is not None]
    x_end, y_end, *_ = np.cumsum([part.shape[1] for part in parts])
    if x_end in (0, y_end):
        return 0.0
    points = np.hstack(parts)
    points, radii = neighbour_radii(
        _checked(points if strata is None else _apart(points, strata), remedy=_BINNED)
    )
    slack = rounding(points, radii)
    psi = _digammas(len(points))

    # Volumes are on the scale of independence, where the share of a box is the product of its margins'.
    log_inside, log_with_rim = np.zeros((2, len(points)))
    x, y, z = np.split(points, [x_end, y_end], axis=1)
    for sign, margin in ((1, np.hstack([x, z])), (1, np.hstack([y, z])), (-1, z)):
        if margin.shape[1] == 0:
            log_inside -= psi[-1]
            log_with_rim -= psi[-1]
            continue
        inside, with_rim = Space(margin).counts(margin, radii, slack)
        log_inside += sign * psi[inside]
        # The k-th neighbour itself is on the rim, and is never counted.
        log_with_rim += sign * psi[with_rim - ((with_rim > inside) & (inside > 0))]

    log_inside[radii <= slack] = -np.inf
    tied = np.flatnonzero(log_inside != log_with_rim)
    if len(tied):
        rim = rim_of(K, *Space(points).counts(points[tied], radii[tied], slack[tied]))
        log_inside[tied] = mean_log_volume(log_inside[tied], log_with_rim[tied], rim)
    return max(float(psi[K] - log_inside.mean()), 0.0) * (len(points) / len(parts[0]))


def differential_entropy(x: np.ndarray) -> float:
    """h(X) = psi(n) - psi(k) + mean log(volume out to the k-th neighbour) (Kozachenko and Leonenko 1987)."""
    return checked_density(_checked(x, remedy=_DISCRETE)).entropy()


def checked_density(x: np.ndarray) -> Density:
    """Of any number of columns. Rows that have no density are refused."""
    points = _finite(x, remedy=_DISCRETE)
    axes = list(map(Axis.of, points.T))
    for axis in axes:
        _check_no_mass(axis)
    placed = along(axes, Axis.placed, points)
    if len(axes) > 1:
        _check_full_rank(placed)
    return Density.of(axes, placed)


def divergence(x: np.ndarray, y: np.ndarray) -> float:
    """KL(X || Y) = the mean, over the rows of x, of log(density of x / density of y), and at least 0.

    Each density comes from the k-th neighbour in that sample (Wang, Kulkarni and Verdu 2009).
    """
    return max(log_density_ratio(x, y), 0.0)


def log_density_ratio(x: np.ndarray, y: np.ndarray) -> float:
    """The same, but free to fall below 0, so that a sum of them is not biased."""
    x, y = _checked(x, remedy=_BINNED), _checked(y, remedy=_BINNED)
    if x.shape[1] != y.shape[1]:
        raise InputError(f"x has {x.shape[1]} columns and y has {y.shape[1]}. Give the same columns in both.")
    pooled = np.vstack([x, y])
    pooled = pooled[:, pooled.min(axis=0) < pooled.max(axis=0)]
    if pooled.shape[1] == 0:
        return 0.0
    axes = list(map(Axis.of, pooled.T))
    pooled = along(axes, Axis.placed, pooled)
    own, other = Space(pooled[: len(x)]), Space(pooled[len(x) :])
    steps = along(axes, Axis.steps, own.points)
    ratios = log_density(own, own.points, steps, K) - log_density(other, own.points, steps, K)
    return float(ratios.mean())


def _apart(points: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """The rows of the strata that have enough, with one more axis that keeps those far from each other."""
    kept = np.bincount(strata)[strata] > K
    if kept.mean() < 0.5:
        raise InputError(
            f"The labels of given leave most rows in groups of {K} or fewer, too few for nearest neighbours. "
            "Give fewer labels, or pass bins=."
        )
    return np.column_stack([points, strata * (2 * np.ptp(points, axis=0).max())])[kept]


def _own_balls(members: np.ndarray) -> tuple[np.ndarray, ...]:
    space = Space(members)
    radii = space.radii(space.points, min(K + 1, len(members)))
    slack = rounding(space.points, radii)
    return space.points, radii, slack, *space.counts(space.points, radii, slack)


def _check_no_mass(axis: Axis) -> None:
    """Rounding repeats many values. One or two that tower over the rest are masses, and have no density."""
    top = axis.counts.argmax()
    count, share = axis.counts[top], axis.counts[top] / axis.counts.sum()
    if count > K and (share > 1 / 3 or (share > 0.02 and count > max(5 * np.sort(axis.counts)[-3:][0], 10))):
        raise InputError(
            f"{share:.0%} of x is exactly {axis.values[top] * axis.scale:g}, so it has no density and no "
            "differential entropy. Use estimate.entropy for discrete values, or leave that value out."
        )


def _check_full_rank(points: np.ndarray) -> None:
    """Each row is scaled too, or a few huge values would pass for all that there is."""
    rows, columns = points.shape
    if rows <= columns:
        raise InputError(f"x has {rows} complete rows, too few for a density in {columns} columns.")
    offsets = np.column_stack([points - np.median(points, axis=0), np.ones(rows)])
    if np.linalg.matrix_rank(offsets / np.abs(offsets).max(axis=1, keepdims=True), rtol=1e-10) <= columns:
        raise InputError(
            "A column of x is a linear function of the others, so x has no density. Leave it out."
        )


def _checked(values: np.ndarray, remedy: str) -> np.ndarray:
    points = _finite(values, remedy)
    if points.shape[1] > MOST_COLUMNS:
        raise InputError(
            f"Neighbours mean little in {points.shape[1]} dimensions: give at most {MOST_COLUMNS} columns."
        )
    return points


def _finite(values: np.ndarray, remedy: str) -> np.ndarray:
    points = np.asarray(values, float)
    points = points[:, None] if points.ndim == 1 else points
    if len(points) <= K:
        raise InputError(f"Nearest neighbours need at least {K + 1} rows, but found {len(points)}: {remedy}.")
    if not np.isfinite(points).all():
        raise InputError(
            f"Nearest neighbours need finite numbers, but found infinity: drop those rows, or {remedy}."
        )
    return points


def _standardised(points: np.ndarray) -> np.ndarray:
    """The columns that vary, each over its standard deviation."""
    low, high = points.min(axis=0), points.max(axis=0)
    varying = low < high
    points = points[:, varying] / np.maximum(-low, high)[varying]  # so that squares cannot overflow
    return points / points.std(axis=0)


@lru_cache(maxsize=1)
def _digammas(rows: int) -> np.ndarray:
    """psi(0 ... rows), for all the columns of a table. The first is a placeholder."""
    return digamma(np.maximum(np.arange(rows + 1), 1))
