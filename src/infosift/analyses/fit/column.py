"""The column to fit, and passes over its rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Self, TypeAlias, TypeVar

import numpy as np

from infosift.engines import Parts
from infosift.kernels.threads import in_order
from infosift.pipeline.weights import Scale, Weighting
from infosift.sources.source import Table
from infosift.table.batch import Batch
from infosift.table.cells import Cells, row_counts
from infosift.table.rows import column_of, take_rows
from infosift.table.survey import Weighted

_PIECE = 2**21

T = TypeVar("T")
Weights: TypeAlias = np.ndarray | None


@dataclass(frozen=True)
class Column:
    table: Table
    position: int
    parts: Parts[Weighted]
    sizes: list[int]
    """The stored rows of each partition."""
    weighting: Weighting | None = None

    @classmethod
    def of(cls, table: Table, position: int, counts: int | None) -> Self:
        named = None if counts is None else (counts, table.names[counts])
        return cls(table, position, table.batches.map(partial(_with_counts, named)), list(table.sizes))

    def weighted(self, weighting: Weighting) -> Self:
        return replace(
            self, parts=self.parts.map(partial(_with_weights, weighting.scale)), weighting=weighting
        )

    @property
    def unit(self) -> float:
        """What one row's worth of evidence is counted as."""
        return self.weighting.unit if self.weighting else 1

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    def in_pieces(
        self, step: Callable[[Cells, Weights], T], merge: Callable[[T, T], T]
    ) -> Callable[[Weighted], T]:
        """The step over the column's cells in a whole partition."""
        return partial(_in_pieces, step=partial(_of_column, step, self.position), merge=merge)

    def fold_rows(self, step: Callable[[Batch, np.ndarray], T], merge: Callable[[T, T], T], doing: str) -> T:
        """The step sees every column, and how much each row counts."""
        return self.parts.fold(partial(_in_pieces, step=partial(_of_rows, step), merge=merge), merge, doing)

    def changed(self, change: Callable[[Batch], Batch]) -> Self:
        return replace(self, parts=self.parts.map(partial(_changed, change)))


def _with_counts(counts: tuple[int, str] | None, batch: Batch) -> Weighted:
    return Weighted(batch, None if counts is None else row_counts(column_of(batch, counts[0]), counts[1]))


def _with_weights(scale: Scale, part: Weighted) -> Weighted:
    return Weighted(part.batch, scale.of(part))


def _changed(change: Callable[[Batch], Batch], part: Weighted) -> Weighted:
    return replace(part, batch=change(part.batch))


def _in_pieces(part: Weighted, step: Callable[[Batch, Weights], T], merge: Callable[[T, T], T]) -> T:
    """A table in memory is one partition, however long, and sorting it whole would take several copies."""

    def piece(start: int) -> T:
        rows, size = slice(start, start + _PIECE), min(_PIECE, part.batch.rows - start)
        batch = Batch(size, tuple(take_rows(block, rows) for block in part.batch.blocks))
        return step(batch, None if part.weights is None else part.weights[rows].astype(float))

    return reduce(merge, in_order(piece, range(0, max(part.batch.rows, 1), _PIECE)))


def _of_column(step: Callable[[Cells, Weights], T], position: int, batch: Batch, weights: Weights) -> T:
    return step(column_of(batch, position), weights)


def _of_rows(step: Callable[[Batch, np.ndarray], T], batch: Batch, weights: Weights) -> T:
    return step(batch, np.ones(batch.rows) if weights is None else weights)
