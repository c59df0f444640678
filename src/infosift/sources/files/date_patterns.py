"""Dates by a pattern of Java's SimpleDateFormat, in which ARFF declares them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

_PIECE = re.compile(r"'((?:[^']|'')+)'|'(')|([A-Za-z])\3*|(.)")
_DIRECTIVES = {
    "yy": "%y",
    "y+": "%Y",
    "[ML]{1,2}": "%m",
    "[ML]{3}": "%b",
    "[ML]+": "%B",
    "d+": "%d",
    "D+": "%j",
    "E{1,3}": "%a",
    "E+": "%A",
    "a+": "%p",
    "H+": "%H",
    "h+": "%I",
    "m+": "%M",
    "s+": "%S",
    "S+": "%f",
    "z+|Z+|X+": "%z",
}
_YEARS_BACK = 80
"""Java puts a year of two digits in the century that starts this long ago."""


def date_parser(pattern: str | None) -> Callable[[str], datetime]:
    """To UTC, without a zone. No pattern means ISO 8601. What cannot be read raises a ValueError."""
    directives = None if pattern is None else _PIECE.sub(_directive, pattern)
    earliest = datetime.now(UTC).year - _YEARS_BACK

    def parse(text: str) -> datetime:
        if directives and "%z" in directives:
            text = re.sub("UTC|GMT", "Z", re.sub("(UTC|GMT)(?=[-+])", "", text))
        try:
            moment = (
                datetime.fromisoformat(text) if directives is None else datetime.strptime(text, directives)
            )
        except re.error:
            raise ValueError(f'the format "{pattern}" repeats a field') from None
        if directives and "%y" in directives:
            moment = moment.replace(year=earliest + (moment.year - earliest) % 100)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment

    return parse


def _directive(piece: re.Match[str]) -> str:
    if not piece[3]:
        return (piece[1] or piece[2] or piece[4]).replace("''", "'").replace("%", "%%")
    for letters, directive in _DIRECTIVES.items():
        if re.fullmatch(letters, piece[0]):
            return directive
    raise ValueError(f'"{piece[0]}" in a format is not supported')
