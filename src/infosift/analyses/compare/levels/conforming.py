"""Giving a table the types in which it is compared: its own, or those of the reference."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from infosift.analyses.compare.levels.grid import BOOLEAN, LABEL, NUMBER, are_coarser, are_times
from infosift.pipeline.text_dates import with_text_dates
from infosift.sources.overrides import as_labels, as_numeric
from infosift.sources.source import Request, Table
from infosift.sources.typed import Typed
from infosift.table.batch import Block, Kind, Worded, dtypes_in
from infosift.table.rows import with_converted

_TYPES = {Kind.NUMERIC: NUMBER, Kind.BOOLEAN: BOOLEAN, Kind.CATEGORICAL: LABEL, Kind.DATE: ""}


@dataclass(frozen=True)
class TypedTable:
    table: Table
    types: np.ndarray
    """As `Grid` has them."""

    @staticmethod
    def of(table: Table) -> TypedTable:
        """Months and years are not of one length, so they count in days."""
        typed = TypedTable(table, _types_of(table))
        for kind in ("<M8", "<m8"):
            uneven = np.isin(typed.types, [f"{kind}[M]", f"{kind}[Y]"])
            typed = typed._converted(uneven, partial(_in_unit, f"{kind}[D]"), f"{kind}[D]")
        return typed

    def as_labels(self, chosen: np.ndarray) -> TypedTable:
        return self._converted(chosen, as_labels, LABEL)

    def with_booleans_as_numbers(self, chosen: np.ndarray) -> TypedTable:
        return self._converted(chosen & (self.types == BOOLEAN), _as_numbers, BOOLEAN)

    def read(self, chosen: np.ndarray, reader: Callable[[Table, int], Table]) -> TypedTable:
        """With the chosen columns of labels read as the cells of a text file."""
        chosen = chosen & (self.types == LABEL)
        if not chosen.any():
            return self
        table = reduce(reader, np.flatnonzero(chosen).tolist(), self.table)
        return TypedTable(table, np.where(chosen, _types_of(table), self.types))

    def in_units_of(self, types: np.ndarray) -> TypedTable:
        """Dates lose what the other table's are too coarse to hold."""
        typed, coarser = self, are_coarser(types, self.types)
        for dtype in set(types[coarser].tolist()):
            typed = typed._converted(coarser & (types == dtype), partial(_in_unit, dtype), dtype)
        return typed

    def _converted(self, chosen: np.ndarray, convert: Callable[[Any], Block], to: str) -> TypedTable:
        if not chosen.any():
            return self
        batches = self.table.batches.map(partial(with_converted, chosen=chosen, convert=convert))
        return TypedTable(replace(self.table, batches=batches), np.where(chosen, to, self.types))


def in_own_types(table: Table, free: np.ndarray, request: Request) -> TypedTable:
    """Text dates are dates, as in a file, and booleans are numbers. Only the `free` columns may change."""
    table = with_text_dates(table, request, kept=set(np.flatnonzero(~free).tolist()), local=False)
    return TypedTable.of(table).with_booleans_as_numbers(free)


def in_types(table: Table, wanted: np.ndarray, request: Request) -> TypedTable:
    """As far as they can be had. An empty name leaves a column as it is."""
    typed = TypedTable.of(table)
    ordered = (wanted != LABEL) & (wanted != "")
    typed = typed.read(are_times(wanted), partial(_with_dates, request))
    typed = typed.read(ordered, partial(_with_numbers, request))
    typed = typed.as_labels((wanted == LABEL) & (typed.types != LABEL))
    return typed.with_booleans_as_numbers(ordered).in_units_of(wanted)


def _with_dates(request: Request, table: Table, column: int) -> Table:
    from infosift.sources.text.typed_labels import with_dates

    return with_dates(table, column, request, local=False)


def _with_numbers(request: Request, table: Table, column: int) -> Table:
    from infosift.sources.text.typed_labels import with_numbers

    return with_numbers(table, column, request)


def _types_of(table: Table) -> np.ndarray:
    types = np.array(list(map(_TYPES.__getitem__, table.kinds)), "U16")
    if Kind.DATE in table.kinds:
        stored = table.batches.head().collect(dtypes_in, "Matching")[0]
        types = np.where(types == "", stored, types)
    return types


def _as_numbers(block: Any) -> Block:
    return as_numeric(Typed(Kind.BOOLEAN, block)).block


def _in_unit(dtype: str, block: Any) -> Block:
    return (
        replace(block, numbers=block.numbers.astype(dtype))
        if isinstance(block, Worded)
        else block.astype(dtype)
    )
