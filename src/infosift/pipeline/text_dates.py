"""Dates that a frame or a typed file holds as text, which are dates as they are in a text file."""

import re
from collections.abc import Collection

from infosift.sources.source import Request, Table
from infosift.table.batch import Batch, Kind, Labels, width

_GLANCED = 8
_LIKE_A_DATE = re.compile(r"\d+[-/. ]\w+[-/., ]+\d|\w{3,9}\.? \d+,? \d{4}|\d{4}-\d\d$")


def with_text_dates(table: Table, request: Request, *, kept: Collection[int], local: bool) -> Table:
    """The columns in `kept` stay as they are. A glance at a few labels spares most the reading of all."""
    if Kind.CATEGORICAL not in table.kinds or all(at in kept for at in _label_columns(table)):
        return table
    for position, labels in table.batches.head().collect(_like_dates, "Reading")[0].items():
        if position not in kept:
            from infosift.sources.text.typed_labels import has_dates, with_dates

            if has_dates(labels):
                table = with_dates(table, position, request, local=local)
    return table


def _label_columns(table: Table) -> list[int]:
    return [at for at, kind in enumerate(table.kinds) if kind is Kind.CATEGORICAL]


def _like_dates(batch: Batch) -> dict[int, list[str]]:
    """The first labels of each column in which one may be a date. An ordered category stays one."""
    found, position = {}, 0
    for block in batch.blocks:
        if isinstance(block, Labels) and not block.in_order:
            firsts = block.levels[:_GLANCED].to_pylist()
            if any(map(_LIKE_A_DATE.match, firsts)):
                found[position] = firsts
        position += width(block)
    return found
