"""From parsed JSON to a table: where a document keeps its rows, and records as typed columns."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.buffers import nullable_strings, to_arrow
from infosift.sources.files.storage import Span
from infosift.sources.names import distinct, listed, numbered
from infosift.sources.typed import collection_label

MIXED = {b"mixed": b""}
"""The metadata of a column of text that spells values of several types, or integers past int64."""


class NotATable(InputError):
    """The message goes on from the file's name."""


class Rows(NamedTuple):
    records: Iterable[dict[str, Any]]
    notices: tuple[str, ...] = ()


def rows_of(document: Any, header: bool | None, label: str) -> Rows:
    """Of an array, of an array within an object, or of a table in any of pandas' layouts."""
    if isinstance(document, list):
        return _listed_rows(document, header, label)
    if not isinstance(document, dict):
        raise NotATable('must hold records such as {"name": value}.')
    members = list(document.values())
    if _is_series(document):
        return Rows({str(document["name"] or "x0"): value} for value in document["data"])
    has_rows = document.get("data") == [] or _all_are(document.get("data"), list)
    if has_rows and isinstance(document.get("columns"), list):
        names, notices = distinct(list(map(str, document["columns"])))
        return Rows(_named(document["data"], names), notices)
    if len(members) > 1 and _all_are(members, list) and len(set(map(len, members))) == 1:
        return Rows(_named(zip(*members, strict=True), list(document)))
    tables = [key for key, member in document.items() if _all_are(member, dict) or _all_are(member, list)]
    if len(tables) > 1:
        raise NotATable(f"holds several tables, {listed(tables)}. Save the one to read in a file of its own.")
    if tables:
        rows = _listed_rows(document[tables[0]], header, label)
        return rows._replace(records=_without_row_names(rows.records, document.get("schema")))
    if _wraps_one_table(document):
        return Rows(next(_arrays_of_records(document)))
    if _all_are(members, list):
        return Rows(_named(_across(members), list(document)))
    if _all_are(members, dict):
        return _keyed_rows(document, label)
    return _listed_rows(members, header, label) if _count_from_zero(document) else Rows([document])


def _wraps_one_table(document: dict[str, Any]) -> bool:
    """In an object of objects that share their keys, an array is only a cell."""
    keys = [member.keys() if isinstance(member, dict) else None for member in document.values()]
    is_table = len(keys) > 1 and all(each == keys[0] for each in keys)
    return not is_table and len(list(_arrays_of_records(document))) == 1


def _arrays_of_records(document: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    """At any depth of objects, as web services wrap them."""
    for member in document.values():
        if isinstance(member, dict):
            yield from _arrays_of_records(member)
        elif _all_are(member, dict):
            yield member


def _is_series(document: dict[str, Any]) -> bool:
    """In pandas' layout "split"."""
    return (
        document.keys() == {"name", "index", "data"}
        and isinstance(document["data"], list)
        and not isinstance(document["name"], list)
    )


def _all_are(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def _across(columns: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    if len(set(map(len, columns))) > 1:
        raise NotATable("holds columns of different lengths. Fill the shorter ones with null.")
    return zip(*columns, strict=True)


def _listed_rows(items: list[Any], header: bool | None, label: str) -> Rows:
    if _all_are(items, dict):
        return Rows(items)
    if _all_are(items, list):
        names, header, notices = column_names(items[0], header, label)
        return Rows(_named(items[header:], names), notices)
    if any(isinstance(item, dict | list) for item in items):
        raise NotATable('must hold records such as {"name": value}, and nothing else between them.')
    return Rows({"x0": item} for item in items)


def column_names(first: list[Any], header: bool | None, label: str) -> tuple[Sequence[str], bool, tuple]:
    """For rows that are arrays: the names, whether the first row holds them, and notices."""
    if header is False or (header is None and not (_all_are(first, str) and len(set(first)) == len(first))):
        return numbered(len(first)), False, ()
    names, notices = distinct(list(map(str, first)))
    guess = (
        f"The first row of {label}, {listed(names)}, was taken as names. If it is data, pass header=False."
    )
    return names, True, notices if header else (guess, *notices)


def _named(rows: Iterable[Sequence[Any]], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise NotATable(f"has {len(row):,} values in row {number:,}, but {len(names):,} columns.")
        yield dict(zip(names, row, strict=True))


def _without_row_names(records: Iterable[dict[str, Any]], schema: Any) -> Iterable[dict[str, Any]]:
    """pandas' layout "table" calls an unnamed index "index"."""
    if isinstance(schema, dict) and "pandas_version" in schema and schema.get("primaryKey") == ["index"]:
        return ({key: value for key, value in record.items() if key != "index"} for record in records)
    return records


def _keyed_rows(outer: dict[str, dict[str, Any]], label: str) -> Rows:
    """An object of objects holds either columns by row or rows by column, and does not say which.

    A column has one type, and row numbers count. Failing that, tables are longer than they are wide.
    """
    inner: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, members in outer.items():
        for inner_key, value in members.items():
            inner[inner_key][key] = value
    for are_rows in (_vary_in_type, _count_from_zero):
        if are_rows(outer) != are_rows(inner):
            return Rows((outer if are_rows(outer) else inner).values())
    rows, columns = (outer, inner) if len(outer) > len(inner) else (inner, outer)
    notice = (
        f"{label} does not say which of its keys name columns, and {listed(list(columns), most=3)} were "
        'taken for them. If they name rows, save the table as records (orient="records").'
    )
    return Rows(rows.values(), (notice,))


def _vary_in_type(groups: dict[str, dict[str, Any]]) -> bool:
    """Whether most of them hold text beside numbers or booleans."""
    varying = sum(
        len({isinstance(value, str) for value in group.values() if value is not None}) > 1
        for group in groups.values()
    )
    return 2 * varying > len(groups)


def _count_from_zero(groups: dict[str, Any]) -> bool:
    return groups.keys() == set(map(str, range(len(groups))))


def table_of(records: Iterable[dict[str, Any]], text: Span) -> pa.Table:
    """`text` is what the records were parsed from."""
    rows = [_flattened(record, text.label) for record in records]
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    limits.check_columns(len(names), text.label)
    limits.check_unwritten_cells(len(rows) * len(names) - sum(map(len, rows)), text.label)
    if not names:  # built without columns, a table would have no rows
        return pa.table([pa.nulls(len(rows))], names=[""]).select([])
    columns = [[row.get(name) for row in rows] for name in names]
    fields = list(map(_field, names, columns))
    types = [field.type for field in fields]
    # One array for all columns of a type, since a wide table has few rows, and each array has its price.
    pieces = {
        kind: _sliced(
            _array(list(chain.from_iterable(compress(columns, map(kind.equals, types)))), kind), len(rows)
        )
        for kind in set(types)
    }
    return pa.table([next(pieces[kind]) for kind in types], schema=pa.schema(fields))


def _sliced(array: pa.Array, rows: int) -> Iterator[pa.Array]:
    return (array.slice(start, rows) for start in range(0, len(array), rows))


def _flattened(record: dict[str, Any], label: str, prefix: str = "") -> dict[str, Any]:
    """An inner record's keys become "outer.inner", and a list becomes one label."""
    cells: dict[str, Any] = {}
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, dict):
            inner = _flattened(value, label, f"{name}.")
            if not cells.keys().isdisjoint(inner):
                raise _named_twice(min(cells.keys() & inner.keys()), label)
            cells |= inner
        elif name in cells:
            raise _named_twice(name, label)
        elif isinstance(value, list):
            cells[name] = collection_label(value)
        else:
            cells[name] = value if value == value else None
    return cells


def _named_twice(name: str, label: str) -> InputError:
    return InputError(
        f"Two columns of {label} would be called {listed([name])}, since the keys of an inner record are "
        "joined to its own by a dot. Rename the key that has a dot in it."
    )


def _field(name: str, cells: list[Any]) -> pa.Field:
    types = set(map(type, cells)) - {type(None)}
    if int in types and not all(abs(cell) < 2**63 for cell in cells if type(cell) is int):
        types.add(str)
    if not types:
        return pa.field(name, pa.null())
    if types == {bool}:
        return pa.field(name, pa.bool_())
    if types <= {int, float}:
        return pa.field(name, pa.float64() if float in types else pa.int64())
    return pa.field(name, pa.large_string(), metadata=None if types == {str} else MIXED)


def _array(cells: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.null():
        return pa.nulls(len(cells))
    if kind == pa.large_string():
        return nullable_strings(
            [cell if isinstance(cell, str | None) else json.dumps(cell) for cell in cells]
        )
    dtype = {pa.bool_(): bool, pa.int64(): np.int64, pa.float64(): np.float64}[kind]
    valid = np.array([cell is not None for cell in cells])
    return to_arrow(np.array([cell or 0 for cell in cells], dtype), valid=valid)
