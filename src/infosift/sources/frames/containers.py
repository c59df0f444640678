"""The tables that people hold in memory, each as names and a way to take columns."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from infosift.errors import InputError
from infosift.sources.frames.frame import SHORT, Frame, seams_in
from infosift.sources.frames.objects import from_objects, from_vector
from infosift.sources.names import numbered
from infosift.sources.typed import Typed, from_arrow, from_matrix, stays_a_matrix
from infosift.table.batch import Kind

_POLARS_NUMBERS = {"Float32", "Float64", "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32"}


def frame_of(data: Any) -> Frame:
    if isinstance(data, np.ndarray):
        return _array_frame(data)
    packages = {base.__module__.partition(".")[0] for base in type(data).__mro__}
    if "pandas" in packages and hasattr(data, "shape"):
        from infosift.sources.frames.pandas import pandas_frame

        return pandas_frame(data)
    if "polars" in packages:
        return _polars_frame(data.collect() if type(data).__name__ == "LazyFrame" else data)
    if isinstance(data, pa.Table | pa.RecordBatch):
        return _arrow_frame(data)
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return Frame.single(None, len(data), lambda: from_arrow(data))
    if isinstance(data, Mapping):
        return _named_columns(data)
    if hasattr(data, "tocsc"):
        return _sparse_frame(data)
    if hasattr(data, "__arrow_c_stream__"):
        return _arrow_frame(pa.RecordBatchReader.from_stream(data).read_all())
    if hasattr(data, "__array__"):
        return _array_frame(np.asarray(data))
    if isinstance(data, io.IOBase):
        raise InputError("The data is an open file, which is not read. Pass its path, or a data frame.")
    if isinstance(data, Sequence | Iterator) or type(data).__name__ == "dict_values":
        return _listed_frame(data if isinstance(data, list) else list(data))
    raise InputError(
        f"The data is of type {type(data).__name__}, but must be a path, a data frame, an array, "
        "a sparse matrix, a dict of columns or a sequence."
    )


def _array_frame(array: np.ndarray) -> Frame:
    if array.ndim not in (1, 2):
        raise InputError(f"The array has shape {array.shape}, but must be one column, or rows x columns.")
    if array.dtype.names:
        return _named_columns({name: array[name] for name in array.dtype.names})
    masked = hasattr(array, "mask") and np.ma.is_masked(array)
    table = array if masked else np.asarray(array)
    table = table[:, None] if table.ndim == 1 else table

    def matrix(start: int, stop: int) -> Typed | None:
        return None if masked or not stays_a_matrix(table.dtype) else from_matrix(table[:, start:stop])

    return Frame(numbered(table.shape[1]), len(table), lambda at: from_vector(table[:, at]), matrix)


def _arrow_frame(data: pa.Table | pa.RecordBatch) -> Frame:
    types = data.schema.types if 0 < len(data) <= SHORT else []

    def matrix(start: int, stop: int) -> Typed | None:
        if types and (
            types[start] in (pa.float32(), pa.float64()) or pa.types.is_signed_integer(types[start])
        ):
            part = data if stop - start == len(types) else data.select(range(start, stop))
            part = part.combine_chunks().to_batches()[0] if isinstance(part, pa.Table) else part
            floats = pa.types.is_floating(types[start])
            with suppress(pa.ArrowTypeError):  # integers with nulls
                return from_matrix(np.asarray(part.to_tensor(null_to_nan=floats, row_major=False)))
        return None

    return Frame(
        data.column_names, len(data), lambda at: from_arrow(data.column(at)), matrix, seams_in(types)
    )


def _polars_frame(data: Any) -> Frame:
    if not hasattr(data, "height"):
        return Frame.single(data.name, len(data), lambda: _polars_column(data))
    dtypes = data.dtypes if data.height <= SHORT else []

    def matrix(start: int, stop: int) -> Typed | None:
        if not dtypes or str(dtypes[start]) not in _POLARS_NUMBERS:
            return None
        numbers = (data if stop - start == len(dtypes) else data[:, start:stop]).to_numpy()
        # A null turns integers into floats.
        return from_matrix(numbers) if (numbers.dtype.kind == "f") == dtypes[start].is_float() else None

    seams = seams_in(map(type, dtypes))
    return Frame(data.columns, data.height, lambda at: _polars_column(data.to_series(at)), matrix, seams)


def _polars_column(series: Any) -> Typed:
    """Arrow has no integers of 128 bits, which lists and records may hold too."""
    as_objects = type(series.dtype).__name__ in ("Object", "Int128", "UInt128") or series.dtype.is_nested()
    return from_objects(series.to_list()) if as_objects else from_arrow(series.to_arrow())


def _named_columns(data: Mapping[Any, Any]) -> Frame:
    names, frames = list(map(str, data)), []
    for name, cells in zip(names, data.values(), strict=True):
        if isinstance(cells, str | bytes | Mapping) or not hasattr(cells, "__iter__"):
            raise InputError(
                f'Column "{name}" is {cells!r:.40}, but each value of the dict must be a sequence.'
            )
        frames.append(_one_list(cells) if isinstance(cells, list | tuple) else frame_of(cells))
        if len(frames[-1].names) != 1:
            raise InputError(f'Column "{name}" has {len(frames[-1].names)} columns itself. Give each a name.')
        if frames[-1].rows != frames[0].rows:
            raise InputError(
                f'Column "{name}" has {frames[-1].rows:,} values, but "{names[0]}" has {frames[0].rows:,}. '
                "All columns must be equally long."
            )
    return Frame(names, frames[0].rows if frames else 0, lambda position: frames[position].column(0))


def _one_list(cells: Sequence[Any]) -> Frame:
    return Frame.single(None, len(cells), lambda: from_objects(cells))


def _listed_frame(items: list[Any]) -> Frame:
    """A list of values, of rows, or of records."""
    if items and all(isinstance(item, Mapping) for item in items):
        keys = dict.fromkeys(key for record in items for key in record)
        return _named_columns({key: [record.get(key) for record in items] for key in keys})
    if not items or not all(isinstance(item, list | tuple) or np.ndim(item) for item in items):
        return _one_list(items)
    if len(widths := set(map(len, items))) > 1:
        raise InputError(f"The rows have {min(widths)} to {max(widths)} values, but must be equally long.")
    columns = list(zip(*items, strict=True))
    names = getattr(items[0], "_fields", numbered(len(columns)))
    return Frame(names, len(items), lambda position: from_objects(columns[position]))


def _sparse_frame(data: Any) -> Frame:
    from scipy.sparse import csc_array

    matrix = csc_array(data.reshape(-1, 1) if data.ndim == 1 else data)
    if matrix.dtype.kind == "c":
        raise InputError("The sparse matrix holds complex numbers, but must hold real ones.")
    if matrix.dtype.kind == "b" or not stays_a_matrix(matrix.dtype) or matrix.dtype.itemsize > 8:
        matrix = matrix.astype(np.uint8 if matrix.dtype.kind == "b" else np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()

    def columns(start: int, stop: int) -> Typed:
        return Typed(Kind.NUMERIC, matrix if stop - start == matrix.shape[1] else matrix[:, start:stop])

    return Frame(numbered(matrix.shape[1]), matrix.shape[0], lambda at: columns(at, at + 1), columns)
