"""What a selection says."""

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.summaries.ranking import describe_target
from infosift.present.wording import information
from infosift.results.selection import Selection

_SELECTED = (
    Field("selected", lambda pick: pick.name),
    Field("added", lambda pick: information(pick.added), True, lambda pick: pick.added),
    Field("alone", lambda pick: information(pick.alone), True),
    Field("score", lambda pick: information(pick.score), True),
    Field("notes", lambda pick: "; ".join(pick.notes)),
)
_DROPPED = (Field("left out", lambda column: column.name), Field("reason", lambda column: column.reason))
_SELECTED_LISTED, _DROPPED_LISTED = 100, 12


def summarize(result: Selection) -> Summary:
    total = counted(len(result.selected) + len(result.dropped), "column")
    kept = f"Keep {len(result.selected):,} of {total}: {listing(result.names, 8)}"
    key = (
        f"added: the least that it adds to any one earlier pick, in {result.unit}. alone: its information "
        f"about the target by itself. score: the {result.criterion} criterion when it was picked."
    )
    return Summary(
        describe_target(result),
        kept if result.selected else f"Keep none of {total}",
        "good" if result.selected else "wary",
        [
            ResultTable(_SELECTED, result.selected, brief=result.selected[:_SELECTED_LISTED]),
            ResultTable(_DROPPED, result.dropped, brief=result.dropped[:_DROPPED_LISTED]),
        ],
        remarks=[f"Stopped: {result.stop_reason}"],
        key=key if result.selected else "",
    )
