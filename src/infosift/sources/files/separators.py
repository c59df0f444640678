"""Finding the dialect: the one that cuts the header and the rows into equally many fields."""

import re
from bisect import bisect
from dataclasses import replace
from functools import lru_cache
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
_MOST_PARTS = 6  # of one value, as in Wed Jan 31 01:00:00 UTC 2024


class _Trial(NamedTuple):
    dialect: Dialect
    sample: Preview

    @classmethod
    def of(cls, dialect: Dialect, lines: list[str]) -> "_Trial":
        return cls(dialect, Preview(list(map(trimmed, dialect.reader(lines)))))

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
    only_decimal = options.decimal == "," and not re.search(r"(?<!\d),|,(?!\d)", text)
    marks = [each for each in _BY_RARITY if each in text and not (each == "," and only_decimal)]
    trials = sorted((_try(each, lines) for each in marks), key=lambda trial: trial.fit, reverse=True)
    for trial in trials:
        if _is_table(trial, lines):
            return trial.dialect, ()
    if " " in text:
        trials.append(_try(" ", lines))
        if _is_table_of_words(trials[-1], lines):
            return trials[-1].dialect, ()
    doubts = (_doubt(trial, label) for trial in trials if _may_be_titled(trial, lines))
    return _try(NO_SEPARATOR, lines).dialect, tuple(doubts)[:1]


def leaves_no_choice(header: str, fields: int, dialect: Dialect) -> bool:
    """Whether `detect` finds this separator wherever the rows below the header have as many fields."""
    if [each for each in _BY_RARITY if each in header] != [dialect.separator]:
        return False
    return dialect == usual_quoting(dialect.separator, header) and (
        fields > _MOST_PARTS or _is_words(header.rstrip())
    )


@lru_cache(maxsize=1)
def _is_words(line: str) -> bool:
    return bool(read_rows([[line]], 1).forms[0, 0] == Form.WORD)


def _examined(lines: list[str]) -> list[str]:
    lines = [line for line in lines if not is_comment([line])][:_MOST_LINES] or lines[:_MOST_LINES]
    fitting = bisect(list(accumulate(map(len, lines))), _LENGTH_EXAMINED)
    return [line.rstrip("\r\n") + "\n" for line in lines[: max(fitting, _FEWEST_LINES)]]


def _try(separator: str, lines: list[str]) -> _Trial:
    """With the likeliest way of quoting, unless another fits more rows."""
    trials = (_Trial.of(dialect, lines) for dialect in _quotings(separator, "".join(lines)))
    best = max(trials, key=lambda trial: trial.fit)
    if best.dialect.is_aligned and len(set(map(len, best.sample.rows[1:]))) > 1:
        single = _Trial.of(replace(best.dialect, runs=False), lines)
        if len(set(map(len, single.sample.rows))) == 1:  # the runs hold missing values
            return single
    return best


def usual_quoting(separator: str, text: str) -> Dialect:
    plain = Dialect(separator).with_escapes_of(text.encode())
    # Those who write tabs or pipes often do not quote at all, so a value may start with a quote.
    starts_a_value = separator in "\t|" and '"' in text and re.search(rf'(?m)(?:^|[{separator}]) *+"', text)
    return Dialect(separator, None) if starts_a_value and not plain.fits_quotes(text) else plain


def _quotings(separator: str, text: str) -> list[Dialect]:
    """The likeliest first."""
    usual = usual_quoting(separator, text)
    apostrophes = Dialect(separator, "'", "\\" if "\\'" in text else None)
    if not apostrophes.fits_quotes(text):
        return [usual]
    return [apostrophes, usual] if apostrophes.quotes_all(text.partition("\n")[0]) else [usual, apostrophes]


def _is_table(trial: _Trial, lines: list[str]) -> bool:
    """A separator that the first line lacks splits nothing, unless that line is a title above a header."""
    sample = trial.sample
    if sample.usual < 2 or _are_single_values(trial, lines):
        return False
    if len(sample.rows[0]) > 1 or _has_quoted_fields(trial, lines):
        return True
    start = count_titles(sample)
    sure = (
        sample.is_set_apart(start) or is_above_values(sample, start) or is_above_other_labels(sample, start)
    )
    return sure and len(sample.rows[start]) > 1


def _is_table_of_words(trial: _Trial, lines: list[str]) -> bool:
    """Values and titles hold spaces too, so these must fit nearly every row, and part more than two words."""
    sample = trial.sample
    if sample.usual < 2 or _are_single_values(trial, lines):
        return False
    start = count_titles(sample)
    top, *body = sample.rows[start:]
    numeric = (sample.typed_below(start if body else -1) == NUMBER)[: sample.usual]
    if _has_quoted_fields(trial, lines) or (numeric.all() and len(top) > 1):
        return True
    if not body or len(top) == 1 or (start and not sample.is_set_apart(start)):
        return False
    if lacks_first_name(top, body):
        return bool(numeric.any())
    regular = len(top) == sample.usual and sum(len(row) == len(top) for row in body) >= 0.9 * len(body)
    return regular and bool(numeric.any() or len(top) > 2)


def _are_single_values(trial: _Trial, lines: list[str]) -> bool:
    """Such as Jan 17, 2024. Numbers such as 1,5 are two fields if every line has two."""
    separator, sample = trial.dialect.separator, trial.sample
    if separator not in ", " or sample.usual > _MOST_PARTS:
        return False
    first, *others = ([line] for line in lines if line.strip())
    if separator == "," and len(sample.rows[0]) > 1 and _is_words(first[0].rstrip()):
        return False  # a header
    forms = read_rows(others, 1).forms
    if not others or (forms == Form.WORD).any():
        return False
    return len(set(map(len, sample.rows))) > 1 or bool(among(forms, DATES).any())


def _has_quoted_fields(trial: _Trial, lines: list[str]) -> bool:
    """Whether most lines start with one, as R writes the names of rows."""
    field = re.compile(rf'"[^"]*"{re.escape(trial.dialect.separator)}')
    return 2 * sum(bool(field.match(line)) for line in lines) > len(lines)


def _may_be_titled(trial: _Trial, lines: list[str]) -> bool:
    """Whether the lines below the first would make a table. Any phrases would, if spaces parted them."""
    sample = trial.sample
    if sample.usual < 2 or len(sample.rows) < 3 or trial.fit[0] != len(sample.rows) - 1:
        return False
    if _are_single_values(trial, lines):
        return False
    return trial.dialect.separator != " " or is_above_values(sample, 1)


def _doubt(trial: _Trial, label: str) -> str:
    return (
        f"{label} was read as one column, because its first line, {quoted(trial.sample.rows[0])}, has no "
        f"{SEPARATORS[trial.dialect.separator]}. If that line is a title, pass skip_rows=1."
    )
