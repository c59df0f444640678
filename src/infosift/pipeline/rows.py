"""How much each row counts: as often as `counts=` says, and not at all without a target."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.engines import Parts
from infosift.errors import InputError
from infosift.phrases import counted
from infosift.sources.source import Table
from infosift.table.batch import Batch
from infosift.table.cells import Cells, check_total, missing_rows, row_counts
from infosift.table.rows import column_of, columns_of, joined, take_rows
from infosift.table.survey import Draw, Survey, Weighted, draws, merge, survey


@dataclass(frozen=True)
class UsedRows:
    """The rows of a table that count."""

    table: Table
    parts: Parts[Weighted]
    sizes: list[int]
    """How many each partition has, as if they were repeated."""
    target: int | None = None
    """A column that none of them lacks."""
    notices: tuple[str, ...] = ()
    surveys: list[Survey] | None = None
    """If the pass that checked the rows could survey them too."""

    def whole_columns(self, positions: Sequence[int]) -> list[Cells]:
        """Each in one piece, with its rows repeated as often as they count."""
        pieces = self.parts.collect(partial(_repeated, positions), "Reading")
        return list(map(joined, zip(*pieces, strict=True)))


class _Gap(Exception):
    """A row has no target. The pass starts again, leaving such rows out."""


class _Totals(NamedTuple):
    kept: int
    without_target: int


class _Roles(NamedTuple):
    target: int | None
    counts: int | None
    counts_name: str

    def weights(self, batch: Batch) -> np.ndarray | None:
        return None if self.counts is None else row_counts(column_of(batch, self.counts), self.counts_name)

    def lack_target(self, batch: Batch) -> np.ndarray:
        if self.target is None:
            return np.zeros(batch.rows, bool)
        return missing_rows(column_of(batch, self.target))

    def totals(self, batch: Batch) -> _Totals:
        absent, weights = self.lack_target(batch), self.weights(batch)
        if weights is None:
            left_out = int(np.count_nonzero(absent))
            return _Totals(batch.rows - left_out, left_out)
        return _Totals(*(int(weights.sum(where=rows, dtype=float)) for rows in (~absent, absent)))

    def rows_that_count(self, batch: Batch) -> Weighted:
        wanted, weights = ~self.lack_target(batch), self.weights(batch)
        if weights is not None:
            wanted &= weights > 0
        if wanted.all():
            return Weighted(batch, weights)
        rows = np.flatnonzero(wanted)
        blocks = tuple(take_rows(block, rows) for block in batch.blocks)
        return Weighted(Batch(len(rows), blocks), None if weights is None else weights[rows])


def rows_that_count(table: Table, *, target: int | None = None, counts: int | None = None) -> UsedRows:
    if target is None and counts is None:
        return UsedRows(table, table.batches.map(Weighted), list(table.sizes))
    if target is not None and counts is None and len(table.sizes) > 1:
        # Reading is most of a pass, and most targets have no gap, so check and survey at once.
        hopeful = table.batches.zip(partial(_survey_unless_gaps, target), draws(list(table.sizes)))
        with suppress(_Gap):
            surveys = hopeful.fold(list, merge, "Surveying")
            return UsedRows(table, table.batches.map(Weighted), list(table.sizes), target, surveys=surveys)

    roles = _Roles(target, counts, "" if counts is None else table.names[counts])
    totals = table.batches.collect(roles.totals, "Checking")
    sizes, left_out = [each.kept for each in totals], sum(each.without_target for each in totals)
    notices: tuple[str, ...] = ()
    if target is not None and left_out:
        if not sum(sizes):
            raise InputError(f'No row is left: "{table.names[target]}" is missing in every row.')
        notices = (f'Left out {counted(left_out, "row")} where "{table.names[target]}" is missing.',)
    check_total(sum(sizes))
    step = Weighted if counts is None and not left_out else roles.rows_that_count
    return UsedRows(table, table.batches.map(step), sizes, target, notices)


def _survey_unless_gaps(target: int, batch: Batch, draw: Draw) -> list[Survey]:
    if missing_rows(column_of(batch, target)).any():
        raise _Gap
    return survey(Weighted(batch), draw)


def _repeated(positions: Sequence[int], part: Weighted) -> list:
    columns = columns_of(part.batch, positions)
    if part.weights is None:
        return columns
    rows = np.repeat(np.arange(part.batch.rows), part.weights)
    return [take_rows(column, rows) for column in columns]
