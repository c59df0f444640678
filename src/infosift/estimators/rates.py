"""95% intervals for a segment's rate or mean, where rows may be weighted or belong together."""

import numpy as np

_Z = 1.959963984540054


def wilson(shares: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's (1927) score interval.

    >>> np.round(wilson(np.array(81 / 263), np.array(263)), 4).tolist()
    [0.2553, 0.3662]
    """
    pull = _Z**2 / rows
    centre = (shares + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, shares), np.clip(centre + reach, shares, 1)


def student(means: np.ndarray, variances: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the variances about the segments' own means. NaN where there are not two rows' worth."""
    freedom = np.where(rows > 1.5, rows - 1, np.nan)
    reach = _t(freedom) * np.sqrt(variances / freedom)
    return means - reach, means + reach


def design_effect(table: np.ndarray, *, apart: bool = False) -> float:
    """How many rows of one group tell as much as an independent row about the differences between segments.

    The table is segments x folds x lines, and this is Rao and Scott's (1981) first-order correction. Folds
    are compared with the overall shares: segments that were cut to fit the rows would seem to agree. But if
    segments lie `apart` in the folds, as they may in blocks of time, each is compared with its own.
    """
    by_segment = table.sum(axis=1)
    rows, shares = by_segment.sum(axis=1), by_segment.sum(axis=0) / table.sum()
    freedom = (np.count_nonzero(rows) - 1) * (np.count_nonzero(shares) - 1)
    if freedom <= 0:
        return 1.0
    table, rows, shares = table[rows > 0][..., shares > 0], rows[rows > 0, None, None], shares[shares > 0]
    expected = table.sum(axis=1, keepdims=True) / rows if apart else shares
    residuals = table - table.sum(axis=2, keepdims=True) * expected
    sizes = table.sum(axis=(0, 2))[:, None] / table.sum()
    residuals -= sizes * residuals.sum(axis=1, keepdims=True)
    contrasts = residuals - rows / rows.sum() * residuals.sum(axis=0)
    return max(float((contrasts**2 / rows / shares).sum() / freedom), 1.0)


def rows_worth(weights: np.ndarray, sums: np.ndarray, variances: np.ndarray, most: np.ndarray) -> np.ndarray:
    """The independent rows that would fix each mean as well as its folds do (Korn and Graubard 1998).

    `weights` and `sums` are segments x folds. The answer is at most `most`, and at least a row for each fold.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = weights.astype(float)  # as whole numbers, their products would overflow
        total = weights.sum(axis=1, keepdims=True)
        folds = 1 / ((weights / total) ** 2).sum(axis=1)
        residuals = (sums - weights * sums.sum(axis=1, keepdims=True) / total) / total
        between = (residuals**2).sum(axis=1) * folds / (folds - 1)
        rows = variances / between * (_Z / _t(folds - 1)) ** 2
    return np.fmin(np.fmax(np.where(variances > 0, rows, np.nan), folds), most)


def _t(freedom: np.ndarray) -> np.ndarray:
    from scipy.special import stdtrit

    return stdtrit(freedom, 0.975)
