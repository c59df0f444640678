"""Taking rows and columns out of batches."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from infosift.table.batch import Batch, Block, Labels, Worded, width


def take_rows(block: Block, rows: slice | np.ndarray) -> Block:
    if isinstance(block, Labels):
        return Labels(take_numbers(block.indexes, rows), block.levels, block.in_order)
    if isinstance(block, Worded):
        return Worded(block.numbers[rows], Labels(block.words.indexes[rows], block.words.levels))
    return take_numbers(block, rows) if isinstance(block, np.ndarray) else block[rows].sorted_indices()


def take_numbers(numbers: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
    """By position, where `take` is several times as fast as indexing, or by a slice or a mask."""
    if isinstance(rows, slice) or rows.dtype == bool or not numbers.flags.f_contiguous:
        return numbers[rows]
    return numbers.T.take(rows, axis=-1).T


def columns_of(batch: Batch, positions: Iterable[int]) -> list[np.ndarray | Labels | Worded]:
    """Each as a block of its own, dense."""
    return list(map(column_getter(batch), positions))


def column_getter(batch: Batch) -> Callable[[int], np.ndarray | Labels | Worded]:
    """For many columns, of which only one at a time need be dense."""
    firsts = [0, *accumulate(map(width, batch.blocks))]

    def column_at(position: int) -> np.ndarray | Labels | Worded:
        at = bisect_right(firsts, position) - 1
        block, own = batch.blocks[at], position - firsts[at]
        if not isinstance(block, Labels | Worded):
            block = block[:, own : own + 1]
        return block if isinstance(block, np.ndarray | Labels | Worded) else block.toarray()

    return column_at


def column_of(batch: Batch, position: int) -> np.ndarray | Labels | Worded:
    return columns_of(batch, [position])[0]


def with_block(batch: Batch, block: Block) -> Batch:
    return Batch(batch.rows, (*batch.blocks, block))


def picked_columns(batch: Batch, positions: np.ndarray) -> Batch:
    """Only these columns, which ascend, without a copy."""
    blocks: list[Block] = []
    first = 0
    for block in batch.blocks:
        start, stop = positions.searchsorted([first, first + width(block)])
        own, first = positions[start:stop] - first, first + width(block)
        if len(own) == width(block):
            blocks.append(block)
        elif len(own) and not isinstance(block, Labels | Worded):
            runs = np.split(own, np.flatnonzero(np.diff(own) > 1) + 1)
            blocks += [block[:, run[0] : run[-1] + 1] for run in runs]
    return Batch(batch.rows, tuple(blocks))


def with_converted(batch: Batch, chosen: np.ndarray, convert: Callable[[Any], Block]) -> Batch:
    """With each chosen column converted, as a block of its own."""
    blocks: list[Block] = []
    first = 0
    for block in batch.blocks:
        own = range(first, first := first + width(block))
        if chosen[own].any():
            columns = zip(own, columns_of(batch, own), strict=True)
            blocks += [convert(column) if chosen[position] else column for position, column in columns]
        else:
            blocks.append(block)
    return Batch(batch.rows, tuple(blocks))


def spans(sizes: Sequence[int]) -> list[slice]:
    """Where each of several consecutive pieces lies."""
    ends = np.cumsum(sizes).tolist()
    return [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]


def joined(pieces: Sequence[Any]) -> np.ndarray | Labels | Worded:
    """One column from its pieces in consecutive partitions."""
    if len(pieces) == 1:
        return pieces[0]
    if isinstance(pieces[0], Worded):
        return Worded(
            np.concatenate([piece.numbers for piece in pieces]),
            _joined_labels([piece.words for piece in pieces]),
        )
    return _joined_labels(pieces) if isinstance(pieces[0], Labels) else np.concatenate(pieces)


def _joined_labels(pieces: Sequence[Labels]) -> Labels:
    import pyarrow as pa

    levels = pa.concat_arrays([piece.levels for piece in pieces]).dictionary_encode()
    places = np.from_dlpack(levels.indices)
    lookups = (
        np.append(places[span], np.int32(-1)) for span in spans([len(piece.levels) for piece in pieces])
    )
    indexes = [lookup[piece.indexes] for lookup, piece in zip(lookups, pieces, strict=True)]
    return Labels(np.concatenate(indexes), levels.dictionary)
