"""The result of `select`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from infosift.results.deferred import DeferredField
from infosift.results.pickling import record
from infosift.results.ranking import TargetResult


@record
@dataclass(frozen=True)
class Pick:
    name: str
    score: float
    """The criterion's value when the column was picked."""
    alone: float
    """Its information about the target, on its own."""
    added: float
    """What it adds to all earlier picks together."""
    notes: tuple[str, ...]
    total: float | None = None
    """What the picks so far tell about unseen rows. 0.2.0 had none, and added to any one earlier pick."""


@record
class Dropped(NamedTuple):
    name: str
    reason: str


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Selection(TargetResult):
    criterion: str
    picked: tuple[str, ...]
    """The names, which are known before the totals are."""
    selected: DeferredField[tuple[Pick, ...]] = DeferredField()
    """In the order picked."""
    dropped: DeferredField[tuple[Dropped, ...]] = DeferredField()
    """The most informative first."""
    stop_reason: str

    @property
    def names(self) -> list[str]:
        """The selected columns, ready to index a frame with."""
        return list(self.picked)

    @property
    def total(self) -> float | None:
        """What the picks tell together about rows that were held out."""
        return self.selected[-1].total if self.picked else 0.0

    def content(self) -> dict[str, Any]:
        return {
            **super().content(),
            "criterion": self.criterion,
            "total": self.total,
            "selected": self.selected,
            "dropped": [column._asdict() for column in self.dropped],
            "stop_reason": self.stop_reason,
        }

    def headings(self) -> list[str]:
        return list(Pick.__annotations__)

    def records(self) -> list[dict[str, Any]]:
        return [{**vars(pick), "notes": "; ".join(pick.notes)} for pick in self.selected]
