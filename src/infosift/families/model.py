"""A family with its parameters, and the one likelihood that all samples share.

A row's likelihood is the density of its value or the probability of its interval, over the probability that
it could be seen at all.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from infosift.families.family import Family
from infosift.families.intervals import EVERYWHERE
from infosift.families.sample import Sample
from infosift.families.tails import KEEPS_DIGITS, in_any_model, log_between, tail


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
        below = tail(self.family, self.params, x, above=False)
        return below if self.p_zero is None else (1 - self.p_zero) * below + self.p_zero * (x > 0)

    def above(self, x: np.ndarray) -> np.ndarray:
        """P(X >= x), which keeps its digits where it is small."""
        if self.window != EVERYWHERE:
            return np.exp(self.log_between(x, np.full(len(x), np.inf)))
        above = tail(self.family, self.params, x, above=True)
        return above if self.p_zero is None else (1 - self.p_zero) * above + self.p_zero * (x <= 0)

    def shares(self, edges: np.ndarray) -> np.ndarray:
        """The probability below the first edge, between each two, and from the last."""
        if self.window != EVERYWHERE:
            return np.exp(self.log_between(np.append(-np.inf, edges), np.append(edges, np.inf)))
        below = self.below(edges)
        shares = np.ones((*below.shape[:-1], len(edges) + 1))
        shares[..., :-1] = below
        shares[..., 1:] -= below
        if far := np.count_nonzero(in_any_model(below > 1 - KEEPS_DIGITS)):
            above = self.above(edges[-far:])
            shares[..., -far:] = above
            shares[..., -far:-1] -= above[..., 1:]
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
        logs = self._log_values(sample)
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

    def shares_beyond(self, low: float, high: float, sample: Sample) -> np.ndarray:
        """The shares of the rows that should lie below `low`, and from `high`, each row in its window."""
        if not sample.truncated:
            return np.concatenate([self.below(np.array([low])), self.above(np.array([high]))])
        first, last, rows = sample.windows
        lower, upper = (
            np.append(first, np.clip(high, first, last)),
            np.append(np.clip(low, first, last), last),
        )
        return (
            np.exp(self._log_mass(lower, upper).reshape(2, -1) - self._log_seen(sample)[0])
            @ rows
            / sample.rows
        )

    def share_seen(self, sample: Sample) -> float:
        """Of all values, those that truncation lets through: for windows that differ, the geometric mean."""
        return float(np.exp(self._log_seen(sample)[1][0])) if sample.truncated else 1.0

    def whole(self) -> "Model":
        """Of all values, seen or not."""
        return Model(self.family, self.params, self.p_zero)

    def cross_entropy(self, sample: Sample) -> np.ndarray:
        """In nats a row; infinite for parameters that make no sense."""
        mean = np.vecdot(self.log_likelihoods(sample), sample.weights) / -sample.rows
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
        logs = log_between(self.family, self.params, lower, upper)
        return logs if self.p_zero is None else self._log_with_zero(logs, (lower <= 0) & (upper > 0))

    def _log_values(self, sample: Sample) -> np.ndarray:
        if sample.step == 0 or self.family.discrete or not len(sample.values):
            return self.family.log_density(sample.values, *self.params)
        return sample.rounded.log_masses(self.family, self.params)

    def _log_with_zero(self, logs: np.ndarray, has_zero: np.ndarray) -> np.ndarray:
        logs = logs + np.log1p(-self.p_zero)
        logs[..., has_zero] = np.logaddexp(logs[..., has_zero], np.log(self.p_zero))
        return logs
