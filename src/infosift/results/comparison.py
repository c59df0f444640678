"""The result of `compare`."""

import math
from collections import defaultdict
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

    def __str__(self) -> str:
        """With enough digits to show a small share.

        >>> print(Level("yes", 0.0002, 0.0011))
        yes: 0.02% -> 0.11%
        """
        largest = max(self.reference, self.current)
        digits = 1 if largest >= 0.01 or not largest else -math.floor(math.log10(largest)) - 1
        return f"{self.label}: {self.reference:.{digits}%} -> {self.current:.{digits}%}"


@record
@dataclass(frozen=True)
class ComparedColumn:
    """The numbers are None for a column that vanished, has another type or was set aside."""

    name: str
    kind: str
    js: float | None
    kl: float | None
    """KL(current || reference)."""
    psi: float | None
    """On the reference's deciles, and with natural logarithms whatever the unit."""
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
class Relation:
    """How two columns depend on each other, whatever each does on its own."""

    columns: tuple[str, str]
    p_adjusted: float
    changed: bool
    effect: float
    """About the JS divergence that is left once each column's own distribution is matched."""
    reference: float
    current: float
    """Their mutual information in each table, on a few cells."""
    how: str
    """If it changed: "gone", "new", "reversed", "weaker", "stronger" or "of another shape"."""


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
    relations: DeferredField[tuple[Relation, ...]] = DeferredField(())
    """Every pair that was tested: the target's first, and then the most changed."""
    changed_relation_count: int = 0
    exempts_rare: bool = False
    """`min_effect` does not hold for values far out of range, or for rare levels."""
    target: str | None = None
    enough_rows: bool = True
    """To have seen a large change."""
    rows_needed: int | None = None
    """The current rows that are enough. None if the reference itself is too short."""
    undecided: tuple[str, ...] = ()
    """The columns that differ, but have too few independent rows to tell a change from chance."""
    undated: bool = False
    """Of a slice under `every=`: its rows have no date, so their periods were not checked whole."""

    @property
    def changed(self) -> bool:
        """Whether any column or relation did. A difference of format is not a change."""
        return self.changed_count + self.changed_relation_count > 0

    @property
    def passed(self) -> bool:
        """Nothing changed, and a large change would have shown."""
        could_tell = self.enough_rows and not self.undecided and not self.undated and self.compared_count > 0
        return not self.changed and could_tell

    @property
    def listing(self) -> Any:
        """`columns`, only to measure and slice. Saying what moved is slow, and this words just the slice."""
        return vars(self)["columns"]

    def content(self) -> dict[str, Any]:
        keys = (
            "changed",
            "passed",
            "enough_rows",
            "undecided",
            "reference_rows",
            "current_rows",
            "alpha",
            "min_effect",
        )
        return {
            key: getattr(self, key) for key in (*keys, "target", "columns", "relations", "format_differences")
        }

    @property
    def tests_relations(self) -> bool:
        return bool(vars(self)["relations"])

    def changed_relations(self) -> list[Relation]:
        return [each for each in self.relations if each.changed] if self.changed_relation_count else []

    def records(self) -> list[dict[str, Any]]:
        """A changed relation is among the notes of both its columns."""
        keys = ("name", "kind", "js", "kl", "psi", "p_value", "p_adjusted", "changed")
        related = defaultdict(list)
        for each in self.changed_relations():
            for name, other in (each.columns, each.columns[::-1]):
                related[name].append(f'its relation to "{other}" is {each.how}')
        return [
            {
                **{key: getattr(column, key) for key in keys},
                "notes": "; ".join([*column.notes, *related[column.name]]),
            }
            for column in self.columns
        ]

    def slice_records(self) -> list[dict[str, Any]]:
        return [
            {
                **row,
                "moved": "; ".join(map(str, column.moved)),
                "rows": self.current_rows,
                "passed": self.passed,
            }
            for row, column in zip(self.records(), self.columns, strict=True)
        ]
