"""How often each outcome occurs in what `estimate.entropy` is given."""

from collections.abc import Callable, Mapping
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from infosift.engines import running
from infosift.errors import InputError, suggestion
from infosift.kernels.threads import in_slices
from infosift.pipeline.count_series import is_surely_value_counts, refuse_value_counts
from infosift.pipeline.distinct import row_frequencies
from infosift.pipeline.observations import (
    Column,
    are_probabilities,
    as_points,
    check_rows,
    observed,
    refuse_continuous,
    rows_in,
)
from infosift.pipeline.pairing import paired, warned
from infosift.sources.buffers import to_arrow
from infosift.table.cells import Cells, is_frequency_table

Tabulated: TypeAlias = tuple[Any, Any]
"""Values, which may repeat, and how many rows each stands for."""

_LONG = 20_000
_GLANCE = 5_000
_STEPS_TO_HASH = 20
_TEXT = pa.string(), pa.large_string()


def checked_outcomes(
    x: Any, counts: Any, method: str, *, discrete: bool
) -> tuple[list[Cells], np.ndarray | None]:
    """The columns, and their rows' counts. With `discrete`, x holds outcomes, however they look."""
    if counts is None:
        x, counts = _tabulated(x)
    elif not isinstance(counts, str):
        x, counts = warned(paired({"x": x, "counts": counts})).values()
    with running() as engine:
        (columns,) = observed(engine, x=x)
    if isinstance(counts, str):
        counts = _taken_out(counts, columns)
    weights = None if counts is None else checked_counts(counts, method)
    if weights is None:
        _check_observations(columns, discrete)
    else:
        check_rows(x=columns[0].rows, counts=len(weights))
        discrete |= bool((weights > 1).any())  # a table of frequencies lists even discrete values only once
    if not discrete:
        refuse_continuous(
            "x",
            columns,
            "its entropy would measure the rounding. "
            "Use estimate.differential_entropy, or pass outcomes= if the values are discrete.",
        )
    return [column.block for column in columns], weights


def checked_counts(counts: Any, method: str) -> np.ndarray:
    try:
        values = np.asarray(list(counts.values()) if isinstance(counts, Mapping) else counts, float)
    except (TypeError, ValueError):
        raise InputError("counts must hold numbers, none of them missing.") from None
    if values.ndim == 0:
        raise InputError(f"counts is {counts!r}, but must be a sequence with one count for each outcome.")
    values = values.ravel()
    wrong = values[~((values >= 0) & (values < 2.0**63))]
    if len(wrong):
        raise InputError(f"counts holds {wrong[0]:g}, but each count must be at least 0 and below 2**63.")
    if not values.any():
        raise InputError("counts holds no observations. At least one count must be above 0.")
    fractions = values[values != np.floor(values)]
    if len(fractions) and method != "plugin":
        raise InputError(
            f'counts holds {fractions[0]:g}, but method="{method}" needs whole counts. '
            'Use method="plugin" for weights, or infosift.entropy for probabilities.'
        )
    return values


def _taken_out(name: str, columns: list[Column]) -> np.ndarray:
    names = [column.name for column in columns]
    if name not in names or len(names) == 1:
        raise InputError(f'x needs a column named "{name}" beside its values.{suggestion(name, names)}')
    return as_points("counts", [columns.pop(names.index(name))], "Name a column of counts.")


def _check_observations(columns: list[Column], discrete: bool) -> None:
    if not discrete and are_probabilities(columns):
        raise InputError(
            "x sums to 1, as probabilities do. Use infosift.entropy, or pass outcomes= for observations."
        )
    *values, last = columns
    if values and last.name == "count" and row_frequencies([each.block for each in values], None).max() == 1:
        raise InputError(
            'x looks like the result of value_counts(): distinct values, and then a column "count". '
            'Pass counts="count", or rename that column if it holds observations.'
        )


def _tabulated(x: Any) -> Tabulated:
    """Values with counts, where x comes so or is quickest read so. Otherwise x as it is, beside None."""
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
