"""Bringing two tables to blocks of the same types, in the same order, so that one codebook serves both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from infosift.sources.overrides import as_numeric
from infosift.sources.partitioned import ColumnType
from infosift.sources.source import Table
from infosift.sources.typed import Typed
from infosift.table.batch import Batch, Block, Kind, Labels, Worded, width
from infosift.table.blocks import gathered, starts_of
from infosift.table.rows import spans
from infosift.table.survey import SAMPLE_ROWS

_COARSE_TO_FINE = ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic")


class _Shape(NamedTuple):
    """What one block is."""

    width: int
    column_type: ColumnType
    sparse: bool


class _Cut(NamedTuple):
    """How to make one aligned block from one side's batch."""

    block: int
    columns: slice | np.ndarray
    own: ColumnType
    common: ColumnType
    sparse: bool


@dataclass(frozen=True)
class Aligned:
    tables: tuple[Table, Table]
    """Both have the reference's names, and each the kinds that it came with."""
    column_types: list[ColumnType]
    """One for each block."""
    retyped: np.ndarray
    """The columns whose kinds differ."""
    kinds: list[Kind]
    """Each column's, as it is compared."""


def align(reference: Table, current: Table, partners: np.ndarray) -> Aligned:
    """Neighbours stay in one block wherever they share one on both sides."""
    reference, current = _in_few_blocks(reference), _in_few_blocks(current)
    shapes = [_shapes_of(table) for table in (reference, current)]
    starts = [starts_of([shape.width for shape in side]) for side in shapes]
    positions = np.arange(len(partners)), partners
    blocks = np.array([starts[side].searchsorted(positions[side], side="right") - 1 for side in (0, 1)])
    firsts = np.flatnonzero(np.diff(blocks, prepend=-1).any(axis=0))
    runs = spans(np.diff(firsts, append=len(partners)).tolist())

    cuts: tuple[list[_Cut], list[_Cut]] = [], []
    retyped = np.zeros(len(partners), bool)
    for run, indexes in zip(runs, blocks.T[firsts], strict=True):
        one, other = (shapes[side][indexes[side]] for side in (0, 1))
        common, retyped[run] = (
            _common(one.column_type, other.column_type),
            one.column_type.kind != other.column_type.kind,
        )
        sparse = one.sparse and other.sparse
        for side, shape in enumerate((one, other)):
            columns = positions[side][run] - starts[side][indexes[side]]
            for piece in [columns] if common.dtype is not None else columns[:, None]:
                cuts[side].append(_Cut(indexes[side], _as_slice(piece), shape.column_type, common, sparse))

    kinds = list(map(current.kinds.__getitem__, partners.tolist())) if retyped.any() else reference.kinds
    first, second = (
        replace(
            table, names=reference.names, kinds=own, batches=table.batches.map(partial(_recut, cuts=side))
        )
        for table, own, side in zip((reference, current), (reference.kinds, kinds), cuts, strict=True)
    )
    common_types = [cut.common for cut in cuts[0]]
    common_kinds = [cut.common.kind for cut in cuts[0] for _ in range(_width_of(cut.columns))]
    return Aligned((first, second), common_types, retyped, common_kinds)


def _in_few_blocks(table: Table) -> Table:
    if len(table.sizes) > 1 or table.rows > SAMPLE_ROWS:
        return table
    return replace(table, batches=table.batches.map(partial(_gather, kinds=table.kinds)).keep())


def _gather(batch: Batch, kinds: Sequence[Kind]) -> Batch:
    """Only plain numbers, and float32 stays so, since a block's type says how to compare and name it."""
    positions = starts_of(list(map(width, batch.blocks))).tolist()

    def precision(index: int) -> type | None:
        block = batch.blocks[index]
        if kinds[positions[index]] != Kind.NUMERIC or not isinstance(block, np.ndarray):
            return None
        return np.float32 if block.dtype == np.float32 else np.float64

    blocks: list[Block] = []
    for dtype, indexes in groupby(range(len(batch.blocks)), precision):
        run: Any = [batch.blocks[index] for index in indexes]
        run = gathered(run) if dtype else run
        blocks += [block.astype(dtype, copy=False) for block in run] if dtype is np.float32 else run
    return Batch(batch.rows, tuple(blocks))


def _shapes_of(table: Table) -> list[_Shape]:
    return table.batches.head().collect(partial(_shapes_in, kinds=table.kinds), "Matching")[0]


def _shapes_in(batch: Batch, kinds: Sequence[Kind]) -> list[_Shape]:
    shapes, position = [], 0
    for block in batch.blocks:
        values = block.numbers if isinstance(block, Worded) else block
        dtype = None if isinstance(values, Labels) else values.dtype
        column_type = ColumnType(kinds[position], dtype, worded=isinstance(block, Worded))
        shapes.append(_Shape(width(block), column_type, sparse=not isinstance(values, np.ndarray | Labels)))
        position += width(block)
    return shapes


def _common(one: ColumnType, other: ColumnType) -> ColumnType:
    """The less precise of two types: 0.1 as a float32 and as a float64 must stay one value."""
    if one == other:
        return one
    if one.dtype is None or other.dtype is None:
        if Kind.CATEGORICAL in (one.kind, other.kind) or Kind.DATE in (one.kind, other.kind):
            return ColumnType(Kind.CATEGORICAL, None)
        one, other = (replace(each, dtype=each.dtype or np.dtype(np.int64)) for each in (one, other))
    dtypes: list[Any] = [one.dtype, other.dtype]
    families = {dtype.kind for dtype in dtypes}
    if families & set("Mm"):
        if len(families) > 1:
            return ColumnType(Kind.CATEGORICAL, None)
        dtype = min(dtypes, key=lambda dtype: _COARSE_TO_FINE.index(np.datetime_data(dtype)[0]))
    else:
        dtype = min((dtype for dtype in dtypes if dtype.kind == "f"), default=np.result_type(*dtypes))
    return ColumnType(one.kind if one.kind == other.kind else Kind.NUMERIC, dtype, one.worded or other.worded)


def _as_slice(columns: np.ndarray) -> slice | np.ndarray:
    """A slice takes no copy."""
    in_a_row = len(columns) == 1 or (np.diff(columns) == 1).all()
    return slice(columns[0], columns[-1] + 1) if in_a_row else columns


def _width_of(columns: slice | np.ndarray) -> int:
    return columns.stop - columns.start if isinstance(columns, slice) else len(columns)


def _recut(batch: Batch, cuts: Sequence[_Cut]) -> Batch:
    return Batch(batch.rows, tuple(_cut(batch.blocks[cut.block], cut, batch.rows) for cut in cuts))


def _cut(block: Any, cut: _Cut, rows: int) -> Block:
    if not isinstance(block, Labels | Worded):
        block = block[:, cut.columns]
        if cut.sparse:
            return block.astype(cut.common.dtype, copy=False)
        block = block if isinstance(block, np.ndarray) else block.toarray()
    if cut.own == cut.common:
        return block
    typed = Typed(cut.own.kind, block)
    if isinstance(block, Labels) and cut.common.dtype is not None:
        typed = as_numeric(typed)
    with np.errstate(over="ignore"):
        cast = cut.common.cast(typed, rows)
    return np.broadcast_to(cast, (rows, width(block))) if isinstance(cast, np.ndarray) else cast
