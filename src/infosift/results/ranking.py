"""The result of `rank`."""

from dataclasses import dataclass
from typing import Any

from infosift.results.deferred import DeferredField
from infosift.results.pickling import record
from infosift.results.result import Result

ALPHA = 0.05
"""A column with a smaller adjusted p-value is significant."""

FEW_ROWS = "rests on a row or two"
"""The note on a column that is never the headline."""
LEAK = "likely leak"
IN_ORDER = f"{LEAK}: the rows are in the target's order"


@record
@dataclass(frozen=True)
class RankedColumn:
    """What a method does not define is None."""

    name: str
    kind: str
    bins: int | None
    """The levels or bins that the column was scored at, a missing level included."""
    gain: float
    """The plug-in mutual information with the target."""
    chance: float | None
    """The mean gain over all shufflings of the target. Under groups or weights, what does not repeat."""
    score: float
    share: float | None
    """The score as a fraction of the target's entropy."""
    p_value: float | None
    p_adjusted: float | None
    """Holm's, across the columns."""
    notes: tuple[str, ...]
    low: float | None = None
    high: float | None = None
    """A 95% interval for the information that the score estimates."""
    date_part: str | None = None
    """"weekday", "month" or "hour", for a date that tells more by that than in order of time."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TargetResult(Result):
    """A result about how columns bear on one target."""

    rows: int
    target: str
    target_kind: str
    """"class" or "numeric"."""
    target_levels: int
    """The classes, or the bins of a numeric target."""
    target_entropy: float
    method: str

    def content(self) -> dict[str, Any]:
        keys = ("rows", "target", "target_kind", "target_levels", "target_entropy", "method")
        return {key: getattr(self, key) for key in keys}


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ranking(TargetResult):
    columns: DeferredField[tuple[RankedColumn, ...]] = DeferredField()
    """Best first."""
    given: tuple[str, ...] = ()
    """The columns that each score is in addition to."""

    def content(self) -> dict[str, Any]:
        return {**super().content(), "given": self.given, "columns": self.columns}

    def records(self) -> list[dict[str, Any]]:
        return [{**vars(column), "notes": "; ".join(column.notes)} for column in self.columns]
