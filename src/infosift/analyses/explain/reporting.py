"""From segments and their tallies to the result."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from infosift.analyses.explain.columns import Columns
from infosift.analyses.explain.copies import originals
from infosift.analyses.explain.divisions import EVERYTHING, Extent
from infosift.analyses.explain.figures import segments_of
from infosift.analyses.explain.pairs import MOST_PAIRS, Nominee
from infosift.analyses.explain.segmenting import Segmented
from infosift.analyses.explain.sentences import Narrator
from infosift.analyses.explain.tally import Tally
from infosift.analyses.notes import KEY, notes_of
from infosift.lazy import lazy
from infosift.results.explanation import (
    UNREPEATED,
    ExplainedColumn,
    ExplainedPair,
    Explanation,
    Segment,
    brief,
)
from infosift.units import Unit

_FLATTERED = "many small labels, so the groups differ less on new rows"
_PARTIAL = "the segments show under half of its strength"
_MANY_LABELS, _MUCH_CHANCE = 5, 0.25


@dataclass(frozen=True)
class Reporter:
    columns: Columns
    monotone: bool
    whole: Tally
    unit: Unit

    def explanation(
        self, places: np.ndarray, segmented: Mapping[int, Segmented], pairs: Sequence[tuple[Nominee, Tally]]
    ) -> Explanation:
        """Of the features at these places. Those that were not segmented are one segment."""
        assessment, outcome, overall = self.columns.assessment, self.columns.outcome, self._overall
        left_out = np.ones(len(self._names), bool)
        left_out[places] = False
        tables = sorted((self._pair(*each) for each in pairs), key=lambda pair: -round(pair.gain, 12))
        copied = originals(self.columns, places[assessment.significant[places]])
        fields = assessment.result_fields(self.unit, *self._notices())
        fields["target_kind"] = "class" if outcome.classes else "numeric"
        return Explanation(
            **fields,
            positive=None if outcome.positive is None else outcome.classes[outcome.positive],
            classes=outcome.names,
            base_rate=overall.rate,
            mean=overall.mean,
            shares=overall.shares,
            monotone=self.monotone,
            columns=tuple(
                self._column(place, segmented.get(place), copied.get(place)) for place in places.tolist()
            ),
            pairs=tuple(tables[:MOST_PAIRS]),
            unexplained=dict(zip(self._names[left_out], self._reasons()[left_out], strict=True)),
        )

    def _column(self, place: int, segmented: Segmented | None, original: int | None) -> ExplainedColumn:
        assessment = self.columns.assessment
        segments = self._segments(segmented.tally, segmented.extents) if segmented else [self._overall]
        if segmented and not segmented.in_order:
            segments = _highest_first(segments)
        gain = sum(segment.contribution for segment in segments)
        cautions = {
            _FLATTERED: self._is_flattered(place, segments),
            _PARTIAL: assessment.significant[place] and gain < self._scores[place] / 2,
        }
        return ExplainedColumn(
            name=self._names[place],
            kind=str(assessment.schema.kinds[assessment.relevance.features[place]]),
            score=float(self._scores[place]),
            strength=self._strength(float(self._scores[place])),
            p_adjusted=float(assessment.p_adjusted[place]),
            significant=bool(assessment.significant[place]),
            gain=gain,
            notes=(*self._notes[place], *(note for note, holds in cautions.items() if holds)),
            same_as=None if original is None else self._names[original],
            date_part=assessment.relevance.date_parts.get(place),
            sentence=self._narrator.of_column(self._subject(place), segments),
            segments=tuple(segments),
        )

    def _pair(self, nominee: Nominee, tally: Tally) -> ExplainedPair:
        is_filled = tally.filled.reshape(nominee.request.shape)
        rows, columns = np.flatnonzero(is_filled.any(axis=1)), np.flatnonzero(is_filled.any(axis=0))
        first, second = (side.extents() for side in nominee.sides)
        one, other = (self._subject(side.place) for side in nominee.sides)
        filled = list(zip(*np.nonzero(is_filled), strict=True))
        extents = [Extent(f"{first[a].label}; {second[b].label}") for a, b in filled]
        cells = dict(zip(filled, self._segments(tally.take(np.flatnonzero(is_filled)), extents), strict=True))
        ones, others = ([brief(each.label, each.values) for each in side] for side in (first, second))
        conditions = [f"{one} is {ones[a]} and {other} is {others[b]}" for a, b in filled]
        gain = sum(cell.contribution for cell in cells.values())
        return ExplainedPair(
            columns=(self._names[nominee.sides[0].place], self._names[nominee.sides[1].place]),
            gain=gain,
            strength=self._strength(gain),
            sentence=self._narrator.of_pair(list(cells.values()), conditions),
            labels=(tuple(first[a].label for a in rows), tuple(second[b].label for b in columns)),
            cells=tuple(tuple(cells.get((a, b)) for b in columns) for a in rows),
        )

    def _is_flattered(self, place: int, segments: Sequence[Segment]) -> bool:
        """Labels of few rows are grouped by their own luck as well as by their true rates."""
        found = self.columns.assessment.relevance.information
        groups = [each.values for each in segments if each.values]
        is_grouped = len(groups) > 1 and max(map(len, groups)) > _MANY_LABELS
        return bool(is_grouped and found.chance[place] > _MUCH_CHANCE * found.gain[place])

    def _strength(self, information: float) -> float:
        """Of a number, Linfoot's (1957) 1 - exp(-2 I), which for two normals is the variance explained."""
        nats = information * self.unit.nats
        if not self.columns.outcome.classes:
            return -math.expm1(-2 * nats)
        return min(nats / self.columns.assessment.relevance.target_entropy, 1.0)

    def _subject(self, place: int) -> str:
        part = self.columns.assessment.relevance.date_parts.get(place)
        return f"the {part} of {self._names[place]}" if part else self._names[place]

    def _segments(self, tally: Tally, extents: Sequence[Extent]) -> list[Segment]:
        return segments_of(tally, extents, self.columns.outcome, self.columns.unit, self.unit.nats)

    def _reasons(self) -> np.ndarray:
        """For leaving out each column."""
        assessment = self.columns.assessment
        reasons = {
            "as constant": assessment.constant,
            "as an ID": assessment.identifier,
            f"as {KEY}": assessment.relevance.is_key,
            UNREPEATED: assessment.lost_to_dependence,
            "for no clear link on its own": np.ones(len(self._names), bool),
        }
        return np.array(list(reasons), object)[np.argmax(list(reasons.values()), axis=0)]

    def _notices(self) -> list[str]:
        outcome, notices = self.columns.outcome, []
        if self.whole.target is None:
            return []
        weight, total, squares = self.whole.target.sum(axis=(0, 1))
        if not np.isclose(weight, self.whole.counts.sum(), rtol=1e-12):
            notices.append(
                f'The means leave out the rows where "{outcome.name}" holds a word or is infinite.'
            )
        if 0 < outcome.usual_range**2 < squares / weight - (total / weight) ** 2:
            notices.append(
                f'A few extreme values of "{outcome.name}" outweigh all others in its averages. '
                "Check them, or explain its logarithm."
            )
        return notices

    @lazy
    def _overall(self) -> Segment:
        return self._segments(self.whole, [EVERYTHING])[0]

    @lazy
    def _narrator(self) -> Narrator:
        return Narrator(self.columns.outcome, self._overall)

    @lazy
    def _names(self) -> np.ndarray:
        assessment = self.columns.assessment
        return np.array(assessment.schema.names, object)[assessment.relevance.features]

    @lazy
    def _scores(self) -> np.ndarray:
        return self.columns.scores / self.unit.nats

    @lazy
    def _notes(self) -> list[tuple[str, ...]]:
        return notes_of(self.columns.assessment, has_chance=np.ones(len(self._names), bool))


def _highest_first(segments: list[Segment]) -> list[Segment]:
    return sorted(segments, key=lambda each: (each.missing, -(each.rate or each.mean or 0)))
