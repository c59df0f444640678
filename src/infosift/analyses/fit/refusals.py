"""When `fit` refuses a sample."""

from collections import defaultdict

from infosift.analyses.fit.attempts import refusal
from infosift.analyses.fit.describing import stretch_label
from infosift.analyses.fit.sampling import Recording
from infosift.errors import InputError
from infosift.families.family import Family
from infosift.phrases import counted
from infosift.results.fitting import Skipped

_FEWEST_ROWS = 5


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
    if sample.rows < _FEWEST_ROWS:
        raise InputError(
            f'"{name}" has only {counted(round(sample.rows), "value")}, which is too few: fit needs '
            f"at least {_FEWEST_ROWS}. If each row stands for several, name their counts with counts=."
        )
    if trials is not None and not sample.labels and sample.lower.max() > trials:
        largest = sample.lower.max() + sample.step / 2
        raise InputError(f'trials is {trials}, but "{name}" reaches {largest:g}. Give at least that many.')


def check_weighted(recording: Recording, name: str) -> None:
    if recording.sample.rows < _FEWEST_ROWS:
        raise InputError(
            f'The weights leave "{name}" the evidence of only {recording.sample.rows:.1f} values, and fit '
            f"needs at least {_FEWEST_ROWS}. If they count rows, give them as counts=."
        )


def nothing_applies(name: str, skipped: list[Skipped]) -> InputError:
    names = defaultdict(list)
    for family in skipped:
        names[family.reason].append(family.name)
    reasons = " ".join(f"{', '.join(each)}: {reason}." for reason, each in names.items())
    return InputError(f'No family can be fitted to "{name}". {reasons} Try others with families=.')
