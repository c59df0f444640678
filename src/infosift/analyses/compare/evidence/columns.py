"""The evidence that each column changed, in the current table or in one slice of it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from infosift.analyses.compare.current import Current
from infosift.analyses.compare.evidence.dependence import Witnesses, axis_for
from infosift.analyses.compare.evidence.empty_rows import EmptyRows
from infosift.analyses.compare.evidence.rare import RareChanges, Spots, rare_changes, spots_of
from infosift.analyses.compare.evidence.rounding import Binned, Rounding, decimals_of, rounding_of
from infosift.analyses.compare.evidence.stability import decile_groups, stability_index
from infosift.analyses.compare.levels.cells import FOLD_CELLS, PAIR_CELLS
from infosift.analyses.compare.levels.grid import NUMBER
from infosift.analyses.compare.reference.baseline import Baseline
from infosift.dispatch.folds import WORTH_TESTING
from infosift.estimators.binned import Information
from infosift.estimators.divergence import Counts, Divergences, divergences, js_term, tested
from infosift.lazy import lazy
from infosift.table.codebook import Resolution
from infosift.table.counts import sum_by
from infosift.table.ragged import Runs
from infosift.table.schema import most_classes

_FINEST = 48
"""Bins. The reference's own follow the luck of its ties, which only bins of several times their size lose."""
_SUSPECT = 0.01
"""A p-value from which a column is looked at for rounding."""


@dataclass(frozen=True)
class Measured:
    """One entry for each column, in nats. The current table is x, and the reference y."""

    counts: Counts
    raw: Divergences
    """As if the rows were independent."""
    independent_p: np.ndarray
    psi: np.ndarray
    whole_p: np.ndarray
    """Of the whole distribution, where rows belong together too."""
    coarse_js: np.ndarray
    """On the few cells of pairs, with no correction."""
    repeats: np.ndarray
    """The share of the divergence that holds from fold to fold."""
    rare: RareChanges
    roundings: dict[int, Rounding]
    witnesses: Witnesses
    varies: np.ndarray


@dataclass(frozen=True)
class ColumnTests:
    """It works out once what is the same for every slice."""

    baseline: Baseline
    current: Current
    bins: int | None
    empty_rows: EmptyRows

    @lazy
    def reference(self) -> np.ndarray:
        """Its counts on the shared levels."""
        levels = self.current.levels
        return levels.summed(levels.of_reference, self.baseline.counts)

    @lazy
    def single(self) -> np.ndarray:
        """For the reference and for the current table: the bins in which all its rows have one value."""
        grid, bins = self.current.levels.grid, self.current.levels.bins
        fenced = bins.edges == np.inf
        fenced[:-1] |= bins.above[1:] & (bins.edges[1:] == bins.edges[:-1])
        old, new = self.baseline.grid, self.current.own
        fenced[:-1] |= grid.bins.spread(old.whole & new.whole)[:-1] & (bins.edges[1:] == bins.edges[:-1] + 1)
        in_old, in_new = (side[grid.bin_levels] for side in (self.reference, self.current.counts.sum(axis=0)))
        old_lists, new_lists = grid.bins.spread(old.exact), grid.bins.spread(new.exact)
        has_own_edges = old_lists | (bins.outside != 0)
        return fenced | np.array([old_lists | (in_old == 0), (new_lists & has_own_edges) | (in_new == 0)])

    @lazy
    def is_class(self) -> np.ndarray:
        """Labels, or so few numbers that they are never merged."""
        grid, counts = self.current.levels.grid, self.reference + self.current.counts.sum(axis=0)
        most = self.bins or most_classes(counts[grid.levels.span(0)].sum())
        few = grid.bins.sums(counts[grid.bin_levels] > 0) <= most
        return (grid.bins.sizes == 0) | (grid.exact & few) | self.current.by_presence

    def measured(self, place: int) -> Measured:
        current, grid = self.current, self.current.levels.grid
        counts = self._counts(place)
        found, coarse = self._tested(counts)
        roundings = self._roundings(counts, found.p_value < _SUSPECT, place)
        if mild := {column: each for column, each in roundings.items() if each.is_mild}:
            counts = self._rounded_alike(counts, mild)
            found, coarse = self._tested(counts)
        witnesses = Witnesses(self.baseline.folds, current.folds[place], len(grid.exact))
        whole_p, repeats = self._held_up(counts, found.p_value, witnesses)
        spots = self._spots.only(~np.isin(self._spots.columns, list(mild))) if mild else self._spots
        return Measured(
            counts=counts,
            raw=divergences(coarse),
            independent_p=found.p_value,
            psi=stability_index(grid, self._deciles, counts.y, counts.x),
            whole_p=whole_p,
            coarse_js=self._coarse_js(counts),
            repeats=repeats,
            rare=rare_changes(spots, counts, current.levels, witnesses),
            roundings=roundings,
            witnesses=witnesses,
            varies=coarse.by_column(coarse.x + coarse.y > 0) > 1,
        )

    def _coarse_js(self, counts: Counts) -> np.ndarray:
        levels = self.current.levels
        x, y = (levels.by_cell(levels.cells.pair, side, PAIR_CELLS) for side in (counts.x, counts.y))
        return js_term(x, y, *counts.rows).sum(axis=1)

    @lazy
    def _deciles(self) -> np.ndarray:
        return decile_groups(self.current.levels.grid, self.reference, self.single[0])

    @lazy
    def _spots(self) -> Spots:
        current, folds = self.current, self.baseline.folds
        in_folds = np.isin(np.arange(len(self.is_class)), folds.columns)
        spots = spots_of(current.levels, self.reference, ~self.is_class & (self.bins is None), in_folds)
        in_bins = spots.starts < current.levels.grid.missing_levels[spots.columns]
        return spots.only(~(in_bins & current.by_presence[spots.columns]))

    def _counts(self, place: int) -> Counts:
        grid, sides = self.current.levels.grid, [self.current.counts[place], self.reference]
        if self.empty_rows.differ:
            sides = [side.copy() for side in sides]
            for side, empty in zip(sides, self.empty_rows.empty, strict=True):
                side[grid.missing_levels] += empty
        return Counts(sides[0], sides[1], grid.levels.sizes, grid.bins.sizes * ~self.is_class)

    def _tested(self, counts: Counts) -> tuple[Information, Counts]:
        """From the bins that the rows of both tables together can fill, or on those that the user fixed."""
        resolution = Resolution.choose(sum(counts.rows), bins=self.bins, adaptive=True)
        if (groups := self._unbiased_groups) is not None:
            x, y = (sum_by(groups, side, len(side)) for side in (counts.x, counts.y))
            counts = Counts(x, y, counts.levels, counts.mergeable)
        most = min(resolution.bins, _FINEST) if resolution.adaptive else resolution.bins
        merged = counts.merged(np.where(self.baseline.grid.exact, resolution.bins, most))
        return tested(merged if resolution.adaptive else replace(merged, mergeable=0 * merged.mergeable))

    @lazy
    def _unbiased_groups(self) -> np.ndarray | None:
        """Where only the reference lists its values, a bin that starts at each is sure of one row.

        So the current table's bins serve, as far as it has rows.
        """
        levels, own = self.current.levels, self.current.own
        grid, lopsided = levels.grid, self.baseline.grid.exact & ~own.exact
        if not lopsided.any():
            return None
        counts = self.current.counts.sum(axis=0)[grid.bin_levels]
        is_past = grid.bins.before(counts) == grid.bins.totals(counts)
        return grid.joined(levels.bins.from_current | is_past | grid.bins.spread(~lopsided))

    def _roundings(self, counts: Counts, suspect: np.ndarray, place: int) -> dict[int, Rounding]:
        grid, bins = self.current.levels.grid, self.current.levels.bins
        suspects = np.flatnonzero(suspect & (grid.types == NUMBER) & ~self.current.by_presence)
        if not len(suspects):
            return {}
        decimals = np.array([self._decimals(suspects), decimals_of(self.current.sampled(suspects, place))])
        found = {}
        for at in np.flatnonzero(decimals[0] != decimals[1]).tolist():
            own = grid.bins.span(column := int(suspects[at]))
            sides = np.array([side[grid.bin_levels[own]] for side in (counts.y, counts.x)])
            binned = Binned(bins.edges[own], bins.above[own], sides, self.single[:, own], decimals[:, at])
            if rounding := rounding_of(binned):
                found[column] = rounding
        return found

    def _decimals(self, columns: np.ndarray) -> np.ndarray:
        """The reference's, from its edges. Those that lie just above a value are not its own."""
        grid, bins = self.baseline.grid, self.current.levels.bins
        own, runs = grid.bins.of(columns), Runs(grid.bins.sizes[columns])
        above = bins.above[runs.spread(bins.cuts.bins.starts[columns]) + bins.of_reference[own]]
        return decimals_of(runs.padded(np.where(above, np.nan, grid.edges[own]), np.nan))

    def _rounded_alike(self, counts: Counts, roundings: dict[int, Rounding]) -> Counts:
        grid, sides = self.current.levels.grid, [counts.x.copy(), counts.y.copy()]
        for column, each in roundings.items():
            sides[each.side][grid.bin_levels[grid.bins.span(column)]] = each.counts
        return Counts(sides[0], sides[1], counts.levels, counts.mergeable)

    def _held_up(
        self, counts: Counts, p_value: np.ndarray, witnesses: Witnesses
    ) -> tuple[np.ndarray, np.ndarray]:
        """Folds only ever weaken the evidence."""
        held, repeats = p_value.copy(), np.ones(len(p_value))
        columns = np.flatnonzero(witnesses.concerned & (p_value < WORTH_TESTING))
        if not len(columns):
            return held, repeats
        levels = self.current.levels
        totals = np.array(
            [levels.by_cell(levels.cells.fold, side, FOLD_CELLS)[columns] for side in (counts.y, counts.x)]
        )
        axes = list(map(axis_for, levels.grid.bins.sizes[columns] > 0, counts.mergeable[columns] > 0))
        evidence = witnesses.evidence(columns, totals, axes)
        if self.empty_rows.differ:
            held[columns] = np.maximum(held[columns], np.minimum(evidence.p_value, self.empty_rows.p_value))
        else:
            held[columns], repeats[columns] = np.maximum(held[columns], evidence.p_value), evidence.repeats
        return held, repeats
