"""Columns with few levels as bit planes: when that pays, making them, and counting by them."""

from dataclasses import replace

import numpy as np

from infosift.kernels import planes
from infosift.kernels.counting import BUNDLE_CELLS
from infosift.kernels.threads import in_slices
from infosift.kernels.views import read_only
from infosift.table.blocks import ranges, starts_of
from infosift.table.codes import NARROW, Codes, PackedCodes

MOST_LEVELS = 16
"""A column's planes then take less than twice the room of its codes."""
MOST_KEY_LEVELS = 64
FEW_PACKED_CELLS = 2_000_000
"""On so few, planes would save milliseconds, and take a second to compile."""

# Nanoseconds for each row, on a Zen 5, and on the same with only AVX2. Only their ratios matter.
_READ, _JOIN, _INCREMENT = 0.04, 0.05, 0.23
_PACK_PLANE, _STREAM_PLANE = 0.01, 0.003
_VECTOR_PRODUCT, _OTHER_PRODUCT = 0.0005, 0.0025
# Nanoseconds, however few the rows.
_CELL, _CALL = 2.0, 50_000.0
_STEP = 0.3
"""What `in_slices` calls a simple step."""


def worth_packing(levels: np.ndarray, key_levels: np.ndarray, passes: float, rows: int) -> np.ndarray:
    """Which columns repay their planes, if each is counted so many times against keys of these levels."""
    saved = _by_increments(levels, key_levels, rows) - _by_planes(levels, key_levels, 1, rows)
    worth = (levels <= MOST_LEVELS) & (passes * saved > _packing(levels, rows))
    return worth & (np.count_nonzero(worth) * rows > FEW_PACKED_CELLS)


def worth_counting(
    codes: Codes, columns: np.ndarray, levels: np.ndarray, key_levels: int, wanted: np.ndarray
) -> np.ndarray:
    """Which columns to count by planes. `wanted` is columns x keys, and planes would count all of these."""
    usable = codes.stores[columns] == NARROW
    if codes.packed is None or key_levels > MOST_KEY_LEVELS:
        return np.zeros_like(usable)
    usable[usable] = levels[usable] <= codes.packed.levels[codes.slots[columns[usable]]]
    keys, rows = wanted.shape[1], codes.rows
    saved = wanted.sum(axis=1) * _by_increments(levels, key_levels, rows)
    saved -= _by_planes(levels, key_levels, keys, rows)
    worth = usable & (saved > 0)
    return worth & (saved[worth].sum() > _CALL + keys * _packing(key_levels, rows))


def _by_increments(levels: np.ndarray, key_levels: np.ndarray | int, rows: int) -> np.ndarray:
    """The columns of a bundle share an increment."""
    in_a_bundle = np.log(BUNDLE_CELLS / key_levels) // np.log(np.maximum(levels, 2))
    return rows * (_JOIN + _INCREMENT / np.maximum(in_a_bundle, 1))


def _by_planes(levels: np.ndarray, key_levels: np.ndarray | int, keys: int, rows: int) -> np.ndarray:
    product = _VECTOR_PRODUCT if planes.has_vector_popcount() else _OTHER_PRODUCT
    return (levels - 1) * (rows * _STREAM_PLANE + keys * (key_levels - 1) * (rows * product + _CELL))


def _packing(levels: np.ndarray | int, rows: int) -> np.ndarray | float:
    return rows * (_READ + _PACK_PLANE * (levels - 1))


def with_planes(codes: Codes, columns: np.ndarray, levels: np.ndarray) -> Codes:
    """A bit stands for one row, so weighted rows get none. Nor do columns that are not stored as bytes."""
    narrow = codes.stores[columns] == NARROW
    if codes.weights is not None or not narrow.any():
        return codes
    matrix, slots, levels = codes.dense[NARROW], codes.slots[columns[narrow]], levels[narrow]
    firsts, packed_levels = np.zeros((2, len(matrix)), np.int64)
    firsts[slots], packed_levels[slots] = starts_of(levels - 1)[:-1], levels
    return replace(codes, packed=PackedCodes(*_packed(matrix, slots, levels), firsts, packed_levels))


def _packed(matrix: np.ndarray, slots: np.ndarray, levels: np.ndarray) -> planes.Planes:
    firsts, rows = starts_of(levels - 1), matrix.shape[1]
    out = planes.blank_planes(int(firsts[-1]), rows)

    def of_columns(start: int, stop: int) -> None:
        planes.pack(read_only(matrix), slots[start:stop], levels[start:stop], firsts[start:stop], out)

    in_slices(of_columns, len(slots), float(np.sum(_packing(levels, rows))) / _STEP)
    return out


def count_by_planes(
    codes: Codes,
    columns: np.ndarray,
    levels: np.ndarray,
    keys: tuple[np.ndarray, np.ndarray],
    key_levels: int,
    starts: np.ndarray,
    out: np.ndarray,
) -> None:
    """`keys` is a matrix of bytes and some lines of it. `starts` is columns x keys, or -1 for no table."""
    packed, (key_matrix, key_slots) = codes.packed, keys
    assert packed is not None
    key_bits, key_totals = _packed(key_matrix, key_slots, np.full(len(key_slots), key_levels))
    firsts, key_planes = packed.firsts[codes.slots[columns]], np.arange(len(key_totals))

    def of_columns(start: int, stop: int) -> None:
        own_levels = levels[start:stop]
        own = ranges(firsts[start:stop], own_levels - 1)
        shared = planes.shared_scratch(len(own), len(key_planes))
        planes.count_shared(read_only(packed.bits), own, read_only(key_bits), key_planes, shared)
        planes.fill_tables(
            shared,
            packed.totals[own],
            key_totals,
            codes.rows,
            own_levels,
            key_levels,
            starts[start:stop],
            out,
        )

    cost = _by_planes(levels, key_levels, len(key_slots), codes.rows).sum() / _STEP
    in_slices(of_columns, len(columns), cost)
