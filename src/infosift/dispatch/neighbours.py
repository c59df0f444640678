"""Columns of any kind as points, and the nearest-neighbour estimator that suits them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infosift.dispatch.variables import Variable, combinations
from infosift.errors import InputError
from infosift.estimators import neighbours
from infosift.pipeline.distinct import row_codes
from infosift.table.batch import Labels
from infosift.table.cells import Cells, floats

FEWEST_ROWS = neighbours.K + 2
FEWEST_POINTS = 20
"""For the default methods to use neighbours or a model."""
_MOST_PARTS = 10
_VARIANCE, _DEVIATIONS = 0.5, 2.5
"""Of information by neighbours between independent columns, times the rows; and how many count as noise."""


class Values(NamedTuple):
    values: np.ndarray
    are_classes: bool


def as_values(column: Cells, as_classes: bool) -> Values:
    if as_classes or isinstance(column, Labels):
        return Values(row_codes([column]), are_classes=True)
    return Values(floats(column), are_classes=False)


def between(first: Values, second: Values) -> float:
    """The information in the rows with finite numbers, times their share: one term of the chain rule."""
    x, y = first.values, second.values
    usable = np.isfinite(x) & np.isfinite(y)
    if not usable.all():
        x, y = x[usable], y[usable]
    if len(x) < FEWEST_ROWS:
        return 0.0
    if second.are_classes:
        return neighbours.class_information(x, y) * usable.mean()
    if first.are_classes:
        return neighbours.class_information(y, x) * usable.mean()
    return neighbours.numeric_information(x, y) * usable.mean()


def among(x: Sequence[Variable], y: Sequence[Variable], given: Sequence[Variable], *, by_rank: bool) -> float:
    """I(X;Y | given), where each is any number of columns."""
    if _are_classes(x) and not _are_classes(y):
        x, y = y, x
    if not given and _are_classes(y):
        return neighbours.class_information(points_of(x, by_rank=by_rank), _combined(y))
    numbers, labels = _split(given)
    condition = points_of(numbers, by_rank=by_rank) if numbers else None
    first, second = (points_of(side, by_rank=by_rank) for side in (x, y))
    return neighbours.numeric_information(first, second, condition, _combined(labels) if labels else None)


def fits_among(x: Sequence[Variable], y: Sequence[Variable], given: Sequence[Variable]) -> bool:
    """Whether `among` has few enough axes, and most rows have enough others of their class or stratum."""
    numbers, labels = _split(given)
    if not given and (_are_classes(x) or _are_classes(y)):
        spanned, labels = (y, x) if _are_classes(x) else (x, y)
    else:
        spanned = [*x, *y, *numbers]
    codes = _combined(labels) if labels else np.zeros(len(x[0]), np.int64)
    enough = np.mean(np.bincount(codes)[codes] > neighbours.K) >= 0.5
    return bool(enough) and fits_neighbours(spanned, spare=int(bool(given and labels)))


def fits_neighbours(columns: Sequence[Variable], spare: int = 0) -> bool:
    axes = sum(column.ordered + len(_flagged(column)) for column in columns)
    return axes + spare <= neighbours.MOST_COLUMNS


def points_of(columns: Sequence[Variable], *, by_rank: bool) -> np.ndarray:
    """Each label, and being missing, is an axis of its own, along which rows that differ are far apart."""
    axes = []
    for column in columns:
        if column.ordered:
            axes.append(column.scores if by_rank else _filled(column))
        if len(labels := _flagged(column)) >= neighbours.MOST_COLUMNS:
            raise InputError(
                f'Nearest neighbours cannot tell apart the {len(labels):,} labels of "{column.name}". '
                'Leave it out, or use method="auto".'
            )
        axes += [column.labels == label for label in labels]
    return np.array(axes, float).reshape(-1, len(columns[0])).T


def beyond_noise(estimate: float, rows: float) -> float:
    """An estimate by neighbours, or 0 if independent columns would give as much."""
    return estimate if estimate > _DEVIATIONS * math.sqrt(_VARIANCE / rows) else 0.0


def js_of_points(x: np.ndarray, y: np.ndarray) -> float:
    """JS is the information in a row about which of two equally large samples it is from."""
    few, many = sorted((x, y), key=len)
    sides = np.repeat([0, 1], len(few))
    found = [
        neighbours.class_information(np.vstack([few, part]), sides) for part in matched_parts(many, len(few))
    ]
    return min(float(np.mean(found)), math.log(2))


def matched_parts(points: np.ndarray, rows: int) -> list[np.ndarray]:
    """A few parts of so many rows each, or the whole if it has no more. They do not depend on row order."""
    if len(points) <= rows:
        return [points]
    shuffled = np.random.default_rng(0).permutation(points[np.lexsort(points.T)])
    return np.split(shuffled, rows * np.arange(1, min(len(points) // rows, _MOST_PARTS) + 1))[:-1]


def _are_classes(columns: Sequence[Variable]) -> bool:
    return all(column.are_classes for column in columns)


def _combined(columns: Sequence[Variable]) -> np.ndarray:
    return combinations([column.keys for column in columns])


def _split(given: Sequence[Variable]) -> tuple[Sequence[Variable], Sequence[Variable]]:
    """Those with numbers, and those of labels."""
    return [each for each in given if each.ordered], [each for each in given if not each.ordered]


def _flagged(column: Variable) -> np.ndarray:
    """The labels that get an axis. One axis tells two apart."""
    labels = np.flatnonzero(np.bincount(column.labels))
    return labels[1:] if column.ordered or len(labels) <= 2 else labels


def _filled(column: Variable) -> np.ndarray:
    return np.where(column.present, column.numbers, np.median(column.numbers[column.present]))
