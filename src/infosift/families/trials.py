"""Families of successes in a number of trials."""

from functools import partial
from typing import Any

import numpy as np
from numpy import exp, log, log1p
from numpy import ndarray as Array
from scipy.special import betainc, expit, logit, xlog1py, xlogy

from infosift.families.beta_mixing import beta_binomial_cdf
from infosift.families.coordinates import at_zero, from_zero, to_zero, up_to
from infosift.families.counts import Counting
from infosift.families.ends import extremes
from infosift.families.family import Family, Search
from infosift.families.model import Model
from infosift.families.newton import minimize
from infosift.families.sample import Sample
from infosift.families.shifted import OnScale
from infosift.families.special import beta_above, log_choose, log_rise

_LONGEST_SCALE = 20  # as from -10 to 10
_LONGEST_SUM = 20_000
_TRIALS_TRIED = np.array([0.15, 0.6, 1.0, 1.3, 1.5])


def pooled(sample: Sample, n: int) -> tuple[float, float]:
    """By moments: the share of successes, and the correlation between two trials of one row."""
    if sample.trials is None:
        points = sample.points(-0.5, n + 0.5)
        k, rows, trials = points.x, points.weights, np.full(len(points.x), float(n))
    else:
        k, rows, trials = sample.values, sample.counts, sample.trials
    p = rows @ k / (rows @ trials)
    excess = (k - trials * p) ** 2 / (trials * p * (1 - p)) - 1
    return p, min(rows @ excess / max(rows @ (trials - 1), sample.rows), 0.95)


class Successes(Counting):
    reach: int
    """A likelihood that still rises at this many times the largest value has no finite maximum."""

    def __init__(self, trials: int | None = None) -> None:
        self.trials = trials
        if trials is not None:
            self.given = ("n",)

    def at_trials(self, n: Any, odds: Array, *spread: Array) -> tuple[Any, ...]:
        """The parameters, from the trials and the coordinates of the rest."""
        raise NotImplementedError

    def start(self, sample: Sample, n: Any) -> tuple[float, ...]:
        raise NotImplementedError

    def search(self, sample: Sample, n: int) -> Search:
        return Search(partial(self.at_trials, n), [self.start(sample, n)])

    def whole_ranges(self, sample: Sample) -> list[range]:
        if self.trials is not None:
            return [range(self.trials, self.trials + 1)]
        choices = self._possible_trials(sample)
        n = None if sample.has_intervals or sample.truncated else self._fractional_trials(sample, choices)
        return [choices if n is None else range(n, min(n + 2, choices.stop))]

    def settle(self, sample: Sample, wholes: list[int]) -> tuple[list[int], str | None]:
        if self.trials is not None:
            return wholes, None
        choices = self._possible_trials(sample)
        if wholes != [choices[-1]]:
            return wholes, "n is estimated from the data; trials= sets it"
        above = "" if choices[0] < sample.span[1] else "just above "
        return [
            choices[0]
        ], f"n is {above}the largest value seen, as no finite n is likeliest; trials= sets it"

    def _possible_trials(self, sample: Sample) -> range:
        largest = int(np.ceil(sample.lower.max()))
        least = max(largest, 0 if sample.has_intervals else int(extremes(sample)[1].nearest_end))
        return range(least, self.reach * (least + 10))

    def _fractional_trials(self, sample: Sample, choices: range) -> int | None:
        """The whole part of the likeliest n, if it could be any number: one search in place of dozens."""
        points, least = sample.summary.points(), choices[0]

        def trials(at: Array) -> Array:
            return least + points.sd * up_to((choices[-1] - least) / points.sd, at)

        def loss(coordinates: Array) -> Array:
            at, odds, *spread = coordinates.T[..., None]
            params = self.at_trials(trials(at), odds + logit(points.mean / trials(at)), *spread)
            return Model(self, params).cross_entropy(sample.summary)

        tried = np.array([(at, 0, *self.start(sample, trials(at))[1:]) for at in _TRIALS_TRIED])
        found = minimize(loss, tried[loss(tried).argmin()])
        if not found.converged:
            return None
        n = trials(found.point[0])
        return choices[-1] if n > 0.9 * choices[-1] else int(n)

    def variants(self, sample: Sample) -> list[Family]:
        """A few levels, of which the lowest is used again and again, may be a rating scale."""
        x = sample.values
        known = self.given or sample.has_intervals or sample.truncated or sample.uneven or sample.uncountable
        if known or x[0] == 0 or x[-1] - x[0] > _LONGEST_SCALE or sample.counts[0] < 3:
            return [self]
        return [self, OnScale(self, int(x[0]))]


class Binomial(Successes):
    key, name, parameters = "binom", "binomial", ("n", "p")
    solved, rows_to_show_an_end, reach = True, 20, 10_000

    def log_density(self, k: Array, n: Array, p: Array) -> Array:
        return log_choose(n, k) + xlogy(k, p) + xlog1py(n - k, -p)

    def cdf(self, k: Array, n: Array, p: Array) -> Array:
        return np.where(k < n, beta_above(k + 1, n - k, p), 1)

    def sf(self, k: Array, n: Array, p: Array) -> Array:
        return np.where(k < n, betainc(k + 1, n - k, p), 0)

    def at_trials(self, n: Any, odds: Array, *spread: Array) -> tuple[Any, ...]:
        return n, expit(odds)

    def start(self, sample: Sample, n: Any) -> tuple[float, ...]:
        return (logit(pooled(sample, n)[0]),)


class BetaBinomial(Successes):
    key, name, parameters = "betabinom", "beta-binomial", ("n", "a", "b")
    contains, reach = ("binom", "randint"), 100

    def log_density(self, k: Array, n: Array, a: Array, b: Array) -> Array:
        binomial = log_choose(n, k) - k * log1p(b / a) - (n - k) * log1p(a / b)
        return binomial + log_rise(a, k) + log_rise(b, np.maximum(n - k, 0)) - log_rise(a + b, n)

    def cdf(self, k: Array, n: Array, a: Array, b: Array) -> Array:
        """A running sum, each mass from the one before: there is no closed form."""
        top = min(np.max(k, where=np.isfinite(k), initial=0), np.max(n))
        if top > _LONGEST_SUM:
            return np.where(k < n, beta_binomial_cdf(k, n, a, b), 1)
        j = np.arange(top)
        first = np.atleast_1d(self.log_density(np.zeros(1), n, a, b))
        ratios = log((n - j) * (j + a) / ((j + 1) * (n - j - 1 + b)))
        sums = exp(np.concatenate([first, ratios], axis=-1).cumsum(axis=-1)).cumsum(axis=-1)
        return np.where(k < n, sums[..., np.clip(k, 0, top).astype(int)].clip(0, 1), 1)

    def at_trials(self, n: Any, odds: Array, *spread: Array) -> tuple[Any, ...]:
        total = n / from_zero(*spread)
        return n, total * expit(odds), total * expit(-odds)

    def start(self, sample: Sample, n: Any) -> tuple[float, ...]:
        p, correlation = pooled(sample, n)
        return logit(p), to_zero(n * correlation / (1 - correlation))

    def limit(self, n: float, a: float, b: float) -> str | None:
        return "binomial" if at_zero(n / (a + b)) else None

    def refusal(self, sample: Sample) -> str | None:
        # Each use of the cdf sums over all values, and a search for the trials uses it many times.
        most = np.inf if self.trials else 1_000 if sample.has_intervals else 10_000
        too_long = f"some values are above {most:,}" if sample.lower.max() > most else None
        return super().refusal(sample) or too_long
