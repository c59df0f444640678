"""The result of `explain`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from infosift.results.pickling import record
from infosift.results.ranking import TargetResult

ByClass: TypeAlias = Mapping[str, float]
MISSING, PRESENT = "missing", "present"
UNREPEATED = "for a link that does not repeat"
"""Across groups or periods: the reason for leaving out a column that independent rows would bear out."""
_MOST_LISTED, _MOST_BRIEFLY = 50, 4
_MEASURES = {"rate", "mean", "shares"}


class Figure(NamedTuple):
    """A rate, a share or a mean, with its interval."""

    value: float | None
    low: float | None
    high: float | None

    def differs_from(self, other: float) -> bool:
        return self.low is not None and self.high is not None and not self.low <= other <= self.high


@record
@dataclass(frozen=True, kw_only=True)
class Segment:
    """Some values of a column, and the target in their rows. It has one of `rate`, `mean` and `shares`."""

    label: str
    rows: int
    share: float
    """Of all rows, by weight if they have one."""
    rate: float | None = None
    mean: float | None = None
    shares: ByClass | None = None
    low: float | ByClass | None
    high: float | ByClass | None
    """A 95% interval."""
    woe: float | ByClass | None
    """The log of the odds here over the odds in all rows. None for a numeric target."""
    contribution: float
    """Its term of the information gain."""
    lower: float | str | None = None
    upper: float | str | None = None
    """A range is `lower <= value < upper`, with None for an open end. Dates are text, durations seconds."""
    values: tuple[str, ...] | None = None
    """The labels or words that it holds. None for a range."""
    missing: bool = False
    """Whether it holds the rows without a value."""

    def figure(self, name: str | None = None) -> Figure:
        """Its rate or mean, or of many classes the share of the one that is named."""
        found: Any = self.shares or (self.mean if self.rate is None else self.rate), self.low, self.high
        return Figure._make([each[name] for each in found] if self.shares else found)


@record
@dataclass(frozen=True, kw_only=True)
class ExplainedColumn:
    name: str
    kind: str
    score: float
    """As in `rank`."""
    strength: float
    """The score as a fraction of what there is to explain."""
    p_adjusted: float
    significant: bool
    gain: float
    """The information gain of the segments: the sum of their contributions."""
    notes: tuple[str, ...]
    same_as: str | None = None
    """A column before it that holds much the same."""
    date_part: str | None
    """"weekday", "month" or "hour", if the segments are groups of those."""
    sentence: str
    segments: tuple[Segment, ...]


@record
@dataclass(frozen=True, kw_only=True)
class ExplainedPair:
    """Two columns that tell far more together than apart."""

    columns: tuple[str, str]
    gain: float
    strength: float
    sentence: str
    labels: tuple[tuple[str, ...], tuple[str, ...]]
    """Of each column's segments."""
    cells: tuple[tuple[Segment | None, ...], ...]
    """A row for each label of the first column. None where there are no rows."""


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Explanation(TargetResult):
    positive: Any = None
    """The class whose rate is given."""
    classes: tuple[str, ...] = ()
    """As text."""
    base_rate: float | None = None
    mean: float | None = None
    shares: ByClass | None = None
    """One of these three describes all rows."""
    monotone: bool = False
    columns: tuple[ExplainedColumn, ...]
    """Best first."""
    pairs: tuple[ExplainedPair, ...] = ()
    unexplained: Mapping[str, str]
    """Why each other column was left out."""

    @property
    def measure(self) -> str:
        """Which of "rate", "mean" and "shares" the segments have."""
        return "rate" if self.base_rate is not None else "mean" if self.shares is None else "shares"

    def content(self) -> dict[str, Any]:
        overall = "base_rate" if self.measure == "rate" else self.measure
        return {
            **super().content(),
            "positive": self.positive,
            "classes": self.classes,
            overall: getattr(self, overall),
            "monotone": self.monotone,
            "columns": [
                {**vars(column), "segments": list(map(self._fields, column.segments))}
                for column in self.columns
            ],
            "pairs": [
                {**vars(pair), "cells": [[cell and self._fields(cell) for cell in row] for row in pair.cells]}
                for pair in self.pairs
            ],
            "unexplained": self.unexplained,
        }

    def records(self) -> list[dict[str, Any]]:
        """A row for each segment."""
        return [
            {"column": column.name, "score": column.score, **self._flat(segment)}
            for column in self.columns
            for segment in column.segments
        ]

    def headings(self) -> list[str]:
        return ["column", "score", *self._shown()]

    def _shown(self) -> tuple[str, ...]:
        return "label", "rows", "share", self.measure, "low", "high", "woe", "contribution"

    def _fields(self, segment: Segment) -> dict[str, Any]:
        fields = vars(segment).copy()
        for other in _MEASURES - {self.measure}:
            del fields[other]
        return fields

    def _flat(self, segment: Segment) -> dict[str, Any]:
        flat: dict[str, Any] = {}
        for key in self._shown():
            value = getattr(segment, key)
            by_class = isinstance(value, Mapping)
            flat |= {f"{key}: {name}": each for name, each in value.items()} if by_class else {key: value}
        return flat


def either_of(labels: Sequence[str], most: int = _MOST_LISTED) -> str:
    """The label of a group. One that could be misread is quoted.

    >>> print(either_of(["A", "missing", "salt, coarse"]))
    A, "missing" or "salt, coarse"
    """
    shown = [f'"{label}"' if _is_ambiguous(label) else label for label in labels[: most + 1]]
    if len(labels) > most + 1:
        shown[most] = f"{len(labels) - most:,} others"
    return f"{', '.join(shown[:-1])} or {shown[-1]}" if len(shown) > 1 else shown[0]


def _is_ambiguous(label: str) -> bool:
    return label in ("", MISSING) or label != label.strip() or "," in label or " or " in label


def brief(label: str, values: Sequence[str] | None, most: int = _MOST_BRIEFLY) -> str:
    """A segment's label, without most of a long list."""
    return either_of(values, most) if values and label == either_of(values) else label


def variation(weights: Sequence[float], rates: Sequence[Any], overall: float) -> float:
    """The share of an event's variance that lies between some segments."""
    squares = sum(weight * (rate - overall) ** 2 for weight, rate in zip(weights, rates, strict=True))
    return round(squares / overall / (1 - overall), 12)


def telling_class(segments: Sequence[Segment], overall: ByClass) -> str:
    """Of many classes, the one whose share differs most between the segments."""
    weights = [each.share for each in segments]
    return max(
        overall,
        key=lambda name: variation(weights, [each.figure(name).value for each in segments], overall[name]),
    )
