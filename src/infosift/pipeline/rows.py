"""How much each row counts: as often as `counts=` says, and not at all without a target."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from infosift.engines import Parts
from infosift.errors import InputError
from infosift.sources.source import Table
from infosift.table.batch import Batch
from infosift.table.cells import check_total, missing_rows, row_counts
from infosift.table.rows import column_of, take_rows
from infosift.table.survey import Draw, Survey, Weighted, draws, merge, survey

_SMALL_FILE = 2_000_000
"""Cells."""


class _Gap(Exception):
    """A row has no target. The pass starts again, leaving such rows out."""


@dataclass(frozen=True)
class Rows:
    parts: Parts[Weighted]
    sizes: list[int]
    """The rows that count in each partition, as if repeated."""
    notices: tuple[str, ...] = ()
    surveys: list[Survey] | None = None
    """If the pass that checked the rows could survey them too."""
    unhurried: bool = False
    """A small file. The fastest kernels would save little of its time, and take seconds to compile."""


def rows_that_count(table: Table, *, target: int | None = None, counts: int | None = None) -> Rows:
    small = len(table.sizes) == 1 and table.rows * len(table.names) <= _SMALL_FILE
    return replace(_weigh(table, target, counts), unhurried=small and table.reading is not None)


def _weigh(table: Table, target: int | None, counts: int | None) -> Rows:
    if target is None and counts is None:
        return Rows(table.batches.map(Weighted), list(table.sizes))
    if target is not None and counts is None and len(table.sizes) > 1:
        # Reading is most of a pass, and most targets have no gap, so check and survey at once.
        hopeful = table.batches.zip(partial(_survey_unless_gaps, target), draws(list(table.sizes)))
        with suppress(_Gap):
            surveys = hopeful.fold(list, merge, "Surveying")
            return Rows(table.batches.map(Weighted), list(table.sizes), surveys=surveys)
    roles: dict[str, Any] = {
        "target": target,
        "counts": counts,
        "name": "" if counts is None else table.names[counts],
    }
    sizes, left_out = zip(*table.batches.collect(partial(_totals, **roles), "Checking"), strict=True)
    if target is not None and sum(left_out) and not sum(sizes):
        raise InputError(f'No row is left: "{table.names[target]}" is missing in every row.')
    check_total(sum(sizes))
    if counts is None and not sum(left_out):
        return Rows(table.batches.map(Weighted), list(sizes))
    notices: tuple[str, ...] = ()
    if target is not None and (rows := sum(left_out)):
        notices = (f'Left out {rows:,} row{"s" * (rows > 1)} where "{table.names[target]}" is missing.',)
    return Rows(table.batches.map(partial(_rows_that_count, **roles)), list(sizes), notices)


def _survey_unless_gaps(target: int, batch: Batch, draw: Draw) -> list[Survey]:
    if missing_rows(column_of(batch, target)).any():
        raise _Gap
    return survey(Weighted(batch), draw)


def _totals(batch: Batch, target: int | None, counts: int | None, name: str) -> tuple[int, int]:
    """The rows that count, and those without a target."""
    absent = np.zeros(batch.rows, bool) if target is None else missing_rows(column_of(batch, target))
    if counts is None:
        left_out = int(np.count_nonzero(absent))
        return batch.rows - left_out, left_out
    weights = row_counts(column_of(batch, counts), name)
    return int(weights.sum(where=~absent, dtype=float)), int(weights.sum(where=absent, dtype=float))


def _rows_that_count(batch: Batch, target: int | None, counts: int | None, name: str) -> Weighted:
    weights = None if counts is None else row_counts(column_of(batch, counts), name)
    wanted = np.ones(batch.rows, bool) if weights is None else weights > 0
    if target is not None:
        wanted &= ~missing_rows(column_of(batch, target))
    if wanted.all():
        return Weighted(batch, weights)
    rows = np.flatnonzero(wanted)
    blocks = tuple(take_rows(block, rows) for block in batch.blocks)
    return Weighted(Batch(len(rows), blocks), None if weights is None else weights[rows])
