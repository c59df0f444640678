"""Putting the fits in order: which are tied, and which of those to recommend."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from infosift.families.counts import DiscreteUniform
from infosift.families.ends import stops_short
from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.sample import Sample
from infosift.families.verdict import ALPHA, Verdict

ORDERS = ("aic", "bic", "kl")

# A model within 2 of the best AIC has support, and one 10 behind has hardly any (Burnham and Anderson 2002).
SURELY_TIED = 2
_NEVER_TIED = 10
_ONE_SIDED_5_PERCENT = 1.645
_MOSTLY_HIDDEN = 0.01
# Two forms of one model, such as the Lomax and a generalised Pareto, differ by less than this.
_VISIBLE = 0.01


class Order(NamedTuple):
    ranked: list[Estimate]
    """The best, and then the rest by their scores."""
    tied: list[bool]
    preference: str | None
    """What the best has over the tied fit with the lowest score, if that is another."""


def in_order(
    verdicts: Mapping[Estimate, Verdict], sample: Sample, order_by: str, variation: Variation | None
) -> Order:
    comparison = _Comparison(sample, {"aic": 2, "bic": np.log(sample.rows), "kl": 0}[order_by], variation)
    ranked = sorted(verdicts, key=comparison.score)
    tied = leaders = comparison.tied_among(ranked)
    preference = None
    for virtue, has_it in _virtues(verdicts, tied, sample) if order_by != "kl" else ():
        kept = [each for each in leaders if has_it(each)] or leaders
        preference = preference or (virtue if kept[0] is not leaders[0] else None)
        leaders = kept
    if comparison.score(leaders[0]) < comparison.score(ranked[0]) + _VISIBLE:
        preference = None
    ranked.sort(key=lambda each: each is not leaders[0])
    return Order(ranked, [each in tied for each in ranked], preference)


def _virtues(
    verdicts: Mapping[Estimate, Verdict], tied: list[Estimate], sample: Sample
) -> Iterator[tuple[str, Callable[[Estimate], bool]]]:
    """What decides among tied fits before their scores do, the weightiest first."""
    yield "is not at a limit of its family", lambda each: not each.model.family.limit(*each.model.params)
    yield "is not rejected", lambda each: verdicts[each].word == "consistent"
    yield "is closer to the data", lambda each: verdicts[each].word != "poor"
    if sample.truncated and sample.trials is None:
        yield (
            "hides less behind the truncation",
            lambda each: each.model.share_seen(sample.summary) > _MOSTLY_HIDDEN,
        )

    def is_short(each: Estimate) -> bool:
        return len(tied) > 1 and stops_short(each.model.family, each.model.params, sample)

    def is_for_counts(each: Estimate) -> bool:
        """A uniform whose ends are in doubt is no more so than any other curve."""
        family = each.model.family
        return family.discrete and not (isinstance(family, DiscreteUniform) and is_short(each))

    def leaves_room(each: Estimate) -> bool:
        return sample.rows >= each.model.family.rows_to_show_an_end or not is_short(each)

    yield "leaves room beyond the values seen", leaves_room
    if sample.uncountable is None:
        yield "is a family of counts", is_for_counts
    elif sample.span[1] < 0.5:  # The beta ends at 1, so a change of units could choose the winner.
        yield "does not depend on the units", lambda each: not 1 <= each.model.family.support[1] < 2

    def bic(each: Estimate) -> float:
        return each.penalised(np.log(sample.rows))

    plainest = min((bic(each) for each in tied if not each.model.family.elaborate), default=np.inf)
    yield "is simpler", lambda each: not each.model.family.elaborate or bic(each) < plainest - _VISIBLE


@dataclass(frozen=True)
class _Comparison:
    sample: Sample
    charge: float
    variation: Variation | None

    def score(self, estimate: Estimate) -> float:
        return estimate.penalised(self.charge)

    def tied_among(self, ranked: list[Estimate]) -> list[Estimate]:
        """Whatever ranks above a tied fit is tied too, unless a family that contains it rules it out."""
        best = ranked[0]
        last = next(at for at in reversed(range(len(ranked))) if self._is_near(ranked[at], best))
        return [
            each
            for at, each in enumerate(ranked[: last + 1])
            if self.score(each) - self.score(best) <= SURELY_TIED
            or not any(_contains(other, each) and self._rules_out(other, each) for other in ranked[:at])
        ]

    def _is_near(self, each: Estimate, best: Estimate) -> bool:
        """By Vuong's (1989) test, where the gap does not settle it and neither family contains the other."""
        gap = 0 if each is best else self.score(each) - self.score(best)
        if gap <= SURELY_TIED:
            return True
        effect = self._design_effect(each, best)
        if _contains(best, each):
            return not self._rules_out(best, each)
        if not SURELY_TIED < gap / effect <= _NEVER_TIED or _contains(each, best):
            return gap / effect <= _NEVER_TIED
        summary, differences = self.sample.summary, self._terms(each) - self._terms(best)
        differences[: len(summary.weights)] -= (each.log_likelihood - best.log_likelihood) / summary.rows
        variance = effect * summary.signed_weights @ differences**2
        return bool(gap / 2 < _ONE_SIDED_5_PERCENT * np.sqrt(variance))

    def _rules_out(self, wider: Estimate, nested: Estimate) -> bool:
        """By the likelihood ratio."""
        ratio = (nested.penalised(0) - wider.penalised(0)) / self._design_effect(nested, wider)
        return bool(chdtrc(max(wider.estimated - nested.estimated, 1), max(ratio, 0)) < ALPHA)

    def _design_effect(self, each: Estimate, other: Estimate) -> float:
        if not self.variation:
            return 1.0
        return self.variation.design_effect(self._terms(each) - self._terms(other), self.sample.summary)

    def _terms(self, estimate: Estimate) -> np.ndarray:
        plain = self.sample.summary is self.sample and not self.sample.windows_differ
        return estimate.logs if plain else estimate.model.terms(self.sample.summary)


def _contains(wider: Estimate, nested: Estimate) -> bool:
    return nested.model.family.key in wider.model.family.contains
