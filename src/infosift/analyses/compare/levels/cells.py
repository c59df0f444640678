"""Coarser groups of each column's levels: some thirty for the counts in folds, and a few for pairs.

The reference alone decides them, so that they mean the same in every table that is compared with it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from infosift.analyses.compare.levels.grid import LABEL, Grid
from infosift.analyses.compare.reference.hiding import alias_numbers, may_be_named
from infosift.sources.buffers import to_arrow
from infosift.table.schema import MOST_CLASSES

if TYPE_CHECKING:
    import pyarrow as pa

FOLD_BINS = 32
FOLD_MISSING, FOLD_OTHER, FOLD_CELLS = range(FOLD_BINS, FOLD_BINS + 3)
PAIR_BINS = 6
PAIR_MISSING, LEFT_OUT, PAIR_CELLS = range(PAIR_BINS, PAIR_BINS + 3)
"""A row is left out of a pair if it has a stray word, or a gap in a column that seldom has any."""
PAIR_REST = PAIR_BINS - 1
_QUARTILES_UP_TO = 5_000
"""Rows. Coarser cells have more power, and finer ones see more shapes."""
_OFTEN_MISSING = 0.02


class Cells(NamedTuple):
    """One entry for each level."""

    fold: np.ndarray
    pair: np.ndarray


def cells_of_numbers(grid: Grid, counts: np.ndarray) -> Cells:
    """And of missing values. Those of texts are left to fill."""
    rows = counts[grid.levels.span(0)].sum()
    binned, levels = grid.in_bins(counts), grid.levels
    middles = (levels.before(binned) + binned / 2) / levels.spread(np.maximum(levels.sums(binned), 1))
    fold = _even_groups(grid, middles, FOLD_BINS, FOLD_BINS)
    pair = _even_groups(grid, middles, PAIR_BINS, 4 if rows <= _QUARTILES_UP_TO else PAIR_BINS)
    fold[grid.missing_levels] = FOLD_MISSING
    pair[grid.missing_levels] = np.where(
        counts[grid.missing_levels] >= _OFTEN_MISSING * rows, PAIR_MISSING, LEFT_OUT
    )
    return Cells(fold, pair)


def cells_of(grid: Grid, counts: np.ndarray, hashed: np.ndarray) -> Cells:
    fold, pair = cells_of_numbers(grid, counts)
    for column, texts in grid.texts.items():
        own = grid.text_levels(column)
        few = grid.types[column] == LABEL and not hashed[column]
        fold[own], pair[own] = (
            _of_few(texts, counts[own]) if few else of_texts(texts, grid.types[column], hashed[column])
        )
    return Cells(fold, pair)


def has_many_labels(grid: Grid, counts: np.ndarray) -> np.ndarray:
    """Those share cells by their digests. To pick the commonest would be to pick the reference's luck."""
    return (grid.types == LABEL) & (grid.levels.sums(counts > 0) > MOST_CLASSES)


def of_texts(texts: pa.Array, column_type: str, hashed: bool) -> Cells:
    """Of those that have no cell to themselves, whether the reference holds them or not."""
    if hashed:
        numbers = alias_numbers(texts)
        return Cells(numbers % FOLD_BINS, numbers % PAIR_BINS)
    return Cells(*np.full((len(texts), 2), [FOLD_OTHER, PAIR_REST if column_type == LABEL else LEFT_OUT]).T)


def _even_groups(grid: Grid, middles: np.ndarray, few: int, groups: int) -> np.ndarray:
    """By the share of the rows below each bin's middle, unless so few bins can each be their own."""
    even = np.minimum(middles * groups, groups - 1).astype(np.uint8)
    return np.where(grid.levels.spread(grid.bins.sizes <= few), grid.levels.places.astype(np.uint8), even)


def _of_few(labels: pa.Array, counts: np.ndarray) -> Cells:
    """The commonest first. Ties go by name, since the order of the labels depends on that of the rows."""
    used = np.flatnonzero(counts)
    names = labels.take(to_arrow(used)).to_pylist()
    order = used[[place for *_, place in sorted(zip(-counts[used], names, range(len(used)), strict=True))]]
    fold = np.full(len(counts), FOLD_OTHER)
    fold[order] = np.arange(len(order))
    return Cells(fold, np.where(may_be_named(counts), np.minimum(fold, PAIR_REST), PAIR_REST))
