"""Two samples of the same columns, as counts over shared levels or as points in one space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from infosift.engines import Engine, running
from infosift.errors import InputError, check_whole
from infosift.estimate.observations import (
    Column,
    all_observed,
    as_points,
    is_continuous,
    is_discrete,
    joint_codes,
    subject,
)
from infosift.estimators.binned import groups_of
from infosift.estimators.divergence import Counts, tested
from infosift.lazy import lazy
from infosift.pipeline.alignment import align
from infosift.pipeline.coding import MOST_BINS
from infosift.pipeline.two_samples import tally
from infosift.sources import Table
from infosift.sources.names import listed, numbered
from infosift.table.batch import Batch, Kind, Labels, Worded
from infosift.table.cells import missing_rows, stored_numbers
from infosift.table.codebook import Resolution
from infosift.table.rows import joined

_ROWS_PER_CELL = 10
_FEWEST_POINTS = 20


@dataclass(frozen=True)
class Samples:
    sides: tuple[list[Column], list[Column]]
    """The columns of x and of y, in the same order and of the same types."""

    @staticmethod
    def of(x: Any, y: Any) -> Samples:
        first, second = all_observed(x=x, y=y)
        second = _in_order_of(first, second)
        for one, other in zip(first, second, strict=True):
            _check_alike(one, other, first)
        if list(map(_type_of, first)) == list(map(_type_of, second)):
            return Samples((first, second))
        with running() as engine:
            aligned = align(_table(first, engine), _table(second, engine), np.arange(len(first)))
            blocks = [table.batches.collect(_blocks_of, "Reading")[0] for table in aligned.tables]
        first, second = (
            [
                Column(like.name, column_type.kind, block)
                for like, column_type, block in zip(first, aligned.column_types, own, strict=True)
            ]
            for own in blocks
        )
        return Samples((first, second))

    @property
    def rows(self) -> tuple[int, int]:
        return self.sides[0][0].rows, self.sides[1][0].rows

    @lazy
    def pooled(self) -> list[Column]:
        return [x._replace(block=joined([x.block, y.block])) for x, y in zip(*self.sides, strict=True)]

    def fill_a_space(self) -> bool:
        """Whether there are several columns, each of them complete and of numbers with many values."""
        several = len(self.sides[0]) > 1 and min(self.rows) >= _FEWEST_POINTS
        return several and all(_is_complete(each) and not is_discrete(each) for each in self.pooled)

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The complete rows of each."""
        x, y = (
            as_points(argument, side, 'Use method="auto".')
            for argument, side in zip("xy", self.sides, strict=True)
        )
        x, y = x[~np.isnan(x).any(axis=1)], y[~np.isnan(y).any(axis=1)]
        if not len(x) or not len(y):
            raise InputError(f'Every row of {"y" if len(x) else "x"} has a missing value. Use method="auto".')
        return x, y

    def counts(self, method: str, bins: int | None) -> Counts:
        """One column is counted just as `compare` counts it. Several count as the combinations that occur."""
        check_whole("bins", bins, 2, MOST_BINS)
        (first, *more), (n, m) = self.sides[0], self.rows
        if not more and isinstance(first.block, Labels):
            return Counts.of_labels(*_label_counts(*(side[0].block for side in self.sides)))
        if not more and method == "auto" and first.kind.ordered:
            with running() as engine:
                found = tally(*(_table(side, engine) for side in self.sides), bins=bins)
            return tested(found.counts)[1]

        def needs_bins(column: Column) -> bool:
            if bins:
                return column.kind.ordered
            return is_continuous(column) if method == "plugin" else not is_discrete(column)

        cut = list(filter(needs_bins, self.pooled))
        kept = [each for each in self.pooled if not any(each is other for other in cut)]
        if cut and bins is None and method == "plugin":
            bins = Resolution.choose(n + m, bins=None, adaptive=False).bins
        elif cut and bins is None:
            cells = min(n, m) / _ROWS_PER_CELL / (joint_codes(kept).max() + 1 if kept else 1)
            bins = int(np.clip(cells ** (1 / len(cut)), 2, MOST_BINS))
        codes = joint_codes(kept + [_binned(each, bins or 0) for each in cut])
        return Counts.of_labels(
            *(np.bincount(side, minlength=codes.max() + 1) for side in np.split(codes, [n]))
        )


def _in_order_of(x: list[Column], y: list[Column]) -> list[Column]:
    """Columns match by name, unless there is only one, or a side has no names."""
    first, second = ([column.name for column in side] for side in (x, y))
    if len(x) != len(y):
        raise InputError(f"x has {len(x):,} columns and y has {len(y):,}. Give the same columns in both.")
    if len(x) == 1 or list(numbered(len(x))) in (first, second):
        return y
    if set(first) != set(second):
        raise InputError(
            f"x has the columns {listed(first)}, but y has {listed(second)}. Give the same in both."
        )
    return list(map(dict(zip(second, y, strict=True)).__getitem__, first))


def _check_alike(one: Column, other: Column, columns: list[Column]) -> None:
    comparable = one.kind == other.kind or {one.kind, other.kind} == {Kind.BOOLEAN, Kind.NUMERIC}
    if not comparable and not missing_rows(one.block).all() and not missing_rows(other.block).all():
        raise InputError(
            f"{subject('x', columns, one)} is {one.kind}, but in y it is {other.kind}. Give both one type."
        )


def _type_of(column: Column) -> tuple[Any, ...]:
    block = column.block
    return column.kind, type(block), None if isinstance(block, Labels) else str(stored_numbers(block).dtype)


def _table(columns: list[Column], engine: Engine) -> Table:
    batch = Batch(columns[0].rows, tuple(column.block for column in columns))
    names, kinds = [column.name for column in columns], [column.kind for column in columns]
    return Table(names, kinds, engine.spread([batch]), [batch.rows])


def _blocks_of(batch: Batch) -> tuple[Any, ...]:
    return batch.blocks


def _is_complete(column: Column) -> bool:
    block = column.block
    return isinstance(block, np.ndarray) and bool(np.isfinite(block).all()) and not missing_rows(block).any()


def _label_counts(x: Any, y: Any) -> np.ndarray:
    """Of each sample, for the labels that occur. Only the levels are matched, and not the rows."""
    shared: Any = joined([Labels(np.arange(-1, len(side.levels)), side.levels) for side in (x, y)])
    counts = np.zeros((2, len(shared.levels) + 1), np.int64)
    for own, side, places in zip(counts, (x, y), np.split(shared.indexes, [len(x.levels) + 1]), strict=True):
        own[places + 1] = np.bincount(side.indexes + 1, minlength=len(places))
    return counts[:, counts.any(axis=0)]


def _binned(column: Column, bins: int) -> Column:
    """By rank. Missing values and stray words keep levels of their own."""
    block: Any = column.block
    numbers = getattr(block, "numbers", block)
    present, codes = ~missing_rows(numbers), np.full(numbers.shape, -1)
    _, places, counts = np.unique(numbers[present, 0], return_inverse=True, return_counts=True)
    if len(counts):
        codes[present, 0] = groups_of(counts, len(counts), bins)[places]
    return column._replace(block=Worded(codes, block.words) if isinstance(block, Worded) else codes)
