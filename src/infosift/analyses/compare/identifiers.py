"""Columns that say which row this is, or when it was written. Between two tables they differ by design."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.grid import LABEL, NUMBER, seconds_in
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.table.schema import NEARLY_ALL, runs_with_the_rows
from infosift.table.survey import MOST_EXACT

ID = "an ID"
COUNTER = "a counter that carries on from the other table"
TIMESTAMP = "a timestamp"

_UNIX_YEARS = (6e8, 2.5e9)
"""1989 to 2049, in seconds."""
_FEWEST_COUNTED = 8
_GLANCES = 40
"""The order is judged at so many places, since events are often written a little late."""
_STRAGGLERS = 0.01
"""The share of either period that may reach into the other."""
_ABOUT = 0.1
"""Of the longer range: how near a start must be to the other table's start or end."""
_PAUSE = 0.5
"""The same for dates, which pause at night and at weekends."""


class Course(NamedTuple):
    """How one table's values go in a column that may be an ID or a time, judged by its sample."""

    is_id: bool
    is_unique: bool
    """Labels or whole numbers that hardly ever repeat."""
    start: float = 0.0
    end: float = 0.0
    """Without stragglers."""
    in_order: bool = False
    numbers_rows: bool = False
    counts: bool = False
    """A short run that skips numbers is more likely a quantity that grows, such as a population."""
    may_be_unix_time: bool = False


def courses_of(excerpt: Excerpt, types: np.ndarray, wanted: np.ndarray | None = None) -> dict[int, Course]:
    """Of the wanted columns, or else of all that may be IDs or times."""
    schema, is_date = excerpt.schema, np.char.startswith(types, "<M")
    if wanted is None:
        wanted = (
            schema.unique
            | schema.many_wholes
            | is_date
            | _are_unix_times(schema.ends.lowest, schema.ends.highest)
        )
    courses = {
        column: Course(bool(schema.identifier[column]), bool(schema.unique[column]))
        for column in np.flatnonzero(wanted & (types == LABEL)).tolist()
    }
    ordered = np.flatnonzero(wanted & (is_date | (types == NUMBER)))
    lines = excerpt.values(ordered) * seconds_in(types[ordered])[:, None] if len(ordered) else []
    for column, values in zip(ordered.tolist(), lines, strict=True):
        if len(present := values[np.isfinite(values)]):
            courses[column] = _course(
                present, bool(schema.identifier[column]), bool(schema.row_number[column])
            )
    return courses


def identifiers(
    reference: Mapping[int, Course], current: dict[int, Course], types: np.ndarray
) -> Iterator[tuple[int, str]]:
    """Each such column, and what it is. Either table may show an ID, since both may list the same people."""
    for column in sorted(reference.keys() & current.keys()):
        old, new, is_date = reference[column], current[column], types[column].startswith("<M")
        is_id, are_unique = old.is_id or new.is_id, old.is_unique and new.is_unique and not is_date
        if types[column] == LABEL:
            if is_id and are_unique:
                yield column, ID
        elif _is_clock(old, new, is_date):
            yield column, TIMESTAMP
        elif are_unique and (
            old.numbers_rows or new.numbers_rows or (is_id and _restarts_or_carries_on(old, new))
        ):
            yield column, ID
        elif (
            are_unique
            and (old.counts or new.counts)
            and old.in_order
            and new.in_order
            and _carries_on(old, new)
        ):
            yield column, COUNTER


def _course(values: np.ndarray, is_id: bool, numbers_rows: bool) -> Course:
    ascending, stragglers = np.sort(values), int(_STRAGGLERS * len(values))
    steps = np.diff(ascending)
    return Course(
        is_id,
        is_unique=bool(1 + np.count_nonzero(steps) >= NEARLY_ALL * len(values) and not (values % 1).any()),
        start=float(ascending[stragglers]),
        end=float(ascending[-1 - stragglers]),
        in_order=runs_with_the_rows(values[:: max(len(values) // _GLANCES, 1)]),
        numbers_rows=numbers_rows,
        counts=len(values) > MOST_EXACT or (len(values) >= _FEWEST_COUNTED and bool((steps == 1).all())),
        may_be_unix_time=bool(_are_unix_times(ascending[0], ascending[-1])),
    )


def _are_unix_times(lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    units = (1, 1e3, 1e6, 1e9)
    return np.any(
        [(_UNIX_YEARS[0] * unit <= lowest) & (highest <= _UNIX_YEARS[1] * unit) for unit in units], axis=0
    )


def _is_clock(old: Course, new: Course, is_date: bool) -> bool:
    """Times that run with the rows, or carry on. But those that all fell back to one moment are a fault."""
    if not (is_date or (old.may_be_unix_time and new.may_be_unix_time)) or old.start >= new.end == new.start:
        return False
    first, second = sorted((old, new), key=lambda side: side.start)
    span, gap = _span(old, new), second.start - first.end
    follows = (
        -_ABOUT * min(_span(old), _span(new)) <= gap <= _PAUSE * span if is_date else _carries_on(old, new)
    )
    return follows or (old.in_order and new.in_order and (is_date or gap >= 0))


def _restarts_or_carries_on(old: Course, new: Course) -> bool:
    return abs(new.start - old.start) <= _ABOUT * _span(old, new) + 1 or _carries_on(old, new)


def _carries_on(*sides: Course) -> bool:
    first, second = sorted(sides, key=lambda side: side.start)
    return 0 <= second.start - first.end <= _ABOUT * _span(first, second) + 1


def _span(*sides: Course) -> float:
    return max(side.end - side.start for side in sides)
