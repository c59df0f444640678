"""Columns that come with a type, from numpy or Arrow, as blocks."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from infosift.errors import InputError
from infosift.sources import labels
from infosift.sources.buffers import (
    filled,
    flags,
    nullable_strings,
    present,
    strings,
    to_arrow,
    values,
    whole,
)
from infosift.table.batch import MISSING_INTEGER, Block, Kind, Labels


class Typed(NamedTuple):
    """Neighbouring columns of one kind."""

    kind: Kind
    block: Block
    mixed: bool = False
    """Labels made of numbers and text, as spreadsheets give, which are typed as the cells of a file are."""
    local: Callable[[], Typed] | None = None
    """For times that were converted to UTC, gives them as the clocks of their own zone showed them."""


class Unusable(InputError):
    """A column that holds neither numbers, dates nor labels. The message says what it holds."""

    def named(self, name: str) -> InputError:
        return InputError(
            f'Column "{name}" holds {self}, but only numbers, dates, booleans and text can be analysed. '
            "Convert it, or leave it out with ignore=."
        )


def stays_a_matrix(dtype: np.dtype) -> bool:
    """Whether an array of this dtype becomes a block without a look at its values."""
    return dtype.kind in "bifMm" or (dtype.kind == "u" and dtype.itemsize < 8)


def from_matrix(matrix: np.ndarray) -> Typed:
    """Rows x columns of a dtype that `stays_a_matrix`, copied only if no kernel takes that dtype."""
    dtype = matrix.dtype.newbyteorder("=")
    if dtype.kind == "b":
        single = matrix.shape[1] == 1
        return Typed(Kind.BOOLEAN, labels.from_booleans(matrix[:, 0]) if single else matrix.view(np.uint8))
    if dtype.kind == "f":
        dtype = np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return Typed(Kind.DATE if dtype.kind in "Mm" else Kind.NUMERIC, matrix.astype(dtype, copy=False))


def with_gaps(matrix: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """A copy of the numbers or dates that is missing where `gaps` is True."""
    if matrix.dtype.kind in "biu":
        return np.where(gaps, np.int64(MISSING_INTEGER), matrix.astype(np.int64, copy=False))
    return np.where(gaps, np.array(np.nan if matrix.dtype.kind == "f" else "NaT", matrix.dtype), matrix)


def from_unsigned(numbers: np.ndarray, valid: np.ndarray | None = None) -> Typed:
    """A uint64 vector. Values past int64 are hashes or IDs, which floats would merge."""
    signed = numbers.astype(np.uint64, copy=False).view(np.int64)
    if signed.min(initial=0, where=True if valid is None else valid) < 0:
        return Typed(Kind.CATEGORICAL, labels.encode(to_arrow(signed.view(np.uint64), valid=valid)))
    return Typed(Kind.NUMERIC, (signed if valid is None else with_gaps(signed, ~valid))[:, None])


def from_arrow(column: pa.Array | pa.ChunkedArray) -> Typed:
    kind, types = column.type, pa.types
    if isinstance(kind, pa.UuidType):
        return from_arrow(nullable_strings([value and str(value) for value in column.to_pylist()]))
    if isinstance(kind, pa.BaseExtensionType):
        return from_arrow(whole(column).storage)
    if types.is_dictionary(kind):
        return Typed(Kind.CATEGORICAL, replace(_from_dictionary(column), in_order=kind.ordered))
    if types.is_string(kind) or types.is_large_string(kind):
        return Typed(Kind.CATEGORICAL, labels.encode(column))
    if types.is_string_view(kind):
        return from_arrow(column.cast(pa.large_string()))
    if types.is_interval(kind):
        raise Unusable(f"values of type {kind}")
    array = whole(column)
    if types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return from_arrow(pc.run_end_decode(array))
    if types.is_nested(kind):
        return Typed(Kind.CATEGORICAL, labels.encode(collections_as_text(array)))
    if types.is_null(kind):
        return Typed(Kind.NUMERIC, np.full((len(array), 1), np.nan))
    if types.is_boolean(kind):
        return Typed(Kind.BOOLEAN, labels.from_booleans(flags(array), valid=present(array)))
    if types.is_temporal(kind):
        local = partial(_local_times, array) if getattr(kind, "tz", None) else None
        return Typed(Kind.DATE, _moments(array)[:, None], local=local)
    if types.is_integer(kind):
        numbers = values(array, f"{'i' if types.is_signed_integer(kind) else 'u'}{kind.byte_width}")
        if types.is_uint64(kind):
            return from_unsigned(numbers, present(array))
        return Typed(
            Kind.NUMERIC, (with_gaps(numbers, ~present(array)) if array.null_count else numbers)[:, None]
        )
    if types.is_decimal(kind):
        return _from_decimals(array)
    if types.is_floating(kind):
        return from_matrix(filled(array, f"f{kind.byte_width}", np.nan)[:, None])
    return Typed(Kind.CATEGORICAL, _bytes_as_labels(array))


def _from_dictionary(column: pa.Array | pa.ChunkedArray) -> Labels:
    """A dictionary that others made may be of any type, differ by chunk, repeat a value or hold a null."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    indexes, spellings, first = [np.empty(0, np.int32)], [strings([])], 0
    for at, chunk in enumerate(chunks):
        if at == 0 or not chunk.dictionary.equals(chunks[at - 1].dictionary):
            first += len(spellings[-1])
            spellings.append(_as_text(chunk.dictionary))
        own = filled(chunk.indices.cast(pa.int32()), np.int32, -1)
        indexes.append(np.where(own < 0, own, own + first) if first else own)
    joined = indexes[-1] if len(chunks) == 1 else np.concatenate(indexes)
    return labels.respelled(joined, pa.concat_arrays(spellings))


def _as_text(array: pa.Array) -> pa.Array:
    if array.type in (pa.string(), pa.large_string()):
        return array.cast(pa.large_string())
    block: Any = from_arrow(array).block
    found = block if isinstance(block, Labels) else labels.from_numbers(block[:, 0])
    return found.levels.take(to_arrow(found.indexes, valid=found.indexes >= 0))


def _from_decimals(array: pa.Array) -> Typed:
    """Whole ones are exact: integers, or past int64 labels, since they are IDs that floats would merge."""
    if array.type.scale != 0:
        # By way of text, because Arrow's own cast does not give the nearest float.
        return from_arrow(array.cast(pa.string()).cast(pa.float64()))
    try:
        return from_arrow(array.cast(pa.int64()))
    except pa.ArrowInvalid:
        return from_arrow(array.cast(pa.string()))


def collections_as_text(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Each list or record as one label."""
    return nullable_strings([None if cell is None else collection_label(cell) for cell in array.to_pylist()])


def collection_label(collection: Any) -> str:
    """In JSON's spelling, so that equal lists are one label whatever held them."""
    return json.dumps(_plain(collection), ensure_ascii=False, default=str)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Set):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, Mapping):
        return {str(key): _plain(value[key]) for key in sorted(value, key=str)}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _moments(array: pa.Array) -> np.ndarray:
    """Dates and instants (in UTC) as datetime64; durations and times of day as timedelta64."""
    kind = array.type
    unit = getattr(kind, "unit", "D" if pa.types.is_date32(kind) else "ms")
    family = "M" if pa.types.is_date(kind) or pa.types.is_timestamp(kind) else "m"
    ticks = values(array, f"i{kind.byte_width}").astype(np.int64, copy=False)
    return (with_gaps(ticks, ~present(array)) if array.null_count else ticks).view(f"{family}8[{unit}]")


def _local_times(array: pa.Array) -> Typed:
    import pyarrow.compute as pc

    return from_arrow(pc.local_timestamp(array))


def _bytes_as_labels(array: pa.Array) -> Labels:
    encoded = array.cast(pa.large_binary()).dictionary_encode()
    spellings = strings(raw.decode(errors="backslashreplace") for raw in encoded.dictionary.to_pylist())
    return labels.respelled(filled(encoded.indices, np.int32, -1), spellings)
