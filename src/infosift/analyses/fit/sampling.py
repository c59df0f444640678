"""From a column to a sample: which rows are values and which are intervals, and in what step."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from infosift.analyses.fit.averaging import averaged
from infosift.analyses.fit.column import Column
from infosift.analyses.fit.frequencies import Drawn, Frequencies, frequencies, to_multiples
from infosift.analyses.fit.resolution import detect_step, heaps, is_whole, on_grid
from infosift.errors import InputError
from infosift.families.intervals import Intervals
from infosift.families.sample import Sample
from infosift.pipeline.notices import like_label_notices, missing_code_notices
from infosift.sources.text.ranges import Range, bounds, parse_range, share_edges
from infosift.table.batch import Kind
from infosift.table.cells import check_total
from infosift.table.missing_codes import among_frequencies
from infosift.table.value_counts import value_counts

_FINEST = 1e14
_CODE = re.compile(r"0\d+|\d{16,}")  # such as 007, or too long for a float to hold
_TRUTHS = {"False": Range(0, 0), "True": Range(1, 1)}


@dataclass(frozen=True)
class Reading:
    """What the user said about how to read the column."""

    resolution: float | None
    as_counts: bool
    """Whether a family of counts was asked for, so that whole numbers are counts even if all are even."""
    as_labels: bool
    decimal: str | None


@dataclass
class Recording:
    sample: Sample
    missing: int
    extent: tuple[float, float] | tuple[None, None] = (None, None)
    notices: list[str] = field(default_factory=list)
    places: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For each word, the two ends of its interval, or twice its value."""
    drawn: tuple[Drawn, ...] = ()
    open_ended: Intervals = field(default_factory=Intervals)
    """Values that are written as censored, such as 6+ and 9+, which are not yet in the sample."""
    rounded: bool = False
    """Whether the values were rounded here, to the user's step."""
    censored: int = 0
    """Rows."""
    trials: int | None = None
    """If they are a column, those of the median row."""

    @property
    def kind(self) -> str:
        if self.sample.labels:
            return "labels"
        if not len(self.sample.values):
            return "intervals"
        if self.sample.uncountable is None:
            return "counts"
        return "rounded" if self.sample.step else "continuous"


def record(column: Column, reading: Reading) -> Recording:
    found = frequencies(column)
    present = found.counts.sum() + found.words.total()
    check_total(present + found.missing)
    if not present:
        raise InputError(f'"{column.name}" is missing in every row. Choose another column.')
    kind = column.table.kinds[column.position]
    if reading.as_labels:
        ranges = {}
    elif kind is Kind.BOOLEAN:
        ranges = {word: _TRUTHS[word] for word in found.words}
    else:
        ranges = _ranges(found.words, column.name, reading.decimal, kind.ordered)
    if not kind.ordered and not ranges:
        recording = _labels(found)
        recording.notices += like_label_notices({column.name: list(found.words)})
        return recording
    recording = _numbers(column, found, ranges, reading)
    if kind is Kind.NUMERIC:
        recording.notices[:0] = missing_code_notices(
            among_frequencies(found.values, found.counts), [column.name]
        )
    if kind is Kind.BOOLEAN:
        recording.notices.append(f'"{column.name}" is fitted with false as 0 and true as 1.')
    if kind is Kind.DATE:
        recording.notices.append(f'The durations in "{column.name}" are fitted in seconds.')
    if recording.sample.overlaps:
        recording.notices.append(
            f'Some ranges in "{column.name}" overlap other rows, and are fitted as censored values.'
        )
    if len(commonest := heaps(recording.sample)):
        recording.notices.append(
            f'The values of "{column.name}" are heaped on a few numbers, such as '
            f"{', '.join(f'{value:.12g}' for value in commonest[:3])}, and no smooth family expects that. "
            "If they were rounded, resolution= gives the step."
        )
    return recording


def _ranges(words: Counter[str], name: str, decimal: str | None, ordered: bool) -> dict[str, Range]:
    """Empty for text that is plainly labels."""
    parsed = {word: parse_range(word, decimal) for word in sorted(words)}
    ranges = {word: stated for word, stated in parsed.items() if stated}
    others = [word for word, stated in parsed.items() if not stated]
    if not ordered:
        spans = any(stated.low < stated.high for stated in ranges.values())
        codes = not (spans or others) and any(map(_CODE.fullmatch, ranges))
        if len(others) >= len(ranges) or codes:
            return {}
    if others:
        shown = ", ".join(
            f'"{word[:40]}"' for word in sorted(others, key=words.__getitem__, reverse=True)[:3]
        )
        raise InputError(
            f'"{name}" holds {shown}{" and more" * (len(others) > 3)} among its numbers. The only words '
            "that fit reads are ranges such as 0-5, 10+ and <0.01. List the others in missing_values=, "
            "or name the column in categorical=."
        )
    return ranges


def _labels(found: Frequencies) -> Recording:
    labels = sorted(found.words)
    counts = np.array([found.words[label] for label in labels], dtype=float)
    seen = np.flatnonzero(counts)
    sample = Sample(seen.astype(float), counts[seen], 1.0, labels=tuple(labels))
    places = {label: (float(place), float(place)) for place, label in enumerate(labels)}
    return Recording(sample, found.missing, places=places, drawn=found.drawn)


def _numbers(column: Column, found: Frequencies, ranges: dict[str, Range], reading: Reading) -> Recording:
    spans = {stated: 0 for stated in ranges.values() if stated.low < stated.high}
    spelled: Counter[float] = Counter()
    for word, stated in ranges.items():
        if stated in spans:
            spans[stated] += found.words[word]
        elif found.words[word]:
            spelled[stated.low] += found.words[word]
    ends = np.array([end for stated in spans for end in stated[:2] if np.isfinite(end)])
    classes = share_edges(list(spans))

    values, counts = _with(found, spelled, 0)
    step, rounded_to, notices = reading.resolution, 0.0, []
    if step is None:
        step, values, counts = _detected(values, counts, ends, classes, reading.as_counts)
    elif step and np.abs(np.append(values, ends)).max() > _FINEST * step:
        raise InputError(f"resolution is {step:g}, which is finer than floats can hold. Use 0 for densities.")
    elif step and len(values) and not on_grid(values, step):
        found, rounded_to = frequencies(column, rounded_to=step), step
        values, counts = _with(found, spelled, step)
        notices.append(f'The values of "{column.name}" were rounded to multiples of {step:g}.')
    uncountable = _uncountable(np.append(values, ends), step, reading, classes)
    if found.thinned:
        values, counts = _with(averaged(column, found, rounded_to=rounded_to), spelled, rounded_to)

    listed = _half_open(list(spans)) if classes else list(spans)
    lower, upper = bounds(listed, 0 if classes and uncountable else step)
    rows = np.array(list(spans.values()), dtype=float)
    # One open class ends a table of frequencies, but several are lifetimes that were censored.
    censored = (upper == np.inf) & (len(np.unique(lower[(upper == np.inf) & (rows > 0)])) > 1)
    lower = np.where(
        censored, [each.low if each.has_low else np.nextafter(each.low, np.inf) for each in spans], lower
    )
    intervals, open_ended = (_merged(lower, upper, rows * side) for side in (~censored, censored))
    sample = Sample(values, counts, step, intervals, uncountable, averaged=found.thinned)
    every = [*values[:1], *values[-1:], *(end for stated in spans if spans[stated] for end in stated[:2])]
    inside = dict(zip(spans, zip(lower.tolist(), upper.tolist(), strict=True), strict=True))
    places = {word: inside.get(stated, stated[:2]) for word, stated in ranges.items()}
    extent = float(min(every)), float(max(every))
    return Recording(
        sample, found.missing, extent, notices, places, found.drawn, open_ended, bool(rounded_to)
    )


def _with(found: Frequencies, spelled: Counter[float], rounded_to: float) -> tuple[np.ndarray, np.ndarray]:
    """The numbers that were counted, and those that were spelled out among labels."""
    if not spelled:
        return found.values, found.counts
    more = to_multiples(np.array(list(spelled)), rounded_to) if rounded_to else list(spelled)
    return value_counts(np.append(found.values, more), np.append(found.counts, list(spelled.values())))


def _detected(
    values: np.ndarray, counts: np.ndarray, ends: np.ndarray, classes: bool, as_counts: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    if classes and not len(values):
        return 0.0, values, counts
    stated, rows = value_counts(np.append(values, ends), np.append(counts, np.zeros(len(ends))))
    step, cleared = detect_step(stated, rows)
    if as_counts and is_whole(cleared):
        step = 1.0
    if (cleared == stated).all():
        return step, values, counts
    return step, *value_counts(cleared[rows > 0], rows[rows > 0])


def _half_open(ranges: list[Range]) -> list[Range]:
    """Of 0-5 and 5-10, only the second holds 5."""
    starts = {each.low for each in ranges if each.has_low}
    return [each._replace(has_high=each.has_high and each.high not in starts) for each in ranges]


def _merged(lower: np.ndarray, upper: np.ndarray, counts: np.ndarray) -> Intervals:
    """Those that hold rows, in order, and once each, however they were spelled."""
    pairs, places = np.unique(np.column_stack([lower, upper])[counts > 0], axis=0, return_inverse=True)
    return Intervals(pairs[:, 0], pairs[:, 1], np.bincount(places.ravel(), counts[counts > 0]).astype(float))


def _uncountable(stated: np.ndarray, step: float, reading: Reading, classes: bool) -> str | None:
    if not is_whole(stated):
        example = next(iter(stated[stated != np.floor(stated)]), None)
        return (
            "the values are too large to be counts"
            if example is None
            else f"{example:.12g} is not a whole number"
        )
    if classes and reading.resolution is None:
        return "ranges that share their edges are measurements; resolution=1 treats them as counts"
    if step == 1:
        return None
    if reading.resolution is None:
        return f"the values go in steps of {step:g}; resolution=1 treats them as counts"
    return f"resolution is {step:g}, and counts go in steps of 1"
