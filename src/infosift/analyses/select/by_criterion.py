"""Picking a given number of columns by a named criterion."""

from collections.abc import Sequence

import numpy as np

from infosift.analyses.select.candidates import Candidates
from infosift.analyses.select.greedy import Greedy
from infosift.analyses.select.screening import Pair
from infosift.criteria import Criterion
from infosift.dispatch.measuring import Measurer

_BYTES_WITH_PLANES = 4
"""For each cell, at most: its code, and a copy of that beside its planes."""


class CriterionSearch:
    def __init__(self, candidates: Candidates, criterion: Criterion) -> None:
        self._candidates, self._measurer = candidates, candidates.measurer
        coded, corrected = self._measurer.coded, candidates.corrected
        # The textbook algorithm needs no chance level, and only folds need a p-value.
        if not corrected or (coded.dependence is None and coded.unit is None):
            self._measurer = Measurer(coded, self._measurer.target, shuffle=corrected, test=False)
        self._greedy = Greedy(criterion, self._measurer, candidates.alone, corrected=corrected)
        self._unpicked = candidates.allowed.copy()
        self._copies = np.zeros_like(self._unpicked)
        self._criterion, self._prepared_for = criterion, 0.0
        self.partners: dict[int, int] = {}
        self.scores: list[float] = []

    def run(self, first: Sequence[int], k: int, among: Sequence[int] | None = None) -> list[int]:
        picks, pairs = self._greedy.picks, list(self._candidates.screening.pairs)
        if among is not None:
            self._unpicked &= np.isin(np.arange(len(self._unpicked)), among)
        for column in first:
            self._pick(column)
        while self._unpicked.any() and len(picks) < k:
            self._prepare(k)
            winner, score = self._greedy.best(self._eligible())
            if len(picks) + 2 <= k and (pair := self._better_pair(pairs, winner)):
                self.partners |= {pair.first: pair.second, pair.second: pair.first}
                self._pick(pair.first)
                self._pick(pair.second)
            else:
                self._pick(winner, score)
        return picks

    def _prepare(self, k: int) -> None:
        """Whenever there is more to count than was thought. Planes that went to disk would save no time."""
        coded, passes = self._measurer.coded, self._greedy.passes_left(self._unpicked, k)
        if passes > self._prepared_for:
            self._prepared_for = passes
            size = _BYTES_WITH_PLANES * coded.rows * len(coded.layout.levels)
            if coded.codes.is_at_hand or size <= self._candidates.assessment.dataset.engine.memory_limit:
                self._measurer.prepare_for(passes, conditional=not self._criterion.redundancy)

    @property
    def _preferred(self) -> np.ndarray:
        return self._unpicked & self._candidates.usable & ~self._copies

    def _eligible(self) -> np.ndarray:
        tiers = self._preferred, self._unpicked & self._copies, self._unpicked
        return next(tier for tier in tiers if tier.any())

    def _better_pair(self, pairs: list[Pair], winner: int) -> Pair | None:
        """The best pair still open, if each of its halves is worth more than the winner."""
        picks = self._greedy.picks
        while pairs:
            first, second, information = pair = pairs[0]
            if self._preferred[[first, second]].all():
                if self._least_added(winner) >= information / 2:
                    return None
                halves = ((np.array([first]), second), (np.array([second]), first))
                if not any(self._candidates.explains(pick, *half)[0] for pick in picks for half in halves):
                    return pair
            pairs.pop(0)
        return None

    def _least_added(self, column: int) -> float:
        """Given any one pick."""
        given = (self._measurer.information(np.array([column]), pick) for pick in self._greedy.picks)
        return min((found.score[0] for found in given), default=self._candidates.alone[column])

    def _pick(self, column: int, score: float | None = None) -> None:
        self.scores.append(float(self._greedy.scores(np.array([column]))[0]) if score is None else score)
        self._greedy.picks.append(column)
        self._unpicked[column] = False
        self._copies[self._candidates.copies_of(column, self._preferred)] = True
