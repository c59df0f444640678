"""Which default families suit a censored sample, and what to tell about the part of it that nobody saw."""

from collections.abc import Iterator

import numpy as np

from infosift.analyses.fit.sampling import Recording
from infosift.families.estimation import Estimate
from infosift.families.family import Family
from infosift.families.sample import Sample
from infosift.families.trials import Successes
from infosift.phrases import counted
from infosift.results.fitting import Skipped

# Censoring may hide either end of the data, so families that are made of their ends are left out.
_LIFETIMES = frozenset(
    {"expon", "weibull_min", "lognorm", "gamma", "fisk", "invgauss", "lomax", "beta"}
    | {"weibull3", "burr12", "lognorm_mixture"}
)
_ON_THE_LINE = frozenset({"norm", "logistic", "gumbel_r"})
_FOR_SIGNED_VALUES = frozenset({"t", "norm_mixture"})
# Among few values seen, a start just below the least of them would explain too much.
_HEAVY_FROM_A_START, _ENOUGH_FOR_A_START = frozenset({"genpareto", "pareto"}), 100
_MOST_NEGATIVE = 0.01
_FEW_EVENTS = 30


def suits(family: type[Family], sample: Sample) -> bool:
    if sample.trials is not None:
        return issubclass(family, Successes)
    if not sample.censored:
        return True
    if family.key in _HEAVY_FROM_A_START:
        return sample.window[0] > 0 or sample.counts.sum() >= _ENOUGH_FOR_A_START
    if family.key in _FOR_SIGNED_VALUES:
        return _may_be_negative(sample)
    return family.key in _LIFETIMES | _ON_THE_LINE or (family.discrete and sample.uncountable is None)


def without_negative_lifetimes(
    estimates: list[Estimate], skipped: list[Skipped], sample: Sample
) -> tuple[list[Estimate], list[Skipped]]:
    """A family on the whole line may describe lifetimes only if it keeps clear of 0."""
    if not sample.censored or _may_be_negative(sample):
        return estimates, skipped
    edge = np.array([-sample.step / 2])
    negative = [each for each in estimates if each.model.whole().below(edge)[0] > _MOST_NEGATIVE]
    families = [each.model.family for each in negative]
    reasons = [Skipped(each.key, each.name, "gives negative lifetimes") for each in families]
    return [each for each in estimates if each not in negative], skipped + reasons


def _may_be_negative(sample: Sample) -> bool:
    return bool(sample.lower.min() < -sample.step)


def reach_of_the_data(best: Estimate, recording: Recording) -> Iterator[str]:
    """Notices, where the answer rests on the family more than on the rows."""
    sample = recording.sample
    if sample.censored and len(sample.values) and sample.counts.sum() < _FEW_EVENTS <= sample.rows:
        yield (
            f"With only {counted(max(round(sample.counts.sum()), 1), 'value')} seen in full, few families "
            "can be told apart or ruled out."
        )
    if sample.trials is not None:
        yield (
            f"Each row is fitted with its own trials. n={recording.trials}, in the parameters, the "
            "distributions and the quantiles, is that of the median row."
        )
    elif sample.truncated:
        hidden = -np.expm1(best.model.whole().log_between(*map(np.atleast_1d, sample.window))[0])
        if hidden > 0.005:
            share = f"{hidden:.0%}" if hidden < 0.995 else "over 99%"
            yield (
                f"The models describe all values, seen or not. By the best, truncation hides {share} "
                "of them, and another family may fit as well and say otherwise."
            )
