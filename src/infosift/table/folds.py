"""Which fold each row is counted in. Rows that belong together must share one.

Each way is a function of a partition and the position of its first row, so partitioning cannot change it.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

import numpy as np

from infosift.table.batch import Labels, Worded
from infosift.table.cells import Cells, floats, missing_rows
from infosift.table.rows import column_of, columns_of
from infosift.table.survey import Weighted

FOLDS = 32
_LEAST_BLOCK = 4


@dataclass(frozen=True)
class Scattered:
    """Each row is a group of its own."""

    count: int

    def __call__(self, part: Weighted, start: int) -> np.ndarray:
        return _hashed(np.arange(start, start + part.batch.rows, dtype=np.uint64), self.count)


@dataclass(frozen=True)
class RowBlocks:
    """Equal stretches of the rows."""

    count: int
    rows: int

    def __call__(self, part: Weighted, start: int) -> np.ndarray:
        ends = (np.arange(self.count + 1) * self.rows // self.count - start).clip(0, part.batch.rows)
        return np.arange(self.count, dtype=np.uint8).repeat(np.diff(ends))


@dataclass(frozen=True)
class TimeBlocks:
    column: int
    edges: np.ndarray
    """Where each block but the first starts."""

    @property
    def count(self) -> int:
        return len(self.edges) + 1

    def __call__(self, part: Weighted, start: int) -> np.ndarray:
        return self.edges.searchsorted(digests(column_of(part.batch, self.column)), side="right").astype(
            np.uint8
        )


@dataclass(frozen=True)
class Groups:
    """Rows with one value share a fold, and a row without a value is a group of its own."""

    column: int
    few: np.ndarray | None
    """The digests of all groups, ascending, if they are so few that hashing would leave folds empty."""

    @property
    def count(self) -> int:
        return FOLDS if self.few is None else min(FOLDS, len(self.few))

    def __call__(self, part: Weighted, start: int) -> np.ndarray:
        cells = column_of(part.batch, self.column)
        values = digests(cells)
        if self.few is None:
            folds = _hashed(values.view(np.uint64), self.count)
        else:
            folds = (self.few.searchsorted(values) % self.count).astype(np.uint8)
        alone = np.flatnonzero(missing_rows(cells))
        folds[alone] = _hashed((start + alone).astype(np.uint64), self.count)
        return folds


@dataclass(frozen=True)
class Copies:
    """Rows that are equal in some columns share a fold."""

    columns: tuple[int, ...]
    count: int = FOLDS

    def __call__(self, part: Weighted, start: int) -> np.ndarray:
        return _hashed(row_hashes(map(digests, columns_of(part.batch, self.columns))), self.count)


Folds: TypeAlias = Scattered | RowBlocks | TimeBlocks | Groups | Copies


def row_hashes(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Equal for rows that are equal in all these columns of floats, whichever zero or NaN they hold."""
    bits = (np.where(values == values, values + 0.0, np.nan).view(np.uint64) for values in columns)
    return reduce(lambda hashes, more: mixed(hashes) + more, bits)


def digests(cells: Cells) -> np.ndarray:
    """Floats that are equal where the values are, whatever type holds them. Dates stay in their own unit."""
    if isinstance(cells, Labels):
        return np.append(label_digests(cells.levels.to_pylist()), np.nan)[cells.indexes]
    if isinstance(cells, Worded):
        return np.fmax(digests(cells.numbers), digests(cells.words))
    return floats(cells.view(np.int64) if cells.dtype.kind in "Mm" else cells)


def label_digests(labels: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(label.encode(errors="replace")) for label in labels], float)


def mixed(bits: np.ndarray) -> np.ndarray:
    """A hash of each uint64, which no two share."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        bits = (bits ^ (bits >> 31)) * np.uint64(multiplier)
    return bits


def _hashed(bits: np.ndarray, count: int) -> np.ndarray:
    return ((mixed(bits) >> 32) * np.uint64(count) >> 32).astype(np.uint8)


def block_count(rows: int) -> int:
    return max(2, min(FOLDS, rows // _LEAST_BLOCK))
