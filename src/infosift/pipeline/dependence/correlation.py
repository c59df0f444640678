"""Tests of whether rows that lie near each other are alike. Scores are columns x rows."""

import numpy as np
from numpy.typing import ArrayLike

from infosift.pipeline.dependence.sorting import Stretches

LEAST_CORRELATION = 0.03


def even_starts(rows: int, pieces: int) -> np.ndarray:
    return np.arange(pieces) * rows // pieces


def stretch_means(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.add.reduceat(scores, starts, axis=1) / np.diff(starts, append=scores.shape[1])


def neighbours_agree(scores: np.ndarray, neighbours: np.ndarray, sure: float) -> np.ndarray:
    pairs, products = int(np.count_nonzero(neighbours)), scores[:, :-1] * scores[:, 1:]
    products *= neighbours
    return are_correlated(products, -pairs / scores.shape[1], sure**2 * pairs, LEAST_CORRELATION * pairs)


def agree_within(
    scores: np.ndarray,
    neighbours: np.ndarray,
    sure: float,
    stretches: Stretches,
    least: float = LEAST_CORRELATION,
) -> np.ndarray:
    """The same for the residuals from each stretch's mean and slope. All stretches that vary count alike."""
    starts, sloping, key = stretches
    sizes = np.diff(starts, append=scores.shape[1])

    def summed(values: np.ndarray) -> np.ndarray:
        """Each row gets its stretch's sum."""
        return np.add.reduceat(values, starts, axis=-1).repeat(sizes, axis=-1)

    size = sizes.repeat(sizes)
    along = np.arange(len(size)) if key is None else key
    slope = (along - summed(along) / size) * sloping
    slope /= np.sqrt(summed(slope * slope) + 1e-12)
    residuals = scores - summed(scores) / size - summed(scores * slope) * slope
    variance = summed(residuals * residuals) / np.maximum(size - 1 - sloping, 1)
    varies = (variance > 1e-12) & (size > 2 + sloping)
    residuals *= varies / np.sqrt(variance + 1e-24)

    pairs = neighbours & varies[:, 1:]
    pairs[:, starts[1:] - 1] = False
    expected, count = -(pairs @ (1 / size[1:] + slope[:-1] * slope[1:])), np.count_nonzero(pairs, axis=1)
    products = residuals[:, :-1] * residuals[:, 1:] * pairs
    return are_correlated(products, expected, sure**2 * (count + expected), least * count)


def are_correlated(
    products: np.ndarray, expected: ArrayLike, doubt: ArrayLike, least: ArrayLike
) -> np.ndarray:
    """Whether each line's products add up to more than expected, by over the root of `doubt`.

    The excess must pass `least` too, and must not rest on a few coincidences of rare values.
    """
    excess = products.sum(axis=1) - expected
    luck = np.maximum(doubt, 4 * np.einsum("ij,ij->i", products, products))
    return (excess > np.asarray(least) + 1e-9) & (excess * excess > luck)


def windows_differ(scores: np.ndarray, starts: np.ndarray, sure: float) -> np.ndarray:
    """A slow drift, by the chi-square of the windows' means in Wilson and Hilferty's (1931) normal form."""
    freedom = len(starts) - 1
    if freedom < 2:
        return np.zeros(len(scores), bool)
    squares = np.add.reduceat(scores, starts, axis=1) ** 2 @ (1 / np.diff(starts, append=scores.shape[1]))
    spread = 2 / (9 * freedom)
    return squares > freedom * (1 - spread + (sure + 0.5) * spread**0.5) ** 3


def go_one_way(scores: np.ndarray, starts: np.ndarray, slack: float = 0.1) -> np.ndarray:
    """The means of the stretches that begin at `starts` are nearly in order, and differ beyond rounding."""
    means = stretch_means(scores, starts)
    ascending = np.sort(means)
    misfit = np.minimum(*(((means - each) ** 2).sum(axis=1) for each in (ascending, ascending[:, ::-1])))
    return misfit + 1e-12 < slack * (means * means).sum(axis=1)
