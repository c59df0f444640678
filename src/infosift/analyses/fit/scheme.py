"""What the arguments say about how the values were observed: censored, truncated, or out of some trials."""

import math
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np

from infosift.errors import InputError

EVENT, UNTIL, BELOW, ABOVE, TRIALS = "event", "until", "truncated_below", "truncated_above", "trials"
"""The roles of columns. UNTIL holds the upper end of each value's interval."""


@dataclass(frozen=True)
class Scheme:
    """The part that is no column."""

    seen: tuple[str, ...] | None = None
    """What stands in the column of events where a value was seen, if not 1, true or yes."""
    below: float = -math.inf
    above: float = math.inf


def scheme_of(event: Any, below: Any, above: Any, trials: Any) -> tuple[Scheme, dict[str, Any]]:
    """And for each role a column's name, a sequence, or None."""
    seen = None
    if isinstance(event, str) and "=" in event:
        column, _, codes = event.rpartition("=")
        event, seen = column.rstrip("= "), tuple(code.strip() for code in codes.split(","))
    given = {BELOW: below, ABOVE: above, TRIALS: trials}
    roles = {EVENT: event} | {role: None if _is_number(value) else value for role, value in given.items()}
    scheme = Scheme(seen, _bound(BELOW, below, -math.inf), _bound(ABOVE, above, math.inf))
    if not scheme.below < scheme.above:
        raise InputError(
            f"With truncated_below={scheme.below:g} and truncated_above={scheme.above:g}, no value "
            "could be seen. Give a lower bound below the upper one."
        )
    if roles[TRIALS] is not None and any(roles[role] is not None for role in (EVENT, BELOW, ABOVE)):
        raise InputError(
            "A column of trials takes neither event= nor a column of bounds. Give trials= as one number, "
            "and fit the rows of each number of trials on their own."
        )
    return scheme, roles


def is_censored_data(data: Any) -> bool:
    """Without importing scipy.stats, which is slow."""
    return any(base.__name__ == "CensoredData" for base in type(data).__mro__)


def ends_of(data: Any, by_row: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper end of each row of a `scipy.stats.CensoredData`, which has no public fields."""
    for role, value in by_row.items():
        if value is not None and value is not False:
            raise InputError(
                f"CensoredData does not keep the order of its rows, so {role}= cannot be paired with them. "
                "Pass the values themselves, with event=, or as ranges such as 2-5."
            )
    seen, left, right, between = data._uncensored, data._left, data._right, data._interval
    lower = np.concatenate([seen, np.full(len(left), -np.inf), right, between[:, 0]])
    upper = np.concatenate([seen, left, np.full(len(right), np.inf), between[:, 1]])
    return lower, upper


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | timedelta)


def _bound(name: str, value: Any, default: float) -> float:
    if not _is_number(value):
        return default
    if isinstance(value, timedelta | np.timedelta64):
        value = value / np.timedelta64(1, "s")  # as durations are fitted
    if isinstance(value, bool) or math.isnan(value):
        raise InputError(f"{name} is {value}, but must be a number, the name of a column, or a sequence.")
    return float(value)
