"""Numbers and users' text, worded the same way in every view."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BEFORE, _FROM = 4, 6
"""The characters that are kept about a place where two names part."""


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


def clipped_apart(texts: Sequence[str], most: int) -> list[str]:
    """Each one clipped, but never so that two look alike. That may take more than `most`.

    >>> clipped_apart([f"blood_pressure_{side}_arm_at_visit_12" for side in ("left", "right")], 22)
    ['blood…ure_left_a…it_12', 'blood…ure_right_…it_12']
    """
    short = {text: clipped(text, most) for text in texts}
    alike = defaultdict(list)
    for text, clip in short.items():
        alike[clip].append(text)
    for group in alike.values():
        if len(group) > 1:
            short.update((text, _where_it_differs(text, group, most)) for text in group)
    times = Counter(short.values())
    return [short[text] if times[short[text]] == 1 else text for text in texts]


def _where_it_differs(text: str, others: Sequence[str], most: int) -> str:
    end = max((most * len(text) // max(width(text), 1) - _BEFORE - _FROM - 2) // 2, 3)
    kept = {*range(end), *range(len(text) - end, len(text))}
    for parting in {_parting(text, other) for other in others if other != text}:
        kept.update(range(parting - _BEFORE, parting + _FROM))
    return re.sub("…+", "…", "".join(each if at in kept else "…" for at, each in enumerate(text)))


def _parting(text: str, other: str) -> int:
    """The length of what both begin with."""
    differences = (at for at, (one, two) in enumerate(zip(text, other, strict=False)) if one != two)
    return next(differences, min(len(text), len(other)))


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
