"""pandas' frames, series, indexes and arrays."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from infosift.lazy import lazy
from infosift.sources import labels
from infosift.sources.buffers import strings, to_arrow, whole
from infosift.sources.frames.frame import SHORT, Frame, seams_in
from infosift.sources.frames.objects import from_levels, from_objects, from_vector, spelled
from infosift.sources.typed import Typed, from_arrow, from_matrix, stays_a_matrix
from infosift.table.batch import Kind, Labels

_FEW = 20
"""Columns. Copying this many costs less than slicing a frame, and once one in this many is taken, all are."""


def pandas_frame(data: Any) -> Frame:
    if not isinstance(data, pd.DataFrame):
        held = data.values if isinstance(data.dtype, np.dtype) and hasattr(data, "values") else data
        return Frame.single(
            getattr(data, "name", None), len(data), lambda: _column(getattr(held, "array", held))
        )

    columns = _Columns(data)
    names = list(map(str, data.columns.tolist()))
    return Frame(names, len(data), columns.column, columns.matrix, columns.seams)


class _Columns:
    """pandas takes 20 µs to hand out one column, and 5 µs each to hand out all."""

    def __init__(self, data: pd.DataFrame) -> None:
        self._data = data
        self._dtypes = data.dtypes.tolist()
        self.seams = seams_in(map(id, self._dtypes))  # comparing categorical dtypes is slow
        self._asked = 0

    def column(self, position: int) -> Typed:
        return _column(self._array(position))

    def matrix(self, start: int, stop: int) -> Typed | None:
        dtype = self._dtypes[start]
        if not isinstance(dtype, np.dtype) or not stays_a_matrix(dtype):
            return None
        if len(self._data) > SHORT:
            view = _side_by_side([self._array(position) for position in range(start, stop)])
            return None if view is None else from_matrix(view)
        if stop - start > _FEW and _share_a_base([self._array(start), self._array(stop - 1)]):
            everything = stop - start == len(self._dtypes)
            return from_matrix((self._data if everything else self._data.iloc[:, start:stop]).to_numpy())
        return self._copied(start, stop)

    def _array(self, position: int) -> Any:
        self._asked += 1
        if self._asked > (len(self._dtypes) - _FEW) / _FEW:
            return self._arrays[position]
        return _held(self._data.iloc[:, position])

    @lazy
    def _arrays(self) -> list[Any]:
        return [_held(series) for _, series in self._data.items()]

    def _copied(self, start: int, stop: int) -> Typed:
        only_numbers = 2 * (stop - start) > len(self._dtypes) and all(
            isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(self._dtypes)
        )
        if not only_numbers:
            return from_matrix(np.array([self._array(position) for position in range(start, stop)]).T)
        with np.errstate(invalid="ignore", over="ignore"):  # in the other columns, which are dropped
            return from_matrix(self._data.to_numpy(self._dtypes[start])[:, start:stop])


def _held(series: pd.Series) -> Any:
    return series.values if isinstance(series.dtype, np.dtype) else series.array


def _share_a_base(columns: list[np.ndarray]) -> bool:
    return columns[0].base is not None and all(column.base is columns[0].base for column in columns)


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray | None:
    """A view of them all, if they lie evenly spaced in one array. Slicing the frame may copy them."""
    if not _share_a_base(columns):
        return None
    steps = set(np.diff([column.ctypes.data for column in columns]).tolist())
    if len(steps) != 1 or len({column.strides for column in columns}) != 1:
        return None
    shape, strides = (len(columns[0]), len(columns)), (columns[0].strides[0], steps.pop())
    return np.lib.stride_tricks.as_strided(columns[0], shape, strides, writeable=columns[0].flags.writeable)


def _column(array: Any) -> Typed:
    """A numpy or extension array."""
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return Typed(Kind.CATEGORICAL, _categories(array.codes.astype(np.int32), dtype.categories))
    if isinstance(dtype, pd.PeriodDtype):
        return _column(array.to_timestamp())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _column(array.tz_convert(None))
    held_as_objects = isinstance(dtype, pd.IntervalDtype) or getattr(dtype, "storage", None) == "python"
    if hasattr(array, "__arrow_array__") and not held_as_objects:
        return from_arrow(array.__arrow_array__())
    cells = np.asarray(array)
    if cells.dtype != object:
        return from_vector(cells)
    try:
        indexes, levels = pd.factorize(cells)
    except TypeError:
        return from_objects(cells.tolist())
    return from_levels(indexes.astype(np.int32), levels.tolist())


def _categories(codes: np.ndarray, categories: pd.Index) -> Labels:
    """Whole numbers and strings are distinct as they are spelled, and Arrow spells them faster."""
    values = categories.values
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        return Labels(codes, to_arrow(values).cast(pa.large_string()))
    if isinstance(values.dtype, pd.StringDtype):
        return Labels(codes, whole(values.__arrow_array__()).cast(pa.large_string()))
    return labels.respelled(codes, strings(map(spelled, categories.tolist())))
