"""Counting one partition, and planning which tables share a pass."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.kernels import counting
from infosift.kernels.threads import in_slices
from infosift.kernels.views import read_only
from infosift.table.blocks import runs_of, starts_of
from infosift.table.codes import NARROW, SPARSE, WIDE, Codes
from infosift.table.counts import DenseTables, HashedTable, Tables, occupied_cells, sum_by
from infosift.table.key import Key
from infosift.table.planes import count_by_planes, worth_counting

PASS_CELLS = 1 << 22
"""The cells counted in one pass: 32 MB."""
_ALWAYS_DENSE = 1 << 16
_BUNDLED = SPARSE + 1
"""A way of counting, beside the three ways of storing."""

_KeyByRow = Callable[[int], np.ndarray]
"""From a key's number to its value in each row."""


@dataclass(frozen=True)
class Job:
    columns: np.ndarray
    levels: np.ndarray
    key: Key
    hashed: bool


class _Wanted(NamedTuple):
    """One entry for each dense table that is still to be counted."""

    columns: np.ndarray
    levels: np.ndarray
    starts: np.ndarray
    keys: np.ndarray

    def take(self, chosen: np.ndarray) -> "_Wanted":
        return _Wanted(*(field[chosen] for field in self))


def dense_limit(rows: int) -> int:
    """A larger table is mostly empty, or too large to hold."""
    return min(max(_ALWAYS_DENSE, 4 * rows), PASS_CELLS)


def plan(columns: np.ndarray, levels: np.ndarray, key: Key, rows: int) -> Iterator[Job]:
    if levels.sum() <= _ALWAYS_DENSE // key.levels:
        yield Job(columns, levels, key, hashed=False)
        return
    hashed = levels > dense_limit(rows) // key.levels
    for index in np.flatnonzero(hashed):
        yield Job(columns[index : index + 1], levels[index : index + 1], key, hashed=True)
    columns, levels = columns[~hashed], levels[~hashed]
    starts, first = starts_of(levels), 0
    while first < len(columns):
        last = int(starts.searchsorted(starts[first] + PASS_CELLS // key.levels, side="right")) - 1
        yield Job(columns[first:last], levels[first:last], key, hashed=False)
        first = last


def count(codes: Codes, job: Job, key: np.ndarray | None = None) -> Tables:
    """`key` has each row's key, if the codes do not hold its columns."""
    key = job.key.of(codes) if key is None else key
    if job.hashed:
        dtype = (
            np.uint32 if job.key.levels * int(job.levels[0]) < 1 << 32 else np.int64
        )  # sorts twice as fast
        cells = np.empty(codes.rows, dtype)
        counting.extend_key(key, codes.column(job.columns[0]), job.levels[0], cells)
        occupied = occupied_cells(cells if codes.weights is None else cells.astype(np.int64), codes.weights)
        return HashedTable(job.columns, job.levels, job.key.levels, *occupied)

    wanted, counts = _laid_out(job, np.zeros_like(job.columns))
    if codes.packed is not None:
        chosen = worth_counting(
            codes, job.columns, job.levels, job.key.levels, np.ones((len(job.columns), 1))
        )
        if chosen.any():
            line, (columns, levels, starts, _) = key.astype(np.uint8)[None], wanted.take(chosen)
            lines, grid = (line, np.zeros(1, np.int64)), starts.reshape(-1, 1)
            count_by_planes(codes, columns, levels, lines, job.key.levels, grid, counts)
            wanted = wanted.take(~chosen)
    _count_by_increments(codes, wanted, lambda _: key, job.key.levels, counts)
    return DenseTables(job.columns, job.levels, job.key.levels, counts)


def count_pairs(codes: Codes, job: Job, keys: np.ndarray) -> Tables:
    """Each of the job's columns against its entry in `keys`, a column with as many levels as the job's key.

    Equal keys lie together, and no pair comes twice.
    """
    key_levels = job.key.levels
    if job.hashed:
        return count(codes, replace(job, key=Key().then(keys[0], key_levels)))
    wanted, counts = _laid_out(job, keys)
    if codes.packed is not None:
        wanted = _count_pairs_by_planes(codes, wanted, key_levels, counts)
    _count_by_increments(codes, wanted, lambda key: Key().then(key, key_levels).of(codes), key_levels, counts)
    return DenseTables(job.columns, job.levels, key_levels, counts)


def _laid_out(job: Job, keys: np.ndarray) -> tuple[_Wanted, np.ndarray]:
    starts = starts_of(job.levels) * job.key.levels
    return _Wanted(job.columns, job.levels, starts[:-1], keys), np.zeros(starts[-1], np.int64)


def _count_pairs_by_planes(codes: Codes, wanted: _Wanted, key_levels: int, out: np.ndarray) -> _Wanted:
    """All the keys meet a column while its planes are in the cache. Returns the tables that are left."""
    is_new = np.diff(wanted.keys, prepend=-1) != 0
    keys, columns, narrow = wanted.keys[is_new], np.arange(len(codes.stores)), codes.stores == NARROW
    grid, levels = np.full((len(columns), len(keys)), -1), np.ones_like(columns)
    grid[wanted.columns, is_new.cumsum() - 1], levels[wanted.columns] = wanted.starts, wanted.levels
    keys, grid = keys[narrow[keys]], grid.compress(narrow[keys], axis=1)
    chosen = worth_counting(codes, columns, levels, key_levels, grid >= 0)
    if not chosen.any():
        return wanted
    lines = codes.dense[NARROW], codes.slots[keys]
    count_by_planes(codes, columns[chosen], levels[chosen], lines, key_levels, grid[chosen], out)
    return wanted.take(~(chosen[wanted.columns] & narrow[wanted.keys]))


def _count_by_increments(
    codes: Codes, wanted: _Wanted, by_row: _KeyByRow, key_levels: int, out: np.ndarray
) -> None:
    ways = codes.stores[wanted.columns]
    if codes.weights is None and len(codes.dense[NARROW]):
        fits = wanted.levels <= counting.room_for(codes.rows) // key_levels
        ways[fits & (ways == NARROW)] = _BUNDLED
    used = np.bincount(ways).nonzero()[0].tolist()
    for way in used:
        _count_one_way(
            codes, way, wanted.take(ways == way) if len(used) > 1 else wanted, by_row, key_levels, out
        )


def _count_one_way(
    codes: Codes, way: int, wanted: _Wanted, by_row: _KeyByRow, key_levels: int, out: np.ndarray
) -> None:
    weights = None if codes.weights is None else read_only(codes.weights)
    stored = codes.sparse if way == SPARSE else None
    matrix, slots = read_only(codes.dense[WIDE if way == WIDE else NARROW]), codes.slots[wanted.columns]

    def of_tables(start: int, stop: int) -> None:
        scratch = counting.bundle_scratch(codes.rows) if way == _BUNDLED else ()
        for first, end in runs_of(wanted.keys[start:stop]):
            run, key = slice(start + first, start + end), by_row(wanted.keys[start + first])
            own = slots[run], wanted.levels[run], wanted.starts[run]
            if stored:
                counting.count_sparse(*stored, *own, key, sum_by(key, weights, key_levels), weights, out)
            elif way == _BUNDLED:
                counting.count_in_bundles(matrix, *own, key, key_levels, *scratch, out)
            else:
                counting.count_directly(matrix, *own, key, weights, out)

    steps = 4 * len(stored.codes) / len(stored.zero_codes) if stored else codes.rows
    in_slices(of_tables, len(slots), steps * len(slots))
