"""Codes from which the trend along some given numbers has been taken.

That leaves I(X; Y | Z) as it is. But what is left of Y hardly follows Z, so a few wide strata do, where a
close trend would need more than the rows can fill. X loses its trend too, which would be noise within them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from infosift.estimators.trend import Trend, best_trend, least_squares
from infosift.pipeline.coding import Coding
from infosift.table.batch import Labels
from infosift.table.cells import floats
from infosift.table.codes import Codes
from infosift.table.rows import columns_of
from infosift.table.survey import Draw, SparseSurvey, Weighted, draws

_SAMPLE_ROWS, _SAMPLE_CELLS = 30_000, 10_000_000
_ROWS_AT_ONCE = 30_000
_WORTH_REMOVING = 0.1
"""Of a column's variance."""
_MOST_TIES = 0.02
"""The chance that two rows are equal, over the spread that is left. Equal rows would show the trend."""


class Residual(NamedTuple):
    """How a column other than the target is coded anew."""

    column: int
    scores: np.ndarray
    """The normal score of each of its bins."""
    slopes: np.ndarray
    edges: np.ndarray


class Detrender(NamedTuple):
    numbers: list[int]
    """The given columns, and then the target."""
    trend: Trend
    edges: np.ndarray
    """Of the target's bins."""
    others: list[Residual]

    def codes(self, part: Weighted, codes: Codes) -> np.ndarray:
        """Of the target and then the others. A row without a number keeps its code."""
        values = _values(self.numbers, part)
        found = np.array([codes.column(at) for at in self.columns], np.int32)
        for start in range(0, codes.rows, _ROWS_AT_ONCE):
            own, (target, *others) = (
                values[:, start : start + _ROWS_AT_ONCE],
                found[:, start : start + _ROWS_AT_ONCE],
            )
            terms = self.trend.basis.terms(own[:-1], np.isnan(own[:-1]))
            _recode(target, self.trend.residuals(terms, own[-1]), self.edges)
            for column, each in zip(others, self.others, strict=True):
                _recode(column, each.scores.take(column, mode="clip") - each.slopes @ terms, each.edges)
        return found

    @property
    def columns(self) -> list[int]:
        return [self.numbers[-1], *(each.column for each in self.others)]


def detrended(coding: Coding, given: list[int], target: int) -> Coding:
    """With the same layout. It is unchanged unless the target is a measurement with a clear trend."""
    layout = coding.codes.layout
    numbers = [column for column in given if layout.mergeable[column]]
    sparse = any(isinstance(each, SparseSurvey) for each in coding.schema.surveys)
    if sparse or not numbers or not layout.mergeable[target]:
        return coding
    others = [
        column
        for column in np.flatnonzero(layout.mergeable[: len(coding.schema.names)]).tolist()
        if column not in (*given, target)
    ]
    detrender = _fitted(coding, [*numbers, target], others)
    if detrender is None:
        return coding
    replaced, order = np.array(detrender.columns), np.arange(len(layout.levels))
    order[replaced] = len(order) + np.arange(len(replaced))
    longer = coding.extended(detrender.codes, layout.picked(replaced))
    encoder = partial(_picked, longer.encoder, order)
    return replace(longer, codes=longer.codes.picked(order).kept(), encoder=encoder)


def _fitted(coding: Coding, numbers: list[int], others: list[int]) -> Detrender | None:
    codes = coding.codes
    drawn = draws(
        codes.sizes,
        min(_SAMPLE_ROWS, codes.effective_rows, max(_SAMPLE_CELLS // (len(others) + 1), 1000)),
        run=1,
    )
    values = np.hstack(
        coding.parts.zip(partial(_drawn_values, numbers), drawn).collect(np.asarray, "Sampling")
    )
    known = ~np.isnan(values[-1])
    given, outcome = values[:-1, known], values[-1, known]
    trend = best_trend(given, np.isnan(given), outcome)
    if trend is None or not _is_worth_removing(trend.share, np.unique(outcome, return_counts=True)[1]):
        return None
    terms, bins = trend.basis.terms(given, np.isnan(given)), codes.layout.mergeable
    sample = np.hstack(codes.codes.zip(partial(_drawn_codes, others), drawn).collect(np.asarray, "Sampling"))
    residuals = _residuals(dict(zip(others, sample[:, known], strict=True)), bins, terms)
    return Detrender(numbers, trend, _edges(trend.outcome - trend.fitted, bins[numbers[-1]]), residuals)


def _residuals(sample: dict[int, np.ndarray], bins: np.ndarray, terms: np.ndarray) -> list[Residual]:
    """Only power is at stake in these, so their bins can stand for their values."""
    counts = {at: np.bincount(own[own < bins[at]], minlength=bins[at]) for at, own in sample.items()}
    scores = {at: ndtri((own.cumsum() - own / 2 + 0.5) / (own.sum() + 1)) for at, own in counts.items()}
    outcomes = np.reshape(
        [np.where(own < bins[at], scores[at].take(own, mode="clip"), 0) for at, own in sample.items()],
        (-1, terms.shape[1]),
    )
    slopes, rank = least_squares(terms, outcomes)
    found = []
    for at, outcome, own in zip(sample, outcomes, slopes, strict=True):
        left = outcome - own @ terms
        share = 1 - left.var() / (outcome.var() or 1) / (1 - rank / len(left)) ** 2
        if counts[at].sum() > rank and share > _WORTH_REMOVING and counts[at].max() < 0.1 * counts[at].sum():
            found.append(Residual(at, scores[at], own, _edges(left[sample[at] < bins[at]], bins[at])))
    return found


def _is_worth_removing(share: float, counts: np.ndarray) -> bool:
    ties = float(counts @ (counts - 1)) / float(counts.sum()) ** 2
    return share > _WORTH_REMOVING and ties < _MOST_TIES * (1 - share) ** 0.5


def _edges(residuals: np.ndarray, bins: int) -> np.ndarray:
    return np.quantile(residuals, np.arange(1, bins) / bins, method="midpoint")


def _recode(codes: np.ndarray, residuals: np.ndarray, edges: np.ndarray) -> None:
    np.copyto(codes, edges.searchsorted(residuals), where=codes <= len(edges), casting="unsafe")


def _values(columns: list[int], part: Weighted) -> np.ndarray:
    return np.array(
        [floats(each) for each in columns_of(part.batch, columns) if not isinstance(each, Labels)]
    )


def _drawn_values(columns: list[int], part: Weighted, draw: Draw) -> np.ndarray:
    return _values(columns, part)[:, draw.rows(part.weights)]


def _drawn_codes(columns: list[int], codes: Codes, draw: Draw) -> np.ndarray:
    rows = draw.rows(codes.weights)
    return np.array([codes.column(column)[rows] for column in columns], np.int32).reshape(
        len(columns), len(rows)
    )


def _picked(encoder: Callable[[Weighted], Codes], order: np.ndarray, part: Weighted) -> Codes:
    return encoder(part).picked(order)
