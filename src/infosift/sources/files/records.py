"""JSON Lines, and a table in one JSON document.

Arrow reads JSON Lines. It refuses a column whose type varies and NaN, and rounds long integers, so a
partition that has any of those is read by Python's parser, as documents are.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from infosift.engines.sizes import WORTH_HOLDING
from infosift.errors import InputError
from infosift.kernels.threads import in_order, thread_count
from infosift.sources import limits
from infosift.sources.files.contents import Contents, FileOptions
from infosift.sources.files.documents import MIXED, NotATable, column_names, rows_of, table_of
from infosift.sources.files.lines import cut, decoded, line_error, too_long
from infosift.sources.files.storage import CHUNK, Span
from infosift.sources.files.stored import common_type
from infosift.sources.typed import collections_as_text

_REMARK = r"[ \t]*(?://|#|```)[^\r\n]*"
_GAP = re.compile(rf"(?:{_REMARK}|\s)*+")
_PREAMBLE = re.compile(_GAP.pattern.encode())
_FIRST_LINE = re.compile(_PREAMBLE.pattern + rb"([^\r\n]*+)" + _PREAMBLE.pattern)
_BETWEEN_RECORDS = re.compile(rb"\A.?[\]}]\r?\n\s*[\[{]")
"""In one document, a comma would stand here."""
_DECODER = json.JSONDecoder()
_SAMPLED, _WINDOWS = 2**16, 16
_EXACT_INTEGERS = 2**53
_REFUSES_NULL_LINES = 27
"""The first version of Arrow that is known to."""
_PARSED_AT_ONCE = 4
"""Partitions. Further cores share their blocks, so that memory does not grow with cores."""


def is_json(start: bytes) -> bool:
    line = _FIRST_LINE.match(start)
    assert line is not None
    opens_rows = re.match(rb'(\[\s*)?\{\s*["}]|\[\s*\[\s*([-"0-9]|true|false|null)', start[line.start(1) :])
    return opens_rows is not None or isinstance(_parsed(line[1]), list)


def open_records(text: Span, options: FileOptions, room: int) -> Contents:
    """Any record may bring a new key, so all are parsed. Up to `room` bytes of the result are held."""
    first, end = _first_of_several_lines(text)
    if first is None:
        return _open_document(text, options.header)
    width = len(first) if isinstance(first, list | dict) else 0
    limits.check_columns(width, text.label)
    if options.check_width:
        options.check_width(width)
    names, header, notices = None, options.header, ()
    if isinstance(first, list):
        names, header, notices = column_names(first, header, text.label)
        text = text[end:] if header else text
    pieces = [_Lines(piece, names) for piece in cut(text, 0)]
    partitions, rows, keys = [], [], _Keys()
    at_once = _PARSED_AT_ONCE if width <= limits.COLUMNS_AT_ONCE else 1
    with closing(in_order(_Lines.parse, pieces, at_once=at_once)) as tables:
        for piece, table in zip(pieces, tables, strict=True):
            keys.add(table.schema)
            limits.check_columns(len(keys.types), text.label)
            room -= (size := table.get_total_buffer_size() + table.num_columns * limits.BYTES_PER_COLUMN)
            held = table if room >= 0 else None
            partitions.append(replace(piece, held=held, size=max(size, len(piece.text))))
            rows.append(len(table))
    if sum(each.held is not None for each in partitions) < WORTH_HOLDING * len(partitions):
        partitions = [replace(each, held=None) for each in partitions]
    for piece, count in zip(pieces, rows, strict=True):  # a cell that is written takes at least a byte
        limits.check_unwritten_cells(count * len(keys.types) - len(piece.text), text.label)
    return replace(keys.contents(partitions, "JSON Lines"), notices=notices, header=header)


def _first_of_several_lines(text: Span) -> tuple[Any, int]:
    """Its value and where the next line starts, or None if the text is one document."""
    for size in (_SAMPLED, limits.LONGEST_ROW):
        start = text[:size].read()
        line = _FIRST_LINE.match(start)
        if line and line.end() < len(start):
            return _parsed(line[1]), line.end()
    for at in range(limits.LONGEST_ROW, len(text), CHUNK):
        if (end := text[at : at + CHUNK].read().find(b"\n")) >= 0:
            if _BETWEEN_RECORDS.search(text[at + end - 2 :][:_SAMPLED].read()):
                raise too_long(text)
            break
    return None, 0


def _parsed(line: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


def _open_document(text: Span, header: bool | None) -> Contents:
    if len(text) > limits.LARGEST_DOCUMENT:
        raise InputError(
            f"{text.label} is a JSON document of over 1 GB, which is the limit. Convert it to JSON Lines."
        )
    values = [value for value, _ in _values(text)]
    try:
        rows = rows_of(values[0] if len(values) == 1 else values, header, text.label)
        table = table_of(rows.records, text)
    except NotATable as problem:
        raise InputError(f"{text.label} {problem}") from None
    keys = _Keys()
    keys.add(table.schema)
    return replace(keys.contents([_Document(table)], "JSON"), notices=rows.notices)


def _values(text: Span) -> Iterator[tuple[Any, int]]:
    """Each value, and the line that it starts on, from 0."""
    content = re.sub(rf"(?m)^{_REMARK}", "", re.sub(r"\r\n?", "\n", decoded(text)))
    start = end = line = 0
    while (gap := _GAP.match(content, end)) and gap.end() < len(content):
        line, start = line + content.count("\n", start, gap.end()), gap.end()
        try:
            value, end = _DECODER.raw_decode(content, start)
        except json.JSONDecodeError as error:
            problem = f"is not valid JSON ({error.msg}). Is there a comma too many, or is the file cut short?"
            raise line_error(text, problem, lines_on=error.lineno - 1) from None
        except (ValueError, RecursionError):
            raise line_error(text, "holds a number too long or a value too deep.", lines_on=line) from None
        yield value, line


class _Keys:
    """What the partitions so far hold under each key."""

    def __init__(self) -> None:
        self.types: dict[str, pa.DataType | None] = {}
        self._mixed: set[str] = set()

    def add(self, schema: pa.Schema) -> None:
        for field in schema:
            kind = field.type
            known = self.types.setdefault(field.name, kind)
            if known is not None and known != kind:
                self.types[field.name] = common_type([known, kind])
            if field.metadata == MIXED:
                self._mixed.add(field.name)

    def contents(self, partitions: Sequence[_Parsed], remark: str) -> Contents:
        outer = {
            name[: dot.start()] for name in self.types if "." in name for dot in re.finditer(r"\.", name)
        }
        names, stored, quoted = [], {}, set()
        for name, kind in self.types.items():
            if kind == pa.null() and name in outer:  # an inner record that is null here and there
                continue
            names.append(name)
            if kind is not None and kind != pa.large_string():
                stored[name] = kind
            if kind in (pa.null(), pa.large_string()) and name not in self._mixed:
                quoted.add(name)
        return Contents(names, partitions, (remark,), decimal=".", stored=stored, quoted=frozenset(quoted))


class _Parsed:
    def table(self) -> pa.Table:
        raise NotImplementedError

    def read(self, names: Sequence[str]) -> pa.Table:
        return _as_text(self.read_stored(names))

    def read_stored(self, names: Sequence[str]) -> pa.Table:
        return _selected(self.table(), names)


def _selected(table: pa.Table, names: Sequence[str]) -> pa.Table:
    present = set(table.column_names)
    if present.issuperset(names):
        return table.select(names)
    return pa.table([table[name] if name in present else pa.nulls(len(table)) for name in names], names=names)


def _as_text(table: pa.Table) -> pa.Table:
    text = pa.large_string()
    return pa.table(
        [each if each.type == text else each.cast(text) for each in table.columns], table.column_names
    )


@dataclass(frozen=True)
class _Document(_Parsed):
    held: pa.Table

    @property
    def size(self) -> int:
        return self.held.get_total_buffer_size()

    def table(self) -> pa.Table:
        return self.held


@dataclass(frozen=True)
class _Lines(_Parsed):
    text: Span
    names: Sequence[str] | None
    """Of the items, if each line is an array."""
    held: pa.Table | None = None
    size: int = 0
    """The bytes of its text or of its table, whichever are more."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Lines, (self.text, self.names)  # a worker parses its own

    def table(self) -> pa.Table:
        return self.parse() if self.held is None else self.held

    def read(self, names: Sequence[str]) -> pa.Table:
        table = self.read_stored(names)
        if any(map(pa.types.is_timestamp, table.schema.types)):
            # Arrow took these for dates, and lost their spelling, but other partitions hold other text.
            table = _selected(self._by_python(), names)
        return _as_text(table)

    def parse(self) -> pa.Table:
        table = None if self.names else _by_arrow(self.text.read())
        return self._by_python() if table is None else table

    def _by_python(self) -> pa.Table:
        return table_of(self._records(), self.text)

    def _records(self) -> Iterator[dict[str, Any]]:
        for value, line in _values(self.text):
            if self.names is None and isinstance(value, dict):
                yield value
            elif self.names is not None and isinstance(value, list) and len(value) == len(self.names):
                yield dict(zip(self.names, value, strict=True))
            else:
                wanted = (
                    f"an array of {len(self.names)} values" if self.names else 'a record, {"name": value}'
                )
                raise line_error(self.text, f"must hold {wanted}, as the first line does.", lines_on=line)


def _by_arrow(text: bytes) -> pa.Table | None:
    """None where Arrow would not give exactly what was written."""
    if not _suits_arrow(text):
        return None
    options = pyarrow.json.ReadOptions(use_threads=thread_count() > 1 and len(text) > CHUNK)
    try:
        table = pyarrow.json.read_json(pa.BufferReader(text), options)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    columns = list(map(_exact, table.columns))
    if (
        not columns
        or any(column is None for column in columns)
        or len(set(table.column_names)) < len(columns)
    ):
        return None
    return pa.table(columns, names=table.column_names)


def _suits_arrow(text: bytes) -> bool:
    """Arrow fills a cell for every key in every row, too many if each record brings keys of its own.

    Its older versions take a line of `null` for a row, or crash on it.
    """
    if pa.cpp_version_info.major < _REFUSES_NULL_LINES and b"\nnull" in text:
        return False
    window = _SAMPLED // _WINDOWS
    sample = b"".join(
        text[at : at + window] for at in range(0, len(text), max(len(text) // _WINDOWS, window))
    )
    keys = set(re.findall(rb'"([^"]*)"\s*:', sample))
    return sample.lstrip().startswith(b"{") and len(keys) * sample.count(b"\n") <= 4 * len(sample)


def _exact(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array | None:
    kind = column.type
    if pa.types.is_string(kind):
        return column.cast(pa.large_string())
    if pa.types.is_list(kind):
        plain = kind.value_type in (pa.string(), pa.int64(), pa.bool_(), pa.null())
        return collections_as_text(column) if plain else None
    if pa.types.is_floating(kind):
        ends = pc.min_max(column).as_py().values()
        return column if all(abs(end or 0) < _EXACT_INTEGERS for end in ends) else None
    return column
