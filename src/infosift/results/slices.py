"""The result of `fit`, `rank` or `compare` with `by=`, and of `fit` on several columns."""

from __future__ import annotations

import datetime
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from infosift.errors import suggestion
from infosift.lazy import lazy
from infosift.phrases import MISSING
from infosift.results.comparison import Comparison
from infosift.results.pickling import record
from infosift.results.result import Result, plain
from infosift.table.calendar import PERIODS


@record
@dataclass(frozen=True)
class Slice:
    """It also has every attribute of its result."""

    label: str
    result: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "result":
            raise AttributeError(name)
        return getattr(self.result, name)


@record
class SkippedSlice(NamedTuple):
    """One that has no result: it is too small, say, or its target has one class."""

    label: str
    rows: int
    reason: str


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Slices(Result):
    """`result[label]` is one slice's own result, and iterating gives the labels, as with a dict."""

    by: str | None
    """The column that sliced the rows. None if each slice is a column."""
    every: str | None = None
    slices: tuple[Slice, ...]
    """In their natural order, and never empty."""
    skipped: tuple[SkippedSlice, ...] = ()

    def __getitem__(self, label: Any) -> Any:
        """By its label, or by a value or a date that falls in it."""
        spellings = _spellings(label, self.every)
        for spelling in spellings:
            if spelling in self._by_label:
                return self._by_label[spelling]
        for skipped in self.skipped:
            if skipped.label in spellings:
                raise KeyError(f'"{skipped.label}" was skipped. {skipped.reason}')
        raise KeyError(f'No slice is labelled "{label}".{suggestion(str(label), self)}')

    def __contains__(self, label: Any) -> bool:
        return not self._by_label.keys().isdisjoint(_spellings(label, self.every))

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_label)

    def __len__(self) -> int:
        return len(self.slices)

    def keys(self) -> list[str]:
        return list(self)

    def values(self) -> list[Any]:
        return list(self._by_label.values())

    def items(self) -> list[tuple[str, Any]]:
        return list(self._by_label.items())

    def __getattr__(self, name: str) -> Any:
        """What only comparisons have, and a hint for what only each slice has."""
        if name.startswith("_") or name == "slices":
            raise AttributeError(name)
        if name in _OF_COMPARISONS and self.are_comparisons:
            return _OF_COMPARISONS[name](self)
        first = self.slices[0]
        hint = f' Each slice has its own: result["{first.label}"].{name}' if hasattr(first, name) else ""
        raise AttributeError(f"A result in slices has no attribute {name!r}.{hint}")

    @property
    def are_comparisons(self) -> bool:
        return isinstance(self.slices[0].result, Comparison)

    @lazy
    def _by_label(self) -> dict[str, Any]:
        return {each.label: each.result for each in self.slices}

    def content(self) -> dict[str, Any]:
        verdicts = {key: getattr(self, key) for key in _OF_COMPARISONS if self.are_comparisons}
        skipped = [each._asdict() for each in self.skipped]
        return {"by": self.by, "every": self.every, **verdicts, "slices": [], "skipped": skipped}

    def to_dict(self) -> dict[str, Any]:
        """The slices are plain already, and are most of it."""
        slices = [{"label": plain(each.label), **each.result.to_dict()} for each in self.slices]
        return {**super().to_dict(), "slices": slices}

    def records(self) -> list[dict[str, Any]]:
        return [{"label": each.label, **row} for each in self.slices for row in each.result.slice_records()]


def _first_changed(result: Slices) -> dict[str, str]:
    """For each column that ever changed, the label of the first slice in which it did."""
    first: dict[str, str] = {}
    for each in result.slices:
        for column in each.result.columns:
            if column.changed:
                first.setdefault(column.name, each.label)
    return first


_OF_COMPARISONS: dict[str, Any] = {
    "changed": lambda result: any(each.changed for each in result.slices),
    "passed": lambda result: not result.skipped and all(each.passed for each in result.slices),
    "first_changed": _first_changed,
}


def _spellings(label: Any, every: str | None) -> list[str]:
    """The labels that a value may have, the likeliest first."""
    if label is None or str(label) == "<NA>" or label != label:
        return [MISSING]
    spellings = [str(label)]
    if isinstance(label, Real) and float(label).is_integer():
        spellings.append(str(int(float(label))))
    if isinstance(label, datetime.time):
        spellings.append(str(label).removeprefix("0"))
    with suppress(ValueError):
        moment = datetime.datetime.fromisoformat(str(label)).replace(tzinfo=None)
        spellings.append(
            PERIODS[every](moment) if every else np.datetime_as_string(np.datetime64(moment), "auto")
        )
    return spellings
