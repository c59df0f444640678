"""Dates and times that a frame or a typed file holds as text, and that can hardly be anything else."""

import re
from collections.abc import Collection

from infosift.sources.source import Request, Table
from infosift.table.batch import Batch, Kind, Labels, width

_GLANCED = 8
_LIKE_A_DATE = re.compile(
    r"""
    \d{4}([-/.])\d\d?\1\d | \d([-/.])\d\d?\2\d{4}  # 2024-01-31, 31.01.2024
    | \d/\d\d?/\d\d                                # 1/31/24, but no code such as 10-20-10
    | \d[- ]?[a-z]{3,9}[-., ]*\d\d                 # 31 Jan 2024, 31JAN2024
    | [a-z]{3}\.?\ \d\d?(st|nd|rd|th)?,?\ \d\d     # Jan 31, 2024
    | ^\d\d:\d\d                                   # 18:30
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
"""A year and a month alone are left out, since 2001-02 may be a season."""

_FirstLabels = dict[int, list[str]]


def with_text_dates(table: Table, request: Request, *, kept: Collection[int], local: bool) -> Table:
    """The columns in `kept` stay as they are. A glance at a few labels spares most the reading of all."""
    if table.was_text or Kind.CATEGORICAL not in table.kinds:
        return table
    columns = [at for at, kind in enumerate(table.kinds) if kind is Kind.CATEGORICAL and at not in kept]
    firsts = table.batches.head().collect(_first_labels, "Reading")[0] if columns else {}
    if len(table.sizes) > 1 and any(firsts.get(at) == [] for at in columns):
        firsts = table.batches.fold(_first_labels, _earliest, "Reading")
    for at in columns:
        if _LIKE_A_DATE.search("\n".join(firsts.get(at, ()))):
            from infosift.sources.text.typed_labels import has_dates, with_dates

            if has_dates(firsts[at]):
                table = with_dates(table, at, request, local=local)
    return table


def _first_labels(batch: Batch) -> _FirstLabels:
    """An ordered category has none, since it stays one."""
    found, position = {}, 0
    for block in batch.blocks:
        if isinstance(block, Labels) and not block.in_order:
            found[position] = block.levels[:_GLANCED].to_pylist()
        position += width(block)
    return found


def _earliest(earlier: _FirstLabels, later: _FirstLabels) -> _FirstLabels:
    return {at: labels or later.get(at, []) for at, labels in earlier.items()}
