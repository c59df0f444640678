"""From an argument that holds observations to typed whole columns, and from those to codes or points."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from infosift.engines import running
from infosift.errors import InputError
from infosift.estimate.interrupting import rows_in
from infosift.kernels.threads import for_each
from infosift.pipeline.distinct import row_codes, row_frequencies
from infosift.sources import Request, open_source
from infosift.table.batch import Kind, Labels, is_missing
from infosift.table.cells import Cells, floats, length, stored_numbers
from infosift.table.codebook import few_values
from infosift.table.rows import columns_of, joined

_FEW_FRACTIONS = 20
_GLANCE = 1_000
_STEPS_TO_READ = 4


class Column(NamedTuple):
    name: str
    kind: Kind
    block: Cells

    @property
    def rows(self) -> int:
        return length(self.block)


def observed(argument: str, data: Any) -> list[Column]:
    """The columns of one sequence, or of a table. `argument` names it in messages."""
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
    with running() as engine:
        table = source.load(Request(range(len(source.names))), engine)
        if table.rows == 0:
            raise InputError(f"{argument} is empty. Give at least one observation.")
        batches = table.batches.collect(partial(columns_of, positions=range(len(table.names))), "Reading")
    blocks = map(joined, zip(*batches, strict=True))
    return [Column(*fields) for fields in zip(table.names, table.kinds, blocks, strict=True)]


def all_observed(**arguments: Any) -> list[list[Column]]:
    """The columns of each argument. Long ones are read side by side."""
    named = list(arguments.items())
    cost = _STEPS_TO_READ * sum(rows_in(data) or 0 for _, data in named) / len(named)
    return for_each(lambda argument: observed(*argument), named, cost)


def check_rows(**rows: int) -> None:
    """Refuse arguments that should pair up row by row, but differ in length."""
    if len(set(rows.values())) > 1:
        found = " and ".join(f"{argument} has {count:,}" for argument, count in rows.items())
        raise InputError(f"The lengths differ: {found} rows. Give one value for each row.")


def joint_codes(columns: Sequence[Column]) -> np.ndarray:
    return row_codes([column.block for column in columns])


def joint_counts(columns: Sequence[Column], *, weights: np.ndarray | None = None) -> np.ndarray:
    return row_frequencies([column.block for column in columns], weights)


def as_points(argument: str, columns: Sequence[Column], remedy: str) -> np.ndarray:
    """Rows x columns of float64, with NaN where a value is missing. Dates count in seconds."""
    points = np.empty((columns[0].rows, len(columns)), order="F")
    for place, column in enumerate(columns):
        if not isinstance(column.block, np.ndarray):
            raise InputError(f"{subject(argument, columns, column)} holds labels, not numbers. {remedy}")
        points[:, place] = floats(column.block)
    return points


def is_discrete(column: Column) -> bool:
    """Labels, or numbers with so few values that an analysis would leave them as they are."""
    if isinstance(column.block, Labels):
        return True
    numbers, few = stored_numbers(column.block), few_values(column.rows)
    if len(np.unique(numbers[:_GLANCE])) > few + 1:
        return False
    return bool(len(row_frequencies([numbers[:, None]], None)) - is_missing(numbers).any() <= few)


def is_continuous(column: Column) -> bool:
    """Whether these are measurements: fractions, among which new values keep turning up."""
    counts = _fractions(column)[1]
    once = np.count_nonzero(counts == 1)
    distinct = len(counts)
    return bool(
        once == distinct >= 5 or (distinct > _FEW_FRACTIONS and once > distinct / 4) or distinct > 1000
    )


def are_probabilities(columns: Sequence[Column]) -> bool:
    """Whether these are fractions that sum to 1, and so were meant for an exact measure."""
    block = columns[0].block
    if len(columns) > 1 or not isinstance(block, np.ndarray) or block.dtype.kind != "f":
        return False
    return bool(block.min() >= 0 and block.max() < 1 and abs(block.sum(dtype=float) - 1) < 1e-6)


def is_rounded(column: Column) -> bool:
    """Whether these are measurements that repeat only by rounding: many fractions, mostly one step apart."""
    values = _fractions(column)[0]
    gaps = np.diff(values[np.isfinite(values)])
    return bool(len(gaps) >= _FEW_FRACTIONS and np.median(gaps) < 1.5 * gaps.min())


def subject(argument: str, columns: Sequence[Column], column: Column) -> str:
    """What a message calls one column of an argument."""
    return argument if len(columns) == 1 else f'Column "{column.name}" of {argument}'


def _fractions(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values and their counts, or none if the column holds no fraction."""
    if isinstance(column.block, np.ndarray) and column.block.dtype.kind == "f":
        values = column.block[:, 0]
        if (values > np.floor(values)).any():
            return np.unique(values[values == values], return_counts=True)
    return np.empty(0), np.empty(0)
