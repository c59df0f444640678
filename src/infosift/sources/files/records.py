"""JSON Lines, and a table in one JSON document."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa

from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.buffers import strings
from infosift.sources.files.contents import Contents
from infosift.sources.files.lines import cut, decoded, line_error
from infosift.sources.files.storage import Span

# Numbers stay text, to be typed like any other column: Arrow's reader would round long IDs.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_REMARK = r"[ \t]*(?://|#|```)[^\r\n]*"
_PREAMBLE = rf"(?:{_REMARK}|\s)*+".encode()
# An array, an object whose first line leaves it open, or a single line.
_DOCUMENT = re.compile(_PREAMBLE + rb"(?:\[|\{[ \t]*[\r\n]|\{[^\r\n]*+\s*+\Z)")


def is_json(start: bytes) -> bool:
    return re.match(_PREAMBLE + rb'(\[\s*)?\{\s*("|\})', start) is not None


def open_records(text: Span) -> Contents:
    document = _DOCUMENT.match(text[: limits.LONGEST_ROW].read()) is not None
    if document and len(text) > limits.LARGEST_DOCUMENT:
        raise InputError(
            f"{text.label} is a JSON document of over 1 GB, which is the limit. Convert it to JSON Lines."
        )
    pieces = [text] if document else cut(text, 0)
    partitions = [_Records(piece, document) for piece in pieces]
    # Any record may bring a new key.
    names = dict.fromkeys(chain.from_iterable(chain.from_iterable(part.records()) for part in partitions))
    return Contents(list(names), partitions, ("JSON" if document else "JSON Lines",), decimal=".")


@dataclass(frozen=True)
class _Records:
    text: Span
    document: bool

    def read(self, names: Sequence[str]) -> pa.Table:
        records = self.records()
        return pa.table(
            [strings([record.get(name, "") for record in records]) for name in names], names=names
        )

    def records(self) -> list[dict[str, str]]:
        text, records = decoded(self.text), []
        text = re.sub(rf"\n{_REMARK}", "\n", "\n" + re.sub(r"\r\n?", "\n", text))[1:]
        for number, line in enumerate([text] if self.document else text.split("\n")):
            if not line.strip():
                continue
            try:
                parsed = _DECODER.decode(line)
                records += [dict(_cells(record)) for record in (_rows(parsed) if self.document else [parsed])]
            except json.JSONDecodeError as error:
                problem = (
                    f"is not valid JSON ({error.msg}). Is there a comma too many, or is the file cut short?"
                )
                raise line_error(self.text, problem, lines_on=number + error.lineno - 1) from None
            except (AttributeError, TypeError, ValueError, RecursionError):
                problem = 'must hold records such as {"name": value}.'
                raise line_error(self.text, problem, lines_on=number) from None
        return records


def _rows(document: Any) -> Any:
    """The records of an array, of an array within an object, or of columns as pandas and R write them."""
    if not isinstance(document, dict):
        return document
    members = list(document.values())
    arrays = [member for member in members if isinstance(member, list) and member]
    if len(tables := [array for array in arrays if isinstance(array[0], dict)]) == 1:
        return tables[0]
    if {"columns", "data"} <= document.keys() and len(arrays) == len(members):
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if arrays and len(arrays) == len(members):
        return [dict(zip(document, row, strict=True)) for row in zip(*arrays, strict=True)]
    if all(isinstance(member, dict) for member in members):
        index = dict.fromkeys(chain.from_iterable(members))
        return [{name: column.get(row) for name, column in document.items()} for row in index]
    return [document]


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """An inner record's keys become "outer.inner", and a list becomes one label."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        else:
            yield (
                prefix + key,
                value if isinstance(value, str) else "" if value is None else json.dumps(value),
            )
