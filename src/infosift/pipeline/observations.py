"""From the arguments of an estimate to whole typed columns."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from infosift.engines import Engine
from infosift.errors import InputError
from infosift.kernels.threads import for_each
from infosift.pipeline.distinct import row_codes
from infosift.pipeline.pairing import paired, warned
from infosift.sources import Request, Table, open_source
from infosift.sources.buffers import to_arrow
from infosift.table.batch import Batch, Kind, Labels
from infosift.table.cells import Cells, floats, length
from infosift.table.rows import columns_of, joined
from infosift.table.schema import most_classes, most_discrete
from infosift.table.survey import SAMPLE_ROWS
from infosift.table.value_counts import value_counts

_STEPS_TO_READ = 4
_TOO_FEW_TO_TELL = 4


class Column(NamedTuple):
    name: str
    kind: Kind
    block: Cells

    @property
    def rows(self) -> int:
        return length(self.block)


def observed(
    engine: Engine, *, row_by_row: bool = True, local: bool = False, **arguments: Any
) -> list[list[Column]]:
    """The columns of each argument, which is a sequence or a table. Long ones are read side by side.

    Unless `row_by_row`, they are separate samples, of any lengths. Times are in UTC, unless `local`.
    """
    for group in [arguments] if row_by_row else [{name: data} for name, data in arguments.items()]:
        arguments |= warned(paired(group))
    cost = _STEPS_TO_READ * sum(rows_in(data) or 0 for data in arguments.values()) / len(arguments)
    sides = for_each(lambda argument: _columns(*argument, engine, local), list(arguments.items()), cost)
    if row_by_row:
        check_rows(**{name: columns[0].rows for name, columns in zip(arguments, sides, strict=True)})
    return sides


def rows_in(data: Any) -> int | None:
    """None where only reading would tell, as of a path or a lazy table."""
    if isinstance(data, list | tuple | pa.Array | pa.ChunkedArray):
        return len(data)
    rows, *_ = getattr(data, "shape", None) or [None]
    return rows if isinstance(rows, int) else None


def check_rows(**rows: int) -> None:
    """Refuse arguments that should pair up row by row, but differ in length."""
    if len(set(rows.values())) > 1:
        found = " and ".join(f"{argument} has {count:,}" for argument, count in rows.items())
        raise InputError(f"The lengths differ: {found} rows. Give one value for each row.")


def table_of(columns: Sequence[Column], engine: Engine) -> Table:
    names, kinds, blocks = zip(*columns, strict=True)
    return Table(names, kinds, engine.spread([Batch(columns[0].rows, blocks)]), [columns[0].rows])


def as_one_label(columns: Sequence[Column]) -> Column:
    """Each distinct row is a label."""
    if len(columns) == 1 and isinstance(columns[0].block, Labels):
        return columns[0]
    codes = row_codes([column.block for column in columns])
    levels = to_arrow(np.arange(codes.max() + 1)).cast(pa.large_string())
    return Column(columns[0].name, Kind.CATEGORICAL, Labels(codes.astype(np.int32), levels))


def as_points(argument: str, columns: Sequence[Column], remedy: str) -> np.ndarray:
    """Rows x columns of float64, with NaN where a value is missing. Dates count in seconds."""
    points = np.empty((columns[0].rows, len(columns)), order="F")
    for place, column in enumerate(columns):
        if not isinstance(column.block, np.ndarray):
            raise InputError(f"{_subject(argument, columns, column)} holds labels, not numbers. {remedy}")
        points[:, place] = floats(column.block)
    return points


def is_continuous(cells: Cells) -> bool:
    """Fractions that are not discrete. Their entropy would only measure how they were rounded."""
    values, counts = _fractions(cells)
    # A heap on one value, such as zero, says nothing of whether the others repeat.
    rows = min(counts.sum() - counts.max(initial=0), SAMPLE_ROWS)
    return len(values) > max(most_discrete(rows), _TOO_FEW_TO_TELL)


def is_rounded(cells: Cells) -> bool:
    """Whether these are measurements that repeat only by rounding: many fractions, mostly one step apart."""
    values, counts = _fractions(cells)
    gaps = np.diff(values[np.isfinite(values)])
    return bool(len(gaps) >= most_classes(counts.sum()) and np.median(gaps) < 1.5 * gaps.min())


def refuse_continuous(argument: str, columns: Sequence[Column], problem: str) -> None:
    for column in columns:
        if is_continuous(column.block):
            raise InputError(f"{_subject(argument, columns, column)} looks continuous, so {problem}")


def are_probabilities(columns: Sequence[Column]) -> bool:
    """Whether these are fractions that sum to 1, and so were meant for an exact measure."""
    block = columns[0].block
    if len(columns) > 1 or not isinstance(block, np.ndarray) or block.dtype.kind != "f":
        return False
    return bool(block.min() >= 0 and block.max() < 1 and abs(block.sum(dtype=float) - 1) < 1e-6)


def _columns(argument: str, data: Any, engine: Engine, local: bool) -> list[Column]:
    if data is None or np.isscalar(data):
        raise InputError(
            f"{argument} is {data!r:.60}, but must be a sequence of observations or a table of them."
            + (" For the characters of a text, pass list(text)." if isinstance(data, str | bytes) else "")
        )
    if hasattr(type(data), "cdf"):
        raise InputError(
            f"{argument} is a distribution, but must be observations. "
            "infosift.fit(observations, families=distribution) measures the one against the other."
        )
    source = open_source(data)
    every = range(len(source.names))
    table = source.load(Request(every, local=every if local else ()), engine)
    if table.rows == 0:
        raise InputError(f"{argument} is empty. Give at least one observation.")
    batches = table.batches.collect(partial(columns_of, positions=range(len(table.names))), "Reading")
    names = [argument] if list(table.names) == ["x0"] else table.names
    return list(map(Column, names, table.kinds, map(joined, zip(*batches, strict=True))))


def _subject(argument: str, columns: Sequence[Column], column: Column) -> str:
    return argument if len(columns) == 1 else f'Column "{column.name}" of {argument}'


def _are_measured(values: np.ndarray) -> bool:
    """Past the largest integers, a float is whole only because it has no digits left for a fraction."""
    if (values > np.floor(values)).any():
        return True
    return float(np.abs(values[np.isfinite(values)]).max(initial=0)) > 2.0**64


def _fractions(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values and their counts, or none if the column holds no fraction."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f" and _are_measured(cells):
        return value_counts(cells[cells == cells])
    return np.empty(0), np.empty(0, np.int64)
