"""Which default families suit a censored sample, and what to tell about the part of it that nobody saw."""

from collections.abc import Callable, Iterator

import numpy as np

from infosift.analyses.fit.sampling import Recording
from infosift.families.estimation import Estimate
from infosift.families.family import Family
from infosift.families.nonparametric import survival_curve
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.trials import Successes
from infosift.families.verdict import Verdict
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
_ENOUGH_FOR_A_START = 100
_MOST_NEGATIVE = 0.01
NONE_HIDDEN = 0.005
_FEW_EVENTS = 30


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
        return _may_be_negative(sample)
    return family.key in _LIFETIMES | _ON_THE_LINE or (family.discrete and sample.uncountable is None)


def without_negative_values(
    estimates: list[Estimate], skipped: list[Skipped], sample: Sample, judged: Callable[[Estimate], Verdict]
) -> tuple[list[Estimate], list[Skipped]]:
    """Lifetimes are never negative. Values below a limit of detection are only if no other family fits."""
    lifetimes = sample.censored and not _may_be_negative(sample)
    if not (lifetimes or _has_detection_limit(sample)):
        return estimates, skipped
    kept = [each for each in estimates if not _goes_negative(each, sample)]
    if not lifetimes and all(judged(each).word != "consistent" for each in kept):
        return estimates, skipped
    reason = f"gives negative {'lifetimes' if lifetimes else 'amounts'}"
    families = [each.model.family for each in estimates if each not in kept]
    return kept, skipped + [Skipped(each.key, each.name, reason) for each in families]


def _goes_negative(estimate: Estimate, sample: Sample) -> bool:
    return bool(estimate.model.whole().below(np.array([-sample.step / 2]))[0] > _MOST_NEGATIVE)


def _has_detection_limit(sample: Sample) -> bool:
    """Whether some rows are only known to be small, and every stated number is above 0."""
    return bool((sample.intervals.lower == -np.inf).any() and sample.span[0] > 0)


def hidden_share(estimate: Estimate) -> float:
    """Of all values, those outside every row's window."""
    model = estimate.model
    return float(-np.expm1(model.whole().log_between(*map(np.atleast_1d, model.window))[0]))


def _may_be_negative(sample: Sample) -> bool:
    return bool(sample.lower.min() < -sample.step)


def reach_of_the_data(tied: list[Estimate], recording: Recording) -> Iterator[str]:
    """Notices, where the answer rests on the family more than on the rows. The best fit comes first."""
    sample = recording.sample
    if sample.located < _FEW_EVENTS <= sample.rows:
        yield (
            f"With only {counted(round(sample.located), 'value')} seen, few families "
            "can be told apart or ruled out."
        )
    if sample.censored and (level := _plateau(sample)):
        yield (
            f"The survival curve levels off near {level:.0%}, so some rows may never have the event. "
            "The data says nothing of the quantiles beyond that."
        )
    if _has_detection_limit(sample) and _goes_negative(tied[0], sample):
        yield (
            "The best fit makes some of the values below a limit negative. If none can be, write each as "
            "a range from 0, such as 0-0.5."
        )
    if sample.trials is not None:
        yield (
            f"Each row is fitted with its own trials. n={recording.trials}, in the parameters, the "
            "distributions and the quantiles, is that of the median row."
        )
    elif sample.truncated and (sample.window[1] < np.inf or max(map(hidden_share, tied)) > NONE_HIDDEN):
        hidden = hidden_share(tied[0])
        share = "none" if hidden < NONE_HIDDEN else f"{hidden:.0%}" if hidden < 0.995 else "over 99%"
        yield (
            f"The models describe all values, seen or not. By the best, truncation hides {share} of them, "
            "but the rows cannot tell that share: another family may fit as well and say otherwise."
        )


def _plateau(sample: Sample) -> float | None:
    """Where the curve ends, if many rows were followed twice as long as nearly all events took."""
    if sample.located < _FEW_EVENTS or not len(sample.values) or _may_be_negative(sample):
        return None
    late = 2 * Points(sample.values, sample.counts).quantile(0.95)
    lower, upper, rows = sample.fine_summary.intervals
    if rows[(lower > late) & (upper == np.inf)].sum() < sample.located / 5:
        return None
    return float(survival_curve(sample).survival[-1])
