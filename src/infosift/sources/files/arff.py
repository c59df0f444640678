"""Weka's format: declared attributes, then comma-separated or sparse rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from infosift.errors import InputError
from infosift.sources.buffers import strings
from infosift.sources.files.contents import Contents
from infosift.sources.files.dialect import Dialect
from infosift.sources.files.layout import Layout, composed
from infosift.sources.files.lines import cut, decoded, first_lines, line_error
from infosift.sources.files.splitting import DelimitedPartition
from infosift.sources.files.storage import Span
from infosift.sources.names import distinct
from infosift.table.batch import Kind

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,{{}}]+")
_ENTRY = re.compile(rf"(\d+)\s+({_VALUE.pattern})")
_ESCAPES = {rb"\n": b"\\\n", rb"\t": b"\t"}


def is_arff(start: bytes) -> bool:
    return re.match(rb"(?i)(?:\s*%[^\r\n]*[\r\n])*+\s*@relation\s", start) is not None


def open_arff(text: Span) -> Contents:
    raw, marker = _through_data_line(text)
    header = text[: sum(map(len, raw[: marker + 1]))]
    attributes = [found.groups() for found in map(_ATTRIBUTE.match, decoded(header).splitlines()) if found]
    if not attributes or any(kind.lower().startswith("relational") for _, kind in attributes):
        raise InputError(f"{text.label} must declare at least one @attribute, and none that is relational.")
    names, notices = distinct([composed(_unquoted(name)) for name, _ in attributes])
    declared, zeros = {}, []
    for name, (_, kind) in zip(names, attributes, strict=True):
        levels = list(map(_unquoted, _VALUE.findall(kind))) if kind.startswith("{") else []
        zeros.append(levels[0] if levels else "0")
        if kind.lower().startswith("string") or (levels and set(map(str.lower, levels)) != {"true", "false"}):
            declared[name] = Kind.CATEGORICAL
        elif kind.lower().startswith(("numeric", "real", "integer")):
            declared[name] = Kind.NUMERIC

    sample = "".join(line.decode(errors="replace") for line in raw[marker + 1 :] if not line.startswith(b"%"))
    double = re.search(r'(?m)(^|,)\s*"', sample) and not re.search(r"(?m)(^|,)\s*'", sample)
    separator = "," if "," in sample or len(names) == 1 else "\t" if "\t" in sample else " "
    dialect = Dialect(separator, '"' if double else "'", "\\", "%")
    layout = Layout({name: position for position, name in enumerate(names)}, len(names))
    pieces = cut(text[len(header) :], len(names))  # a line break in a value is escaped
    sparse = sample.lstrip().startswith("{")
    partitions = [
        _Sparse(piece, layout, tuple(zeros)) if sparse else _Dense(piece, dialect, layout) for piece in pieces
    ]
    return Contents(names, partitions, ("ARFF",), notices, decimal=".", declared=declared)


def _through_data_line(text: Span) -> tuple[list[bytes], int]:
    """Lines that reach well past @data, and where that is among them."""
    wanted = 1_000
    while True:
        raw = first_lines(text, wanted)
        marker = next((at for at, line in enumerate(raw) if line.lstrip()[:5].lower() == b"@data"), None)
        complete = len(raw) < wanted or sum(map(len, raw)) == len(text)
        if marker is not None and (complete or len(raw) > marker + 100):
            return raw, marker
        if complete:
            raise InputError(f"{text.label} starts as an ARFF file, but has no @data line. Is it cut short?")
        wanted = 4 * len(raw)


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text


def _with_unknowns_missing(columns: Iterable[pa.Array | pa.ChunkedArray], names: Sequence[str]) -> pa.Table:
    unknown, null = strings(["?"])[0], pa.nulls(1, pa.large_string())[0]
    known = [pc.if_else(pc.equal(pc.ascii_trim_whitespace(each), unknown), null, each) for each in columns]
    return pa.table(known, names=names)


class _Dense(DelimitedPartition):
    def read(self, names: Sequence[str]) -> pa.Table:
        # The parsers take the character after a backslash as it is.
        text = re.sub(rb"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), self.text.read())
        return _with_unknowns_missing(self.fields(text, [self.layout.fields[name] for name in names]), names)


@dataclass(frozen=True)
class _Sparse:
    text: Span
    layout: Layout
    zeros: tuple[str, ...]
    """What an entry that is left out stands for."""

    def read(self, names: Sequence[str]) -> pa.Table:
        rows = []
        for number, line in enumerate(map(str.strip, decoded(self.text).split("\n"))):
            if line and not line.startswith("%"):
                rows.append({int(at): _unquoted(value) for at, value in _ENTRY.findall(line)})
                if line[0] != "{" or line[-1] != "}" or max(rows[-1], default=0) >= self.layout.width:
                    problem = "is not a sparse row of the declared attributes. Is it cut short?"
                    raise line_error(self.text, problem, lines_on=number)
        columns = (
            [row.get(at, self.zeros[at]) for row in rows] for at in map(self.layout.fields.__getitem__, names)
        )
        return _with_unknowns_missing(map(strings, columns), names)
