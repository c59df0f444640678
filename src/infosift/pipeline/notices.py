"""What a column's values suggest that the user should check, whatever file or frame they came from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from infosift.phrases import counted
from infosift.sources.names import listed
from infosift.table.likeness import may_have_likes, skeleton
from infosift.table.missing_codes import MissingCode

LABELS_COMPARED = 200
_MOST_NAMED = 4
_CASE = "labels that differ only in letter case"
_ALIKE = "labels that look alike"
_REMEDIES = {_CASE: "To merge them, pass fold_case=True.", _ALIKE: "If they are one label, spell it one way."}


def missing_code_notices(codes: Iterable[MissingCode], names: Sequence[str]) -> list[str]:
    notices = []
    for code in codes:
        own = [names[column] for column in code.columns]
        where = listed(own) if len(own) == 1 else f"{len(own):,} columns ({listed(own, most=3)})"
        notices.append(
            f"{code.value:.10g} looks like a code for a missing value, but was read as a number. It fills "
            f"{counted(code.cells, 'cell')} of {where}. "
            f"If it means missing, pass missing_values={code.value:.10g}."
        )
    return notices


def like_label_notices(labels: Mapping[str, list[str]]) -> list[str]:
    examples: dict[str, dict[str, list[str]]] = {topic: {} for topic in _REMEDIES}
    for name, own in labels.items():
        for twins in _twins(own[:LABELS_COMPARED]):
            examples[_CASE if len(set(map(str.lower, twins))) == 1 else _ALIKE].setdefault(name, twins)
    notices = []
    for topic, found in examples.items():
        names = list(found)
        named = names if len(names) <= _MOST_NAMED else names[: _MOST_NAMED - 1]
        notices += [
            f'"{name}" has {topic}, such as {listed(found[name])}, and they were kept apart. '
            + _REMEDIES[topic]
            for name in named
        ]
        if rest := names[len(named) :]:
            notices.append(f"There are also {topic} in {listed(rest)}.")
    return notices


def _twins(labels: list[str]) -> list[list[str]]:
    """The groups of like labels, in an order that does not depend on that of the rows."""
    if not (candidates := may_have_likes(labels)):
        return []
    groups = defaultdict(list)
    for label in candidates:
        groups[skeleton(label)].append(label)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)
