"""Fitting every candidate, and putting them in order."""

from functools import cache

import numpy as np

from infosift.families.estimation import Estimate, Unfit, estimate
from infosift.families.family import Family
from infosift.families.fixed import ProbabilityTable
from infosift.families.folds import Variation
from infosift.families.sample import Sample
from infosift.families.trials import Successes
from infosift.results.fitting import Skipped

ORDERS = ("aic", "bic", "kl")

# A model within 2 of the best AIC has support, and one 10 behind has hardly any (Burnham and Anderson 2002).
_SURELY_TIED = 2
_NEVER_TIED = 10
_ONE_SIDED_5_PERCENT = 1.645


def shares_zeros(families: list[Family], sample: Sample) -> bool:
    """Whether every family gets the same mass at zero, so that no density competes with a mass."""
    if not (sample.has_densities and sample.zeros):
        return False
    return sample.zeros_stand_out or any(
        family.support[0] == 0 and not family.refusal(sample) for family in families
    )


def refusal(family: Family, sample: Sample) -> str | None:
    if sample.labels and not isinstance(family, ProbabilityTable):
        return "the values are text, not numbers"
    if sample.trials is not None and not isinstance(family, Successes):
        return "takes no column of trials"
    return family.refusal(sample)


def fit_all(
    families: list[Family], sample: Sample, variation: Variation | None
) -> tuple[list[Estimate], list[Skipped]]:
    shared, estimates, skipped = shares_zeros(families, sample), [], []
    for family in families:
        try:
            estimates.append(_fit(family, sample, shared, variation))
        except Unfit as reason:
            skipped.append(Skipped(family.key, family.name, str(reason)))
    return estimates, skipped


def in_order(
    estimates: list[Estimate], sample: Sample, order_by: str, variation: Variation | None
) -> tuple[list[Estimate], list[bool]]:
    """Best first, and whether each is tied with the best. Whatever ranks above a tied fit is tied too."""
    charge = {"aic": 2, "bic": np.log(sample.rows), "kl": 0}[order_by]

    def score(each: Estimate) -> float:
        return each.penalised(charge)

    @cache
    def summarised(each: Estimate) -> np.ndarray:
        plain = sample.summary is sample and not sample.windows_differ
        return each.logs if plain else each.model.terms(sample.summary)

    def tied(each: Estimate, best: Estimate) -> bool:
        """By Vuong's (1989) test, where the gap alone does not settle it."""
        gap = 0 if each is best else score(each) - score(best)
        effect = 1.0
        if variation and gap > _SURELY_TIED:
            effect = variation.design_effect(summarised(each) - summarised(best), sample.summary)
        if not _SURELY_TIED < gap / effect <= _NEVER_TIED:
            return gap / effect <= _SURELY_TIED
        differences = summarised(each) - summarised(best)
        outcomes = slice(len(sample.summary.weights))
        differences[outcomes] -= (each.log_likelihood - best.log_likelihood) / sample.rows
        variance = effect * sample.summary.signed_weights @ differences**2
        return bool(gap / 2 < _ONE_SIDED_5_PERCENT * np.sqrt(variance))

    ranked = sorted(estimates, key=score)
    apt = [each for each in ranked if not _gives_way(each.model.family, sample)]
    if order_by != "kl" and any(tied(each, ranked[0]) for each in apt):
        ranked = [apt[0], *(each for each in ranked if each is not apt[0])]
    last_tied = max(place for place, each in enumerate(ranked) if tied(each, ranked[0]))
    return ranked, [place <= last_tied for place in range(len(ranked))]


def _gives_way(family: Family, sample: Sample) -> bool:
    """Whether it leads only by a clear margin.

    On counts, that is any continuous family. On values far below 1 it is the beta, or a change of units could
    choose the winner.
    """
    if sample.uncountable is None:
        return not family.discrete
    return family.support[1] == 1 and sample.span[1] < 0.5


def _fit(family: Family, sample: Sample, shared_zeros: bool, variation: Variation | None) -> Estimate:
    if reason := refusal(family, sample):
        raise Unfit(reason)
    if family.inflated and not sample.zeros:
        raise Unfit("there are no zeros")
    if family.inflated or (shared_zeros and not family.holds_zeros):
        return estimate(family, sample, with_zeros=True, variation=variation)
    optional = sample.zeros and sample.step and family.parameters and not family.discrete
    if not (optional and (family.support[0] == 0 or sample.zeros_stand_out)):
        return estimate(family, sample, with_zeros=False, variation=variation)

    # A rounded 0 may be a small amount or none at all. The mass must earn its parameter by BIC.
    both, failure = [], None
    for with_zeros in (False, True):
        try:
            both.append(estimate(family, sample, with_zeros=with_zeros, variation=variation))
        except Unfit as unfit:
            failure = failure or unfit
    if not both:
        raise Unfit(str(failure))
    return min(both, key=lambda each: each.penalised(np.log(sample.rows)))
