"""Growing a joint model by the column that adds most, while one adds more than chance."""

import math

import numpy as np

from infosift.estimators.joint.model import JointModel

_SHORTLIST = 24
_FEWEST_TRIES, _MOST_TRIES, _TRIED_PREDICTIONS = 3, 8, 50_000
"""Of the most promising columns. A small model is quick to fit, and its promises are less sure."""
_TOO_LOW = 0.4
"""A promise can be as little as this share of the gain."""
_RIVAL = 0.7
"""Of what one column has added. Another that promises as much is tried too, where that is quick."""
_PLAIN_GAIN = 4
"""Times the bar."""
_TIE = 0.5
"""Nats. Between copies, rounding must not decide."""


def chance_gain(candidates: int) -> float:
    """Nats of all rows together, above which one of so many likely columns is worth its place."""
    return 1 + math.log(max(candidates, 1)) / 2


class Growth:
    """Arrays have one entry for each of the model's columns.

    A column's bar is the gain that it must pass, in nats of all rows together; an infinite one rules it out.
    Only the columns that were most promising are weighed again, until none of them adds.
    """

    def __init__(self, promise: np.ndarray) -> None:
        self.promise = promise.astype(float)
        """When each column was last weighed."""

    def next(self, model: JointModel, bars: np.ndarray, least: float = 0.0) -> JointModel | None:
        """The model with one more column, if any adds."""
        order = np.argsort(-self.promise, kind="stable")
        order = order[np.isfinite(bars[order]) & ~np.isin(order, model.used)]
        for columns in (order[:_SHORTLIST], order[_SHORTLIST:]):
            if len(columns) and (best := self._best(model, columns, bars, least)):
                return best
        return None

    def _best(
        self, model: JointModel, columns: np.ndarray, bars: np.ndarray, least: float
    ) -> JointModel | None:
        """Fit the most promising, until one has added clearly more than the next one promises."""
        promise = self.promise[columns] = np.round(model.promise(columns), 1)
        hopeful = columns[promise > _TOO_LOW * np.maximum(bars[columns], least)]
        tries = np.clip(_TRIED_PREDICTIONS // model.fit.predictions[..., 0].size, _FEWEST_TRIES, _MOST_TRIES)
        best, rival = None, _RIVAL if tries > _FEWEST_TRIES else 1
        for column in hopeful[np.argsort(-self.promise[hopeful], kind="stable")[:tries]].tolist():
            if best and self.promise[column] <= rival * (best.nats - model.nats):
                break
            larger = model.with_columns(column)
            if adds(larger, model, bars[column], least) and (best is None or larger.nats > best.nats + _TIE):
                best = larger
        return best


def adds(larger: JointModel, smaller: JointModel, bar: float, least: float) -> bool:
    """The bar is for evidence, of which rows that belong together give less. `least` is for size."""

    def beats(rival: JointModel) -> bool:
        return larger.nats - rival.nats >= least and larger.gain_over(rival) > bar

    # Where classes are nearly separated a fit goes on improving, which is no merit of the new column.
    is_plain = larger.gain_over(smaller) > _PLAIN_GAIN * bar + least
    return beats(smaller) and (is_plain or beats(smaller.fitted_further))


def grown(model: JointModel, candidates: np.ndarray) -> JointModel:
    """With each of the candidates that adds more than chance."""
    promise, bars = np.zeros(len(model.columns.levels)), np.full(len(model.columns.levels), np.inf)
    promise[candidates], bars[candidates] = model.promise(candidates), chance_gain(len(candidates))
    growth = Growth(promise)
    while larger := growth.next(model, bars):
        model = larger
    return model
