"""What the labels of `every=` say about the dates: rows that have none, and periods that have no rows."""

from collections.abc import Sequence
from itertools import pairwise

from infosift.phrases import listing
from infosift.table.calendar import period_number


def is_undated(label: str, every: str | None) -> bool:
    """The slice of the rows whose date is missing, or is a word."""
    return every is not None and period_number(label, every) is None


def gap_notices(labels: Sequence[str], every: str | None) -> list[str]:
    """A lost month has no slice, and a default date such as 1970-01-01 has one far from the rest."""
    if every is None:
        return []
    periods = [(label, number) for label in labels if (number := period_number(label, every)) is not None]
    gaps = [
        f"between {before} and {after}"
        for (before, one), (after, other) in pairwise(periods)
        if other - one > 1
    ]
    return [f"Some {every}s have no rows, and so no result: those {listing(gaps, most=3)}."] if gaps else []
