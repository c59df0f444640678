"""The greedy search, from relevance to the picks."""

import numpy as np

from infosift.analyses.assessment import ALPHA, Assessment
from infosift.analyses.select.admission import NOBODY, Admission
from infosift.analyses.select.coarsening import coarsened
from infosift.analyses.select.greedy import Greedy
from infosift.analyses.select.screening import Pair, Screening, screen
from infosift.criteria import Criterion
from infosift.dispatch.measuring import Measurer
from infosift.dispatch.relevance import Relevance
from infosift.estimators.binned import entropies, settled
from infosift.pipeline.code_table import CodeTable
from infosift.table.calendar import DATE_PARTS

LEAST_SHARE = 0.001
"""Of the target's entropy. In a large table, less than this is significant and still of no use."""
_PAIR_ALPHA = ALPHA / 3
_MOST_LOST = 0.6
_MOST_LOST_BY_BINS = 0.3
"""Against classes a few more cuts win it back, which costs the tables little."""
_SCREEN_STEPS = 2e7
"""About 10 ms. Larger tables get a step for every four cells, and `k=None` twenty times as many."""


class Search:
    def __init__(self, assessment: Assessment, criterion: Criterion, k: int | None) -> None:
        relevance, auto = assessment.relevance, assessment.method.corrected
        self._relevance, self._k, self._auto = relevance, k, auto
        features = relevance.features
        self.unpicked = self._by_position(~relevance.is_key)
        self._last = self._by_position((assessment.identifier | assessment.constant) & auto)
        """Columns to be picked only when nothing else is left."""
        self.copy_of = np.full(len(self.unpicked), NOBODY)
        self.partner: dict[int, int] = {}
        self.scores: dict[int, float] = {}

        self.measurer, alone = _coarse(assessment) if auto else _as_ranked(relevance)
        self.alone = self._by_position(alone)
        # The textbook algorithm needs no chance level, unless it must decide where to stop.
        self._ranker = self.measurer
        if not auto and k is not None:
            self._ranker = Measurer(self.measurer.coded, relevance.target, shuffle=False)
        self._greedy = Greedy(criterion, self._ranker, self.alone, corrected=auto)

        usable, least = np.flatnonzero(self.unpicked & ~self._last), LEAST_SHARE * relevance.target_entropy
        by_part = np.isin(usable, features[list(relevance.date_parts)])
        self.admission = Admission(self.measurer, usable, 1 + len(DATE_PARTS) * by_part, ALPHA, least)
        budget = max(_SCREEN_STEPS, relevance.coding.codes.effective_rows * len(features) / 4) * (
            20 if k is None else 1
        )
        self.screening = (
            screen(self.measurer, usable, budget, _PAIR_ALPHA, least) if auto else Screening([], 0)
        )
        self._gains = settled(self._by_position(relevance.information.gain))
        self._entropies = settled(
            entropies(relevance.margins, relevance.coding.codes.layout.levels, relevance.coding.codes.rows)
        )

    def run(self) -> list[int]:
        picks, pairs = self._greedy.picks, list(self.screening.pairs)
        while self.unpicked.any() and len(picks) != self._k:
            eligible = self._eligible()
            winner, score = self._greedy.best(eligible) if eligible.any() else (NOBODY, 0.0)
            if pair := self._better_pair(pairs, winner):
                self.partner |= {pair.first: pair.second, pair.second: pair.first}
                self._pick(pair.first)
                self._pick(pair.second)
            elif winner == NOBODY:
                break
            else:
                self._pick(winner, score)
        return picks if self._k is not None else self._without_explained(picks)

    def added_by(self, columns: list[int], picks: list[int]) -> np.ndarray:
        """The least that each column tells given any one pick before it, or given the one that it needs."""
        later, added = np.array(columns, np.int64), np.full(len(columns), np.inf)
        needs = np.array([self.partner.get(column, self.admission.witness[column]) for column in columns])
        waiting = np.ones(len(columns), bool)
        for pick in picks:
            waiting &= later != pick
            given = waiting & ((needs == pick) | (added > 0))
            found = self._ranker.information(later[given], pick)
            information = found.score if self._auto else found.gain
            added[given] = np.where(needs[given] == pick, information, np.minimum(added[given], information))
            waiting &= needs != pick
        return np.where(added < np.inf, added, self.alone[later])

    def _eligible(self) -> np.ndarray:
        preferred = self.unpicked & ~self._last
        if self._k is None:
            return preferred & self.admission.admitted
        for tier in (preferred, self.unpicked & (self.copy_of != NOBODY)):
            if tier.any():
                return tier
        return self.unpicked

    def _better_pair(self, pairs: list[Pair], winner: int) -> Pair | None:
        """The best pair still open, if each of its halves is worth more than the winner."""
        picks = self._greedy.picks
        while pairs and (self._k is None or len(picks) + 2 <= self._k):
            first, second, information = pair = pairs[0]
            if (self.unpicked & ~self._last)[[first, second]].all():
                if winner != NOBODY and self.added_by([winner], picks)[0] >= information / 2:
                    return None
                halves = ((np.array([first]), second), (np.array([second]), first))
                if not any(self.admission.explains(pick, *half)[0] for pick in picks for half in halves):
                    return pair
            pairs.pop(0)
        return None

    def _pick(self, column: int, score: float | None = None) -> None:
        self.scores[column] = float(self._greedy.scores(np.array([column]))[0]) if score is None else score
        self._greedy.picks.append(column)
        self.unpicked[column] = False
        if self._auto:
            copies = self._copies_of(column)
            self.copy_of[copies], self._last[copies] = column, True
        if self._k is None:
            self.admission.update(self._greedy.picks, np.flatnonzero(self.unpicked & ~self._last))

    def _copies_of(self, pick: int) -> np.ndarray:
        """Columns that are the pick under other names for its values: each determines the other."""
        gains, mergeable = self._gains, self._relevance.coding.codes.layout.mergeable > 0
        alike = (self._entropies == self._entropies[pick]) & (
            (gains == gains[pick]) | (mergeable != mergeable[pick])
        )
        suspects = np.flatnonzero(alike & self.unpicked & ~self._last)
        if not len(suspects):
            return suspects
        coded = self._relevance.coding.codes
        fine = Measurer(coded, pick, shuffle=False).information(suspects)
        return suspects[abs(fine.entropy - self._entropies[pick]) < 1e-10]

    def _without_explained(self, picks: list[int]) -> list[int]:
        """Drop a pick that a later one accounts for, as when a noisy copy came before its original."""
        witnesses = {*self.admission.witness[picks].tolist(), *self.partner}
        for index, pick in enumerate(picks):
            earlier = [column for column in picks[:index] if column not in witnesses]
            self.admission.explain(pick, np.array(earlier, np.int64))
        kept = [pick for pick in picks if pick in self.partner or self.admission.explainer[pick] == NOBODY]
        self.unpicked[list(set(picks) - set(kept))] = True
        return kept

    def _by_position(self, by_feature: np.ndarray) -> np.ndarray:
        spread = np.zeros(len(self._relevance.coding.codes.layout.levels), by_feature.dtype)
        spread[self._relevance.features] = by_feature
        return spread


def _measurer(relevance: Relevance, coded: CodeTable) -> Measurer:
    """If the codes are those that were ranked, at their own resolution, that pass is not made again."""
    measurer = Measurer(coded, relevance.target, shuffle=True)
    if coded.codes is relevance.coding.codes.codes and not coded.layout.mergeable.any():
        measurer.remember(relevance.features, relevance.information)
    return measurer


def _as_ranked(relevance: Relevance) -> tuple[Measurer, np.ndarray]:
    return _measurer(relevance, relevance.coding.codes.trimmed(relevance.margins)), relevance.information.gain


def _coarse(assessment: Assessment) -> tuple[Measurer, np.ndarray]:
    """Coarse codes, except where a clear signal lies in fine structure, such as an oscillation."""
    relevance, fixed_bins = assessment.relevance, assessment.method.bins is not None
    found, features = relevance.information, relevance.features

    def measurer(spared: np.ndarray) -> Measurer:
        return _measurer(relevance, coarsened(relevance, fixed_bins=fixed_bins, spared=spared))

    coarse = measurer(np.zeros(len(features), bool))
    clear = (found.p_value * len(features) <= ALPHA) & (found.chance <= found.gain / 2)
    cuttable = (relevance.coding.codes.layout.mergeable[features] > 0) & relevance.has_classes
    least = (1 - np.where(cuttable, _MOST_LOST_BY_BINS, _MOST_LOST)) * found.score
    lost = clear & ~assessment.identifier & (coarse.information(features).score < least)
    chosen = measurer(lost) if lost.any() else coarse
    if relevance.coding.codes.dependence:  # a second look at few groups must not be a second chance
        again = chosen.information(features)
        chosen.remember(features, again._replace(p_value=np.maximum(again.p_value, found.p_value)))
    # Rare labels are pooled for good reason, but a number is best judged at its own resolution.
    ordered = relevance.coding.codes.layout.ordered[features] > 0
    return chosen, np.where(ordered, found.score, chosen.information(features).score)
