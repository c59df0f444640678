"""Joint counts of columns with few levels, 64 rows to a word.

A plane has one bit for each row, set where a column has a given level, and a cell's count is the number of
bits that two planes share. Level 0 needs no plane, since its cells follow from the totals.
"""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numba
import numpy as np
from llvmlite import binding

from infosift.kernels.jit import lean_kernel, lean_subroutine
from infosift.kernels.tiles import prefetch
from infosift.kernels.values import matches, ones

_TILE_WORDS = 256
"""Twenty planes of a key then fit in a first-level cache."""
_VECTOR_WORDS = 16
"""Two of the widest vectors, which is what one turn of a loop takes."""
_LINE_BYTES = 64


class Planes(NamedTuple):
    bits: np.ndarray
    """Tiles of rows x planes x words."""
    totals: np.ndarray
    """The bits that are set in each plane."""


def blank_planes(planes: int, rows: int) -> Planes:
    """They start at a cache line, since a vector that straddles two takes twice as long to load."""
    tiles = max(-(-rows // (64 * _TILE_WORDS)), 1)
    words = _VECTOR_WORDS * -(-rows // (64 * _VECTOR_WORDS * tiles))
    room = np.empty(8 * tiles * planes * words + _LINE_BYTES, np.uint8)
    start = -room.ctypes.data % _LINE_BYTES
    bits = room[start : start - _LINE_BYTES].view(np.uint64).reshape(tiles, planes, words)
    return Planes(bits, np.zeros(planes, np.int64))


@cache
def has_vector_popcount() -> bool:
    """Whether the processor that kernels are compiled for counts the bits of a vector in one instruction."""
    features = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    if features is None:
        with suppress(RuntimeError):  # LLVM cannot tell on some systems
            features = binding.get_host_cpu_features().flatten()
    return "+avx512vpopcntdq" in (features or "")


@lean_kernel
def pack(codes: np.ndarray, slots: np.ndarray, levels: np.ndarray, firsts: np.ndarray, out: Planes) -> None:
    """Each of these lines of `codes` becomes the planes from its entry in `firsts` on."""
    tiles, _, words = out.bits.shape
    for index in range(len(slots)):
        for tile in range(tiles):
            own = codes[slots[index], 64 * words * tile : 64 * words * (tile + 1)]
            for level in range(1, levels[index]):
                plane = firsts[index] + level - 1
                out.totals[plane] += _pack_level(own, np.uint8(level), out.bits[tile, plane])


@lean_subroutine
def _pack_level(codes: np.ndarray, level: np.uint8, plane: np.ndarray) -> np.int64:
    """Returns the bits set. The rows of a last, partial word lie in reverse, as they do in every plane."""
    whole, rest, total = len(codes) >> 6, np.uint64(0), np.uint64(0)
    for word in range(whole):
        plane[word] = matches(codes, word, level)
    for row in range(64 * whole, len(codes)):
        rest = rest + rest + np.uint64(codes[row] == level)
    for word in range(whole, len(plane)):
        plane[word], rest = rest, np.uint64(0)
    for word in range(len(plane)):
        total += ones(plane[word])
    return np.int64(total)


def shared_scratch(planes: int, key_planes: int) -> np.ndarray:
    """With room for the sums that `count_shared` makes past either end."""
    return np.zeros((planes + 1, key_planes + 3), np.int64)


@lean_kernel
def count_shared(
    bits: np.ndarray, planes: np.ndarray, key_bits: np.ndarray, key_planes: np.ndarray, shared: np.ndarray
) -> None:
    """The bits that each of `planes` shares with each of `key_planes`.

    Two meet four in one loop, so that a load serves several sums, and all of them stay in registers.
    """
    last, last_key = len(planes) - 1, len(key_planes) - 1
    turns = (len(key_planes) + 3) >> 2
    for tile in range(len(bits)):
        own, keys = bits[tile], key_bits[tile]
        for plane in range(0, len(planes), 2):
            x, y = own[planes[plane]], own[planes[min(plane + 1, last)]]
            next_x, next_y = own[planes[min(plane + 2, last)]], own[planes[min(plane + 3, last)]]
            for key in range(0, len(key_planes), 4):
                for word in range(2 * key, len(x), 8 * turns):  # a share of their cache lines in each turn
                    prefetch(next_x, word)
                    prefetch(next_y, word)
                a, b = keys[key_planes[key]], keys[key_planes[min(key + 1, last_key)]]
                c, d = keys[key_planes[min(key + 2, last_key)]], keys[key_planes[min(key + 3, last_key)]]
                ax = bx = cx = dx = ay = by = cy = dy = np.uint64(0)
                for word in range(len(x)):
                    ax += ones(a[word] & x[word])
                    bx += ones(b[word] & x[word])
                    cx += ones(c[word] & x[word])
                    dx += ones(d[word] & x[word])
                    ay += ones(a[word] & y[word])
                    by += ones(b[word] & y[word])
                    cy += ones(c[word] & y[word])
                    dy += ones(d[word] & y[word])
                for place, total in enumerate((ax, bx, cx, dx, ay, by, cy, dy)):
                    shared[plane + (place >> 2), key + (place & 3)] += np.int64(total)


@lean_kernel
def fill_tables(
    shared: np.ndarray,
    totals: np.ndarray,
    key_totals: np.ndarray,
    rows: int,
    levels: np.ndarray,
    key_levels: int,
    starts: np.ndarray,
    out: np.ndarray,
) -> None:
    """Whole tables from the shared bits. `starts` is columns x keys, and negative where none is wanted."""
    first = 0
    for column in range(len(levels)):
        size = levels[column]
        for key in range(starts.shape[1]):
            if starts[column, key] < 0:
                continue
            table = out[starts[column, key] :]
            table[0] = rows
            for code in range(1, size):
                table[code] = totals[first + code - 1]
                table[0] -= table[code]
            for line in range(1, key_levels):
                key_plane = key * (key_levels - 1) + line - 1
                rest = key_totals[key_plane]
                for code in range(1, size):
                    both = shared[first + code - 1, key_plane]
                    table[line * size + code] = both
                    table[code] -= both
                    rest -= both
                table[line * size] = rest
                table[0] -= rest
        first += size - 1
