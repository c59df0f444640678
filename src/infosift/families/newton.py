"""The minimum over a few real coordinates: by Newton's method, or where that fails by a simplex.

The loss takes many points in one call, so its derivatives by differences cost little more than its value.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

Loss = Callable[[np.ndarray], np.ndarray]
"""From points x coordinates to each point's cross-entropy."""

_ITERATIONS = 100
_SETTLED = 1e-13
_STALLED = 1e-9
_ROUNDING = 4e-15  # of a loss, relative to its size
# So many gains in a row below this size are a crawl towards a limit of the family.
_CRAWL_STEPS, _CRAWL = 3, 1e-10
# Steps for differences, scaled by the loss's curvature: large against rounding, small against its bends.
_STEP = 3e-4
_LONGEST_STEP = 3e-3
_LONGEST_MOVE = 3.0
_FLAT = 1e-7
# A shorter move than this is usually right as it is.
_HOPEFUL_MOVE = 0.3
# The error is squared at each move, so one that promises less than this is the last, and needs no check.
_LAST_GAIN = 1e-8
_STRIDES = np.array([[2.5], [1.4], [0.5], [0.15], [0.03], [0.002], [1]])


class Minimum(NamedTuple):
    point: np.ndarray
    loss: float
    converged: bool
    steps: np.ndarray
    """A small but telling move in each coordinate."""
    hessian: np.ndarray | None
    """In units of those steps. None where the loss is not finite all around the point."""

    @property
    def neighbours(self) -> np.ndarray:
        """The points one step forwards along each coordinate, and then those one step backwards."""
        return self.point + _stencil(len(self.point))[1 : 1 + 2 * len(self.point)] * self.steps


def minimize(
    loss: Loss,
    start: np.ndarray,
    *,
    solved: bool = False,
    steps: np.ndarray | None = None,
    far_enough: Callable[[np.ndarray], bool] = lambda _: False,
) -> Minimum:
    """With `solved`, the start is the minimum, and only its surroundings are measured.

    A long move to a point that is `far_enough` ends the search there.
    """
    point, steps = start, np.full(len(start), _STEP) if steps is None else steps
    if not len(point):
        return Minimum(point, loss(point[None])[0], True, steps, None)
    gain, crawled, stencil = np.inf, 0, _stencil(len(point))
    losses = loss(point + stencil * steps)
    for _ in range(_ITERATIONS):
        around = losses.tolist()
        value, least = around[0], min(around)
        if not sum(around) < np.inf:
            if solved or value == np.inf or steps.max() < 1e-9:
                return Minimum(point, value, solved and value < np.inf, steps, None)
            steps = steps / 16
            losses = loss(point + stencil * steps)
            continue
        gradient, hessian = _derivatives(losses, len(point))
        curvature = np.sqrt(np.abs(hessian.diagonal()) + 1e-15 * (1 + abs(value)))
        fitting = np.minimum(steps * _STEP / curvature, _LONGEST_STEP)
        if max((steps / fitting).tolist()) > 10:
            steps = np.maximum(fitting, steps / 1000)
            losses = loss(point + stencil * steps)
            continue
        if solved:
            return Minimum(point, value, True, steps, hessian)
        move, convex = newtons_move(gradient / curvature, hessian / curvature / curvature[:, None], _FLAT)
        move /= curvature
        promised = float(gradient.dot(move)) / -2
        move *= steps
        longest = max(map(abs, move.tolist()))
        if convex and promised < _LAST_GAIN and longest < _LONGEST_STEP and promised >= value - least:
            return Minimum(point + move, value - promised, True, steps, hessian)
        if promised < _SETTLED and least > value - _SETTLED:
            return Minimum(point, value, True, steps, hessian)
        if longest > _LONGEST_MOVE:
            move *= _LONGEST_MOVE / longest
        # One call tries several lengths of the move, and measures the surroundings of the whole one.
        hopeful = convex and longest < _HOPEFUL_MOVE
        tried = point + _STRIDES * move
        if hopeful:
            tried = np.concatenate([tried[:-1], tried[-1] + stencil * fitting])
        found = loss(tried)
        best = found.argmin()
        gain = value - min(found[best], least)
        if gain < _SETTLED:
            return Minimum(point, value, True, steps, hessian)
        if hopeful and value - found[-len(stencil)] > 0.9 * gain:
            point, losses = tried[-len(stencil)], found[-len(stencil) :]
        else:
            point = tried[best] if found[best] < least else point + stencil[losses.argmin()] * steps
            if longest >= _HOPEFUL_MOVE and far_enough(point):
                return Minimum(point, value - gain, True, steps, None)
            losses = loss(point + stencil * fitting)
        steps, crawled = fitting, crawled + 1 if gain < _CRAWL else 0
        if crawled == _CRAWL_STEPS:
            break
    return Minimum(point, losses[0], gain < _STALLED, steps, None)


def newtons_move(gradient: np.ndarray, hessian: np.ndarray, flat: float) -> tuple[np.ndarray, bool]:
    """Downhill, and whether all eigenvalues exceed `flat`. Ignoring their signs leads away from saddles."""
    sizes, axes = np.linalg.eigh(hessian)
    return axes.dot(gradient.dot(axes) / -np.maximum(np.abs(sizes), flat)), bool(sizes[0] > flat)


def minimize_by_simplex(loss: Loss, stuck: Minimum) -> Minimum:
    """Nelder and Mead's method, for a minimum on a kink or against a wall, where derivatives mislead."""
    from scipy import optimize

    point, value, gain = stuck.point, stuck.loss, np.inf
    for size in (0.1, 0.01, 0.001, 0.001):
        simplex = point + size * np.eye(len(point) + 1, len(point), k=-1)
        options = {"initial_simplex": simplex, "xatol": 1e-7, "fatol": 1e-11}
        found = optimize.minimize(lambda x: loss(x[None])[0], point, method="Nelder-Mead", options=options)
        point, value, gain = found.x, found.fun, value - found.fun
        if gain < _STALLED:
            break
    return Minimum(point, value, gain < 100 * _STALLED, np.full(len(point), _STEP), None)


@cache
def _stencil(size: int) -> np.ndarray:
    """The centre, a step each way along each axis, and a step each way along each diagonal."""
    axes = np.eye(size)
    first, second = _pairs(size)
    diagonals = axes[first] + axes[second]
    return np.vstack([np.zeros((1, size)), axes, -axes, diagonals, -diagonals])


@cache
def _pairs(size: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(size, 1)


def _derivatives(losses: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and the Hessian, from the loss at each point of the stencil.

    Where the loss is level, as a Laplace's is between the two middle values, its rounding must move nothing.
    """
    both = _differences(size).dot(losses - losses[0])
    both[np.abs(both) < _ROUNDING * (1 + abs(losses[0]))] = 0
    return both[:size], both[size:].reshape(size, size)


@cache
def _differences(size: int) -> np.ndarray:
    """Each derivative as a weighted sum over the stencil."""
    rises = np.eye(len(_stencil(size)))[1:]
    forward, backward = rises[:size], rises[size : 2 * size]
    bends = forward + backward
    first, second = _pairs(size)
    diagonal_bends = rises[2 * size :][: len(first)] + rises[2 * size + len(first) :]
    hessian = np.eye(size)[..., None] * bends
    hessian[first, second] = hessian[second, first] = (diagonal_bends - bends[first] - bends[second]) / 2
    return np.vstack([(forward - backward) / 2, *hessian])
