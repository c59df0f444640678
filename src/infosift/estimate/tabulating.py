"""One variable as values with counts, where it comes so or is quickest read so."""

from collections.abc import Callable
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from infosift.estimate.interrupting import rows_in
from infosift.kernels.threads import in_slices
from infosift.pipeline.value_counts import is_surely_value_counts, refuse_value_counts
from infosift.sources.buffers import to_arrow
from infosift.table.cells import is_frequency_table

Tabulated: TypeAlias = tuple[Any, Any]
"""Values, which may repeat, and how many rows each stands for."""

_LONG = 20_000
_GLANCE = 5_000
_STEPS_TO_HASH = 20
_TEXT = pa.string(), pa.large_string()


def tabulated(x: Any) -> Tabulated:
    """What is best read row by row is returned as it is, beside None."""
    if is_frequency_table(x):
        return {"x": list(x)}, list(x.values())
    if is_surely_value_counts(x):
        return np.arange(len(x)), x.to_numpy()
    refuse_value_counts("x", x, "pass it as counts=, without x")
    long = (rows_in(x) or 0) > _LONG and getattr(x, "ndim", 1) == 1
    return (long and (_of_buffers(x) or _of_objects(x))) or (x, None)


def _of_buffers(x: Any) -> Tabulated | None:
    """Text that pandas, polars or Arrow holds in buffers is hashed on all cores."""
    dtype = getattr(x, "dtype", None)
    polars = str(dtype) == "String"
    texts = pa.array(x) if getattr(dtype, "storage", None) == "pyarrow" else x
    if not (polars or (isinstance(texts, pa.Array | pa.ChunkedArray) and texts.type in _TEXT)):
        return None
    parts = _in_pieces(lambda piece: (piece.to_arrow() if polars else piece).value_counts(), texts)
    values, counts = pa.concat_arrays(parts).flatten()
    return values, np.from_dlpack(counts)


def _of_objects(x: Any) -> Tabulated | None:
    """Equal labels are often one Python object, as after `read_csv`, and addresses are quick to hash."""
    listed = isinstance(x, list | tuple)
    boxed = str(getattr(x, "dtype", None)) in ("object", "str", "string") and not np.ma.isMaskedArray(x)
    if not (listed or boxed):
        return None
    cells = x if listed else np.asarray(x)
    glance = cells[:: len(cells) // _GLANCE]
    if len(set(map(id, glance))) > 0.75 * len(glance):
        return None
    objects = np.fromiter(x, object, len(x)) if listed else cells
    values, counts = map(np.concatenate, zip(*_in_pieces(_by_address, objects), strict=True))
    # Rows are columns of a table, and fractions must be seen row by row to tell whether they are continuous.
    plain = all(
        isinstance(value, str | int | NoneType) or (isinstance(value, float) and value != value)
        for value in values
    )
    return ({"x": values.tolist()}, counts) if plain else None


def _by_address(objects: np.ndarray) -> Tabulated:
    addresses = to_arrow(np.frombuffer(objects.tobytes(), np.intp))
    codes: np.ndarray = np.from_dlpack(addresses.dictionary_encode().indices)
    counts = np.bincount(codes)
    rows = np.empty(len(counts), np.intp)
    rows[codes] = np.arange(len(codes))
    return objects[rows], counts


def _in_pieces(count: Callable[[Any], Any], column: Any) -> list[Any]:
    return in_slices(lambda a, b: count(column[a:b]), len(column), _STEPS_TO_HASH * len(column))
