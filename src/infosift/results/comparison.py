"""The result of `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from infosift.lazy import lazy
from infosift.results.result import Result


@dataclass(frozen=True)
class Level:
    """A label, a range of numbers or the missing level, with its share of each side's rows."""

    label: str
    reference: float
    current: float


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


@dataclass(frozen=True)
class FormatDifference:
    """A difference in how the tables are written, which is not drift."""

    name: str
    difference: str


class Listing(Protocol):
    """Words only the columns that are asked for: saying what moved costs more than finding that it did."""

    def __len__(self) -> int: ...

    def __getitem__(self, places: slice, /) -> Sequence[ComparedColumn]: ...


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
    listing: Listing = field(repr=False)

    @property
    def changed(self) -> bool:
        """Whether any column did. A difference of format is not a change."""
        return self.changed_count > 0

    @lazy
    def columns(self) -> tuple[ComparedColumn, ...]:
        """The most changed first."""
        return tuple(self.listing[:])

    def __getstate__(self) -> dict[str, Any]:
        """Without the working data, which holds every label, and whose form may change."""
        return {**vars(self), "listing": self.columns}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "list_columns" in state:  # pickled by 0.1.0
            columns = state.get("columns") or tuple(state["list_columns"][:])
            state["listing"] = columns
            state["compared_count"] = sum(column.js is not None for column in columns)
            state["changed_count"] = sum(column.changed for column in columns)
            del state["list_columns"], state["changed"]
        vars(self).update(state)

    def content(self) -> dict[str, Any]:
        keys = ("changed", "reference_rows", "current_rows", "alpha", "min_effect", "columns")
        return {key: getattr(self, key) for key in (*keys, "format_differences")}

    def records(self) -> list[dict[str, Any]]:
        keys = ("name", "kind", "js", "kl", "psi", "p_value", "p_adjusted", "changed")
        return [
            {**{key: getattr(column, key) for key in keys}, "notes": "; ".join(column.notes)}
            for column in self.columns
        ]
