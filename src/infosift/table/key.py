"""The key that columns are counted against: the target, after any columns to condition on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from infosift.kernels import counting
from infosift.kernels.views import read_only
from infosift.table.codes import Codes

_LARGEST_LOOKUP = 1 << 22


@dataclass(frozen=True)
class Key:
    """The joint code of some columns, the last one varying fastest. With no column, every row has key 0."""

    levels: int = 1
    before: Key | None = None
    column: int = -1
    size: int = 1
    occupied: np.ndarray | None = None
    """The joint codes that occur, if they are numbered afresh."""
    numbers: np.ndarray | None = None

    def then(self, column: int, size: int) -> Key:
        return Key(self.levels * int(size), self, int(column), int(size))

    def renumbered(self, occupied: np.ndarray, numbers: np.ndarray) -> Key:
        return replace(self, levels=int(numbers.max()) + 1, occupied=occupied, numbers=numbers)

    def of(self, codes: Codes) -> np.ndarray:
        if self.before is None:
            return np.zeros(codes.rows, np.uint16)
        span = self.before.levels * self.size
        own, dtype = codes.column(self.column), _dtype_for(span)
        if self.before.levels == 1:
            key: np.ndarray = own.astype(dtype)
        else:
            key = np.empty(codes.rows, dtype)
            counting.extend_key(self.before.of(codes), read_only(own), self.size, key)
        if self.occupied is None or self.numbers is None:
            return key
        dtype = _dtype_for(self.levels)
        if span > _LARGEST_LOOKUP:
            return self.numbers[self.occupied.searchsorted(key)].astype(dtype)
        numbers: np.ndarray = np.zeros(span, dtype)
        numbers[self.occupied] = self.numbers
        return numbers.take(key)


def _dtype_for(levels: int) -> type:
    return np.uint16 if levels <= 1 << 16 else np.int64
