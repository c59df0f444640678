"""Distributions whose outcomes have names: dicts, and pandas Series and DataFrames."""

import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infosift.errors import InputError
from infosift.measures.arrays import check_axis
from infosift.measures.weights import as_weights
from infosift.totals import names_totals


@dataclass(slots=True)
class Listed:
    """An array of weights, with the labels along each of its axes if it came with any."""

    weights: np.ndarray
    axes: tuple[Any, ...] = ()
    pandas: bool = False

    def labelled(self, answer: np.ndarray, axis: int | None) -> Any:
        """Put the labels back on the terms, or on the values of a batch that was summed along `axis`."""
        if answer.ndim == 0:
            return float(answer)
        if not self.axes:
            return answer
        if not self.pandas:
            return dict(zip(self.axes[0], answer.tolist(), strict=True))
        pandas = sys.modules["pandas"]
        if answer.ndim == 2:
            return pandas.DataFrame(answer, *self.axes)
        return pandas.Series(answer, self.axes[0 if axis in (1, -1) else -1])


def listed(name: str, given: Any) -> Listed:
    if isinstance(given, (np.ndarray, list)):
        return Listed(as_weights(name, given))
    if isinstance(given, Mapping):
        weights = as_weights(name, list(given.values()))
        if weights.ndim > 1:
            raise InputError(f"{name} has a list for each label, but must have one probability.")
        return Listed(weights, (list(given),))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(given, (pandas.Series, pandas.DataFrame)):
        table = Listed(as_weights(name, given), tuple(given.axes), pandas=True)
        return listed(name, given.iloc[:-1, :-1]) if given.ndim == 2 and _has_margins(table) else table
    return Listed(as_weights(name, given))


def _has_margins(table: Listed) -> bool:
    """Whether the last row and column are labelled as totals and add up, as with crosstab's margins=True."""
    cells = table.weights
    last = (labels[-1][0] if labels.nlevels > 1 else labels[-1] for labels in table.axes)
    return (
        all(names_totals(str(label)) for label in last)
        and min(cells.shape) > 2
        and all(np.allclose(each[:-1].sum(axis=0), each[-1], atol=0) for each in (cells, cells.T))
    )


def aligned(p: Listed, q: Listed, axis: int | None, absent: float) -> tuple[np.ndarray, np.ndarray, Listed]:
    """The weights of both in one order, with `absent` for a label that one lacks, and the answer's labels."""
    if not p.axes and not q.axes:
        return p.weights, q.weights, p
    dimensions = max(p.weights.ndim, q.weights.ndim)
    check_axis(axis, dimensions)
    outcomes = (-1 if axis is None else axis) % dimensions
    if p.axes and q.axes:
        shared = range(dimensions) if len(p.axes) == len(q.axes) else [outcomes]
        for along in shared:
            p, q = _on_all_labels(p, q, min(along, len(p.axes) - 1), min(along, len(q.axes) - 1), absent)
    elif p.axes:
        p = _by_position("p", p, "q", min(outcomes, len(p.axes) - 1))
    else:
        q = _by_position("q", q, "p", min(outcomes, len(q.axes) - 1))
    widest = next((side for side in (p, q) if len(side.axes) == dimensions), Listed(p.weights))
    return p.weights, q.weights, widest


def _on_all_labels(p: Listed, q: Listed, p_axis: int, q_axis: int, absent: float) -> tuple[Listed, Listed]:
    p_labels, q_labels = p.axes[p_axis], q.axes[q_axis]
    if p.pandas and q.pandas and p_labels.equals(q_labels):
        return p, q
    p_places, q_places = _places("p", p_labels), _places("q", q_labels)
    labels = list(p_places | q_places)
    return _reordered(p, p_axis, labels, p_places, absent), _reordered(q, q_axis, labels, q_places, absent)


def _by_position(name: str, side: Listed, other: str, axis: int) -> Listed:
    """A plain array lists outcomes 0, 1, 2..., so only those labels can be matched with it."""
    places = _places(name, side.axes[axis])
    if places.keys() != set(range(len(places))):
        raise InputError(
            f"{name} has labels but {other} has none, so their outcomes cannot be matched. "
            f"Give {other} as a dict or Series too, or give both as plain lists in the same order."
        )
    return _reordered(side, axis, list(range(len(places))), places)


def _places(name: str, labels: Any) -> dict[Any, int]:
    # No NaN equals another, but the one object np.nan finds itself in a dict.
    keys = [np.nan if isinstance(label, float) and label != label else label for label in labels]
    places = {key: place for place, key in enumerate(keys)}
    if len(places) < len(keys):
        repeated = Counter(keys).most_common(1)[0][0]
        raise InputError(f"{name} has the label {repeated!r} more than once. Add up its weights first.")
    return places


def _reordered(
    side: Listed, axis: int, labels: list[Any], places: dict[Any, int], absent: float = 0
) -> Listed:
    order = np.array([places.get(label, -1) for label in labels])
    weights = side.weights.take(order, axis).astype(np.result_type(side.weights, absent), copy=False)
    weights.swapaxes(0, axis)[order < 0] = absent
    return replace(side, weights=weights, axes=(*side.axes[:axis], labels, *side.axes[axis + 1 :]))
