"""From long columns of numbers to their codes.

A search among the edges would take seven dependent steps for each value. Instead, vector arithmetic
puts each value in one of many narrow buckets, and a lookup gives the bucket's code. Only the few values
that share a bucket with an edge, or lie outside all buckets, are searched for.
"""

from typing import NamedTuple

import numpy as np

from infosift.kernels.encoding import search
from infosift.kernels.jit import lean_kernel, lean_subroutine
from infosift.kernels.tiles import Matrix, offset
from infosift.kernels.values import is_missing, trailing_zeros

BUCKETS = 2048
_BODY, _TAIL = 128, 10
"""Of more than 128 edges, up to 10 at each end are taken to lie far out in the tails, and get no buckets."""
_ONE = int(np.float32(1).view(np.uint32))
_UNSURE_BIT = 15
_UNSURE = 1 << _UNSURE_BIT
_ANYWHERE = _UNSURE - 1


class Scratch(NamedTuple):
    """The scales and lookups of the columns in one tile."""

    direct: bool
    """The columns are integers of so short a range that each has a bucket to itself."""
    lows: np.ndarray
    slopes: np.ndarray
    densities: np.ndarray
    caps: np.ndarray
    lookups: np.ndarray
    buckets: np.ndarray


def scratch_for(matrix: Matrix, edges: np.ndarray, starts: np.ndarray) -> Scratch:
    columns = matrix.tile_columns
    spans = edges[starts[1:] - 1].astype(float) - edges[starts[:-1]] if edges.dtype.kind == "i" else None
    return Scratch(
        spans is not None
        and bool(spans.max() < min(BUCKETS, 4 * matrix.rows) - 1 and abs(edges).max() < 2**52),
        np.empty(columns, edges.dtype),
        np.empty(columns, np.float32),
        np.empty(columns, np.float32),
        np.empty(columns, np.uint32),
        np.empty((columns, BUCKETS + 3), np.uint16),
        np.empty(matrix.tile_rows * columns, np.uint16),
    )


@lean_subroutine
def _place(value: float, low: float, slope: np.float32) -> np.uint32:
    """The bits of 1 + slope (value - low): linear at first, then logarithmic, to suit skewed columns too.

    Read as unsigned, what is too low or missing lands far above the rest.
    """
    return np.uint32(
        np.float32(np.float32(value - low) * slope + np.float32(1)).view(np.uint32) - np.uint32(_ONE)
    )


@lean_subroutine
def _bucket(
    value: float, direct: bool, low: float, slope: np.float32, density: np.float32, cap: np.uint32
) -> np.int32:
    if isinstance(low, np.int64):  # noqa: SIM102 - the compiler prunes only a bare isinstance
        if direct:
            above = np.uint64(value - low)
            return np.int32(above if above < cap else cap)
    place = _place(value, low, slope)
    return np.int32(np.float32(np.int32(place if place < cap else cap)) * density)


@lean_subroutine
def _prepare(edges: np.ndarray, exact: bool, rows: int, scratch: Scratch, column: int) -> None:
    """Choose one column's scale, and fill its lookup. An exact column has no value but its edges."""
    tail = 0 if exact else min(max(len(edges) - _BODY, 0) // 2, _TAIL)
    if tail and (edges[1] == edges[0] or edges[-1] - edges[-2] <= 1e-12 * abs(edges[-2])):
        tail = 0  # an end that is fenced off is a heavy value, with too many rows to search for
    first = 0 if exact or len(edges) == 1 else 1 + tail
    low, high = edges[first], edges[-1 - tail]
    span = np.float64(high) - np.float64(low)
    knee = np.float64(edges[(first + len(edges) - tail) // 2]) - np.float64(low) + span / 1e9 if span else 1.0
    slope, density, cap = np.float32(1 / knee), np.float32(0), np.uint32(0)
    if scratch.direct:
        cap = np.uint32(high - low + 1)
    elif knee > 1e-30 and span < 2.0**62:  # otherwise every value is outside, and is searched for
        buckets, top = min(BUCKETS, rows + 1, 16 * len(edges)), _place(high, low, slope) + BUCKETS * 8
        density, cap = np.float32((buckets - 0.5) / top), np.uint32(top * (buckets + 0.5) / (buckets - 0.5))
    scratch.lows[column], scratch.slopes[column] = low, slope
    scratch.densities[column], scratch.caps[column] = density, cap

    lookup, below = scratch.lookups[column], first
    outside = np.int32(cap) if scratch.direct else np.int32(np.float32(np.int32(cap)) * density)
    for bucket in range(outside):
        lookup[bucket] = 0
    for index in range(first, len(edges)):
        lookup[_bucket(edges[index], scratch.direct, low, slope, density, cap)] += 1
    for bucket in range(outside):
        inside = lookup[bucket]
        below += inside
        settled = inside == 0 or (inside == 1 and (exact or scratch.direct))
        lookup[bucket] = below - 1 if settled else max(below - inside - 1, 0) | _UNSURE
    lookup[outside] = _UNSURE | _ANYWHERE


@lean_subroutine
def _bucket_tile(matrix: Matrix, top: int, rows: int, left: int, columns: int, scratch: Scratch) -> None:
    direct, lows, slopes, densities, caps, _, buckets = scratch
    if matrix.row_step == 1:
        values = matrix.flat[offset(matrix, top, left) :]
        low, slope, density, cap = lows[0], slopes[0], densities[0], caps[0]
        for row in range(rows):
            buckets[row] = _bucket(values[row], direct, low, slope, density, cap)
        return
    for row in range(rows):
        values, out = matrix.flat[offset(matrix, top + row, left) :], buckets[row * columns :]
        for at in range(columns):
            out[at] = _bucket(values[at], direct, lows[at], slopes[at], densities[at], caps[at])


@lean_subroutine
def _look_up(
    values: np.ndarray,
    step: int,
    buckets: np.ndarray,
    pitch: int,
    edges: np.ndarray,
    lookup: np.ndarray,
    out: np.ndarray,
) -> None:
    """Unsure rows are noted as bits of a word, since a branch for each would often be mispredicted."""
    for first in range(0, len(out), 64):
        end, unsure = first + 64 if first + 64 < len(out) else len(out), np.uint64(0)
        whole = end - (end - first) % 8
        for eight in range(first, whole, 8):
            for row in range(eight, eight + 8):  # a fixed count, which the compiler unrolls
                out[np.uint64(row)] = entry = lookup[buckets[np.uint64(row * pitch)]]
                unsure = unsure + unsure + np.uint64(entry >> _UNSURE_BIT)
        for row in range(whole, end):
            out[np.uint64(row)] = entry = lookup[buckets[np.uint64(row * pitch)]]
            unsure = unsure + unsure + np.uint64(entry >> _UNSURE_BIT)
        while unsure:
            row = end - 1 - trailing_zeros(unsure)
            value, least = values[np.uint64(row * step)], lookup[buckets[np.uint64(row * pitch)]] - _UNSURE
            stop = least + 2
            if least == _ANYWHERE:
                least, stop = 0, len(edges)
            elif stop >= len(edges) or edges[np.uint64(stop)] <= value:
                stop = len(edges)
            out[np.uint64(row)] = len(edges) if is_missing(value) else search(value, edges, least, stop)
            unsure &= unsure - np.uint64(1)


@lean_kernel
def encode_by_buckets(
    matrix: Matrix,
    edges: np.ndarray,
    starts: np.ndarray,
    exact: np.ndarray,
    scratch: Scratch,
    codes: np.ndarray,
    at: int,
) -> None:
    """Write each value's code to `codes[column, at + row]`."""
    for left in range(0, matrix.columns, matrix.tile_columns):
        columns = min(matrix.tile_columns, matrix.columns - left)
        for column in range(left, left + columns):
            _prepare(
                edges[starts[column] : starts[column + 1]], exact[column], matrix.rows, scratch, column - left
            )
        for top in range(0, matrix.rows, matrix.tile_rows):
            rows = min(matrix.tile_rows, matrix.rows - top)
            _bucket_tile(matrix, top, rows, left, columns, scratch)
            for column in range(left, left + columns):
                values, own = (
                    matrix.flat[offset(matrix, top, column) :],
                    edges[starts[column] : starts[column + 1]],
                )
                buckets, lookup = scratch.buckets[column - left :], scratch.lookups[column - left]
                _look_up(
                    values,
                    matrix.row_step,
                    buckets,
                    columns,
                    own,
                    lookup,
                    codes[column, at + top : at + top + rows],
                )
