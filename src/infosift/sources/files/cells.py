"""The cells of a sheet as text that loses nothing of their values."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources.buffers import filled, present, strings, to_arrow
from infosift.sources.text.forms import matching, only

# The reader spells a time or a duration as a date that long after the workbook's epoch, 1900 or 1904.
_NEAR_THE_EPOCH = r"(?:18\d|19[0-2])\d-\d\d-\d\d \d\d:.*"
_DAY = 86_400_000
"""In milliseconds, the reader's unit."""


class Cells:
    """The reader gives a whole sheet as one type at a time, with null for cells that are not of it."""

    def __init__(self, book: Any, sheet: str) -> None:
        self._book, self._sheet = book, sheet
        self._loaded: dict[str, pa.RecordBatch] = {}

    def texts(self) -> list[pa.Array]:
        columns = (column.cast(pa.large_string()) for column in self._as("string").columns)
        return [self._with_times(self._with_numbers(texts, at), at) for at, texts in enumerate(columns)]

    def are_numbers(self, column: int) -> np.ndarray:
        """Of numbers and texts, the reader turns only the numbers into booleans."""
        return present(self._as("boolean")[column])

    def _as(self, dtype: str) -> pa.RecordBatch:
        if dtype not in self._loaded:
            cells = self._book.load_sheet(self._sheet, header_row=None, skip_rows=0, dtypes=dtype)
            self._loaded[dtype] = pa.record_batch(cells)
        return self._loaded[dtype]

    def _with_numbers(self, texts: pa.Array, column: int) -> pa.Array:
        """The reader rounds numbers to nine decimals, and spells 1e20 as an ID of 21 digits."""
        digits = matching(texts, r"-?\d+(?:\.\d+)?")
        if not digits.any():
            return texts
        numbers = self._as("float")[column]
        exact, shown = filled(numbers, np.float64, np.nan), np.full(len(texts), np.nan)
        shown[digits] = filled(only(texts, digits).cast(pa.float64()), np.float64, np.nan)
        misspelled = digits & (shown != exact) & ~np.isnan(exact)
        if (huge := np.abs(shown) >= 2.0**63).any():
            misspelled |= huge & self.are_numbers(column)
        return pc.if_else(to_arrow(misspelled), numbers.cast(texts.type), texts)

    def _with_times(self, texts: pa.Array, column: int) -> pa.Array:
        times = matching(texts, _NEAR_THE_EPOCH)
        if not times.any():
            return texts
        elapsed = self._as("duration")[column]
        milliseconds = filled(elapsed, np.int64, 0)
        times &= present(elapsed)
        beyond_a_day = times & ((milliseconds < 0) | (milliseconds >= _DAY))
        if beyond_a_day.any() and not self._is_duration(int(beyond_a_day.argmax()), column):
            times &= ~beyond_a_day
        clocks = (clock(timedelta(milliseconds=each)) for each in milliseconds[times].tolist())
        return pc.replace_with_mask(texts, to_arrow(times), strings(clocks))

    def _is_duration(self, row: int, column: int) -> bool:
        """Only its format tells a duration from an early date, and the reader shows that for a lone cell."""
        names = self._as("string").schema.names
        others = {name: "string" for at, name in enumerate(names) if at != column}  # or empty ones are logged
        cells = self._book.load_sheet(self._sheet, header_row=None, skip_rows=row, n_rows=1, dtypes=others)
        return pa.types.is_duration(pa.record_batch(cells).schema.types[column])


def clock(elapsed: timedelta) -> str:
    """As a sheet shows it: 18:30:00, 125:00:00 or -5:00:00."""
    minutes, seconds = divmod(abs(elapsed), timedelta(minutes=1))
    fraction = f".{seconds.microseconds:06}".rstrip("0").rstrip(".")
    sign = "-" if elapsed < timedelta(0) else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds.seconds:02}{fraction}"
