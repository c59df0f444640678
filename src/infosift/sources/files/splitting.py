"""Splitting delimited text into columns."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from infosift.phrases import counted
from infosift.sources import limits
from infosift.sources.buffers import from_text_buffers, present, strings, text_buffers, whole
from infosift.sources.files.dialect import Dialect
from infosift.sources.files.layout import Layout
from infosift.sources.files.lines import decoded, line_error
from infosift.sources.files.preview import extent, trimmed
from infosift.sources.files.storage import Span
from infosift.sources.names import listed
from infosift.sources.text.empty_rows import EmptyRows
from infosift.sources.text.forms import only
from infosift.sources.text.spellings import PADDING

_BLOCK = 2**19  # parsed faster than a whole partition, because it stays in the cache
_BLOCK_PER_FIELD = 2**12


class _Split(NamedTuple):
    columns: list[pa.ChunkedArray]
    """Without the empty rows."""
    empty: np.ndarray
    """For each row, whether it was left out."""
    headers: int = 0
    """The repeats of the header, which are in neither of those."""


@dataclass(frozen=True)
class DelimitedPartition:
    text: Span
    dialect: Dialect
    layout: Layout
    last: bool = True
    """Of its file."""

    @property
    def size(self) -> int:
        return len(self.text)

    def read(self, names: Sequence[str]) -> pa.Table:
        text, wanted = self.text.read(), [self.layout.fields[name] for name in names]
        # The first lines, which show the dialect, need not hold a quote that is escaped.
        dialect = self.dialect.with_escapes_of(text)
        if dialect.inside_quotes(text, len(text)):
            opening = self.text[text.rfind((dialect.quote or "").encode()) :]
            raise line_error(opening, "opens a quote that is never closed. Is the file cut short?")
        columns, empty, headers = replace(self, dialect=dialect)._split(text, wanted)
        return EmptyRows.of(empty, last=self.last, headers=headers).attached_to(
            pa.table(columns, names=names)
        )

    def read_with(self, others: Sequence[Any], names: Sequence[str]) -> pa.Table | None:
        """These and the others' rows in one call. None where a file needs reading on its own."""
        texts = []
        for each in (self, *others):
            if not isinstance(each, DelimitedPartition) or each._shape != self._shape:
                return None
            text = each.text.read()
            if self.dialect.with_escapes_of(text) != self.dialect or self.dialect.inside_quotes(
                text, len(text)
            ):
                return None
            texts.append(text if not text or text.endswith(b"\n") else text + b"\n")
        split = self._try_regular(b"".join(texts), [self.layout.fields[name] for name in names])
        return None if split is None or split.empty.any() else pa.table(split.columns, names=names)

    @property
    def _shape(self) -> tuple[Any, ...]:
        return (
            self.dialect,
            self.layout.fields,
            self.layout.width,
            self.layout.spare,
            self.layout.repeated_header,
        )

    def fields(self, text: bytes, wanted: list[int]) -> list[pa.ChunkedArray]:
        return self._split(text, wanted).columns

    def _split(self, text: bytes, wanted: list[int]) -> _Split:
        split = self._try_regular(text, wanted)
        if split is None and self.dialect.is_aligned:  # the first lines need not have a missing value
            split = replace(self, dialect=replace(self.dialect, runs=False))._try_regular(text, wanted)
        return split or self._read_row_by_row(text, wanted)

    def _try_regular(self, text: bytes, wanted: list[int]) -> _Split | None:
        try:
            # As one string, which Arrow checks for UTF-8 three times as fast as cell by cell.
            from_text_buffers(np.array([0, len(text)]), np.frombuffer(text, np.uint8)).validate(full=True)
            return self._read_regular(text, wanted)
        except pa.ArrowInvalid:
            return None

    def _read_regular(self, text: bytes, wanted: list[int]) -> _Split | None:
        """With Arrow, which needs rows of one length, no comments or headers, and no space before a quote."""
        dialect, layout = self.dialect, self.layout
        quoted = dialect.quote is not None and dialect.quote.encode() in text
        if dialect.comment and dialect.comment.encode() in text:
            return None
        if dialect.is_aligned:
            if quoted and any(gap in text for gap in (b"  ", b"\t", b"\n ")):
                return None
            text = text if quoted else _squeezed(text)
        elif quoted and _has_padded_quote(text, dialect):
            return None

        first_line = re.search(rb"[^\r\n]+", text)
        fields = len(next(dialect.reader([first_line[0].decode(errors="replace")]), [])) if first_line else 0
        fields = max(fields, layout.width)
        spare = [*layout.spare, *range(layout.width, fields)]
        header = layout.repeated_header
        needed = list(dict.fromkeys([*wanted, *spare, *([header.field] if header else [])]))
        found = dict(zip(needed, self._arrow(text, fields, needed), strict=True))
        if header and len(header.suspects(found[header.field])):
            return None
        columns, unnamed = [found[at] for at in wanted], [found[at] for at in spare]
        if unnamed and not _blank_rows(unnamed).all():
            return None
        empty = _blank_rows(columns)
        if empty.any() and (quoted or len(wanted) + len(spare) < fields):
            empty = _empty_rows(self._arrow(text, fields, range(fields), empty_as_null=True))
        return _Split([only(column, ~empty) for column in columns] if empty.any() else columns, empty)

    def _arrow(
        self, text: bytes, fields: int, wanted: Sequence[int], *, empty_as_null: bool = False
    ) -> list[pa.ChunkedArray]:
        dialect, columns = self.dialect, []
        reading = pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(fields))),
            use_threads=False,
            block_size=max(_BLOCK, fields * _BLOCK_PER_FIELD),
        )
        # Arrow goes over the text twice if a line end may lie inside a value.
        quote, escape = (
            mark if mark and mark.encode() in text else False for mark in (dialect.quote, dialect.escape)
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=quote,
            escape_char=escape,
            newlines_in_values=bool(quote or escape),
            ignore_empty_lines=fields > 1,
        )
        for chosen in limits.slabs(list(map(str, wanted))):
            converting = pyarrow.csv.ConvertOptions(
                include_columns=chosen,
                column_types=dict.fromkeys(chosen, pa.large_string()),
                check_utf8=False,
                strings_can_be_null=empty_as_null,
                quoted_strings_can_be_null=False,
                null_values=[""],
            )
            columns += pyarrow.csv.read_csv(pa.BufferReader(text), reading, parsing, converting).columns
        return columns

    def _read_row_by_row(self, text: bytes, wanted: list[int]) -> _Split:
        """Slower, but it passes over trailing separators, and knows the line of a bad row."""
        decoded(self.text)  # refuses what is not UTF-8
        lines = list(io.StringIO(text.decode(), newline=""))
        reader, width, spare = self.dialect.reader(lines), self.layout.width, self.layout.spare
        rows, empty, line = [], [], 0
        header, headers = self.layout.repeated_header, 0
        try:
            for row in reader:
                if header and header.equals(row):
                    headers += 1
                elif "".join(row).strip(PADDING) or (len(row) >= width and '""' in lines[line]):
                    if len(row) < width or "".join([*row[width:], *(row[at] for at in spare)]).strip(PADDING):
                        raise line_error(self.text, self._ragged(row), lines_on=line)
                    rows.append(row)
                    empty.append(False)
                elif len(row) > 1 or width == 1:
                    empty.append(True)
                line = reader.line_num
        except csv.Error as error:
            raise line_error(self.text, f"cannot be split into fields: {error}.", lines_on=line) from None
        columns = [pa.chunked_array([strings([row[at] for row in rows])]) for at in wanted]
        return _Split(columns, np.array(empty, bool), headers)

    def _ragged(self, row: list[str]) -> str:
        width, shown = self.layout.width, listed([self.dialect.separator.join(row[:40]).strip()])
        if len(row) >= width and extent(trimmed(row)) <= width:
            return f"has a value in a column without a name: {shown}. Give the column a name."
        cause = (
            "the file may be cut short"
            if len(row) < width
            else "a value may hold the separator and need quotes"
        )
        return (
            f"has {counted(len(row), 'field')} where the table has {width:,}: {shown}. "
            f"Mend the row ({cause}), or check separator= and skip_rows=."
        )


def _empty_rows(columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """Of cells that are null if nothing was written. A quoted "" is a missing value, and so makes a row."""
    empty = _blank_rows(columns)
    for cells in map(whole, columns):
        empty &= ~present(cells) | (np.diff(text_buffers(cells)[0]) > 0)
    return empty


def _blank_rows(columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """True where all the cells hold only padding."""
    blank = np.ones(len(columns[0]), bool)
    for column in columns:
        if not blank.any():
            break
        blank[blank] = np.concatenate(
            [_are_blank(cells) for cells in only(column, blank).chunks if len(cells)]
        )
    return blank


def _are_blank(cells: pa.Array) -> np.ndarray:
    edges, text = text_buffers(cells)
    if len(text) and text.min() > ord(" ") and text.max() < 128:  # no padding anywhere
        return edges[1:] == edges[:-1]
    return np.diff(text_buffers(pc.utf8_trim(cells, PADDING))[0]) == 0


def _has_padded_quote(text: bytes, dialect: Dialect) -> bool:
    separator, quote = dialect.separator.encode(), (dialect.quote or "").encode()
    blocks = (
        np.frombuffer(text, np.uint8)[start : start + _BLOCK + 1] for start in range(0, len(text), _BLOCK)
    )
    # numpy rules out most text ten times faster than the pattern does.
    if not any(((codes[:-1] == ord(" ")) & (codes[1:] == quote[0])).any() for codes in blocks):
        return False
    return re.search(rb"(?:^|[\r\n%b]) +%b" % (re.escape(separator), quote), text) is not None


def _squeezed(text: bytes) -> bytes:
    """With one space between fields, and none at either end of a line."""
    text = text.replace(b"\t", b" ").replace(b"\r", b"\n")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
