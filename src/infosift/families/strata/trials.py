"""The strata and cells of successes out of unequal trials: by how far each row is from what is usual."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from infosift.families.model import Model
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.strata.base import Recorded
from infosift.families.strata.uneven import UnevenStrata, cuts_among
from infosift.families.tilting import Overlaps
from infosift.families.trials import pooled

_MOST_TRIALS = 300
"""The test looks at the rows of this many different numbers of trials, since each takes sums of its own."""
# The masses are summed between these places, as shares of the trials and in standard deviations.
_SHARES = expit(np.linspace(-21, 21, 141))
_DEVIATIONS = np.linspace(-6, 6, 121)
_ALL_COUNTS = len(_SHARES) + len(_DEVIATIONS)


@dataclass(frozen=True)
class TrialStrata(UnevenStrata):
    """Its edges are in standard deviations from the mean, for a row's own trials."""

    share: float
    correlation: float
    tested: np.ndarray
    """Numbers of trials, ascending."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        assert sample.trials is not None
        tested = np.unique(sample.trials)
        tested = tested[:: 1 + len(tested) // _MOST_TRIALS]
        share, correlation = pooled(sample, 0)
        none = np.empty(0)
        strata = cls(none, none, none, none, none, sample, share, max(correlation, 0), tested)
        kept = np.isin(sample.trials, tested)
        places = Points.of(strata._scores(sample.values, sample.trials)[kept].round(9), sample.counts[kept])
        cuts = cuts_among(places)
        evidence = places.weights_between(cuts)
        strata = replace(strata, edges=cuts, cuts=cuts, evidence=evidence)
        observed = np.bincount(strata.holding(sample), sample.counts, len(evidence) * (len(tested) + 1))
        return replace(strata, observed=observed, outcomes=np.full(len(observed), np.inf))

    def of_rows(self, rows: Recorded) -> list[np.ndarray]:
        """By cell, and then by which of the tested numbers of trials, or none."""
        trials = rows.trials
        assert trials is not None
        cells = self.cuts.searchsorted(self._scores(rows.lower, trials))
        which = np.where(np.isin(trials, self.tested), self.tested.searchsorted(trials), len(self.tested))
        return [cells * (len(self.tested) + 1) + which]

    def overlaps(self, model: Model) -> Overlaps:
        rows = self._rows
        logs = np.vstack([np.log(np.eye(len(rows))), self._log_cells(model)])
        weights = np.append(rows.sum(axis=1), -rows.sum(axis=0))
        return Overlaps(logs, weights)

    def log_shares(self, nearby: Model) -> np.ndarray:
        each = (
            replace(nearby, params=params)
            for params in zip(*np.broadcast_arrays(*nearby.params), strict=True)
        )
        return np.log([self._rows.sum(axis=0) @ np.exp(self._log_cells(model)) for model in each])

    def influence(self, shares: np.ndarray) -> np.ndarray:
        cells, which = np.divmod(self.holding(self.short), len(self.tested) + 1)
        tested, size = which < len(self.tested), len(self.evidence)
        return (np.eye(size)[cells] - shares[size:][which * tested]) * tested[:, None]

    def shares_of_successes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the tested rows, and how many rows have each."""
        assert self.short.trials is not None
        kept = np.isin(self.short.trials, self.tested)
        return (self.short.values / self.short.trials)[kept], self.short.counts[kept]

    def rows_by_share(self, model: Model, edges: np.ndarray) -> np.ndarray:
        """How many of those the model expects below the first edge, between each two, and from the last."""
        firsts = np.ceil(np.outer(self.tested, edges - 1e-12))
        return self._rows.sum(axis=0) @ np.exp(self._log_between(model, firsts))

    @property
    def _rows(self) -> np.ndarray:
        """Cells x tested trials."""
        return self.observed.reshape(len(self.evidence), -1)[:, :-1]

    def _scores(self, successes: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return (successes - trials * self.share) / self._deviation(trials)

    def _deviation(self, trials: np.ndarray) -> np.ndarray:
        return np.sqrt(trials * self.share * (1 - self.share) * (1 + (trials - 1) * self.correlation))

    def _successes(self, scores: np.ndarray) -> np.ndarray:
        """Tested trials x scores."""
        return (self.tested * self.share)[:, None] + np.outer(self._deviation(self.tested), scores)

    def _log_cells(self, model: Model) -> np.ndarray:
        return self._log_between(model, np.floor(self._successes(self.cuts)) + 1)

    def _log_between(self, model: Model, firsts: np.ndarray) -> np.ndarray:
        """`firsts` holds the first count of each range but the lowest.

        Where the counts are too many to list, the log of the mass is taken as straight between some of them.
        """
        n = self.tested[:, None]
        low, high = np.maximum(np.ceil(model.window[0]), 0), np.minimum(np.floor(model.window[1]), n)
        if n.max() < _ALL_COUNTS:
            nodes = np.broadcast_to(np.arange(n.max() + 1), (len(n), int(n.max()) + 1))
        else:
            nodes = np.sort(np.hstack([n * _SHARES, self._successes(_DEVIATIONS), firsts, n]).round())
        nodes = np.clip(nodes, low, high)
        heights = model.family.log_density(nodes, n, *model.params[1:])
        widths, rises = np.diff(nodes, append=high + 1), np.diff(heights, append=heights[:, -1:])
        ratios = np.expm1(-np.abs(rises)) / np.expm1(-np.abs(rises) / widths)
        sums = np.log(np.where((widths > 1) & (rises != 0), ratios, widths))
        logs = heights + sums + np.where(widths > 1, rises.clip(0) * (widths - 1) / widths, 0)
        bounds = np.pad(firsts, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf)).T[..., None]
        top = logs.max(axis=1, keepdims=True)
        masses = (np.exp(logs - top) * ((nodes >= bounds[:-1]) & (nodes < bounds[1:]))).sum(axis=2).T
        return np.log(np.maximum(masses / masses.sum(axis=1, keepdims=True), 1e-300))
