"""One partition's rows as small integers, a column at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.kernels import encoding
from infosift.kernels.threads import for_each, in_slices
from infosift.kernels.views import read_only

NARROW, WIDE, SPARSE = range(3)
GROUPED, SCATTERED = -2, -1
"""The positions by which a key takes the rows' folds: with groups kept together, or regardless of them."""
FEW_CELLS = 20_000
"""For so few, the faster kernels would save microseconds, and take seconds to compile."""


class SparseCodes(NamedTuple):
    codes: np.ndarray
    rows: np.ndarray
    spans: np.ndarray
    zero_codes: np.ndarray


class PackedCodes(NamedTuple):
    """Some of the NARROW columns once more, as bit planes."""

    bits: np.ndarray
    totals: np.ndarray
    firsts: np.ndarray
    """For each slot, its first plane."""
    levels: np.ndarray
    """And the levels that were packed, or 0."""


@dataclass(frozen=True)
class Codes:
    rows: int
    weights: np.ndarray | None
    stores: np.ndarray
    """For each column, whether it is NARROW, WIDE or SPARSE."""
    slots: np.ndarray
    """And its place there."""
    dense: tuple[np.ndarray, np.ndarray]
    """Columns x rows, of uint8 and of int32."""
    sparse: SparseCodes | None
    folds: np.ndarray | None = None
    """A row for GROUPED, and one for SCATTERED."""
    packed: PackedCodes | None = None

    @staticmethod
    def of_matrix(matrix: np.ndarray) -> Codes:
        """From int32 codes, as columns x rows."""
        columns, rows = matrix.shape
        return Codes(
            rows,
            None,
            np.full(columns, WIDE),
            np.arange(columns),
            (np.empty((0, rows), np.uint8), matrix),
            None,
        )

    @staticmethod
    def of_bytes(
        columns: Sequence[np.ndarray], weights: np.ndarray | None, *, compile_least: bool = False
    ) -> Codes:
        """From columns of at most 256 levels."""
        rows = len(columns[0])
        stores = dense_stores(np.ones(len(columns), int), 0 if compile_least else rows * len(columns))
        slots, dense = allocate(stores, rows)
        for_each(
            lambda slot: np.copyto(dense[stores[0]][slot], columns[slot], "unsafe"), slots.tolist(), rows / 4
        )
        return Codes(rows, weights, stores, slots, dense, None)

    @property
    def nbytes(self) -> int:
        by_row = (each for each in (self.weights, self.folds) if each is not None)
        return sum(
            array.nbytes for array in (*self.dense, *(self.sparse or ()), *(self.packed or ()), *by_row)
        )

    def column(self, position: int) -> np.ndarray:
        if position < 0 and self.folds is not None:
            return self.folds[position]
        store, slot = self.stores[position], self.slots[position]
        if self.sparse is None or store != SPARSE:
            return self.dense[store][slot]
        codes, rows, spans, zero_codes = self.sparse
        column = np.full(self.rows, zero_codes[slot], np.int32)
        column[rows[spans[slot] : spans[slot + 1]]] = codes[spans[slot] : spans[slot + 1]]
        return column

    def extended(self, matrix: np.ndarray) -> Codes:
        """With more columns at the end, from their int32 codes as columns x rows."""
        narrow, wide = self.dense
        return replace(
            self,
            stores=np.append(self.stores, np.full(len(matrix), WIDE)),
            slots=np.append(self.slots, len(wide) + np.arange(len(matrix))),
            dense=(narrow, np.vstack([wide, matrix]) if len(wide) else matrix),
        )

    def picked(self, columns: np.ndarray) -> Codes:
        """Only these columns, without a copy. All sparse ones must be among them, in their order."""
        return replace(self, stores=self.stores[columns], slots=self.slots[columns])

    def take(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Some rows of some columns of at most 256 levels, as columns x rows."""
        taken = np.empty((len(columns), len(rows)), np.uint8)
        stores, slots = self.stores[columns], self.slots[columns]
        for store, matrix in enumerate(self.dense):
            own = slots[stores == store]
            few = 8 * len(own) < len(matrix)
            taken[stores == store] = matrix[own].take(rows, axis=1) if few else matrix.take(rows, axis=1)[own]
        if self.sparse is not None:
            from scipy.sparse import csc_array

            codes, stored_rows, spans, zero_codes = self.sparse
            own = slots[stores == SPARSE]
            above = (
                csc_array((codes + 1, stored_rows, spans), (self.rows, len(zero_codes)))[:, own][rows]
                .toarray()
                .T
            )
            taken[stores == SPARSE] = np.where(above, above - 1, zero_codes[own, None])
        return taken


def recode(codes: Codes, lookups: np.ndarray, starts: np.ndarray, levels: np.ndarray) -> Codes:
    """Map each column's codes through its own lookup, to `levels` new ones."""
    stores = np.where(codes.stores == SPARSE, SPARSE, dense_stores(levels, codes.rows * len(levels)))
    slots, dense = allocate(stores, codes.rows)

    def of_columns(columns: np.ndarray, old: int, new: int, start: int, stop: int) -> None:
        own = columns[start:stop]
        source = read_only(codes.dense[old])
        encoding.look_up(source, codes.slots[own], lookups, starts[own], dense[new], slots[own])

    for old, new in ((NARROW, NARROW), (WIDE, NARROW), (WIDE, WIDE)):
        columns = np.flatnonzero((codes.stores == old) & (stores == new))
        if len(columns):
            in_slices(partial(of_columns, columns, old, new), len(columns), len(columns) * codes.rows)
    sparse = codes.sparse
    if sparse is not None:
        own = starts[:-1][stores == SPARSE]
        stored = lookups[np.repeat(own, np.diff(sparse.spans)) + sparse.codes]
        sparse = sparse._replace(codes=stored, zero_codes=lookups[own + sparse.zero_codes])
    return Codes(codes.rows, codes.weights, stores, slots, dense, sparse, codes.folds)


def dense_stores(levels: np.ndarray, cells: int) -> np.ndarray:
    """A small table is all of one type, which halves the kernels that it needs."""
    return np.where(levels > (256 if cells > FEW_CELLS else 0), WIDE, NARROW)


def allocate(stores: np.ndarray, rows: int) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    slots, sizes = np.empty(len(stores), np.int64), np.bincount(stores, minlength=3)
    for store, size in enumerate(sizes):
        slots[stores == store] = np.arange(size)
    return slots, (np.empty((sizes[NARROW], rows), np.uint8), np.empty((sizes[WIDE], rows), np.int32))
