"""The divergence between two samples of the same columns, by any method."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from infosift.errors import InputError
from infosift.estimators import divergence
from infosift.estimators.divergence import Counts
from infosift.estimators.methods import KNN, Method
from infosift.pipeline.coding import Coding, code_alike
from infosift.pipeline.distinct import row_codes
from infosift.pipeline.rows import rows_that_count
from infosift.sources import Table
from infosift.table.cells import floats
from infosift.table.rows import joined
from infosift.table.schema import Schema

if TYPE_CHECKING:
    from infosift.dispatch.several.divergence import Pooled


class Samples(NamedTuple):
    """Two tables with one schema and one codebook."""

    x: Coding
    y: Coding
    method: Method

    @staticmethod
    def of(x: Table, y: Table, method: Method) -> Samples:
        """Their columns must be of the same types."""
        first, second = code_alike([rows_that_count(x), rows_that_count(y)], method)
        return Samples(first, second, method)

    @property
    def schema(self) -> Schema:
        return self.x.schema

    def counts(self) -> Counts:
        """Of each column on its own."""
        layout = self.x.codes.layout
        return Counts(self.x.codes.margins(), self.y.codes.margins(), layout.levels, layout.mergeable.copy())

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The complete rows of each."""
        return _complete_rows(self.x, "x"), _complete_rows(self.y, "y")


def kl(samples: Samples) -> float:
    if samples.method == KNN:
        from infosift.estimators import neighbours

        return neighbours.divergence(*samples.points())
    if _are_several(samples):
        from infosift.dispatch.several import divergence as several

        return max(several.kl(_pooled(samples)), float(divergence.kl(_own_counts(samples)).value.max()))
    counts = _joint_counts(samples)
    return float(
        (divergence.kl(counts).value if samples.method.corrected else divergence.plugin_kl(counts))[0]
    )


def js(samples: Samples) -> float:
    if samples.method == KNN:
        from infosift.dispatch.neighbours import js_of_points

        return js_of_points(*samples.points())
    if _are_several(samples):
        from infosift.dispatch.several import divergence as several

        return max(several.js(_pooled(samples)), float(divergence.js(_own_counts(samples)).max()))
    estimator = divergence.js if samples.method.corrected else divergence.plugin_js
    return float(estimator(_joint_counts(samples))[0])


def _are_several(samples: Samples) -> bool:
    """And the method may choose how to take them."""
    return samples.x.resolution.adaptive and int(np.sum(~samples.schema.constant)) > 1


def _pooled(samples: Samples) -> Pooled:
    from infosift.dispatch.several.divergence import Pooled
    from infosift.dispatch.variables import Variable

    schema, sides = samples.schema, (samples.x, samples.y)
    varying = np.flatnonzero(~schema.constant).tolist()
    x, y = (side.rows.whole_columns(varying) for side in sides)
    columns = [
        Variable.of(schema.names[column], joined([first, second]), bool(schema.classes[column]))
        for column, first, second in zip(varying, x, y, strict=True)
    ]
    return Pooled(columns, np.repeat([True, False], [side.codes.rows for side in sides]))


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


def _own_counts(samples: Samples) -> Counts:
    """Each column just as `compare` counts it."""
    counts = samples.counts()
    return divergence.tested(counts)[1] if counts.mergeable.any() else counts


def _joint_counts(samples: Samples) -> Counts:
    """Several columns count as the combinations that occur."""
    varying = np.flatnonzero(~samples.schema.constant)
    if len(samples.schema.names) == 1:
        return _own_counts(samples)
    if len(varying) == 1:
        return _own_counts(samples).only(varying)
    x, y = samples.x.codes, samples.y.codes
    codes = _combinations(x.whole_columns(), y.whole_columns())
    return Counts.of_labels(
        *(np.bincount(side, minlength=codes.max() + 1) for side in np.split(codes, [x.rows]))
    )


def _combinations(x: list[np.ndarray], y: list[np.ndarray]) -> np.ndarray:
    """For the rows of x and then those of y."""
    return row_codes([np.concatenate(both)[:, None] for both in zip(x, y, strict=True)])
