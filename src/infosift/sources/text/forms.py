"""What a cell of text can look like."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources.buffers import flags, to_arrow


class Form(IntEnum):
    BLANK = 0  # empty, or one of the user's missing values
    ABSENT = 1  # NA: missing among numbers, but a label among labels
    WHOLE = 2
    LONG = 3  # a whole number that int64 holds and float64 does not
    INFINITE = 4
    POINT = 5  # 1.25 or 1,234,567: the decimal mark is a point
    COMMA = 6
    POINT_OR_THOUSANDS = 7  # 1.234
    COMMA_OR_THOUSANDS = 8
    TRAILING_MINUS = 9  # 2-, which is a grade or a debit
    CODE = 10  # 007, or more digits than int64 holds
    DATE = 11
    DAY_FIRST = 12
    MONTH_FIRST = 13
    EITHER_FIRST = 14  # 03/04/2020
    TIME = 15
    TRUTH = 16
    BOUND = 17  # 10+ or <0.01
    RANGE = 18  # 0-5
    WORD = 19


WITH_UNIT = len(Form)
"""Added to the form of a number that has a unit or currency beside it."""
FORMS = 2 * len(Form)

NUMBERS = slice(Form.WHOLE, Form.CODE + 1)
DATES = slice(Form.DATE, Form.EITHER_FIRST + 1)


def among(forms: np.ndarray, family: slice) -> np.ndarray:
    return (forms >= family.start) & (forms < family.stop)


@dataclass(frozen=True)
class Readings:
    """What several texts may mean. Each starts as a word, until a parser claims it."""

    forms: np.ndarray
    values: np.ndarray
    """Numbers, or microseconds. A doubtful mark is taken as decimal, and a doubtful date as day first."""
    others: np.ndarray
    """The second reading of doubtful texts, else the same."""

    @classmethod
    def words(cls, count: int) -> Readings:
        return cls(np.full(count, Form.WORD, np.uint8), np.full(count, np.nan), np.full(count, np.nan))

    def put(self, where: np.ndarray, found: Readings) -> None:
        self.forms[where], self.values[where], self.others[where] = found.forms, found.values, found.others


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """True for the texts that the pattern matches from end to end."""
    if not len(texts):
        return np.zeros(0, bool)
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def only(texts: pa.Array, chosen: np.ndarray) -> pa.Array:
    return texts if chosen.all() else texts.filter(to_arrow(chosen))
