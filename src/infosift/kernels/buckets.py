"""From long columns of numbers to their codes.

A search among the edges would take seven dependent steps for each value. Instead, vector arithmetic gives
each value a place on a scale that never falls as the value rises. The high bits of a place are its bucket,
which seldom holds more than one edge. A place plus its bucket's entry is a code with a fraction, which
carries into the code at the edge. Only a value at an edge's very place, or in a crowded bucket, is searched.
"""

from typing import NamedTuple

import numpy as np

from infosift.kernels.encoding import code_of, search
from infosift.kernels.jit import inlined, lean_kernel, lean_subroutine
from infosift.kernels.tiles import Matrix, offset, prefetch
from infosift.kernels.values import is_missing, matches, trailing_zeros

_BUCKETS = 1024
_BUCKETS_PER_EDGE = 8
_MISSING, _COMMON = _BUCKETS, _BUCKETS + 1
"""Two more buckets. The common value is often an edge, and all its rows would be searched for."""
_FINE = 12
"""The bits of a place within its bucket. Places are even, so an odd entry never leaves a fraction of 0."""
_CODE = _FINE + 1
_FRACTION = (1 << _CODE) - 1
_CROWDED = 1 << 31
_FAR = 1e30
"""Distances are held to this, so that a float32 can add two."""
_LANES = 512
_VOTERS = 64
_IN_A_LINE = 8
"""The float64s in a line of the cache."""


class Scales(NamedTuple):
    """One lane for each column of a tile. If its rows lie end to end, the lanes repeat for several rows."""

    common: np.ndarray
    origin: np.ndarray
    """Where the edges lie closest."""
    knee: np.ndarray
    """The distance from there at which the scale turns from linear to logarithmic."""
    low: np.ndarray
    high: np.ndarray
    """The distances of the first edge and the last."""
    shift: np.ndarray
    density: np.ndarray


class Scratch(NamedTuple):
    scales: Scales
    entries: np.ndarray
    places: np.ndarray
    sums: np.ndarray
    in_doubt: np.ndarray


def scratch_for(matrix: Matrix) -> Scratch:
    columns, rows = matrix.tile_columns, matrix.tile_rows
    lanes = max(_LANES, columns)
    return Scratch(
        Scales(np.empty(lanes, matrix.flat.dtype), np.empty(lanes), *np.empty((5, lanes), np.float32)),
        np.empty((columns, _COMMON + 1), np.uint32),
        np.empty(rows * columns, np.uint32),
        np.empty(rows, np.uint32),
        np.empty(rows, np.uint8),
    )


@inlined
def _signed_log(distance: np.float32, knee: np.float32) -> np.float32:
    """The bits of a float rise as its logarithm does, and in a straight line between powers of two."""
    rise = np.int32(np.float32(abs(distance) + knee).view(np.int32) - np.float32(knee).view(np.int32))
    return np.float32(np.int32(-rise) if distance < 0 else rise)


@inlined
def _place(value: float, scales: Scales, lane: int) -> np.uint32:
    distance, low, high = (
        np.float32(np.float64(value) - scales.origin[lane]),
        scales.low[lane],
        scales.high[lane],
    )
    distance = distance if distance > low else low
    distance = distance if distance < high else high
    along = (_signed_log(distance, scales.knee[lane]) + scales.shift[lane]) * scales.density[lane]
    return np.uint32(np.uint32(np.int32(along)) << np.uint32(1))


@inlined
def _entry(code: int, place: int, sure: bool) -> int:
    """Gives `code` from this place on. Unless `sure`, the place itself is left to a search."""
    return (code << _CODE) + sure - place


@lean_subroutine
def _choose_scale(edges: np.ndarray, buckets: int, scales: Scales, lane: int) -> None:
    """Linear over the narrowest quarter of the edges, which suits skewed columns and heavy tails alike."""
    quarter, origin, width = (len(edges) + 2) // 4, 0.0, _FAR
    for first in range(len(edges) - quarter):
        span = np.float64(edges[first + quarter]) - np.float64(edges[first])
        if span < width:
            origin, width = np.float64(edges[first + quarter // 2]), span
    scales.origin[lane], scales.knee[lane] = origin, max(width, 1 / _FAR)
    scales.low[lane] = min(max(np.float64(edges[0]) - origin, -_FAR), 0.0)
    scales.high[lane] = max(min(np.float64(edges[-1]) - origin, _FAR), 0.0)
    scales.shift[lane] = -_signed_log(scales.low[lane], scales.knee[lane])
    length = _signed_log(scales.high[lane], scales.knee[lane]) + scales.shift[lane]
    scales.density[lane] = (buckets - 0.5) * (1 << _FINE - 1) / (length + 1)


@lean_subroutine
def _fill_entries(edges: np.ndarray, exact: bool, scales: Scales, lane: int, entries: np.ndarray) -> None:
    """An exact column has no value but its edges. A crowded bucket is given the code of its first edge."""
    filled, crowded, place = 0, 0, _place(edges[0], scales, lane)
    for code in range(1, len(edges)):
        before, place = place, max(_place(edges[code], scales, lane), place)
        bucket = place >> _FINE
        for plain in range(filled, bucket):
            entries[np.uint64(plain)] = _entry(code - 1, plain << _FINE, True)
        if bucket >= filled:
            if not exact:  # nothing lies between an integer and the one before it
                before = _place(edges[code] - isinstance(edges[0], np.int64), scales, lane)
            entries[bucket] = _entry(code, place, before < place)
            crowded = _entry(code, bucket << _FINE, False) + _CROWDED
        else:
            entries[bucket] = crowded
        filled = bucket + 1
    for plain in range(filled, _BUCKETS):
        entries[np.uint64(plain)] = _entry(len(edges) - 1, plain << _FINE, True)


@inlined
def _commonest(values: np.ndarray, step: int, rows: int) -> float:
    """The value in most of the rows, if there is one (Boyer and Moore 1991)."""
    leader, lead = values[0], 0
    for row in range(rows):
        value = values[np.uint64(row * step)]
        leader = leader if lead else value
        lead += 1 if value == leader else -1
    return leader


@lean_subroutine
def _prepare(
    matrix: Matrix, column: int, edges: np.ndarray, exact: bool, scratch: Scratch, lane: int
) -> None:
    scales, entries = scratch.scales, scratch.entries[lane]
    _choose_scale(edges, min(_BUCKETS, _BUCKETS_PER_EDGE * len(edges)), scales, lane)
    _fill_entries(edges, exact, scales, lane, entries)
    step = max(matrix.rows // _VOTERS, 1)
    common = _commonest(matrix.flat[offset(matrix, 0, column) :], step * matrix.row_step, matrix.rows // step)
    scales.common[lane] = common
    entries[_COMMON] = _entry(code_of(common, edges, np.int64(0), len(edges)), _COMMON << _FINE, True)
    entries[_MISSING] = _entry(len(edges), _MISSING << _FINE, True)


@lean_subroutine
def _repeat_lanes(scales: Scales, columns: int, lanes: int) -> None:
    common, origin, knee, low, high, shift, density = scales
    for lane in range(columns, lanes):
        own = lane - columns
        common[lane], origin[lane], knee[lane] = common[own], origin[own], knee[own]
        low[lane], high[lane], shift[lane], density[lane] = low[own], high[own], shift[own], density[own]


@lean_subroutine
def _place_all(values: np.ndarray, scales: Scales, places: np.ndarray) -> None:
    for lane in range(len(places)):
        value = values[lane]
        place = _place(value, scales, lane)
        place = np.uint32(_COMMON << _FINE) if value == scales.common[lane] else place
        places[lane] = np.uint32(_MISSING << _FINE) if is_missing(value) else place


@inlined
def _sum(place: np.uint32, entries: np.ndarray) -> int:
    return entries[place >> np.uint32(_FINE)] + place


@lean_subroutine
def _look_up(coming: np.ndarray, columns: int, lane: int, scratch: Scratch, out: np.ndarray) -> None:
    """Memory would stand idle meanwhile, so each lane fetches its share of the tile that is `coming`."""
    places, entries, sums = scratch.places[lane:], scratch.entries[lane], scratch.sums
    whole = len(out) - len(out) % _IN_A_LINE
    for first in range(0, whole, _IN_A_LINE):
        prefetch(coming, lane * len(out) + first)
        for row in range(first, first + _IN_A_LINE):  # a fixed count, which the compiler unrolls
            sums[np.uint64(row)] = _sum(places[np.uint64(row * columns)], entries)
    for row in range(whole, len(out)):
        sums[row] = _sum(places[row * columns], entries)
    for row in range(len(out)):
        out[row] = sums[row] >> np.uint32(_CODE)


@lean_subroutine
def _settle(values: np.ndarray, step: int, edges: np.ndarray, scratch: Scratch, out: np.ndarray) -> None:
    """Rows in doubt are noted as the bits of a word, since a branch for each would often be mispredicted."""
    sums, in_doubt = scratch.sums, scratch.in_doubt
    for row in range(len(out)):
        in_doubt[row] = (sums[row] & np.uint32(_FRACTION) == 0) | (sums[row] >= np.uint32(_CROWDED))
    for row in range(len(out), len(in_doubt)):
        in_doubt[row] = False
    for first in range(0, len(out), 64):
        doubts: np.uint64 = matches(in_doubt, first >> 6, np.uint8(True))
        while doubts:
            row = np.uint64(first + trailing_zeros(doubts))
            value, least = values[row * np.uint64(step)], ((sums[row] & _CROWDED - 1) >> _CODE) - 1
            stop = least + 2
            if stop >= len(edges) or edges[np.uint64(stop)] <= value:
                stop = len(edges)
            out[row] = search(value, edges, least, stop)
            doubts &= doubts - np.uint64(1)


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
    scales, places = scratch.scales, scratch.places
    for left in range(0, matrix.columns, matrix.tile_columns):
        columns = min(matrix.tile_columns, matrix.columns - left)
        for lane in range(columns):
            column = left + lane
            _prepare(matrix, column, edges[starts[column] : starts[column + 1]], exact[column], scratch, lane)
        together = max(_LANES // columns, 1) if matrix.row_step == columns else 1
        _repeat_lanes(scales, columns, together * columns)
        for top in range(0, matrix.rows, matrix.tile_rows):
            rows = min(matrix.tile_rows, matrix.rows - top)
            for row in range(0, rows, together):
                own = places[row * columns : min(row + together, rows) * columns]
                _place_all(matrix.flat[offset(matrix, top + row, left) :], scales, own)
            for lane in range(columns):
                column = left + lane
                values, out = matrix.flat[offset(matrix, top, column) :], codes[column, at + top :][:rows]
                _look_up(matrix.flat[offset(matrix, top + rows, left) :], columns, lane, scratch, out)
                _settle(values, matrix.row_step, edges[starts[column] : starts[column + 1]], scratch, out)
