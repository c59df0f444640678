"""A density from the distance to the k-th neighbour, for values that may have been rounded."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from infosift.errors import InputError
from infosift.estimators.space import K, Space, rounding
from infosift.estimators.ties import mean_log_volume, rim_of

_WIDEST = 1e290
"""How far a value may be from the column's scale, as a factor. Distances then still fit a float."""


class Axis(NamedTuple):
    """One column's values on a scale of their own."""

    scale: float
    """The median distance from the median, among the values that are not at it."""
    values: np.ndarray
    """Rescaled, distinct and ascending. Those that only arithmetic has parted are one: 0.1 + 0.2 is 0.3."""
    counts: np.ndarray
    joined: bool = False
    """Whether there were such."""

    @staticmethod
    def of(column: np.ndarray) -> "Axis":
        ordered = np.sort(column)
        distances = np.abs(ordered / 2 - _median(ordered) / 2)  # halves cannot overflow
        distances.sort(kind="stable")  # two runs, which this merges
        distances = distances[distances.searchsorted(0, "right") :]
        scale = min(2 * _median(distances), sys.float_info.max) if len(distances) else 1.0
        if max(-ordered[0], ordered[-1]) / _WIDEST > scale:
            raise InputError(
                f"Values from {ordered[0]:g} to {ordered[-1]:g} mostly lie within {scale:g} of each other, "
                "too wide a range to measure distances in. Take their logarithms."
            )
        ordered /= scale
        gaps = np.diff(ordered)
        apart = gaps > np.minimum(1e-11 * np.abs(ordered[1:]), 1e-9)
        if apart.all():
            return Axis(scale, ordered, np.ones(len(ordered), int))
        bounds = np.flatnonzero(np.concatenate([[True], apart, [True]]))
        return Axis(scale, ordered[bounds[:-1]], np.diff(bounds), bool(gaps[~apart].any()))

    def placed(self, column: np.ndarray) -> np.ndarray:
        """The column that this axis was made from, as its values."""
        if not self.joined:
            return column / self.scale
        return self.values[self.values.searchsorted(column / self.scale, "right") - 1]

    def steps(self, placed: np.ndarray) -> np.ndarray:
        """For each value that is repeated, the gap to the nearest other; else 0."""
        repeated = np.flatnonzero(self.counts > 1)
        if not len(repeated):
            return np.zeros(len(placed))
        values, gaps = self.values[repeated], np.diff(self.values, prepend=-np.inf, append=np.inf)
        places = values[:-1].searchsorted(placed)
        return np.where(values[places] == placed, np.minimum(gaps[repeated], gaps[repeated + 1])[places], 0)


class Density(NamedTuple):
    """A sample, each column on the scale of its axis."""

    axes: list[Axis]
    space: Space
    steps: np.ndarray
    """For each of the space's points and each axis, the width of the cell that it was rounded into, or 0."""
    k: int
    """Enough neighbours to see past copied rows and favourite values, which would pass for peaks."""

    @staticmethod
    def of(axes: list[Axis], placed: np.ndarray) -> "Density":
        (rows, dimensions), space = placed.shape, Space(placed)
        steps = along(axes, Axis.steps, space.points)
        repeated = space.points[steps.all(axis=1)]
        copies = int(space.counts(repeated, *np.zeros((2, len(repeated))))[1].max()) if len(repeated) else 1
        return Density(axes, space, steps, max(K, min(K * copies, int(rows ** (1 / (1 + dimensions))))))

    @property
    def log_scale(self) -> float:
        return float(np.log([axis.scale for axis in self.axes]).sum())

    @property
    def has_copies(self) -> bool:
        """Whether rows repeat although one column alone tells the rest apart, which rounding cannot cause."""
        most_values = max(len(axis.values) for axis in self.axes)
        if most_values == len(self.steps):
            return False
        distinct = len(np.unique(self.space.points, axis=0))
        return distinct < len(self.steps) and most_values >= max(0.9 * distinct, len(self.steps) / 20)

    def entropy(self) -> float:
        return self.log_scale - float(log_density(self.space, self.space.points, self.steps, self.k).mean())

    def unrounded(self) -> np.ndarray:
        """Equal values are spread evenly over their cell. The order of the rows given does not matter."""
        order = np.lexsort(self.space.points.T) if len(self.axes) > 1 else slice(None)
        points, random = self.space.points[order].copy(), np.random.default_rng(0)
        for axis, values, steps in zip(self.axes, points.T, self.steps[order].T, strict=True):
            if steps.any():
                ascending = np.lexsort([random.random(len(values)), values])
                ends, sizes = axis.counts.cumsum().repeat(axis.counts), axis.counts.repeat(axis.counts)
                values[ascending] += steps[ascending] * ((np.arange(len(values)) - ends + 0.5) / sizes + 0.5)
        return points


def along(
    axes: list[Axis], measure: Callable[[Axis, np.ndarray], np.ndarray], points: np.ndarray
) -> np.ndarray:
    """A method of each axis, on its column of the points."""
    return np.column_stack(list(map(measure, axes, points.T)))


def log_density(sample: Space, centres: np.ndarray, steps: np.ndarray, k: int) -> np.ndarray:
    """At each centre. A rounded value stands for its whole cell, which is `steps` wide along each axis."""
    own = centres is sample.points
    radii = sample.radii(centres, k + own)
    with np.errstate(divide="ignore"):
        log_volumes = centres.shape[1] * np.log(2 * radii)
    if steps.any():
        rounded = steps.any(axis=1)
        log_volumes[rounded] = _log_cells(sample, centres[rounded], radii[rounded], steps[rounded], k, own)
    return digamma(k) - digamma(len(sample.points) + 1 - own) - log_volumes


def _log_cells(
    sample: Space, centres: np.ndarray, radii: np.ndarray, steps: np.ndarray, k: int, own: bool
) -> np.ndarray:
    """The log volume of the cells out to the k-th neighbour."""
    rim = rim_of(k, *sample.counts(centres, radii, rounding(centres, radii)), own=own)
    with np.errstate(divide="ignore", invalid="ignore"):
        cells = radii[:, None] / steps
        inside, with_rim = (
            np.log(np.where(steps > 0, np.maximum(across, 0) * steps, 2 * radii[:, None])).sum(axis=1)
            for across in (2 * np.ceil(cells - 1e-6) - 1, 2 * np.floor(cells + 1e-6) + 1)
        )
    return mean_log_volume(inside, with_rim, rim)


def _median(ordered: np.ndarray) -> float:
    return float(ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2)
