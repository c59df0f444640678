"""One plain sentence for a column or a pair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from infosift.analyses.explain.outcome import Outcome
from infosift.estimators.rates import wilson
from infosift.phrases import amounts, counted, percentages
from infosift.results.explanation import Figure, Segment, brief, telling_class, variation

_LARGE_ENOUGH = 0.2
"""Of the greatest contribution on its side. A smaller segment is too slight to stand for the column."""
_SMALL_SHARE = 0.03
_FLAGS = (({"0", "1"}, "1"), ({"False", "True"}, "True"))


class _Measure(NamedTuple):
    """What a sentence gives figures of."""

    event: str | None
    """What the target is in so many rows. None for a mean, and for the rate of a flag."""
    figures: list[Any]
    base: Any


@dataclass(frozen=True)
class Narrator:
    """A sentence contrasts the highest segment with the lowest, of those that are clear and not slight."""

    outcome: Outcome
    overall: Segment

    def of_column(self, subject: str, segments: Sequence[Segment]) -> str:
        if len(segments) == 1:
            return f"{self.outcome.name} does not clearly differ between any parts of {subject}."
        labels = [brief(segment.label, segment.values) for segment in segments]
        first, then = ([f"{noun} is {label}" for label in labels] for noun in (subject, "it"))
        return self._contrast(segments, first, then)

    def of_pair(self, cells: Sequence[Segment], conditions: Sequence[str]) -> str:
        return self._contrast(cells, conditions, conditions)

    def _contrast(self, segments: Sequence[Segment], first: Sequence[str], then: Sequence[str]) -> str:
        target, (event, figures, base) = self.outcome.name, self._measure(segments)
        high, low = (_extreme(segments, figures, base, side) for side in (1, -1))
        if (
            high is None
            or low is None
            or not (self.outcome.classes or _are_apart(figures[high], figures[low]))
        ):
            most = max(range(len(segments)), key=lambda at: segments[at].contribution)
            return f"{target} is spread differently where {first[most]}, but its average is not clearly so."
        worded = percentages if self.outcome.classes else amounts
        a, b, overall = worded([figures[high].value, figures[low].value, base])
        if event:
            a, b = f"is {event} in {a} of rows", f"in {b}"
        else:
            a = f"is {a}" if self.outcome.classes else f"averages {a}"
        here, there = first[high] + _size(segments[high]), then[low] + _size(segments[low])
        return f"{target} {a} where {here}, and {b} where {there}, against {overall} overall."

    def _measure(self, segments: Sequence[Segment]) -> _Measure:
        outcome, shares = self.outcome, self.overall.shares
        if shares is None:
            name = None if outcome.positive is None else outcome.names[outcome.positive]
            needs_no_name = name is None or (set(outcome.names), name) in _FLAGS
            figures = [segment.figure() for segment in segments]
            return _Measure(None if needs_no_name else f'"{name}"', figures, self.overall.figure().value)
        name = telling_class(segments, shares)
        ways = [_Measure(f'"{name}"', [segment.figure(name) for segment in segments], shares[name])]
        if not any(isinstance(each, str) for each in outcome.classes):
            ways += [self._at_least(segments, line) for line in range(2, outcome.lines - 1)]
        weights = [segment.share for segment in segments]
        return max(ways, key=lambda way: variation(weights, [each.value for each in way.figures], way.base))

    def _at_least(self, segments: Sequence[Segment], line: int) -> _Measure:
        """Of numbered classes, such as ratings. Its intervals serve only to choose segments."""
        names, rows = self.outcome.names[line:], np.array([segment.rows for segment in segments])
        totals = [sum(each.figure(name).value or 0 for name in names) for each in (*segments, self.overall)]
        rates = np.round(totals[:-1], 12)
        figures = list(map(Figure, rates.tolist(), *wilson(rates, rows)))
        return _Measure(f"{names[0]} or more", figures, totals[-1])


def _are_apart(one: Any, other: Any) -> bool:
    """A mean that rests on an extreme row has an interval that spans all others."""
    return bool(one.differs_from(other.value) and other.differs_from(one.value))


def _size(segment: Segment) -> str:
    return f" ({counted(segment.rows, 'row')})" if segment.share < _SMALL_SHARE else ""


def _extreme(segments: Sequence[Segment], figures: Sequence[Any], base: float, side: int) -> int | None:
    """The one whose interval lies farthest to this side of the base, or else the largest on that side."""
    beyond = [
        at for at, each in enumerate(figures) if each.value is not None and side * (each.value - base) > 0
    ]
    clear = [at for at in beyond if figures[at].differs_from(base)]
    if not clear:
        return max(beyond, key=lambda at: segments[at].share, default=None)
    least = _LARGE_ENOUGH * max(segments[at].contribution for at in clear)
    large = [at for at in clear if segments[at].contribution >= least]
    return max(large, key=lambda at: min(side * figures[at].low, side * figures[at].high))
