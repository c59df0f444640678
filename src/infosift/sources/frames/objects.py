"""One column of Python objects, or any numpy vector, as a block."""

import datetime
from array import array
from collections.abc import Hashable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from infosift.sources import labels
from infosift.sources.buffers import strings
from infosift.sources.typed import (
    Typed,
    Unusable,
    collection_label,
    from_matrix,
    from_unsigned,
    stays_a_matrix,
    with_gaps,
)
from infosift.table.batch import MISSING_INTEGER, Kind, Labels

_ABSENT = ("NoneType", "NAType", "NaTType", "MaskedConstant")
_TRUTHS = (bool, np.bool_)


def from_vector(vector: np.ndarray) -> Typed:
    """A 1-D array of any dtype, masked or not."""
    valid = ~np.ma.getmaskarray(vector) if hasattr(vector, "mask") and np.ma.is_masked(vector) else None
    vector = np.asarray(vector)
    if vector.dtype.kind == "b":
        return Typed(Kind.BOOLEAN, labels.from_booleans(vector, valid=valid))
    if stays_a_matrix(vector.dtype):
        return from_matrix((vector if valid is None else with_gaps(vector, ~valid))[:, None])
    if vector.dtype.kind == "u":
        return from_unsigned(vector, valid)
    if vector.dtype.kind in "cV":
        raise Unusable(f"values of type {vector.dtype}")
    return from_objects((vector if valid is None else np.ma.array(vector, mask=~valid)).tolist())


def from_objects(cells: Sequence[Any]) -> Typed:
    # Most floats are distinct, so hashing them would be wasted.
    if cells and isinstance(cells[0], float) and set(map(type, cells)) <= {float, np.float64, type(None)}:
        return from_matrix(np.array(cells, np.float64)[:, None])
    if cells and type(cells[0]) is int:
        with suppress(TypeError, OverflowError):
            return from_matrix(np.frombuffer(array("q", cells), np.int64)[:, None])
    try:
        levels = list(dict.fromkeys(cells))
    except TypeError:
        cells = list(map(_hashable, cells))
        levels = list(dict.fromkeys(cells))
    positions = dict(zip(levels, range(len(levels)), strict=True))
    return from_levels(np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), levels)


def _hashable(cell: Any) -> Any:
    if isinstance(cell, list | tuple | Set | Mapping | np.ndarray):
        return collection_label(cell)
    if not isinstance(cell, Hashable):
        raise Unusable(f"values of type {type(cell).__name__}")
    return cell


def from_levels(indexes: np.ndarray, levels: list[Any]) -> Typed:
    """The column whose rows are `levels[index]`, or missing at -1, typed by what the levels are."""
    if levels and set(map(type, levels)) == {str}:
        return Typed(Kind.CATEGORICAL, Labels(indexes, strings(levels)))
    kept = np.array([type(level).__name__ not in _ABSENT and level == level for level in levels], bool)
    indexes = labels.looked_up(np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32), indexes, -1)
    levels = [level for level, keep in zip(levels, kept, strict=True) if keep]
    types = set(map(type, levels))

    def all_are(*allowed: type) -> bool:
        return all(issubclass(found, allowed) for found in types)

    def spread(kind: Kind, by_level: list[Any], dtype: str, missing: object) -> Typed:
        return Typed(kind, labels.looked_up(np.array(by_level, dtype), indexes, missing)[:, None])

    if not levels:
        return spread(Kind.NUMERIC, [], "f8", np.nan)
    if all_are(*_TRUTHS):
        truths = labels.looked_up(np.array(levels, bool), indexes, False)
        return Typed(Kind.BOOLEAN, labels.from_booleans(truths, valid=indexes >= 0))
    if all_are(datetime.timedelta, np.timedelta64):
        return spread(Kind.DATE, levels, "m8[us]", "NaT")
    if all_are(datetime.date, np.datetime64):
        in_utc = spread(Kind.DATE, list(map(_in_utc, levels)), "M8[us]", "NaT")
        return in_utc._replace(local=lambda: from_levels(indexes, list(map(_without_zone, levels))))
    if all_are(datetime.time):
        since_midnight = [datetime.datetime.combine(datetime.date.min, t, None) for t in levels]
        return spread(
            Kind.DATE, [moment - datetime.datetime.min for moment in since_midnight], "m8[us]", "NaT"
        )
    if all_are(Integral, Decimal) and all(map(_has_no_point, levels)):
        if max(abs(int(level)) for level in levels) < 2**63:
            return spread(Kind.NUMERIC, list(map(int, levels)), "i8", MISSING_INTEGER)
    elif all_are(Real, Decimal):
        return spread(Kind.NUMERIC, levels, "f8", np.nan)
    mixed = str in types and any(issubclass(found, Real | Decimal | datetime.date) for found in types)
    return Typed(Kind.CATEGORICAL, labels.respelled(indexes, strings(map(spelled, levels))), mixed)


def _has_no_point(number: Any) -> bool:
    return not isinstance(number, Decimal) or number.as_tuple().exponent == 0


def spelled(value: object) -> str:
    """A value as a label."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 2.0**63:
        return str(int(value))
    return str(value)


def _in_utc(moment: Any) -> Any:
    return _without_zone(moment.astimezone(datetime.UTC)) if getattr(moment, "tzinfo", None) else moment


def _without_zone(moment: Any) -> Any:
    return moment.replace(tzinfo=None) if getattr(moment, "tzinfo", None) else moment
