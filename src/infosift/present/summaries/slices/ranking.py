"""Each column's score in each slice, and each slice's best columns."""

from typing import NamedTuple

import numpy as np

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.summaries.ranking import stands_out
from infosift.present.summaries.slices import described, label_field, noun
from infosift.present.wording import information, printable, width
from infosift.results.slices import Slice, Slices

_ROOM_FOR_SLICES = 64
"""Characters. Beyond that, only each column's lowest and highest slices are shown."""
_LEADERS = 3


class ColumnScores(NamedTuple):
    name: str
    mean: float
    """Each slice weighs as its rows do."""
    scores: np.ndarray
    clear: np.ndarray
    """For each slice, whether the score is clearly above chance."""


def by_column(result: Slices) -> list[ColumnScores]:
    """Best first."""
    in_slices = [{column.name: column for column in each.columns} for each in result.slices]
    rows, found = [each.effective_rows for each in result.slices], []
    for name in in_slices[0]:
        scores = np.array([own[name].score for own in in_slices])
        clear = np.array([stands_out(own[name]) for own in in_slices])
        found.append(ColumnScores(name, float(np.average(scores, weights=rows)), scores, clear))
    return sorted(found, key=lambda column: -column.mean)


def summarize(result: Slices) -> Summary:
    columns, first = by_column(result), result.slices[0]
    fields = (
        Field("column", lambda column: column.name),
        Field("mean", lambda column: information(column.mean), True, lambda column: column.mean),
        *_slice_fields(result),
    )
    each_slice = (
        label_field(result),
        Field("rows", lambda each: f"{each.rows:,}", True),
        Field("entropy", lambda each: information(each.target_entropy), True),
        Field("best columns", _leaders),
    )
    rows = counted(sum(each.rows for each in result.slices), "row")
    best = next((column for column in columns if column.clear.any()), columns[0])
    answer = f"No column is clearly above chance in any {noun(result)}"
    if best.clear.any():
        answer = (
            f"Best on average: {best.name}, {information(best.mean)} {result.unit}, "
            f"clearly above chance in {best.clear.sum():,} of {counted(len(result), noun(result))}"
        )
    return Summary(
        f"{first.target}: {rows} in {described(result)}"
        + (f", given {listing(first.given)}" * bool(first.given)),
        answer,
        "good" if best.clear.all() and not result.skipped else "wary",
        [
            ResultTable(fields, columns, faint=lambda column: not column.clear.any()),
            ResultTable(each_slice, result.slices),
        ],
        key=f"Scores are in {result.unit}; those in brackets could be chance. mean: weighted by the rows. "
        "entropy: the target's.",
    )


def _slice_fields(result: Slices) -> list[Field]:
    labels = list(map(printable, result))

    def score(column: ColumnScores, place: int) -> str:
        text = information(column.scores[place])
        return text if column.clear[place] else f"({text})"

    def in_slice(place: int) -> Field:
        return Field(labels[place], lambda column: score(column, place), True)

    def located(column: ColumnScores, place: int) -> str:
        return f"{score(column, place)} in {labels[place]}"

    if sum(max(width(label), len("(0.0000)")) + 2 for label in labels) <= _ROOM_FOR_SLICES:
        return list(map(in_slice, range(len(labels))))
    return [
        Field("above chance in", lambda column: f"{column.clear.sum():,} of {len(labels):,}", True),
        Field("lowest", lambda column: located(column, column.scores.argmin())),
        Field("highest", lambda column: located(column, column.scores.argmax())),
    ]


def _leaders(each: Slice) -> str:
    leaders = [column for column in each.columns if stands_out(column)][:_LEADERS]
    described = (
        f"{column.name} {information(column.score)}" + (f" ({'; '.join(column.notes)})" * bool(column.notes))
        for column in leaders
    )
    return ", ".join(described) or "none above chance"
