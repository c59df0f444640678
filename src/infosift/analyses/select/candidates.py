"""What both ways of selecting know of the columns. Arrays have one entry for each column of the table."""

from dataclasses import dataclass, field

import numpy as np

from infosift.analyses.assessment import Assessment
from infosift.analyses.select.coarsening import coarsened
from infosift.analyses.select.screening import Screening, screen
from infosift.dispatch.joint import JointSample, joint_sample
from infosift.dispatch.measuring import Measurer
from infosift.dispatch.relevance import Relevance
from infosift.estimators.binned import entropies, settled
from infosift.lazy import lazy
from infosift.pipeline.code_table import CodeTable
from infosift.results.ranking import ALPHA

LEAST_SHARE = 0.001
"""Of the target's entropy. In a large table, less than this is significant and still of no use."""
_PAIR_ALPHA = ALPHA / 3
_MOST_LOST = 0.6
_MOST_LOST_BY_BINS = 0.3
"""Against classes a few more cuts win it back, which costs the tables little."""
_SCREEN_STEPS = 2e7
"""About 10 ms. Larger tables get a step for every four cells, and `k=None` twenty times as many."""
_STILL_SIGNIFICANT = 0.01
"""Not corrected for the number of columns: the column has passed that test already."""
_LEFT_BY_BINNING = 0.1
"""A binned pick leaves about this share of a copy's information unexplained, however many rows there are."""


def least_gain(entropy: float) -> float:
    """For the joint model. Past a nat, the entropy mostly says how many bins or classes the target has."""
    return LEAST_SHARE * min(entropy, 1.0)


@dataclass(frozen=True)
class Candidates:
    assessment: Assessment
    k: int | None
    _copies: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def relevance(self) -> Relevance:
        return self.assessment.relevance

    @property
    def corrected(self) -> bool:
        return self.assessment.method.corrected

    @property
    def least(self) -> float:
        return LEAST_SHARE * self.relevance.target_entropy

    @lazy
    def allowed(self) -> np.ndarray:
        return self.by_position(~self.relevance.is_set_aside(corrected=self.corrected))

    @lazy
    def usable(self) -> np.ndarray:
        """The other allowed columns are picked only when nothing else is left."""
        assessment = self.assessment
        return self.allowed & ~self.by_position(
            (assessment.identifier | assessment.constant) & self.corrected
        )

    @lazy
    def significant(self) -> np.ndarray:
        return self.by_position(self.assessment.significant)

    @lazy
    def score(self) -> np.ndarray:
        """As in the ranking."""
        return self.by_position(self.relevance.information.score)

    @property
    def measurer(self) -> Measurer:
        """On codes that are coarse enough to condition on."""
        return self._measured[0]

    @lazy
    def alone(self) -> np.ndarray:
        return self.by_position(self._measured[1])

    @lazy
    def screening(self) -> Screening:
        if not self.corrected:
            return Screening([], 0)
        cells = self.relevance.coding.codes.effective_rows * len(self.relevance.features)
        budget = max(_SCREEN_STEPS, cells / 4) * (20 if self.k is None else 1)
        return screen(self.measurer, np.flatnonzero(self.usable), budget, _PAIR_ALPHA, self.least)

    def sample(self, columns: np.ndarray) -> JointSample:
        dataset = self.assessment.dataset
        may_repeat = dataset.groups is not False and "counts" not in dataset.roles
        return joint_sample(self.relevance, columns, may_repeat=may_repeat)

    def copies_of(self, pick: int, among: np.ndarray) -> np.ndarray:
        """Columns that are the pick under other names for its values: each determines the other."""
        if pick not in self._copies:
            self._copies[pick] = self._find_copies(pick)
        return self._copies[pick][among[self._copies[pick]]]

    def explains(self, pick: int, columns: np.ndarray, *given: int) -> np.ndarray:
        """Whether the counts leave little of I(X;Y | given) once the pick is known too."""
        before = self.measurer.information(columns, *given).score
        after = self.measurer.information(columns, *given, pick)
        small = after.score < np.maximum(_LEFT_BY_BINNING * before, self.least)
        gone = small | ((after.p_value > _STILL_SIGNIFICANT) & (after.score < before / 2))
        # A weak signal can drown in the larger table. A pick can only explain what it shares with the column.
        suspects = np.flatnonzero(gone)
        shared = self.measurer.information(columns[suspects], *given, about=pick)
        gone[suspects] = (shared.p_value <= _STILL_SIGNIFICANT) & (shared.score >= before[suspects] / 2)
        return gone

    def by_position(self, by_feature: np.ndarray) -> np.ndarray:
        spread = np.zeros(len(self.relevance.coding.codes.layout.levels), by_feature.dtype)
        spread[self.relevance.features] = by_feature
        return spread

    def _find_copies(self, pick: int) -> np.ndarray:
        coded, gains, entropy = self.relevance.coding.codes, self._gains, self._entropies
        mergeable = coded.layout.mergeable > 0
        alike = (entropy == entropy[pick]) & ((gains == gains[pick]) | (mergeable != mergeable[pick]))
        alike[pick] = False
        suspects = np.flatnonzero(alike & self.usable & self.corrected)
        if not len(suspects):
            return suspects
        fine = Measurer(coded, pick, shuffle=False).information(suspects)
        return suspects[abs(fine.entropy - entropy[pick]) < 1e-10]

    @lazy
    def _measured(self) -> tuple[Measurer, np.ndarray]:
        return _coarse(self.assessment) if self.corrected else _as_ranked(self.relevance)

    @lazy
    def _gains(self) -> np.ndarray:
        return settled(self.by_position(self.relevance.information.gain))

    @lazy
    def _entropies(self) -> np.ndarray:
        coded = self.relevance.coding.codes
        return settled(entropies(self.relevance.margins, coded.layout.levels, coded.rows))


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
