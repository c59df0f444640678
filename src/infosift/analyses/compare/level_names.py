"""Names for one column's levels: its labels, its values, or ranges of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infosift.sources.buffers import to_arrow
from infosift.sources.labels import BOOLEANS
from infosift.sources.partitioned import ColumnType
from infosift.table.batch import Kind
from infosift.table.bins import Bins
from infosift.table.codebook import Levels

if TYPE_CHECKING:
    import pyarrow as pa

MISSING, ANY_VALUE = "(missing)", "(any value)"


class Run(NamedTuple):
    """Neighbouring bins, by their codes."""

    first: int
    last: int
    is_single: bool
    """It holds one value."""


@dataclass(frozen=True)
class Naming:
    missing: int
    """The code of a missing value. Values come before it, and stray words or the pool after."""
    texts: pa.Array | None
    """The labels, or the stray words among numbers."""
    edges: np.ndarray | None = None
    exact: bool = True
    boolean: bool = False

    @property
    def ordered(self) -> int:
        """How many of the first codes are bins in order."""
        return 0 if self.edges is None else self.missing

    @property
    def first_text(self) -> int:
        return 0 if self.edges is None else self.missing + 1

    def ranks(self, codes: np.ndarray) -> np.ndarray:
        """For each code, its label's place among theirs in the alphabet, or 0 if it has no label."""
        ranks = np.zeros(len(codes), np.int64)
        if self.texts is not None:
            import pyarrow.compute as pc

            places = codes - self.first_text
            named = (places >= 0) & (places < len(self.texts))
            ranks[named] = np.from_dlpack(pc.rank(self.texts.take(to_arrow(places[named]))))
        return ranks

    def level(self, code: int) -> str:
        """Any level but a bin of several values."""
        if code == self.missing:
            return MISSING
        if self.edges is not None and code < self.missing:
            value = self.edges[code : code + 1]
            return BOOLEANS[int(value[0])] if self.boolean else _spelled(value, exact=True)[0]
        assert self.texts is not None
        place = code - self.first_text
        return self.texts[place].as_py() if place < len(self.texts) else "(rare labels)"

    def ranges(self, runs: Sequence[Run]) -> list[str]:
        """For consecutive runs."""
        assert self.edges is not None
        alone = [self.level(run.first) if run.is_single else None for run in runs]
        if self.exact:
            ends = iter(_spelled(self.edges[[end for run in runs for end in run[:2]]], exact=False))
            names = [f"{low} to {high}" for low, high in zip(ends, ends, strict=True)]
        else:
            edges = _spelled(self.edges[[run.first for run in runs]], exact=False)[1:]
            names = list(map(_between, [None, *edges], [*edges, None], [None, *alone]))
        return [value or name for value, name in zip(alone, names, strict=True)]


class BlockLevels(NamedTuple):
    """What it takes to name the levels of a block of columns."""

    texts: pa.Array | None
    edges: np.ndarray | None = None
    """Column after column, from each of `starts`. None for a column of labels."""
    starts: np.ndarray = np.empty(0)
    exact: np.ndarray = np.empty(0)
    dtype: np.dtype | None = None
    """Of the values, which the edges may have lost."""
    boolean: bool = False

    @staticmethod
    def of(coder: Bins | Levels, column_type: ColumnType) -> BlockLevels:
        if isinstance(coder, Levels):
            return BlockLevels(coder.labels)
        edges = coder.edges
        if column_type.kind == Kind.DATE and column_type.dtype is not None:
            edges = edges.view(column_type.dtype)
        boolean = column_type.kind == Kind.BOOLEAN
        return BlockLevels(coder.words, edges, coder.starts, coder.exact, column_type.dtype, boolean)

    def naming(self, column: int) -> Naming:
        """`column` counts from the start of the block."""
        if self.edges is None:
            assert self.texts is not None
            return Naming(len(self.texts), self.texts)
        edges = self.edges[self.starts[column] : self.starts[column + 1]]
        if self.dtype == np.float32:
            with np.errstate(over="ignore"):
                edges = edges.astype(np.float32)
        return Naming(len(edges), self.texts, edges, bool(self.exact[column]), self.boolean)


def _between(low: str | None, high: str | None, value_before: str | None) -> str:
    if low is None:
        return ANY_VALUE if high is None else f"under {high}"
    if value_before is not None:
        return f"over {value_before}" if high is None else f"over {value_before}, under {high}"
    return f"{low} and over" if high is None else f"{low} to {high}"


def _spelled(values: np.ndarray, *, exact: bool) -> list[str]:
    """Unless `exact`, with no more digits than it takes to tell the values apart."""
    if values.dtype.kind == "m":
        return _durations(values)
    numbers = values.tolist()
    if values.dtype.kind == "M":
        units: Any = ("auto",) if exact else ("D", "m", "s", "ms")
        ways = (np.datetime_as_string(values, unit).tolist() for unit in units)
    elif values.dtype.kind == "i" or exact:
        return [str(value + 0).removesuffix(".0") for value in values]
    else:
        ways = ([_rounded(number, digits) for number in numbers] for digits in (3, 4, 6, 9, 12))
    best: list[str] = []
    for way in ways:
        best = max(best, way, key=lambda texts: len(set(texts)))
        if len(set(best)) == len(set(numbers)):
            break
    return best


def _rounded(value: float, digits: int) -> str:
    """The whole part is never cut. The edge just above 0 is 0."""
    return (
        f"{value:.0f}"
        if 10**digits <= abs(value) < 1e15
        else f"{value * (abs(value) > 1e-300) + 0:.{digits}g}"
    )


def _durations(values: np.ndarray) -> list[str]:
    if np.datetime_data(values.dtype)[0] in ("Y", "M", "generic"):
        return values.astype(str).tolist()
    seconds = values / np.timedelta64(1, "s")
    unit, size = next(
        (each for each in (("days", 86400), ("h", 3600), ("min", 60)) if abs(seconds).max() >= 2 * each[1]),
        ("s", 1),
    )
    return [f"{text} {unit}" for text in _spelled(seconds / size, exact=False)]
