"""How delimited text marks its fields."""

from __future__ import annotations

import csv
import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, product
from typing import Any

import numpy as np

from infosift.sources import limits
from infosift.sources.files.preview import usual_width
from infosift.sources.text.forms import DATES, NUMBERS, WITH_UNIT, Form, among
from infosift.sources.text.spellings import read_rows

NO_SEPARATOR = "\x1f"
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
_FEWEST_LINES, _MOST_LINES = 10, 100
_LENGTH_EXAMINED = 2**18
_FIELDS_EXAMINED = 50
# Where nothing else decides, the separator that is rarest inside values wins.
_BY_RARITY = "\t;|, "
# Whatever the separator. The end of the sample may cut the last one short.
_QUOTED = re.compile(
    r"""(?<![^,;\t| \n])(?:"(?:""|[^"])*+(?:"|\Z)|"(?:\\.|[^"])*+"|'[^'\n]*+')(?![^,;\t| \n])"""
)
_QUOTED_AMONG_SPACES = re.compile(r'^"[^"]*" +"|^\S+ +"[^"]*"$|^"[^"]*" +\S+$')
# A comma belongs to a value in prose, and between the digits of one number.
_ONE_VALUE = re.compile(r"(?:[^,;\t|]|, )*+|[^,;\t|:]*+(?:,\d\d\d?(?=,))*+,\d++(?:[^,;\t| ]| \D)*+")


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of spaces."""
    quote: str | None = '"'
    escape: str | None = None
    comment: str | None = None

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_ROW))
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        if self.comment:
            lines = ("\n" if line.lstrip().startswith(self.comment) else line for line in lines)
        quoting = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        options: dict[str, Any] = {"quotechar": self.quote, "escapechar": self.escape, "quoting": quoting}
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, **options)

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


def detect(lines: list[str], separator: str | None, decimal: str | None) -> Dialect:
    """From the first lines. `separator` and `decimal` are what the user said, if anything."""
    lines = [line for line in lines if line.strip() and not line.startswith(("#", "```"))] or lines
    fitting = bisect(list(accumulate(map(len, lines[:_MOST_LINES]))), _LENGTH_EXAMINED)
    lines = [line.rstrip("\r\n") + "\n" for line in lines[: max(fitting, _FEWEST_LINES)]]
    sample = "".join(lines)
    dialect = _with_quoting(separator or _separator(sample), sample)
    if not separator and dialect.separator in ", " and _is_one_column(lines, dialect, decimal):
        return Dialect(NO_SEPARATOR)
    return dialect


def _separator(sample: str) -> str:
    """The one that cuts the most lines into equally many fields, each of which looks like one value."""
    lines = [line.strip(" ") for line in _QUOTED.sub("q", sample).split("\n") if line.strip()]
    scores = {each: score for each in _BY_RARITY if each in sample and (score := _score(lines, each))}
    if "\t" in scores:
        scores.pop(" ", None)  # which would count the tabs as its own
    return max(scores, key=scores.__getitem__, default=NO_SEPARATOR)


def _score(lines: list[str], separator: str) -> tuple[bool, int, bool, float] | None:
    """Greater is better. None if the usual line has one field."""
    rows = [line.split() if separator == " " else line.split(separator) for line in lines]
    width = usual_width(rows)
    if width < 2:
        return None
    regular = [[cell.strip() for cell in row[:_FIELDS_EXAMINED]] for row in rows if len(row) == width]
    single = [[bool(_ONE_VALUE.fullmatch(cell)) for cell in row if cell] for row in regular]
    # Only the true separator fits the header too. But spaces also fit a title.
    throughout = len(regular) == len(rows) and separator != " "
    fitting = len(regular) + sum(map(all, single))
    return throughout, fitting, separator != " ", sum(map(sum, single)) / len(regular)


def _with_quoting(separator: str, sample: str) -> Dialect:
    """The first way of quoting under which some fields are quoted, and each closes where a field ends."""
    edge = rf"[^{re.escape(separator)}\n]"
    for quote, escape in product("\"'", (None, "\\")):
        opening = rf"(?<!{edge}) *+{quote}"
        inside = rf"(?:\\.|{quote * 2}|[^{quote}])*+" if escape else rf"(?:{quote * 2}|[^{quote}])*+"
        field = re.compile(rf"{opening}{inside}{quote} *(?!{edge})")
        quoted = field.findall(sample)
        if quote == "'" and not _quote_on_purpose(quoted, separator, sample.count("\n")):
            continue
        if quoted and not re.search(rf"{opening}{inside}{quote}", field.sub("", sample)):
            return Dialect(separator, quote, escape)
    # Those who write tabs or pipes often do not quote at all, so a value may start with a quote.
    literal = separator in "\t|" and re.search(rf'(?<!{edge}) *+"', sample)
    return Dialect(separator, None if literal else '"')


def _quote_on_purpose(fields: list[str], separator: str, lines: int) -> bool:
    """Apostrophes must be common or needed. Otherwise '90s and a later dogs' would join the rows between."""
    within_a_line = [field for field in fields if "\n" not in field]
    return 4 * len(within_a_line) >= lines or any(separator in field for field in within_a_line)


def _is_one_column(lines: list[str], dialect: Dialect, decimal: str | None) -> bool:
    """Whether the commas or spaces belong to the values: 1,5 or New York."""
    rows = [row for row in dialect.reader(lines) if row]
    if len(rows) < 2:
        return False
    lone_header, body, width = len(rows[0]) == 1, rows[len(rows) // 2 :], usual_width(rows)
    ragged = sum(len(row) == width for row in body) < 0.8 * len(body)
    as_lines = read_rows([[line] for line in lines[1:]], 1).forms.ravel()
    values = np.mean(as_lines != Form.WORD) >= 0.9
    if among(as_lines, DATES).all() and (lone_header or dialect.separator == " "):
        return True
    if dialect.separator == "," and not values:
        return lone_header and ragged and not re.search(r",\S", "".join(lines))  # sentences
    if dialect.separator == ",":
        numbered = len(rows) > 3 and all(row[0] == str(index) for index, row in enumerate(rows[1:], 1))
        uneven = sum(len(row) == 1 for row in rows[1:]) > 1
        # Below a title comes a header with a comma of its own: width,height.
        titled = any("," in line for line, form in zip(lines[1:], as_lines, strict=True) if form == Form.WORD)
        hinted = decimal == "," or (not titled and (uneven or (lone_header and not numbered)))
        return bool(hinted and among(as_lines % WITH_UNIT, NUMBERS).mean() > 0.5)
    if 2 * sum(bool(_QUOTED_AMONG_SPACES.search(line)) for line in lines) > len(lines):
        return False
    if width == 1 or (lone_header and values and width == 2):
        return True
    numeric = among(read_rows(body, min(width, _FIELDS_EXAMINED)).forms, NUMBERS).mean(axis=0) > 0.5
    tabular = numeric.any() or len(rows[0]) == width > 2
    return not numeric.all() and (ragged or (lone_header and width == 2) or not tabular)
