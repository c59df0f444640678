"""Whether a difference between two tables repeats in their folds.

A shift is itself a step in the order of the rows, and may begin anywhere. If both tables have one source,
either shows how much blocks of its rows vary, so that is learnt from each, and the steadier one counts.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.counting import TableCounter
from infosift.analyses.compare.levels.cells import FOLD_BINS, FOLD_CELLS, FOLD_OTHER
from infosift.estimators.folds import VERDICT, Axis, Design, FoldTable, judged
from infosift.lazy import lazy
from infosift.pipeline.dependence import Dependence
from infosift.table.codes import GROUPED, SCATTERED
from infosift.table.folds import FOLDS
from infosift.table.key import Key
from infosift.table.schema import MOST_CLASSES

_STEPS = 4096.0
"""For each row's worth of evidence, so that both tables' weights are on one scale."""
_TABLES = Axis(levels=2, ordered=0, mergeable=0)
_MOST_CORRELATED = 0.9
_MOST_OUTSIDE = 0.25


class Grouping(NamedTuple):
    """How a table's rows belong together."""

    name: str | None
    """A column's, ROW_ORDER, or None if they do not."""
    in_blocks: bool

    @staticmethod
    def of(dependence: Dependence | None) -> Grouping:
        return Grouping(dependence.name, dependence.in_blocks) if dependence else Grouping(None, False)

    @property
    def key(self) -> str | None:
        return None if self.in_blocks else self.name


@dataclass(frozen=True)
class FoldCounts:
    """Of the columns in which a table's rows are not independent, or not of equal weight."""

    columns: np.ndarray
    counts: np.ndarray
    """Columns x folds x cells."""
    unit: float = 1.0
    """What one independent row adds to a count."""
    in_blocks: bool = False
    kind: int = GROUPED
    """Where the table's codes hold each row's fold."""

    def key(self, most: int) -> Key:
        """For counting in fewer folds, of which each joins some neighbours."""
        folds = np.arange(self.counts.shape[1])
        return (
            Key().then(self.kind, len(folds)).renumbered(folds, folds * min(most, len(folds)) // len(folds))
        )

    def renumbered(self, places: np.ndarray) -> FoldCounts:
        """A column's new place is -1 if it goes."""
        kept = places[self.columns] >= 0
        return replace(self, columns=places[self.columns[kept]], counts=self.counts[kept])

    def of(self, columns: np.ndarray) -> np.ndarray:
        """In effective rows."""
        return self.counts[self.columns.searchsorted(columns)] / self.unit

    @lazy
    def inflation_by_cell(self) -> np.ndarray:
        """How many rows tell as much about a cell's share as one independent row."""
        inflation, totals = self._inflation(self.counts / self.unit), self.counts.sum(axis=1)
        # A few folds show little of one cell, so none of many is taken for steadier than they are on average.
        bins, are_many = slice(FOLD_BINS), np.count_nonzero(totals[:, :FOLD_BINS], axis=1) > MOST_CLASSES
        usual = _weighted(inflation[:, bins], totals[:, bins]) * are_many
        inflation[:, bins] = np.maximum(inflation[:, bins], usual[:, None])
        return inflation

    @lazy
    def inflation(self) -> np.ndarray:
        """The same for a whole column: over its cells, or over the cuts between them, if that is more."""
        counts = self.counts / self.unit
        shares, below = (
            counts.sum(axis=1) / counts.sum(axis=(1, 2)).clip(min=1e-9)[:, None],
            counts.cumsum(axis=2),
        )
        cuts = shares.cumsum(axis=1)
        by_cell = _weighted(self._inflation(counts), shares * (1 - shares))
        return np.maximum(
            by_cell, _weighted(self._inflation(below, counts), (cuts * (1 - cuts)) ** 2 * (shares > 0))
        )

    def _inflation(self, counts: np.ndarray, cells: np.ndarray | None = None) -> np.ndarray:
        """The variance among the folds over the binomial one. Like neighbours hide some of it."""
        sizes, folds = (counts if cells is None else cells).sum(axis=2, keepdims=True), counts.shape[1]
        rows = sizes.sum(axis=1).clip(min=1e-9)
        shares = counts.sum(axis=1) / rows
        residuals = counts - sizes * shares[:, None]
        squares = (residuals * residuals).sum(axis=1)
        inflation = squares * folds / max(folds - 1, 1) / (rows * shares * (1 - shares)).clip(min=1e-6)
        if self.in_blocks:
            lagged = (residuals[:, 1:] * residuals[:, :-1]).sum(axis=1) / squares.clip(min=1e-9)
            memory = lagged.clip(0, _MOST_CORRELATED)
            inflation *= (1 + memory) / (1 - memory)
        return inflation.clip(min=1)


def no_folds() -> FoldCounts:
    return FoldCounts(np.empty(0, int), np.empty((0, FOLDS, FOLD_CELLS), np.int64))


def fold_counts(
    counter: TableCounter,
    cells: np.ndarray,
    dependence: Dependence | None,
    *,
    weighted: bool,
    among: np.ndarray | None = None,
) -> list[FoldCounts]:
    """For each slice. `cells` has the cell of each code, and `among` the only columns that matter."""
    columns = np.arange(len(counter.columns)) if among is None else among
    concerned = np.full(len(columns), dependence is not None)
    if dependence and dependence.in_blocks:  # under a key, a rare level may cluster too faintly to detect
        concerned = dependence.concerns(counter.columns[columns])
        concerned |= concerned.mean() > 0.5  # in a short series, the rest may only have escaped notice
    columns = columns if weighted else columns[concerned]
    if not len(columns):
        return [no_folds()] * counter.by_slice.levels
    grouped = dependence if concerned.any() else None
    kind, folds = (GROUPED, grouped.folds.count) if grouped else (SCATTERED, FOLDS)
    counts = counter.in_folds(columns, cells, kind, folds)
    in_blocks = bool(grouped and grouped.in_blocks)
    return [FoldCounts(columns, each, counter.codes.unit or 1.0, in_blocks, kind) for each in counts]


class Evidence(NamedTuple):
    """What the folds leave of each column's evidence."""

    p_value: np.ndarray
    repeats: np.ndarray
    """The share of the divergence that holds from fold to fold."""


@dataclass(frozen=True)
class Witnesses:
    """The folds of both tables. The current table has None if they would not show how it varies."""

    reference: FoldCounts
    current: FoldCounts | None
    width: int

    @lazy
    def _has(self) -> np.ndarray:
        has = np.zeros((2, self.width), bool)
        for side, own in enumerate((self.reference, self.current)):
            has[side, own.columns if own else []] = True
        return has

    @lazy
    def _shows(self) -> np.ndarray:
        """Rows outside the reference's range share one cell, in which a series would seem to stand still."""
        shows, own = self._has.copy(), self.current
        if own is not None and own.in_blocks and self.reference.in_blocks:
            totals = own.counts.sum(axis=1)
            shows[1, own.columns] = totals[:, FOLD_OTHER] < _MOST_OUTSIDE * totals.sum(axis=1)
        return shows

    @lazy
    def concerned(self) -> np.ndarray:
        """A key in either table holds for both. Row order must matter in both, if both can tell."""
        if self.current is not None and self.reference.in_blocks:
            return self._has[0] & self._has[1]
        return self._has[0] | self._has[1]

    @lazy
    def inflation(self) -> np.ndarray:
        """Of each column, in the reference and in the current table."""
        found = np.full((2, self.width), np.nan)
        for side, own in enumerate((self.reference, self.current)):
            if own is not None and len(own.columns):
                found[side, own.columns] = own.inflation
        found[~self._shows] = np.nan
        found = (
            np.fmin(found, found[::-1])
            if self.reference.in_blocks
            else np.where(self._has, found, found[::-1])
        )
        return np.where(self.concerned, found, 1)

    @lazy
    def inflation_by_cell(self) -> np.ndarray:
        """Columns x cells. A burst in the current table's rows is no reason to doubt it."""
        found = np.ones((self.width, FOLD_CELLS))
        for own in (self.reference, self.current):
            if own is not None and len(own.columns) and (own is self.reference or not own.in_blocks):
                found[own.columns] = np.maximum(found[own.columns], own.inflation_by_cell)
        return np.where(self.concerned[:, None], found, 1)

    def evidence(self, columns: np.ndarray, totals: np.ndarray, axes: list[Axis]) -> Evidence:
        """`totals` has both tables' counts of these columns by cell, as 2 x columns x cells."""
        verdicts, has = np.zeros((2, len(columns)), VERDICT), self._shows[:, columns]
        verdicts["p_value"] = np.inf
        paired = has[0] & has[1] & (not self.reference.in_blocks)
        if paired.any() and self.current:
            sides = self.reference.of(columns[paired]), self.current.of(columns[paired])
            verdicts[0, paired] = _judged(*sides, _chosen(axes, paired), serial=0.0)
        for side, own in enumerate((self.reference, self.current)):
            if (alone := has[side] & ~paired).any() and own:
                verdicts[side, alone] = _by_one_table(
                    own.of(columns[alone]), totals[1 - side, alone], _chosen(axes, alone)
                )
        best = verdicts[verdicts["p_value"].argmin(axis=0), np.arange(len(columns))]
        p_value = np.minimum(best["p_value"] * np.isfinite(verdicts["p_value"]).sum(axis=0), 1)
        return Evidence(p_value, (best["score"] / best["gain"].clip(min=1e-12)).clip(0, 1))


def axis_for(ordered: bool, mergeable: bool) -> Axis:
    return Axis(FOLD_CELLS, FOLD_BINS * int(ordered), FOLD_BINS * int(mergeable))


def _weighted(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weights = weights.clip(min=0) + 1e-12
    return (values * weights).sum(axis=1) / weights.sum(axis=1)


def _chosen(axes: list[Axis], chosen: np.ndarray) -> list[Axis]:
    return [axes[place] for place in np.flatnonzero(chosen).tolist()]


def _by_one_table(own: np.ndarray, other: np.ndarray, axes: list[Axis]) -> np.ndarray:
    """The other table is spread evenly over the witness's folds, and taken to vary as they do."""
    folds = own.shape[1]
    spread = (other[:, None] / folds).repeat(folds, axis=1)
    return _judged(own, spread, axes, serial=1 + own[0].sum() / other[0].sum())


def _judged(one: np.ndarray, other: np.ndarray, axes: list[Axis], serial: float) -> np.ndarray:
    """Which table a row is from is the target. A table with fewer groups leaves some folds empty."""
    folds = max(one.shape[1], other.shape[1])
    counts = np.zeros((len(axes), 2, folds, FOLD_CELLS), np.int64)
    for side, own in enumerate((one, other)):
        counts[:, side, : own.shape[1]] = np.ceil(own * _STEPS)
    tables = [
        FoldTable(cells := own.nonzero()[0], own[cells], axis)
        for own, axis in zip(counts.reshape(len(axes), -1), axes, strict=True)
    ]
    return judged(tables, _TABLES, Design(1, folds, _STEPS, serial))
