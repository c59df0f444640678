"""How much is read at a time, and the most that is read at all."""

from collections.abc import Sequence
from typing import TypeVar

from infosift.errors import InputError

T = TypeVar("T")

TEXT_PARTITION = 16 * 2**20
"""Bytes of text in a partition. Wide tables get more, so that a partition is not just a few rows."""
TYPED_PARTITION = 32 * 2**20
"""Bytes that a partition of a Parquet or Arrow file takes once it is decoded."""
LEAST_ROW = 40
"""Bytes. However few its columns, a row in work has weights, keys and a place in a sort."""
HELD_RECORDS = 64 * 2**20
"""Bytes of JSON Lines that stay parsed from the search for their keys. The rest are parsed again."""
COLUMNS_AT_ONCE = 10_000
"""Arrow's readers take 5 kB or more for each column that they are asked for."""
BYTES_PER_COLUMN = 500
"""What the objects around an array take, however short it is."""

MOST_COLUMNS = 200_000
LONGEST_ROW = 32 * 2**20
"""Bytes in a row of text, and so in a cell."""
LARGEST_DOCUMENT = 2**30
"""Unpacked bytes. A workbook, like a JSON document, can only be read whole."""
MOST_SHEET_CELLS = 100_000_000
"""Rows x columns of a sheet, up to the last that hold a value."""
MOST_UNWRITTEN_CELLS = 50_000_000
"""Cells in a partition that its text only implies, and that so take far more memory than the text does."""


def slabs(columns: Sequence[T]) -> list[Sequence[T]]:
    """As many as are read at once."""
    return [columns[start : start + COLUMNS_AT_ONCE] for start in range(0, len(columns), COLUMNS_AT_ONCE)]


def check_columns(count: int, label: str) -> None:
    if count > MOST_COLUMNS:
        raise InputError(
            f"{label} has {count:,} columns, and the limit is {MOST_COLUMNS:,}. Is it transposed?"
        )


def check_sheet(rows: int, columns: int, label: str) -> None:
    if rows * columns > MOST_SHEET_CELLS:
        raise InputError(
            f"A sheet of {label} reaches row {rows:,} and column {columns:,}, and the limit "
            f"is {MOST_SHEET_CELLS:,} cells. Delete stray cells, or save the table as CSV."
        )


def check_unwritten_cells(count: int, label: str) -> None:
    if count > MOST_UNWRITTEN_CELLS:
        raise InputError(
            f"The rows of {label} leave out or repeat {count:,} cells, and the limit is "
            f"{MOST_UNWRITTEN_CELLS:,} in {TEXT_PARTITION // 2**20} MB. "
            "Save the table as Parquet, or pass it as a sparse matrix."
        )
