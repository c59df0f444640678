"""Whether a table was sorted, and by what. Sorting makes neighbours alike, but leaves rows independent."""

from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.table.batch import Kind
from infosift.table.schema import MOST_CLASSES, NEARLY_ALL

WINDOWS = 32
_LEAST_WINDOW = 12
_LEAST_RUN = 4
_MOST_KEYS = 3
_SEARCHED = 200
_TICKS = 500
_YEARS = 1500, 2100
_LEAST_TIME = 600_000_000
"""1989, in seconds."""
_REGULAR = 0.6
"""The share of a clock's steps that are alike. Working days leave out weekends and holidays."""
WHOLE = np.zeros(1, np.int64)
"""The start of one stretch of all rows."""


class Stretches(NamedTuple):
    """Runs of the sampled rows that sort near each other."""

    starts: np.ndarray
    sloping: bool
    """The order means something inside them too, so a column may rise or fall along one."""
    key: np.ndarray | None = None
    """The scores of the column that it then follows, if not the row's number."""


def windows(rows: int, within: np.ndarray = WHOLE, most: int = WINDOWS) -> Stretches:
    """Of about equal length, and none across the start of a given stretch."""
    sizes = np.diff(within, append=rows)
    parts = np.maximum(sizes * min(most, rows // _LEAST_WINDOW) // rows, 1)
    places = np.arange(parts.sum()) - np.repeat(parts.cumsum() - parts, parts)
    return Stretches(within.repeat(parts) + places * sizes.repeat(parts) // parts.repeat(parts), sloping=True)


def sorting_of(excerpt: Excerpt) -> Stretches | None:
    """The rows with equal sort keys, or None if no column but a clock runs with the rows.

    Each key cuts the stretches of the one before it, until one hardly repeats, and so ends the search.
    """
    columns = _searched(excerpt)
    if not len(columns):
        return None
    values, ordered, starts = excerpt.values(columns), excerpt.schema.ordered[columns], WHOLE
    for depth in range(_MOST_KEYS):
        keys = np.flatnonzero(are_sorted(values, ordered, starts))[:WINDOWS]
        cuts = _cut_by(values[keys], starts)
        hardly_repeat = [len(cut) * _LEAST_RUN * (1 + depth) > values.shape[1] for cut in cuts]
        if any(hardly_repeat):
            return _along(excerpt, columns[keys[hardly_repeat]], starts)
        finest = max(cuts, key=len, default=starts)
        if len(finest) == len(starts):
            break
        starts = finest
    return Stretches(starts, sloping=False) if len(starts) > 1 else None


def _cut_by(keys: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    """For each key, the starts of the stretches once they are also cut where it changes."""
    begins = np.insert(_changes(keys), 0, True, axis=1)
    begins[:, starts] = True
    return list(map(np.flatnonzero, begins))


def _along(excerpt: Excerpt, keys: np.ndarray, starts: np.ndarray) -> Stretches | None:
    """Keys that hardly repeat account for the order inside the stretches, unless one is a clock.

    A clock makes a series of the whole table, or a panel of many stretches. A few stay as they are.
    """
    are_clocks = np.array(list(map(partial(_is_clock, excerpt), keys, excerpt.values(keys))))
    if are_clocks.any() and not 1 < len(starts) <= MOST_CLASSES:
        return None
    measures = keys[~are_clocks]
    key = excerpt.scores(measures[:1])[0] if len(measures) else None
    return windows(len(excerpt.neighbours) + 1, starts)._replace(key=key)


def has_clock(excerpt: Excerpt) -> bool:
    """Whether a column says that the rows are in order of time. Counting up does so only in years."""
    schema, columns = excerpt.schema, _searched(excerpt)
    columns = columns[schema.ordered[columns] & ~schema.constant[columns]]
    if not len(columns):
        return False
    values = excerpt.values(columns)
    counts_up = schema.are(Kind.NUMERIC, columns) & (
        (values[:, 1] == values[:, 0] + 1) | (values[:, 1] == values[:, 0] - 1)
    )
    years = (values[:, 0] > _YEARS[0]) & (values[:, 0] < _YEARS[1])
    running = np.flatnonzero(are_sorted(values, schema.ordered[columns], WHOLE) & (years | ~counts_up))
    return any(_is_clock(excerpt, columns[each], values[each]) for each in running)


def _searched(excerpt: Excerpt) -> np.ndarray:
    schema = excerpt.schema
    columns = np.union1d(np.arange(min(len(schema.names), _SEARCHED)), [excerpt.rows.target or 0])
    return columns[schema.ordered[columns] | ~schema.identifier[columns]]


def are_sorted(values: np.ndarray, ordered: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Within each stretch, numbers run one way with the missing ones together, and each label is one run."""
    inside = np.ones(values.shape[1] - 1, bool)
    inside[starts[1:] - 1] = False
    before, after = values[:, :-1], values[:, 1:]
    rises, falls = ((each & inside).any(axis=1) for each in (after > before, after < before))
    gaps = np.count_nonzero((np.isnan(before) != np.isnan(after)) & inside, axis=1)
    found = ~(rises & falls) & (gaps <= 2 * len(starts))
    stretch = np.append(0, np.cumsum(~inside))
    for column in np.flatnonzero(~found & ~ordered) if len(starts) > 1 else ():
        firsts = np.append(True, _changes(values[column]) | ~inside)
        runs = stretch[firsts] * len(stretch) + np.nan_to_num(values[column, firsts], nan=-0.5)
        found[column] = len(np.unique(runs)) == len(runs)
    return found


def _changes(values: np.ndarray) -> np.ndarray:
    return differ(values[..., :-1], values[..., 1:])


def differ(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Two missing values do not."""
    return (before != after) & ((before == before) | (after == after))


def _is_clock(excerpt: Excerpt, column: int, values: np.ndarray) -> bool:
    """A date, or numbers that do not repeat, and are Unix times or go in regular steps."""
    if excerpt.schema.kinds[column] != Kind.NUMERIC:
        return excerpt.schema.kinds[column] == Kind.DATE
    values = values[:_TICKS]
    steps = np.abs(np.diff(np.where(np.isinf(values), np.nan, values))[excerpt.neighbours[: _TICKS - 1]])
    moving = steps[steps > 0]
    if len(moving) <= NEARLY_ALL * len(steps):
        return False
    large_and_whole = (moving == np.floor(moving)).all() and np.nanmin(values) >= _LEAST_TIME
    return bool(large_and_whole or np.mean(np.abs(moving / np.median(moving) - 1) < 0.05) >= _REGULAR)
