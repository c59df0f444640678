"""Which rows of the column belong together, and its strata counted in folds that keep them so."""

from collections.abc import Sequence
from functools import partial
from operator import add

import numpy as np

from infosift.analyses.fit.frequencies import Column, Drawn
from infosift.analyses.fit.sampling import Recording
from infosift.estimators.methods import AUTO
from infosift.families.folds import Variation
from infosift.families.strata import Strata
from infosift.pipeline.dataset import ROW_ORDER, Dataset
from infosift.pipeline.dependence import Dependence
from infosift.pipeline.dependence.series import is_series
from infosift.pipeline.rows import UsedRows, rows_that_count
from infosift.table.batch import Labels, Worded
from infosift.table.blocks import starts_of
from infosift.table.cells import Cells, floats
from infosift.table.folds import FOLDS, Folds, RowBlocks, Scattered
from infosift.table.rows import column_of
from infosift.table.survey import Weighted


def dependence_in(dataset: Dataset, column: Column, drawn: Sequence[Drawn]) -> Dependence | None:
    """Rows with `counts=` are a table of frequencies, whose order says nothing."""
    if dataset.groups == ROW_ORDER:
        return _in_row_order(column)
    if dataset.declares_groups:
        return _declared(dataset, column)
    if dataset.groups is False or "counts" in dataset.roles:
        return None
    ordered = column.table.kinds[column.position].ordered
    positions, values = map(np.concatenate, zip(*drawn, strict=True))
    return _in_row_order(column) if is_series(values, positions, ordered=ordered) else None


def variation_of(
    dataset: Dataset, column: Column, dependence: Dependence | None, recording: Recording, strata: Strata
) -> Variation | None:
    """Weighted rows are scattered over the folds, which a row that stands for several cannot be."""
    if dependence is None and (column.weighting is None or "counts" in dataset.roles):
        return None
    folds = dependence.folds if dependence else Scattered(FOLDS)
    step = partial(_count, folds, column.position, strata.edges, recording.places)
    counts = column.parts.zip(step, starts_of(column.sizes)[:-1].tolist()).fold(np.asarray, add, "Counting")
    if np.count_nonzero(counts.any(axis=1)) < 2:
        return None
    in_sequence = dependence is not None and dependence.in_blocks
    return Variation.between(counts / column.unit, strata, in_sequence=in_sequence)


def _in_row_order(column: Column) -> Dependence:
    return Dependence(ROW_ORDER, RowBlocks(FOLDS, sum(column.sizes)))


def _declared(dataset: Dataset, column: Column) -> Dependence | None:
    # Only here is numba needed, and it is slow to import.
    from infosift.pipeline.coding import code
    from infosift.pipeline.folding import dependence_of

    return dependence_of(dataset, code(rows_with_values(dataset, column.position), AUTO))


def rows_with_values(dataset: Dataset, position: int) -> UsedRows:
    roles = dataset.roles
    return rows_that_count(
        dataset.table, target=position, counts=roles.get("counts"), weights=roles.get("weights")
    )


def _count(
    folds: Folds, position: int, edges: np.ndarray, places: dict[str, float], part: Weighted, start: int
) -> np.ndarray:
    """Folds x strata, in whole numbers."""
    values, in_fold = _values(column_of(part.batch, position), places), folds(part, start)
    if part.weights is not None:
        present, width = ~np.isnan(values), len(edges) + 1
        cells = in_fold[present].astype(np.intp) * width + edges.searchsorted(values[present], side="right")
        return np.bincount(cells, part.weights[present], folds.count * width).reshape(-1, width)
    # Sorting is several times as fast as looking each row up. NaN sorts last.
    order = np.argsort(in_fold, kind="stable")
    pieces = np.split(values[order], in_fold[order].searchsorted(np.arange(1, folds.count, dtype=np.uint8)))
    bounds = np.concatenate([[-np.inf], edges, [np.nan]])
    return np.diff([np.sort(piece).searchsorted(bounds) for piece in pieces])


def _values(cells: Cells, places: dict[str, float]) -> np.ndarray:
    if isinstance(cells, Labels):
        return np.array([*(places.get(word, np.nan) for word in cells.levels.to_pylist()), np.nan])[
            cells.indexes
        ]
    if isinstance(cells, Worded):
        return np.fmax(floats(cells), _values(cells.words, places))
    return floats(cells)
