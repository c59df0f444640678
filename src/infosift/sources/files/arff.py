"""Weka's format: declared attributes, then dense or sparse rows, each of which may have a weight."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.buffers import nullable_strings, strings, text_buffers, to_arrow, whole
from infosift.sources.files.contents import Contents
from infosift.sources.files.date_patterns import date_parser
from infosift.sources.files.layout import composed
from infosift.sources.files.lines import cut, decoded, first_lines, line_error
from infosift.sources.files.storage import Span
from infosift.sources.names import distinct
from infosift.sources.text.forms import matching
from infosift.table.batch import Kind

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"""{_QUOTED}|[^\s,{{}}%'"][^\s,{{}}%]*""")
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\w*)\s*(.*)")
# Other writers leave a value with spaces unquoted, or a missing one empty, where commas make that clear.
_BETWEEN_COMMAS = re.compile(rf"""(?:^|,)\s*({_QUOTED}|(?:[^\s,{{}}'"][^,{{}}]*?)?)\s*(?=,|$)""")
_BEFORE_COMMENT = re.compile(rf"""(?:[\s,{{}}]|{_VALUE.pattern})*+""")
_WEIGHT = re.compile(r"[\s,]*\{\s*([^\s,{}]+)\s*\}$")
_ENTRY = re.compile(rf"(\d+)\s+({_VALUE.pattern})")
_SPARSE_ROW = re.compile(rf"\{{(?:[\s,]*{_ENTRY.pattern})*[\s,]*\}}")
_QUOTED_BYTES = re.compile(
    rb"""('(?<![^,\s]')(?:[^'\\\r\n]++|\\[^\r\n])*+'|"(?<![^,\s]")(?:[^"\\\r\n]++|\\[^\r\n])*+")"""
)
_BLOCK = 2**20
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "")


class _Attribute(NamedTuple):
    name: str
    type: str
    """One of numeric, boolean, label and date."""
    zero: str
    """What a sparse row means by leaving it out, as a dense row would spell that."""
    date_pattern: str | None = None


def is_arff(start: bytes) -> bool:
    return re.match(rb"(?i)(?:\s*%[^\r\n]*[\r\n])*+\s*@relation\s", start) is not None


def open_arff(text: Span) -> Contents:
    header = text[: _header_size(text)]
    declarations = [found for found in map(_ATTRIBUTE.match, _lines(header)) if found]
    if not declarations:
        raise InputError(f"{text.label} must declare at least one @attribute.")
    limits.check_columns(len(declarations), text.label)
    names, notices = distinct([composed(_unquoted(found[1])) for found in declarations])
    attributes = tuple(
        _attribute(name, found[2].lower(), found[3], text.label)
        for name, found in zip(names, declarations, strict=True)
    )
    types = {"label": pa.large_string(), "date": pa.timestamp("us")}
    pieces = cut(text[len(header) :], len(names))  # a line break in a value is escaped
    return Contents(
        names,
        [_Instances(piece, attributes) for piece in pieces],
        ("ARFF",),
        notices,
        decimal=".",
        declared={each.name: Kind.NUMERIC for each in attributes if each.type == "numeric"},
        stored={each.name: types[each.type] for each in attributes if each.type in types},
    )


def _header_size(text: Span) -> int:
    """The bytes up to the end of the line @data."""
    wanted = 1_000
    while True:
        raw = first_lines(text, wanted)
        marker = next((at for at, line in enumerate(raw) if line.lstrip()[:5].lower() == b"@data"), None)
        if marker is not None:
            return sum(map(len, raw[: marker + 1]))
        if len(raw) < wanted or sum(map(len, raw)) == len(text):
            raise InputError(f"{text.label} starts as an ARFF file, but has no @data line. Is it cut short?")
        wanted = 4 * len(raw)


def _attribute(name: str, keyword: str, rest: str, label: str) -> _Attribute:
    values = _VALUE.findall(_without_comment(rest))
    if keyword in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric", "0")
    if keyword == "string":
        return _Attribute(name, "label", "0")
    if keyword == "date":
        return _Attribute(name, "date", "?", " ".join(map(_unquoted, values)) or None)
    if not keyword and rest.startswith("{"):
        is_boolean = {_unquoted(value).lower() for value in values} == {"true", "false"}
        return _Attribute(name, "boolean" if is_boolean else "label", values[0] if values else "?")
    raise InputError(
        f'"{name}" in {label} is of type "{keyword}", but only numeric, nominal, string and date attributes '
        "make a table. Remove or convert it in Weka."
    )


def _lines(text: Span) -> list[str]:
    return re.split(r"\r\n?|\n", decoded(text))


def _without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found and line.startswith("%", found.end()) else line).strip()


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(?:([0-3][0-7]{2})|(.))", _unescaped, value[1:-1]) if "\\" in value else value[1:-1]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 8)) if escape[1] else _ESCAPES.get(escape[2], escape[2])


@dataclass(frozen=True)
class _Instances:
    text: Span
    attributes: tuple[_Attribute, ...]

    def read(self, names: Sequence[str]) -> pa.Table:
        return pa.table([_as_text(values) for _, values in self._columns(names)], names=names)

    def read_stored(self, names: Sequence[str]) -> pa.Table:
        columns = [
            self._as_dates(values, attribute) if attribute.type == "date" else _as_text(values)
            for attribute, values in self._columns(names)
        ]
        return pa.table(columns, names=names)

    def _columns(self, names: Sequence[str]) -> Iterator[tuple[_Attribute, pa.Array]]:
        """Each one's values as they are written, with any quotes."""
        positions = {attribute.name: at for at, attribute in enumerate(self.attributes)}
        wanted = [positions[name] for name in names]
        columns = self._split_by_arrow(wanted) or self._split_by_line(wanted)
        return zip((self.attributes[at] for at in wanted), columns, strict=True)

    def _split_by_arrow(self, wanted: list[int]) -> list[pa.Array] | None:
        """For the usual rows: dense, with commas between values, and no weight or comment after them."""
        text = self.text.read()
        if b"%" in text:
            text = re.sub(rb"\n%[^\r\n]*", b"", b"\n" + text)
        text = _with_marks_escaped(text)
        if b"%" in text or b"{" in text or len(self.attributes) == 1:
            return None
        fields = list(map(str, range(len(self.attributes))))
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(text),
                pyarrow.csv.ReadOptions(
                    column_names=fields, use_threads=False, block_size=_BLOCK + 2**8 * len(fields)
                ),
                pyarrow.csv.ParseOptions(quote_char=False),
                pyarrow.csv.ConvertOptions(
                    include_columns=[fields[at] for at in wanted],
                    column_types=dict.fromkeys(fields, pa.large_string()),
                    null_values=_MISSING,
                    strings_can_be_null=True,
                ),
            )
            columns = list(map(whole, table.columns))
            if all(map(_closes_its_quotes, columns)):
                return columns
        return None

    def _split_by_line(self, wanted: list[int]) -> list[pa.Array]:
        rows, weights = [], []
        for number, line in enumerate(map(_without_comment, _lines(self.text))):
            if not line:
                continue
            weight = _WEIGHT.search(line, max(line.rfind("{"), 1)) if line.endswith("}") else None
            rows.append(self._row(line[: weight.start()].rstrip(", \t") if weight else line, number))
            weights.append(self._repeats(weight[1], number) if weight else 1)
        limits.check_unwritten_cells(sum(weights) * len(wanted) - sum(map(len, rows)), self.text.label)
        columns = [strings([row.get(at, self.attributes[at].zero) for row in rows]) for at in wanted]
        if set(weights) <= {1}:
            return columns
        repeated = to_arrow(np.repeat(np.arange(len(rows)), weights))
        return [column.take(repeated) for column in columns]

    def _row(self, line: str, number: int) -> dict[int, str]:
        """Its values by position."""
        count = len(self.attributes)
        if line.startswith("{"):
            entries = {int(at): value for at, value in _ENTRY.findall(line)}
            if _SPARSE_ROW.fullmatch(line) and max(entries, default=0) < count:
                return entries
        else:
            for pattern in (_VALUE, _BETWEEN_COMMAS):
                if len(values := pattern.findall(line)) == count and not pattern.sub("", line).strip(", \t"):
                    return {at: value or "?" for at, value in enumerate(values)}
        problem = (
            f"is not a row of the {count:,} declared attributes. Is a quote missing, or is it cut short?"
        )
        raise line_error(self.text, problem, lines_on=number)

    def _repeats(self, weight: str, number: int) -> int:
        with suppress(ValueError):
            if float(weight) >= 0 and float(weight).is_integer():
                return int(float(weight))
        problem = (
            f"has the weight {weight:.20}, but a row can only be repeated a whole number of times. "
            "Store the weights as an attribute."
        )
        raise line_error(self.text, problem, lines_on=number)

    def _as_dates(self, values: pa.Array, attribute: _Attribute) -> pa.Array:
        encoded = _as_text(values).dictionary_encode()
        try:
            parse = date_parser(attribute.date_pattern)
            moments = list(map(parse, encoded.dictionary.to_pylist()))
        except ValueError as error:
            raise InputError(
                f'The dates of "{attribute.name}" in {self.text.label} cannot be read as it declares them '
                f"({error!s:.200}). Mend the date or its format, or use ignore=."
            ) from None
        return to_arrow(np.array(moments, "M8[us]").view(np.int64)).take(encoded.indices)


def _with_marks_escaped(text: bytes) -> bytes:
    """The same rows, in which a comma, percent sign or brace inside quotes is an octal escape."""
    if not any(_may_enclose_marks(text, quote) for quote in (b"'", b'"')):
        return text
    pieces = _QUOTED_BYTES.split(text)
    quoted = b"\n".join(pieces[1::2]).replace(b"\\\\", rb"\134")
    for mark in (b",", b"%", b"{"):
        quoted = quoted.replace(b"\\" + mark, mark).replace(mark, b"\\%03o" % mark[0])
    pieces[1::2] = quoted.splitlines()
    return b"".join(pieces)


def _may_enclose_marks(text: bytes, quote: bytes) -> bool:
    """Whether an odd number of quotes lies between two marks, which is far quicker to see than where."""
    if quote not in text:
        return False
    if b"\\" in text:
        text = text.replace(b"\\\\", b"__").replace(b"\\" + quote, b"__")
    marks = text.translate(None, bytes(set(range(256)).difference(quote + b",%{\r\n")))
    return marks.count(quote) > 2 * marks.count(2 * quote)


def _closes_its_quotes(values: pa.Array) -> bool:
    pattern = rf"""\s*(?:{_QUOTED}|[^\s'"].*|)\s*"""
    return not _has_any(values, b"'\"") or bool(matching(values.unique().drop_null(), pattern).all())


def _has_any(values: pa.Array, characters: bytes) -> bool:
    written = text_buffers(values)[1].tobytes()
    return any(character in written for character in characters)


def _as_text(values: pa.Array) -> pa.Array:
    """Without padding and quotes, and null where missing. A quoted question mark is a value."""
    if not _has_any(values, b"'\""):
        return _trimmed(values) if _has_any(values, b" \t?") else values
    encoded = values.dictionary_encode()
    spellings = _trimmed(encoded.dictionary).to_pylist()
    return nullable_strings([each and _unquoted(each) for each in spellings]).take(encoded.indices)


def _trimmed(values: pa.Array) -> pa.Array:
    values = pc.ascii_trim_whitespace(values)
    return pc.if_else(pc.is_in(values, value_set=strings(_MISSING)), pa.nulls(1, values.type)[0], values)
