"""The one greedy loop's state: each candidate's score under a criterion, given the picks so far."""

import numpy as np

from infosift.criteria import Criterion, Evidence
from infosift.dispatch.measuring import Measurer
from infosift.estimators.binned import settled
from infosift.table.key import Key

_FIRST_ADMITTED = 32


class Greedy:
    """Under a capped criterion relevance bounds the score, so a column is counted once it could win."""

    def __init__(
        self, criterion: Criterion, measurer: Measurer, relevance: np.ndarray, *, corrected: bool
    ) -> None:
        self._criterion, self._measurer, self._relevance, self._corrected = (
            criterion,
            measurer,
            relevance,
            corrected,
        )
        self.picks: list[int] = []
        self._terms = np.zeros(len(relevance), np.int64)
        """How many picks each candidate's total has taken in."""
        self._totals = np.zeros(len(relevance))
        if criterion.combine is np.minimum:
            self._totals += relevance if criterion.capped else np.inf
        self._in_play = np.full(len(relevance), not criterion.capped)
        self._strata, self._stratified = Key(), 0

    def best(self, eligible: np.ndarray) -> tuple[int, float]:
        """The winner among the eligible columns, and its score."""
        while True:
            scores = np.where(eligible, self._relevance, -np.inf)
            playing = np.flatnonzero(eligible & self._in_play)
            scores[playing] = self.scores(playing)
            ties = np.flatnonzero(settled(scores) == settled(scores.max()))
            # Chance-corrected scores are often exactly 0, and relevance is then the best guide left.
            winner = ties[np.argmax(settled(self._relevance[ties])) if self._corrected else 0]
            if self._in_play[winner] or not self.picks:
                return int(winner), float(scores[winner])
            waiting = np.flatnonzero(eligible & ~self._in_play)
            nearest = waiting[np.argsort(-settled(scores[waiting]), kind="stable")]
            self._in_play[nearest[: max(_FIRST_ADMITTED, 2 * len(playing))]] = True

    def scores(self, columns: np.ndarray) -> np.ndarray:
        criterion = self._criterion
        if not self.picks or criterion.term is None or not len(columns):
            return self._relevance[columns]
        if criterion.all_picks:
            return self._given_all(columns)
        for index in range(self._terms[columns].min(), len(self.picks)):
            behind = columns[self._terms[columns] == index]
            self._terms[behind] += 1
            if criterion.capped and criterion.combine is np.minimum:
                behind = behind[self._totals[behind] > 0]
            terms = criterion.term(self._evidence(behind, self.picks[index]))
            self._totals[behind] = criterion.combine(self._totals[behind], terms)
        return self._totals[columns] / (len(self.picks) if criterion.combine is np.add else 1)

    def passes_left(self, eligible: np.ndarray, k: int) -> float:
        """The tables that the columns in play need up to `k` picks, as passes over all columns."""
        criterion, playing = self._criterion, eligible & self._in_play
        if criterion.term is None or criterion.all_picks:
            return 0
        if criterion.capped and criterion.combine is np.minimum:
            playing &= self._totals > 0
        return (k - 1 - self._terms[playing]).sum() / len(playing)

    def _evidence(self, columns: np.ndarray, pick: int) -> Evidence:
        if self._criterion.redundancy:
            found = self._measurer.information(columns, about=pick)
        else:
            found = self._measurer.information(columns, pick)
        # A sum keeps negative terms: clipping would favour the columns with the most noise.
        excess = found.score if self._criterion.capped else found.gain - found.chance
        measured = excess if self._corrected else found.gain
        return Evidence(self._relevance[columns], self._relevance[pick], measured, found.entropy)

    def _given_all(self, columns: np.ndarray) -> np.ndarray:
        for pick in self.picks[self._stratified :]:
            self._strata = self._measurer.split(self._strata, pick)
        self._stratified = len(self.picks)
        found = self._measurer.within(self._strata, columns, self._measurer.target)
        return found.score if self._corrected else found.gain
