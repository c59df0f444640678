"""The joint counts of columns with one key, dense or hashed. Cell `key * levels + code` in either."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from infosift.errors import InputError
from infosift.kernels import counting
from infosift.lazy import lazy
from infosift.table.blocks import starts_of
from infosift.table.value_counts import value_counts

MOST_OCCUPIED_CELLS = 20_000_000
_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class DenseTables:
    """Many tables, end to end in one buffer."""

    columns: np.ndarray
    levels: np.ndarray
    key_levels: int
    counts: np.ndarray

    @lazy
    def starts(self) -> np.ndarray:
        return starts_of(self.levels) * self.key_levels

    def __add__(self, other: DenseTables) -> DenseTables:
        return replace(self, counts=self.counts + other.counts)

    def table(self, index: int) -> np.ndarray:
        """Key x code."""
        return self.counts[self.starts[index] : self.starts[index + 1]].reshape(self.key_levels, -1)

    def margins(self) -> np.ndarray:
        """Each column's own counts, end to end."""
        margins = np.zeros(len(self.counts) // self.key_levels, np.int64)
        counting.sum_over_key(self.counts, self.levels, self.key_levels, margins)
        return margins

    def key_margin(self) -> np.ndarray:
        return self.table(0).sum(axis=1)

    def at_code(self, indexes: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """For some of the tables, the counts by key of one code each."""
        lines = np.outer(self.levels[indexes], np.arange(self.key_levels))
        return self.counts[(self.starts[indexes] + codes)[:, None] + lines]

    def occupied(self) -> np.ndarray:
        return np.flatnonzero(self.counts)


@dataclass(frozen=True)
class HashedTable:
    """One table with far more cells than rows, as its occupied cells in ascending order."""

    columns: np.ndarray
    levels: np.ndarray
    key_levels: int
    cells: np.ndarray
    counts: np.ndarray

    def __add__(self, other: HashedTable) -> HashedTable:
        """By insertion, which takes half the memory of sorting the two together."""
        if len(self.cells) < len(other.cells):
            return other + self
        places = self.cells.searchsorted(other.cells)
        new = self.cells.take(places, mode="clip") != other.cells
        _check_occupied(int(len(self.cells) + np.count_nonzero(new)))
        counts = np.insert(self.counts, places[new], 0)
        counts[places + np.cumsum(new) - new] += other.counts
        return replace(self, cells=np.insert(self.cells, places[new], other.cells[new]), counts=counts)

    def margins(self) -> np.ndarray:
        return sum_by(self.cells % self.levels[0], self.counts, self.levels[0])

    def key_margin(self) -> np.ndarray:
        return sum_by(self.cells // self.levels[0], self.counts, self.key_levels)

    def at_code(self, indexes: np.ndarray, codes: np.ndarray) -> np.ndarray:
        keys, own = np.divmod(self.cells, self.levels[0])
        return np.array([sum_by(keys, self.counts * (own == code), self.key_levels) for code in codes])

    def occupied(self) -> np.ndarray:
        return self.cells

    def densified(self, key_groups: np.ndarray, code_groups: np.ndarray) -> DenseTables:
        """With keys and codes merged into groups."""
        key_levels, levels = int(key_groups.max()) + 1, int(code_groups.max()) + 1
        counts = np.zeros(key_levels * levels, np.int64)
        for start in range(0, len(self.cells), _CELLS_AT_ONCE):
            own = slice(start, start + _CELLS_AT_ONCE)
            keys, codes = np.divmod(self.cells[own], self.levels[0])
            np.add.at(counts, key_groups[keys] * levels + code_groups[codes], self.counts[own])
        return DenseTables(self.columns, np.array([levels]), key_levels, counts)


Tables: TypeAlias = DenseTables | HashedTable


def sum_by(groups: np.ndarray, counts: np.ndarray | None, size: int) -> np.ndarray:
    return np.bincount(groups, counts, size).astype(np.int64, copy=False)


def occupied_cells(cells: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct cells in ascending order, and the weight in each."""
    distinct, counts = value_counts(cells, weights)
    _check_occupied(len(distinct))
    return distinct.astype(np.int64, copy=False), counts


def _check_occupied(cells: int) -> None:
    if cells > MOST_OCCUPIED_CELLS:
        raise InputError(
            f"Some columns have more than {MOST_OCCUPIED_CELLS:,} combinations of values, the limit. "
            "Leave out those with the most labels, with ignore=."
        )
