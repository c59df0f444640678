"""A table as codes in its partitions, and the passes that count them."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from infosift.engines import Parts
from infosift.lazy import lazy
from infosift.pipeline.dependence import Dependence
from infosift.table.blocks import ranges
from infosift.table.codebook import CodeLayout
from infosift.table.codes import Codes, recode
from infosift.table.counting import PASS_CELLS, count, count_pairs, plan
from infosift.table.counts import Tables
from infosift.table.key import Key
from infosift.table.merging import merge_bins
from infosift.table.planes import with_planes, worth_packing
from infosift.table.survey import Draw, draws


@dataclass(frozen=True)
class CodeTable:
    codes: Parts[Codes]
    layout: CodeLayout
    sizes: list[int]
    """The rows in each partition, as if weighted rows were repeated."""
    is_kept: bool = False
    dependence: Dependence | None = None
    unit: float | None = None
    """With sampling weights, the sizes and counts are in steps, of which so many are one row's worth."""

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    @property
    def effective_rows(self) -> int:
        """How many rows there are to fill a table with."""
        return round(self.rows / (self.unit or 1))

    @property
    def group_key(self) -> int | None:
        """The column that says which rows belong together, if there is one."""
        return self.dependence.key if self.dependence else None

    def kept(self) -> CodeTable:
        """For more than one pass."""
        return self if self.is_kept else replace(self, codes=self.codes.keep(spill=True), is_kept=True)

    def packed(self, passes: float, beside: int = 1) -> CodeTable:
        """With bit planes for the columns that will repay them, and otherwise the same table.

        Each is to be counted so many times, against keys of a column like itself `beside` so many levels.
        """
        levels = self.layout.levels
        columns = np.flatnonzero(worth_packing(levels, levels * beside, passes, self.rows))
        if self.unit or not len(columns):
            return self
        step = partial(with_planes, columns=columns, levels=levels[columns])
        packed = replace(self, codes=self.codes.map(step), is_kept=False).kept()
        if packed.codes.is_at_hand:  # made now, and not by each of the passes that may run side by side
            packed.codes.collect(type, "Counting")
        return packed

    def trimmed(self, margins: np.ndarray) -> CodeTable:
        """Without each column's last level where it is unused, as the one for missing values often is."""
        unused = margins[self.layout.starts[1:] - 1] == 0
        return replace(self, layout=replace(self.layout, levels=self.layout.levels - unused))

    def picked(self, columns: np.ndarray) -> CodeTable:
        step = partial(Codes.picked, columns=columns)
        return replace(self, codes=self.codes.map(step), layout=self.layout.picked(columns))

    def recoded(self, lookups: np.ndarray, layout: CodeLayout) -> CodeTable:
        """With each column's codes mapped through its own lookup. The lookups lie end to end."""
        step = partial(
            recode,
            lookups=lookups.astype(np.int32),
            starts=self.layout.starts,
            levels=layout.levels,
        )
        return replace(self, codes=self.codes.map(step), layout=layout, is_kept=False).kept()

    def merged(self, margins: np.ndarray, bins: np.ndarray) -> CodeTable:
        """With the bins that may merge in about this many groups, for each column."""
        old = self.layout
        groups, levels = merge_bins(margins, old.levels, old.mergeable, bins)
        lost = old.levels - levels
        return self.recoded(
            groups, CodeLayout(levels, old.missing - lost, old.ordered - lost, old.mergeable - lost)
        )

    def whole_columns(self) -> list[np.ndarray]:
        """Each column's codes in one piece."""
        return list(map(np.concatenate, zip(*self.codes.collect(_columns_in, "Coding"), strict=True)))

    def sample(self, columns: np.ndarray, target: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Some rows, drawn by weight: the codes of columns of at most 256 levels, and the target's."""
        drawn = self.codes.zip(partial(_drawn, columns, target), draws(self.sizes, rows, run=1))
        codes, outcomes = zip(*drawn.collect(tuple, "Sampling"), strict=True)
        return np.hstack(codes), np.hstack(outcomes)

    def key(self, *columns: int) -> Key:
        key = Key()
        for column in columns:
            key = key.then(column, self.layout.levels[column])
        return key

    def tables(self, columns: np.ndarray, key: Key, *, dense: bool = False) -> Iterator[Tables]:
        """Each column's joint counts with the key, in as few passes as memory allows, and in any order.

        With `dense`, a table is hashed only if it is too large, and not for being mostly empty.
        """
        if not len(columns):
            return
        jobs = list(
            plan(columns, self.layout.levels[columns], key, PASS_CELLS if dense else self.effective_rows)
        )
        codes = self.kept().codes if len(jobs) > 1 else self.codes
        for job in jobs:
            yield codes.fold(partial(count, job=job), operator.add, "Counting")

    def pair_tables(self, keys: np.ndarray, columns: np.ndarray) -> Iterator[tuple[np.ndarray, Tables]]:
        """Like `tables`, where each column has another for its key. Also yields the keys of the tables.

        All keys have the same number of levels, equal ones lie together, and no pair comes twice.
        """
        levels = self.layout.levels
        for job in plan(
            np.arange(len(columns)), levels[columns], Key(int(levels[keys[0]])), self.effective_rows
        ):
            own = keys[job.columns]
            step = partial(count_pairs, job=replace(job, columns=columns[job.columns]), keys=own)
            yield own, self.codes.fold(step, operator.add, "Counting")

    def margin(self, column: int) -> np.ndarray:
        if column not in self._margins:
            (own,) = self.tables(np.array([column]), Key())
            self._margins[column] = own.margins()
        return self._margins[column]

    @lazy
    def _margins(self) -> dict[int, np.ndarray]:
        return {}

    def margins(self) -> np.ndarray:
        """The counts of every column's own levels, end to end."""
        starts = self.layout.starts
        margins = np.empty(starts[-1], np.int64)
        for tables in self.tables(np.arange(len(starts) - 1), Key()):
            margins[ranges(starts[tables.columns], tables.levels)] = tables.margins()
        return margins


def _columns_in(codes: Codes) -> list[np.ndarray]:
    return list(map(codes.column, range(len(codes.stores))))


def _drawn(columns: np.ndarray, target: int, codes: Codes, draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    rows = draw.rows(codes.weights)
    return codes.take(columns, rows), codes.column(target)[rows]
