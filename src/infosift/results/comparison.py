"""The result of `compare`."""

from dataclasses import dataclass
from typing import Any

from infosift.results.deferred import DeferredField
from infosift.results.pickling import record
from infosift.results.result import Result


@record
@dataclass(frozen=True)
class Level:
    """A label, a range of numbers or the missing level, with its share of each side's rows."""

    label: str
    reference: float
    current: float


@record
@dataclass(frozen=True)
class ComparedColumn:
    """The numbers are None for a column that was set aside; its notes say why."""

    name: str
    kind: str
    js: float | None
    kl: float | None
    """KL(current || reference)."""
    psi: float | None
    p_value: float | None
    p_adjusted: float | None
    changed: bool
    notes: tuple[str, ...] = ()
    moved: tuple[Level, ...] = ()
    """For a changed column, the few levels that contribute most to the divergence, the largest first."""
    levels: tuple[Level, ...] = ()
    """For a changed column, both distributions: ranges in order, or the commonest labels."""
    new: tuple[str, ...] = ()
    vanished: tuple[str, ...] = ()
    """The commonest labels that only the current table has, and that only the reference has."""
    missing: Level | None = None
    unseen: float | None = None
    """The share of the current rows in labels or bins that the reference lacks, for which `kl` reads low."""


@record
@dataclass(frozen=True)
class FormatDifference:
    """A difference in how the tables are written, which is not drift."""

    name: str
    difference: str


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Result):
    reference_rows: int
    current_rows: int
    alpha: float
    min_effect: float
    """The least JS divergence that counts as a change."""
    compared_count: int
    changed_count: int
    format_differences: tuple[FormatDifference, ...]
    columns: DeferredField[tuple[ComparedColumn, ...]] = DeferredField()
    """The most changed first."""

    @property
    def changed(self) -> bool:
        """Whether any column did. A difference of format is not a change."""
        return self.changed_count > 0

    @property
    def listing(self) -> Any:
        """`columns`, only to measure and slice. Saying what moved is slow, and this words just the slice."""
        return vars(self)["columns"]

    def content(self) -> dict[str, Any]:
        keys = ("changed", "reference_rows", "current_rows", "alpha", "min_effect", "columns")
        return {key: getattr(self, key) for key in (*keys, "format_differences")}

    def records(self) -> list[dict[str, Any]]:
        keys = ("name", "kind", "js", "kl", "psi", "p_value", "p_adjusted", "changed")
        return [
            {**{key: getattr(column, key) for key in keys}, "notes": "; ".join(column.notes)}
            for column in self.columns
        ]
