"""When `fit` refuses a sample, and what it tells the user about one that it takes."""

from collections import defaultdict
from collections.abc import Iterator

from infosift.analyses.fit.attempts import refusal
from infosift.analyses.fit.describing import stretch_label
from infosift.analyses.fit.sampling import Recording
from infosift.errors import InputError
from infosift.families.family import Family
from infosift.families.folds import Variation
from infosift.phrases import counted
from infosift.results.fitting import FittedFamily, Skipped

FEWEST_ROWS = 5
_FEW_ROWS = 30


def check_sample(recording: Recording, name: str, families: list[Family], trials: int | None) -> None:
    sample = recording.sample
    if all(refusal(family, sample) for family in families):
        skipped = [Skipped(each.key, each.name, str(refusal(each, sample))) for each in families]
        raise nothing_applies(name, skipped)
    if sample.labels and sample.counts.max() == 1 and len(sample.counts) > 1:
        raise InputError(
            f'"{name}" is text, such as "{sample.labels[0][:40]}", and no label occurs twice. '
            "Choose a column of numbers, or give each label's count with counts=."
        )
    if len(sample.weights) == 1 and len(sample.labels) < 2 and sample.rows > 1:
        only = sample.labels[0] if sample.labels else f"{recording.extent[0]:.12g}"
        if sample.has_intervals:
            only = stretch_label(sample.lower[0], sample.upper[0], sample)
        raise InputError(f'"{name}" is constant: every value is {only}. Give values that differ.')
    if sample.rows < FEWEST_ROWS:
        raise InputError(
            f'"{name}" has only {counted(round(sample.rows), "value")}, which is too few: fit needs '
            f"at least {FEWEST_ROWS}. If each row stands for several, name their counts with counts=."
        )
    if trials is not None and not sample.labels and sample.lower.max() > trials:
        largest = sample.lower.max() + sample.step / 2
        raise InputError(f'trials is {trials}, but "{name}" reaches {largest:g}. Give at least that many.')


def check_weighted(recording: Recording, name: str) -> None:
    if recording.sample.rows < FEWEST_ROWS:
        raise InputError(
            f'The weights leave "{name}" the evidence of only {recording.sample.rows:.1f} values, and fit '
            f"needs at least {FEWEST_ROWS}. If they count rows, give them as counts=."
        )


def nothing_applies(name: str, skipped: list[Skipped]) -> InputError:
    names = defaultdict(list)
    for family in skipped:
        names[family.reason].append(family.name)
    reasons = " ".join(f"{', '.join(each)}: {reason}." for reason, each in names.items())
    return InputError(f'No family can be fitted to "{name}". {reasons} Try others with families=.')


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
