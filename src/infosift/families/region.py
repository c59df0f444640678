"""The models that the likelihood ratio does not reject, and the one among them with the farthest quantile.

Rays from the optimum find the rim of the region, whatever its shape, and a constrained search goes on from
the best point on it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from infosift.families.estimation import Estimate
from infosift.families.inverse import quantile
from infosift.families.model import Model
from infosift.families.sample import Sample
from infosift.lazy import lazy

_MISSES = 0.05
_RAYS_FOR_EACH_COORDINATE = 16
# In coordinates, which have no units. The rim is found to this share of its distance, between these two.
_NEAREST, _FARTHEST, _CLOSE_ENOUGH = 1e-7, 50.0, 0.0025
# A smooth likelihood needs no more. Against a wall, halving takes over.
_GUESSES = 6
_ROUNDS = 30
_NUDGE = 1e-5


class _Sloped(NamedTuple):
    value: float
    slope: np.ndarray


@dataclass(frozen=True)
class Region:
    """The models whose log-likelihood is within `slack` of that at the origin of the coordinates."""

    model_at: Callable[[np.ndarray], Model]
    size: int
    sample: Sample
    slack: float

    @staticmethod
    def around(estimate: Estimate, window: tuple[float, float], sample: Sample) -> "Region":
        """An end of the support that the search pins to the data gets a coordinate of its own."""
        optimum, family = estimate.optimum, estimate.model.family
        centre = optimum.minimum.point
        pinned = family.irregular * family.solved if len(centre) else family.parameters
        spread = sample.points().deviation

        def model_at(moves: np.ndarray) -> Model:
            model = optimum.model_at(centre + moves[..., : len(centre)])
            shifts = spread * moves[..., len(centre) :]
            shifts = (shifts.round() if family.discrete else shifts).T
            by_name = dict(zip(pinned, shifts[..., None] if moves.ndim > 1 else shifts, strict=True))
            params = (
                value + by_name.get(name, 0)
                for name, value in zip(family.parameters, model.params, strict=True)
            )
            return replace(model, params=tuple(params), window=window)

        # Twice the gain from fitting an end is chi-square with two degrees of freedom, not one.
        return Region(model_at, len(centre) + len(pinned), sample, chdtri(1 + bool(pinned), _MISSES) / 2)

    def farthest(self, level: float, side: int, value: float) -> tuple[float, Model]:
        """The highest quantile, or with a side of -1 the lowest, and the model that has it.

        `value` is the optimum's own quantile.
        """
        x, point = self._farthest_of(self._rim, level, side)
        spread = self._rim
        for _ in range(_ROUNDS * bool(np.isfinite(x))):
            before, (moved, converged) = x, self._polished(point, x, side)
            tried = (
                np.vstack([point, moved])
                if self._room(self.model_at(moved[None]))[0] > -1e-3
                else point[None]
            )
            if not converged:  # On a kink slopes mislead, and new rays from near the rim follow it instead.
                origin = self._inside(point)
                spread = self._ends_of_rays(self._rays_like(spread), origin) - origin
                tried = np.vstack([tried, origin + spread])
            x, point = self._farthest_of(tried, level, side)
            if np.isinf(x) or abs(x - before) <= (1e-2 if converged else 1e-3) * abs(x - value):
                break
        return x, self.model_at(point)

    def _farthest_of(self, points: np.ndarray, level: float, side: int) -> tuple[float, np.ndarray]:
        models = self.model_at(points)
        x = quantile(models, level, self.sample, side)
        return x, points[np.fmin(_shortfalls(models, x, side), np.inf).argmin()]

    def _inside(self, point: np.ndarray) -> np.ndarray:
        """A point of the region that has some room around it, and is near this one on the rim."""
        near = point * (1 - np.geomspace(1e-3, 0.2, 8))[:, None]
        return near[self._room(self.model_at(near)).argmax()]

    def _room(self, models: Model) -> np.ndarray:
        """The share of the slack that is left: below 0 outside the region."""
        lost = (models.cross_entropy(self.sample) - self._least) * self.sample.rows
        return 1 - np.minimum(lost / self.slack, 1e6)

    @lazy
    def _least(self) -> float:
        return float(self.model_at(np.zeros(self.size)).cross_entropy(self.sample))

    @lazy
    def _rim(self) -> np.ndarray:
        """Points x coordinates. Each set of rays is spread like the last one's ends, and so finds ridges."""
        axes = np.eye(self.size)
        origin = np.zeros(self.size)
        rim = self._ends_of_rays(np.vstack([axes, -axes]), origin)
        for _ in range(2):
            rim = np.vstack([rim, self._ends_of_rays(self._rays_like(rim), origin)])
        return rim

    def _rays_like(self, others: np.ndarray) -> np.ndarray:
        size = (_RAYS_FOR_EACH_COORDINATE * self.size, len(others))
        return np.random.default_rng(0).standard_normal(size) @ others

    def _ends_of_rays(self, rays: np.ndarray, origin: np.ndarray) -> np.ndarray:
        rays = rays / np.abs(rays).max(axis=1, keepdims=True)
        lengths = _distances_to_rim(
            lambda chosen, lengths: self._room(self.model_at(origin + rays[chosen] * lengths[:, None])),
            len(rays),
        )
        return origin + np.nan_to_num(rays * lengths[:, None])

    def _polished(self, start: np.ndarray, x: float, side: int) -> tuple[np.ndarray, bool]:
        """And whether the search ended where no move along the rim gains anything."""
        from scipy.optimize import minimize

        unit = self._axes
        nudges = _NUDGE * np.vstack([np.zeros(self.size), unit, -unit])

        @cache
        def measured(*move: float) -> tuple[_Sloped, _Sloped]:
            """The shortfall and the room."""
            models = self.model_at(start + np.dot(move, unit) + nudges)
            return _sloped(_shortfalls(models, x, side)), _sloped(self._room(models))

        origin = np.zeros(self.size)
        steepness = np.linalg.norm(measured(*origin)[0].slope) or 1
        found = minimize(
            lambda move: measured(*move)[0].value / steepness,
            origin,
            jac=lambda move: measured(*move)[0].slope / steepness,
            method="SLSQP",
            constraints={
                "type": "ineq",
                "fun": lambda move: measured(*move)[1].value,
                "jac": lambda move: measured(*move)[1].slope,
            },
            options={"ftol": 1e-5, "maxiter": 60},
        )
        slopes = [each.slope for each in measured(*found.x)]
        aligned = slopes[0] @ slopes[1] > 0.999 * np.prod(np.linalg.norm(slopes, axis=1))
        return start + found.x @ unit, bool(found.success and aligned)

    @lazy
    def _axes(self) -> np.ndarray:
        """In rows, each as long as the region is that way."""
        _, spreads, axes = np.linalg.svd(self._rim / np.sqrt(len(self._rim)), full_matrices=False)
        return axes * spreads[:, None]


def _distances_to_rim(room: Callable[[np.ndarray, np.ndarray], np.ndarray], rays: int) -> np.ndarray:
    """Just inside it, or 0. `room` takes the places of some rays, and how far to go along each.

    The likelihood falls about as a power of the distance: 2 at first, and then what the last two tries show.
    """
    inside, outside = np.full(rays, _NEAREST), np.full(rays, _FARTHEST)
    chosen, lengths = np.arange(rays), np.sqrt(inside * outside)
    last_lengths, last_used, guesses = lengths, np.ones(rays), _GUESSES
    while len(chosen):
        used = 1 - room(chosen, lengths)
        within = used <= 1
        inside[chosen[within]], outside[chosen[~within]] = lengths[within], lengths[~within]
        low, high = inside[chosen], outside[chosen]
        power = np.log(used / last_used) / np.log(lengths / last_lengths) if guesses < _GUESSES else 2
        guess = lengths * ((1 - _CLOSE_ENOUGH / 2) / used) ** (1 / power)
        guess = np.where((low < guess) & (guess < high) & (guesses > 0), guess, np.sqrt(low * high))
        unsettled = (high > low * (1 + _CLOSE_ENOUGH)) & ~(within & (used > 1 - _CLOSE_ENOUGH))
        chosen, last_lengths, last_used, lengths = (
            each[unsettled] for each in (chosen, lengths, used, guess)
        )
        guesses -= 1
    return np.where(inside > _NEAREST, inside, 0)


def _shortfalls(models: Model, x: float, side: int) -> np.ndarray:
    """The log odds of a value on the near side of x, which fall as a model's quantiles move beyond it."""
    at = np.array([x + side / 2 if models.family.discrete else np.nextafter(x, side * np.inf)])
    return side * np.log(np.maximum(models.below(at), 1e-300) / np.maximum(models.above(at), 1e-300))[:, 0]


def _sloped(values: np.ndarray) -> _Sloped:
    """From those at a point, a nudge forwards along each axis, and a nudge backwards."""
    values = np.where(np.isnan(values), 1e3, values)
    forward, backward = values[1:].reshape(2, -1)
    return _Sloped(values[0], (forward - backward) / (2 * _NUDGE))
