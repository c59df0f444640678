"""KL and JS of several columns, from what they tell about which sample a row is in."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from infosift.dispatch.neighbours import (
    FEWEST_POINTS,
    beyond_noise,
    fits_neighbours,
    js_of_points,
    matched_parts,
    points_of,
)
from infosift.dispatch.several.modelling import MOST_ROWS, Modelled, drawn, fill_their_cells
from infosift.dispatch.variables import Variable, combinations
from infosift.estimators import divergence, neighbours
from infosift.estimators.divergence import Counts

_MOST_STRATA = 200


class Pooled(NamedTuple):
    """The rows of both samples."""

    columns: Sequence[Variable]
    in_x: np.ndarray

    def counts(self, codes: np.ndarray) -> Counts:
        x, y = (np.bincount(codes[own], minlength=codes.max() + 1) for own in (self.in_x, ~self.in_x))
        return Counts.of_labels(x, y)

    @property
    def fewer(self) -> int:
        """The rows of the shorter sample."""
        return int(np.bincount(self.in_x).min())


class Classifier(NamedTuple):
    """The joint model of which sample a row is in, with both weighing the same."""

    modelled: Modelled
    in_x: np.ndarray

    @staticmethod
    def of(pooled: Pooled) -> Classifier:
        shorter, longer = sorted((np.flatnonzero(own) for own in (pooled.in_x, ~pooled.in_x)), key=len)
        first = drawn(pooled.columns, shorter, MOST_ROWS // 2)
        rows = np.append(first, drawn(pooled.columns, longer, MOST_ROWS - len(first)))
        in_x, columns = pooled.in_x[rows], [column.take(rows) for column in pooled.columns]
        sides = in_x.astype(np.int64)
        weights = 1 / np.bincount(sides)[sides]
        return Classifier(Modelled.of(Variable.of_labels("sample", sides), columns, weights=weights), in_x)

    def js(self) -> float:
        return self.modelled.information

    def kl(self) -> float:
        """For any s, KL >= the mean of s in x - log of the mean of exp(s) in y (Donsker and Varadhan).

        The model's log odds are the best s. For the true ones the second term is 0, so it is kept from
        going above, as one row of y can make it do.
        """
        of_y, of_x = self.modelled.after.log_probabilities()
        odds = of_x - of_y
        correction = logsumexp(odds[~self.in_x]) - math.log(np.count_nonzero(~self.in_x))
        return float(odds[self.in_x].mean() - min(correction, 0))


def kl(pooled: Pooled) -> float:
    return _greatest(pooled, _local_kl, Classifier.kl)


def js(pooled: Pooled) -> float:
    return min(_greatest(pooled, _local_js, Classifier.js), math.log(2))


def _greatest(
    pooled: Pooled, local: Callable[[Pooled], float], by_model: Callable[[Classifier], float]
) -> float:
    found = local(pooled)
    if pooled.fewer < FEWEST_POINTS or fill_their_cells(pooled.columns, pooled.fewer):
        return found
    classifier = Classifier.of(pooled)
    if not classifier.modelled.information:
        return found
    needed = [pooled.columns[column] for column in classifier.modelled.needed()]
    if 0 < len(needed) < len(pooled.columns):
        found = max(found, local(pooled._replace(columns=needed)))
    return max(found, by_model(classifier))


def _cells(pooled: Pooled) -> np.ndarray:
    """Rows share one if they have the same classes, and the same measurements missing."""
    return combinations([column.keys if column.are_classes else column.labels for column in pooled.columns])


def _local_kl(pooled: Pooled) -> float:
    """By the chain rule: that of the cells, plus the mean of that of the measurements within each."""
    cells = _cells(pooled)
    counts, measured = pooled.counts(cells), [column for column in pooled.columns if not column.are_classes]
    fewer, within = np.minimum(counts.x, counts.y), 0.0
    largest = np.argsort(-fewer, kind="stable")[: _MOST_STRATA if measured else 0]
    for cell in largest[fewer[largest] >= FEWEST_POINTS].tolist():
        rows = np.flatnonzero(cells == cell)
        axes = [column.as_normal_draws[rows] for column in measured if column.present[rows[0]]]
        if 0 < len(axes) <= neighbours.MOST_COLUMNS:
            points, in_x = np.column_stack(axes), pooled.in_x[rows]
            within += int(counts.x[cell]) * _kl_of_points(points[in_x], points[~in_x])
    within = beyond_noise(within / counts.rows[0], pooled.fewer / 2)
    # Repeated values make this far noisier than JS, whose noise owes nothing to the distribution.
    return float(divergence.kl(counts).value[0]) + (within if within and _js_by_neighbours(pooled) else 0.0)


def _kl_of_points(x: np.ndarray, y: np.ndarray) -> float:
    """A longer x would have nearer neighbours and a smaller bias than y, and the difference would count."""
    return float(np.mean([neighbours.log_density_ratio(part, y) for part in matched_parts(x, len(y))]))


def _local_js(pooled: Pooled) -> float:
    return max(float(divergence.js(pooled.counts(_cells(pooled)))[0]), _js_by_neighbours(pooled))


def _js_by_neighbours(pooled: Pooled) -> float:
    """Where the labels are too many to be axes, of the measurements alone."""
    measured = [column for column in pooled.columns if not column.are_classes]
    columns = pooled.columns if fits_neighbours(pooled.columns) else measured
    if not measured or pooled.fewer < FEWEST_POINTS or not fits_neighbours(columns):
        return 0.0
    points = points_of(columns, by_rank=True)
    return beyond_noise(js_of_points(points[pooled.in_x], points[~pooled.in_x]), 4 * pooled.fewer)
