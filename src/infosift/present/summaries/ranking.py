"""What a ranking says."""

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary, Tone
from infosift.present.wording import information, interval, p_value, percent
from infosift.results.ranking import ALPHA, FEW_ROWS, RankedColumn, Ranking, TargetResult

_FIELDS = (
    Field("column", lambda column: column.name),
    Field("kind", lambda column: column.kind, spare=True),
    Field("score", lambda column: information(column.score), True, lambda column: column.score),
    Field("95% interval", lambda column: interval(column.low, column.high), True),
    Field("share", lambda column: percent(column.share), True),
    Field("gain", lambda column: information(column.gain), True, spare=True),
    Field("chance", lambda column: information(column.chance), True),
    Field("p", lambda column: p_value(column.p_adjusted), True),
    Field("notes", lambda column: "; ".join(column.notes)),
)


def summarize(result: Ranking) -> Summary:
    answer, tone = _answer(result)
    table = ResultTable(_FIELDS, result.columns, faint=lambda column: not stands_out(column))
    subject = describe_target(result) + (f", given {listing(result.given)}" if result.given else "")
    return Summary(subject, answer, tone, [table], key=_key(result))


def describe_target(result: TargetResult) -> str:
    levels = result.target_levels
    kind = f"{levels:,} classes" if result.target_kind == "class" else f"numeric, in {levels:,} bins"
    entropy = f"entropy {result.target_entropy:.3f} {result.unit}"
    return f"{result.target}: {kind}, {counted(result.rows, 'row')}, {entropy}"


def stands_out(column: RankedColumn) -> bool:
    return column.score > 0 and (column.p_adjusted is None or column.p_adjusted < ALPHA)


def _answer(result: Ranking) -> tuple[str, Tone]:
    if result.columns[0].score <= 0:
        return "No column scores above 0", "wary"
    solid = [column for column in result.columns if column.score > 0 and FEW_ROWS not in column.notes]
    if not solid:
        return "No column tells more than a row or two could", "wary"
    first, total, standing = solid[0], len(result.columns), sum(map(stands_out, solid))
    by_part = f" by {first.date_part}" if first.date_part else ""
    best = f"Best: {first.name}{by_part}, {information(first.score)} {result.unit}"
    if not standing:
        return f"{best}, but no column is clearly above chance", "wary"
    doubts = [note for note in first.notes if note != f"by {first.date_part}"]
    doubts = doubts or ([] if stands_out(first) else ["could be chance"])
    best += f" ({'; '.join(doubts)})" if doubts else ""
    tone: Tone = "wary" if doubts else "good"
    if first.p_adjusted is None:
        return best, tone
    verb = "is" if standing == 1 else "are"
    return f"{best}. {standing:,} of {counted(total, 'column')} {verb} clearly above chance", tone


def _key(result: Ranking) -> str:
    score = "gain less chance" if result.method == "auto" else f"by the {result.method} method"
    score = f"what a column adds to those given, {score}" if result.given else score
    key = f"score: {score}, in {result.unit}. share: of the target's entropy."
    if any(column.p_adjusted is not None for column in result.columns):
        key += f" gain: the textbook value. chance: {_meaning_of_chance(result)}."
        key += " p: adjusted for the number of columns."
    return key


def _meaning_of_chance(result: Ranking) -> str:
    """Without weights, a column that the groups do not concern keeps the chance level of shuffling."""
    among = " among like rows" if result.given else ""
    kind = result.group_kind or "sample"
    unrepeated = f"the part of it that does not repeat from {kind} to {kind}"
    if result.effective_rows is not None and result.effective_rows < result.rows:
        return f"{unrepeated} under the weights"
    if result.group_kind:
        return f"{unrepeated}, or that shuffling{among} would give"
    return f"its mean with the target shuffled{among}"
