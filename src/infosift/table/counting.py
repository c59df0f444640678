"""Counting one partition, and planning which tables share a pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from infosift.kernels import counting
from infosift.kernels.threads import in_slices
from infosift.kernels.views import read_only
from infosift.table.blocks import runs_of, starts_of
from infosift.table.codes import NARROW, SPARSE, Codes
from infosift.table.counts import DenseTables, HashedTable, Tables, occupied_cells, sum_by
from infosift.table.key import Key
from infosift.table.planes import count_by_planes, worth_counting

PASS_CELLS = 1 << 22
"""The cells counted in one pass: 32 MB."""
_ALWAYS_DENSE = 1 << 16
_BUNDLED, _BY_PLANES = SPARSE + 1, SPARSE + 2
"""Ways of counting, beside the three ways of storing."""


@dataclass(frozen=True)
class Job:
    columns: np.ndarray
    levels: np.ndarray
    key: Key
    hashed: bool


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

    starts = starts_of(job.levels) * job.key.levels
    counts = np.zeros(starts[-1], np.int64)
    _count_dense(codes, job.columns, job.levels, starts[:-1], key, job.key.levels, counts)
    return DenseTables(job.columns, job.levels, job.key.levels, counts)


def count_pairs(codes: Codes, job: Job, keys: np.ndarray) -> Tables:
    """Each of the job's columns against its entry in `keys`, a column with as many levels as the job's key.

    Equal keys lie together, and no pair comes twice.
    """
    key_levels = job.key.levels
    if job.hashed:
        return count(codes, replace(job, key=Key().then(keys[0], key_levels)))
    starts = starts_of(job.levels) * key_levels
    counts, left = np.zeros(starts[-1], np.int64), np.arange(len(keys))
    if codes.packed is not None:
        left = left[~_count_pairs_by_planes(codes, job, keys, starts[:-1], counts)]
    columns, levels, starts, keys = job.columns[left], job.levels[left], starts[left], keys[left]
    for first, end in runs_of(keys):
        key = Key().then(keys[first], key_levels).of(codes)
        _count_dense(codes, columns[first:end], levels[first:end], starts[first:end], key, key_levels, counts)
    return DenseTables(job.columns, job.levels, key_levels, counts)


def _count_pairs_by_planes(
    codes: Codes, job: Job, keys: np.ndarray, starts: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """All the keys meet a column while its planes are in the cache. Returns which pairs were counted."""
    is_new = np.diff(keys, prepend=-1) != 0
    distinct, columns = keys[is_new], np.arange(len(codes.stores))
    grid, levels = np.full((len(columns), len(distinct)), -1), np.ones_like(columns)
    grid[job.columns, is_new.cumsum() - 1], levels[job.columns] = starts, job.levels
    narrow = codes.stores[distinct] == NARROW
    grid = grid.compress(narrow, axis=1)
    chosen = worth_counting(codes, columns, levels, job.key.levels, grid >= 0)
    if chosen.any():
        lines = codes.dense[NARROW], codes.slots[distinct[narrow]]
        count_by_planes(codes, columns[chosen], levels[chosen], lines, job.key.levels, grid[chosen], out)
    return chosen[job.columns] & (codes.stores == NARROW)[keys]


def _count_dense(
    codes: Codes,
    columns: np.ndarray,
    levels: np.ndarray,
    starts: np.ndarray,
    key: np.ndarray,
    key_levels: int,
    out: np.ndarray,
) -> None:
    ways, slots = codes.stores[columns], codes.slots[columns]
    if codes.weights is None and len(codes.dense[NARROW]):
        fits = levels <= counting.room_for(codes.rows) // key_levels
        ways[fits & (ways == NARROW)] = _BUNDLED
    if codes.packed is not None:
        ways[worth_counting(codes, columns, levels, key_levels, np.ones((len(columns), 1)))] = _BY_PLANES
    used = np.bincount(ways).nonzero()[0].tolist()
    for way in used:
        own = ways == way if len(used) > 1 else slice(None)
        if way == _BY_PLANES:
            line = key.astype(np.uint8)[None], np.zeros(1, np.int64)
            count_by_planes(
                codes, columns[own], levels[own], line, key_levels, starts[own].reshape(-1, 1), out
            )
        else:
            _count_one_way(codes, way, (slots[own], levels[own], starts[own]), key, key_levels, out)


def _count_one_way(
    codes: Codes, way: int, where: tuple[np.ndarray, ...], key: np.ndarray, key_levels: int, out: np.ndarray
) -> None:
    weights = None if codes.weights is None else read_only(codes.weights)
    stored = codes.sparse if way == SPARSE else None
    key_counts = stored and sum_by(key, weights, key_levels)

    def of_columns(start: int, stop: int) -> None:
        own = [each[start:stop] for each in where]
        if stored:
            counting.count_sparse(*stored, *own, key, key_counts, weights, out)
        elif way == _BUNDLED:
            scratch = counting.bundle_scratch(codes.rows)
            counting.count_in_bundles(read_only(codes.dense[NARROW]), *own, key, key_levels, *scratch, out)
        else:
            counting.count_directly(read_only(codes.dense[way]), *own, key, weights, out)

    steps = 4 * len(stored.codes) / len(stored.zero_codes) if stored else codes.rows
    in_slices(of_columns, len(where[0]), steps * len(where[0]))
