"""Carrying out the plans: from stacks of cells to blocks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources import labels
from infosift.sources.buffers import strings, values
from infosift.sources.text.forms import Form, only
from infosift.sources.text.numbers import in_plain_type
from infosift.sources.text.parsing import ParsedColumns
from infosift.sources.text.plans import Plan
from infosift.table.batch import MISSING_INTEGER, Block, Kind, Labels, Worded

_BOUND_WITH_COMMA = r"^(?:([<>=≤≥ ]+-?0),(\d+)|([<>=≤≥ ]+-?\d+),(\d\d?|\d{4,}))$"


def blocks_of(stack: ParsedColumns, plans: Sequence[Plan]) -> Iterator[Block]:
    """Neighbouring columns of numbers stay one block."""
    start = 0
    for plan, run in groupby(plans):
        stop = start + len(list(run))
        if plan.kind == Kind.NUMERIC and not plan.worded:
            yield _values(stack, slice(start, stop), plan)
        else:
            yield from (_column(stack, column, plan) for column in range(start, stop))
        start = stop


def _column(stack: ParsedColumns, column: int, plan: Plan) -> Block:
    if plan.kind == Kind.CATEGORICAL:
        return _labels(stack, column, [Form.BLANK])
    numbers = _values(stack, slice(column, column + 1), plan)
    if plan.kind == Kind.BOOLEAN:
        return labels.from_booleans(numbers[:, 0] == 1, valid=~np.isnan(numbers[:, 0]))
    if not plan.worded:
        return numbers
    words = _labels(stack, column, [Form.BLANK, Form.ABSENT, *plan.accepted])
    # Whoever reads <0,01 as an interval need not know of decimal commas.
    pointed = pc.replace_substring_regex(words.levels, _BOUND_WITH_COMMA, r"\1\3.\2\4")
    return Worded(numbers, labels.respelled(words.indexes, pointed))


def _labels(stack: ParsedColumns, column: int, left_out: Sequence[int]) -> Labels:
    if stack.spellings is None or stack.indexes is None:
        return Labels(np.full(stack.shape[1], -1, np.int32), strings([]))
    indexes, kept = stack.indexes[column], ~np.isin(stack.spellings.readings.forms, left_out)
    if stack.shape[0] > 1:
        kept &= np.bincount(indexes + 1, minlength=len(kept) + 1)[1:] > 0
    if kept.all():
        return Labels(indexes, stack.spellings.texts)
    renumbered = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
    return Labels(labels.looked_up(renumbered, indexes, -1), only(stack.spellings.texts, kept))


def _values(stack: ParsedColumns, columns: slice, plan: Plan) -> np.ndarray:
    """Rows x columns."""
    dtype = np.dtype(plan.dtype or "f8")
    storage = np.dtype(np.float64 if dtype.kind == "f" else np.int64)
    blank = np.nan if dtype.kind == "f" else MISSING_INTEGER
    found = None if stack.numbers is None else _stored(stack.numbers[columns], storage)
    if stack.spellings is not None and stack.indexes is not None:
        readings = stack.spellings.readings
        meant = np.where(np.isin(readings.forms, plan.second_reading), readings.others, readings.values)
        by_spelling = _stored(np.where(np.isin(readings.forms, plan.accepted), meant, np.nan), storage)
        long = (readings.forms == Form.LONG) & (dtype.kind == "i")
        if long.any():
            by_spelling[long] = values(
                in_plain_type(only(stack.spellings.texts, long)).cast(pa.int64()), np.int64
            )
        spelled = labels.looked_up(by_spelling, stack.indexes[columns], blank)
        found = spelled if found is None else np.where(stack.indexes[columns] < 0, found, spelled)
    assert found is not None
    return found.view(dtype).T


def _stored(numbers: np.ndarray, storage: np.dtype) -> np.ndarray:
    if storage.kind == "i" and numbers.dtype.kind == "f":
        return np.where(np.abs(numbers) < 2.0**63, numbers, float(MISSING_INTEGER)).astype(storage)
    return numbers.astype(storage, copy=False)
