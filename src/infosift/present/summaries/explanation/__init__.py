"""What an explanation says, for a reader who knows no information theory."""

from collections import defaultdict

from infosift.phrases import counted, listing, percentages
from infosift.present.summaries import Section, Summary, Tone
from infosift.present.summaries.explanation import tables
from infosift.present.summaries.explanation.figures import (
    cell_figures,
    common_classes,
    has_numbered_classes,
    subject_of,
    worded,
)
from infosift.results.explanation import UNREPEATED, ExplainedColumn, ExplainedPair, Explanation
from infosift.results.ranking import FEW_ROWS, IN_ORDER, LEAK

_MOST_NAMED = 12


def summarize(result: Explanation) -> Summary:
    answer, tone = _answer(result)
    return Summary(
        _subject(result),
        answer,
        tone,
        tables=[],
        question=_question(result),
        warnings=[warning for column in result.columns for warning in _warnings(result, column)]
        + _set_aside(result),
        sections=[_column(result, place, column) for place, column in enumerate(result.columns, 1)],
        closing=[_pair(result, pair) for pair in result.pairs],
        remarks=_remarks(result),
        key=_key(result) if result.columns or result.pairs else "",
        appendix=[tables.of_scores(result), tables.of_terms(result)],
        template="explanation.html",
    )


def _question(result: Explanation) -> str:
    if result.measure == "rate":
        return f'When is {result.target} "{result.positive}"?'
    if result.measure == "mean":
        return f"When is {result.target} high, and when low?"
    return f"What goes with each {result.target}?"


def _subject(result: Explanation) -> str:
    is_weighted = result.effective_rows is not None and result.effective_rows < result.rows
    rows = counted(result.rows, "row") + " (weighted)" * is_weighted
    if result.base_rate is not None:
        other = [name for name in result.classes if name != str(result.positive)]
        rest = f'"{other[0]}"' if len(other) == 1 else "something else"
        (rate,) = percentages([result.base_rate])
        return f'{result.target} is "{result.positive}" in {rate} of {rows}, and {rest} in the rest.'
    if result.shares is None:
        return f"{result.target} averages {worded(result, [result.mean])[0]} over {rows}."
    named = common_classes(result, _MOST_NAMED)
    parts = [f'"{name}" in {percentages([result.shares[name]])[0]}' for name in named]
    if others := len(result.shares) - len(named):
        parts.append(f"one of {others} more in the rest")
    return f"Of {rows}, {result.target} is {listing(parts, _MOST_NAMED)}."


def _answer(result: Explanation) -> tuple[str, Tone]:
    telling = [
        each
        for each in result.columns
        if each.significant and FEW_ROWS not in each.notes and not each.same_as
    ]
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
        f"Left out, {_reworded(result, reason)}: {listing(names, _MOST_NAMED)}."
        for reason, names in sorted(by_reason.items(), reverse=True)
    ]
    if has_numbered_classes(result):
        remarks.append(
            f'The values of "{result.target}" were taken as classes. For averages, name it in numeric=.'
        )
    return remarks


def _reworded(result: Explanation, reason: str) -> str:
    kind = {"stretch": "stretch of rows"}.get(str(result.group_kind), result.group_kind)
    return f"{reason} from one {kind} to the next" if reason == UNREPEATED else reason


def _set_aside(result: Explanation) -> list[str]:
    """Where much is left out so, what is shown may not be the strongest."""
    names = [f'"{name}"' for name, reason in result.unexplained.items() if reason == UNREPEATED]
    if 2 * len(names) < max(len(result.columns), 1):
        return []
    found = f"Set aside, {_reworded(result, UNREPEATED)}: {listing(names)}."
    return [f"{found} In these rows alone they may look stronger than any column below."]


def _key(result: Explanation) -> str:
    key = f"Strength: how much of the uncertainty about {result.target} a column removes on its own."
    key += " Columns overlap, so strengths do not add up, and a link need not be a cause."
    if result.measure != "shares":
        key += " Likely range: a 95% interval."
    return key


def _column(result: Explanation, place: int, column: ExplainedColumn) -> Section:
    strength = column.strength if column.significant else 0
    notes = [note for note in column.notes if note not in (f"by {column.date_part}", "mostly chance")]
    if column.same_as:
        notes.insert(0, f"much the same as {column.same_as}")
    aside = f"strength {percentages([strength])[0]}" if column.significant else "could be chance"
    table = tables.of_segments(
        result, subject_of(column), column.segments if len(column.segments) > 1 else ()
    )
    return Section(
        f"{place}. {subject_of(column)}", "; ".join([aside, *notes]), column.sentence, table, strength
    )


def _pair(result: Explanation, pair: ExplainedPair) -> Section:
    title = "{} and {} together".format(*pair.columns)
    aside = f"strength {percentages([pair.strength])[0]}; cells show {cell_figures(result, pair)[0]}"
    return Section(title, aside, pair.sentence, tables.of_cells(result, pair), pair.strength)
