"""How delimited text marks its fields."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from infosift.sources import limits

NO_SEPARATOR = "\x1f"
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    comment: str | None = None
    runs: bool = True
    """Whether a space as the separator stands for any run of spaces, so that no field can be empty."""

    @property
    def is_aligned(self) -> bool:
        return self.separator == " " and self.runs

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_ROW))
        if self.is_aligned:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        if self.comment:
            lines = ("\n" if line.lstrip().startswith(self.comment) else line for line in lines)
        quoting = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        options: dict[str, Any] = {"quotechar": self.quote, "escapechar": self.escape, "quoting": quoting}
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.runs, **options)

    def fits_quotes(self, text: str) -> bool:
        """Whether some fields are quoted this way, and each closes where a field ends."""
        if self.quote is None or self.quote not in text:
            return False
        rest = self._without_quoted_fields(text)
        return rest != text and not re.search(self._quoted_field, rest)

    def quotes_all(self, line: str) -> bool:
        """Whether the line has several fields, and each that is filled is quoted this way."""
        return (
            self.quote is not None
            and self.quote in line
            and set(self._without_quoted_fields(line)) == {self.separator}
        )

    @property
    def _quoted_field(self) -> str:
        quote, escaped = self.quote, r"\\.|" if self.escape else ""
        start = rf"(?<![^{re.escape(self.separator)}\r\n]) *+"
        return rf"{start}{quote}(?:{escaped}{quote}{quote}|[^{quote}])*+{quote}"

    def _without_quoted_fields(self, text: str) -> str:
        return re.sub(rf"{self._quoted_field} *(?![^{re.escape(self.separator)}\r\n])", "", text)

    def with_escapes_of(self, text: bytes) -> Dialect:
        """A backslash escapes quotes, as in Spark's files, if only that fits the first line that has one."""
        if self.quote != '"' or self.escape or b"\\" not in text or (at := text.find(b'\\"')) < 0:
            return self
        start, stop = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at) + 1 or len(text)
        line, escaped = text[start:stop].decode(errors="replace"), replace(self, escape="\\")
        needed = '"' in self._without_quoted_fields(line)
        return escaped if needed and '"' not in escaped._without_quoted_fields(line) else self

    def inside_quotes(self, text: bytes, position: int) -> bool:
        """Whether a quoted field is open at `position`, given that the text starts with a row.

        A run of an even number of quotes changes nothing. An odd run at the start of a field opens or closes
        one, and anywhere else (5" pipe) leaves none open. So only the runs since the last of those matter.
        """
        if self.quote is None:
            return False
        quote, inside = ord(self.quote), False
        while (last := text.rfind(quote, 0, position)) >= 0:
            position = _run_start(text, last + 1, quote)
            escaped = bool(self.escape) and (position - _run_start(text, position, ord("\\"))) % 2 == 1
            if (last + 1 - position - escaped) % 2:
                before = position if self.separator == " " else _run_start(text, position, ord(" "))
                if before and chr(text[before - 1]) not in (self.separator, "\n", "\r"):
                    break
                inside = not inside
        return inside

    def __str__(self) -> str:
        if self.separator == NO_SEPARATOR:
            return "one value a line"
        return f"{SEPARATORS.get(self.separator, repr(self.separator))}-separated"


def _run_start(text: bytes, stop: int, byte: int) -> int:
    while stop and text[stop - 1] == byte:
        stop -= 1
    return stop
