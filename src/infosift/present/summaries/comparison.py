"""What a comparison says."""

from collections import Counter

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.wording import information, p_value
from infosift.results.comparison import ComparedColumn, Comparison, Relation

_NAMED = 5


_COLUMNS = (
    Field("column", lambda column: column.name),
    Field("changed", lambda column: "yes" if column.changed else "-" if column.js is None else "no"),
    Field(
        "JS", lambda column: information(column.js), True, lambda column: (column.js or 0) * column.changed
    ),
    Field("KL", lambda column: information(column.kl), True),
    Field("PSI", lambda column: information(column.psi), True),
    Field("p", lambda column: p_value(column.p_adjusted), True),
)
_MOVES = (
    Field("column", lambda column: column.name),
    Field("what moved, as shares of the rows", lambda column: "; ".join(map(str, column.moved))),
)
_RELATIONS = (
    Field("relation of", lambda pair: pair.columns[0]),
    Field("to", lambda pair: pair.columns[1]),
    Field("changed", lambda pair: pair.how or "no"),
    Field("MI before", lambda pair: information(pair.reference), True),
    Field("MI now", lambda pair: information(pair.current), True),
    Field("p", lambda pair: p_value(pair.p_adjusted), True),
)
_FORMATS = (
    Field("column", lambda difference: difference.name),
    Field("difference of format, not of distribution", lambda difference: difference.difference, advice=True),
)


def summarize(result: Comparison) -> Summary:
    listed_apart = {(each.name, each.difference) for each in result.format_differences}
    uncounted = (
        {column.name for column in result.listing[: result.changed_count] if column.js is None}
        if listed_apart
        else set()
    )
    formats = [each for each in result.format_differences if each.name not in uncounted]
    answer = _answer(result) + f". {counted(len(formats), 'difference')} of format" * bool(formats)

    def notes(column: ComparedColumn) -> str:
        return "; ".join(
            note
            for note in column.notes
            if column.name in uncounted or (column.name, note) not in listed_apart
        )

    fields = (*_COLUMNS, Field("notes", notes, advice=True))
    return Summary(
        f"{counted(result.current_rows, 'current row')} against {result.reference_rows:,} in the reference",
        answer,
        "bad" if result.changed else "good" if result.passed and not formats else "wary",
        [
            ResultTable(fields, result.listing, faint=lambda column: result.changed and not column.changed),
            _moves(result, len(uncounted)),
            ResultTable(_RELATIONS, _relations_shown(result), faint=lambda pair: not pair.changed),
            ResultTable(_FORMATS, formats),
        ],
        key=_key(result),
    )


def _moves(result: Comparison, uncounted: int) -> ResultTable:
    """The columns that vanished or have another type come first, and have none."""
    if uncounted:
        return ResultTable(_MOVES, result.listing[uncounted : result.changed_count])
    return ResultTable(_MOVES, result.listing, length=result.changed_count)


def _key(result: Comparison) -> str:
    rare = ", unless it is of rare or far values" * result.exempts_rare
    relations = "MI: mutual information. " * bool(result.changed_relation_count or result.target)
    return (
        f"A change needs p below {result.alpha:g} and JS of at least {result.min_effect:.3g} {result.unit}"
        f"{rare}. KL: of current from reference. PSI: population stability index. {relations}"
        f"p: adjusted for the number of {'tests' if result.tests_relations else 'columns'}."
    )


def doubt(result: Comparison) -> str:
    """Why a comparison in which nothing changed has not passed."""
    if result.undated:
        return "these rows have no date"
    if not result.compared_count:
        return "no column could be compared"
    if not result.enough_rows:
        needed = f"it takes {result.rows_needed:,}" if result.rows_needed else "the reference is too short"
        return f"too few rows to tell ({needed})"
    return f"too few independent rows to tell for {listing(result.undecided, _NAMED)}" * bool(
        result.undecided
    )


def _answer(result: Comparison) -> str:
    changed, compared = result.changed_count, counted(result.compared_count, "column")
    if not result.changed:
        return f"No change in {compared}" if result.passed else f"Not passed: {doubt(result)}"
    parts = []
    if changed:
        names = [column.name for column in result.listing[: min(changed, _NAMED + 1)]]
        more = [""] * (changed - len(names))  # only counted
        parts.append(f"{changed:,} of {compared}: {listing(names + more, _NAMED)}")
    if relations := result.changed_relations():
        parts.append(_about(relations))
    return f"Changed: {'; '.join(parts)}"


def _about(relations: list[Relation]) -> str:
    """A column that is in most of them is the likely cause."""
    if len(relations) == 1:
        return "the relation of {} to {}".format(*relations[0].columns)
    ((name, times),) = Counter(name for each in relations for name in each.columns).most_common(1)
    share = "all" if times == len(relations) else f"{times:,}"
    return f"{len(relations):,} relations" + f", {share} of them of {name}" * (
        times > max(len(relations) / 2, 1)
    )


def _relations_shown(result: Comparison) -> list[Relation]:
    """The changed ones, and the target's few that came nearest."""
    if result.target is None:
        return result.changed_relations()
    return [
        each
        for place, each in enumerate(result.relations)
        if each.changed or (place < _NAMED and result.target in each.columns)
    ]
