"""Which segment each new row falls in, from the segments' own description of themselves."""

from typing import Any

import numpy as np

from infosift.engines import running
from infosift.errors import InputError
from infosift.kernels.threads import for_each
from infosift.results.explanation import PRESENT, ExplainedColumn
from infosift.sources import Request, Table, open_source
from infosift.sources.labels import BOOLEANS, looked_up
from infosift.sources.text.typed_labels import may_swap_day_and_month, with_dates
from infosift.table.batch import Kind, Labels, Worded
from infosift.table.calendar import part_codes, part_named
from infosift.table.cells import Cells, floats, length, missing_rows, stored_numbers
from infosift.table.rows import columns_of

UNSEEN = -1
_STEPS_PER_CELL = 3


def places(table: Any, columns: list[ExplainedColumn]) -> list[np.ndarray]:
    """For each column of a table in memory, its rows' segments. They are typed as the explained ones were."""
    kinds = [Kind(column.kind) for column in columns]
    request = Request(
        range(len(columns)),
        categorical=frozenset(at for at, kind in enumerate(kinds) if not kind.ordered),
        numeric=frozenset(at for at, kind in enumerate(kinds) if kind == Kind.NUMERIC),
        local=range(len(columns)),
    )
    with running(progress=False) as engine:
        typed = open_source(table).load(request, engine)
        for at, column in enumerate(columns):
            if column.kind == Kind.DATE and typed.kinds[at] == Kind.CATEGORICAL and len(column.segments) > 1:
                typed = _with_dates(typed, at, request)
        (batch,) = typed.batches.collect(lambda batch: batch, "Reading")
    both = list(zip(columns_of(batch, request.columns), columns, strict=True))
    return for_each(lambda own: _placed(*own), both, _STEPS_PER_CELL * batch.rows)


def _with_dates(table: Table, position: int, request: Request) -> Table:
    """A few new rows may not show what the explained ones did, and a guess could differ."""
    if may_swap_day_and_month(table, position, request):
        raise InputError(
            f'"{table.names[position]}" holds text that may put the day or the month first. '
            "Convert it to dates."
        )
    return with_dates(table, position, request, local=True)


def _placed(cells: Cells, column: ExplainedColumn) -> np.ndarray:
    if len(column.segments) == 1:
        return np.zeros(length(cells), np.int8)
    if column.date_part and isinstance(cells, Worded):  # a word has no weekday, and counts as missing
        cells = cells.numbers
    absent = missing_rows(cells)
    of_missing = next((at for at, segment in enumerate(column.segments) if segment.missing), UNSEEN)
    return np.where(absent, of_missing, UNSEEN if absent.all() else _of_values(cells, column))


def _of_values(cells: Cells, column: ExplainedColumn) -> np.ndarray:
    if isinstance(cells, Labels):
        return _of_labels(cells.indexes, cells.levels.to_pylist(), column)
    if column.kind == Kind.DATE and stored_numbers(cells).dtype.kind not in "Mm":
        raise InputError(
            f'"{column.name}" held dates when it was binned, and now does not. Convert it to dates.'
        )
    if column.date_part:
        part = part_named(column.date_part)
        return _of_labels(part_codes(stored_numbers(cells), [part])[0], [*part.labels, None], column)
    found = _of_numbers(cells, column)
    if isinstance(cells, Worded):
        return np.where(
            missing_rows(cells.words),
            found,
            _of_labels(cells.words.indexes, cells.words.levels.to_pylist(), column),
        )
    return found


def _of_labels(indexes: np.ndarray, labels: list[Any], column: ExplainedColumn) -> np.ndarray:
    known = {value: at for at, segment in enumerate(column.segments) for value in segment.values or ()}
    if column.kind == Kind.BOOLEAN:  # a gap turns pandas' booleans into numbers
        known |= {str(BOOLEANS.index(value)): at for value, at in known.items()}
    first = column.segments[0]
    otherwise = 0 if first.label == PRESENT and len(first.values or ()) > 1 else UNSEEN
    return looked_up(np.array([known.get(label, otherwise) for label in labels], np.int64), indexes, UNSEEN)


def _of_numbers(cells: np.ndarray | Worded, column: ExplainedColumn) -> np.ndarray:
    """The ranges come first, in order. What lies beyond the outermost joins them."""
    lowers: list[Any] = [segment.lower for segment in column.segments if segment.values is None][1:]
    numbers = stored_numbers(cells)
    edges = np.array(lowers, "M8" if numbers.dtype.kind == "M" else None)
    values = floats(cells) if numbers.dtype.kind == "m" else np.ascontiguousarray(numbers)
    return (values >= edges[:, None]).sum(axis=0, dtype=np.int8)
