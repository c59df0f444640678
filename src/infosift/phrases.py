"""Counts and lists as a sentence has them."""

from collections.abc import Sequence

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
