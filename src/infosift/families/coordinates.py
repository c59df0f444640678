"""From the coordinates of a search, which are unbounded and have no units, to parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import exp

NEARLY_ZERO = 1e-7
"""How near a parameter comes to a limit of its family, such as 1/df = 0."""


def around(centre: float, spread: float) -> Callable[[Any, Any], tuple[Any, Any]]:
    """The decoder of a location and a scale, whose coordinates start at (0, 0)."""
    return lambda loc, scale: (centre + spread * loc, spread * exp(scale))


def grid(*coordinates: Any) -> np.ndarray:
    """Points x coordinates, from each coordinate's values or its one value."""
    points = np.empty((max(map(np.size, coordinates)), len(coordinates)))
    for axis, values in enumerate(coordinates):
        points[:, axis] = values
    return points


def from_zero(coordinate: np.ndarray) -> np.ndarray:
    """A positive number whose limit of 0 is an ordinary point for Newton's method to settle on."""
    return np.sinh(coordinate) ** 2 + NEARLY_ZERO


def up_to(most: float, coordinate: np.ndarray) -> np.ndarray:
    """tan², held to this size: both ends, at 0 and at pi / 2, are ordinary points for Newton's method."""
    return np.sin(coordinate) ** 2 / (np.cos(coordinate) ** 2 + 1 / most)


def to_zero(value: float) -> float:
    """The coordinate of `from_zero`, kept off the limit, where the slope is 0 whatever the data."""
    return np.arcsinh(np.sqrt(max(value, 0.01)))


def at_zero(value: float) -> bool:
    return value < 100 * NEARLY_ZERO


def support_end(inner: float, outer: float, width: float) -> tuple[Callable[[Any], Any], float]:
    """The coordinate of an end of the support that lies in the outermost cell: its decoder, and a start."""
    reach = np.clip(outer - inner, -100 * width, 100 * width)
    start = np.arcsin(np.sqrt(min(0.8, width / abs(reach)))) if reach else 0.0
    return lambda coordinate: inner + reach * np.sin(coordinate) ** 2, start
