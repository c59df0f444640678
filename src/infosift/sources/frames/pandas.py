"""pandas' frames, series, indexes and arrays."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from infosift.sources import labels
from infosift.sources.buffers import strings, to_arrow, whole
from infosift.sources.frames.frame import SHORT, Frame, seams_in
from infosift.sources.frames.objects import from_levels, from_objects, from_vector, spelled
from infosift.sources.typed import Typed, from_arrow, from_matrix, stays_a_matrix
from infosift.table.batch import Kind, Labels


def pandas_frame(data: Any) -> Frame:
    if not isinstance(data, pd.DataFrame):
        held = data.values if isinstance(data.dtype, np.dtype) and hasattr(data, "values") else data
        return Frame.single(
            getattr(data, "name", None), len(data), lambda: _column(getattr(held, "array", held))
        )

    # The public ways to a column build a Series or a frame around it, which takes ten times as long as
    # all else here, and may copy it.
    manager = data._mgr
    blocks, owners, places = [block.values for block in manager.blocks], manager.blknos, manager.blklocs

    def column(position: int) -> Typed:
        block = blocks[owners[position]]
        return _column(block[places[position]] if block.ndim == 2 else block)

    def matrix(start: int, stop: int) -> Typed | None:
        block, first = blocks[owners[start]], places[start]
        if not isinstance(block, np.ndarray) or not stays_a_matrix(block.dtype):
            return None
        own = places[start:stop].tolist()
        if len(set(owners[start:stop].tolist())) == 1 and own == list(range(first, first + stop - start)):
            return from_matrix(block[first : first + stop - start].T)
        if len(data) > SHORT:
            return None
        apart = zip(owners[start:stop].tolist(), own, strict=True)
        return from_matrix(np.array([blocks[owner][place] for owner, place in apart]).T)

    dtypes = [block.dtype.str if isinstance(block, np.ndarray) else None for block in blocks]
    seams = seams_in(map(dtypes.__getitem__, owners.tolist()))
    return Frame(list(map(str, data.columns.tolist())), len(data), column, matrix, seams)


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
