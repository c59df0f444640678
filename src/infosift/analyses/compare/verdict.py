"""From the evidence to what changed, and to whether the table passes."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from infosift.analyses.assumptions import assumed
from infosift.analyses.compare.evidence.columns import ColumnTests, Measured
from infosift.analyses.compare.evidence.rare import ABSURD, TAIL
from infosift.analyses.compare.evidence.relations import LARGE, Relations
from infosift.analyses.compare.matching import Matched
from infosift.analyses.compare.wording.findings import Findings, Numbers
from infosift.analyses.compare.wording.formats import Formats
from infosift.analyses.compare.wording.relation_findings import RelationFindings
from infosift.dispatch.folds import WORTH_TESTING
from infosift.estimators.binned import holm
from infosift.pipeline.dependence import Dependence
from infosift.results.comparison import Comparison
from infosift.table.folds import FOLDS, Groups, RowBlocks
from infosift.units import Unit

MIN_EFFECT = 0.001
"""In nats: about the JS divergence between two normal distributions a tenth of a standard deviation apart."""
RELATIONS_SHARE = 0.2
"""Of alpha."""
_NOTICEABLE = 0.01
"""A JS divergence: that of a shift by about a quarter of a standard deviation."""
_LARGE_ON_CELLS = 0.07
"""What a few cells keep of the divergence of a shift by one standard deviation, with room for chance."""
_AMPLE = 1.25
"""Times the rows that are needed. A shorter reference would need a current table without end."""
_POWER, _EFFICIENCY = 0.8, 0.62
"""How often a large change must be found, and how much of a t-test's evidence the bins keep."""


class Thresholds(NamedTuple):
    alpha: float
    min_effect: float | None
    """In nats, if the user gave one."""
    slices: int

    @property
    def least(self) -> float:
        return MIN_EFFECT if self.min_effect is None else self.min_effect


class _Decisions(NamedTuple):
    """One entry for each column."""

    p_value: np.ndarray
    p_adjusted: np.ndarray
    changed: np.ndarray
    in_bulk: np.ndarray
    """The whole distribution shows it."""
    spots: np.ndarray
    """Which of the rare changes are beyond doubt."""
    level: float
    """The p-value that is sure to be significant."""


@dataclass(frozen=True)
class Judge:
    match: Matched
    tests: ColumnTests
    formats: Formats
    relations: Relations
    thresholds: Thresholds
    unit: Unit

    def comparison(self, place: int, rows: int, provenance: dict[str, Any]) -> Comparison:
        """Of one slice, which has so many rows."""
        measured, names = self.tests.measured(place), self.match.baseline.names
        decided, (n, m) = self._decided(measured), measured.counts.rows
        needed = rows_needed(decided.level)
        are_few = self._have_few_rows(measured, needed)
        wandered = self._differ(measured, decided.level) & (are_few | (measured.coarse_js >= _LARGE_ON_CELLS))
        wandered &= measured.witnesses.concerned & ~self.formats.aside
        relations, in_unsure_pairs = self._relations(place, measured, are_few, wandered & are_few)
        undecided = (in_unsure_pairs | (wandered & (measured.whole_p > decided.level))) & ~decided.changed
        notes, differences = self.formats.of(measured, undecided, place)
        vanished = len(self.match.vanished)
        return Comparison(
            **provenance,
            **self._assumed(measured, undecided),
            unit=self.unit.name,
            reference_rows=self.match.baseline.rows,
            current_rows=rows,
            alpha=self.thresholds.alpha,
            min_effect=self.thresholds.least / self.unit.nats,
            exempts_rare=self.thresholds.min_effect is None,
            target=None if self.match.target is None else names[self.match.target],
            compared_count=int(np.count_nonzero(~self.formats.aside)) + vanished,
            changed_count=int(np.count_nonzero(decided.changed)) + vanished,
            changed_relation_count=relations.changed_count if relations else 0,
            enough_rows=bool(n * m >= needed * (n + m)),
            rows_needed=math.ceil(needed * m / (m - needed)) if m > _AMPLE * needed else None,
            undecided=tuple(names[column] for column in np.flatnonzero(undecided).tolist()),
            format_differences=self.match.differences + differences,
            relations=relations or (),
            columns=self._findings(measured, decided, undecided, notes),
        )

    def _findings(
        self,
        measured: Measured,
        decided: _Decisions,
        undecided: np.ndarray,
        notes: dict[int, tuple[str, ...]],
    ) -> Findings:
        """What chance has not been shown to explain is not taken off."""
        share = np.where(undecided, 1, measured.repeats) / self.unit.nats
        js, kl = measured.raw.js * share, measured.raw.kl * share
        return Findings.of(
            self.match,
            self.tests,
            measured,
            Numbers(js, kl, measured.psi, decided.p_value, decided.p_adjusted, measured.raw.unseen),
            changed=decided.changed,
            significant=decided.p_adjusted <= self.thresholds.alpha,
            aside=self.formats.aside,
            spots=_spots_to_name(measured, decided),
            notes=notes,
        )

    def _decided(self, measured: Measured) -> _Decisions:
        """A rare change needs no effect unless the user asked for one, and one of type no evidence."""
        (alpha, min_effect, slices), js = self.thresholds, measured.raw.js * measured.repeats
        times = slices / (1 - RELATIONS_SHARE * bool(len(self.relations)))
        at_stake = measured.varies & ~self.formats.aside
        rare_p = measured.rare.least_by_column(len(js))
        p_value, p_adjusted = np.minimum(measured.whole_p, rare_p), np.ones(len(js))
        p_adjusted[at_stake] = np.minimum(holm(p_value[at_stake]) * times, 1)

        level = alpha / times / max(int(at_stake.sum()), 1)
        bar = np.where(p_adjusted <= alpha, np.maximum(p_value, level), -1)
        in_bulk = (measured.whole_p <= bar) & (js >= self.thresholds.least)
        columns = measured.rare.spots.columns
        spots = (measured.rare.p_value <= bar[columns]) & (js[columns] >= (min_effect or 0))
        changed = (p_adjusted <= alpha) & (js >= self.thresholds.least)
        changed[[*columns[spots], *self.formats.broken(measured)]] = True
        return _Decisions(p_value, p_adjusted, changed, in_bulk, spots, level)

    def _differ(self, measured: Measured, level: float) -> np.ndarray:
        """The columns that would have changed, and noticeably, if their rows were independent."""
        return (measured.independent_p <= level) & (
            measured.raw.js >= max(_NOTICEABLE, self.thresholds.least)
        )

    def _have_few_rows(self, measured: Measured, needed: float) -> np.ndarray:
        """The columns with so few independent rows that a large change could hide, or chance pass for one."""
        witnesses, (n, m) = measured.witnesses, measured.counts.rows
        concerned = witnesses.concerned & ~self.formats.aside
        if not concerned.any():
            return concerned
        return concerned & (witnesses.inflation[0] / m + witnesses.inflation[1] / n > 1 / needed)

    def _relations(
        self, place: int, measured: Measured, are_few: np.ndarray, wandered: np.ndarray
    ) -> tuple[RelationFindings | None, np.ndarray]:
        """And the columns whose relation differs, but has too few independent rows to judge."""
        in_unsure_pairs = np.zeros(len(are_few), bool)
        if not len(self.relations):
            return None, in_unsure_pairs
        share = RELATIONS_SHARE / self.thresholds.slices
        tested = self.relations.tested(place, measured, bar=share)
        pairs, p_adjusted = np.array([tested.first, tested.second]), np.minimum(tested.p_adjusted / share, 1)
        differs = (p_adjusted <= self.thresholds.alpha) & (tested.effect >= self.thresholds.least)
        is_unsure = are_few[pairs].all(axis=0) | wandered[pairs].any(axis=0)
        is_large = (tested.raw_effect >= max(LARGE, self.thresholds.least)) & ~differs
        in_unsure_pairs[pairs[:, (differs & is_unsure) | is_large]] = True
        tested = tested._replace(p_adjusted=np.where(is_unsure, 1, p_adjusted))
        names, nats = self.match.baseline.names, self.unit.nats
        findings = RelationFindings(names, tested, differs & ~is_unsure, self.match.target, nats)
        return findings, in_unsure_pairs & measured.witnesses.concerned

    def _assumed(self, measured: Measured, undecided: np.ndarray) -> dict[str, Any]:
        current = self.tests.current
        found = assumed(self.match.current, current.coding.rows, self._dependence(measured, undecided))
        if len(current.counts) > 1:
            found["effective_rows"] = float(measured.counts.rows[0])
        return found

    def _dependence(self, measured: Measured, undecided: np.ndarray) -> Dependence | None:
        """Only its name and its kind. The order of the rows is a mere suspicion until it affects a result."""
        groupings, witnesses = (self.match.baseline.grouping, self.tests.current.grouping), measured.witnesses
        if key := next((each.key for each in groupings if each.key), None):
            return Dependence(key, Groups(0, None))
        name = next((each.name for each in groupings if each.name), None)
        affected = (
            witnesses.reference.in_blocks
            and (witnesses.concerned & (undecided | (measured.independent_p < WORTH_TESTING))).any()
        )
        return (
            Dependence(name, RowBlocks(FOLDS, 0))
            if name and (affected or self.match.current.declares_groups)
            else None
        )


def rows_needed(level: float) -> float:
    """As n m / (n + m), to find a shift of one standard deviation with a test at this level."""
    return float(ndtri(_POWER) - ndtri(level / 2)) ** 2 / _EFFICIENCY


def _spots_to_name(measured: Measured, decided: _Decisions) -> dict[int, list[tuple[int, int]]]:
    """Where the whole distribution moved, its largest moves say more than its rare levels or its tails."""
    spots = measured.rare.spots
    named = decided.spots & (spots.kinds <= np.where(decided.in_bulk[spots.columns], ABSURD, TAIL))
    found = defaultdict(list)
    for column, start, stop in zip(*(each[named].tolist() for each in spots[:3]), strict=True):
        found[column].append((start, stop))
    return dict(found)
