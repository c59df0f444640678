"""Mixtures of two normals, of the values or of their logarithms."""

from typing import Any

import numpy as np
from numpy import exp, log
from numpy import ndarray as Array
from scipy.special import expit, logit

from infosift.families.coordinates import around
from infosift.families.family import Family, Search
from infosift.families.points import Points
from infosift.families.positive import Lognormal, Positive
from infosift.families.real import Normal
from infosift.families.sample import Sample

_ROUNDS = 16
_SEARCHES = 2
# A second start is searched from only if it is within so many nats a row of the first.
_PROMISING = 0.02
# The likelihood has no bound, so a component must describe more than a few rows that happen to lie close.
_FEWEST_ROWS = 4
_ROWS_OF_A_NARROW_PEAK = 20
_NARROW = 0.1


class Mixture(Family):
    """`weight` is the share of the first component. Each is a normal along some axis."""

    component: Family
    elaborate, in_scipy = True, False

    def along_axis(self, sample: Sample) -> tuple[Points, Array]:
        """The points, and the width of each one's cell."""
        raise NotImplementedError

    def from_normal(self, loc: Any, scale: Any) -> tuple[Any, Any]:
        return loc, scale

    def to_normal(self, first: Any, second: Any) -> tuple[Any, Any]:
        return first, second

    def log_density(self, x: Array, weight: Array, *both: Array) -> Array:
        first = log(weight) + self.component.log_density(x, *both[:2])
        second = np.log1p(-weight) + self.component.log_density(x, *both[2:])
        larger = np.maximum(first, second)
        return larger + log(1 + exp(np.minimum(first, second) - larger))

    def cdf(self, x: Array, weight: Array, *both: Array) -> Array:
        return weight * self.component.cdf(x, *both[:2]) + (1 - weight) * self.component.cdf(x, *both[2:])

    def sf(self, x: Array, weight: Array, *both: Array) -> Array:
        return weight * self.component.sf(x, *both[:2]) + (1 - weight) * self.component.sf(x, *both[2:])

    def search(self, sample: Sample) -> Search:
        points, widths = self.along_axis(sample)
        place = around(points.mean, points.sd)

        def decode(odds: Array, *both: Array) -> tuple[Array, ...]:
            return expit(odds), *self.from_normal(*place(*both[:2])), *self.from_normal(*place(*both[2:]))

        standard = Points((points.x - points.mean) / points.sd, points.weights)
        guesses, losses = _em_guesses(standard, blur=(widths / points.sd) ** 2 / 12)
        starts: list[Array] = []
        worst = np.inf
        for guess, loss in zip(guesses, losses, strict=True):
            if len(starts) == _SEARCHES or loss > worst:
                break
            distinct = all(np.abs(guess - each).max() > 0.5 for each in starts)
            if distinct and not self.collapsed(sample, *decode(*guess)):
                starts.append(guess)
                worst = loss + _PROMISING
        return Search(decode, starts or [guesses[0]])

    def collapsed(self, sample: Sample, weight: Any, *both: Any) -> bool:
        points, widths = self.along_axis(sample.fine_summary)
        normals = self.to_normal(*both[:2]), self.to_normal(*both[2:])
        for share, (loc, scale) in zip((weight, 1 - weight), normals, strict=True):
            if self._outlasts(sample, loc):
                continue
            narrow = scale < _NARROW * max(normals[0][1], normals[1][1])
            enough = share * sample.rows >= (_ROWS_OF_A_NARROW_PEAK if narrow else _FEWEST_ROWS)
            distances = np.abs(points.x - loc)
            rows = points.weights[distances < 4 * scale]
            if not (enough and len(rows) > 1 and scale > widths[distances.argmin()] / 4):
                return True
            if narrow and rows.max() > rows.sum() / 2:  # a pile on one value is no peak
                return True
        return False

    def caveat(self, sample: Sample, weight: float, *both: float) -> str | None:
        last = max(self.to_normal(*both[:2])[0], self.to_normal(*both[2:])[0])
        note = "one component lies beyond all the data, so only its weight is known"
        return note if self._outlasts(sample, last) else None

    def _outlasts(self, sample: Sample, loc: float) -> bool:
        """Whether a component there holds only rows that are known just to exceed some value."""
        open_ended = sample.has_intervals and sample.intervals.upper.max() == np.inf
        return bool(open_ended and loc > self.along_axis(sample.fine_summary)[0].x[-1])


class NormalMixture(Mixture):
    key, name = "norm_mixture", "two normals"
    aliases = ("normal mixture", "mixture", "gaussian mixture")
    parameters = ("weight", "loc1", "scale1", "loc2", "scale2")
    component = Normal()

    def along_axis(self, sample: Sample) -> tuple[Points, Array]:
        points = self.points(sample)
        return points, np.full(len(points.x), sample.step)


class LognormalMixture(Mixture, Positive):
    key, name = "lognorm_mixture", "two lognormals"
    aliases = ("lognormal mixture",)
    parameters = ("weight", "s1", "scale1", "s2", "scale2")
    component, implied = Lognormal(), Family.implied

    def along_axis(self, sample: Sample) -> tuple[Points, Array]:
        points = self.points(sample)
        return points.logs, sample.step / points.x

    def from_normal(self, loc: Any, scale: Any) -> tuple[Any, Any]:
        return scale, exp(loc)

    def to_normal(self, s: Any, scale: Any) -> tuple[Any, Any]:
        return log(scale), s


def _em_guesses(points: Points, blur: Array) -> tuple[Array, Array]:
    """Coordinates and their losses, the least first, after a few rounds of EM from several splits.

    `blur` is the variance of the rows within each point's cell.
    """
    x, weights = points.x, points.weights / points.weights.sum()
    rank = np.cumsum(weights) - weights / 2
    widest_gap = np.diff(x).argmax()
    splits = [rank < cut for cut in (0.1, 0.3, 0.5, 0.7, 0.9)] + [x <= x[widest_gap]]
    splits += [np.abs(rank - 0.5) < reach for reach in (0.2, 0.45)]
    first = np.array(splits, dtype=float)
    # A normal's log density is a quadratic, so both steps are products with the powers of x.
    powers = np.stack([np.ones(len(x)), x, x * x + blur])
    weighted = (powers * weights).T
    for _ in range(_ROUNDS):
        weight, total, squares = (np.concatenate([first, 1 - first]) @ weighted).T
        loc = total / weight
        variance = squares / weight - loc * loc
        slope = loc / variance
        terms = np.array([log(weight) - 0.5 * (log(variance) + loc * slope), slope, -0.5 / variance]).T
        first = 1 / (1 + exp((terms[len(splits) :] - terms[: len(splits)]) @ powers))
    weight, loc, scale = (each.reshape(2, -1) for each in (weight, loc, 0.5 * log(variance)))
    ways = [[logit(weight[a]), loc[a], scale[a], loc[b], scale[b]] for a, b in ((0, 1), (1, 0))]
    guesses = np.where(loc[0] <= loc[1], *ways).T
    losses = -np.logaddexp(*np.split(terms @ powers, 2)) @ weights
    order = np.argsort(losses, kind="stable")
    return guesses[order], losses[order]
