"""Counts of values, where one might take them for the values themselves."""

import sys
from typing import Any

from infosift.errors import InputError

_SHORT = 30
_SELDOM_TIED = 2 / 3


def is_value_counts(data: Any) -> bool:
    """Whether this pandas Series may have come from `value_counts()`, perhaps reordered since."""
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(data, pandas.Series) and str(data.name) in ("count", "proportion")):
        return False
    if data.dtype.kind not in "iuf" or not data.index.is_unique:
        return False
    if data.name == "proportion" and data.max() <= 1 and data.sum() > 1.01:
        return False
    if not data.min() > 0 and data.index.dtype != "category":  # only a category is counted 0 times
        return False
    if _is_numbered(data):
        return not isinstance(data.index, pandas.RangeIndex) and _may_count_its_numbers(data)
    return bool(data.index.dtype.kind != "M" or data.is_monotonic_decreasing)


def is_surely_value_counts(data: Any) -> bool:
    """Largest first, and not indexed by what may be the row numbers of a sorted table."""
    return is_value_counts(data) and data.is_monotonic_decreasing and not _is_numbered(data)


def _is_numbered(data: Any) -> bool:
    return data.index.dtype.kind == "i" and data.index.name is None


def _may_count_its_numbers(data: Any) -> bool:
    """A filtered or sorted table is numbered so too. But counts of values are few, and seldom tie."""
    in_order = data.is_monotonic_decreasing or data.index.is_monotonic_increasing
    return bool(in_order and len(data) <= _SHORT and data.nunique() > _SELDOM_TIED * len(data))


def refuse_value_counts(argument: str, data: Any, remedy: str) -> None:
    """Both readings are in use: of visits by customer, one may study the customers or the visits."""
    if is_value_counts(data):
        raise InputError(
            f'{argument} is a Series named "{data.name}", so it may be the result of value_counts(). '
            f"If it counts the values in its index, {remedy}. "
            f"If its numbers are the observations, pass {argument}.to_numpy()."
        )
