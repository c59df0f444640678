"""What a comparison says."""

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.wording import information, p_value, percent
from infosift.results.comparison import ComparedColumn, Comparison

_NAMED = 5


def _moved(column: ComparedColumn) -> str:
    moves = (
        f"{level.label}: {percent(level.reference)} -> {percent(level.current)}" for level in column.moved
    )
    return "; ".join(moves)


_COLUMNS = (
    Field("column", lambda column: column.name),
    Field("changed", lambda column: "yes" if column.changed else "-" if column.js is None else "no"),
    Field(
        "JS", lambda column: information(column.js), True, lambda column: column.js if column.changed else 0
    ),
    Field("KL", lambda column: information(column.kl), True),
    Field("PSI", lambda column: information(column.psi), True),
    Field("p", lambda column: p_value(column.p_adjusted), True),
)
_MOVES = (Field("column", lambda column: column.name), Field("what moved, as shares of the rows", _moved))
_FORMATS = (
    Field("column", lambda difference: difference.name),
    Field("difference of format, not of distribution", lambda difference: difference.difference, advice=True),
)


def summarize(result: Comparison) -> Summary:
    changed, count = result.changed_count, result.compared_count
    compared = counted(count, "column")
    answer = f"No change in {compared}" if count else "No column could be compared"
    if changed:
        names = [column.name for column in result.listing[: min(changed, _NAMED + 1)]]
        more = [""] * (changed - len(names))  # only counted
        answer = f"Changed: {changed:,} of {compared}: {listing(names + more, _NAMED)}"
    if result.format_differences:
        answer += f". {counted(len(result.format_differences), 'difference')} of format"
    listed_apart = {(each.name, each.difference) for each in result.format_differences}

    def notes(column: ComparedColumn) -> str:
        return "; ".join(note for note in column.notes if (column.name, note) not in listed_apart)

    fields = (*_COLUMNS, Field("notes", notes, advice=True))
    return Summary(
        f"{counted(result.current_rows, 'current row')} against {result.reference_rows:,} in the reference",
        answer,
        "bad" if changed else "wary" if result.format_differences or not count else "good",
        [
            ResultTable(fields, result.listing, faint=lambda column: result.changed and not column.changed),
            ResultTable(_MOVES, result.listing, length=changed),
            ResultTable(_FORMATS, result.format_differences),
        ],
        key=f"A change needs p below {result.alpha:g} and JS of at least {result.min_effect:.3g} "
        f"{result.unit}. KL: of current from reference. PSI: population stability index. "
        "p: adjusted for the number of columns.",
    )
