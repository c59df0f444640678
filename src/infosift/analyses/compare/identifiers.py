"""Columns that say which row this is, or when it was written. Between two tables they differ by design.

Scattered IDs look just like a measurement that moved, so there only the name can tell.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import numpy as np

from infosift.pipeline.alignment import Aligned
from infosift.pipeline.two_samples import Tally
from infosift.table.batch import is_missing
from infosift.table.bins import Bins

ID, TIMESTAMP = "an ID", "a timestamp: the tables cover different periods"

_THING = "(user|customer|client|account|order|invoice|ticket|item|product|session|record|row|serial)"
_ID_NAME = re.compile(
    rf"^id\b|\b(id|key|[gu]?uid|pid|{_THING} ?(id|number|num|no|nr|index))$|^(index|idx|row|order)$"
    r"|^unnamed\b"
)
_TIME_NAME = re.compile(r"\b((unix|date)?time(stamp)?|date|epoch|ts|at|created|updated)\b")
_UNIX_YEARS = (6e8, 2.5e9)
"""1989 to 2049, in seconds."""
_NEARLY_ALL = 0.95
_FEWEST_LABELS = 5
_FEWEST_SERIALS = 8
_STRAGGLERS = 0.01
"""The share of either period that may reach into the other."""


def identifiers(tally: Tally, aligned: Aligned, numeric: Collection[int]) -> Iterator[tuple[int, str]]:
    """Each such column's position, and what it is. One that the user declared `numeric` is neither."""
    yield from ((column, ID) for column in np.flatnonzero(_labels_hardly_repeat(tally)).tolist())
    dates = [
        column_type.dtype is not None and column_type.dtype.kind == "M"
        for column_type in aligned.column_types
    ]
    wanted = np.repeat(dates, np.diff(tally.firsts)) | _may_be_serial(tally)
    wanted[list(numeric)] = False
    for block, columns, *samples in tally.samples(wanted):
        for at, column in enumerate(columns.tolist()):
            current, reference = (np.sort(side[~is_missing(side[:, at]), at]) for side in samples)
            if not len(reference) or not len(current):
                continue
            name = _words(aligned.tables[0].names[column])
            if dates[block] or (_TIME_NAME.search(name) and _are_unix_times(reference, current)):
                if _is_clock(reference, current):
                    yield column, TIMESTAMP
            elif _is_serial(reference, current, name, tally.counts.rows[::-1]):
                yield column, ID


def _labels_hardly_repeat(tally: Tally) -> np.ndarray:
    """Within each side, since both may list the same people. A pool of rare labels has one for each row."""
    counts, layout = tally.counts, tally.codebook.layout
    absent, pool = counts.starts[:-1] + layout.missing, counts.starts[1:] - 1
    rows, labels = [], []
    for side, total in zip((counts.x, counts.y), counts.rows, strict=True):
        pooled = np.maximum(side[pool] - 1, 0) * tally.codebook.pooled
        rows.append(total - side[absent])
        labels.append(counts.by_column(side > 0) - (side[absent] > 0) + pooled)
    unique = np.all(labels >= _NEARLY_ALL * np.array(rows), axis=0)
    return unique & (np.max(labels, axis=0) >= _FEWEST_LABELS) & (layout.ordered == 0)


def _may_be_serial(tally: Tally) -> np.ndarray:
    """A cheap screen for wide blocks: many distinct values, of which the least is whole."""
    screened = np.zeros(tally.firsts[-1], bool)
    for first, coder, *surveys in zip(tally.firsts, tally.codebook.coders, *tally.surveys, strict=False):
        if isinstance(coder, Bins) and hasattr(surveys[0], "samples"):
            least = coder.edges[coder.starts[:-1]]
            drawn = max(sum(map(len, found.samples)) for found in surveys)
            screened[first : first + len(least)] = (least == np.floor(least)) & (coder.distinct >= drawn / 2)
    return screened


def _words(name: str) -> str:
    """
    >>> _words("PassengerId"), _words("order_no."), _words("Unnamed: 0")
    ('passenger id', 'order no', 'unnamed 0')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _are_unix_times(*sides: np.ndarray) -> bool:
    ends = np.array([side[[0, -1]] for side in sides], float)
    return any(
        _UNIX_YEARS[0] <= ends.min() / unit <= ends.max() / unit <= _UNIX_YEARS[1]
        for unit in (1, 1e3, 1e6, 1e9)
    )


def _is_clock(reference: np.ndarray, current: np.ndarray) -> bool:
    """The periods follow one another. But dates that all fell back to one earlier moment are a fault."""
    (start, end), (new_start, new_end) = (
        side[[int(_STRAGGLERS * len(side)), -1 - int(_STRAGGLERS * len(side))]]
        for side in (reference, current)
    )
    return bool((start < new_end and end <= new_start) or new_start < new_end <= start)


def _is_serial(reference: np.ndarray, current: np.ndarray, name: str, rows: tuple[int, ...]) -> bool:
    """Whole numbers that hardly repeat, and are either named as an ID or count on from the other table's."""
    sides = reference, current
    if max(map(len, sides)) < _FEWEST_SERIALS or not all(map(_are_unique_wholes, sides)):
        return False
    if _ID_NAME.search(name):
        return True
    gap = max(side[0].item() for side in sides) - min(side[-1].item() for side in sides)
    return gap <= max(1, 0.1 * max(map(_span, sides))) and any(map(_is_counter, sides, rows))


def _are_unique_wholes(values: np.ndarray) -> bool:
    unique = 1 + np.count_nonzero(values[1:] > values[:-1]) >= _NEARLY_ALL * len(values)
    return bool(unique and np.isfinite(values).all() and (values == np.floor(values)).all())


def _is_counter(values: np.ndarray, rows: int) -> bool:
    """About one number for each row, or too dense to have avoided repeats by luck.

    Among m draws from a range of R whole numbers, none repeats with probability at most exp(-m^2 / 2R).
    """
    count, span = len(values), _span(values)
    crowded = abs(span - rows) <= 0.1 * rows or count**2 >= 24 * span
    return count >= _FEWEST_SERIALS and crowded and bool((values[1:] > values[:-1]).all())


def _span(values: np.ndarray) -> float:
    return float(values[-1].item() - values[0].item() + 1)
