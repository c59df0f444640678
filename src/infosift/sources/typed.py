"""Columns that come with a type, from numpy or Arrow, as blocks."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from infosift.errors import InputError
from infosift.sources import labels
from infosift.sources.buffers import filled, flags, present, strings, to_arrow, values, whole
from infosift.table.batch import MISSING_INTEGER, Block, Kind, Labels


class Typed(NamedTuple):
    """Neighbouring columns of one kind."""

    kind: Kind
    block: Block
    mixed: bool = False
    """Labels made of numbers and text, as spreadsheets give, which are typed as the cells of a file are."""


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
    if isinstance(kind, pa.BaseExtensionType):
        return from_arrow(whole(column).storage)
    if types.is_dictionary(kind) and types.is_string_view(kind.value_type):
        column = column.cast(pa.dictionary(kind.index_type, pa.large_string()))
    if types.is_dictionary(kind) or types.is_string(kind) or types.is_large_string(kind):
        return Typed(Kind.CATEGORICAL, labels.encode(column))
    if types.is_string_view(kind):
        return from_arrow(column.cast(pa.large_string()))
    if types.is_nested(kind) or types.is_interval(kind):
        raise Unusable(f"values of type {kind}")
    array = whole(column)
    if types.is_null(kind):
        return Typed(Kind.NUMERIC, np.full((len(array), 1), np.nan))
    if types.is_boolean(kind):
        return Typed(Kind.BOOLEAN, labels.from_booleans(flags(array), valid=present(array)))
    if types.is_temporal(kind):
        return Typed(Kind.DATE, _moments(array)[:, None])
    if types.is_integer(kind):
        numbers = values(array, f"{'i' if types.is_signed_integer(kind) else 'u'}{kind.byte_width}")
        if types.is_uint64(kind):
            return from_unsigned(numbers, present(array))
        return Typed(
            Kind.NUMERIC, (with_gaps(numbers, ~present(array)) if array.null_count else numbers)[:, None]
        )
    if types.is_decimal(kind):
        # By way of text, because Arrow's own cast does not give the nearest float.
        return from_arrow(array.cast(pa.string()).cast(pa.float64()))
    if types.is_floating(kind):
        return from_matrix(filled(array, f"f{kind.byte_width}", np.nan)[:, None])
    return Typed(Kind.CATEGORICAL, _bytes_as_labels(array))


def _moments(array: pa.Array) -> np.ndarray:
    """Dates and instants (in UTC) as datetime64; durations and times of day as timedelta64."""
    kind = array.type
    unit = getattr(kind, "unit", "D" if pa.types.is_date32(kind) else "ms")
    family = "M" if pa.types.is_date(kind) or pa.types.is_timestamp(kind) else "m"
    ticks = values(array, f"i{kind.byte_width}").astype(np.int64, copy=False)
    return (with_gaps(ticks, ~present(array)) if array.null_count else ticks).view(f"{family}8[{unit}]")


def _bytes_as_labels(array: pa.Array) -> Labels:
    encoded = array.cast(pa.large_binary()).dictionary_encode()
    spellings = strings(raw.decode(errors="backslashreplace") for raw in encoded.dictionary.to_pylist())
    return labels.respelled(filled(encoded.indices, np.int32, -1), spellings)
