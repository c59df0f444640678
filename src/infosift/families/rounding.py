"""The probability that a continuous family gives to each rounded value: that of its cell."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from infosift.families.tails import KEEPS_DIGITS, in_any_model, log_between, tail

if TYPE_CHECKING:
    from infosift.families.family import Family

# Where the log density rises and bends less than this across a cell, Simpson's rule is right to 1e-8.
_GENTLE_RISE = 0.06
_GENTLE_BEND = 3e-4
# Across fewer cells than this, hardly any is that gentle.
_COARSE = 400


class RoundedValues(ABC):
    """All that does not depend on the model is worked out once, as every search comes back many times."""

    def __init__(self, x: np.ndarray, step: float) -> None:
        self.x, self.step, self.lower, self.upper = x, step, x - step / 2, x + step / 2

    def log_masses(self, family: "Family", params: tuple[Any, ...]) -> np.ndarray:
        """A quick way serves most cells, and the careful one the rest."""
        logs, good = self._quickly(family, params)
        if np.count_nonzero(good) < good.size:
            rough = in_any_model(~good).nonzero()[0]
            exact = log_between(family, params, self.lower[rough], self.upper[rough])
            logs[..., rough] = np.where(good.take(rough, axis=-1), logs.take(rough, axis=-1), exact)
        return logs

    @abstractmethod
    def _quickly(self, family: "Family", params: tuple[Any, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The log masses, and which of them are right."""


class _Coarse(RoundedValues):
    """By the cdf, once for each edge, though most edges belong to two cells."""

    def __init__(self, x: np.ndarray, step: float) -> None:
        super().__init__(x, step)
        apart = np.append(np.abs(np.diff(x) - step) > 1e-9 * step, True)
        self.edges = np.append(self.lower, self.upper[apart])
        self.upper_edge = np.where(apart, len(x) - 1 + apart.cumsum(), np.arange(1, len(x) + 1))

    def _quickly(self, family: "Family", params: tuple[Any, ...]) -> tuple[np.ndarray, np.ndarray]:
        below = tail(family, params, self.edges, above=False)
        masses = below.take(self.upper_edge, axis=-1) - below[..., : len(self.x)]
        return np.log(masses), masses > KEEPS_DIGITS


class _Fine(RoundedValues):
    """By the density, where a difference of cdfs would be slow and lose its digits."""

    def __init__(self, x: np.ndarray, step: float) -> None:
        super().__init__(x, step)
        self.nodes = np.concatenate([self.lower, x, self.upper])

    def _quickly(self, family: "Family", params: tuple[Any, ...]) -> tuple[np.ndarray, np.ndarray]:
        x, step, (low, high) = self.x, self.step, family.support
        logs = family.log_density(self.nodes, *params)
        left, middle, right = (logs[..., at : at + len(x)] for at in range(0, 3 * len(x), len(x)))
        rise, bend = np.square(right - left), left + right - 2 * middle
        gentle = (rise < _GENTLE_RISE**2) & (np.abs(bend) < _GENTLE_BEND)
        if x[0] <= low + step or x[-1] >= high - step:
            gentle &= (x > low + step) & (x < high - step)
        return middle + (bend + rise / 4) / 6 + np.log(step), gentle


def rounded_values(x: np.ndarray, step: float) -> RoundedValues:
    """Of ascending values."""
    return (_Coarse if x[-1] - x[0] < _COARSE * step else _Fine)(x, step)
