"""Loading files whose columns come with types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import add, methodcaller
from typing import Any

import numpy as np
import pyarrow as pa

from infosift.engines import Engine, Parts
from infosift.sources import limits
from infosift.sources.files.bundles import TypedBundle, bundled
from infosift.sources.files.contents import cut_for
from infosift.sources.partitioned import ColumnType, Overview, converted, load_partitions, typed_columns
from infosift.sources.source import Request, Table
from infosift.table.batch import Batch


def load_typed(files: Sequence[Any], names: Sequence[str], request: Request, engine: Engine) -> Table:
    """`files` are partitions, or Parquet tables, which know how to cut themselves and what they hold."""
    chosen = [names[position] for position in request.columns]
    described = [file for file in files if hasattr(file, "partitions")]
    partitions = bundled(cut_for(files, chosen), len(chosen), limits.TYPED_PARTITION, TypedBundle)

    def tables(columns: Sequence[str]) -> Parts[pa.Table]:
        return engine.spread(partitions).map(methodcaller("read", columns))

    schemas = {tuple(file.schema.field(name).type for name in chosen) for file in described}
    if len(described) < len(files) or len(schemas) > 1:
        return load_partitions(tables(chosen), names, request)

    # The metadata settles most columns, so that a pass is spent only on the rest, if there are any.
    stored = dict(zip(chosen, schemas.pop(), strict=True))
    column_types, doubtful = _stated_types(described, stored, names, request)
    if doubtful:
        few = replace(request, columns=[request.columns[index] for index in doubtful])
        few_names = [chosen[index] for index in doubtful]
        typed = tables(few_names).map(partial(typed_columns, names=names, request=few))
        overview = typed.fold(Overview.of, add, "Reading")
        for index, column_type in zip(doubtful, overview.column_types, strict=True):
            column_types[index] = column_type
    batches = (
        tables(chosen).map(partial(_batch, names=names, request=request, column_types=column_types)).keep()
    )
    kinds = [column_type.kind for column_type in column_types]
    return Table(chosen, kinds, batches, [part.rows for part in partitions])


def _stated_types(
    files: Sequence[Any], stored: dict[str, pa.DataType], names: Sequence[str], request: Request
) -> tuple[list[ColumnType], list[int]]:
    """Each requested column's type, and which of them only the values can confirm."""
    numeric = [
        name
        for name, kind in stored.items()
        if pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64()) or pa.types.is_decimal(kind)
    ]
    gaps = set().union(*(file.may_have_nulls(numeric) for file in files))
    known: dict[tuple[Any, ...], ColumnType] = {}
    column_types, doubtful = [], []
    for index, (name, position) in enumerate(zip(stored, request.columns, strict=True)):
        alike = stored[name], position in request.categorical, position in request.numeric
        if alike not in known:
            empty = pa.table([pa.nulls(0, stored[name])], names=[name])
            (column,) = typed_columns(empty, names, replace(request, columns=[position])).columns
            known[alike] = replace(ColumnType.of(column), empty=False)
        column_type = known[alike]
        widened = name in gaps and column_type.dtype is not None and column_type.dtype.kind in "iu"
        column_types.append(replace(column_type, dtype=np.dtype(np.int64)) if widened else column_type)
        if _may_be_ids(stored[name]) or position in request.numeric:
            doubtful.append(index)
    return column_types, doubtful


def _may_be_ids(kind: pa.DataType) -> bool:
    """Whole numbers past int64 become labels."""
    return kind == pa.uint64() or (pa.types.is_decimal(kind) and kind.scale == 0)


def _batch(
    table: pa.Table, names: Sequence[str], request: Request, column_types: Sequence[ColumnType]
) -> Batch:
    return converted(typed_columns(table, names, request), column_types)
