"""A number's trend along some columns: a broken line for each, added up and fitted by least squares.

Tables of bins follow a close relation only to the width of a bin. A trend follows it as far as it is smooth.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

_PIECES = (1, 3, 8, 20)
_ROWS_PER_TERM = 8
_MOST_TERMS = 200
"""Lines are broken only as far as this allows."""
_LEAST_GAIN = 4.0
"""Nats of all rows together, beyond one for each term, which noise seldom gives the best of the fits."""
_REACH = 2.4
"""Knots lie evenly between these normal scores of the ranks."""


class Fit(NamedTuple):
    outcome: int
    """Which form of the outcome is followed best."""
    fitted: np.ndarray
    terms: int
    share: float
    """Of the variance, on rows not seen."""


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile at each value's middle rank, so that no skew or outlier squeezes the rest."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ndtri((counts.cumsum() - counts / 2) / len(values))[places]


def best_trend(forms: Sequence[np.ndarray], flags: np.ndarray, outcomes: np.ndarray) -> Fit | None:
    """The best over the forms and the numbers of pieces, or None if chance would do as well.

    Each of the `forms` is the same columns x rows on another scale, and `outcomes` is forms x rows.
    `flags` are further columns, which are not broken.
    """
    rows, best, least = outcomes.shape[1], None, 0.0
    for basis in _bases(forms, flags):
        basis -= basis.mean(axis=1, keepdims=True)
        slopes, _, terms, _ = np.linalg.lstsq(basis @ basis.T, basis @ outcomes.T, rcond=1e-12)
        for form, (outcome, fitted) in enumerate(zip(outcomes, slopes.T @ basis, strict=True)):
            # Generalised cross-validation, in ranks so that the forms of the outcome can be compared.
            left = _unexplained(outcome, fitted) / (1 - terms / rows) ** 2
            gain = -rows / 2 * np.log(max(left, 1e-12)) - _LEAST_GAIN
            if gain > least:
                best, least = Fit(form, fitted, int(terms), 1 - left), gain + 1
    return best


def _unexplained(outcome: np.ndarray, fitted: np.ndarray) -> float:
    if np.ptp(fitted) == 0:
        return 1.0
    return 1 - np.corrcoef(normal_scores(outcome), normal_scores(fitted))[0, 1] ** 2


def _bases(forms: Sequence[np.ndarray], flags: np.ndarray) -> Iterator[np.ndarray]:
    columns, rows = forms[0].shape
    for pieces in _PIECES if columns else _PIECES[:1]:
        terms = columns * pieces + len(flags)
        if terms * _ROWS_PER_TERM > rows or terms > _MOST_TERMS * (2 if pieces == 1 else 1):
            return
        for form in forms:
            yield np.vstack([flags, *(_ramps(values, pieces) for values in form)], dtype=float)


def _ramps(values: np.ndarray, pieces: int) -> np.ndarray:
    """Each rises from 0 to 1 between two knots, and is level elsewhere."""
    shares = np.r_[0, ndtr(np.linspace(-_REACH, _REACH, pieces + 1)[1:-1]), 1]
    knots = np.unique(np.quantile(values, shares, method="nearest"))[:, None]
    return (values.clip(knots[:-1], knots[1:]) - knots[:-1]) / np.diff(knots, axis=0)
