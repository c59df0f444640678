"""Whether a later file is laid out as the first one is, which is far quicker to check than to find."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from infosift.sources.files.dialect import Dialect
from infosift.sources.files.footers import MOST_NOTES, may_have_margins
from infosift.sources.files.layout import Layout, are_row_names
from infosift.sources.files.lines import last_lines, sampled_lines
from infosift.sources.files.preview import COLUMNS_EXAMINED, SAMPLE_ROWS, is_comment, trimmed
from infosift.sources.files.separators import leaves_no_choice, usual_quoting
from infosift.sources.files.storage import Span
from infosift.sources.text.spellings import PADDING, is_surely_a_word

_PLAIN_NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d+)?", re.ASCII)


@dataclass(frozen=True)
class PlainHeader:
    """A first line that names every column, and that no rule takes for a title while full rows follow it."""

    line: bytes
    dialect: Dialect
    layout: Layout

    @classmethod
    def of(cls, line: bytes, dialect: Dialect, layout: Layout) -> PlainHeader | None:
        written = line.decode(errors="replace")
        names = trimmed(next(dialect.reader([written]), []))
        is_header = layout.header and layout.first_row == 1 and not layout.notices and not layout.spare
        has_row_names = 0 not in layout.fields.values()
        is_full = len(names) == layout.width and all(names[has_row_names:])
        if not (is_header and is_full) or is_comment(names) or ", " in written:
            return None
        return cls(line, dialect, layout) if leaves_no_choice(written, len(names), dialect) else None

    def body_of(self, text: Span) -> Span | None:
        """The rows below this header. None unless they are so regular that no rule has a say."""
        if text[: len(self.line)].read() != self.line:
            return None
        header, *lines = sampled_lines(text)[: SAMPLE_ROWS + 1]
        body, rows = text[len(header) :], self._full_rows(lines)
        if not rows or not self._starts_with_data(rows):
            return None
        if sum(map(len, lines)) < len(body):
            last = self._full_rows(last_lines(body, MOST_NOTES))
        else:
            last = rows[-MOST_NOTES:]
        if not last or len(last) < min(MOST_NOTES, len(rows)):
            return None
        return None if may_have_margins(trimmed(rows[0]), list(map(trimmed, last))) else body

    def _full_rows(self, lines: list[bytes]) -> list[list[str]] | None:
        """One for each line, untrimmed, if all have the header's fields and none is empty."""
        written = [line.decode(errors="replace") for line in lines]
        if usual_quoting(self.dialect.separator, "".join(written)) != self.dialect:
            return None
        try:
            rows = list(self.dialect.reader(written))
        except csv.Error:
            return None
        if len(rows) != len(lines) or set(map(len, rows)) != {self.layout.width}:
            return None
        return rows if all(row[0].strip(PADDING) or any(trimmed(row)) for row in rows) else None

    def _starts_with_data(self, rows: list[list[str]]) -> bool:
        """And not with units or a second header. Row names must be such in this file too."""
        if 0 not in self.layout.fields.values() and not are_row_names(
            trimmed([row[0] for row in rows[: SAMPLE_ROWS - 1]]), len(self.layout.fields)
        ):
            return False
        columns = list(zip(*rows, strict=True))[:COLUMNS_EXAMINED]
        return len(rows) == 1 or any(map(_starts_with_a_number, columns)) or _start_with_labels(columns)


def _starts_with_a_number(cells: Sequence[str]) -> bool:
    """Above mostly numbers."""
    if not _PLAIN_NUMBER.fullmatch(cells[0]):
        return False
    return 2 * sum(map(bool, map(_PLAIN_NUMBER.fullmatch, cells))) > len(cells) + 2


def _start_with_labels(columns: Sequence[Sequence[str]]) -> bool:
    """Some first label recurs, and none can be the only word of its column."""
    recurs = [cells.count(cells[0]) > 1 for cells in columns]
    return any(is_surely_a_word(cells[0]) for cells in compress(columns, recurs)) and all(
        again or any(map(is_surely_a_word, cells[1:])) for again, cells in zip(recurs, columns, strict=True)
    )
