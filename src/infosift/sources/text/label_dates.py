"""Dates that a frame or a typed file holds as text."""

from dataclasses import replace
from functools import partial
from operator import add
from typing import Any

from infosift.sources.labels import respelled
from infosift.sources.source import Request, Table
from infosift.sources.text.blocks import blocks_of
from infosift.sources.text.census import Census, census_of
from infosift.sources.text.dates import without_offsets
from infosift.sources.text.loading import parsed_labels
from infosift.sources.text.notices import notices_of
from infosift.sources.text.parsing import ParsedColumns
from infosift.sources.text.plans import Conventions, Plan, decide
from infosift.table.batch import Batch, Kind
from infosift.table.rows import column_of


def with_dates(table: Table, position: int, request: Request) -> Table:
    """With that column of labels as dates in local time, if a text file's would be.

    Whether days come first is decided once, from all the partitions.
    """
    census = table.batches.fold(partial(_census, position, request), add, "Reading")
    (plan,) = decide(census, {}, Conventions(request.decimal, request.day_first), set(), set())
    if plan.kind != Kind.DATE:
        return table
    return replace(
        table,
        kinds=[*table.kinds[:position], Kind.DATE, *table.kinds[position + 1 :]],
        batches=table.batches.map(partial(_dated, position, request, plan)).keep(),
        notices=(*table.notices, *notices_of(census, [plan], [table.names[position]], declared={0})),
    )


def _parsed(position: int, request: Request, batch: Batch) -> ParsedColumns:
    column: Any = column_of(batch, position)
    return parsed_labels(respelled(column.indexes, without_offsets(column.levels)), request)


def _census(position: int, request: Request, batch: Batch) -> Census:
    return census_of([_parsed(position, request, batch)])


def _dated(position: int, request: Request, plan: Plan, batch: Batch) -> Batch:
    (dates,) = blocks_of(_parsed(position, request, batch), [plan])
    texts = column_of(batch, position)
    return Batch(batch.rows, tuple(dates if block is texts else block for block in batch.blocks))
