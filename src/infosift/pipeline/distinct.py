"""The distinct rows of some whole columns, numbered or counted. Missing is a value like any other."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from infosift.kernels.threads import in_slices
from infosift.table.batch import MISSING_INTEGER, Labels, Worded
from infosift.table.cells import Cells, floats
from infosift.table.value_counts import value_counts

# Whole numbers that span no more than this, or than there are rows, are counted by position and not hashed.
_DENSE = 1 << 16
_CACHED_ROWS = 1 << 16


def row_codes(columns: Sequence[Cells]) -> np.ndarray:
    """One code from 0 to k - 1 for each distinct row, all of them used."""
    codes, _ = _coded(_combined(list(map(_key, columns))))
    used = np.bincount(codes) > 0
    return codes if used.all() else (np.cumsum(used) - 1)[codes]


def row_frequencies(columns: Sequence[Cells], weights: np.ndarray | None) -> np.ndarray:
    """How often each distinct row occurs, as positive floats that ascend."""
    key = _combined(list(map(_key, columns)))
    if weights is not None:
        counts = np.bincount(_coded(key)[0], weights)
    elif span := _narrow_span(key):
        counts = reduce(add, in_slices(lambda a, b: _count_by_position(key[a:b], *span), len(key), len(key)))
    else:
        counts = value_counts(key)[1]
    return np.sort(counts[counts > 0]).astype(float)


def _key(block: Cells) -> np.ndarray:
    """Integers that are equal where the values are."""
    if isinstance(block, Labels):
        return block.indexes
    if isinstance(block, Worded):
        return _combined([_key(block.numbers), block.words.indexes])
    values = block[:, 0]
    if values.dtype.kind == "f":
        keys = floats(block).view(np.int64)
        keys[np.isnan(values)] = MISSING_INTEGER
        return keys
    return values.view(np.int64) if values.dtype.kind in "Mm" else values


def _combined(keys: Sequence[np.ndarray]) -> np.ndarray:
    if len(keys) == 1:
        return keys[0]
    joint, levels = _coded(keys[0])
    for key in keys[1:]:
        codes, more = _coded(key)
        if levels * more > np.iinfo(np.int64).max:
            joint, levels = _coded(joint)
        joint *= more
        joint += codes
        levels *= more
    return joint


def _coded(key: np.ndarray) -> tuple[np.ndarray, int]:
    """A new array of int64 codes, and a bound on them. Some codes may be unused."""
    if span := _narrow_span(key):
        return np.subtract(key, span[0], dtype=np.int64), span[1]
    from infosift.sources.buffers import filled, to_arrow

    hashed = to_arrow(np.ascontiguousarray(key)).dictionary_encode()
    return filled(hashed.indices, np.int32, 0).astype(np.int64), len(hashed.dictionary)


def _narrow_span(key: np.ndarray) -> tuple[int, int] | None:
    """The least key and the length of the range from it, unless that is too long to count by position."""
    ends = in_slices(lambda a, b: (int(key[a:b].min()), int(key[a:b].max())), len(key), len(key))
    low, high = min(low for low, _ in ends), max(high for _, high in ends)
    return (low, high - low + 1) if high - low < max(_DENSE, len(key)) else None


def _count_by_position(key: np.ndarray, low: int, levels: int) -> np.ndarray:
    step = max(_CACHED_ROWS, 8 * levels)
    pieces = (
        np.subtract(key[start : start + step], low, dtype=np.intp) for start in range(0, len(key), step)
    )
    return reduce(add, (np.bincount(piece, minlength=levels) for piece in pieces))
