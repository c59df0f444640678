"""A measure of each row of two matrices, of any number type and memory order, without copying them whole."""

from itertools import product

import numpy as np

from infosift.kernels.measures import (
    AS_GIVEN,
    BLOCK,
    CROSS_ENTROPY,
    KL,
    PROBABILITIES,
    SHORTFALL,
    WEIGHTS,
    add_up,
    settle,
)
from infosift.kernels.threads import in_slices
from infosift.kernels.views import read_only
from infosift.measures.weights import as_probabilities, check_rows, near_one

# Entries in a tile. One that must be converted should stay in the cache until the kernel has read it.
_TILE = 1 << 19
_CONVERTED_TILE = 1 << 16


def measure_rows(measure: int, p: np.ndarray, q: np.ndarray, normalize: bool | None) -> np.ndarray:
    """One value for each row, in nats. If p or q has a single row, it serves all rows of the other."""
    mode = PROBABILITIES if normalize is None else WEIGHTS if normalize else AS_GIVEN
    values = np.empty(max(len(p), len(q)))
    scales = np.empty(len(values))
    scales.fill(1)
    small = len(values) * p.shape[1] <= _CONVERTED_TILE
    if small:
        p, q = (_packed(p),) * 2 if q is p else (_packed(p), _packed(q))
    summed = _sums if small else _sums_by_tiles
    unusable, imprecise = settle(measure, mode, summed(measure, p, q, scales), scales, values)
    if unusable:
        check_rows("p", p, normalize)
        check_rows("q", q, normalize, may_fall_short=True)
        # The rows are sound, so their totals were too large or too small to work with.
        return measure_rows(measure, near_one(p), near_one(q), True)
    if imprecise == len(values):
        settle(measure, mode, summed(measure, p, q, scales), scales, values)
    elif imprecise:
        again = np.flatnonzero(scales != 1)
        p, q = (rows[again] if len(rows) > 1 else rows for rows in (p, q))
        scales, better = scales[again], values[again]
        settle(measure, mode, _sums_by_tiles(measure, p, q, scales), scales, better)
        values[again] = better
    return values


def terms_of_rows(measure: int, p: np.ndarray, q: np.ndarray, normalize: bool | None) -> np.ndarray:
    """Each outcome's term, in nats."""
    from scipy.special import rel_entr, xlogy

    if normalize is None:
        check_rows("p", p, normalize)
        check_rows("q", q, normalize, may_fall_short=True)
        p_total, q_total = (rows.sum(axis=1, keepdims=True, dtype=float) for rows in (p, q))
        p, q = p / p_total, q / np.where(p_total - q_total > SHORTFALL, p_total, q_total)
    else:
        p, q = as_probabilities("p", p, normalize), as_probabilities("q", q, normalize)
    if measure == CROSS_ENTROPY:
        return 0.0 - xlogy(p, q)
    if measure == KL:
        return rel_entr(p, q)
    return np.maximum(rel_entr(2 * p, p + q) + rel_entr(2 * q, p + q), 0) / 4


def _sums(measure: int, p: np.ndarray, q: np.ndarray, scales: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(scales), 4))
    add_up(measure, p, q, scales, sums, np.empty((2, BLOCK)))
    return sums


def _sums_by_tiles(measure: int, p: np.ndarray, q: np.ndarray, scales: np.ndarray) -> np.ndarray:
    rows, outcomes = len(scales), p.shape[1]
    ready = all(matrix.dtype == float and matrix.flags.c_contiguous for matrix in (p, q))
    size = _TILE if ready else _CONVERTED_TILE
    # Where the rows are interleaved in memory, a taller tile uses all of each cache line.
    interleaved = any(len(matrix) > 1 and matrix.strides[0] < matrix.strides[1] for matrix in (p, q))
    width = min(outcomes, size // min(rows, 128) if interleaved else size)
    height = size // width
    tiles = list(product(range(0, rows, height), range(0, outcomes, width)))
    strips = np.zeros((-(-outcomes // width), rows, 4))

    def add_tiles(start: int, stop: int) -> None:
        scratch = np.empty((2, BLOCK))
        for top, left in tiles[start:stop]:
            down, across = slice(top, top + height), slice(left, left + width)
            p_tile = _packed(p[down if len(p) > 1 else slice(1), across])
            q_tile = p_tile if q is p else _packed(q[down if len(q) > 1 else slice(1), across])
            add_up(measure, p_tile, q_tile, scales[down], strips[left // width, down], scratch)

    in_slices(add_tiles, len(tiles), rows * outcomes)
    with np.errstate(over="ignore", invalid="ignore"):
        return strips.sum(axis=0) if len(strips) > 1 else strips[0]


def _packed(tile: np.ndarray) -> np.ndarray:
    return read_only(np.ascontiguousarray(tile, float))
