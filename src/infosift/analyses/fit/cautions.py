"""What `fit` tells the user about a sample, and about how far its answer reaches."""

from collections.abc import Iterator

import numpy as np

from infosift.analyses.fit.lifetimes import (
    NONE_HIDDEN,
    goes_negative,
    has_detection_limit,
    hidden_share,
    may_be_negative,
)
from infosift.analyses.fit.sampling import Recording
from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.nonparametric import survival_curve
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.phrases import counted
from infosift.results.fitting import FittedFamily

_FEW_ROWS = 30


def cautions(
    recording: Recording,
    name: str,
    fits: list[FittedFamily],
    order_by: str,
    preference: str | None,
    variation: Variation | None,
) -> Iterator[str]:
    sample, best = recording.sample, fits[0]
    if recording.missing:
        yield f'Left out {counted(recording.missing, "row")} where "{name}" is missing.'
    if sample.labels:
        yield (
            f'"{name}" holds text or other labels, so only the uniform and tables of probabilities apply. '
            "As distributions, they number the labels from 0, in sorted order."
        )
    if sample.rows < _FEW_ROWS:
        yield f"With only {sample.rows:.0f} values, few families can be told apart or ruled out."
    elif variation and (worth := variation.independent_rows(sample)) < _FEW_ROWS:
        yield (
            f"The rows tell only as much as {counted(max(round(worth), 1), 'independent value')}, "
            "so few families can be told apart or ruled out."
        )
    if preference:
        lowest = fits[1]
        yield (
            f"{lowest.name} has a lower {order_by.upper()} than {best.name}, but the two are tied, "
            f"and {best.name} {preference}."
        )


def reach_of_the_data(tied: list[Estimate], recording: Recording) -> Iterator[str]:
    """Notices, where the answer rests on the family more than on the rows. The best fit comes first."""
    sample = recording.sample
    if sample.located < _FEW_ROWS <= sample.rows:
        yield (
            f"With only {counted(round(sample.located), 'value')} seen, few families "
            "can be told apart or ruled out."
        )
    if sample.censored and (level := _plateau(sample)):
        yield (
            f"The survival curve levels off near {level:.0%}, so some rows may never have the event. "
            "The data says nothing of the quantiles beyond that."
        )
    if has_detection_limit(sample) and goes_negative(tied[0], sample):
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
    if sample.located < _FEW_ROWS or not len(sample.values) or may_be_negative(sample):
        return None
    late = 2 * Points(sample.values, sample.counts).quantile(0.95)
    lower, upper, rows = sample.fine_summary.intervals
    if rows[(lower > late) & (upper == np.inf)].sum() < sample.located / 5:
        return None
    return float(survival_curve(sample).survival[-1])
