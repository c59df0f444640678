"""Numbers such as -200 or 9999 that probably stand for a missing value."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infosift.table.ends import Ends

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_USUAL = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_NEGATIVE_ONLY = [1, 9, 88, 100, 200, 777, 888, 1000, 7777, 8888, 32768]
_CODES = np.sort(np.array([*_USUAL, *np.negative(_USUAL + _NEGATIVE_ONLY)], np.float32))
_SIGNS = np.array([[1], [-1]])


class MissingCode(NamedTuple):
    value: float
    columns: np.ndarray
    cells: int


def among_frequencies(values: np.ndarray, counts: np.ndarray) -> list[MissingCode]:
    """Of one column whose distinct values, in ascending order, have all been counted."""
    if not len(values):
        return []
    return missing_codes(Ends.of(values), round(counts.sum()), lambda _: np.array([counts[:1], counts[-1:]]))


def missing_codes(ends: Ends, rows: int, count: Callable[[np.ndarray], np.ndarray]) -> list[MissingCode]:
    """Each usual code that stands apart from the other values of at least one column.

    `count` gives, for some columns, the rows at their lowest value and at their highest. That takes a pass,
    so it is called only if the ends alone leave a suspicion.
    """
    outer, inner = np.array([ends.lowest, ends.highest]), np.array([ends.next_lowest, ends.next_highest])
    coded = _are_usual(outer) & (outer * _SIGNS < 0)
    suspects = np.flatnonzero(coded.any(axis=0))
    if not len(suspects):
        return []
    outer, inner, coded = outer[:, suspects], inner[:, suspects], coded[:, suspects]
    if not any((coded & _stand_apart(outer, inner, times * coded, rows)).any() for times in (1, rows)):
        return []
    times = count(suspects) * coded
    apart = (times > 0) & _stand_apart(outer, inner, times, rows)
    found = []
    for value in np.unique(outer[apart].astype(np.float32)):
        # Small numbers are too often real to be blamed for what they mean in another column.
        holds = (times > 0) & (outer.astype(np.float32) == value) & (apart | (abs(value) > 99))
        exact = round(float(outer[holds][0]), 2)
        found.append(MissingCode(exact, suspects[holds.any(axis=0)], int(times[holds].sum())))
    return found


@np.errstate(over="ignore")
def _are_usual(values: np.ndarray) -> np.ndarray:
    narrow = values.astype(np.float32)
    return _CODES.take(_CODES.searchsorted(narrow), mode="clip") == narrow


@np.errstate(invalid="ignore", over="ignore")
def _stand_apart(outer: np.ndarray, inner: np.ndarray, times: np.ndarray, rows: int) -> np.ndarray:
    """By a gap wider than the range of the other values, or as a common and sole negative value.

    Each array has a row for the low end and one for the high end.
    """
    farthest = np.where(times > 1, inner, outer)[::-1]  # the other end may be a code too
    gap, rest = (inner - outer) * _SIGNS, (farthest - inner) * _SIGNS
    far_out = (gap > rest) & (rest > 0) & (outer != -1) & ((times > 1) | (abs(outer) >= 999))
    sole_negative = (outer < 0) & (inner >= 0) & (farthest > np.maximum(10, -2 * outer))
    return far_out | (sole_negative & (times >= max(3, rows / 20)))
