"""Where a date falls in the week, the year and the day, and which period it belongs to."""

import datetime
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

_DAYS_IN_400_YEARS = 146_097
"""After which the calendar repeats."""
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


class DatePart(NamedTuple):
    name: str
    labels: tuple[str, ...]
    gradual: bool
    """Neighbouring values tend to be alike, and may merge as bins do."""
    of_hours: Callable[[np.ndarray], np.ndarray]
    """From the hours since 1970."""

    @property
    def values(self) -> int:
        """They count from 0, and the code after the last means missing."""
        return len(self.labels)


def _weekday(hours: np.ndarray) -> np.ndarray:
    return _remainder(hours // 24 + 3, 7)  # 1970 began on a Thursday


def _month(hours: np.ndarray) -> np.ndarray:
    return _month_of_each_day().take(_remainder(hours // 24, _DAYS_IN_400_YEARS))


def _hour(hours: np.ndarray) -> np.ndarray:
    return _remainder(hours, 24)


def _remainder(numbers: np.ndarray, divisor: int) -> np.ndarray:
    """numpy vectorises // but not %."""
    return numbers - numbers // divisor * divisor


@cache
def _month_of_each_day() -> np.ndarray:
    months = np.arange(400 * 12 + 1)
    lengths: np.ndarray = np.diff(months.astype("M8[M]").astype("M8[D]").view(np.int64))
    return (months[:-1] % 12).astype(np.uint8).repeat(lengths)


DATE_PARTS = (
    DatePart("weekday", _WEEKDAYS, gradual=False, of_hours=_weekday),
    DatePart("month", _MONTHS, gradual=True, of_hours=_month),
    DatePart("hour", tuple(map(str, range(24))), gradual=True, of_hours=_hour),
)


def part_named(name: str) -> DatePart:
    return next(part for part in DATE_PARTS if part.name == name)


def part_codes(dates: np.ndarray, parts: Sequence[DatePart] = DATE_PARTS) -> np.ndarray:
    """Parts x rows. A duration, or a time without a day, has no part.

    >>> part_codes(np.array(["2024-03-31T18:30", "NaT"], "M8[m]")).T.tolist()
    [[6, 2, 18], [7, 12, 24]]
    """
    codes = np.empty((len(parts), len(dates)), np.int32)
    moments = dates.astype("M8[h]") if dates.dtype.kind == "M" else np.full(len(dates), "NaT", "M8[h]")
    absent = np.isnat(moments)
    for own, part in zip(codes, parts, strict=True):
        own[:] = part.of_hours(moments.view(np.int64))
        own[absent] = part.values
    return codes


PERIODS: dict[str, Callable[[datetime.date], str]] = {
    "day": lambda day: f"{day.year:04}-{day.month:02}-{day.day:02}",
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: f"{day.year:04}-{day.month:02}",
    "quarter": lambda day: f"{day.year:04}-Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}
"""The label of the period that holds a day. ISO weeks start on Monday, in the year of their Thursday."""


def period_number(label: str, every: str) -> int | None:
    """One more for each next period. None for a label that is no period's.

    >>> period_number("2021-W01", "week") - period_number("2020-W53", "week"), period_number("ERROR", "year")
    (1, None)
    """
    try:
        if every in ("day", "week"):
            return datetime.date.fromisoformat(label).toordinal() // (7 if every == "week" else 1)
        if every == "year":
            return int(label)
        return int(label[:4]) * (12 if every == "month" else 4) + int(label[5:].removeprefix("Q"))
    except ValueError:
        return None
