"""A model's quantiles, and their intervals by profile likelihood.

An interval runs from the least to the greatest quantile of all the models that the likelihood ratio does not
reject. Unlike a standard error, that follows the skew of an estimate far out in a tail. Rays from the optimum
find the rim of those models, whatever its shape, and a constrained search goes on from the best point on it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.sample import Sample
from infosift.lazy import lazy

_MISSES = 0.05
_RAYS_FOR_EACH_COORDINATE = 16
# In coordinates, which have no units. The rim is found to a few parts in a thousand between these.
_NEAREST, _FARTHEST, _HALVINGS = 1e-7, 50, 13
_ROUNDS = 30
_NARROWEST = 1e-4
_NUDGE = 1e-5


class Bounded(NamedTuple):
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class ProfileLikelihood:
    estimate: Estimate
    window: tuple[float, float]
    """The quantiles are of the values in here."""
    sample: Sample
    variation: Variation | None
    handicap: float = 0
    """In nats, how much less slack the family gets for being behind the best."""

    @property
    def is_empty(self) -> bool:
        return self._region.slack <= 0

    def bounded(self, level: float) -> Bounded:
        """With its 95% interval."""
        value = quantile(self._model, level, self.sample)
        if not self.estimate.estimated:
            return Bounded(value, value, value)
        low, high = min(self._end(level, -1), value), max(self._end(level, 1), value)
        # Where a density is infinite at one of the values, any move from there loses all the slack.
        narrowest = _NARROWEST * min(abs(value), self.sample.points().deviation) / self.sample.rows
        stuck = high - low < narrowest and not self._model.family.discrete
        return Bounded(value, None, None) if stuck else Bounded(value, low, high)

    @property
    def _model(self) -> Model:
        return replace(self.estimate.model, window=self.window)

    @lazy
    def _region(self) -> "_Region":
        region = _Region.around(self.estimate, self.window, self.sample)
        return replace(region, slack=region.slack - self.handicap)

    def _end(self, level: float, side: int) -> float:
        """With folds, the slack grows by the design effect of the likelihood ratio at that end."""
        region = self._region
        x, reaching = region.farthest(level, side)
        if self.variation is None:
            return x
        differences = reaching.terms(self.sample) - self._model.terms(self.sample)
        effect = self.variation.design_effect(differences, self.sample, by_theory=2 * region.slack)
        return replace(region, slack=region.slack * effect).farthest(level, side)[0] if effect > 1 else x


def quantile(model: Model, level: float, sample: Sample, side: int = 1) -> float:
    """The least value with this share at or below it. Of several models, the highest or else the lowest."""
    from scipy.optimize import brentq

    def excess(x: float) -> float:
        at = np.array([np.nextafter(x, np.inf)])
        each = model.below(at) - level if level < 0.5 else 1 - level - model.above(at)
        # At a level that is met exactly, the search must go on to the left.
        return side * np.nanmin(side * each, initial=1) or 1e-300

    points = sample.points()
    outwards = 1 if excess(points.median) < 0 else -1
    near, reach = points.median, points.deviation or abs(points.median) or 1
    while outwards * excess(far := points.median + outwards * reach) < 0:
        near, reach = far, reach * max(4, np.sqrt(reach / (points.deviation or 1)))
        if not reach < 1e300:
            return outwards * np.inf
    if min(near, far) <= 0 <= max(near, far) and excess(-1e-300) < 0 < excess(0):
        return 0.0
    discrete = model.family.discrete and sample.step == 1
    x = brentq(excess, near, far, xtol=0.1 if discrete else 1e-300, rtol=1e-12, maxiter=2000, disp=False)
    return float(np.round(x) if discrete else x)


@dataclass(frozen=True)
class _Region:
    """The models whose log-likelihood is within `slack` of that at the origin of the coordinates."""

    model_at: Callable[[np.ndarray], Model]
    size: int
    sample: Sample
    slack: float

    @staticmethod
    def around(estimate: Estimate, window: tuple[float, float], sample: Sample) -> "_Region":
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
        return _Region(model_at, len(centre) + len(pinned), sample, chdtri(1 + bool(pinned), _MISSES) / 2)

    def farthest(self, level: float, side: int) -> tuple[float, Model]:
        """The highest quantile, or with a side of -1 the lowest, and the model that has it."""
        value = quantile(self.model_at(np.zeros(self.size)), level, self.sample)
        x, point = self._farthest_of(self._rim, level, side)
        spread = self._rim
        for _ in range(_ROUNDS * bool(np.isfinite(x))):
            before, (moved, converged) = x, self._polished(point, x, side)
            tried = np.vstack([point, moved]) if self._room(moved[None])[0] > -1e-3 else point[None]
            if not converged:  # On a kink slopes mislead, and new rays from near the rim follow it instead.
                origin = self._inside(point)
                spread = self._ends_of_rays(self._rays_like(spread), origin) - origin
                tried = np.vstack([tried, origin + spread])
            x, point = self._farthest_of(tried, level, side)
            if np.isinf(x) or abs(x - before) <= (1e-2 if converged else 1e-3) * abs(x - value):
                break
        return x, self.model_at(point)

    def _farthest_of(self, points: np.ndarray, level: float, side: int) -> tuple[float, np.ndarray]:
        x = quantile(self.model_at(points), level, self.sample, side)
        return x, points[np.nan_to_num(self._shortfalls(points, x, side), nan=np.inf).argmin()]

    def _inside(self, point: np.ndarray) -> np.ndarray:
        """A point of the region that has some room around it, and is near this one on the rim."""
        near = point * (1 - np.geomspace(1e-3, 0.2, 8))[:, None]
        return near[self._room(near).argmax()]

    def _room(self, points: np.ndarray) -> np.ndarray:
        """The share of the slack that is left: below 0 outside the region."""
        lost = (self.model_at(points).cross_entropy(self.sample) - self._least) * self.sample.rows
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
        inside, outside = np.full((len(rays), 1), _NEAREST), np.full((len(rays), 1), float(_FARTHEST))
        for _ in range(_HALVINGS):
            middle = np.sqrt(inside * outside)
            within = self._room(origin + rays * middle)[:, None] >= 0
            inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
        ends = origin + rays * inside
        return np.where(self._room(ends)[:, None] >= 0, ends, origin)

    def _shortfalls(self, points: np.ndarray, x: float, side: int) -> np.ndarray:
        """The log odds of a value on the near side of x, which fall as a model's quantiles move beyond it."""
        model = self.model_at(points)
        at = np.array([x + side / 2 if model.family.discrete else np.nextafter(x, side * np.inf)])
        return side * np.log(model.below(at).clip(1e-300) / model.above(at).clip(1e-300))[:, 0]

    def _polished(self, start: np.ndarray, x: float, side: int) -> tuple[np.ndarray, bool]:
        """And whether the search ended where no move along the rim gains anything."""
        from scipy.optimize import minimize

        _, spreads, axes = np.linalg.svd(self._rim / np.sqrt(len(self._rim)), full_matrices=False)
        unit = axes * spreads[:, None]
        nudges = _NUDGE * np.vstack([np.zeros(self.size), unit, -unit])

        def with_slope(
            measure: Callable[[np.ndarray], np.ndarray], move: np.ndarray
        ) -> tuple[float, np.ndarray]:
            values = np.nan_to_num(measure(start + move @ unit + nudges), nan=1e3)
            return values[0], np.subtract(*np.split(values[1:], 2)) / (2 * _NUDGE)

        def shortfalls(points: np.ndarray) -> np.ndarray:
            return self._shortfalls(points, x, side)

        origin = np.zeros(self.size)
        steepness = np.linalg.norm(with_slope(shortfalls, origin)[1]) or 1
        within = {
            "type": "ineq",
            "fun": lambda move: self._room((start + move @ unit)[None])[0],
            "jac": lambda move: with_slope(self._room, move)[1],
        }
        found = minimize(
            lambda move: with_slope(lambda points: shortfalls(points) / steepness, move),
            origin,
            jac=True,
            method="SLSQP",
            constraints=within,
            options={"ftol": 1e-5, "maxiter": 60},
        )
        slopes = [with_slope(measure, found.x)[1] for measure in (shortfalls, self._room)]
        aligned = slopes[0] @ slopes[1] > 0.999 * np.prod(np.linalg.norm(slopes, axis=1))
        return start + found.x @ unit, bool(found.success and aligned)
