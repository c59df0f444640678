"""From one partition's values to their codes, by whichever kernel suits each block."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from infosift.kernels import buckets, encoding, offsets
from infosift.kernels.threads import in_slices
from infosift.kernels.tiles import as_matrix
from infosift.kernels.views import read_only
from infosift.table.batch import Labels, Worded
from infosift.table.bins import Bins
from infosift.table.blocks import each_block, plain_numbers, starts_of
from infosift.table.codebook import Codebook, Levels
from infosift.table.codes import FEW_CELLS, SPARSE, Codes, SparseCodes, allocate, dense_stores
from infosift.table.long_labels import abbreviated
from infosift.table.survey import Weighted

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy.sparse import csc_array

_SHORT = 768
"""Fewer rows have few bins, and do not repay preparing a lookup for each column."""
_SPLIT_BY_ROWS = 8192
_FIRST, _SECOND = np.array([[0], [1]])


def encode(part: Weighted, codebook: Codebook, *, compile_least: bool = False) -> Codes:
    """With `compile_least`, numbers take only the kernel that compiles soonest."""
    rows, blocks, coders = part.batch.rows, part.batch.blocks, codebook.coders
    widths = [len(coder.starts) - 1 if isinstance(coder, Bins) else 1 for coder in coders]
    starts = starts_of(widths)
    block_stores = dense_stores(np.maximum.reduceat(codebook.layout.levels, starts[:-1]), rows * starts[-1])
    block_stores[[not isinstance(block, np.ndarray | Labels | Worded) for block in blocks]] = SPARSE
    stores = np.repeat(block_stores, widths)
    slots, dense = allocate(stores, rows)

    def of_block(index: int) -> SparseCodes | None:
        block, coder, slot = blocks[index], coders[index], slots[starts[index]]
        if block_stores[index] == SPARSE and isinstance(coder, Bins):
            return _encode_sparse(block, coder)
        out = dense[block_stores[index]][slot : slot + widths[index]]
        if isinstance(coder, Levels):
            assert isinstance(block, Labels)
            _encode_labels(block, coder.labels, out)
        elif isinstance(block, Worded):
            _encode_numbers(block.numbers, coder, out, compile_least)
            worded = np.flatnonzero(block.words.indexes >= 0)
            places = positions(block.words.levels, coder.words, -1)
            out[0, worded] = coder.values[0] + 1 + places[block.words.indexes[worded]]
        else:
            assert isinstance(block, np.ndarray)
            _encode_numbers(block, coder, out, compile_least)
        return None

    sparse = _side_by_side(list(filter(None, each_block(of_block, widths, 4 * rows))))
    return Codes(rows, part.weights, stores, slots, dense, sparse, part.folds)


def _encode_labels(block: Labels, known: pa.Array, out: np.ndarray) -> None:
    missing, indexes = len(known), read_only(np.ascontiguousarray(block.indexes)[None])
    if block.levels is known or block.levels.equals(known[: len(block.levels)]):
        np.minimum(indexes.view(np.uint32), np.uint32(missing), out=out, casting="unsafe")
    else:
        lookup = np.concatenate([[missing], positions(block.levels, known, missing + 1)], dtype=np.int32)
        encoding.look_up(indexes, _FIRST, lookup, _SECOND, out, _FIRST)


def _encode_numbers(block: np.ndarray, bins: Bins, out: np.ndarray, compile_least: bool) -> None:
    numbers = plain_numbers(block)
    rows, columns = numbers.shape
    small = compile_least or numbers.size <= FEW_CELLS or rows < _SHORT
    ranges = None if small else _short_ranges(bins)

    def run(top: int, bottom: int, left: int, right: int) -> None:
        matrix, own = as_matrix(numbers[top:bottom, left:right]), out[left:right]
        starts = bins.starts[left : right + 1]
        if small:
            room = np.empty(_SHORT, bins.edges.dtype), np.empty(_SHORT, np.int64)
            encoding.encode_by_counting(matrix, bins.edges, starts, *room, own, top)
        elif ranges:
            lows, lengths = (each[left:] for each in ranges)
            offsets.encode_by_offset(matrix, lows, lengths, offsets.scratch_for(matrix), own, top)
        else:
            scratch = buckets.scratch_for(matrix)
            buckets.encode_by_buckets(matrix, bins.edges, starts, bins.exact[left:], scratch, own, top)

    if rows >= _SPLIT_BY_ROWS:
        in_slices(lambda top, bottom: run(top, bottom, 0, columns), rows, (8 if small else 2) * numbers.size)
    else:
        in_slices(lambda left, right: run(0, rows, left, right), columns, 4 * numbers.size)
    if ranges and ranges[1].sum() > len(bins.edges):
        _close_gaps(out, bins, *ranges)


def _short_ranges(bins: Bins) -> tuple[np.ndarray, np.ndarray] | None:
    """The start and length of each column's range, if all are whole numbers, close together and unbinned."""
    edges = bins.edges
    if not bins.exact.all() or not (abs(edges) < 2**52).all() or (edges % 1).any():
        return None
    lows = edges[bins.starts[:-1]]
    lengths = edges[bins.starts[1:] - 1] - lows + 1
    return (lows, lengths) if lengths.max() < 256 else None


def _close_gaps(codes: np.ndarray, bins: Bins, lows: np.ndarray, lengths: np.ndarray) -> None:
    """From distances to codes, in the columns that skip some numbers."""
    skipping, starts = np.flatnonzero(lengths > bins.values), starts_of(lengths.astype(np.int64) + 1)
    occurs = np.zeros(starts[-1], np.int32)
    occurs[(bins.edges + np.repeat(starts[:-1] - lows, bins.values)).astype(np.int64)] = 1
    lookups = (np.cumsum(occurs) - occurs - np.repeat(bins.starts[:-1], np.diff(starts))).astype(np.int32)

    def of_columns(start: int, stop: int) -> None:
        own = skipping[start:stop]
        encoding.look_up(read_only(codes), own, lookups, starts[own], codes, own)

    in_slices(of_columns, len(skipping), codes.shape[1] * len(skipping))


def _encode_sparse(matrix: csc_array, bins: Bins) -> SparseCodes:
    codes, zero_codes = np.empty(len(matrix.data), np.int32), np.empty(matrix.shape[1], np.int32)
    stored = plain_numbers(matrix.data)

    def of_columns(start: int, stop: int) -> None:
        spans, starts = matrix.indptr[start:], bins.starts[start:]
        encoding.encode_sparse(stored, spans, bins.edges, starts, codes, zero_codes[start:stop])

    in_slices(of_columns, len(zero_codes), 8 * len(stored))
    return SparseCodes(codes, matrix.indices, matrix.indptr, zero_codes)


def _side_by_side(blocks: list[SparseCodes]) -> SparseCodes | None:
    """Options that skip or retype a column cut a sparse matrix into several blocks."""
    if len(blocks) < 2:
        return next(iter(blocks), None)
    codes, rows, spans, zero_codes = zip(*blocks, strict=True)
    starts = starts_of(np.concatenate(list(map(np.diff, spans))))
    return SparseCodes(np.concatenate(codes), np.concatenate(rows), starts, np.concatenate(zero_codes))


def positions(labels: pa.Array, known: pa.Array, otherwise: int) -> np.ndarray:
    if labels.equals(known):
        return np.arange(len(labels))
    import pyarrow.compute as pc

    found = pc.index_in(labels, value_set=known)
    if found.null_count and (short := abbreviated(labels)) is not labels:  # as a bulky column knows them
        found = pc.coalesce(found, pc.index_in(short, value_set=known))
    places = np.full(len(labels), otherwise)
    if found.null_count < len(found):
        known_at = np.from_dlpack(pc.indices_nonzero(found.is_valid())).astype(np.intp)
        places[known_at] = np.from_dlpack(found.drop_null())
    return places
