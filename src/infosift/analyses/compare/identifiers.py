"""Columns that say which row this is, or when it was written. Between two tables they differ by design."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from infosift.dispatch.divergence import Samples
from infosift.pipeline.alignment import Aligned
from infosift.table.batch import is_missing
from infosift.table.schema import NEARLY_ALL, runs_with_the_rows
from infosift.table.survey import MOST_EXACT

ID = "an ID"
COUNTER = "a counter that carries on from the other table"
TIMESTAMP = "a timestamp: the tables cover different periods"

_UNIX_YEARS = (6e8, 2.5e9)
"""1989 to 2049, in seconds."""
_FEWEST_COUNTED = 8
_STRAGGLERS = 0.01
"""The share of either period that may reach into the other."""
_ABOUT = 0.1
"""Of the longer range: how near a start must be to the other table's start or end."""


class _Range(NamedTuple):
    """One table's sample of a column."""

    values: np.ndarray
    """Ascending."""
    in_order: bool
    """They ran with the rows."""

    @staticmethod
    def of(sample: np.ndarray) -> _Range:
        present = sample[~is_missing(sample)]
        return _Range(np.sort(present), runs_with_the_rows(present))

    @property
    def start(self) -> float:
        return float(self.values[int(_STRAGGLERS * len(self.values))])

    @property
    def end(self) -> float:
        return float(self.values[-1 - int(_STRAGGLERS * len(self.values))])

    @property
    def are_unique_wholes(self) -> bool:
        values = self.values
        unique = 1 + np.count_nonzero(values[1:] > values[:-1]) >= NEARLY_ALL * len(values)
        return bool(unique and np.isfinite(values).all() and (values == np.floor(values)).all())


def identifiers(samples: Samples, aligned: Aligned, numeric: Collection[int]) -> Iterator[tuple[int, str]]:
    """Each such column's position, and what it is. One that the user declared `numeric` is neither.

    Each table's own schema says what is an ID, since both may list the same people.
    """
    new, old = samples.x.own_schema, samples.y.own_schema
    is_id, is_row_number = old.identifier | new.identifier, old.row_number | new.row_number
    yield from ((column, ID) for column in np.flatnonzero(is_id & old.unique & new.unique).tolist())

    is_date = [each.dtype is not None and each.dtype.kind == "M" for each in aligned.column_types]
    dates = np.repeat(is_date, np.diff(old.firsts))
    wanted = dates | old.many_wholes | new.many_wholes
    wanted[list(numeric)] = False
    for (columns, before), (_, after) in zip(old.samples(wanted), new.samples(wanted), strict=True):
        for column, *sides in zip(columns.tolist(), before.T, after.T, strict=True):
            reference, current = map(_Range.of, sides)
            if not len(reference.values) or not len(current.values):
                continue
            if (dates[column] or _are_unix_times(reference, current)) and _is_clock(reference, current):
                yield column, TIMESTAMP
            elif not dates[column] and reference.are_unique_wholes and current.are_unique_wholes:
                if is_row_number[column] or (is_id[column] and _restarts_or_carries_on(reference, current)):
                    yield column, ID
                elif _is_counter(reference, current):
                    yield column, COUNTER


def _are_unix_times(*sides: _Range) -> bool:
    ends = np.array([side.values[[0, -1]] for side in sides], float)
    return any(
        _UNIX_YEARS[0] <= ends.min() / unit <= ends.max() / unit <= _UNIX_YEARS[1]
        for unit in (1, 1e3, 1e6, 1e9)
    )


def _is_clock(reference: _Range, current: _Range) -> bool:
    """The periods follow one another. But dates that all fell back to one earlier moment are a fault."""
    later = reference.start < current.end and reference.end <= current.start
    earlier = current.start < current.end <= reference.start
    return (later or earlier) and (
        (reference.in_order and current.in_order) or _carries_on(reference, current)
    )


def _is_counter(reference: _Range, current: _Range) -> bool:
    """A short run that skips numbers is more likely a quantity that grows, such as a population."""
    longer = max(reference.values, current.values, key=len)
    counts = len(longer) > MOST_EXACT or (len(longer) >= _FEWEST_COUNTED and (np.diff(longer) == 1).all())
    return bool(counts) and reference.in_order and current.in_order and _carries_on(reference, current)


def _restarts_or_carries_on(reference: _Range, current: _Range) -> bool:
    return abs(current.start - reference.start) <= _near(reference, current) or _carries_on(
        reference, current
    )


def _carries_on(*sides: _Range) -> bool:
    first, second = sorted(sides, key=lambda side: side.start)
    return 0 <= second.start - first.end <= _near(first, second)


def _near(*sides: _Range) -> float:
    return max(1, _ABOUT * max(side.end - side.start for side in sides))
