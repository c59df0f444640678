"""One plain sentence for a column or a pair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from infosift.analyses.explain.outcome import Outcome
from infosift.phrases import amounts, percentages
from infosift.results.explanation import Segment, brief, telling_class

_LARGE_ENOUGH = 0.2
"""Of the greatest contribution on its side. A smaller segment is too slight to stand for the column."""
_FLAGS = ({"0", "1"}, {"False", "True"})


@dataclass(frozen=True)
class Narrator:
    """A sentence contrasts the highest segment with the lowest, of those that are clear and not slight."""

    outcome: Outcome
    overall: Segment

    def of_column(self, subject: str, segments: Sequence[Segment]) -> str:
        if len(segments) == 1:
            return f"{self.outcome.name} does not clearly differ between any parts of {subject}."
        labels = [brief(segment.label, segment.values) for segment in segments]
        return self._contrast(
            segments, [f"{subject} is {label}" for label in labels], [f"it is {label}" for label in labels]
        )

    def of_pair(self, cells: Sequence[Segment], conditions: Sequence[str]) -> str:
        return self._contrast(cells, conditions, conditions)

    def _contrast(self, segments: Sequence[Segment], first: Sequence[str], then: Sequence[str]) -> str:
        target, name = self.outcome.name, self._class_for(segments)
        figures, base = [segment.figure(name) for segment in segments], self.overall.figure(name).value
        assert base is not None
        high, low = (_extreme(segments, figures, base, side) for side in (1, -1))
        is_clear = name is not None or any(figure.differs_from(base) for figure in figures)
        if high is None or low is None or not is_clear:
            most = max(range(len(segments)), key=lambda at: segments[at].contribution)
            return f"{target} is spread differently where {first[most]}, but not clearly higher or lower."
        values: Any = [figures[high].value, figures[low].value, base]
        a, b, overall = amounts(values) if name is None else percentages(values)
        if name is None:
            a = f"averages {a}"
        elif set(self.outcome.names) in _FLAGS and name in ("1", "True"):
            a = f"is {a}"
        else:
            a, b = f'is "{name}" in {a} of rows', f"in {b}"
        return f"{target} {a} where {first[high]}, and {b} where {then[low]}, against {overall} overall."

    def _class_for(self, segments: Sequence[Segment]) -> str | None:
        if self.overall.shares is not None:
            return telling_class(segments, self.overall.shares)
        return None if self.outcome.positive is None else self.outcome.names[self.outcome.positive]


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
