"""Bringing a column of two samples to one type, so that one codebook serves both."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from infosift.pipeline.observations import Column
from infosift.sources.overrides import as_numeric
from infosift.sources.partitioned import ColumnType
from infosift.sources.typed import Typed
from infosift.table.batch import Kind, Labels
from infosift.table.cells import length

_COARSE_TO_FINE = ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic")


def in_one_type(one: Column, other: Column) -> tuple[Column, Column]:
    """Both have the first one's name."""
    common = _common(
        *(replace(ColumnType.of(Typed(each.kind, each.block)), empty=False) for each in (one, other))
    )
    return _cast(one, one.name, common), _cast(other, one.name, common)


def _cast(column: Column, name: str, common: ColumnType) -> Column:
    typed = Typed(column.kind, column.block)
    if isinstance(column.block, Labels) and common.dtype is not None:
        typed = as_numeric(typed)
    with np.errstate(over="ignore"):
        cells: Any = common.cast(typed, length(column.block))
    return Column(name, common.kind, cells)


def _common(one: ColumnType, other: ColumnType) -> ColumnType:
    """The less precise of two types: 0.1 as a float32 and as a float64 must stay one value."""
    if one == other:
        return one
    if one.dtype is None or other.dtype is None:
        if Kind.CATEGORICAL in (one.kind, other.kind) or Kind.DATE in (one.kind, other.kind):
            return ColumnType(Kind.CATEGORICAL, None)
        one, other = (replace(each, dtype=each.dtype or np.dtype(np.int64)) for each in (one, other))
    dtypes: list[Any] = [one.dtype, other.dtype]
    families = {dtype.kind for dtype in dtypes}
    if families & set("Mm"):
        if len(families) > 1:
            return ColumnType(Kind.CATEGORICAL, None)
        dtype = min(dtypes, key=lambda dtype: _COARSE_TO_FINE.index(np.datetime_data(dtype)[0]))
    else:
        dtype = min((dtype for dtype in dtypes if dtype.kind == "f"), default=np.result_type(*dtypes))
    return ColumnType(one.kind if one.kind == other.kind else Kind.NUMERIC, dtype, one.worded or other.worded)
