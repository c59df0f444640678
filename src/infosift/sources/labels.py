"""Making and rewriting columns of labels."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from infosift.sources.buffers import filled, strings, to_arrow, whole
from infosift.table.batch import Labels, is_missing

BOOLEANS = ("False", "True")


def encode(column: pa.Array | pa.ChunkedArray) -> Labels:
    """Any column of plain values that Arrow can hash and spell."""
    array = whole(column.dictionary_encode())
    return Labels(filled(array.indices, np.int32, -1), array.dictionary.cast(pa.large_string()))


def respelled(indexes: np.ndarray, spellings: pa.Array) -> Labels:
    """Labels from positions in `spellings`, where equal ones merge and null ones are missing."""
    merged = encode(spellings)
    unchanged = len(merged.levels) == len(spellings)
    return Labels(indexes if unchanged else looked_up(merged.indexes, indexes, -1), merged.levels)


def looked_up(by_level: np.ndarray, indexes: np.ndarray, missing: object) -> np.ndarray:
    """Each row's entry of `by_level`, and `missing` for the index -1."""
    return np.append(by_level, np.array(missing, by_level.dtype)).take(indexes)


def without(labels: Labels, missing: Collection[str]) -> Labels:
    """The labels, with the given ones made missing."""
    import pyarrow.compute as pc

    gone = pc.is_in(labels.levels, value_set=strings(missing))
    return renamed(labels, pc.if_else(gone, pa.nulls(1, labels.levels.type)[0], labels.levels))


def renamed(labels: Labels, spellings: pa.Array) -> Labels:
    """With a new spelling for each level, and the order that they had."""
    return replace(respelled(labels.indexes, spellings), in_order=labels.in_order)


def either(first: Labels, second: Labels) -> Labels:
    """The first's label, or the second's where that is missing."""
    later = np.where(second.indexes < 0, second.indexes, second.indexes + len(first.levels))
    indexes = np.where(first.indexes < 0, later, first.indexes)
    return respelled(indexes, pa.concat_arrays([first.levels, second.levels]))


def from_booleans(truths: np.ndarray, *, valid: np.ndarray | None = None) -> Labels:
    indexes = truths.astype(np.int32)
    return Labels(indexes if valid is None else np.where(valid, indexes, np.int32(-1)), strings(BOOLEANS))


def from_numbers(numbers: np.ndarray) -> Labels:
    """A vector of numbers or dates as labels, spelled alike whatever its dtype: 1.0 is "1"."""
    valid = ~is_missing(numbers)
    if numbers.dtype.kind in "Mm":
        array = to_arrow(numbers.view(np.int64), valid=valid).dictionary_encode()
        moments = filled(array.dictionary, np.int64, 0).view(numbers.dtype)
        texts = np.datetime_as_string(moments, "auto") if numbers.dtype.kind == "M" else moments.astype(str)
        return Labels(filled(array.indices, np.int32, -1), strings(texts.tolist()))
    if numbers.dtype.kind == "f":
        plain = np.where(valid, numbers, 0) + 0  # Arrow tells 0.0 from -0.0
        exact = (np.abs(plain) < 2.0**63).all() and (plain == np.rint(plain)).all()
        numbers = plain.astype(np.int64) if exact else plain
    return encode(to_arrow(numbers, valid=valid))
