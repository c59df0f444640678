"""Loading files that store the types of some columns, and leave the others as text: JSON and ARFF."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import pyarrow as pa

from infosift.engines import Engine
from infosift.sources.files.bundles import read_as
from infosift.sources.partitioned import load_partitions, typed_columns
from infosift.sources.source import Request, Table
from infosift.table.batch import Batch, Block, width


def common_type(types: Sequence[pa.DataType | None]) -> pa.DataType | None:
    """The type that holds the values of all these, or None where only text does."""
    distinct = set(types) - {pa.null()}
    if distinct == {pa.int64(), pa.float64()}:
        return pa.float64()
    return None if len(distinct) > 1 else next(iter(distinct), pa.null())


def load_stored(
    partitions: Sequence[Any],
    types: Mapping[str, pa.DataType],
    names: Sequence[str],
    request: Request,
    engine: Engine,
    load_text: Callable[[Request], Table],
) -> Table:
    """Columns that are in `types` come from the partitions' `read_stored`, and the rest from `load_text`."""
    is_stored = [
        names[at] in types and not (at in request.numeric and types[names[at]] == pa.large_string())
        for at in request.columns
    ]
    stored, as_text = (
        replace(
            request, columns=[at for at, own in zip(request.columns, is_stored, strict=True) if own == side]
        )
        for side in (True, False)
    )
    if not stored.columns:
        return load_text(request)
    schema = pa.schema([(names[at], types[names[at]]) for at in stored.columns])
    if not as_text.columns:
        return load_partitions(engine.spread(partitions).map(partial(read_as, schema=schema)), names, stored)

    text = load_text(as_text)
    no_rows = pa.table([pa.nulls(0, field.type) for field in schema], schema=schema)
    stored_kinds = (column.kind for column in typed_columns(no_rows, names, stored).columns)
    text_kinds = iter(text.kinds)
    join = partial(_joined, schema=schema, names=names, request=stored, is_stored=is_stored)
    return replace(
        text,
        names=[names[at] for at in request.columns],
        kinds=[next(stored_kinds if own else text_kinds) for own in is_stored],
        batches=text.batches.zip(join, partitions).keep(costly=True),
    )


def _joined(
    text: Batch,
    partition: Any,
    schema: pa.Schema,
    names: Sequence[str],
    request: Request,
    is_stored: Sequence[bool],
) -> Batch:
    stored = deque(
        column.block for column in typed_columns(read_as(partition, schema), names, request).columns
    )
    typed_from_text = deque(text.blocks)
    blocks = []
    for own, run in groupby(is_stored):
        blocks += _next_columns(stored if own else typed_from_text, len(list(run)))
    return Batch(text.rows, tuple(blocks))


def _next_columns(blocks: deque[Any], count: int) -> list[Block]:
    """Takes them off the front, and splits a matrix that reaches further."""
    taken = []
    while count:
        block = blocks.popleft()
        if width(block) > count:
            blocks.appendleft(block[:, count:])
            block = block[:, :count]
        taken.append(block)
        count -= width(block)
    return taken
