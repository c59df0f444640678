"""What a selection says."""

from infosift.criteria import MODEL
from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.summaries.ranking import describe_target
from infosift.present.wording import information
from infosift.results.selection import Selection

_TOTAL = Field("total", lambda pick: information(pick.total), True)
_SCORE = Field("score", lambda pick: information(pick.score), True)
_DROPPED = (Field("left out", lambda column: column.name), Field("reason", lambda column: column.reason))
_SELECTED_LISTED, _DROPPED_LISTED = 100, 12


def summarize(result: Selection) -> Summary:
    total = counted(len(result.selected) + len(result.dropped), "column")
    kept = f"Keep {len(result.selected):,} of {total}: {listing(result.names, 8)}"
    remarks = [f"Stopped: {result.stop_reason}"]
    if result.total:
        remarks.insert(0, _together(result, result.total))
    return Summary(
        describe_target(result),
        kept if result.selected else f"Keep none of {total}",
        "good" if result.selected else "wary",
        [
            ResultTable(_fields(result), result.selected, brief=result.selected[:_SELECTED_LISTED]),
            ResultTable(_DROPPED, result.dropped, brief=result.dropped[:_DROPPED_LISTED]),
        ],
        remarks=remarks,
        key=_key(result) if result.selected else "",
    )


def _together(result: Selection, total: float) -> str:
    """The entropy of a number is only that of its bins, so a share of it would say little."""
    share = f", {total / result.target_entropy:.0%} of its entropy" if result.target_kind == "class" else ""
    return f"Together: {information(total)} {result.unit} about the target on held-out rows{share}."


def _fields(result: Selection) -> tuple[Field, ...]:
    return (
        Field("selected", lambda pick: pick.name),
        Field("added", lambda pick: information(pick.added), True, lambda pick: pick.added),
        *([] if result.total is None else [_TOTAL]),
        Field("alone", lambda pick: information(pick.alone), True),
        *([] if result.criterion == MODEL else [_SCORE]),
        Field("notes", lambda pick: "; ".join(pick.notes)),
    )


def _key(result: Selection) -> str:
    added = f"added: what it adds to all earlier picks, less luck, in {result.unit}. total: their sum so far."
    if result.total is None:
        added = f"added: the least that it adds to any one earlier pick, in {result.unit}."
    score = (
        "" if result.criterion == MODEL else f" score: the {result.criterion} criterion when it was picked."
    )
    return f"{added} alone: its information about the target by itself.{score}"
