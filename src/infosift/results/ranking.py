"""The result of `rank`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from infosift.lazy import lazy
from infosift.results.result import Result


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
    """The mean gain over all shufflings of the target."""
    score: float
    share: float | None
    """The score as a fraction of the target's entropy."""
    p_value: float | None
    p_adjusted: float | None
    """Holm's, across the columns."""
    notes: tuple[str, ...]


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


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ranking(TargetResult):
    list_columns: Callable[[], Sequence[RankedColumn]] = field(repr=False)
    """Called on first use: on a wide table, an object for each column costs more than scoring it."""

    @lazy
    def columns(self) -> tuple[RankedColumn, ...]:
        """Best first."""
        return tuple(self.list_columns())

    def __getstate__(self) -> dict[str, Any]:
        """Without the working data, whose form may change."""
        return {**vars(self), "list_columns": partial(tuple, self.columns)}

    def content(self) -> dict[str, Any]:
        return {**super().content(), "columns": self.columns}

    def records(self) -> list[dict[str, Any]]:
        return [{**vars(column), "notes": "; ".join(column.notes)} for column in self.columns]
