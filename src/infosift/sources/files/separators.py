"""Finding the dialect: the one that cuts the header and the rows into equally many fields."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from infosift.sources.files.contents import FileOptions
from infosift.sources.files.dialect import NO_SEPARATOR, SEPARATORS, Dialect
from infosift.sources.files.header import is_above_other_labels, is_above_values
from infosift.sources.files.layout import lacks_first_name
from infosift.sources.files.preview import NUMBER, Preview, is_comment, quoted, trimmed
from infosift.sources.files.titles import count_titles
from infosift.sources.text.forms import DATES, Form, among
from infosift.sources.text.spellings import read_rows

_FEWEST_LINES, _MOST_LINES = 10, 100
_LENGTH_EXAMINED = 2**18
# Of those that fit equally well, the separator that is rarest inside values wins.
_BY_RARITY = "\t;|,"
_SPACED_NUMBERS = re.compile(r"(?: *+-?\d++(?:,\d++)?(?: ++-?\d++,\d++)++\s++)++")
_MOST_PARTS = 6  # of one value, as in Wed Jan 31 01:00:00 UTC 2024


class _Trial(NamedTuple):
    dialect: Dialect
    sample: Preview

    @property
    def fit(self) -> tuple[int, bool]:
        """The longest run of rows with the usual number of fields, and whether any fills two of them."""
        runs = (
            len(list(run)) for width, run in groupby(map(len, self.sample.rows)) if width == self.sample.usual
        )
        return max(runs, default=0), self.sample.fullest > 1


def detect(lines: list[str], label: str, options: FileOptions) -> tuple[Dialect, tuple[str, ...]]:
    """From the first lines. With the notice on a single column that could be a table below a title."""
    lines = _examined(lines)
    if options.separator:
        return _try(options.separator, lines).dialect, ()
    text = "".join(lines)
    trials = [
        _try(each, lines) for each in _BY_RARITY if each in text and not _is_decimal(each, text, options)
    ]
    trials = sorted(
        (trial for trial in trials if trial.sample.usual > 1), key=lambda trial: trial.fit, reverse=True
    )
    for trial in trials:
        if _is_table(trial, lines):
            return trial.dialect, ()
    if " " in text:
        spaced = _try(" ", lines)
        if _is_table_of_words(spaced, lines):
            return spaced.dialect, ()
        if len(spaced.sample.rows) > 2 and spaced.sample.usual > 1 and is_above_values(spaced.sample, 1):
            trials.append(spaced)
    doubts = (_may_be_titled(trial, lines, label) for trial in trials[:1])
    return _try(NO_SEPARATOR, lines).dialect, tuple(filter(None, doubts))


def _examined(lines: list[str]) -> list[str]:
    """Some lines from the start, and as many more as there are comments."""
    comments = next((at for at, line in enumerate(lines) if not is_comment([line])), 0)
    fitting = bisect(list(accumulate(map(len, lines[comments : comments + _MOST_LINES]))), _LENGTH_EXAMINED)
    kept = lines[max(comments - 1, 0) : comments + max(fitting, _FEWEST_LINES)]
    return [line.rstrip("\r\n") + "\n" for line in kept]


def _is_decimal(separator: str, text: str, options: FileOptions) -> bool:
    """Whether commas stand only between digits, and the user or the spaces between numbers say why."""
    if separator != "," or re.search(r"(?<!\d),|,(?!\d)", text):
        return False
    return options.decimal == "," or _SPACED_NUMBERS.fullmatch(text) is not None


def _try(separator: str, lines: list[str]) -> _Trial:
    """With the usual way of quoting, unless another fits more rows."""
    dialects = _quotings(separator, "".join(lines))
    trials = (_Trial(dialect, Preview(list(map(trimmed, dialect.reader(lines))))) for dialect in dialects)
    return max(trials, key=lambda trial: trial.fit)


def _quotings(separator: str, text: str) -> Iterator[Dialect]:
    """Those under which each quoted field closes where a field ends."""
    edge = rf"[^{re.escape(separator)}\n]"

    def fits(quote: str, escaped: str = "") -> bool:
        field = rf"(?<!{edge}) *+{quote}(?:{escaped}{quote * 2}|[^{quote}])*+{quote}"
        rest, closed = re.subn(rf"{field} *(?!{edge})", "", text) if quote in text else (text, 0)
        return closed > 0 and not re.search(field, rest)

    doubled, escaped = fits('"'), '\\"' in text and fits('"', r"\\.|")
    # Those who write tabs or pipes often do not quote at all, so a value may start with a quote.
    if not (doubled or escaped) and separator in "\t|" and re.search(rf'(?<!{edge}) *+"', text):
        yield Dialect(separator, None)
    elif doubled or not escaped:
        yield Dialect(separator)
    if escaped:
        yield Dialect(separator, escape="\\")
    if fits("'", r"\\.|"):
        yield Dialect(separator, "'", "\\" if "\\'" in text else None)


def _is_table(trial: _Trial, lines: list[str]) -> bool:
    """A separator that the first line lacks splits nothing, unless that line is a title above a header."""
    sample = trial.sample
    top = _first_row(sample)
    if _are_single_values(trial, lines):
        return False
    if len(sample.rows[top]) > 1 or _has_quoted_fields(trial, lines):
        return True
    start = count_titles(sample)
    if len(sample.rows[start]) == 1:
        return False
    return (
        sample.is_set_apart(start) or is_above_values(sample, start) or is_above_other_labels(sample, start)
    )


def _is_table_of_words(trial: _Trial, lines: list[str]) -> bool:
    """Values and titles hold spaces too, so these must fit nearly every row, and part more than two words."""
    sample = trial.sample
    if sample.usual < 2 or _are_single_values(trial, lines):
        return False
    if _has_quoted_fields(trial, lines):
        return True
    start = count_titles(sample)
    top, body = sample.rows[start], sample.rows[start + 1 :]
    numeric = (sample.typed_below(start if body else -1) == NUMBER)[: sample.usual]
    if numeric.all() and len(top) > 1:
        return True
    regular = body and sum(len(row) == sample.usual for row in body) >= 0.9 * len(body)
    parted = start <= _first_row(sample) or sample.is_set_apart(start)
    if len(top) == sample.usual + (top[0] == "#"):
        return bool(regular and parted and (numeric.any() or sample.usual > 2))
    return bool(parted and len(top) > 1 and numeric.any() and lacks_first_name(top, body))


def _first_row(sample: Preview) -> int:
    return next((row for row, cells in enumerate(sample.rows) if not is_comment(cells)), 0)


def _are_single_values(trial: _Trial, lines: list[str]) -> bool:
    """Such as Jan 17, 2024. Numbers such as 1,5 are two fields if every line has two."""
    separator, sample = trial.dialect.separator, trial.sample
    if separator not in ", " or sample.usual > _MOST_PARTS:
        return False
    first, *others = [[line] for line in lines if line.strip() and not is_comment([line])] or [[""]]
    if separator == "," and "," in first[0] and read_rows([first], 1).forms[0, 0] == Form.WORD:
        return False  # a header
    forms = read_rows(others, 1).forms
    if not others or (forms == Form.WORD).any():
        return False
    even = len(set(map(len, sample.rows[_first_row(sample) :]))) == 1
    return not even or bool(among(forms, DATES).any())


def _has_quoted_fields(trial: _Trial, lines: list[str]) -> bool:
    """Whether most lines start with one, as R writes the names of rows."""
    field = re.compile(rf'"[^"]*"{re.escape(trial.dialect.separator)}')
    return 2 * sum(bool(field.match(line)) for line in lines) > len(lines)


def _may_be_titled(trial: _Trial, lines: list[str], label: str) -> str | None:
    first, *others = trial.sample.rows
    if len(others) < 2 or trial.fit[0] < len(others) or _are_single_values(trial, lines):
        return None
    return (
        f"{label} was read as one column, because its first line, {quoted(first)}, has no "
        f"{SEPARATORS[trial.dialect.separator]}. If that line is a title, pass skip_rows=1."
    )
