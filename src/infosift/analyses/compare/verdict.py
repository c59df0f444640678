"""From the evidence to what changed, and to whether the table passes."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from infosift.analyses.assumptions import assumed
from infosift.analyses.compare.columns import Measured, Scale
from infosift.analyses.compare.findings import Findings, Numbers, RelationFindings
from infosift.analyses.compare.formats import Formats
from infosift.analyses.compare.matching import Matched
from infosift.analyses.compare.rare import ABSURD, TAIL
from infosift.analyses.compare.relations import Relations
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
"""The same for about a quarter of a standard deviation."""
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
    scale: Scale
    formats: Formats
    relations: Relations
    thresholds: Thresholds
    unit: Unit

    def comparison(self, place: int, rows: int, provenance: dict[str, Any]) -> Comparison:
        measured, nats = self.scale.measured(place), self.unit.nats
        js, kl = (each * measured.repeats for each in (measured.raw.js, measured.raw.kl))
        decided = self._decided(measured, js)
        needed = rows_needed(decided.level)
        are_few = self._have_few_rows(measured, needed)
        differs = (measured.independent_p <= decided.level) & (
            measured.raw.js >= max(_NOTICEABLE, self.thresholds.least)
        )
        relations, in_unsure_pairs = self._relations(place, measured, are_few, are_few & differs)
        undecided = (
            (are_few & differs & (measured.whole_p > decided.level)) | in_unsure_pairs
        ) & ~decided.changed
        notes, differences = self.formats.of(measured, undecided, place)
        (n, m), names = measured.counts.rows, self.match.baseline.names
        return Comparison(
            **provenance,
            **self._assumed(measured),
            unit=self.unit.name,
            reference_rows=self.match.baseline.rows,
            current_rows=rows,
            alpha=self.thresholds.alpha,
            min_effect=self.thresholds.least / nats,
            exempts_rare=self.thresholds.min_effect is None,
            target=None if self.match.target is None else names[self.match.target],
            compared_count=int(np.count_nonzero(~self.formats.aside)) + len(self.match.vanished),
            changed_count=int(np.count_nonzero(decided.changed)) + len(self.match.vanished),
            changed_relation_count=relations.changed_count if relations else 0,
            enough_rows=bool(n * m >= needed * (n + m)),
            rows_needed=math.ceil(needed * m / (m - needed)) if m > 1.25 * needed else None,
            undecided=tuple(names[column] for column in np.flatnonzero(undecided).tolist()),
            format_differences=self.match.differences + differences,
            relations=relations or (),
            columns=Findings.of(
                self.match,
                self.scale,
                measured,
                Numbers(
                    js / nats,
                    kl / nats,
                    measured.psi,
                    decided.p_value,
                    decided.p_adjusted,
                    measured.raw.unseen,
                ),
                changed=decided.changed,
                significant=decided.p_adjusted <= self.thresholds.alpha,
                aside=self.formats.aside,
                spots=_spots_to_name(measured, decided),
                notes=notes,
            ),
        )

    def _decided(self, measured: Measured, js: np.ndarray) -> _Decisions:
        """A rare change needs no effect unless the user asked for one, and one of type no evidence."""
        alpha, min_effect, slices = self.thresholds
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
        in_unsure_pairs[pairs[:, differs & is_unsure]] = True
        tested = tested._replace(p_adjusted=np.where(is_unsure, 1, p_adjusted))
        names, target = self.match.baseline.names, self.match.target
        return RelationFindings(
            names, tested, differs & ~is_unsure, target, self.unit.nats
        ), in_unsure_pairs & are_few

    def _assumed(self, measured: Measured) -> dict[str, Any]:
        """The order of the rows is only a suspicion until it affects a result."""
        dataset, current = self.match.current, self.scale.current
        groupings = sorted(
            (self.match.baseline.grouping, current.grouping), key=lambda each: (not each.key, not each.name)
        )
        name, in_blocks = groupings[0]
        affected = (measured.witnesses.concerned & (measured.independent_p < WORTH_TESTING)).any()
        dependence = None
        if name and (
            not in_blocks or dataset.declares_groups or (affected and measured.witnesses.reference.in_blocks)
        ):
            dependence = Dependence(name, RowBlocks(FOLDS, 0) if in_blocks else Groups(0, None))
        found = assumed(dataset, current.coding.rows, dependence)
        return (
            found | {"effective_rows": float(measured.counts.rows[0])} if len(current.counts) > 1 else found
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
