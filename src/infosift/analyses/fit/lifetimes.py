"""Which default families suit a sample of which a part was never seen."""

from collections.abc import Callable

import numpy as np

from infosift.families.estimation import Estimate
from infosift.families.family import Family
from infosift.families.sample import Sample
from infosift.families.trials import Successes
from infosift.families.verdict import Verdict
from infosift.results.fitting import Skipped

# Censoring may hide either end of the data, so families that are made of their ends are left out.
_LIFETIMES = frozenset(
    {"expon", "weibull_min", "lognorm", "gamma", "fisk", "invgauss", "lomax", "beta"}
    | {"weibull3", "burr12", "lognorm_mixture"}
)
_ON_THE_LINE = frozenset({"norm", "logistic", "gumbel_r"})
_FOR_SIGNED_VALUES = frozenset({"t", "norm_mixture"})
# Among few values seen, a start just below the least of them would explain too much.
_ENOUGH_FOR_A_START = 100
_MOST_NEGATIVE = 0.01
NONE_HIDDEN = 0.005


def suits(family: type[Family], sample: Sample) -> bool:
    if sample.trials is not None:
        return issubclass(family, Successes)
    if not sample.censored:
        return True
    if family.key == "genpareto":  # from 0 it would repeat the Lomax
        return sample.window[0] > 0
    if family.key == "pareto":
        return sample.window[0] > 0 or sample.located >= _ENOUGH_FOR_A_START
    if family.key in _FOR_SIGNED_VALUES:
        return may_be_negative(sample)
    return family.key in _LIFETIMES | _ON_THE_LINE or (family.discrete and sample.uncountable is None)


def without_negative_values(
    estimates: list[Estimate], skipped: list[Skipped], sample: Sample, judged: Callable[[Estimate], Verdict]
) -> tuple[list[Estimate], list[Skipped]]:
    """Lifetimes are never negative. Values below a limit of detection are only if no other family fits."""
    lifetimes = sample.censored and not may_be_negative(sample)
    if not (lifetimes or has_detection_limit(sample)):
        return estimates, skipped
    kept = [each for each in estimates if not goes_negative(each, sample)]
    if not lifetimes and all(judged(each).word != "consistent" for each in kept):
        return estimates, skipped
    reason = f"gives negative {'lifetimes' if lifetimes else 'amounts'}"
    families = [each.model.family for each in estimates if each not in kept]
    return kept, skipped + [Skipped(each.key, each.name, reason) for each in families]


def goes_negative(estimate: Estimate, sample: Sample) -> bool:
    return bool(estimate.model.whole().below(np.array([-sample.step / 2]))[0] > _MOST_NEGATIVE)


def has_detection_limit(sample: Sample) -> bool:
    """Whether some rows are only known to be small, and every stated number is above 0."""
    return bool((sample.intervals.lower == -np.inf).any() and sample.span[0] > 0)


def hidden_share(estimate: Estimate) -> float:
    """Of all values, those outside every row's window."""
    model = estimate.model
    return float(-np.expm1(model.whole().log_between(*map(np.atleast_1d, model.window))[0]))


def may_be_negative(sample: Sample) -> bool:
    return bool(sample.lower.min() < -sample.step)
