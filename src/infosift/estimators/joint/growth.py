"""Growing a joint model by the column that adds most, while one adds more than chance."""

import math

import numpy as np

from infosift.estimators.joint.model import JointModel

_SHORTLIST = 24
_PATIENCE = 3
"""So many of the most promising columns must fail before none is said to add."""
_OF_CHANCE, _OF_LEAST = 0.5, 0.1
"""What a column must promise to be tried. A promise can be that much too low."""


def chance_gain(candidates: int) -> float:
    """Nats of all rows together, which the best of so many columns of noise seldom adds on held-out rows."""
    return 1 + math.log(max(candidates, 1)) / 2


class Growth:
    """Only the columns that were most promising are weighed again, until none of them adds."""

    def __init__(self, candidates: np.ndarray, promise: np.ndarray) -> None:
        self._candidates, self._promise = candidates, promise.astype(float)
        self._chance = chance_gain(len(candidates))

    def exclude(self, columns: np.ndarray | list[int]) -> None:
        kept = ~np.isin(self._candidates, columns)
        self._candidates, self._promise = self._candidates[kept], self._promise[kept]

    def adds(self, larger: JointModel, smaller: JointModel, least: float) -> bool:
        """More than chance, and at least `least` nats in all."""
        return larger.nats - smaller.nats >= least and larger.gain_over(smaller) > self._chance

    def next(self, model: JointModel, least: float) -> JointModel | None:
        """The model with one more column, if any adds."""
        self.exclude(model.used)
        order = np.argsort(-self._promise, kind="stable")
        for places in (order[:_SHORTLIST], order[_SHORTLIST:]):
            if not len(places):
                break
            self._promise[places] = model.promise(self._candidates[places])
            worth = max(_OF_CHANCE * self._chance, 0 if model.rows.grouped else _OF_LEAST * least)
            for place in places[np.argsort(-self._promise[places], kind="stable")[:_PATIENCE]].tolist():
                if self._promise[place] > worth:
                    grown = model.with_columns(int(self._candidates[place]))
                    if self.adds(grown, model, least):
                        return grown
        return None


def grown(model: JointModel, candidates: np.ndarray) -> JointModel:
    """With each of the candidates that adds more than chance."""
    growth = Growth(candidates, model.promise(candidates))
    while larger := growth.next(model, 0):
        model = larger
    return model
