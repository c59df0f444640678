"""The form in which every source hands over its rows."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy.sparse import csc_array

MISSING_INTEGER = np.iinfo(np.int64).min
"""Stands for a missing value in an int64 column, as it does for NaT in numpy's dates."""
EXACT_IN_FLOATS = 2**53
"""From this size, a float no longer holds every whole number."""
LARGEST_WHOLE = 2**63 - 1024
"""The greatest int64 that a float holds."""


class Kind(StrEnum):
    NUMERIC = "numeric"
    DATE = "date"
    BOOLEAN = "boolean"
    CATEGORICAL = "categorical"

    @property
    def ordered(self) -> bool:
        return self in (Kind.NUMERIC, Kind.DATE)


@dataclass(frozen=True)
class Labels:
    """One column of categories or booleans."""

    indexes: np.ndarray
    """For each row, an int32 position in `levels`, or -1 where the value is missing."""
    levels: pa.Array
    """Distinct strings (`large_string`), never null. Some may be unused."""
    in_order: bool = False
    """The source states that the levels are, as an ordered category does. Slices and segments follow it."""

    @property
    def nbytes(self) -> int:
        return self.indexes.nbytes + self.levels.nbytes


@dataclass(frozen=True)
class Worded:
    """One ordered column in which a few cells hold words, such as `<0.01` or `refused`."""

    numbers: np.ndarray
    """Rows x 1, missing where a word stands."""
    words: Labels
    """Missing where a number stands."""

    @property
    def nbytes(self) -> int:
        return self.numbers.nbytes + self.words.nbytes


Block: TypeAlias = "np.ndarray | Labels | Worded | csc_array"
"""One or more neighbouring columns.

An array is rows x columns, in either memory order, of float32 or float64 (NaN is missing), of integers
other than uint64 (`MISSING_INTEGER` is missing), or of datetime64 or timedelta64. A matrix stays one
block, so that a wide table costs no Python object per column. A sparse matrix has sorted indices and
no duplicate entries.
"""


@dataclass(frozen=True)
class Batch:
    """The rows of one partition. All batches of a table have blocks of the same types, widths and dtypes."""

    rows: int
    blocks: tuple[Block, ...]

    @property
    def nbytes(self) -> int:
        return sum(map(_bytes_in, self.blocks))


def _bytes_in(block: Block) -> int:
    if isinstance(block, np.ndarray | Labels | Worded):
        return block.nbytes
    return block.data.nbytes + block.indices.nbytes + block.indptr.nbytes


def width(block: Block) -> int:
    return 1 if isinstance(block, Labels | Worded) else block.shape[1]


def dtypes_in(batch: Batch) -> np.ndarray:
    """Of each column, as text. Labels have none."""
    numbers: Any = (block.numbers if isinstance(block, Worded) else block for block in batch.blocks)
    dtypes = ["" if isinstance(block, Labels) else block.dtype.str for block in numbers]
    return np.array(dtypes).repeat(list(map(width, batch.blocks)))


def is_missing(numbers: np.ndarray) -> np.ndarray:
    if numbers.dtype.kind == "i":
        return numbers == MISSING_INTEGER
    return numbers != numbers
