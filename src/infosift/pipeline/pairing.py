"""Arguments that carry their own row labels, as pandas' and Dask's do, paired with the right rows."""

import sys
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from infosift.engines import default_client
from infosift.engines.versions import VersionCheck
from infosift.errors import InputError


class Paired(NamedTuple):
    arguments: dict[str, Any]
    notices: list[str]


class _Labelled(NamedTuple):
    name: str
    """What messages call it."""
    labels: Any
    """A pandas index."""


def is_dask(data: Any) -> bool:
    return type(data).__module__.startswith("dask.dataframe.")


def paired(arguments: Mapping[str, Any]) -> Paired:
    """All in the row order of the first that has labels. The columns of a dict each count on their own."""
    if "pandas" not in sys.modules:
        return Paired(dict(arguments), [])
    first: list[_Labelled] = []
    notices: list[str] = []

    def in_order(name: str, data: Any) -> Any:
        if isinstance(data, Mapping) and any(map(_has_labels, data.values())):
            return {key: in_order(f'column "{key}"', column) for key, column in data.items()}
        if not _has_labels(data):
            return data
        if not first:
            first.append(_Labelled(name, data.index))
            return data
        rows, notice = _places(first[0], _Labelled(name, data.index))
        notices.extend(notice)
        return data if rows is None else data.iloc[rows]

    return Paired({name: in_order(name, data) for name, data in _computed(arguments).items()}, notices)


def warned(found: Paired) -> dict[str, Any]:
    """An estimate is a bare number, so its notices become warnings."""
    for notice in found.notices:
        warnings.warn(notice, stacklevel=5)
    return found.arguments


def beside_dask(frame: Any, column: Any, role: str) -> tuple[Any, list[str]]:
    """A Dask frame with one more column, or None if rows can only pair by position.

    After a shuffle no two computations need give the same row order, so the two must be computed as one.
    """
    from dask.dataframe.utils import make_meta

    if getattr(column, "ndim", 1) == 2 and hasattr(column, "columns") and len(column.columns) == 1:
        column = column[column.columns[0]]
    if not (is_dask(column) or _has_labels(column)) or column.ndim != 1:
        return None, []
    frame = frame if frame.ndim == 2 else frame.to_frame("x0" if frame.name is None else frame.name)
    meta = make_meta(frame)
    name = role if column.name is None or column.name in frame.columns else str(column.name)
    while name in frame.columns:
        name += "_"
    if is_dask(column):
        if column.npartitions == frame.npartitions and _share_their_labels(frame, column):
            meta = _by_position(meta, make_meta(column), name)
            return frame.map_partitions(_by_position, column, name, meta=meta, align_dataframes=False), []
        column = column.compute()
    labels = frame.index.compute()
    rows, notices = _places(_Labelled("the table", labels), _Labelled(role, column.index))
    if rows is None and not (labels.is_unique and labels.equals(column.index)):
        return None, notices
    step = partial(_by_label, column=column, name=name)
    return frame.map_partitions(step, meta=step(meta)), notices


def _has_labels(data: Any) -> bool:
    pandas = sys.modules["pandas"]
    return isinstance(data, pandas.Series | pandas.DataFrame)


def _computed(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """Dask's collections as pandas', in one computation, if there is another argument to pair them with."""
    if len(arguments) > 1 and any(map(is_dask, arguments.values())):
        lazy = {name: data for name, data in arguments.items() if is_dask(data)}
        return {**arguments, **sys.modules["dask"].compute(lazy)[0]}
    return arguments


def _places(first: _Labelled, other: _Labelled) -> tuple[np.ndarray | None, list[str]]:
    """For each row of the first, its place in the other, or None to pair by position. And the notice."""
    if len(first.labels) != len(other.labels) or first.labels.equals(other.labels):
        return None, []
    numbered = [each.name for each in (first, other) if _are_row_numbers(each.labels)]
    by_position = f"pass {other.name} without its labels, with .to_numpy()"
    if first.labels.nlevels != other.labels.nlevels or not first.labels.isin(other.labels).all():
        if numbered:
            return None, []
        return None, [
            f"{other.name} and {first.name} have different row labels, so they were paired by position. "
            f"If that is right, {by_position}."
        ]
    if not (first.labels.is_unique and other.labels.is_unique):
        if numbered:
            return None, []
        raise InputError(
            f"{other.name} has the row labels of {first.name} in another order, but some repeat, so the rows "
            f"cannot be matched. Take both from one table, or if they pair by position, {by_position}."
        )
    doubt = f"The labels of {numbered[0]} may be mere row numbers. " if numbered else ""
    return other.labels.get_indexer(first.labels), [
        f"{other.name} has the row labels of {first.name} in another order, so they were paired by label. "
        f"{doubt}To pair them by position, {by_position}."
    ]


def _are_row_numbers(labels: Any) -> bool:
    return labels.dtype.kind == "i" and np.array_equal(labels, np.arange(len(labels)))


def _share_their_labels(frame: Any, column: Any) -> bool:
    if client := default_client():  # it is about to run our code, before the analysis has an engine
        VersionCheck(client).all_processes()
    same = frame.map_partitions(_equal_labels, column, meta=(None, bool), align_dataframes=False)
    return bool(same.all().compute())


def _equal_labels(part: Any, column: Any) -> Any:
    return sys.modules["pandas"].Series([part.index.equals(column.index)])


def _by_position(part: Any, column: Any, name: str) -> Any:
    return part.assign(**{name: column.array})


def _by_label(part: Any, column: Any, name: str) -> Any:
    return part.assign(**{name: column.loc[part.index].array})
