"""Numbers and users' text, worded the same way in every view."""

import re

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def printable(text: str) -> str:
    r"""Users' text, with whatever a terminal would obey spelled out.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return _UNPRINTABLE.sub(lambda match: escaped(match[0]), text)


def width(text: str) -> int:
    """In terminal cells, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def clipped(text: str, most: int) -> str:
    """Without its middle, if it is too wide: long names tend to differ at the end.

    >>> clipped("blood_pressure_at_visit_12", 16)
    'blood_pr…isit_12'
    """
    kept = most - 1
    short = text
    while width(short) > most:
        short = f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"
        kept -= 1
    return short


def information(value: float | None) -> str:
    if value is None:
        return ""
    if value == 0:
        return "0"
    return f"{value:.1e}" if abs(value) < 1e-4 else f"{value:.4f}"


def interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f"{information(low)} to {information(high)}"


def p_value(value: float | None) -> str:
    if value is None:
        return ""
    if value < 1e-99:
        return "<1e-99"
    return f"{value:.0e}" if value < 0.001 else f"{value:.3f}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def number(value: float, digits: int = 4) -> str:
    """To a few significant digits, but with no exponent in place of a whole part that can be read.

    >>> number(2.52134), number(180921.2), number(3e-7)
    ('2.521', '180921', '3e-07')
    """
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 10 ** (digits + 3) else f"{value:.{digits}g}"
