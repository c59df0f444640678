"""Counts of values, where one might take them for the values themselves."""

import sys
from typing import Any

from infosift.errors import InputError


def is_value_counts(data: Any) -> bool:
    """Whether this pandas Series may have come from `value_counts()`, perhaps reordered since."""
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(data, pandas.Series) and str(data.name) in ("count", "proportion")):
        return False
    if data.dtype.kind not in "iuf" or not data.index.is_unique:
        return False
    if data.name == "proportion" and data.max() <= 1 and data.sum() > 1.01:
        return False
    # A table's own column of that name is numbered by row, or by time and then not in order of size.
    if isinstance(data.index, pandas.RangeIndex) and data.index.name is None:
        return False
    return bool(data.index.dtype.kind != "M" or data.is_monotonic_decreasing)


def is_surely_value_counts(data: Any) -> bool:
    """Largest first, and not indexed by what may be the row numbers of a sorted table."""
    if not is_value_counts(data):
        return False
    numbered = data.index.dtype.kind == "i" and data.index.name is None
    return data.is_monotonic_decreasing and not numbered


def refuse_value_counts(argument: str, data: Any, remedy: str) -> None:
    """Both readings are in use: of visits by customer, one may study the customers or the visits."""
    if is_value_counts(data):
        raise InputError(
            f'{argument} is a Series named "{data.name}", so it may be the result of value_counts(). '
            f"If it counts the values in its index, {remedy}. "
            f"If its numbers are the observations, pass {argument}.to_numpy()."
        )
