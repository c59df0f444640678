"""What a profile says."""

from collections import defaultdict

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.wording import percent
from infosift.results.profile import COPY, KEY, MAYBE_KEY, Dependency, Profile, ProfiledColumn

_NAMED = 3
_VALUES_SHOWN = 3


def _commonest(column: ProfiledColumn) -> str:
    return ", ".join(f"{each.value} ({_share(each.share)})" for each in column.commonest[:_VALUES_SHOWN])


def _share(share: float) -> str:
    """Never rounded to none or all."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return percent(share) if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def _determined(each: Dependency) -> str:
    return each.determines + f" (but for {counted(each.exceptions, 'row')})" * bool(each.exceptions)


_COLUMNS = (
    Field("column", lambda column: column.name),
    Field("kind", lambda column: column.kind),
    Field("missing", lambda column: _share(column.missing) if column.missing else "", True),
    Field("distinct", lambda column: f"{column.distinct:,}", True),
    Field("entropy", lambda column: f"{column.entropy:.3f}", True, lambda column: column.entropy),
    Field("commonest", _commonest),
)
_NOTES = (Field("column", lambda column: column.name), Field("notes", lambda column: "; ".join(column.notes)))
_DEPENDENCIES = (
    Field("column", lambda own: own[0].column),
    Field("determines", lambda own: ", ".join(map(_determined, own))),
)


def summarize(result: Profile) -> Summary:
    by_column = defaultdict(list)
    for each in result.dependencies:
        by_column[each.column].append(each)
    kinds = [column.kind for column in result.columns]
    of_each_kind = ", ".join(f"{kinds.count(kind):,} {kind}" for kind in dict.fromkeys(kinds))
    return Summary(
        f"{counted(result.rows, 'row')}, {counted(len(kinds), 'column')}: {of_each_kind}",
        _answer(result),
        "good",
        [
            ResultTable(_COLUMNS, result.columns, faint=lambda column: column.entropy == 0),
            ResultTable(_NOTES, [column for column in result.columns if column.notes]),
            ResultTable(_DEPENDENCIES, list(by_column.values())),
        ],
        key=f"entropy: of the exact values, with missing as one more, in {result.unit}. "
        "commonest: IDs and rare values are never shown.",
    )


def noted(result: Profile, start: str) -> list[str]:
    """The names of the columns that have such a note."""
    return [column.name for column in result.columns if any(note.startswith(start) for note in column.notes)]


def _answer(result: Profile) -> str:
    keys, perhaps, copies = noted(result, KEY), noted(result, MAYBE_KEY), noted(result, COPY)
    gaps = sum(column.missing > 0 for column in result.columns)
    constants = sum(column.distinct <= 1 for column in result.columns)
    findings = (
        keys and f"{'Key' if len(keys) == 1 else 'Keys'}: {listing(keys, _NAMED)}",
        not keys and (f"Perhaps a key: {listing(perhaps, _NAMED)}" if perhaps else "No key"),
        copies and f"{'Copy' if len(copies) == 1 else 'Copies'}: {listing(copies, _NAMED)}",
        constants and counted(constants, "constant"),
        result.dependencies and counted(len(result.dependencies), "dependency", "dependencies"),
        f"{counted(gaps, 'column')} with missing values" if gaps else "No missing values",
    )
    return ". ".join(str(finding) for finding in findings if finding)
