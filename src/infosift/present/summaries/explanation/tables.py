"""An explanation's tables: plain ones for each column and pair, and technical ones for all."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from infosift.phrases import percentages
from infosift.present.summaries import Field, ResultTable
from infosift.present.summaries.explanation.figures import (
    cell_texts,
    common_classes,
    outcome,
    subject_of,
    worded,
)
from infosift.present.wording import information, number, p_value
from infosift.results.explanation import (
    ExplainedPair,
    Explanation,
    Segment,
    brief,
)

_MOST_LABELS, _MOST_CLASSES = 12, 5
_WIDEST_HEADING, _WIDEST_CLASS = 32, 9


def of_segments(result: Explanation, heading: str, segments: Sequence[Segment]) -> ResultTable:
    """Its items are places among the segments."""
    fields = [
        Field(heading, lambda at: brief(segments[at].label, segments[at].values, _MOST_LABELS)),
        Field("rows", lambda at: f"{segments[at].rows:,}", True),
        *(_shares if result.shares else _figures)(result, segments),
    ]
    return ResultTable(fields, range(len(segments)))


def _figures(result: Explanation, segments: Sequence[Segment]) -> list[Field]:
    heading = outcome(result) if len(outcome(result)) <= _WIDEST_HEADING else result.measure
    figures = worded(result, [each.figure().value for each in segments])
    return [
        Field(heading, figures.__getitem__, True),
        Field("likely range", lambda at: _range(result, segments[at], segments), True),
    ]


def _shares(result: Explanation, segments: Sequence[Segment]) -> list[Field]:
    def field(heading: str, names: list[str]) -> Field:
        shares = [min(sum((each.shares or {})[name] for name in names), 1) for each in segments]
        texts = percentages(np.round(shares, 12).tolist())
        return Field(heading, texts.__getitem__, len(heading) <= _WIDEST_CLASS, narrowest=_WIDEST_CLASS)

    named = common_classes(result, _MOST_CLASSES + (len(result.classes) == _MOST_CLASSES + 1))
    fields = [field(name, [name]) for name in named]
    if others := [name for name in result.classes if name not in named]:
        fields.append(field(f"{len(others)} others", others))
    return fields


def _range(result: Explanation, segment: Any, segments: Sequence[Segment]) -> str:
    """In the digits of the column's figures, unless its ends then look alike."""
    if segment.low is None:
        return ""
    low, high, *_ = worded(result, [segment.low, segment.high, *(each.figure().value for each in segments)])
    if low == high:
        low, high = worded(result, [segment.low, segment.high])
    return f"{low} to {high}"


def of_cells(result: Explanation, pair: ExplainedPair) -> ResultTable:
    (one, other), texts = pair.columns, cell_texts(result, pair)

    def field(place: int, label: str) -> Field:
        return Field(
            f"{other}: {label}", lambda at: " in ".join(filter(None, texts[at][place])), narrowest=10
        )

    fields = [Field(one, pair.labels[0].__getitem__), *map(field, count(), pair.labels[1])]
    return ResultTable(fields, range(len(pair.cells)))


def of_scores(result: Explanation) -> ResultTable:
    fields = [
        Field("column", subject_of),
        Field("kind", lambda column: column.kind),
        Field(f"score ({result.unit})", lambda column: information(column.score), True),
        Field("segments", lambda column: str(len(column.segments)), True),
        Field("their gain", lambda column: information(column.gain), True),
        Field("p", lambda column: p_value(column.p_adjusted), True),
        Field("notes", lambda column: "; ".join(column.notes)),
    ]
    return ResultTable(fields, result.columns, faint=lambda column: not column.significant)


def of_terms(result: Explanation) -> ResultTable:
    def exactly(value: Any) -> str:
        if not isinstance(value, float):
            return ""
        return number(value, 5) if result.measure == "mean" else f"{value:.4f}"

    items = [(subject_of(column), segment) for column in result.columns for segment in column.segments]
    items += [
        ("; ".join(pair.columns), cell) for pair in result.pairs for row in pair.cells for cell in row if cell
    ]
    fields = [
        Field("column", lambda item: item[0]),
        Field("segment", lambda item: item[1].label),
        Field("rows", lambda item: f"{item[1].rows:,}", True),
        Field(result.measure, lambda item: exactly(getattr(item[1], result.measure)), True),
        Field("low", lambda item: exactly(item[1].low), True),
        Field("high", lambda item: exactly(item[1].high), True),
        Field("weight of evidence", lambda item: f"{item[1].woe:+.3f}" if exactly(item[1].woe) else "", True),
        Field(f"contribution ({result.unit})", lambda item: information(item[1].contribution), True),
    ]
    return ResultTable(fields, items)
