"""Which values a profile may spell out. It is saved and passed on, so none may single out a person."""

from infosift.table.schema import MOST_CLASSES

FEWEST_ROWS = 5
"""The usual least count for a cell of a published table."""
_LEAST_SHARE, _TIMES_THE_MEAN = 0.01, 2
"""Among many values, one that does not stand out may be the ID of somebody who has several rows."""
_CROWD = 100
"""Rows. So many need not stand out."""


def fewest_to_name(present: int, distinct: int) -> float:
    """The rows that a value needs, in a column with so many rows that have one, and so many values."""
    if distinct <= MOST_CLASSES:
        return FEWEST_ROWS
    return max(FEWEST_ROWS, _LEAST_SHARE * present, min(_TIMES_THE_MEAN * present / distinct, _CROWD))
