"""A model's quantiles, and their intervals by profile likelihood.

An interval runs from the least to the greatest quantile of all the models that the likelihood ratio does not
reject. Unlike a standard error, that follows the skew of an estimate far out in a tail.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.inverse import quantile
from infosift.families.model import Model
from infosift.families.region import Region
from infosift.families.sample import Sample
from infosift.lazy import lazy

_NARROWEST = 1e-4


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
        low, high = min(self._end(level, -1, value), value), max(self._end(level, 1, value), value)
        # Where a density is infinite at one of the values, any move from there loses all the slack.
        narrowest = _NARROWEST * min(abs(value), self.sample.points().deviation) / self.sample.rows
        stuck = high - low < narrowest and not self._model.family.discrete
        return Bounded(value, None, None) if stuck else Bounded(value, low, high)

    @property
    def _model(self) -> Model:
        return replace(self.estimate.model, window=self.window)

    @lazy
    def _region(self) -> Region:
        region = Region.around(self.estimate, self.window, self.sample)
        return replace(region, slack=region.slack - self.handicap)

    def _end(self, level: float, side: int, value: float) -> float:
        """With folds, the slack grows by the design effect of the likelihood ratio at that end."""
        region = self._region
        x, reaching = region.farthest(level, side, value)
        if self.variation is None:
            return x
        differences = reaching.terms(self.sample) - self._model.terms(self.sample)
        effect = self.variation.design_effect(differences, self.sample, by_theory=2 * region.slack)
        return (
            replace(region, slack=region.slack * effect).farthest(level, side, value)[0] if effect > 1 else x
        )
