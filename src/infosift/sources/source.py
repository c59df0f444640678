"""What a source offers."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Protocol

from infosift.engines import Engine, Parts
from infosift.table.batch import Batch, Kind


@dataclass(frozen=True)
class Request:
    """Which columns to load, and what the user said about them. Columns are positions in `Source.names`."""

    columns: Sequence[int]
    """Ascending."""
    categorical: frozenset[int] = frozenset()
    numeric: frozenset[int] = frozenset()
    missing_values: tuple[object, ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    """Both say how to read text as numbers or dates."""
    local: Container[int] = ()
    """Their times stay as the clocks of their zone showed them. All others are converted to UTC."""


@dataclass(frozen=True)
class Table:
    """Typed rows in partitions, ready for any number of passes."""

    names: Sequence[str]
    kinds: Sequence[Kind]
    batches: Parts[Batch]
    sizes: Sequence[int]
    """The rows in each partition."""
    reading: str | None = None
    """For a file, one line on how it was read."""
    notices: tuple[str, ...] = ()
    empty_rows: int = 0
    """The rows without any value that lay among a file's data, and were left out."""
    was_text: bool = False
    """Its columns were typed from their spelling, so what is still labels holds no dates."""

    @property
    def rows(self) -> int:
        return sum(self.sizes)


class Named(Protocol):
    """A table, or what stands in for one, as far as it takes to find a column."""

    @property
    def label(self) -> str:
        """What messages call it: the file's name, or "the table"."""

    @property
    def names(self) -> Sequence[str]:
        """Distinct; x0, x1... where the data has none."""

    @property
    def paths(self) -> tuple[str, ...]:
        """The absolute paths of the files that it reads, if any."""

    @property
    def layout_notices(self) -> tuple[str, ...]:
        """The choices behind the names, such as which row is the header. They may explain a missing name."""


class Source(Named, Protocol):
    """A table whose names are known, but whose rows need not have been read."""

    def load(self, request: Request, engine: Engine) -> Table: ...
