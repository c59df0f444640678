"""Typing partitions of text: one pass parses and counts, and later passes reuse what it parsed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Protocol

import numpy as np
import pyarrow as pa

from infosift.engines import Parts
from infosift.errors import InputError
from infosift.kernels.threads import for_each
from infosift.sources.buffers import whole
from infosift.sources.names import listed
from infosift.sources.overrides import Missing, as_numeric
from infosift.sources.source import Request, Table
from infosift.sources.text.blocks import blocks_of
from infosift.sources.text.census import Census, census_of, some_numbers
from infosift.sources.text.dates import have_offsets, without_offsets
from infosift.sources.text.empty_rows import EmptyRows, notice_on_empty_rows, notice_on_headers
from infosift.sources.text.forms import DATES, FORMS, Form, among, only
from infosift.sources.text.notices import notices_of
from infosift.sources.text.parsing import ParsedColumns, parse, parse_repeats
from infosift.sources.text.plans import LABELS, ONLY_WORDS, Conventions, Plan, decide
from infosift.sources.text.spellings import spell
from infosift.sources.typed import Typed
from infosift.table.batch import Batch, Kind, Labels, width
from infosift.table.schema import MOST_CLASSES

_STACKS = 48
"""A table of more columns than this has several in each stack."""
_STEPS_PER_CELL = 10


class TextPartition(Protocol):
    def read(self, names: Sequence[str]) -> pa.Table:
        """These columns, as `large_string`."""


@dataclass(frozen=True)
class _Parsed:
    stacks: list[ParsedColumns]
    empty_rows: EmptyRows

    @property
    def nbytes(self) -> int:
        return sum(stack.nbytes for stack in self.stacks)


@dataclass(frozen=True)
class _Parser:
    names: Sequence[str]
    missing: Missing
    verbatim: frozenset[int]
    local: frozenset[int]
    is_large: bool
    """The table repays compiling a kernel."""

    def __call__(self, partition: TextPartition) -> _Parsed:
        table, spans = partition.read(self.names), _spans(len(self.names))
        columns = table.columns

        def stack(span: range) -> ParsedColumns:
            found = parsed(span)
            if self.local.isdisjoint(span) or not _has_zoned_times(found):
                return found
            for column in self.local.intersection(span):
                columns[column] = without_offsets(columns[column])
            return parsed(span)

        def parsed(span: range) -> ParsedColumns:
            chunks = [chunk for column in span for chunk in columns[column].chunks]
            cells = whole(pa.chunked_array(chunks, pa.large_string()) if chunks else columns[span[0]])
            verbatim = not self.verbatim.isdisjoint(span)
            if self.is_large and len(span) == 1:
                return parse_repeats(cells, self.missing, verbatim=verbatim)
            return parse(cells, len(span), self.missing, verbatim=verbatim)

        stacks = for_each(stack, spans, len(spans[0]) * len(columns[0]) * _STEPS_PER_CELL)
        return _Parsed(stacks, EmptyRows.in_table(table))


def _has_zoned_times(stack: ParsedColumns) -> bool:
    if stack.spellings is None:
        return False
    are_dates = among(stack.spellings.readings.forms, DATES)
    return bool(are_dates.any()) and have_offsets(only(stack.spellings.texts, are_dates))


def load_text(
    partitions: Parts[TextPartition], all_names: Sequence[str], request: Request, conventions: Conventions
) -> Table:
    names = [all_names[position] for position in request.columns]
    categorical, numeric, local = (
        {column for column, position in enumerate(request.columns) if position in chosen}
        for chosen in (request.categorical, request.numeric, request.local)
    )
    missing = Missing.of(request.missing_values)
    local -= categorical
    parser = _Parser(names, missing, frozenset(categorical), frozenset(local), not partitions.is_at_hand)
    parsed = partitions.map(parser).keep(costly=True)
    census = parsed.fold(_census, add, "Reading")
    plans = decide(census, _count_distinct(parsed, census), conventions, categorical, numeric)
    for column in numeric:
        check_numeric(plans[column], census, column, names[column])

    # Rarely, cells that passed for plain numbers turn out to be labels, or 1.234 to mean 1234.
    misread = {
        column
        for column in np.flatnonzero(census.unspelled).tolist()
        if plans[column].kind != Kind.NUMERIC or plans[column].second_reading
    }
    if misread:
        parsed = partitions.map(replace(parser, verbatim=parser.verbatim | misread)).keep(costly=True)

    recast = {column for column in numeric if plans[column].kind != Kind.NUMERIC}
    kinds = [Kind.NUMERIC if column in recast else plan.kind for column, plan in enumerate(plans)]
    batches = parsed.map(partial(_batch, plans=plans, recast=recast))
    notices = notices_of(census, plans, names, declared=categorical | numeric)
    commas = census.form_counts[[kind == Kind.NUMERIC for kind in kinds], Form.COMMA].any()
    remarks = ["decimal commas" if commas else None, census.empty_rows.remark()]
    empty_rows = census.empty_rows.among_data(sum(census.sizes))
    notices += [notice_on_empty_rows(empty_rows)] if empty_rows else []
    notices += [notice_on_headers(census.empty_rows.headers)] if census.empty_rows.headers else []
    reading = ", ".join(filter(None, remarks)) or None
    return Table(
        names, kinds, batches, census.sizes, reading, tuple(notices), empty_rows=empty_rows, was_text=True
    )


def check_numeric(plan: Plan, census: Census, column: int, name: str) -> None:
    if plan == LABELS:
        found = listed(census.texts(column, range(FORMS)), most=3)
        raise InputError(
            f'"{name}" should hold numbers, but holds none, only {found}. Leave it out of numeric=.'
        )


def _spans(columns: int) -> list[range]:
    step = -(-columns // _STACKS) if columns > 2 * _STACKS else 1
    return [range(start, min(start + step, columns)) for start in range(0, columns, step)]


def _census(parsed: _Parsed) -> Census:
    return replace(census_of(parsed.stacks), empty_rows=parsed.empty_rows)


def _count_distinct(parsed: Parts[_Parsed], census: Census) -> dict[int, int]:
    """The numbers of each mixed column, until they are too many to be classes."""
    if not (mixed := census.mixed()):
        return {}
    step = len(_spans(len(census.form_counts))[0])
    found = parsed.fold(partial(_some_numbers, mixed, step), _united, "Reading")
    return dict(zip(mixed, map(len, found), strict=True))


def _some_numbers(columns: list[int], step: int, parsed: _Parsed) -> list[set[float]]:
    return [some_numbers(parsed.stacks[at // step], at % step, MOST_CLASSES + 1) for at in columns]


def _united(first: list[set[float]], second: list[set[float]]) -> list[set[float]]:
    return [one if len(one) > MOST_CLASSES else one | other for one, other in zip(first, second, strict=True)]


def _batch(parsed: _Parsed, plans: list[Plan], recast: set[int]) -> Batch:
    blocks = []
    for stack, span in zip(parsed.stacks, _spans(len(plans)), strict=True):
        column = span.start
        for block in blocks_of(stack, plans[span.start : span.stop]):
            blocks.append(as_numeric(Typed(plans[column].kind, block)).block if column in recast else block)
            column += width(block)
    return Batch(parsed.stacks[0].shape[1], tuple(blocks))


def parsed_labels(column: Labels, request: Request) -> ParsedColumns:
    indexes, spellings = spell(column, Missing.of(request.missing_values))
    return ParsedColumns((1, len(indexes)), None, np.zeros((1, FORMS), np.int64), indexes[None], spellings)


def typed_labels(column: Labels, name: str, request: Request, *, insist: bool, strict: bool) -> Typed:
    """Labels from memory or a typed file, read as the cells of a text file with decimal points would be."""
    stack = parsed_labels(column, request)
    census = census_of([stack])
    distinct = {0: len(some_numbers(stack, 0, MOST_CLASSES + 1))}
    conventions = Conventions(request.decimal, request.day_first, decimal_seen=".")
    (plan,) = decide(census, distinct, conventions, set(), {0} if insist else set())
    if insist and strict:
        check_numeric(plan, census, 0, name)
    if plan == LABELS and not insist:
        return Typed(Kind.CATEGORICAL, column)
    plan = ONLY_WORDS if plan == LABELS else plan
    typed = Typed(plan.kind, next(blocks_of(stack, [plan])))
    return as_numeric(typed) if insist else typed
