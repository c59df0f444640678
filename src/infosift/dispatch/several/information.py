"""The information between two variables, perhaps given a third, where any of them has several columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from infosift.dispatch.cells import Gain, by_cells
from infosift.dispatch.neighbours import FEWEST_POINTS, among, beyond_noise, fits_among
from infosift.dispatch.several.confounding import is_confounded
from infosift.dispatch.several.modelling import (
    MOST_CLASSES,
    MOST_ROWS,
    Modelled,
    drawn,
    fill_their_cells,
    trend,
)
from infosift.dispatch.variables import Variable

_MOST_TARGETS = 20
_WORTH_REMOVING = 0.05
"""The share of a measurement's variance. A slighter trend would only blur its repeated values."""
_DEARER = 3
"""One side is not modelled if that takes over so many times the work of the other."""


class Sides(NamedTuple):
    x: Sequence[Variable]
    y: Sequence[Variable]
    given: Sequence[Variable]

    @property
    def columns(self) -> list[Variable]:
        return [*self.x, *self.y, *self.given]

    @property
    def rows(self) -> int:
        return len(self.x[0])

    def take(self, rows: np.ndarray) -> Sides:
        return Sides(*([column.take(rows) for column in side] for side in self))


def gains(sides: Sides) -> list[Gain]:
    """Several estimates, of which the greatest stands."""
    if fill_their_cells(sides.columns, sides.rows) or sides.rows < FEWEST_POINTS:
        return [_local(sides)]
    sample = sides.take(drawn(sides.columns, np.arange(sides.rows), MOST_ROWS))
    modelled = [_by_chain_rule(each) for each in _directions(sample)]
    if sides.given and not all(column.are_classes for column in sides.given):
        sides = sample
    local = _local(_detrended(sides))
    return [local, Gain.uncorrected(max(modelled))]


def _directions(sides: Sides) -> Iterator[Sides]:
    """With either side as y, so that their order does not matter."""
    of_x, of_y = (sum(map(_outputs, side)) for side in (sides.x, sides.y))
    if of_y <= _DEARER * of_x:
        yield sides
    if of_x <= _DEARER * of_y:
        yield Sides(sides.y, sides.x, sides.given)


def _outputs(target: Variable) -> int:
    """A number has a location and a spread, and classes have odds."""
    return min(int(target.codes.max()), MOST_CLASSES) if target.are_classes else 2


def _by_chain_rule(sides: Sides) -> float:
    """I(X; Y1, Y2 | Z) = I(X; Y1 | Z) + I(X; Y2 | Z, Y1)."""
    x, y, given = sides
    return sum(
        _about_one(Sides(x, [target], [*given, *y[:done]])) for done, target in enumerate(y[:_MOST_TARGETS])
    )


def _about_one(sides: Sides) -> float:
    """A measurement with gaps is two targets: whether there is a number, and then the number."""
    (target,) = sides.y
    if target.are_classes or target.present.all():
        return _about_complete(sides)
    found = _about_complete(sides._replace(y=[Variable.of_labels(target.name, target.labels)]))
    if np.count_nonzero(target.present) < FEWEST_POINTS:
        return found
    return found + target.present.mean() * _about_complete(sides.take(np.flatnonzero(target.present)))


def _about_complete(sides: Sides) -> float:
    """By the model, or by neighbours or cells in the columns that it needs."""
    if sides.y[0].codes.max() == 0:
        return 0.0
    x, (target,), given = _detrended(sides)
    x, fitted_terms = _with_trend(x, target)
    modelled = Modelled.of(target, x, given)
    if not modelled.information or is_confounded(modelled, given):
        return 0.0
    needed = modelled.needed()
    fewer = Sides(
        [x[column - len(given)] for column in needed if column >= len(given)],
        [target],
        [given[column] for column in needed if column < len(given)],
    )
    found = max(modelled.information, _local(fewer).score if fewer.x else 0.0)
    return max(found - fitted_terms / (2 * sides.rows), 0.0)


def _with_trend(columns: Sequence[Variable], target: Variable) -> tuple[list[Variable], int]:
    """With the target's trend as one more, and its terms. Each has seen the target, and gains half a nat."""
    if target.are_classes or len(columns) == 1 or (found := trend(target, columns)) is None:
        return list(columns), 0
    fit, _ = found
    return [*columns, Variable.of_numbers("trend", fit.fitted)], fit.terms


def _detrended(sides: Sides) -> Sides:
    """Taking a function of Z off X or Y leaves I(X; Y | Z) as it is, and leaves Z less to explain."""
    if not sides.given:
        return sides
    x, y = ([_less_trend(column, sides.given) for column in side] for side in (sides.x, sides.y))
    return Sides(x, y, sides.given)


def _less_trend(column: Variable, given: Sequence[Variable]) -> Variable:
    rows = np.flatnonzero(column.present)
    if column.are_classes or len(rows) < FEWEST_POINTS:
        return column
    complete = (
        (column, given)
        if len(rows) == len(column)
        else (column.take(rows), [each.take(rows) for each in given])
    )
    found = trend(*complete)
    if found is None or found[0].share < _WORTH_REMOVING:
        return column
    fit, outcome = found
    numbers = column.numbers.copy()
    numbers[rows] = outcome - fit.fitted
    return Variable(column.name, numbers, column.labels, are_classes=False)


def _local(sides: Sides) -> Gain:
    if all(column.are_classes for column in sides.columns):
        return by_cells(*([column.keys for column in side] for side in sides), shuffle=True)
    if not fits_among(*sides):
        return Gain(0.0)
    return Gain.uncorrected(beyond_noise(among(*sides, by_rank=True), sides.rows))
