"""All that a comparison needs of its reference. A table is reduced to this, and a profile holds it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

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
from infosift.analyses.compare.reference.hiding import blurred_grid
from infosift.estimators.methods import AUTO
from infosift.kernels.threads import for_each
from infosift.pipeline.coding import Coding, code
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.folding import dependence_of, in_folds
from infosift.pipeline.options import Options, listed
from infosift.pipeline.requests import with_conventions
from infosift.pipeline.rows import rows_that_count
from infosift.sources.source import Request
from infosift.table.batch import MISSING_INTEGER
from infosift.table.bins import Bins
from infosift.table.blocks import plain_numbers
from infosift.table.codebook import Levels, Resolution
from infosift.table.counts import sum_by
from infosift.table.key import Key
from infosift.table.likeness import caseless
from infosift.table.schema import most_discrete
from infosift.table.survey import MOST_EXACT, SAMPLE_ROWS, Weighted

REFERENCE_BINS = (120, 60, 30, 10)
"""The first that the rows can fill. Each is a multiple of ten, so that the deciles are among the edges."""
_ROWS_PER_BIN = 5
_ALWAYS_LISTED = 30
_EXACT_IN_FLOATS = 2**53
_IN_CACHE = 400_000
"""Values."""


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
    too_long = (typed.types == NUMBER) & (abs(np.array(schema.ends)) >= _EXACT_IN_FLOATS).any(axis=0)
    if too_long.any():
        are_listed = [
            each.exact & (each.edges.dtype.kind == "i") if each else [False] for each in schema.bins
        ]
        too_long &= np.concatenate(are_listed)
    return _coded(typed.as_labels(too_long), weights, bins) if too_long.any() else (typed, coding)


def _grid_with_range(coding: Coding, types: np.ndarray) -> tuple[Grid, np.ndarray]:
    """Each column's first edge is its least value. Also returns the greatest."""
    grid, (lowest, highest) = grid_of(coding, types), _extremes(coding) * seconds_in(types)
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


def _extremes(coding: Coding) -> np.ndarray:
    """The lowest and the highest of each column. Those of a sample would make the table's own look new."""
    ends, bins = coding.schema.ends, coding.schema.bins
    found = np.array([ends.lowest, ends.highest])
    if all(draw.complete for draw in coding.draws):
        return found
    sampled = [block for block, each in enumerate(bins) if each and not each.exact.all()]
    for piece in coding.rows.parts.collect(partial(_extremes_in, sampled), "Checking") if sampled else ():
        for block, (lowest, highest) in piece.items():
            own = slice(*coding.schema.firsts[block : block + 2])
            found[:, own] = np.fmin(found[0, own], lowest), np.fmax(found[1, own], highest)
    return found


def _extremes_in(blocks: list[int], part: Weighted) -> dict[int, np.ndarray]:
    """A sparse matrix is surveyed whole."""
    found: Any = {
        block: getattr(part.batch.blocks[block], "numbers", part.batch.blocks[block]) for block in blocks
    }
    return {
        block: _ends_of(plain_numbers(values))
        for block, values in found.items()
        if isinstance(values, np.ndarray)
    }


def _ends_of(values: np.ndarray) -> np.ndarray:
    """A piece at a time, so that both ends are found while it is in the cache."""
    if values.strides[0] < values.strides[1]:
        pieces = np.array_split(values, min(1 + values.size // _IN_CACHE, values.shape[1]), axis=1)
        return np.hstack(for_each(_ends_in, pieces, pieces[0].size))
    pieces = np.array_split(values, 1 + values.size // _IN_CACHE)
    lowest, highest = np.stack(for_each(_ends_in, pieces, pieces[0].size), axis=1)
    return np.array([np.fmin.reduce(lowest), np.fmax.reduce(highest)])


def _ends_in(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        return np.array([each.reduce(values, axis=0, initial=np.nan) for each in (np.fmin, np.fmax)])
    if not len(values):
        return np.full((2, values.shape[1]), np.nan)
    lowest, highest = values.min(axis=0), values.max(axis=0)
    for column in np.flatnonzero(lowest == MISSING_INTEGER).tolist():
        lowest[column] = values[:, column].min(
            where=values[:, column] > MISSING_INTEGER, initial=highest[column]
        )
    return np.where(highest == MISSING_INTEGER, np.nan, [lowest, highest])
