"""Picking by the joint model: each column for what it adds to all earlier picks, while one does."""

import math
from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np

from infosift.analyses.select.candidates import LEAST_SHARE, Candidates
from infosift.analyses.select.totals import Step, replayed
from infosift.dispatch.joint import most_columns
from infosift.estimators.binned import best_first
from infosift.estimators.joint import JointModel
from infosift.estimators.joint.growth import Growth, adds
from infosift.lazy import lazy

_SHARE_OF_TOTAL = 0.004
"""What a pick must add."""
_MOST_ENTROPY = 1.0
"""Nats, for the least gain. A number's entropy only says how many bins it has."""
_BAR = 0.75
"""Nats of all rows together, which a column with a signal of its own must add. Set by cross-validation."""
_LUCK = 1.5
"""Beyond log(columns). About one table in eight then gains a column of noise beside its real ones."""
_FALSE_DISCOVERIES = 0.05
_BRISK, _SLOW = 0.2, 0.5
"""Of a column's variance, the share that lies between folds."""
_A_HINT = 0.01
"""A p-value too small for "no signal" to be fair."""
_LITTLE_LEFT = 0.1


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
        # Repeating each row m times raises a p-value of noise to about the power of m.
        p_values = candidates.relevance.information.p_value ** (1 / self.sample.repetition)
        self._likely = candidates.by_position(_discoveries(p_values))[self.columns]
        self._hinting = candidates.by_position(p_values < _A_HINT)[self.columns]
        worthwhile = candidates.score >= LEAST_SHARE * min(candidates.relevance.target_entropy, _MOST_ENTROPY)
        self._convincing = (candidates.significant & worthwhile)[self.columns] & self._likely
        self._brisk, self._wandering = _in_doubt(candidates, self.columns, self._empty)
        self._likely |= self._brisk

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
        beside_picks = self._growth.promise > -math.log(_A_HINT)
        return (self._likely | self._hinting | beside_picks) & bool(self.steps)

    def explains(self, pick: int, columns: np.ndarray) -> np.ndarray:
        """Whether a model of the pick alone leaves little of what each column tells."""
        places = np.array([self._places[column] for column in columns.tolist()])
        left = self._empty.with_columns(self._places[pick]).promise(places)
        return left <= np.maximum(_LITTLE_LEFT * self._empty.promise(places), 1)

    @property
    def _rows(self) -> float:
        return float(self._empty.rows.weights.sum())

    def _least(self, model: JointModel) -> float:
        shares = model.target.shares
        entropy = min(-(shares * np.log(shares)).sum(), _MOST_ENTROPY)
        return max(_SHARE_OF_TOTAL * model.nats, LEAST_SHARE * entropy * self._rows)

    @lazy
    def _bars(self) -> np.ndarray:
        """Most columns without a signal of their own are noise, and must beat the luckiest of so many."""
        bars = np.where(self._likely, _BAR, _luck(int((~self._likely).sum())))
        return np.where(self._wandering, np.inf, bars)

    def _next(self) -> list[JointModel]:
        """After one more pick, or after each half of a pair."""
        model = self.model
        single = self._growth.next(model, self._bars, self._least(model)) if model.used else self._first()
        rival = single.information - model.information if single else 0
        return self._better_pair(rival) or ([single] if single else [])

    def _first(self) -> JointModel | None:
        """The ranking's test decides whether there is any, so that noise gives nothing."""
        if not self._convincing.any():
            return self._growth.next(self.model, np.where(self._brisk, 2 * _luck(len(self.columns)), np.inf))
        best = self._growth.next(self.model, np.where(self._convincing | self._brisk, 0, np.inf))
        return best or self.model.with_columns(int(self._convincing.argmax()))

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
            if adds(models[-1], self.model, len(new) * _LUCK, least):
                return models
        return []

    def _prune(self) -> None:
        """Drop the picks that later ones account for, as when a noisy copy came before its original."""
        model = self.model
        for place in model.used[self._kept : -1]:
            rest = model.without(place)
            if rest.nats > 0 and not adds(model, rest, _BAR, self._least(rest)):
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


def _discoveries(p_values: np.ndarray) -> np.ndarray:
    """By Benjamini and Hochberg's rule."""
    ascending = np.sort(p_values)
    passing = ascending <= _FALSE_DISCOVERIES * np.arange(1, len(p_values) + 1) / len(p_values)
    return p_values <= ascending[passing].max(initial=-1)


def _luck(columns: int) -> float:
    """The bar that the luckiest of so many columns of noise seldom passes."""
    return _LUCK + math.log(max(columns, 1))


def _in_doubt(
    candidates: Candidates, columns: np.ndarray, model: JointModel
) -> tuple[np.ndarray, np.ndarray]:
    """Two kinds of the columns that would convince only if the rows were independent.

    The brisk ones vary mostly within folds, so held-out folds are a fair test of them. The wandering ones are
    slow series, and not clocks. Two such predict each other's held-out blocks by mere chance.
    """
    coding, (brisk, wandering) = candidates.relevance.coding, np.zeros((2, len(columns)), bool)
    in_blocks = coding.codes.dependence is not None and coding.codes.dependence.in_blocks
    for place in np.flatnonzero(candidates.by_position(candidates.assessment.lost_to_dependence)[columns]):
        ranks, folds = model.columns.contrast(int(place)), model.rows.folds
        means = np.bincount(folds, ranks) / np.bincount(folds)
        between, steps = means[folds].var() / (ranks.var() or 1), np.diff(means)
        brisk[place] = between < _BRISK
        is_series = in_blocks and not coding.schema.classes[columns[place]] and between > _SLOW
        wandering[place] = is_series and steps.min() < 0 < steps.max()
    return brisk, wandering
