"""The information between two variables, perhaps given a third, where any of them has several columns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from infosift.dispatch.cells import Gain, by_cells
from infosift.dispatch.neighbours import FEWEST_POINTS, among, beyond_noise, fits_among
from infosift.dispatch.several.confounding import is_confounded
from infosift.dispatch.several.modelling import (
    EVIDENT,
    MOST_CLASSES,
    MOST_ROWS,
    Modelled,
    drawn,
    fill_their_cells,
    trend,
)
from infosift.dispatch.variables import Variable, combinations
from infosift.estimators.trend import VALUES, Scale

_MOST_TARGETS = 20
_COARSE = 8
"""Bins."""
_ROWS_PER_STRATUM = 15
_WORTH_REMOVING = 0.05
"""The share of a measurement's variance. A slighter trend would only blur its repeated values."""
_SHORT, _DEARER = 2, 6
"""The second side is modelled if it has no more columns, and takes no more times the work of the first."""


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
    x, y = ([each for each in side if not _is_among(each, sides.given)] for side in (sides.x, sides.y))
    if not x or not y:
        return [Gain(0.0)]
    y, x = sorted((x, y), key=_simplest_first)
    sides = Sides(x, y, _as_strata(sides.given))
    sample = _detrended(sides.take(drawn(sides.columns, np.arange(sides.rows), MOST_ROWS)))
    modelled = _by_chain_rule(sample)
    if len(x) <= _SHORT and _outputs(x) <= _DEARER * _outputs(y):
        modelled = max(modelled, _by_chain_rule(Sides(sample.y, sample.x, sample.given)))
    detrended = sides.given and not all(column.are_classes for column in sides.columns)
    return [_local(sample if detrended else sides), Gain.uncorrected(modelled)]


def _is_among(column: Variable, given: Sequence[Variable]) -> bool:
    """Whether it is one of them, on whatever scale."""
    return any(np.array_equal(column.codes, each.codes) for each in given)


def _as_strata(given: Sequence[Variable]) -> Sequence[Variable]:
    """Numbers whose every combination has rows enough are taken value by value. They may number groups."""
    if all(column.are_classes for column in given):
        return given
    if combinations([column.keys for column in given]).max() >= len(given[0]) / _ROWS_PER_STRATUM:
        return given
    return [Variable.of_labels(column.name, column.codes) for column in given]


def _simplest_first(side: Sequence[Variable]) -> tuple[float, ...]:
    """Ties go by the values, so that it does not matter which side is called x."""
    first = side[0]
    skew = Scale.of(first.numbers).in_form(VALUES, first.numbers).sum()
    return _outputs(side), np.square(np.bincount(first.labels)).sum(), skew


def _outputs(targets: Sequence[Variable]) -> int:
    """What a model must predict. A number has a location and a spread, and classes have odds."""
    return sum(
        min(int(np.count_nonzero(np.bincount(each.keys))) - 1, MOST_CLASSES) if each.are_classes else 2
        for each in targets
    )


def _by_chain_rule(sides: Sides) -> float:
    """I(X; Y1, Y2 | Z) = I(X; Y1 | Z) + I(X; Y2 | Z, Y1)."""
    x, y, given = sides
    found, random = [_about_one(Sides(x, y[:1], given))], np.random.default_rng(1)
    for done, target in enumerate(y[1:_MOST_TARGETS], 1):
        known = [*given, *y[:done]]
        found.append(_about_one(Sides(x, [_less_trend(target, known, random)], known)))
    # Among many terms, noise would give a few that pass for evident.
    return sum(term for term in found if term * sides.rows > EVIDENT + 2 * math.log(len(found)))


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
    x, (target,), given = sides
    x, fitted_terms = _with_trend(x, target)
    modelled = Modelled.of(target, x, given)
    optimism = fitted_terms / (2 * sides.rows)
    if modelled.information <= optimism or is_confounded(modelled, given):
        return 0.0
    needed = modelled.needed()
    fewer = Sides(
        [x[column - len(given)] for column in needed if column >= len(given)],
        [target],
        [given[column] for column in needed if column < len(given)],
    )
    local = max(_local(fewer).score, _by_coarse_cells(fewer)) if fewer.x else 0.0
    return max(modelled.information, local) - optimism


def _by_coarse_cells(sides: Sides) -> float:
    """For a target of more classes than the model or neighbours can take, beside measurements."""
    if sides.y[0].codes.max() < MOST_CLASSES or not sides.y[0].are_classes:
        return 0.0
    codes = ([each.keys if each.are_classes else each.binned(_COARSE) for each in side] for side in sides)
    return by_cells(*codes, shuffle=True).score


def _with_trend(columns: Sequence[Variable], target: Variable) -> tuple[list[Variable], int]:
    """With the target's trend as one more, and its terms. Each has seen the target, and gains half a nat."""
    if target.are_classes or len(columns) == 1 or (found := trend(target, columns)) is None:
        return list(columns), 0
    return [*columns, Variable.of_numbers("trend", found.fitted)], found.terms


def _detrended(sides: Sides) -> Sides:
    """Taking a function of Z off X or Y leaves I(X; Y | Z) as it is, and leaves Z less to explain."""
    random = np.random.default_rng(0)
    x, y = ([_less_trend(column, sides.given, random) for column in side] for side in (sides.x, sides.y))
    return Sides(x, y, sides.given)


def _less_trend(column: Variable, given: Sequence[Variable], random: np.random.Generator) -> Variable:
    rows = np.flatnonzero(column.present)
    if not given or column.are_classes or len(rows) < FEWEST_POINTS:
        return column
    own, given = column.take(rows), given if len(rows) == len(column) else [each.take(rows) for each in given]
    found = trend(own, given)
    if found is None or found.share < _WORTH_REMOVING:
        return column
    if not found.is_exact and own.codes.max() + 1 < len(rows):
        # What is left of equal numbers would trace the trend itself.
        found = trend(own.unrounded(random), given) or found
    numbers = column.numbers.copy()
    numbers[rows] = 0 if found.is_exact else found.outcome - found.fitted
    return replace(column, numbers=numbers)


def _local(sides: Sides) -> Gain:
    if all(column.are_classes for column in sides.columns):
        return by_cells(*([column.keys for column in side] for side in sides), shuffle=True)
    if not fits_among(*sides):
        return Gain(0.0)
    return Gain.uncorrected(beyond_noise(among(*sides, by_rank=True), sides.rows))
