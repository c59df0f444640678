"""Parquet, by row group, and within a row group where that is too large."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from infosift.sources import limits
from infosift.sources.files.arrow import names_of, opened_whole, reading
from infosift.sources.files.contents import Contents
from infosift.sources.files.cursor import Cursor
from infosift.sources.files.storage import DiskFile, Span

_BUFFER = 2**16
_LANES = 8
_BYTES_PER_HASHED = 120
"""Arrow's hash table has up to eight slots of 16 bytes for each value."""
_BYTES_PER_ITEM = 32
"""Of a list, as a Python object."""
_INT96_UNIT = "us"
"""In nanoseconds, Arrow's default, dates outside 1677 to 2262 wrap around."""


def open_parquet(content: Span) -> Contents:
    with reading(content, "Parquet") as file:
        if not isinstance(content.store, DiskFile):
            reader = ParquetFile(file, coerce_int96_timestamp_unit=_INT96_UNIT)
            return opened_whole(
                reader.schema_arrow, partial(reader.read, use_threads=False), content.label, "Parquet"
            )
        schema = _reader(file, content, ()).schema_arrow
    return Contents(
        names_of(schema, content.label), [ParquetTable(content, schema)], ("Parquet",), typed=True
    )


@lru_cache(maxsize=4)
def _metadata(content: Span) -> FileMetaData:
    with reading(content, "Parquet") as file:
        return ParquetFile(file).metadata


def _reader(file: pa.NativeFile, content: Span, text: Sequence[str]) -> ParquetFile:
    # Without a buffer size, Arrow reads each column of a row group whole, however large.
    return ParquetFile(
        file,
        metadata=_metadata(content),
        read_dictionary=text,
        buffer_size=_BUFFER,
        pre_buffer=False,
        coerce_int96_timestamp_unit=_INT96_UNIT,
    )


def _reads_as_dictionary(chunk: Any) -> bool:
    """Arrow decodes text in a delta encoding only to plain strings."""
    return not any(encoding.startswith("DELTA") for encoding in chunk.encodings)


def _has_few_levels(chunk: Any) -> bool:
    """A position in a dictionary takes under three bytes, and text that is written out over four."""
    stated = chunk.statistics
    values = stated.num_values if stated is not None and stated.has_null_count else chunk.num_values
    return chunk.has_dictionary_page and chunk.total_uncompressed_size < 3 * values


def _size_in_work(chunk: Any) -> int:
    """Text with many values is copied and hashed while the distinct ones are found."""
    size = chunk.total_uncompressed_size
    return size if _has_few_levels(chunk) else max(3 * size, _BYTES_PER_HASHED * chunk.num_values)


@dataclass(frozen=True)
class ParquetTable:
    """One file. How it is best cut depends on the columns that are wanted."""

    content: Span
    schema: pa.Schema

    def partitions(self, names: Sequence[str]) -> list[RowGroups | _Slice]:
        types = [self.schema.field(name).type for name in names]
        text = tuple(
            name for name, kind in zip(names, types, strict=True) if kind in (pa.string(), pa.large_string())
        )
        fixed = sum(max(kind.bit_width // 8, 4) if pa.types.is_primitive(kind) else 8 for kind in types)
        fixed = max(fixed, limits.LEAST_ROW)
        found: list[RowGroups | _Slice] = []
        groups = list(self._groups(text))
        text = tuple(name for name in text if all(_reads_as_dictionary(chunks[name]) for _, chunks in groups))
        nested = self._nested_sizes(
            [name for name, kind in zip(names, types, strict=True) if kind.num_fields]
        )
        for group, (rows, chunks) in enumerate(groups):
            size = rows * fixed + sum(map(_size_in_work, chunks.values())) + nested[group]
            if size > 1.5 * limits.TYPED_PARTITION:
                step = -(-rows // -(-size // limits.TYPED_PARTITION))
                # Arrow hands each slice the dictionary of all rows so far, so it must be a small one.
                few = tuple(name for name in text if _has_few_levels(chunks[name]))
                stream = _Stream(_Group(self.content, group, rows, few, step))
                found += [
                    _Slice(stream, index, min(step, rows - index * step)) for index in range(-(-rows // step))
                ]
            elif (
                found
                and isinstance(last := found[-1], RowGroups)
                and last.size + size < limits.TYPED_PARTITION
            ):
                found[-1] = replace(
                    last, groups=(*last.groups, group), rows=last.rows + rows, size=last.size + size
                )
            else:
                found.append(RowGroups(self.content, (group,), text, rows, size, self.schema))
        return found or [RowGroups(self.content, (), text, 0, 0, self.schema)]

    def may_have_nulls(self, names: Sequence[str]) -> set[str]:
        return {
            name
            for _, chunks in self._groups(names)
            for name, chunk in chunks.items()
            if chunk.statistics is None or chunk.statistics.null_count != 0
        }

    def _nested_sizes(self, names: Sequence[str]) -> list[int]:
        """The bytes that these columns of lists or records take in each row group, once they are labels."""
        metadata, inside = _metadata(self.content), tuple(f"{name}." for name in names)
        leaves = range(metadata.num_columns if names else 0)
        wanted = [at for at in leaves if metadata.schema.column(at).path.startswith(inside)]
        return [
            sum(group.column(at).num_values for at in wanted) * _BYTES_PER_ITEM
            for group in map(metadata.row_group, range(metadata.num_row_groups))
        ]

    def _groups(self, names: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row group's rows, and its chunks of the named columns."""
        metadata = _metadata(self.content)
        leaves = {metadata.schema.column(at).path: at for at in range(metadata.num_columns)} if names else {}
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            yield group.num_rows, {name: group.column(leaves[name]) for name in names}


@dataclass(frozen=True)
class RowGroups:
    content: Span
    groups: tuple[int, ...]
    text: tuple[str, ...]
    rows: int
    size: int
    """Roughly, in bytes once decoded."""
    schema: pa.Schema

    @property
    def types(self) -> object:
        return self.schema, self.text

    def read(self, names: Sequence[str]) -> pa.Table:
        with reading(self.content, "Parquet") as file, file:
            reader = _reader(file, self.content, self.text)
            tables = (
                reader.read_row_groups(self.groups, slab, use_threads=False).select(slab)
                for slab in limits.slabs(names)
            )
            return pa.table([column for table in tables for column in table.columns], names=names)


@dataclass(frozen=True)
class _Slice:
    stream: _Stream
    index: int
    rows: int

    @property
    def continues(self) -> bool:
        return self.index > 0

    def read(self, names: Sequence[str]) -> pa.Table:
        """In lanes of a few columns, through which threads on neighbouring slices follow one another."""
        step = -(-len(names) // _LANES)
        lanes = [tuple(names[start : start + step]) for start in range(0, len(names), step)]
        with reading(self.stream.group.content, "Parquet") as file, file:
            batches = [self.stream.lane(lane).take(self.index).select(lane) for lane in lanes]
        return pa.table([column for batch in batches for column in batch.columns], names=names)


@dataclass(frozen=True)
class _Group:
    content: Span
    number: int
    rows: int
    text: tuple[str, ...]
    step: int

    def batches(self, names: tuple[str, ...]) -> Iterator[pa.RecordBatch]:
        with reading(self.content, "Parquet") as file:
            reader = _reader(file, self.content, self.text)
        return reader.iter_batches(self.step, [self.number], names, use_threads=False)


class _Stream:
    """A row group can only be decoded from its start, so its slices share cursors that keep their place."""

    def __init__(self, group: _Group) -> None:
        self.group = group
        self._lanes: dict[tuple[str, ...], Cursor[pa.RecordBatch]] = {}

    def lane(self, names: tuple[str, ...]) -> Cursor[pa.RecordBatch]:
        fresh = Cursor(partial(self.group.batches, names), -(-self.group.rows // self.group.step))
        return self._lanes.setdefault(names, fresh)

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_stream, (self.group,)


@lru_cache(maxsize=2)
def _shared_stream(group: _Group) -> _Stream:
    """Slices that arrive at a worker one by one find the stream where the last one left it."""
    return _Stream(group)
