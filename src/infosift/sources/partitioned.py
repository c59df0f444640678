"""Partitions that each give a typed table, such as a pandas frame or an Arrow table, as batches that match.

Each partition is typed on its own, so they may disagree: integers turn into floats where one is missing,
and a column of labels has no type where it is empty. A column type is the one form that all of them take.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Any

import numpy as np

from infosift.engines import Parts
from infosift.sources.buffers import strings
from infosift.sources.frames.containers import frame_of
from infosift.sources.frames.source import take_column
from infosift.sources.overrides import Missing, as_categorical
from infosift.sources.source import Request, Table
from infosift.sources.typed import Typed
from infosift.table.batch import MISSING_INTEGER, Batch, Block, Kind, Labels, Worded, is_missing
from infosift.table.blocks import side_by_side

_WIDE = 1_000
"""Columns. A partition of more has so few rows that copying them costs less than handling each column."""


@dataclass(frozen=True)
class ColumnType:
    kind: Kind
    dtype: np.dtype | None
    """None for labels."""
    worded: bool = False
    empty: bool = False
    """No value has been seen, so any other type will do."""

    @classmethod
    def of(cls, column: Typed) -> ColumnType:
        block: Any = column.block
        if isinstance(block, Labels):
            return cls(column.kind, None, empty=bool((block.indexes < 0).all()))
        if isinstance(block, Worded):
            return cls(column.kind, block.numbers.dtype, worded=True)
        return cls(
            column.kind, block.dtype, empty=bool(is_missing(block[:1]).all() and is_missing(block).all())
        )

    def __add__(self, other: ColumnType) -> ColumnType:
        if self.empty or other.empty:
            known = other if self.empty else self
            integers = known.dtype is not None and known.dtype.kind in "iu"
            return replace(known, dtype=np.dtype(np.int64)) if integers else known
        if self.kind == other.kind and self.dtype is None:
            return self
        if self.kind != other.kind or self.dtype is None or other.dtype is None:
            return ColumnType(Kind.CATEGORICAL, None)
        return ColumnType(self.kind, _promoted(self.dtype, other.dtype), self.worded or other.worded)

    def cast(self, column: Typed, rows: int) -> Block:
        block: Any = column.block
        if (
            isinstance(block, np.ndarray)
            and not self.worded
            and self.dtype is not None
            and block.dtype == self.dtype
        ):
            return block
        own = ColumnType.of(column)
        if self.dtype is None:
            if own.dtype is None:
                return block
            return _no_labels(rows) if own.empty else as_categorical(column).block
        numbers: Any = block.numbers if isinstance(block, Worded) else block
        if own.empty:
            numbers = (
                np.full((rows, 1), _BLANKS[self.dtype.kind], self.dtype)
                if rows
                else np.empty((0, 1), self.dtype)
            )
        elif numbers.dtype != self.dtype:
            gaps, numbers = is_missing(numbers), numbers.astype(self.dtype)
            if gaps.any():
                numbers[gaps] = _BLANKS[self.dtype.kind]
        if not self.worded:
            return numbers
        return Worded(numbers, block.words if isinstance(block, Worded) else _no_labels(rows))


_BLANKS = {"f": np.nan, "i": MISSING_INTEGER, "M": "NaT", "m": "NaT"}


def _promoted(first: np.dtype, second: np.dtype) -> np.dtype:
    """Dates in a coarser unit may lie outside the years 1677 to 2262, which nanoseconds span."""
    both = np.promote_types(first, second)
    return np.dtype("M8[us]") if first != second and both == np.dtype("M8[ns]") else both


def _no_labels(rows: int) -> Labels:
    return Labels(np.full(rows, -1, np.int32), strings([]))


@dataclass(frozen=True)
class Columns:
    """The requested columns of one partition, typed on their own."""

    rows: int
    columns: list[Typed]

    @property
    def nbytes(self) -> int:
        return sum(column.block.nbytes for column in self.columns)


@dataclass(frozen=True)
class Overview:
    """What a pass over the partitions finds."""

    sizes: list[int]
    column_types: list[ColumnType]

    @classmethod
    def of(cls, part: Columns) -> Overview:
        return cls([part.rows], list(map(ColumnType.of, part.columns)))

    def __add__(self, other: Overview) -> Overview:
        return Overview(self.sizes + other.sizes, list(map(add, self.column_types, other.column_types)))


def typed_columns(table: Any, names: Sequence[str], request: Request) -> Columns:
    """`table` holds the requested columns and no others; `names` are those of the whole source."""
    frame, missing = frame_of(table), Missing.of(request.missing_values)
    columns = [
        take_column(frame, index, names[position], position, request, missing, strict=False)
        for index, position in enumerate(request.columns)
    ]
    return Columns(frame.rows, columns)


def converted(part: Columns, column_types: Sequence[ColumnType]) -> Batch:
    blocks = [kind.cast(column, part.rows) for kind, column in zip(column_types, part.columns, strict=True)]
    return Batch(part.rows, side_by_side(blocks) if len(blocks) > _WIDE else tuple(blocks))


def load_partitions(tables: Parts[Any], names: Sequence[str], request: Request) -> Table:
    """Each of `tables` is anything that `open_source` takes in memory, holding just the requested columns."""
    typed = tables.map(partial(typed_columns, names=names, request=request))
    is_wide = len(request.columns) > _WIDE  # then matrices take far less room than their columns do
    typed = typed if is_wide else typed.keep()
    overview = typed.fold(Overview.of, add, "Reading")
    chosen = [names[position] for position in request.columns]
    batches = typed.map(partial(converted, column_types=overview.column_types))
    batches = batches.keep(costly=True) if is_wide else batches
    kinds = [column_type.kind for column_type in overview.column_types]
    return Table(chosen, kinds, batches, overview.sizes)
