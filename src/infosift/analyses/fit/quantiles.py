"""The quantiles of the best and the tied fits."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from infosift.analyses.fit.ranking import SURELY_TIED
from infosift.errors import InputError
from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.intervals import EVERYWHERE
from infosift.families.quantiles import Profile
from infosift.families.sample import Sample
from infosift.pipeline.dataset import listed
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
        of_all = self._of(tied, EVERYWHERE)
        one_window = self.sample.truncated and not self.sample.windows_differ
        of_seen = self._of(tied, self.sample.window) if one_window else {}
        return [
            replace(fit, quantiles=of_all.get(each, ()), quantiles_in_window=of_seen.get(each, ()))
            for each, fit in zip(ranked, fits, strict=True)
        ]

    def _of(self, tied: list[Estimate], window: tuple[float, float]) -> dict[Estimate, tuple[Quantile, ...]]:
        profiles = {each: Profile(each, window, self.sample.summary, self.variation) for each in tied}
        found = {
            each: tuple(Quantile(level, *profile.bounded(level)) for level in self.levels)
            for each, profile in profiles.items()
        }
        # The best was chosen by the same data, so its profile runs over the choice of family too.
        best, *rivals = tied
        for rival in rivals:
            handicap = max(rival.penalised(2) - best.penalised(2) - SURELY_TIED, 0) / 2
            found[best] = tuple(
                _widened(own, theirs, replace(profiles[rival], handicap=handicap))
                for own, theirs in zip(found[best], found[rival], strict=True)
            )
        start = min(best.model.family.support[0], 0)  # a rival on the whole line makes no amount negative
        found[best] = tuple(each._replace(low=max(each.low, start)) for each in found[best])
        return found


def _widened(own: Quantile, rivals: Quantile, handicapped: Profile) -> Quantile:
    """A handicap only narrows the rival's interval, so one that is within ours needs no second look."""
    if handicapped.is_empty or (own.low <= rivals.low and rivals.high <= own.high):
        return own
    _, low, high = handicapped.bounded(own.p)
    return own._replace(low=min(own.low, low), high=max(own.high, high))
