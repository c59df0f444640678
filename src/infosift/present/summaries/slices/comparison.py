"""Which slices changed, and for each column the first in which it did."""

from collections import defaultdict
from typing import Any, NamedTuple

from infosift.phrases import counted, listing
from infosift.present.summaries import FEW_ROWS, Field, ResultTable, Summary, Tone
from infosift.present.summaries.comparison import doubt
from infosift.present.summaries.slices import described, label_field, noun
from infosift.present.wording import information
from infosift.results.comparison import Relation
from infosift.results.slices import Slice, Slices

_NAMED = 4


class _History(NamedTuple):
    """Of a column, or of a relation between two."""

    name: str
    changes: list[tuple[str, Any]]
    """The label of each slice in which it changed, with what that slice says of it."""


def summarize(result: Slices) -> Summary:
    columns, relations = _histories(result)
    first, (answer, tone) = result.slices[0], _answer(result, columns + relations)
    each_slice = (
        label_field(result),
        Field("rows", lambda each: f"{each.current_rows:,}", True),
        Field(
            "verdict", lambda each: "changed" if each.changed else "passed" if each.passed else "cannot tell"
        ),
        Field(
            "what changed",
            lambda each: listing([name for name, _ in _changes(each)], _NAMED) or doubt(each.result),
        ),
    )
    when = (
        Field("first changed", lambda history: history.changes[0][0]),
        Field(f"{noun(result)}s", lambda history: f"{len(history.changes):,}", True),
    )
    by_column = (
        Field("column", lambda history: history.name),
        *when,
        Field("largest JS", lambda history: information(_largest(history) or None), True, _largest),
        Field("what moved at first", _first_move, advice=True),
    )
    by_relation = (
        Field("relation", lambda history: history.name),
        *when,
        Field("at first it was", lambda history: history.changes[0][1].how),
    )
    rows = counted(sum(each.current_rows for each in result.slices), "current row")
    return Summary(
        f"{rows} in {described(result)}, against {first.reference_rows:,} in the reference",
        answer,
        tone,
        [
            ResultTable(
                each_slice, result.slices, lambda each: each.passed and not result.passed, _brief(result)
            ),
            ResultTable(by_column, columns),
            ResultTable(by_relation, relations),
        ],
        key=f"All {noun(result)}s share one rate of false alarms. "
        f"JS: the Jensen-Shannon divergence, in {result.unit}.",
    )


def pair_name(relation: Relation) -> str:
    return " with ".join(relation.columns)


def _changes(each: Slice) -> list[tuple[str, Any]]:
    """Each changed column or relation, with its name."""
    columns = [(column.name, column) for column in each.columns if column.changed]
    return columns + [(pair_name(pair), pair) for pair in each.changed_relations()]


def _histories(result: Slices) -> tuple[list[_History], list[_History]]:
    """Of the columns and of the relations, in the order in which they first changed."""
    columns: dict[str, list] = defaultdict(list)
    relations: dict[str, list] = defaultdict(list)
    for each in result.slices:
        for name, change in _changes(each):
            (relations if isinstance(change, Relation) else columns)[name].append((each.label, change))
    return [_History(*item) for item in columns.items()], [_History(*item) for item in relations.items()]


def _largest(history: _History) -> float:
    return max(column.js or 0 for _, column in history.changes)


def _first_move(history: _History) -> str:
    column = history.changes[0][1]
    return "".join(map(str, column.moved[:1])) or "; ".join(column.notes)


def _brief(result: Slices) -> list[Slice] | None:
    """Of many, the latest that did not pass."""
    if len(result) <= FEW_ROWS:
        return None
    return ([each for each in result.slices if not each.passed] or list(result.slices))[-FEW_ROWS:]


def _answer(result: Slices, histories: list[_History]) -> tuple[str, Tone]:
    every_slice = counted(len(result) + len(result.skipped), noun(result))
    if changed := [each.label for each in result.slices if each.changed]:
        names = listing([history.name for history in histories], _NAMED)
        return f"Changed in {len(changed):,} of {every_slice}, first in {changed[0]}: {names}", "bad"
    unsure = [each.label for each in result.slices if not each.passed]
    unsure += [each.label for each in result.skipped]
    if unsure:
        return f"No change found, but not passed: cannot tell for {listing(unsure, _NAMED)}", "wary"
    return f"No change in {every_slice}", "good"
