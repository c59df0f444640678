"""All that a comparison needs of its reference. A table is reduced to this, and a profile holds it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from infosift.analyses.compare.counting import TableCounter, in_effective_rows
from infosift.analyses.compare.evidence.dependence import FoldCounts, Grouping, fold_counts
from infosift.analyses.compare.evidence.identifiers import Course, courses_of, with_key
from infosift.analyses.compare.levels.cells import Cells, cells_of, has_many_labels
from infosift.analyses.compare.levels.conforming import TypedTable, in_own_types
from infosift.analyses.compare.levels.edges import Cuts, own_cuts
from infosift.analyses.compare.levels.grid import (
    NUMBER,
    Grid,
    grid_of,
    levels_of_codes,
    picked_items,
    seconds_in,
)
from infosift.analyses.compare.pairs import PairCounts, pairs_of
from infosift.analyses.compare.reference.extremes import extremes
from infosift.analyses.compare.reference.hiding import blurred_grid
from infosift.estimators.methods import AUTO
from infosift.pipeline.coding import Coding, code
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.folding import dependence_of, in_folds
from infosift.pipeline.options import Options, listed
from infosift.pipeline.requests import with_conventions
from infosift.pipeline.rows import rows_that_count
from infosift.sources.source import Request
from infosift.table.batch import EXACT_IN_FLOATS
from infosift.table.bins import Bins
from infosift.table.codebook import Levels, Resolution
from infosift.table.counts import sum_by
from infosift.table.key import Key
from infosift.table.likeness import caseless
from infosift.table.schema import most_discrete
from infosift.table.survey import MOST_EXACT, SAMPLE_ROWS

REFERENCE_BINS = (120, 60, 30, 10)
"""The first that the rows can fill. Each is a multiple of ten, so that the deciles are among the edges."""
_ROWS_PER_BIN = 5
_ALWAYS_LISTED = 30


@dataclass(frozen=True)
class Baseline:
    names: Sequence[str]
    kinds: Sequence[str]
    grid: Grid
    counts: np.ndarray
    """By level. With weights they add up to the effective rows."""
    cells: Cells
    hashed: np.ndarray
    """The columns whose labels have their cells by digest."""
    highest: np.ndarray
    """Each column's greatest value, or NaN. Its least is its first edge."""
    most_hidden: Mapping[int, int]
    """For a column in which labels have no level of their own: the most rows that one of those may have."""
    courses: Mapping[int, Course]
    folds: FoldCounts
    pairs: PairCounts
    grouping: Grouping
    rows: int
    empty_rows: int

    def picked(self, columns: np.ndarray) -> Baseline:
        """Only these columns, which ascend."""
        if len(columns) == len(self.names):
            return self
        levels, places = self.grid.levels.of(columns), np.full(len(self.names), -1)
        places[columns] = np.arange(len(columns))
        return replace(
            self,
            names=[self.names[column] for column in columns.tolist()],
            kinds=[self.kinds[column] for column in columns.tolist()],
            grid=self.grid.picked(columns),
            counts=self.counts[levels],
            cells=Cells(*(each[levels] for each in self.cells)),
            hashed=self.hashed[columns],
            highest=self.highest[columns],
            most_hidden=picked_items(self.most_hidden, columns),
            courses=picked_items(self.courses, columns),
            folds=self.folds.renumbered(places),
            pairs=self.pairs.renumbered(places),
        )


def resolution_for(rows: int, choices: Sequence[int], least: int | None = None) -> Resolution:
    bins = next((each for each in choices if each * _ROWS_PER_BIN <= rows), choices[-1])
    keep = min(max(most_discrete(rows), _ALWAYS_LISTED), MOST_EXACT)
    return Resolution(max(bins, least or 0), keep, adaptive=True, detailed=bins == choices[0], fenced=True)


def baseline_of(
    dataset: Dataset, options: Options, target: int | None, bins: int | None = None, *, to_share: bool = False
) -> tuple[Baseline, tuple[str, ...]]:
    """With the notices of its reading."""
    table, weights = dataset.table, dataset.roles.get("weights")
    declared = {caseless(str(name)) for name in listed(options.get("categorical"))}
    free = np.array([caseless(name) not in declared for name in table.names] if declared else True)
    typed, coding = _coded(in_own_types(table, free, with_conventions(Request([0]), options)), weights, bins)
    dependence = dependence_of(replace(dataset, table=typed.table), coding)
    grid, highest = _grid_with_range(coding, typed.types)
    grid, highest = blurred_grid(grid, highest) if to_share else (grid, highest)
    cuts, is_apart = own_cuts(grid)
    codes = in_folds(_recut(coding, cuts, grid.types), dependence, scatter=weights is not None).codes.kept()
    counter = TableCounter(codes, np.arange(len(table.names)), Key(), coding.rows.stored)

    levels = grid.joined(is_apart)[levels_of_codes(coding, grid)]
    counts = sum_by(levels, in_effective_rows(counter.margins()[0], grid.levels, codes.unit), len(levels))
    hashed = has_many_labels(grid, counts)
    cells = cells_of(grid, counts, hashed)

    (folds,) = fold_counts(counter, cells.fold[levels], dependence, weighted=weights is not None)
    key, excerpt = dependence.key if dependence else None, Excerpt(coding.rows, coding.schema, coding.draws)
    related = _may_be_related(coding, dataset, key)
    baseline = Baseline(
        names=table.names,
        kinds=typed.table.kinds,
        grid=grid,
        counts=counts,
        cells=cells,
        hashed=hashed,
        highest=highest,
        most_hidden=_most_pooled(coding, grid, counts),
        courses=with_key(courses_of(excerpt, grid.types), excerpt, grid.types, key),
        folds=folds,
        pairs=pairs_of(counter, cells.pair[levels], related, target, folds),
        grouping=Grouping.of(dependence),
        rows=table.rows,
        empty_rows=table.empty_rows,
    )
    return baseline, (*typed.table.notices[len(table.notices) :], *coding.notices())


def _coded(typed: TypedTable, weights: int | None, bins: int | None) -> tuple[TypedTable, Coding]:
    """Edges are floats, so a few whole numbers that are too long for those are taken as labels."""
    rows = rows_that_count(typed.table, weights=weights)
    coding = code(rows, AUTO, resolution=resolution_for(sum(rows.sizes), REFERENCE_BINS, bins))
    schema = coding.schema
    too_long = (typed.types == NUMBER) & (abs(np.array(schema.ends)) >= EXACT_IN_FLOATS).any(axis=0)
    if too_long.any():
        are_listed = [
            each.exact & (each.edges.dtype.kind == "i") if each else [False] for each in schema.bins
        ]
        too_long &= np.concatenate(are_listed)
    return _coded(typed.as_labels(too_long), weights, bins) if too_long.any() else (typed, coding)


def _grid_with_range(coding: Coding, types: np.ndarray) -> tuple[Grid, np.ndarray]:
    """Each column's first edge is its least value. Also returns the greatest."""
    grid, (lowest, highest) = grid_of(coding, types), extremes(coding) * seconds_in(types)
    ranged = np.flatnonzero(~np.isnan(lowest))
    grid.edges[grid.bins.starts[ranged]] = lowest[ranged]
    return grid, highest


def _recut(coding: Coding, cuts: Cuts, types: np.ndarray) -> Coding:
    def recut(coder: Bins | Levels, block: slice) -> Bins | Levels:
        return cuts.coder(coder, np.r_[block], types[block]) if isinstance(coder, Bins) else coder

    return coding.with_coders(recut)


def _may_be_related(coding: Coding, dataset: Dataset, key: int | None) -> np.ndarray:
    schema = coding.schema
    wanted = ~schema.constant & ~schema.row_number & ~(schema.identifier & ~schema.ordered)
    wanted[[column for column in (key, dataset.roles.get("weights")) if column is not None]] = False
    return np.flatnonzero(wanted)


def _most_pooled(coding: Coding, grid: Grid, counts: np.ndarray) -> dict[int, int]:
    """A label is pooled if it does not repeat in the sample, which it would with ten rows in it expected."""
    rows = counts[grid.levels.span(0)].sum()
    return dict.fromkeys(np.flatnonzero(coding.schema.pooled).tolist(), int(10 * rows // SAMPLE_ROWS))
