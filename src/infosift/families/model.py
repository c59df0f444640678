"""A family with its parameters, and the one likelihood that all samples share.

A row's likelihood is the density of its value or the probability of its interval, over the probability that
it could be seen at all.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infosift.families.family import Family
from infosift.families.intervals import EVERYWHERE
from infosift.families.sample import Sample

# Where the log density rises and bends less than this across a cell, Simpson's rule is right to 1e-8.
_GENTLE_RISE = 0.06
_GENTLE_BEND = 3e-4
_ACROSS_A_CELL = np.array([[-0.5], [0], [0.5]])
# Across fewer cells than this, hardly any is that gentle.
_COARSE = 400
_UNDERFLOWS = -600
# A difference of two cdfs that is this large still has ten digits.
_KEEPS_DIGITS = 1e-5


@dataclass(frozen=True)
class Model:
    """Parameters are numbers, or columns of them; then each answer has a row for each model.

    Callers silence numpy's warnings: far from the optimum, overflow is expected.
    """

    family: Family
    params: tuple[Any, ...]
    p_zero: Any = None
    """A mass at zero, on top of whatever the family puts there."""
    window: tuple[float, float] = EVERYWHERE
    """The probabilities of ranges are conditional on a value in here. A sample brings its own windows."""

    def below(self, x: np.ndarray) -> np.ndarray:
        """P(X < x)."""
        if self.window != EVERYWHERE:
            return np.exp(self.log_between(np.full(len(x), -np.inf), x))
        return self._with_zero(self._tail(x, above=False), x > 0)

    def above(self, x: np.ndarray) -> np.ndarray:
        """P(X >= x), which keeps its digits where it is small."""
        if self.window != EVERYWHERE:
            return np.exp(self.log_between(x, np.full(len(x), np.inf)))
        return self._with_zero(self._tail(x, above=True), x <= 0)

    def shares(self, edges: np.ndarray) -> np.ndarray:
        """The probability below the first edge, between each two, and from the last."""
        bounds = np.concatenate([[-np.inf], edges, [np.inf]])
        if self.window != EVERYWHERE:
            return np.exp(self.log_between(bounds[:-1], bounds[1:]))
        below = self.below(bounds)
        shares = below[..., 1:] - below[..., :-1]
        if (last := np.count_nonzero(_any_model(below > 1 - _KEEPS_DIGITS))) > 1:
            above = self.above(bounds[-last:])
            shares[..., 1 - last :] = above[..., :-1] - above[..., 1:]
        return np.maximum(shares, 0)

    def log_between(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        if self.window == EVERYWHERE:
            return self._log_mass(lower, upper)
        low, high = self.window
        logs = self._log_mass(np.append(lower, low).clip(low, high), np.append(upper, high).clip(low, high))
        return logs[..., :-1] - logs[..., -1:]

    def log_likelihoods(self, sample: Sample) -> np.ndarray:
        """The log probability, or density, of one row of each outcome, less that of its average window."""
        if sample.trials is not None:
            return self._log_successes(sample.values, sample.trials, sample.window)
        x = sample.values
        logs = self._log_values(x, sample.step)
        if self.p_zero is not None:
            logs = self._log_with_zero(logs if sample.step else np.where(x == 0, -np.inf, logs), x == 0)
        if sample.has_intervals:
            logs = np.concatenate([logs, self._log_mass(*sample.intervals[:2])], axis=-1)
        return logs - self._log_seen(sample)[1] if sample.truncated else logs

    def terms(self, sample: Sample) -> np.ndarray:
        """The log-likelihoods, and then how each window differs from their mean: see `signed_weights`."""
        logs = self.log_likelihoods(sample)
        if not sample.windows_differ:
            return logs
        each, mean = self._log_seen(sample)
        return np.concatenate([logs, each - mean], axis=-1)

    def shares_of(self, lower: np.ndarray, upper: np.ndarray, sample: Sample) -> np.ndarray:
        """The share of the sample's rows that should lie in each range, each row given its own window."""
        if not sample.truncated:
            return np.exp(self._log_mass(lower, upper))
        low, high, rows = sample.windows
        inside = self._log_mass(*(ends[:, None].clip(low, high).ravel() for ends in (lower, upper)))
        return np.exp(inside.reshape(len(lower), -1) - self._log_seen(sample)[0]) @ rows / sample.rows

    def share_seen(self, sample: Sample) -> float:
        """Of all values, those that truncation lets through: for windows that differ, the geometric mean."""
        return float(np.exp(self._log_seen(sample)[1][0])) if sample.truncated else 1.0

    def whole(self) -> "Model":
        """Of all values, seen or not."""
        return replace(self, window=EVERYWHERE)

    def cross_entropy(self, sample: Sample) -> np.ndarray:
        """In nats a row; infinite for parameters that make no sense."""
        mean = -np.einsum("...i,i", self.log_likelihoods(sample), sample.weights) / sample.rows
        return np.where(np.isfinite(mean), mean, np.inf)

    def _log_seen(self, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """The log probability of each window, and its mean over the rows."""
        lower, upper, rows = sample.windows
        each = self._log_mass(lower, upper)
        return each, np.einsum("...i,i", each, rows / rows.sum())[..., None]

    def _log_successes(self, k: np.ndarray, trials: np.ndarray, window: tuple[float, float]) -> np.ndarray:
        """Each row's trials stand for the first parameter."""

        def log_mass(successes: Any) -> np.ndarray:
            return self.family.log_density(successes, trials, *self.params[1:])

        def mass(start: float, stop: float) -> Any:
            return sum(np.exp(log_mass(each)) for each in np.arange(np.ceil(max(start, 0)), stop))

        low, high = window
        return log_mass(k) - np.log(1 - mass(0, max(low, 0)) if high == np.inf else mass(low, high))

    def _log_mass(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        return self._log_with_zero(self._log_between(lower, upper), (lower <= 0) & (upper > 0))

    def _tail(self, x: np.ndarray, *, above: bool) -> np.ndarray:
        low, high = self.family.support
        x = self.family.before(x)
        tail = (self.family.sf if above else self.family.cdf)(x, *self.params)
        under = (x < low) | (x == -np.inf) if self.family.discrete else x <= low
        return np.where(under, float(above), np.where(x >= high, float(not above), tail))

    def _between(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        if (upper == np.inf).all():  # censored lifetimes, for which one tail is enough
            return self._tail(lower, above=True)
        ends = self._tail(np.concatenate([lower, upper]), above=False)
        start = ends[..., : len(lower)]
        mass = ends[..., len(lower) :] - start
        far = _any_model(start > 0.999)
        if far.any():
            ends = self._tail(np.concatenate([lower[far], upper[far]]), above=True)
            from_above = ends[..., : far.sum()] - ends[..., far.sum() :]
            mass[..., far] = np.where(start[..., far] > 0.5, from_above, mass[..., far])
        return mass

    def _log_between(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        logs = np.log(self._between(lower, upper).clip(0))
        low, high = self.family.support
        lost = _any_model(logs < _UNDERFLOWS) & (upper > low) & (lower < high)
        if lost.any():
            straight = self._log_far_out(lower[lost].clip(min=low), upper[lost].clip(max=high))
            usable = (logs[..., lost] < _UNDERFLOWS) & np.isfinite(straight)
            logs[..., lost] = np.where(usable, straight, logs[..., lost])
        return logs

    def _log_far_out(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """Where the cdf underflows, the log density falls from the nearer end in an all but straight line."""
        discrete, sides = self.family.discrete, []
        if discrete:
            lower, upper = np.ceil(lower), np.ceil(upper) - 1
        width = upper - lower + discrete
        for end, inwards in ((lower, 1), (upper, -1)):
            nudge = 1 if discrete else np.minimum(width / 2, 1e-9 * np.where(end, np.abs(end), 1))
            height = self.family.log_density(end, *self.params)
            slope = (height - self.family.log_density(end + inwards * nudge, *self.params)) / nudge
            decay = -np.expm1(-slope) if discrete else slope
            sides.append(np.where(slope > 0, height + np.log(-np.expm1(-slope * width) / decay), np.nan))
        return np.fmax(*sides)

    def _log_values(self, x: np.ndarray, step: float) -> np.ndarray:
        """For cells, a quick way serves most, and the careful one the rest."""
        if step == 0 or self.family.discrete or not len(x):
            return self.family.log_density(x, *self.params)
        logs, good = (self._log_coarse_cells if x[-1] - x[0] < _COARSE * step else self._log_fine_cells)(
            x, step
        )
        if not good.all():
            rough = _any_model(~good)
            exact = self._log_between(x[rough] - step / 2, x[rough] + step / 2)
            logs[..., rough] = np.where(good[..., rough], logs[..., rough], exact)
        return logs

    def _log_coarse_cells(self, x: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
        """By the cdf, once for each edge, though most edges belong to two cells."""
        apart = np.ones(len(x), bool)
        apart[:-1] = np.abs(x[1:] - x[:-1] - step) > 1e-9 * step
        ends = self._tail(np.concatenate([x - step / 2, x[apart] + step / 2]), above=False)
        uppers = np.where(apart, len(x) - 1 + apart.cumsum(), np.arange(1, len(x) + 1))
        masses = ends.take(uppers, axis=-1) - ends[..., : len(x)]
        return np.log(masses), masses > _KEEPS_DIGITS

    def _log_fine_cells(self, x: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
        """By the density, where a difference of cdfs would be slow and lose its digits."""
        logs = self.family.log_density((x + step * _ACROSS_A_CELL).ravel(), *self.params)
        left, middle, right = (logs[..., at : at + len(x)] for at in range(0, 3 * len(x), len(x)))
        rise, bend = np.square(right - left), left + right - 2 * middle
        low, high = self.family.support
        inside = (x > low + step) & (x < high - step)
        gentle = (rise < _GENTLE_RISE**2) & (np.abs(bend) < _GENTLE_BEND) & inside
        return middle + (bend + rise / 4) / 6 + np.log(step), gentle

    def _with_zero(self, share: np.ndarray, has_zero: np.ndarray) -> np.ndarray:
        return share if self.p_zero is None else (1 - self.p_zero) * share + self.p_zero * has_zero

    def _log_with_zero(self, logs: np.ndarray, has_zero: np.ndarray) -> np.ndarray:
        if self.p_zero is None:
            return logs
        logs = logs + np.log1p(-self.p_zero)
        logs[..., has_zero] = np.logaddexp(logs[..., has_zero], np.log(self.p_zero))
        return logs


def _any_model(flags: np.ndarray) -> np.ndarray:
    return np.asarray(flags.any(axis=0)) if flags.ndim > 1 else flags
