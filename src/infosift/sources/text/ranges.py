"""Labels that state a range, such as 0-5, 10+ and <0.01."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_NUMBER = r"\s*([-+]?(?:[$€£] ?)?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d+)?(?: ?[$€£])?|[-+]?inf)\s*"
_TYPESET = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-"})

# For text in lower case, in the syntax that Python and Arrow share.
_SPAN = rf"{_NUMBER}(?:-|—|to|\.\.)(\s*<)?{_NUMBER}"
_INTERVAL = rf"([(\[]){_NUMBER}[,;]{_NUMBER}([)\]])"
_AT_LEAST = rf"{_NUMBER}(?:\+|(?:or|and) (?:more|over|above))|(?:>=|≥){_NUMBER}"
_AT_MOST = rf"{_NUMBER}(?:or|and) (?:less|fewer|under|below)|(?:<=|≤){_NUMBER}"
_ABOVE = rf"(?:>|(?:over|above|more than) ){_NUMBER}"
_BELOW = rf"(?:<|(?:under|below|less than|fewer than) ){_NUMBER}"

TWO_ENDS = f"{_SPAN}|{_INTERVAL}"
ONE_END = f"{_AT_LEAST}|{_AT_MOST}|{_ABOVE}|{_BELOW}"


class Range(NamedTuple):
    low: float
    high: float
    has_low: bool = True
    has_high: bool = True
    """Whether each end is itself in the range."""


def parse_range(label: str, decimal: str | None = None) -> Range | None:
    """A plain number is a range from itself to itself. None for any other word.

    >>> parse_range("10+")
    Range(low=10.0, high=inf, has_low=True, has_high=True)
    """
    text = label.strip().lower().translate(_TYPESET)

    def match(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, text)

    def number(digits: str) -> float:
        return _number(digits, decimal)

    try:
        if found := match(_NUMBER):
            stated = Range(number(found[1]), number(found[1]))
        elif found := match(_SPAN):
            stated = Range(number(found[1]), number(found[3]), has_high=not found[2])
        elif found := match(_INTERVAL):
            stated = Range(number(found[2]), number(found[3]), found[1] == "[", found[4] == "]")
        elif found := match(_AT_LEAST):
            stated = Range(number(found[1] or found[2]), np.inf)
        elif found := match(_AT_MOST):
            stated = Range(-np.inf, number(found[1] or found[2]))
        elif found := match(_ABOVE):
            stated = Range(number(found[1]), np.inf, has_low=False)
        elif found := match(_BELOW):
            stated = Range(-np.inf, number(found[1]), has_high=False)
        else:
            return None
    except ValueError:
        return None
    ordered = stated.low < stated.high or (stated.low == stated.high and stated.has_low and stated.has_high)
    return stated if ordered and np.isfinite(stated[:2]).any() else None


def share_edges(ranges: Sequence[Range]) -> bool:
    """Whether the labels are classes of a measurement, as 0-5 and 5-10 are, not runs of recorded values."""
    ends = {each.high for each in ranges if each.has_high}
    return any(each.low in ends for each in ranges if each.has_low or np.isfinite(each.high)) or any(
        not each.has_high and np.isfinite(each[:2]).all() for each in ranges
    )


def bounds(ranges: Sequence[Range], step: float) -> tuple[np.ndarray, np.ndarray]:
    """Where each range starts and stops, if a recorded value stands for a cell of this width."""
    low, high, has_low, has_high = np.array(ranges, dtype=float).reshape(-1, 4).T
    return low + (0.5 - has_low) * step, high + (has_high - 0.5) * step


def _number(digits: str, decimal: str | None) -> float:
    digits = re.sub("[$€£ ]", "", digits)
    if decimal == ",":
        return float(digits.replace(".", "").replace(",", "."))
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits)
    return float(digits.replace(",", "" if grouped else "."))
