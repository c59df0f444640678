"""A number's trend along some columns: a curve for each, added up and fitted by least squares.

Tables of bins follow a close relation only to the width of a bin. A trend follows it as far as it is smooth.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

_PIECES = (1, 5, 13, 37)
"""Of each column's spline. Straight lines are tried too."""
_DEGREE = 3
_ROWS_PER_TERM = 4
_MOST_TERMS, _MOST_SLOPES = 240, 400
_LEAST_GAIN = 4.0
"""Nats of all rows together, which noise seldom gives the best of the fits."""
_REACH = 1.8
"""Knots lie evenly between these normal scores of the ranks."""


class Trend(NamedTuple):
    outcome: np.ndarray
    """The form of it that is followed best."""
    fitted: np.ndarray
    terms: int

    @property
    def share(self) -> float:
        """Of the variance of the outcome's ranks, on rows not seen."""
        if np.ptp(self.fitted) == 0:
            return 0.0
        correlation = np.corrcoef(normal_scores(self.outcome), normal_scores(self.fitted))[0, 1]
        return 1 - self._unseen(1 - correlation**2)

    @property
    def error(self) -> float:
        """The mean square, on rows not seen."""
        return self._unseen(float(np.var(self.outcome - self.fitted)))

    @property
    def is_exact(self) -> bool:
        """Whether only the rounding of floats is left."""
        return bool(self.error < 1e-16 * np.var(self.outcome))

    def _unseen(self, error: float) -> float:
        """By generalised cross-validation (Craven and Wahba 1979)."""
        return error / (1 - self.terms / len(self.fitted)) ** 2


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile at each value's middle rank, so that no skew or outlier squeezes the rest."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ndtri((counts.cumsum() - counts / 2) / len(values))[places]


def best_trend(forms: Sequence[np.ndarray], flags: np.ndarray, outcomes: np.ndarray) -> Trend | None:
    """The best over the forms and the numbers of pieces, or None if chance would do as well.

    Each of the `forms` is the same columns x rows on another scale, and `outcomes` is forms x rows.
    `flags` are further columns, of 0 and 1.
    """
    fits = [_fits(basis, outcomes) for basis in _bases(forms, flags)]
    finalists = [min(own, key=lambda fit: fit.error) for own in zip(*fits, strict=True)]
    best = max(finalists, key=lambda fit: fit.share, default=None)
    return best if best is not None and best.share * outcomes.shape[1] / 2 > _LEAST_GAIN else None


def _fits(basis: np.ndarray, outcomes: np.ndarray) -> list[Trend]:
    basis -= basis.mean(axis=1, keepdims=True)
    slopes, _, terms, _ = np.linalg.lstsq(basis @ basis.T, basis @ outcomes.T, rcond=1e-12)
    return [Trend(*pair, int(terms)) for pair in zip(outcomes, slopes.T @ basis, strict=True)]


def _bases(forms: Sequence[np.ndarray], flags: np.ndarray) -> Iterator[np.ndarray]:
    columns, rows = forms[0].shape
    if len(flags) + columns > min(rows / _ROWS_PER_TERM, _MOST_SLOPES):
        return
    for form in forms:
        yield np.vstack([flags, form], dtype=float)
    spare = min(rows // _ROWS_PER_TERM, _MOST_TERMS) - len(flags)
    most = spare // columns - (_DEGREE - 1) if columns else 0
    for pieces in sorted({min(pieces, most) for pieces in _PIECES}) if most > 0 else ():
        for form in forms:
            yield np.vstack([flags, *(_splines(values, pieces) for values in form)], dtype=float)


def _splines(values: np.ndarray, pieces: int) -> np.ndarray:
    from scipy.interpolate import BSpline

    shares = np.r_[0, ndtr(np.linspace(-_REACH, _REACH, pieces - 1)), 1]
    knots = np.unique(np.quantile(values, shares, method="nearest"))
    if len(knots) == 1:
        return np.empty((0, len(values)))
    return BSpline.design_matrix(values, np.pad(knots, _DEGREE, mode="edge"), _DEGREE).toarray().T[1:]
