"""Counts, lists and figures as a sentence has them."""

import math
from collections.abc import Callable, Sequence

_MOST_MORE_DIGITS = 12
_ROUNDING = 1e-12
"""Beside a figure so much larger, a mean is 0 but for rounding."""

MISSING = "(missing)"
"""The label of the rows that have no value."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int = 5) -> str:
    """
    >>> listing(["a", "b", "c"]), listing(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most + 1 else list(items)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def percentages(shares: Sequence[float]) -> list[str]:
    """With the fewest decimals that keep them apart, and keep a few rows from reading as none or all.

    >>> percentages([0.742, 0.189, 0.0031, 0.9996, 0]), percentages([0.502, 0.498])
    (['74%', '19%', '0.31%', '99.96%', '0%'], ['50.2%', '49.8%'])
    """

    def worded(share: float, least: int) -> str:
        if share in (0, 1):
            return f"{share:.0%}"
        needed = (
            -1 - math.floor(math.log10(share * 1.005))
            if share < 0.5
            else -2 - math.floor(math.log10(1 - share))
        )
        return f"{share:.{max(needed, least)}%}"

    return _kept_apart(shares, worded)


def amounts(values: Sequence[float]) -> list[str]:
    """To three significant digits of the largest and two of any, or as many more as keep them apart.

    >>> amounts([325412.7, 99871.2]), amounts([2.0031, 2.0012])
    (['325,000', '100,000'], ['2.003', '2.001'])
    """
    largest = max(map(abs, values), default=0)
    magnitude = math.floor(math.log10(largest)) if largest else 0

    def worded(value: float, more: int) -> str:
        if not -6 <= magnitude < 15:
            return f"{value:.{3 + more}g}"
        own = math.floor(math.log10(abs(value))) if abs(value) > _ROUNDING * largest else magnitude
        decimals = 2 + more - min(magnitude, own + 1)
        if magnitude < 4:  # a year keeps its last digit, and takes no comma
            return f"{round(value, max(decimals, 0)) + 0.0:.{max(decimals, 0)}f}"
        return f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"

    return _kept_apart(values, worded)


def _kept_apart(values: Sequence[float], worded: Callable[[float, int], str]) -> list[str]:
    """The least and the greatest must not read alike, nor as next to each other."""
    for more in range(_MOST_MORE_DIGITS):
        lowest, highest = min(values, default=0), max(values, default=0)
        if (
            lowest == highest
            or len({worded(each, more) for each in (lowest, (lowest + highest) / 2, highest)}) == 3
        ):
            break
    return [worded(value, more) for value in values]
