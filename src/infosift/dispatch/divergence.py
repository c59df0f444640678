"""The divergence between two samples of the same columns, by any method."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from infosift.errors import InputError
from infosift.estimators import divergence
from infosift.estimators.divergence import Counts
from infosift.estimators.methods import KNN, MOST_BINS, Method
from infosift.pipeline.coding import Coding, code_alike
from infosift.pipeline.distinct import row_codes
from infosift.pipeline.folding import in_folds
from infosift.pipeline.rows import rows_that_count
from infosift.sources import Table
from infosift.table.cells import floats
from infosift.table.schema import Schema

_ROWS_PER_CELL = 10
_FEWEST_POINTS = 20
_MOST_MATCHES = 10


class Samples(NamedTuple):
    """Two tables with one schema and one codebook."""

    x: Coding
    y: Coding
    method: Method

    @staticmethod
    def of(x: Table, y: Table, method: Method, weights: int | None = None) -> Samples:
        """Their blocks must be aligned."""
        first, second = code_alike([rows_that_count(each, weights=weights) for each in (x, y)], method)
        return Samples(first, second, method)

    @property
    def schema(self) -> Schema:
        return self.x.schema

    def counts(self) -> Counts:
        """Of each column on its own."""
        layout = self.x.codes.layout
        return Counts(_margins(self.x), _margins(self.y), layout.levels, layout.mergeable.copy())

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The complete rows of each."""
        return _complete_rows(self.x, "x"), _complete_rows(self.y, "y")


def _margins(coding: Coding) -> np.ndarray:
    """Weights are scaled to the effective rows. Rounding the running sum keeps every column's total."""
    codes = in_folds(coding, None).codes
    margins = codes.margins()
    if codes.unit is None:
        return margins
    starts, levels = codes.layout.starts[:-1], codes.layout.levels
    margins[starts[1:]] -= codes.rows
    below = np.rint(margins.cumsum() / codes.rows * codes.effective_rows).astype(np.int64)
    return np.diff(below + np.repeat(np.arange(len(levels)) * codes.effective_rows, levels), prepend=0)


def kl(samples: Samples) -> float:
    if points := _as_points(samples):
        from infosift.estimators import neighbours

        return neighbours.divergence(*points)
    counts = _joint_counts(samples)
    return float(
        (divergence.kl(counts).value if samples.method.corrected else divergence.plugin_kl(counts))[0]
    )


def js(samples: Samples) -> float:
    if points := _as_points(samples):
        return _js_by_neighbours(*points, by_rank=samples.method != KNN)
    estimator = divergence.js if samples.method.corrected else divergence.plugin_js
    return float(estimator(_joint_counts(samples))[0])


def _as_points(samples: Samples) -> tuple[np.ndarray, np.ndarray] | None:
    """Where neighbours serve: a grid over several complete measurements is either coarse or empty."""
    if samples.method == KNN:
        return samples.points()
    rows, classes = (samples.x.codes.rows, samples.y.codes.rows), samples.schema.classes
    if not samples.x.resolution.adaptive or len(classes) == 1 or classes.any() or min(rows) < _FEWEST_POINTS:
        return None
    x, y = _points(samples.x), _points(samples.y)
    return (x, y) if np.isfinite(x).all() and np.isfinite(y).all() else None


def _points(coding: Coding) -> np.ndarray:
    columns = coding.rows.whole_columns(range(len(coding.schema.names)))
    return np.array(list(map(floats, columns))).T  # type: ignore[arg-type]


def _complete_rows(coding: Coding, argument: str) -> np.ndarray:
    for column in np.flatnonzero(~coding.schema.ordered).tolist():
        name = coding.schema.names[column]
        raise InputError(f'"{name}" holds labels, not numbers, so it has no neighbours. Use method="auto".')
    points = _points(coding)
    points = points[~np.isnan(points).any(axis=1)]
    if not len(points):
        raise InputError(f'Every row of {argument} has a missing value. Use method="auto".')
    return points


def _joint_counts(samples: Samples) -> Counts:
    """One column is counted just as `compare` counts it. Several count as the combinations that occur."""
    if len(samples.schema.names) == 1:
        counts = samples.counts()
        return divergence.tested(counts)[1] if counts.mergeable.any() else counts
    x, y = samples.x.codes, samples.y.codes
    if x.layout.mergeable.any():
        margins, bins = x.margins() + y.margins(), np.full(len(x.layout.levels), _bins_to_fill(samples))
        x, y = x.merged(margins, bins), y.merged(margins, bins)
    codes = _combinations(x.whole_columns(), y.whole_columns())
    return Counts.of_labels(
        *(np.bincount(side, minlength=codes.max() + 1) for side in np.split(codes, [x.rows]))
    )


def _bins_to_fill(samples: Samples) -> int:
    """For each measurement, so that with the other columns the smaller sample fills the cells."""
    x, y, classes = samples.x.codes, samples.y.codes, np.flatnonzero(samples.schema.classes)
    cells = min(x.rows, y.rows) / _ROWS_PER_CELL
    if len(classes):
        sides = (side.whole_columns() for side in (x, y))
        cells /= _combinations(*([columns[at] for at in classes] for columns in sides)).max() + 1
    return int(np.clip(cells ** (1 / np.count_nonzero(x.layout.mergeable)), 2, MOST_BINS))


def _combinations(x: list[np.ndarray], y: list[np.ndarray]) -> np.ndarray:
    """For the rows of x and then those of y."""
    return row_codes([np.concatenate(both)[:, None] for both in zip(x, y, strict=True)])


def _js_by_neighbours(x: np.ndarray, y: np.ndarray, *, by_rank: bool) -> float:
    """JS is the information in a row about which of two equally large samples it is from.

    So the smaller sample meets several parts of the larger in turn. The parts do not depend on row order.
    """
    from infosift.dispatch.neighbours import normal_scores
    from infosift.estimators.neighbours import class_information

    if by_rank:
        x, y = np.split(np.apply_along_axis(normal_scores, 0, np.vstack([x, y])), [len(x)])
    few, many = sorted((x, y), key=len)
    many = np.random.default_rng(0).permutation(many[np.lexsort(many.T)])
    parts = np.split(many, len(few) * np.arange(1, min(len(many) // len(few), _MOST_MATCHES) + 1))[:-1]
    sides = np.repeat([0, 1], len(few))
    found = [class_information(np.vstack([few, part]), sides) for part in parts]
    return min(float(np.mean(found)), math.log(2))
