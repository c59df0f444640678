"""Counting one partition, and planning which tables share a pass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from infosift.kernels import counting
from infosift.kernels.threads import in_slices
from infosift.kernels.views import read_only
from infosift.table.blocks import starts_of
from infosift.table.codes import NARROW, SPARSE, Codes
from infosift.table.counts import DenseTables, HashedTable, Tables, occupied_cells, sum_by
from infosift.table.key import Key

PASS_CELLS = 1 << 22
"""The cells counted in one pass: 32 MB."""
_ALWAYS_DENSE = 1 << 16
_BUNDLED = SPARSE + 1
"""A way of counting, beside the three ways of storing."""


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
    ways, slots = codes.stores[job.columns], codes.slots[job.columns]
    if codes.weights is None and len(codes.dense[NARROW]):
        fits = job.levels <= counting.room_for(codes.rows) // job.key.levels
        ways[fits & (ways == NARROW)] = _BUNDLED
    used = np.bincount(ways).nonzero()[0].tolist()
    for way in used:
        own = ways == way if len(used) > 1 else slice(None)
        _count_one_way(
            codes, way, (slots[own], job.levels[own], starts[:-1][own]), key, job.key.levels, counts
        )
    return DenseTables(job.columns, job.levels, job.key.levels, counts)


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
