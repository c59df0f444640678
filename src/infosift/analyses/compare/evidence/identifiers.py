"""Columns that say which row this is, or when it was written. Between two tables they differ by design."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.levels.grid import LABEL, NUMBER, seconds_in
from infosift.analyses.compare.reference.hiding import blurred
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.table.schema import NEARLY_ALL, runs_with_the_rows
from infosift.table.survey import MOST_EXACT, LabelSurvey

ID = "an ID"
COUNTER = "a counter that carries on from the other table"
TIMESTAMP = "a timestamp"

_YEAR = 3.15e7
_UNIX_YEARS = (19 * _YEAR, 80 * _YEAR)
_FEWEST_COUNTED = 8
_GLANCES = 40
"""The order is judged at so many places, since events are often written a little late."""
_STRAGGLERS = 0.01
"""The share of either period that may reach into the other."""
_ABOUT = 0.1
"""Of the longer range: how near a start must be to the other table's start or end."""
_PAUSE = 0.5
"""The same for dates, which pause at night and at weekends."""
_AGES = 10
"""Years, or lengths of the reference's period if that is more. Further off lie stand-ins such as 1970."""
_FEWEST_REPEATS = 10


class Course(NamedTuple):
    """How one table's values go in a column that may be an ID or a time. For numbers, in its sample."""

    is_id: bool
    present: int
    distinct: int
    start: float = 0.0
    end: float = 0.0
    """Without stragglers."""
    whole: bool = True
    in_order: bool = False
    numbers_rows: bool = False
    counts: bool = False
    """A short run that skips numbers is more likely a quantity that grows, such as a population."""
    may_be_unix_time: bool = False
    like_numbers: bool = False
    """Labels that a reader may take for numbers."""
    is_key: bool = False
    """Of the groups. New groups may get the next numbers."""

    @property
    def is_unique(self) -> bool:
        return self.distinct >= NEARLY_ALL * self.present


def courses_of(excerpt: Excerpt, types: np.ndarray, wanted: np.ndarray | None = None) -> dict[int, Course]:
    """Of the wanted columns, or else of all that may be IDs or times."""
    schema, is_date, courses = excerpt.schema, types.astype("U2") == "<M", {}
    if wanted is None:
        in_unix_time = _are_unix_times(schema.ends.lowest, schema.ends.highest)
        wanted = schema.unique | schema.many_wholes | is_date | in_unix_time
    for first, found in zip(schema.firsts.tolist(), schema.surveys, strict=False):
        if isinstance(found, LabelSurvey) and wanted[first] and types[first] == LABEL:
            digits = all(label.replace(".", "").isdigit() for label in found.examples(_GLANCES))
            courses[first] = Course(
                bool(schema.identifier[first]), found.present, found.distinct, like_numbers=digits
            )
    ordered = np.flatnonzero(wanted & (is_date | (types == NUMBER)))
    lines = excerpt.values(ordered) * seconds_in(types[ordered])[:, None] if len(ordered) else []
    for column, values in zip(ordered.tolist(), lines, strict=True):
        if len(present := values[np.isfinite(values)]):
            courses[column] = _course(
                present, bool(schema.identifier[column]), bool(schema.row_number[column])
            )
    return courses


def with_key(
    courses: dict[int, Course], excerpt: Excerpt, types: np.ndarray, key: int | None
) -> dict[int, Course]:
    if key is None or types[key] != NUMBER:
        return courses
    found = courses_of(excerpt, types, np.arange(len(types)) == key)
    return courses | {column: course._replace(is_key=True) for column, course in found.items()}


def identifiers(
    reference: Mapping[int, Course], current: Mapping[int, Course], types: np.ndarray
) -> dict[int, str]:
    """Each such column, and what it is."""
    found = {
        column: _identified(reference[column], course, types[column]) for column, course in current.items()
    }
    return {column: what for column, what in found.items() if what}


def repeats_anew(old: Course, new: Course) -> bool:
    """An ID never repeated, and now it does, more often than the longer table's luck would have it."""
    if not old.is_id or old.distinct < old.present:
        return False
    fewest = max(_FEWEST_REPEATS * max(new.present / old.present, 1) ** 2, _STRAGGLERS * new.present)
    return new.present - new.distinct >= max(min(fewest, new.present / 4), _FEWEST_REPEATS)


def _identified(old: Course, new: Course, column_type: str) -> str | None:
    """Either table may show an ID, since both may list the same people."""
    is_date, is_id = column_type.startswith("<M"), old.is_id or new.is_id
    if column_type != LABEL and _is_clock(old, new, is_date):
        return TIMESTAMP
    if old.is_key and column_type == NUMBER and new.distinct >= _FEWEST_COUNTED and _carries_on(old, new):
        return COUNTER
    if is_date or not (old.is_unique and new.is_unique and old.whole and new.whole):
        return None
    if old.numbers_rows or new.numbers_rows or (is_id and _restarts_or_carries_on(old, new)):
        return ID
    return (
        COUNTER
        if (old.counts or new.counts) and old.in_order and new.in_order and _carries_on(old, new)
        else None
    )


def _course(values: np.ndarray, is_id: bool, numbers_rows: bool) -> Course:
    ascending, stragglers = np.sort(values), int(_STRAGGLERS * len(values))
    steps, ends = np.diff(ascending), ascending[[stragglers, -1 - stragglers]]
    start, end = blurred(ends, np.ptp(ends) * _STRAGGLERS).tolist()
    return Course(
        is_id,
        present=len(values),
        distinct=1 + int(np.count_nonzero(steps)),
        start=start,
        end=end,
        whole=not (values % 1).any(),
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
    """Times that run with the rows, or carry on. A number may be something else, so it must do more."""
    if not is_date:
        are_times = old.may_be_unix_time and new.may_be_unix_time and not _has_stopped(old, new)
        apart = new.start >= old.end or old.start >= new.end
        return are_times and (_carries_on(old, new) or (apart and old.in_order and new.in_order))
    if _has_stopped(old, new) or max(old.start - new.start, new.end - old.end) > _AGES * max(
        _span(old), _YEAR
    ):
        return False
    first, second = sorted((old, new), key=lambda side: side.start)
    follows = -_ABOUT * min(_span(old), _span(new)) <= second.start - first.end <= _PAUSE * _span(old, new)
    return follows or (old.in_order and (new.in_order or new.start >= old.end > old.start))


def _has_stopped(old: Course, new: Course) -> bool:
    """At one moment: an earlier one, or any if no two rows used to share one."""
    was_unique = old.is_unique and new.present >= _FEWEST_REPEATS
    return new.start == new.end and (new.end <= old.start or was_unique)


def _restarts_or_carries_on(old: Course, new: Course) -> bool:
    return abs(new.start - old.start) <= _ABOUT * _span(old, new) + 1 or _carries_on(old, new)


def _carries_on(*sides: Course) -> bool:
    first, second = sorted(sides, key=lambda side: side.start)
    return 0 <= second.start - first.end <= _ABOUT * _span(first, second) + 1


def _span(*sides: Course) -> float:
    return max(side.end - side.start for side in sides)
