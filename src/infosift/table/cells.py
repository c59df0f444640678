"""One column's cells as plain arrays: numbers, gaps, or counts of rows."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from infosift.errors import InputError
from infosift.table.batch import Labels, Worded, is_missing

Cells: TypeAlias = np.ndarray | Labels | Worded
"""A block of one column. An array is rows x 1."""

_MOST_ROWS = 10**12  # beyond this, rounding in n log n reaches the size of chance


def length(cells: Cells) -> int:
    return len(cells.indexes if isinstance(cells, Labels) else stored_numbers(cells))


def missing_rows(cells: Cells) -> np.ndarray:
    if isinstance(cells, Labels):
        return cells.indexes < 0
    if isinstance(cells, Worded):
        return missing_rows(cells.numbers) & missing_rows(cells.words)
    return is_missing(cells[:, 0])


def stored_numbers(cells: np.ndarray | Worded) -> np.ndarray:
    """The numbers or dates in their own type, missing where a word stands."""
    return (cells.numbers if isinstance(cells, Worded) else cells)[:, 0]


def floats(cells: np.ndarray | Worded) -> np.ndarray:
    """A new array of float64, with NaN where there is no number. Dates and durations count in seconds."""
    numbers = stored_numbers(cells)
    if numbers.dtype.kind in "Mm":
        since = numbers - np.zeros((), numbers.dtype)
        return since.astype(np.result_type(since, "m8[s]"), casting="unsafe") / np.timedelta64(1, "s")
    values = np.add(numbers, 0.0, dtype=float)  # the sum turns -0.0 into 0.0
    if numbers.dtype == np.int64:
        values[is_missing(numbers)] = np.nan
    return values


def row_counts(cells: Cells, name: str) -> np.ndarray:
    """The column that `counts=` names, checked."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        numbers = cells[:, 0]
        wrong = numbers[~((numbers >= 0) & (numbers < 2.0**62) & (numbers == np.floor(numbers)))]
        if not len(wrong):
            return numbers.astype(np.int64)
        found = "a missing value" if is_missing(wrong)[0] else f"{wrong[0]:g}"
    else:
        found = "values that are not numbers"
    raise InputError(
        f'The counts in "{name}" include {found}. Each must be a whole number of rows, 0 or more.'
    )


def is_frequency_table(data: Any) -> bool:
    """Whether this is a dict from value to count, such as a Counter, and not a dict of columns."""
    return isinstance(data, Mapping) and len(data) > 0 and all(isinstance(n, Real) for n in data.values())


def check_total(rows: float) -> None:
    if not rows:
        raise InputError("No row is left: the count is 0 in every row.")
    if rows > _MOST_ROWS:
        raise InputError(f"The counts add up to {rows:.3g}, and the limit is {_MOST_ROWS:.0e}.")
