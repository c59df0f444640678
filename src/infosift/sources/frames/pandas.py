"""pandas' frames, series, indexes and arrays."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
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
_FEW_LEVELS = 32
_TEXT = pa.large_string()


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
        return _held(self._data.iloc[:, position], self._dtypes[position])

    @lazy
    def _arrays(self) -> list[Any]:
        return [
            _held(series, dtype) for (_, series), dtype in zip(self._data.items(), self._dtypes, strict=True)
        ]

    def _copied(self, start: int, stop: int) -> Typed:
        others = self._not_numbers() if 2 * (stop - start) > len(self._dtypes) else None
        if others is None or len(others) * _FEW**2 > len(self._dtypes) or start in others:
            return from_matrix(np.array([self._array(position) for position in range(start, stop)]).T)
        # A slice costs as much for each column as handing it out does, so the whole frame is converted.
        numbers = self._data.copy(deep=False) if others else self._data
        for position in others:
            numbers.isetitem(position, 0)
        with np.errstate(invalid="ignore", over="ignore"):  # in the other columns, which are dropped
            return from_matrix(numbers.to_numpy(self._dtypes[start])[:, start:stop])

    def _not_numbers(self) -> list[int]:
        runs = pairwise([0, *self.seams, len(self._dtypes)])
        return [
            at for start, stop in runs if not _is_number(self._dtypes[start]) for at in range(start, stop)
        ]


def _is_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _held(series: pd.Series, dtype: Any) -> Any:
    return series.values if isinstance(dtype, np.dtype) else series.array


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
        found = _categories(array.codes.astype(np.int32), dtype.categories)
        return Typed(Kind.CATEGORICAL, replace(found, in_order=True) if dtype.ordered else found)
    if isinstance(dtype, pd.PeriodDtype):
        return _column(array.to_timestamp())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _column(array.tz_convert(None))._replace(local=lambda: _column(array.tz_localize(None)))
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
        few = len(values) <= _FEW_LEVELS
        return Labels(codes, _spelled(tuple(values.tolist())) if few else to_arrow(values).cast(_TEXT))
    if isinstance(values.dtype, pd.StringDtype):
        levels = whole(values.__arrow_array__())
        return Labels(codes, levels if levels.type == _TEXT else levels.cast(_TEXT))
    return labels.respelled(codes, strings(map(spelled, categories.tolist())))


@lru_cache(maxsize=64)
def _spelled(numbers: tuple[int, ...]) -> pa.Array:
    """The columns of a wide table mostly have the same few levels."""
    return strings(map(str, numbers))
