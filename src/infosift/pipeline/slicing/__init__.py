"""From `by=` and `every=` to the slices' labels, and to the slice of each row."""

from __future__ import annotations

import datetime
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from infosift.errors import InputError
from infosift.phrases import MISSING
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.slicing.order import in_natural_order
from infosift.sources import labels
from infosift.sources.buffers import filled, strings, to_arrow
from infosift.table.batch import Batch, Kind, Labels, Worded
from infosift.table.calendar import PERIODS
from infosift.table.cells import stored_numbers
from infosift.table.rows import column_of

MOST_SLICES = 5_000
"""Days for 13 years. Each slice's result is held in memory."""
_CONTENTS = {
    Kind.NUMERIC: "numbers",
    Kind.BOOLEAN: "booleans",
    Kind.CATEGORICAL: "labels",
    Kind.DATE: "times",
}


class _Counted(NamedTuple):
    """Of one partition, by label."""

    rows: Counter[str]
    places: dict[str, int]
    """In the order that the source states, if it does."""


class _Labeller(NamedTuple):
    position: int
    name: str
    kind: Kind
    every: str | None

    def __call__(self, batch: Batch) -> Labels:
        cells = column_of(batch, self.position)
        if self.every and (isinstance(cells, Labels) or stored_numbers(cells).dtype.kind != "M"):
            raise InputError(
                f'"{self.name}" holds {_CONTENTS[self.kind]}, but every= needs dates, such as 2026-03-31. '
                "Leave it out to get a slice for each value."
            )
        if isinstance(cells, Labels):
            return cells
        values = stored_numbers(cells)
        found = _periods(values, self.every) if self.every else _values(values)
        return labels.either(found, cells.words) if isinstance(cells, Worded) else found

    def counted(self, batch: Batch) -> _Counted:
        found = self(batch)
        rows = np.bincount(found.indexes + 1, minlength=len(found.levels) + 1)
        used = np.flatnonzero(rows[1:])
        self.check_count(len(used))
        names = found.levels.take(to_arrow(used)).to_pylist()
        counts = Counter(dict(zip(names, rows[used + 1].tolist(), strict=True)))
        places = dict(zip(names, used.tolist(), strict=True)) if found.in_order else {}
        return _Counted(counts + Counter({MISSING: int(rows[0])}), places)

    def check_count(self, slices: int) -> None:
        if slices > MOST_SLICES:
            raise self.too_fine(f"more than {MOST_SLICES:,} slices, which is the limit")

    def too_fine(self, found: str) -> InputError:
        remedy = "Choose a column with fewer values."
        if self.kind == Kind.DATE and self.every != "year":
            remedy = (
                "Choose a longer period with every=." if self.every else 'Add a period, as in every="month".'
            )
        return InputError(f'"{self.name}" would give {found}. {remedy}')


@dataclass(frozen=True)
class Slicing:
    by: str
    every: str | None
    labels: tuple[str, ...]
    """In their natural order, and then one for the rows that have no value. Each has some rows."""
    sizes: np.ndarray
    """The rows, as partitions x slices."""
    numbers: SliceNumbers


class SliceNumbers(NamedTuple):
    """A step that gives each row of a batch the place of its slice, as int32."""

    labeller: _Labeller
    labels: tuple[str, ...]

    def __call__(self, batch: Batch) -> np.ndarray:
        import pyarrow.compute as pc

        found = self.labeller(batch)
        places = pc.index_in(found.levels, value_set=strings(self.labels))
        return labels.looked_up(filled(places, np.int32, -1), found.indexes, len(self.labels) - 1)


def find_slicing(dataset: Dataset) -> Slicing:
    """One pass, over a dataset that has the role "by"."""
    table, position, every = dataset.table, dataset.roles["by"], dataset.every
    labeller = _Labeller(position, table.names[position], table.kinds[position], every)
    counted = table.batches.collect(labeller.counted, "Slicing")
    seen = {label for each in counted for label in each.rows}
    labeller.check_count(len(seen))
    if seen == {MISSING}:
        raise InputError(f'"{labeller.name}" is missing in every row. Choose another column for by=.')
    if len(seen) > max(table.rows / 2, 1) and "counts" not in dataset.roles:
        raise labeller.too_fine(f"{len(seen):,} slices from only {table.rows:,} rows")
    if not every and labeller.kind == Kind.DATE and _are_months(seen - {MISSING}):
        return find_slicing(replace(dataset, every="month"))
    stated = {label: place for each in counted for label, place in each.places.items()}
    in_order = sorted if every else in_natural_order  # the labels of periods sort as text
    present = sorted(in_order(seen - {MISSING}), key=lambda label: stated.get(label, 0))
    ordered = (*present, *(seen & {MISSING}))
    sizes = np.array([[each.rows[label] for label in ordered] for each in counted])
    return Slicing(labeller.name, every, ordered, sizes, SliceNumbers(labeller, ordered))


def _are_months(days: set[str]) -> bool:
    """A column of months, such as 2026-03, is read as their first days."""
    return all(re.fullmatch(r"\d{4}-\d\d-01", day) for day in days)


def _values(values: np.ndarray) -> Labels:
    """A time of day or a duration is spelled as a clock shows it."""
    if values.dtype.kind != "m":
        return labels.from_numbers(values)
    ticks = labels.from_numbers(values.astype("m8[us]").view(np.int64))
    times = (datetime.timedelta(microseconds=int(each)) for each in ticks.levels.to_pylist())
    return Labels(ticks.indexes, strings(map(str, times)))


def _periods(dates: np.ndarray, every: str) -> Labels:
    days = labels.from_numbers(dates.astype("M8[D]"))
    distinct: Any = np.array(days.levels.to_pylist(), "M8[D]")
    within = distinct.clip(np.datetime64(datetime.date.min), np.datetime64(datetime.date.max))
    return labels.respelled(days.indexes, strings(map(PERIODS[every], within.tolist())))
