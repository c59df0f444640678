"""Coordinates for any continuous family in scipy's style, in which its support always covers the data.

After the shapes come two more. Each finite end of the support takes one, and `loc` and `scale` follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy import ndarray as Array

from infosift.families.ends import Extreme
from infosift.families.points import Points

_SHAPES_TRIED = (-2, -0.5, -0.1, 0.1, 0.3, 0.7, 1.2, 2, 4, 10, 40)
_MOST_SHAPES_TRIED = 200
# A shape is about proportional to its coordinate below this size, and grows by ratios above it.
_SMALL_SHAPE = 0.1
HUGE_SHAPE = np.exp(14)
"""Not far beyond, a density is mostly rounding error, which a search would exploit."""
_FARTHEST = np.arcsinh(10 * HUGE_SHAPE / _SMALL_SHAPE)


@dataclass(frozen=True)
class Placing:
    generator: Any
    points: Points
    extremes: tuple[Extreme, Extreme]
    anchored: bool
    """Whether it starts at 0, and so has no coordinate for its place."""

    def decode(self, *coordinates: Array) -> tuple[Any, ...]:
        points, size = self.points, coordinates[-1]
        shapes = [
            _SMALL_SHAPE * np.sinh(np.clip(each, -_FARTHEST, _FARTHEST))
            for each in coordinates[: self.generator.numargs]
        ]
        if self.anchored:
            return *shapes, points.median * np.exp(size)
        place, (first, last) = coordinates[-2], self.generator.support(*shapes)
        lower, upper = (each.end(points.sd) for each in self.extremes)
        begins, stops = np.isfinite(first), np.isfinite(last)
        scale = np.where(
            begins & stops, (upper(size) - lower(place)) / (last - first), points.deviation * np.exp(size)
        )
        free = points.median + points.deviation * np.sinh(place)
        from_above = np.where(stops, upper(place) - last * scale, free)
        return *shapes, np.where(begins, lower(place) - first * scale, from_above), scale

    def encode(self, shapes: Sequence[float], loc: float, scale: float) -> Array:
        points, coordinates = self.points, np.arcsinh(np.divide(shapes, _SMALL_SHAPE))
        if self.anchored:
            return np.append(coordinates, np.log(scale / points.median))
        ends = zip(self.extremes, self.generator.support(*shapes, loc, scale), strict=True)
        finite = [each.coordinate(end, points.sd) for each, end in ends if np.isfinite(end)]
        free = [np.arcsinh((loc - points.median) / points.deviation), np.log(scale / points.deviation)]
        return np.append(coordinates, [*finite, *free[len(finite) :]])

    def grid(self) -> Array:
        """Points x coordinates, of which many may be no valid shapes."""
        levels = np.arcsinh(np.divide(_SHAPES_TRIED, _SMALL_SHAPE))
        drawn = np.random.default_rng(0).choice(levels, (50 * _MOST_SHAPES_TRIED, self.generator.numargs))
        valid = ~np.isnan(np.broadcast_to(self.generator.support(*drawn.T)[0], len(drawn)))
        shapes = list(dict.fromkeys(map(tuple, drawn[valid])))[:_MOST_SHAPES_TRIED]
        sizes = (-1.5, 0.1, 1.2)
        rest = product(sizes) if self.anchored else product((0.1, 0.9), sizes)
        return np.array([(*first, *second) for first, second in product(shapes, rest)])
