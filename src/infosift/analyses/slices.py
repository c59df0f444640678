"""An analysis for each slice, and their results as one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from infosift.errors import InputError
from infosift.phrases import listing
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.slicing import find_slicing
from infosift.pipeline.slicing.datasets import slice_datasets
from infosift.pipeline.slicing.periods import gap_notices
from infosift.results.result import Result
from infosift.results.slices import SkippedSlice, Slice, Slices

Analysis = Callable[[Dataset], Result]

_MOST_NOTICES = 8
_PARTICULARS = re.compile(r'"[^"]*"|-?\d[\d.,e+-]*|s\b')
"""Names, numbers and plurals, by which like notices differ."""


def by_slice(dataset: Dataset, analysis: Analysis) -> Slices:
    """Of a dataset that has the role "by"."""
    slicing = find_slicing(dataset)
    found = analysed(zip(slicing.labels, slice_datasets(dataset, slicing), strict=True), analysis)
    return combined(
        *found, by=slicing.by, every=slicing.every, notices=gap_notices(slicing.labels, dataset.every)
    )


def analysed(
    datasets: Iterable[tuple[str, Dataset]], analysis: Analysis
) -> tuple[list[Slice], list[SkippedSlice]]:
    """One that is refused does not keep the others from their answers."""
    slices, skipped = [], []
    for label, dataset in datasets:
        try:
            slices.append(Slice(label, analysis(dataset)))
        except InputError as refusal:
            skipped.append(SkippedSlice(label, dataset.table.rows, str(refusal)))
    return slices, skipped


def combined(
    slices: Sequence[Slice],
    skipped: Sequence[SkippedSlice] = (),
    *,
    by: str | None,
    every: str | None = None,
    notices: Sequence[str] = (),
) -> Slices:
    """The unit, the inputs, the assumptions and the notices come from the slices."""
    if not slices:
        largest = max(skipped, key=lambda each: each.rows)
        raise InputError(f'No slice has a result. In "{largest.label}": {largest.reason}')
    first, rows = slices[0], [each.effective_rows or 0 for each in slices]
    grouped = [each for each in slices if each.groups]
    groups = Counter(each.groups for each in grouped).most_common(1)[0][0] if grouped else None
    return Slices(
        by=by,
        every=every,
        slices=tuple(slices),
        skipped=tuple(skipped),
        unit=first.unit,
        readings=first.readings,
        inputs=first.inputs,
        notices=(*notices, *_notices(slices, skipped)),
        groups=groups,
        group_kind=next((each.group_kind for each in grouped if each.groups == groups), None),
        effective_rows=max(rows) if by is None else sum(rows),
        assumption=_assumption(slices),
    )


def _where(labels: Sequence[str]) -> str:
    return listing([f'"{label}"' for label in labels], most=3)


def _notices(slices: Sequence[Slice], skipped: Sequence[SkippedSlice]) -> list[str]:
    """One that holds for all slices stays as it is."""
    times = Counter(notice for each in slices for notice in set(each.notices))
    general = [notice for notice in slices[0].notices if times[notice] == len(slices)]
    own = [(each.label, notice) for each in slices for notice in each.notices if notice not in general]
    return [
        *_merged("Skipped", [(each.label, each.reason) for each in skipped]),
        *general,
        *_merged("In", own),
    ]


def _merged(opening: str, said: Sequence[tuple[str, str]]) -> list[str]:
    """Of labels with their notices: one example of each kind of notice, and where else it holds."""
    kinds = defaultdict(list)
    for label, notice in said:
        kinds[_PARTICULARS.sub("", notice)].append((label, notice))
    notices = []
    for alike in kinds.values():
        example = alike[0][1]
        same = [label for label, notice in alike if notice == example]
        others = list(dict.fromkeys(label for label, notice in alike if notice != example))
        likewise = f" Likewise {_where(others)}." if others else ""
        notices.append(f"{opening} {_where(same)}: {example}{likewise}")
    if len(notices) <= _MOST_NOTICES + 1:
        return notices
    more = len(notices) - _MOST_NOTICES
    return [*notices[:_MOST_NOTICES], f"Single slices have {more:,} more notices, which the JSON form holds."]


def _assumption(slices: Sequence[Slice]) -> str:
    if len({each.assumption for each in slices}) == 1:
        return slices[0].assumption
    labels = defaultdict(list)
    for each in slices:
        labels[each.groups].append(each.label)
    sentences = [
        f'Rows belong together by "{groups}" in {"every slice" if len(own) == len(slices) else _where(own)}.'
        for groups, own in labels.items()
        if groups
    ]
    if copied := [each.label for each in slices if each.group_kind and not each.groups]:
        sentences.append(f"Many rows are copies of others in {_where(copied)}.")
    if len(labels.get(None, ())) > len(copied):
        sentences.append(f"{'Elsewhere they' if sentences else 'Rows'} are taken as independent.")
    return " ".join([*sentences, "Each slice's own result says more."])
