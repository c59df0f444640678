"""The quantiles of the best and the tied fits."""

from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from infosift.analyses.fit.lifetimes import NONE_HIDDEN, hidden_share
from infosift.analyses.fit.ranking import SURELY_TIED
from infosift.errors import InputError
from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.intervals import EVERYWHERE
from infosift.families.quantiles import ProfileLikelihood
from infosift.families.sample import Sample
from infosift.pipeline.options import listed
from infosift.results.fitting import FittedFamily, Quantile


def levels_of(quantiles: Any) -> tuple[float, ...]:
    """What `quantiles=` asks for: one share or several."""
    levels = listed(quantiles)
    for level in levels:
        if isinstance(level, bool) or not isinstance(level, Real) or not 0 < float(level) < 1:
            percent = isinstance(level, Real) and 1 < float(level) < 100
            hint = f" For the percentile {level:g}, give {float(level) / 100:g}." if percent else ""
            raise InputError(f"quantiles holds {level!r}, but each must be a share between 0 and 1.{hint}")
    return tuple(dict.fromkeys(map(float, levels)))


@dataclass(frozen=True)
class Quantiler:
    levels: tuple[float, ...]
    sample: Sample
    variation: Variation | None

    def added_to(self, fits: list[FittedFamily], ranked: list[Estimate]) -> list[FittedFamily]:
        if not self.levels:
            return fits
        tied = [estimate for estimate, fit in zip(ranked, fits, strict=True) if fit.tied]
        of_all, of_seen = self._of(tied, EVERYWHERE), {}
        if self.sample.truncated and (self.sample.window[1] < np.inf or not self.sample.windows_differ):
            of_seen = self._of(tied, self.sample.window)
            if hidden_share(tied[0]) < NONE_HIDDEN:  # What its rivals hide is no part of its values.
                of_all[tied[0]] = tuple(map(_spanning, self._own(tied[0], EVERYWHERE), of_seen[tied[0]]))
        return [
            replace(fit, quantiles=of_all.get(each, ()), quantiles_in_window=of_seen.get(each, ()))
            for each, fit in zip(ranked, fits, strict=True)
        ]

    def _own(self, estimate: Estimate, window: tuple[float, float]) -> tuple[Quantile, ...]:
        profile = ProfileLikelihood(estimate, window, self.sample.summary, self.variation)
        return tuple(Quantile(level, *profile.bounded(level)) for level in self.levels)

    def _of(self, tied: list[Estimate], window: tuple[float, float]) -> dict[Estimate, tuple[Quantile, ...]]:
        """The best was chosen by the same data, so its profile runs over the choice of family too."""
        found = {each: self._own(each, window) for each in tied}
        best, *rivals = tied
        for rival in rivals:
            handicap = max(rival.penalised(2) - best.penalised(2) - SURELY_TIED, 0) / 2
            profile = ProfileLikelihood(rival, window, self.sample.summary, self.variation, handicap)
            found[best] = tuple(map(partial(_widened, profile), found[best], found[rival]))
        if rivals:
            found[best] = tuple(self._possible(each, best) for each in found[best])
        return found

    def _possible(self, quantile: Quantile, best: Estimate) -> Quantile:
        """Rivals make no amount negative, and no count a fraction."""
        _, value, low, high = quantile
        if low is None or high is None:
            return quantile
        if best.model.family.discrete:
            low, high = float(np.round(low)) + 0.0, float(np.round(high))
        if min(value, self.sample.span[0] + self.sample.step) >= 0:
            low = max(low, 0.0)
        return quantile._replace(low=low, high=high)


def _widened(handicapped: ProfileLikelihood, own: Quantile, rivals: Quantile) -> Quantile:
    """A handicap only narrows the rival's interval, so one that is within ours needs no second look."""
    spanning = _spanning(own, rivals)
    if spanning == own or handicapped.is_empty:
        return own
    return _spanning(own, Quantile(own.p, *handicapped.bounded(own.p))) if handicapped.handicap else spanning


def _spanning(own: Quantile, other: Quantile) -> Quantile:
    ends = [end for end in (own.low, own.high, other.low, other.high) if end is not None]
    return own._replace(low=min(own.value, *ends), high=max(own.value, *ends)) if ends else own
