"""Picking by the joint model: each column for what it adds to all earlier picks, while one does."""

import math
from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np

from infosift.analyses.select.bars import HINT, LIKELY, LUCK, find_bars
from infosift.analyses.select.candidates import Candidates, least_gain
from infosift.analyses.select.totals import Step, replayed
from infosift.dispatch.joint import most_columns
from infosift.estimators.binned import best_first
from infosift.estimators.joint import JointModel
from infosift.estimators.joint.growth import Growth, adds

_SHARE_OF_TOTAL = 0.004
"""What a pick must add."""
_LITTLE_LEFT = 0.1
"""Of what a column promises on its own."""


class ModelSearch:
    """The model numbers its columns by their place in `columns`: those to keep, then the strongest first."""

    def __init__(self, candidates: Candidates, keep: Sequence[int]) -> None:
        self._candidates, self._kept = candidates, len(keep)
        self.columns = _weighed(candidates, keep)
        self.sample = candidates.sample(self.columns)
        self._places = dict(zip(self.columns.tolist(), range(len(self.columns)), strict=True))
        self._empty = self.model = self.sample.empty_model()
        self.steps: list[Step] = []

        self._growth = Growth(candidates.score[self.columns])
        self._pairs = list(candidates.screening.pairs)
        self._bars = find_bars(candidates, self.columns, self._empty, self.sample.repetition)

    def run(self) -> list[int]:
        k = self._candidates.k
        for place in range(self._kept):
            self._take(self.model.with_columns(place))
        while len(self.steps) != k and (models := self._next()):
            for model in models:
                self._take(model)
        if k is None:
            self._prune()
        return self.columns[self.model.used].tolist()

    def extend(self, columns: Sequence[int], paired: Collection[int]) -> None:
        """By columns that were picked in another way. The model lacks those that come last, such as IDs."""
        places = [self._places[column] for column in columns if column in self._places]
        models = replayed(self.model, places, [self._places[column] for column in paired])
        for column in columns:
            self._take(next(models) if column in self._places else self.model)

    @property
    def partners(self) -> dict[int, int]:
        """Of the picks that are in a pair's table."""
        pairs = [
            self.columns[list(term.columns)].tolist() for term in self.model.terms if len(term.columns) == 2
        ]
        return {one: other for pair in reversed(pairs) for one, other in (pair, pair[::-1])}

    @property
    def shows_signal(self) -> np.ndarray:
        """Which of the columns do, alone or beside the picks."""
        return (self._bars.hinting | (self._growth.promise > -math.log(HINT))) & bool(self.steps)

    def explains(self, pick: int, columns: np.ndarray) -> np.ndarray:
        """Whether a model of the pick alone leaves little of what each column tells."""
        places = np.array([self._places[column] for column in columns.tolist()])
        left = self._empty.with_columns(self._places[pick]).promise(places)
        return left <= np.maximum(_LITTLE_LEFT * self._empty.promise(places), 1)

    @property
    def _rows(self) -> float:
        return float(self._empty.rows.weights.sum())

    def _least(self, model: JointModel) -> float:
        entropy = -(model.target.shares * np.log(model.target.shares)).sum()
        return max(_SHARE_OF_TOTAL * model.nats, least_gain(entropy) * self._rows)

    def _next(self) -> list[JointModel]:
        """After one more pick, or after each half of a pair."""
        model = self.model
        single = (
            self._growth.next(model, self._bars.later, self._least(model)) if model.used else self._first()
        )
        rival = single.information - model.information if single else 0
        return self._better_pair(rival) or ([single] if single else [])

    def _first(self) -> JointModel | None:
        best, convincing = self._growth.next(self.model, self._bars.first), self._bars.convincing
        if best is None and convincing.any():
            return self.model.with_columns(int(convincing.argmax()))
        return best

    def _better_pair(self, rival: float) -> list[JointModel]:
        """The first of the screen's pairs that adds more for each new column than the rival does."""
        k = self._candidates.k
        while self._pairs and self._pairs[0].information / 2 > rival:
            places = [self._places[column] for column in self._pairs.pop(0)[:2]]
            new = [place for place in places if place not in self.model.used]
            if not new or (k is not None and len(self.steps) + len(new) > k):
                continue
            models = list(accumulate(new, JointModel.with_columns, initial=self.model))[1:]
            least = len(new) * max(self._least(self.model), rival * self._rows)
            if adds(models[-1], self.model, len(new) * LUCK, least):
                return models
        return []

    def _prune(self) -> None:
        """Drop the picks that later ones account for, as when a noisy copy came before its original."""
        model = self.model
        for place in model.used[self._kept : -1]:
            rest = model.without(place)
            if rest.nats > 0 and not adds(model, rest, LIKELY, self._least(rest)):
                model = rest
        if model is not self.model:
            self.model, self.steps = self._empty, []
            for place in model.used:
                self._take(self.model.with_columns(place))

    def _take(self, model: JointModel) -> None:
        self.model = model
        self.steps.append(Step.of(self.sample, model))


def _weighed(candidates: Candidates, keep: Sequence[int]) -> np.ndarray:
    """If the sample cannot hold all columns, the halves of pairs go before the weakest."""
    usable = np.flatnonzero(candidates.usable)
    ranked = usable[best_first(candidates.score[usable])]
    room = most_columns(candidates.relevance)
    halves = [column for pair in candidates.screening.pairs for column in pair[:2]]
    return np.array(list(dict.fromkeys([*keep, *ranked[:room].tolist(), *halves])), np.int64)
