"""What an explanation says, for a reader who knows no information theory."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from infosift.phrases import amounts, counted, listing, percentages
from infosift.present.summaries import Field, ResultTable, Section, Summary, Tone
from infosift.present.wording import information, number, p_value
from infosift.results.explanation import (
    ExplainedColumn,
    ExplainedPair,
    Explanation,
    Segment,
    brief,
    telling_class,
)
from infosift.results.ranking import FEW_ROWS, IN_ORDER, LEAK

_MOST_NAMED = 12
_WIDEST_HEADING = 32
_MOST_CLASSES = 6
"""That get a column of their own in a table."""


def summarize(result: Explanation) -> Summary:
    answer, tone = _answer(result)
    return Summary(
        _subject(result),
        answer,
        tone,
        tables=[],
        question=_question(result),
        warnings=[warning for column in result.columns for warning in _warnings(result, column)],
        sections=[_column(result, place, column) for place, column in enumerate(result.columns, 1)],
        closing=[_pair(result, pair) for pair in result.pairs],
        remarks=_remarks(result),
        key=_key(result) if result.columns or result.pairs else "",
        appendix=[_scores(result), _terms(result)],
        template="explanation.html",
    )


def outcome(result: Explanation) -> str:
    """What a segment's figure is."""
    if result.measure == "rate":
        return f"{result.target} = {result.positive}"
    return f"average {result.target}" if result.measure == "mean" else f"share of each {result.target}"


def subject_of(column: ExplainedColumn) -> str:
    return f"{column.name}, by {column.date_part}" if column.date_part else column.name


def worded(result: Explanation, values: Sequence[float | None]) -> list[str]:
    """Rates, shares or means that stand side by side."""
    known = [value for value in values if value is not None]
    texts = iter(amounts(known) if result.measure == "mean" else percentages(known))
    return ["" if value is None else next(texts) for value in values]


def common_classes(result: Explanation, most: int) -> list[str]:
    """In their own order."""
    shares = result.shares or {}
    commonest = sorted(shares, key=lambda name: -shares[name])[:most]
    return [name for name in shares if name in commonest]


def _question(result: Explanation) -> str:
    if result.measure == "rate":
        return f'When is {result.target} "{result.positive}"?'
    return (
        f"When is {result.target} high, and when low?"
        if result.measure == "mean"
        else f"What goes with each {result.target}?"
    )


def _subject(result: Explanation) -> str:
    rows = counted(result.rows, "row") + ", by weight" * (
        result.rows > (result.effective_rows or result.rows)
    )
    if result.base_rate is not None:
        other = [name for name in result.classes if name != str(result.positive)]
        rest = f'"{other[0]}"' if len(other) == 1 else "something else"
        (rate,) = percentages([result.base_rate])
        return f'{result.target} is "{result.positive}" in {rate} of {rows}, and {rest} in the rest.'
    if result.shares is None:
        return f"{result.target} averages {worded(result, [result.mean])[0]} over {rows}."
    named = common_classes(result, _MOST_NAMED)
    parts = [f'"{name}" in {percentages([result.shares[name]])[0]}' for name in named]
    others = [f"one of {len(result.shares) - len(named)} more in the rest"] * (
        len(named) < len(result.shares)
    )
    return f"Of {rows}, {result.target} is {listing(parts + others, _MOST_NAMED)}."


def _answer(result: Explanation) -> tuple[str, Tone]:
    telling = [each for each in result.columns if each.significant and FEW_ROWS not in each.notes]
    if not telling and result.pairs:
        one, other = result.pairs[0].columns
        return f"No column tells about {result.target} on its own, but {one} and {other} do together", "good"
    if not telling:
        return f"No column tells more about {result.target} than chance would", "wary"
    first, following = telling[0], list(map(subject_of, telling[1:3]))
    is_leak = _is_leak(first)
    answer = f"{subject_of(first)}{',' * bool(first.date_part)} tells most about {result.target}"
    answer += " (but may give it away)" * is_leak + f", then {listing(following)}" * bool(following)
    if result.pairs and result.pairs[0].strength > first.strength:
        answer += ". Together, {} and {} tell even more".format(*result.pairs[0].columns)
    return answer, "wary" if is_leak else "good"


def _is_leak(column: ExplainedColumn) -> bool:
    return any(note.startswith(LEAK) for note in column.notes)


def _warnings(result: Explanation, column: ExplainedColumn) -> list[str]:
    name, target = f'"{column.name}"', f'"{result.target}"'
    if IN_ORDER in column.notes:
        return [f"Likely leak: {name} only numbers the rows, which are sorted by {target}. Leave it out."]
    if _is_leak(column):
        return [
            f"Likely leak: {name} all but gives {target} away. If it is recorded afterwards, or computed "
            "from it, it explains nothing, and should be left out."
        ]
    return []


def _remarks(result: Explanation) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in result.unexplained.items():
        by_reason[reason].append(f'"{name}"')
    remarks = [
        f"Left out, {reason}: {listing(names, _MOST_NAMED)}."
        for reason, names in sorted(by_reason.items(), reverse=True)
    ]
    if result.shares and all(name.removeprefix("-").replace(".", "", 1).isdigit() for name in result.shares):
        remarks.append(
            f'The values of "{result.target}" were taken as classes. For averages, name it in numeric=.'
        )
    return remarks


def _key(result: Explanation) -> str:
    key = f"Strength: how much of the uncertainty about {result.target} a column removes on its own."
    key += " Columns overlap, so strengths do not add up, and a link need not be a cause."
    if result.measure != "shares":
        key += " Likely range: a 95% interval."
    return key


def _column(result: Explanation, place: int, column: ExplainedColumn) -> Section:
    strength = column.strength if column.significant else 0
    notes = [note for note in column.notes if note != f"by {column.date_part}"]
    aside = f"strength {percentages([strength])[0]}" if column.significant else "could be chance"
    table = _segments(result, subject_of(column), column.segments if len(column.segments) > 1 else ())
    return Section(
        f"{place}. {subject_of(column)}", "; ".join([aside, *notes]), column.sentence, table, strength
    )


def _segments(result: Explanation, heading: str, segments: Sequence[Segment]) -> ResultTable:
    fields = [
        Field(heading, lambda at: brief(segments[at].label, segments[at].values, _MOST_NAMED)),
        Field("rows", lambda at: f"{segments[at].rows:,}", True),
    ]
    if result.shares is not None:
        named = common_classes(result, _MOST_CLASSES)
        fields += [
            Field(name, partial(_share, segments, name), len(name) <= 9, narrowest=9) for name in named
        ]
        return ResultTable(fields, range(len(segments)))
    figures = worded(result, [each.figure().value for each in segments])
    ranges = [_range(result, segment, segments) for segment in segments]
    fields += [
        Field(
            outcome(result) if len(outcome(result)) <= _WIDEST_HEADING else result.measure,
            figures.__getitem__,
            True,
        ),
        Field("likely range", ranges.__getitem__, True),
    ]
    return ResultTable(fields, range(len(segments)))


def _share(segments: Sequence[Segment], name: str, at: int) -> str:
    return percentages([(segments[at].shares or {})[name]])[0]


def _range(result: Explanation, segment: Any, segments: Sequence[Segment]) -> str:
    """In the digits of the column's figures."""
    if segment.low is None:
        return ""
    low, high, *_ = worded(result, [segment.low, segment.high, *(each.figure().value for each in segments)])
    return f"{low} to {high}"


def cell_figures(result: Explanation, pair: ExplainedPair) -> tuple[str, float, list[list[float | None]]]:
    """What the cells show, its value in all rows, and in each cell."""
    if result.shares is None:
        name, what, overall = None, outcome(result), result.base_rate or result.mean or 0.0
    else:
        name = telling_class([cell for row in pair.cells for cell in row if cell], result.shares)
        what, overall = f"{result.target} = {name}", result.shares[name]
    return what, overall, [[cell.figure(name).value if cell else None for cell in row] for row in pair.cells]


def cell_texts(result: Explanation, pair: ExplainedPair) -> list[list[tuple[str, str]]]:
    """Each cell's figure, and its rows."""
    texts = iter(worded(result, [value for row in cell_figures(result, pair)[2] for value in row]))
    return [[(next(texts), counted(cell.rows if cell else 0, "row")) for cell in row] for row in pair.cells]


def _pair(result: Explanation, pair: ExplainedPair) -> Section:
    (one, other), texts = pair.columns, cell_texts(result, pair)

    def field(place: int, label: str) -> Field:
        return Field(
            f"{other}: {label}", lambda at: " in ".join(filter(None, texts[at][place])), narrowest=10
        )

    fields = [Field(one, pair.labels[0].__getitem__), *map(field, count(), pair.labels[1])]
    aside = f"strength {percentages([pair.strength])[0]}; cells show {cell_figures(result, pair)[0]}"
    table = ResultTable(fields, range(len(pair.cells)))
    return Section(f"{one} and {other} together", aside, pair.sentence, table, pair.strength)


def _scores(result: Explanation) -> ResultTable:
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


def _terms(result: Explanation) -> ResultTable:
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
