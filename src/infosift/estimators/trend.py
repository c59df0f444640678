"""A number's trend along some columns: a curve for each, added up and fitted by least squares.

Tables of bins follow a close relation only to the width of a bin. A trend follows it as far as it is smooth.
A sum may hold between the values or between their ranks, so each side is tried in both forms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from infosift.estimators.ranks import Ranked, normal_scores

SCORES, VALUES = FORMS = range(2)

_PIECES = (1, 5, 13, 37)
"""Of each column's spline. Straight lines are tried too."""
_DEGREE = 3
_ROWS_PER_TERM = 4
_MOST_TERMS, _MOST_SLOPES = 240, 400
_LEAST_GAIN = 4.0
"""Nats of all rows together, which noise seldom gives the best of the fits."""
_REACH = 1.8
"""Knots lie evenly between these normal scores of the ranks."""
_NEGLIGIBLE, _FAR = 1e-100, 1e6
"""Of a column's half range. Beyond these, dividing and squaring could overflow."""


class Scale(NamedTuple):
    """Both forms of a column, as a sample shows them. A missing value is 0, in the middle."""

    distinct: np.ndarray
    scores: np.ndarray
    middle: float
    reach: float
    """From the middle to the farthest finite value. Both are of halves, which cannot overflow."""

    @staticmethod
    def of(sample: np.ndarray) -> Scale:
        present, halves = sample[~np.isnan(sample)], sample[np.isfinite(sample)] / 2
        ranked = Ranked.of(present if len(present) else np.zeros(1))
        middle = float(np.median(halves)) if len(halves) else 0.0
        reach = float(np.abs(halves - middle).max(initial=0)) or 1
        return Scale(ranked.distinct, ranked.normal_scores, middle, reach)

    def in_form(self, form: int, values: np.ndarray) -> np.ndarray:
        if form == SCORES:
            return np.where(np.isnan(values), 0, self.scores[self.distinct[:-1].searchsorted(values)])
        with np.errstate(over="ignore"):
            scaled = ((values / 2 - self.middle) / self.reach).clip(-_FAR, _FAR)
        return np.where(np.isinf(values), np.sign(values), np.where(np.abs(scaled) > _NEGLIGIBLE, scaled, 0))


class Basis(NamedTuple):
    scales: Sequence[Scale]
    form: int
    knots: Sequence[np.ndarray] | None
    """For each column, or None for straight lines."""

    def terms(self, columns: np.ndarray, flags: np.ndarray) -> np.ndarray:
        """Terms x rows, from columns x rows and flags x rows."""
        return self.of_forms(_in_form(self.scales, self.form, columns), flags)

    def of_forms(self, forms: Sequence[np.ndarray], flags: np.ndarray) -> np.ndarray:
        curves = forms if self.knots is None else map(_splines, forms, self.knots)
        return np.vstack([np.ones(flags.shape[1]), flags, *curves], dtype=float)


class Trend(NamedTuple):
    basis: Basis
    slopes: np.ndarray
    scale: Scale
    form: int
    """Those of the outcome."""
    outcome: np.ndarray
    fitted: np.ndarray
    """In the rows that were fitted."""
    terms: int

    def residuals(self, terms: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """In any rows, from the basis's terms there."""
        return self.scale.in_form(self.form, outcome) - self.slopes @ terms

    @property
    def share(self) -> float:
        """Of the variance of the outcome's ranks, on rows not seen."""
        if np.ptp(self.fitted) == 0 or np.ptp(self.outcome) == 0:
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


def best_trend(columns: np.ndarray, flags: np.ndarray, outcome: np.ndarray) -> Trend | None:
    """The best over the forms and the numbers of pieces, or None if chance would do as well.

    `columns` are numbers x rows, with NaN for missing, and `flags` are further columns of 0 and 1.
    """
    scales, scale = list(map(Scale.of, columns)), Scale.of(outcome)
    outcomes = np.array([scale.in_form(form, outcome) for form in FORMS])
    fits: list[list[Trend]] = [[] for _ in FORMS]
    for basis, terms in _bases(scales, columns, flags):
        slopes, rank = least_squares(terms, outcomes)
        for form, own in zip(FORMS, slopes, strict=True):
            fits[form].append(Trend(basis, own, scale, form, outcomes[form], own @ terms, rank - 1))
    finalists = [min(own, key=lambda fit: fit.error) for own in fits if own]
    best = max(finalists, key=lambda fit: fit.share, default=None)
    return best if best is not None and best.share * len(outcome) / 2 > _LEAST_GAIN else None


def least_squares(terms: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, int]:
    """Outcomes x terms of slopes, and how many of the terms are independent."""
    slopes, _, rank, _ = np.linalg.lstsq(terms @ terms.T, terms @ outcomes.T, rcond=1e-12)
    return slopes.T, int(rank)


def _bases(scales: list[Scale], columns: np.ndarray, flags: np.ndarray) -> Iterator[tuple[Basis, np.ndarray]]:
    """Each with its terms."""
    count, rows = len(columns), flags.shape[1]
    if len(flags) + count > min(rows / _ROWS_PER_TERM, _MOST_SLOPES):
        return
    spare = min(rows // _ROWS_PER_TERM, _MOST_TERMS) - len(flags)
    most = spare // count - (_DEGREE - 1) if count else 0
    ladder = sorted({min(pieces, most) for pieces in _PIECES}) if most > 0 else []
    for form in FORMS:
        forms = _in_form(scales, form, columns)
        for knots in (None, *([_knots(values, pieces) for values in forms] for pieces in ladder)):
            basis = Basis(scales, form, knots)
            yield basis, basis.of_forms(forms, flags)


def _in_form(scales: Sequence[Scale], form: int, columns: np.ndarray) -> list[np.ndarray]:
    return [scale.in_form(form, values) for scale, values in zip(scales, columns, strict=True)]


def _knots(values: np.ndarray, pieces: int) -> np.ndarray:
    shares = np.r_[0, ndtr(np.linspace(-_REACH, _REACH, pieces - 1)), 1]
    return np.unique(np.quantile(values, shares, method="nearest"))


def _splines(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """All but the first, as they add up to 1. They stay level beyond the knots."""
    from scipy.interpolate import BSpline

    if len(knots) == 1 or not len(values):
        return np.empty((0 if len(knots) == 1 else len(knots) + _DEGREE - 2, len(values)))
    within, padded = values.clip(knots[0], knots[-1]), np.pad(knots, _DEGREE, mode="edge")
    return BSpline.design_matrix(within, padded, _DEGREE, extrapolate=True).toarray().T[1:]
