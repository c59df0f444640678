"""Which rows of the column belong together, and its strata counted in folds that keep them so."""

from collections.abc import Sequence
from functools import partial
from operator import add

import numpy as np

from infosift.analyses.fit.column import Column
from infosift.analyses.fit.fold_counts import Stratifier
from infosift.analyses.fit.frequencies import Drawn
from infosift.estimators.methods import AUTO
from infosift.families.folds import Variation
from infosift.pipeline.arguments import ROW_ORDER
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence import Dependence
from infosift.pipeline.dependence.series import is_series
from infosift.table.blocks import starts_of
from infosift.table.folds import FOLDS, RowBlocks, Scattered


def dependence_in(dataset: Dataset, column: Column, drawn: Sequence[Drawn]) -> Dependence | None:
    """Rows with `counts=` are a table of frequencies, whose order says nothing."""
    if dataset.groups == ROW_ORDER:
        return _in_row_order(column)
    if dataset.declares_groups:
        return _declared(dataset, column)
    if dataset.groups is False or "counts" in dataset.roles or not drawn:
        return None
    ordered = column.table.kinds[column.position].ordered
    positions, values = map(np.concatenate, zip(*drawn, strict=True))
    return _in_row_order(column) if is_series(values, positions, ordered=ordered) else None


def variation_of(
    dataset: Dataset, column: Column, dependence: Dependence | None, stratifier: Stratifier
) -> Variation | None:
    """Weighted rows are scattered over the folds, which a row that stands for several cannot be."""
    if dependence is None and (column.weighting is None or "counts" in dataset.roles):
        return None
    folds = dependence.folds if dependence else Scattered(FOLDS)
    step = partial(stratifier.count, folds)
    counts = column.parts.zip(step, starts_of(column.sizes)[:-1].tolist()).fold(np.asarray, add, "Counting")
    if np.count_nonzero(counts.any(axis=1)) < 2:
        return None
    in_sequence = dependence is not None and dependence.in_blocks
    return Variation.between(counts / column.unit, stratifier.strata, in_sequence=in_sequence)


def _in_row_order(column: Column) -> Dependence:
    return Dependence(ROW_ORDER, RowBlocks(FOLDS, sum(column.sizes)))


def _declared(dataset: Dataset, column: Column) -> Dependence | None:
    # Only here is numba needed, and it is slow to import.
    from infosift.pipeline.coding import code
    from infosift.pipeline.folding import dependence_of

    return dependence_of(dataset, code(dataset.rows_that_count(column.position), AUTO))
