"""Small files as one partition, since typing and counting a partition takes milliseconds, however short."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from infosift.sources import limits
from infosift.sources.text.empty_rows import NO_EMPTY_ROWS, EmptyRows

_FEW = 8
"""Partitions. This many cost little, and keep the threads busy."""


def bundled(
    partitions: Sequence[Any], columns: int, room: int, bundle: Callable[[Sequence[Any]], Any]
) -> list[Any]:
    """Runs of neighbours that fit in `room` bytes and read as the same `types`, each as a `bundle`.

    A partition that does not state its `size` stays alone.
    """
    if len(partitions) <= _FEW:
        return list(partitions)
    runs: list[list[Any]] = []
    filled = room
    for partition in partitions:
        size = getattr(partition, "size", room) + columns * limits.BYTES_PER_COLUMN
        if filled + size > room or _types(partition) != _types(runs[-1][0]):
            runs.append([])
            filled = 0
        runs[-1].append(partition)
        filled += size
    return [bundle(run) if len(run) > 1 else run[0] for run in runs]


def _types(partition: Any) -> object:
    return getattr(partition, "types", None)


@dataclass(frozen=True)
class TextBundle:
    partitions: Sequence[Any]
    stored: Mapping[str, pa.DataType]
    """The types that hold the stored values of all files."""

    def read(self, names: Sequence[str]) -> pa.Table:
        first = self.partitions[0]
        if hasattr(first, "read_with") and (table := first.read_with(self.partitions[1:], names)) is not None:
            return table
        tables = [partition.read(names) for partition in self.partitions]
        return sum(map(EmptyRows.in_table, tables), NO_EMPTY_ROWS).attached_to(pa.concat_tables(tables))

    def read_stored(self, names: Sequence[str]) -> pa.Table:
        schema = pa.schema([(name, self.stored[name]) for name in names])
        return pa.concat_tables(read_as(partition, schema) for partition in self.partitions)


def read_as(partition: Any, schema: pa.Schema) -> pa.Table:
    table = partition.read_stored(schema.names)
    if table.schema == schema:
        return table
    # Not "safe", which refuses to round a long integer in a column of floats.
    columns = zip(table.columns, schema.types, strict=True)
    cast = [column if column.type == kind else column.cast(kind, safe=False) for column, kind in columns]
    return pa.table(cast, schema=schema)


@dataclass(frozen=True)
class TypedBundle:
    partitions: Sequence[Any]

    @property
    def rows(self) -> int:
        return sum(partition.rows for partition in self.partitions)

    def read(self, names: Sequence[str]) -> pa.Table:
        tables = [partition.read(names) for partition in self.partitions]
        return pa.concat_tables(tables).combine_chunks()
