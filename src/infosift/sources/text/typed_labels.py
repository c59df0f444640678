"""Dates and numbers that a frame or a typed file holds as text. All partitions are read alike."""

from dataclasses import replace
from functools import partial
from operator import add
from typing import Any, NamedTuple

from infosift.sources.buffers import strings
from infosift.sources.labels import respelled
from infosift.sources.source import Request, Table
from infosift.sources.text.blocks import blocks_of
from infosift.sources.text.census import Census, census_of
from infosift.sources.text.dates import without_offsets
from infosift.sources.text.forms import DATES, Form, among
from infosift.sources.text.loading import parsed_labels
from infosift.sources.text.notices import notices_of
from infosift.sources.text.parsing import ParsedColumns
from infosift.sources.text.plans import LABELS, ONLY_WORDS, Conventions, Plan, decide
from infosift.sources.text.spellings import read
from infosift.table.batch import Batch, Kind
from infosift.table.rows import column_of


class _Reader(NamedTuple):
    position: int
    request: Request
    local: bool = False

    def parsed(self, batch: Batch) -> ParsedColumns:
        column: Any = column_of(batch, self.position)
        return parsed_labels(
            respelled(column.indexes, without_offsets(column.levels)) if self.local else column, self.request
        )

    def census(self, batch: Batch) -> Census:
        return census_of([self.parsed(batch)])

    def typed(self, plan: Plan, batch: Batch) -> Batch:
        (values,) = blocks_of(self.parsed(batch), [plan])
        texts = column_of(batch, self.position)
        return Batch(batch.rows, tuple(values if block is texts else block for block in batch.blocks))


def has_dates(labels: list[str]) -> bool:
    forms = read(strings(labels)).forms
    return bool((among(forms, DATES) | (forms == Form.TIME)).any())


def may_swap_day_and_month(table: Table, position: int, request: Request) -> bool:
    """Whether that column of labels holds dates such as 03/04/2020, and none that settles their order."""
    _, plan = _planned(table, _Reader(position, request), insist=False)
    return plan.kind == Kind.DATE and plan.guessed


def with_dates(table: Table, position: int, request: Request, *, local: bool) -> Table:
    """With that column of labels as dates, if a text file's would be: in `local` time, or else in UTC.

    Labels that need the day first in some rows and the month in others are more likely codes.
    """
    reader = _Reader(position, request, local)
    census, plan = _planned(table, reader, insist=False)
    are_dates = plan.kind == Kind.DATE and not census.form_counts[0, [Form.DAY_FIRST, Form.MONTH_FIRST]].all()
    return _typed(table, reader, census, plan) if are_dates else table


def with_numbers(table: Table, position: int, request: Request) -> Table:
    """With that column of labels as values of any kind. What is none is a stray word."""
    reader = _Reader(position, request)
    census, plan = _planned(table, reader, insist=True)
    return _typed(table, reader, census, ONLY_WORDS if plan == LABELS else plan)


def _planned(table: Table, reader: _Reader, *, insist: bool) -> tuple[Census, Plan]:
    census = table.batches.fold(reader.census, add, "Reading")
    conventions = Conventions(reader.request.decimal, reader.request.day_first, decimal_seen=".")
    return census, decide(census, {}, conventions, set(), {0} if insist else set())[0]


def _typed(table: Table, reader: _Reader, census: Census, plan: Plan) -> Table:
    at = reader.position
    return replace(
        table,
        kinds=[*table.kinds[:at], plan.kind, *table.kinds[at + 1 :]],
        batches=table.batches.map(partial(reader.typed, plan)).keep(),
        notices=(*table.notices, *notices_of(census, [plan], [table.names[at]], declared={0})),
    )
