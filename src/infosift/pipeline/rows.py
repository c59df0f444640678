"""How much each row counts: as often as `counts=` says, by its weight, and not at all without a target."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.engines import Parts, PassEnded
from infosift.errors import InputError
from infosift.phrases import counted
from infosift.pipeline.weights import Weighting, checked_weights, find_weighting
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
    stored: list[int]
    """And without the repeats."""
    target: int | None = None
    """A column that none of them lacks."""
    notices: tuple[str, ...] = ()
    surveys: list[Survey] | None = None
    """If the pass that checked the rows could survey them too."""
    weighting: Weighting | None = None
    without_target: int = 0

    def whole_columns(self, positions: Sequence[int]) -> list[Cells]:
        """Each in one piece, with its rows repeated as often as they count."""
        pieces = self.parts.collect(partial(_repeated, positions), "Reading")
        return list(map(joined, zip(*pieces, strict=True)))


class _Gap(PassEnded):
    """A row has no target. The pass starts again, leaving such rows out."""


class _Totals(NamedTuple):
    kept: int
    stored: int
    without_target: int


class _Roles(NamedTuple):
    target: int | None
    counts: int | None
    weights: int | None
    names: Sequence[str]

    def repeats(self, batch: Batch) -> np.ndarray | None:
        if self.counts is None:
            return None
        return row_counts(column_of(batch, self.counts), self.names[self.counts])

    def lack_target(self, batch: Batch) -> np.ndarray:
        if self.target is None:
            return np.zeros(batch.rows, bool)
        return missing_rows(column_of(batch, self.target))

    def wanted(self, batch: Batch, absent: np.ndarray, repeats: np.ndarray | None) -> np.ndarray:
        wanted = ~absent if repeats is None else ~absent & (repeats > 0)
        if self.weights is not None:
            wanted &= checked_weights(batch, self.weights, self.names[self.weights], where=wanted) > 0
        return wanted

    def totals(self, batch: Batch) -> _Totals:
        absent, repeats = self.lack_target(batch), self.repeats(batch)
        wanted = self.wanted(batch, absent, repeats)
        stored = int(np.count_nonzero(wanted))
        if repeats is None:
            return _Totals(stored, stored, int(np.count_nonzero(absent)))
        kept, left_out = (int(repeats.sum(where=rows, dtype=float)) for rows in (wanted, absent))
        return _Totals(kept, stored, left_out)

    def rows_that_count(self, batch: Batch) -> Weighted:
        repeats = self.repeats(batch)
        wanted = self.wanted(batch, self.lack_target(batch), repeats)
        if wanted.all():
            return Weighted(batch, repeats)
        rows = np.flatnonzero(wanted)
        blocks = tuple(take_rows(block, rows) for block in batch.blocks)
        return Weighted(Batch(len(rows), blocks), None if repeats is None else repeats[rows])


def rows_that_count(
    table: Table, *, target: int | None = None, counts: int | None = None, weights: int | None = None
) -> UsedRows:
    every = UsedRows(table, table.batches.map(Weighted), list(table.sizes), list(table.sizes), target)
    if target is None and counts is None and weights is None:
        return every
    if target is not None and counts is None and weights is None and len(table.sizes) > 1:
        # Reading is most of a pass, and most targets have no gap, so check and survey at once.
        hopeful = table.batches.zip(partial(_survey_unless_gaps, target), draws(list(table.sizes)))
        with suppress(_Gap):
            surveys = hopeful.fold(list, merge, "Surveying")
            return replace(every, surveys=surveys)

    roles = _Roles(target, counts, weights, table.names)
    totals = table.batches.collect(roles.totals, "Checking")
    sizes, left_out = [each.kept for each in totals], sum(each.without_target for each in totals)
    notices: tuple[str, ...] = ()
    if target is not None and left_out:
        if not sum(sizes):
            raise InputError(f'No row is left: "{table.names[target]}" is missing in every row.')
        notices = (f'Left out {counted(left_out, "row")} where "{table.names[target]}" is missing.',)
    if weights is not None and not sum(sizes):
        raise InputError(f'No row is left: the weight in "{table.names[weights]}" is zero in every row.')
    check_total(sum(sizes))
    stored = [each.stored for each in totals]
    parts = (
        every.parts if counts is None and stored == every.stored else table.batches.map(roles.rows_that_count)
    )
    weighting = None if weights is None else find_weighting(parts, sum(sizes), weights, table.names[weights])
    return UsedRows(
        table, parts, sizes, stored, target, notices, weighting=weighting, without_target=left_out
    )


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
