"""Whether the relation between two columns changed, beyond what their own distributions did.

A distribution can move in two ways that leave a relation as it was. Other rows may arrive, which the test of
`estimators.relations` allows for. Or values may be shifted or rescaled, so a column that moved is also cut
anew at its own ranks. A relation has changed only if it has both ways.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.current import Current
from infosift.analyses.compare.evidence.columns import Measured
from infosift.analyses.compare.levels.cells import PAIR_BINS
from infosift.analyses.compare.pairs import ALL_PAIRS_UP_TO, PairCounts, PairSample
from infosift.estimators.binned import holm
from infosift.estimators.relations import agreement, information, interaction
from infosift.lazy import lazy

LARGE = 0.1
"""A JS divergence, in nats: about that of a shift by one standard deviation."""
_SUSPECT = 0.05
_ALIKE = 0.5
"""The cosine between a relation's two forms."""


class TestedPairs(NamedTuple):
    """One entry for each pair."""

    first: np.ndarray
    second: np.ndarray
    p_adjusted: np.ndarray
    """Among the pairs alone."""
    effect: np.ndarray
    """About the JS divergence that is left once each column's own distribution is matched, in nats."""
    raw_effect: np.ndarray
    """The same if the rows were independent."""
    tables: tuple[np.ndarray, np.ndarray]
    """The reference's and the current table's, in effective rows."""


@dataclass(frozen=True)
class Relations:
    reference: PairCounts
    """Only of the pairs to test."""
    current: Current
    target: int | None

    @staticmethod
    def of(pairs: PairCounts, current: Current, target: int | None) -> Relations:
        kept = ~current.by_presence[pairs.first] & ~current.by_presence[pairs.second]
        return Relations(pairs.only(kept), current, target)

    def __len__(self) -> int:
        return len(self.reference.first)

    def notices(self, names: Sequence[str]) -> tuple[str, ...]:
        pairs = self.reference
        if not pairs.passed_over:
            return ()
        notice = f"With over {ALL_PAIRS_UP_TO} columns, only the relation of each to its closest was tested"
        if self.target is None:
            return (f"{notice}. Name the ones that matter with columns= or target=.",)
        paired = np.count_nonzero((pairs.first == self.target) | (pairs.second == self.target))
        if paired >= len(np.union1d(pairs.first, pairs.second)) - 1 > 1:
            return (f'{notice}, and to "{names[self.target]}".',)
        return (f'{notice}. For all those of "{names[self.target]}", make the profile with that target=.',)

    def tested(self, place: int, measured: Measured, bar: float) -> TestedPairs:
        """Only a pair whose adjusted p-value is below the `bar` is tested both ways."""
        pairs = self.reference
        old, new = pairs.counts / pairs.unit, self._counts[place] / self._unit
        inflation = self._inflation(place, measured)
        evidence = _evidence(old, new, inflation, self._within_cells(measured, old, new))

        moved = (measured.independent_p < _SUSPECT) & (self.current.levels.grid.bins.sizes > 0)
        shifted = self._of_either(moved & self._left_the_range(measured))
        evidence[:, shifted] = [[0], [np.inf], [np.inf]]
        may_matter = (self._adjusted(evidence[0]) < bar) | (evidence[2] >= LARGE)
        if len(again := np.flatnonzero(may_matter & self._of_either(moved))):
            involved = np.isin(np.arange(len(moved)), [pairs.first[again], pairs.second[again]])
            cells = self._at_own_ranks(measured, moved & involved)[self.current.level_of_code]
            ranked = self._sample.counts_in(place, pairs.first[again], pairs.second[again], cells)
            new[..., again] = ranked / self._unit
            other = _evidence(old[..., again], new[..., again], inflation[again])
            evidence[0, again] = np.maximum(evidence[0, again], other[0])
            evidence[1:, again] = np.minimum(evidence[1:, again], other[1:])
        evidence[:, self._of_either(np.isin(np.arange(len(moved)), list(measured.roundings)))] = [
            [1],
            [0],
            [0],
        ]
        p_value, effect, raw_effect = evidence
        return TestedPairs(pairs.first, pairs.second, self._adjusted(p_value), effect, raw_effect, (old, new))

    def _of_either(self, by_column: np.ndarray) -> np.ndarray:
        return by_column[self.reference.first] | by_column[self.reference.second]

    def _left_the_range(self, measured: Measured) -> np.ndarray:
        """Most of the column did, so other rows cannot explain it, and the reference's cells show nothing."""
        grid, outside = self.current.levels.grid, self.current.levels.bins.outside
        signs = np.where(outside != 0, 1, -1)
        return grid.bins.sums(signs * measured.counts.x[grid.bin_levels]) > 0

    @lazy
    def _sample(self) -> PairSample:
        return PairSample(
            self.current.counter, self.reference.first, self.reference.second, len(self.current.counts)
        )

    @lazy
    def _counts(self) -> np.ndarray:
        cells = self.current.levels.cells.pair[self.current.level_of_code]
        return self._sample.counts(self.reference.first, self.reference.second, cells)

    @property
    def _unit(self) -> float:
        return self.current.counter.codes.unit or 1.0

    def _inflation(self, place: int, measured: Measured) -> np.ndarray:
        """What the reference's folds show, or that of the steadier column. A thin sample has less."""
        pairs, (n, m) = self.reference, measured.counts.rows
        sampled = np.array([pairs.rows, self._sample.rows[place]])
        shares = np.minimum(sampled / np.maximum([m, n], 1), 1)
        by_column = measured.witnesses.inflation
        excess = np.minimum(by_column[:, pairs.first], by_column[:, pairs.second]) - 1
        shown = (pairs.inflation - 1) / shares[0] * self._of_either(measured.witnesses.concerned)
        return 1 + (sampled[::-1] * shares) @ np.maximum(excess, shown) / sampled.sum()

    def _within_cells(self, measured: Measured, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The divergence that moves inside a column's cells can lend to a pair.

        By the data-processing inequality it is at most their own, which only a close relation reaches. They
        neither undo a relation nor reverse it.
        """
        hidden = np.maximum(measured.raw.js - measured.coarse_js, 0) * (measured.independent_p < _SUSPECT)
        if not hidden.any():
            return np.zeros(len(self))
        lent = hidden[self.reference.first] + hidden[self.reference.second]
        old, new = old[..., lent > 0], new[..., lent > 0]
        lent[lent > 0] *= np.minimum(-2 * np.expm1(-2 * information(old)), 1) * (agreement(old, new) > _ALIKE)
        return lent

    def _at_own_ranks(self, measured: Measured, moved: np.ndarray) -> np.ndarray:
        """The cell of each level, so that a moved column's cells hold the reference's shares."""
        grid, cells = self.current.levels.grid, self.current.levels.cells.pair.copy()
        for column in np.flatnonzero(moved).tolist():
            own = grid.bin_levels[grid.bins.span(column)]
            old, new = measured.counts.y[own], measured.counts.x[own]
            if grid.exact[column] and np.count_nonzero(old) == np.count_nonzero(new):
                cells[own[new > 0]] = cells[own[old > 0]]  # value for value, as in a change of unit
                continue
            ends = np.bincount(cells[own], old, PAIR_BINS).cumsum() / max(old.sum(), 1)
            cells[own] = ends[:-1].searchsorted((new.cumsum() - new / 2) / max(new.sum(), 1), side="right")
        return cells

    def _adjusted(self, p_value: np.ndarray) -> np.ndarray:
        """The target's pairs have half of the error rate to themselves."""
        pairs = self.reference
        with_target = (pairs.first == self.target) | (pairs.second == self.target)
        adjusted, families = np.empty(len(p_value)), int(with_target.any()) + int(not with_target.all())
        adjusted[with_target] = holm(p_value[with_target])
        adjusted[~with_target] = holm(p_value[~with_target], pairs.passed_over)
        return np.minimum(adjusted * families, 1)


def _evidence(
    old: np.ndarray, new: np.ndarray, inflation: np.ndarray, explained: np.ndarray | float = 0.0
) -> np.ndarray:
    """Lines for the p-value, the effect and the raw effect, beyond a JS divergence that is explained."""
    m, n = old.sum(axis=(0, 1)), new.sum(axis=(0, 1))
    per_nat = np.maximum(8 * n * m, 1) / np.maximum(n + m, 1)  # of deviance, for a small divergence
    found = interaction(new, old, explained * per_nat, inflation)
    found = found._replace(deviance=np.maximum(found.deviance - explained * per_nat, 0))
    effects = (np.maximum(found.deviance - each * found.freedom, 0) / per_nat for each in (inflation, 1))
    return np.array([found.p_value(inflation), *effects])
