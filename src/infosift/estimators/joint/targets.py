"""How a prediction gives the target's probabilities. Predictions are outputs x rows x lanes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.kernels.joint import solve_chain
from infosift.kernels.lanes import LANES
from infosift.lazy import lazy

_FAR = 30
"""Log odds beyond this are certain, and would overflow."""
_SPREAD_CURVATURE = 1.43
"""Fisher's information about the log scale of a logistic distribution: (3 + pi^2) / 9."""
_WIDEST = 7
"""Of the log scale, either way."""
_ENDLESS = 1e6


class Derivatives(NamedTuple):
    log_likelihood: np.ndarray
    """Rows x lanes."""
    gradient: np.ndarray
    curvature: np.ndarray
    """Like the predictions."""


@dataclass(frozen=True)
class Target(ABC):
    codes: np.ndarray
    """Every level up to the last occurs."""
    shares: np.ndarray

    @staticmethod
    def of(codes: np.ndarray, weights: np.ndarray, *, ordered: bool) -> Target:
        counts = np.bincount(codes, weights)
        codes, shares = (np.cumsum(counts > 0) - 1)[codes], counts[counts > 0] / counts.sum()
        if len(shares) == 2:
            return TwoClasses(codes, shares)
        if not ordered or len(shares) == 1:
            return ManyClasses(codes, shares)
        below, above = shares.cumsum()[:-1], shares[::-1].cumsum()[-2::-1]
        return Ordered(codes, shares, np.r_[-_ENDLESS, np.log(below / above), _ENDLESS])

    @property
    @abstractmethod
    def intercepts(self) -> np.ndarray:
        """The outputs that predict the shares."""

    @property
    def leading_output(self) -> int:
        """The one that most rows bear on."""
        return 0

    @abstractmethod
    def derivatives(self, predictions: np.ndarray) -> Derivatives: ...

    @abstractmethod
    def log_probabilities(self, prediction: np.ndarray) -> np.ndarray:
        """Levels x rows, from outputs x rows."""

    def adapted(self, prediction: np.ndarray, weights: np.ndarray) -> Target:
        """With any parameters of its own a step nearer to their best."""
        return self


class TwoClasses(Target):
    """The output is the log odds of the second."""

    @property
    def intercepts(self) -> np.ndarray:
        return np.log(self.shares[1:] / self.shares[0])

    def derivatives(self, predictions: np.ndarray) -> Derivatives:
        odds_for = np.exp((predictions * self._signs).clip(-_FAR, _FAR))
        wrong = 1 / (1 + odds_for)
        right = odds_for * wrong
        return Derivatives(np.log(right[0]), wrong * self._signs, wrong * right)

    @lazy
    def _signs(self) -> np.ndarray:
        return _in_lanes((2 * self.codes - 1).astype(np.float32))

    def log_probabilities(self, prediction: np.ndarray) -> np.ndarray:
        return -np.logaddexp(0, np.vstack([prediction, -prediction]))


class ManyClasses(Target):
    """A softmax of one output for each class."""

    @property
    def intercepts(self) -> np.ndarray:
        return np.log(self.shares)

    @property
    def leading_output(self) -> int:
        return int(self.shares.argmax())

    def derivatives(self, predictions: np.ndarray) -> Derivatives:
        chances = np.exp(np.maximum(predictions - predictions.max(axis=0), -_FAR))
        chances /= chances.sum(axis=0)
        own = self.codes, np.arange(len(self.codes))
        gradient = -chances
        gradient[own] += 1
        # All classes step at once, so p (1 - p) would overshoot: twice, where two of them compete.
        return Derivatives(np.log(chances[own]), gradient, chances * np.minimum(1, 2 - 2 * chances))

    def log_probabilities(self, prediction: np.ndarray) -> np.ndarray:
        return prediction - np.logaddexp.reduce(prediction)


@dataclass(frozen=True)
class Ordered(Target):
    """The outputs are the location and log scale of a logistic variable, whose interval gives the level.

    The thresholds are fitted too, so the scale of the target's values has no say (McCullagh 1980).
    With a and b the standardised ends, the probability is expit(b) expit(-a) (1 - exp(a - b)).
    """

    thresholds: np.ndarray

    @property
    def intercepts(self) -> np.ndarray:
        return np.zeros(2)

    def derivatives(self, predictions: np.ndarray) -> Derivatives:
        ends = self._ends(predictions, self.codes, _in_lanes)
        under, over = ends.under, ends.over
        gradient, curvature = np.empty((2, *predictions.shape), np.float32)
        gradient[0] = (under - over) * ends.sharpness
        curvature[0] = (under * (1 - under) + over * (1 - over)) * ends.sharpness**2
        gradient[1] = ends.lower * under - ends.upper * over - ends.width * (1 / ends.inside - 1)
        curvature[1] = np.maximum(_SPREAD_CURVATURE, gradient[1])
        return Derivatives(ends.log_probability, gradient, curvature)

    def log_probabilities(self, prediction: np.ndarray) -> np.ndarray:
        return self._ends(prediction, np.arange(len(self.shares))[:, None]).log_probability

    def adapted(self, prediction: np.ndarray, weights: np.ndarray) -> Target:
        """A Newton step on the thresholds, shortened so that they stay in order."""
        ends = self._ends(prediction, self.codes)
        squeeze, once, twice = 1 / ends.inside - 1, weights * ends.sharpness, weights * ends.sharpness**2

        def by_threshold(as_upper: np.ndarray, as_lower: np.ndarray) -> np.ndarray:
            return (np.bincount(self.codes, as_upper)[:-1] + np.bincount(self.codes, as_lower)[1:])[:, None]

        step = by_threshold(once * (ends.over + squeeze), -once * (ends.under + squeeze))
        diagonal = by_threshold(twice * ends.over * (1 - ends.over), twice * ends.under * (1 - ends.under))
        links = np.append(np.bincount(self.codes, twice * squeeze * (1 + squeeze))[1:-1], 0)
        solve_chain(diagonal + 0.1, links, step)
        moves = np.r_[0, step[:, 0].clip(-1, 1), 0]
        closing = (-np.diff(moves) / np.diff(self.thresholds)).max()
        return replace(self, thresholds=self.thresholds + moves / max(1, 2 * closing))

    def _ends(
        self,
        predictions: np.ndarray,
        levels: np.ndarray,
        spread: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> _Ends:
        location, sharpness = predictions[0], np.exp(-predictions[1].clip(-_WIDEST, _WIDEST))
        thresholds, widths = self.thresholds.astype(np.float32), np.diff(self.thresholds).astype(np.float32)
        lower = ((spread(thresholds[levels]) - location) * sharpness).clip(-_FAR, _FAR)
        upper = ((spread(thresholds[levels + 1]) - location) * sharpness).clip(-_FAR, _FAR)
        width = np.minimum(spread(widths[levels]) * sharpness, _FAR)
        not_under, not_over, inside = 1 / (1 + np.exp(lower)), 1 / (1 + np.exp(-upper)), -np.expm1(-width)
        log_probability = np.log(not_under * not_over * inside)
        return _Ends(sharpness, lower, upper, width, 1 - not_under, 1 - not_over, inside, log_probability)


def _in_lanes(by_row: np.ndarray) -> np.ndarray:
    """numpy broadcasts along so short an axis several times more slowly than it multiplies."""
    return by_row.repeat(LANES).reshape(-1, LANES)


class _Ends(NamedTuple):
    sharpness: np.ndarray
    """One over the scale."""
    lower: np.ndarray
    upper: np.ndarray
    width: np.ndarray
    """The interval, standardised."""
    under: np.ndarray
    over: np.ndarray
    """The chances of falling on either side of it."""
    inside: np.ndarray
    """1 - exp(-width)."""
    log_probability: np.ndarray
