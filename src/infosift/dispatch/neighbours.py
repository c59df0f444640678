"""Columns of any kind as points, and the nearest-neighbour estimator that suits them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from infosift.errors import InputError
from infosift.estimators import neighbours
from infosift.pipeline.coding import Coding
from infosift.pipeline.distinct import row_codes
from infosift.table.batch import Labels, Worded
from infosift.table.cells import Cells, floats

FEWEST_ROWS = neighbours.K + 2


class Variable(NamedTuple):
    values: np.ndarray
    are_classes: bool


def as_variable(column: Cells, as_classes: bool) -> Variable:
    if as_classes or isinstance(column, Labels):
        return Variable(row_codes([column]), are_classes=True)
    return Variable(floats(column), are_classes=False)


def between(first: Variable, second: Variable) -> float:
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


def among(coding: Coding, x: list[int], y: list[int], given: list[int], *, by_rank: bool) -> float:
    """I(X;Y | given), where each is any number of columns."""
    schema, every = coding.schema, [*x, *y, *given]
    cells = dict(zip(every, coding.rows.whole_columns(every), strict=True))

    def points(columns: Sequence[int]) -> np.ndarray:
        axes = [axis for column in columns for axis in _axes(cells[column], schema.names[column], by_rank)]
        return np.array(axes, float).T

    def codes(columns: Sequence[int]) -> np.ndarray:
        return row_codes([cells[column] for column in columns])

    if not given and schema.classes[y].all():
        return neighbours.class_information(points(x), codes(y))
    numbers = [column for column in given if schema.ordered[column]]
    labels = [column for column in given if not schema.ordered[column]]
    condition, strata = points(numbers) if numbers else None, codes(labels) if labels else None
    return neighbours.numeric_information(points(x), points(y), condition, strata)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile at each value's middle rank, so that no skew or outlier squeezes the rest."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ndtri((counts.cumsum() - counts / 2) / len(values))[places]


def _axes(column: Cells, name: str, by_rank: bool) -> list[np.ndarray]:
    """Each label, and being missing, is an axis of its own, along which rows that differ are far apart."""
    if isinstance(column, Labels):
        return _label_axes(column, name)
    values = floats(column)
    absent = np.isnan(values)
    if by_rank:
        values[~absent] = normal_scores(values[~absent])
    if not absent.any():
        return [values]
    words = _label_axes(column.words, name) if isinstance(column, Worded) else []
    return [np.where(absent, 0 if absent.all() else np.nanmedian(values), values), absent, *words]


def _label_axes(column: Labels, name: str) -> list[np.ndarray]:
    codes = row_codes([column])
    labels = codes.max() + 1
    if labels >= neighbours.MOST_COLUMNS:
        raise InputError(
            f'Nearest neighbours cannot tell apart the {labels:,} labels of "{name}". '
            'Leave it out, or use method="auto" with bins=, which counts them.'
        )
    return [codes == label for label in range(1 if labels == 2 else 0, labels)]
