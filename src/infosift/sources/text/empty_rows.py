"""Counting the rows that are left out of text: those without any value, and repeats of the header."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from infosift.phrases import counted

_KEY = b"empty rows"
_FEW = 20


@dataclass(frozen=True)
class EmptyRows:
    between: int = 0
    trailing: int = 0
    """Below the last row of a file that has a value."""
    headers: int = 0

    @classmethod
    def of(cls, empty: np.ndarray, *, last: bool = True, headers: int = 0) -> EmptyRows:
        """From a flag for each row of a partition, which may be the last of its file."""
        trailing = int(np.append(empty[::-1], False).argmin()) if last else 0
        return cls(int(np.count_nonzero(empty)) - trailing, trailing, headers)

    @classmethod
    def in_table(cls, table: pa.Table) -> EmptyRows:
        return cls(*map(int, (table.schema.metadata or {}).get(_KEY, b"").split()))

    def attached_to(self, table: pa.Table) -> pa.Table:
        """A partition gives only a table, so the counts travel in its metadata."""
        return table.replace_schema_metadata({_KEY: f"{self.between} {self.trailing} {self.headers}"})

    def __add__(self, other: EmptyRows) -> EmptyRows:
        return EmptyRows(
            self.between + other.between, self.trailing + other.trailing, self.headers + other.headers
        )

    def among_data(self, rows: int) -> int:
        """Spreadsheets leave some empty rows at the end. Over a tenth of the table may be lost data."""
        return self.between + (self.trailing if self.trailing > max(_FEW, rows / 10) else 0)

    def remark(self) -> str | None:
        total = self.between + self.trailing
        return f"{counted(total, 'empty row')} left out" if total else None


NO_EMPTY_ROWS = EmptyRows()


def notice_on_empty_rows(count: int) -> str:
    return (
        f"{counted(count, 'empty row')} among the data {'was' if count == 1 else 'were'} left out. "
        'To keep such a row of a text file as missing values, write "" in one of its cells.'
    )


def notice_on_headers(count: int) -> str:
    return (
        f"{counted(count, 'row')} that only repeated the header {'was' if count == 1 else 'were'} left out. "
        "If the first row is data too, pass header=False."
    )
