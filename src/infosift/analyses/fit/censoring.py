"""From the rows that could be used to a sample with censored values, windows or trials."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.analyses.fit.column import Column
from infosift.analyses.fit.frequencies import MOST_VALUES
from infosift.analyses.fit.observation import Observation
from infosift.analyses.fit.pairs import Pairs, count_pairs, merge_pairs
from infosift.analyses.fit.resolution import is_whole
from infosift.analyses.fit.sampling import Reading, Recording, record
from infosift.analyses.fit.scheme import EVENT, TRIALS, UNTIL
from infosift.errors import InputError
from infosift.families.intervals import EVERYWHERE, Intervals, together
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.table.batch import Batch

# With fewer rows than this to a distinct value, rounding moves an estimate far less than chance does.
_TIED = 2
# Under a column of trials, the probability of being seen is a sum of this many terms at most.
_MOST_TERMS = 1000
_NOT_COUNTS = "censored values are taken as lifetimes; resolution=1 treats them as counts"


class _Tally(NamedTuple):
    censored: Pairs
    """The ends of each censored row, within its window."""
    windows: Pairs
    successes: Pairs
    """With their trials."""
    has_uncensored: bool


def record_observed(column: Column, observation: Observation, reading: Reading) -> Recording:
    if observation.is_plain:
        return _with_censored(record(column, reading), Intervals(), reading)
    if reading.as_labels:
        raise InputError(
            f'"{column.name}" is in categorical=, but labels can be neither censored nor truncated. '
            "Leave it out of categorical=."
        )
    # CensoredData is in memory already, and its intervals may be too narrow to be merged.
    limit = np.inf if UNTIL in observation.roles else MOST_VALUES
    tally = column.fold_rows(partial(_tally, observation, limit), partial(_merge, limit), "Counting")
    if len(tally.successes.counts):
        recording = _with_trials(column, tally.successes, observation, reading)
    else:
        lower, upper = tally.censored.middles
        censored = Intervals(lower, upper, tally.censored.counts / column.unit)
        recording = _with_censored(_uncensored(column, tally, observation, reading), censored, reading)
    recording.sample = _within(_windows(tally, observation, column.unit, recording.sample), recording)
    return recording


def _tally(observation: Observation, limit: float, batch: Batch, weights: np.ndarray) -> _Tally:
    rows = observation.rows(batch)
    used = ~np.isnan(rows.lower) & (weights > 0)

    def pairs(first: np.ndarray, second: np.ndarray, chosen: np.ndarray) -> Pairs:
        return count_pairs(first[chosen], second[chosen], weights[chosen], limit)

    return _Tally(
        pairs(np.maximum(rows.lower, rows.below), np.minimum(rows.upper, rows.above), used & rows.censored),
        pairs(rows.below, rows.above, used & observation.has_own_windows),
        pairs(rows.lower, rows.trials, used & (TRIALS in observation.roles)),
        bool((used & ~rows.censored).any()),
    )


def _merge(limit: float, one: _Tally, other: _Tally) -> _Tally:
    censored, windows, successes = map(partial(merge_pairs, limit=limit), one[:3], other[:3])
    return _Tally(censored, windows, successes, one.has_uncensored or other.has_uncensored)


def _with_trials(column: Column, successes: Pairs, observation: Observation, reading: Reading) -> Recording:
    if reading.resolution not in (None, 1):
        raise InputError(
            f"resolution is {reading.resolution:g}, but successes go in steps of 1. Leave it out."
        )
    if successes.coarseness:
        raise InputError(
            f'"{column.name}" and its trials form more than {MOST_VALUES:,} different pairs, which is the '
            "limit. Fit a random part of the rows."
        )
    recording = record(column, replace(reading, as_counts=True))
    (values, trials), counts = successes.least, successes.counts / column.unit
    recording.trials = int(Points.of(trials, counts).median)
    if not values.any() or (values == trials).all():
        raise InputError(
            f'"{column.name}" is constant: {"every" if values.any() else "no"} trial is a success. '
            "Give shares that differ."
        )
    if trials.min() == trials.max():
        return recording
    below, above = max(observation.scheme.below, 0), observation.scheme.above
    if (below if above == np.inf else above - below) > _MOST_TERMS:
        raise InputError(
            f"With a column of trials, truncation may hide up to {_MOST_TERMS:,} of the lowest counts, or "
            "leave as many. Give trials= as one number, and fit the rows of each on their own."
        )
    sample = Sample(values, counts, 1.0, trials=trials)
    return Recording(
        sample, 0, recording.extent, [], recording.places, recording.drawn, trials=recording.trials
    )


def _uncensored(column: Column, tally: _Tally, observation: Observation, reading: Reading) -> Recording:
    if not len(tally.censored.counts):
        return record(column, reading)
    if tally.has_uncensored:
        return record(column.changed(observation.uncensored_only), reading)
    if EVENT in observation.roles:
        codes = " or ".join(f'"{code}"' for code in observation.scheme.seen or ["1"])
        raise InputError(
            f'Every value of "{observation.name}" is censored: "{observation.name_of(EVENT)}" is {codes} in '
            "no row. A fit needs some values that were seen. Check event=."
        )
    step = reading.resolution or float(reading.as_counts)
    return Recording(Sample(np.empty(0), np.empty(0), step), 0)


def _with_censored(recording: Recording, censored: Intervals, reading: Reading) -> Recording:
    lower, upper, counts = together(recording.open_ended, censored)
    if not len(counts):
        return recording
    if not len(recording.sample.weights) and (np.isinf(lower).all() or np.isinf(upper).all()):
        raise InputError("Every value is censored on the same side. Give some that were seen too.")
    ends = np.append(lower[np.isfinite(lower)], upper[np.isfinite(upper)])
    sample = _as_lifetimes(recording.sample, reading, is_whole(ends.round(9)))
    if sample.uncountable is None:
        lower, upper = _around_counts(lower, upper)
    intervals = together(sample.intervals, Intervals(lower, upper, counts))
    extremes = [
        end for end in (*recording.extent, ends.min(), ends.max()) if end is not None and end < np.inf
    ]
    recording.sample = replace(sample, intervals=intervals, censored=True)
    recording.extent, recording.censored = (float(min(extremes)), float(max(extremes))), round(counts.sum())
    return recording


def _as_lifetimes(seen: Sample, reading: Reading, whole_bounds: bool) -> Sample:
    """Counts only on request; and densities, as is usual for lifetimes, where rounding cannot matter."""
    if reading.as_counts or reading.resolution == 1:
        fractions = None if whole_bounds else "some censored values are not whole numbers"
        return replace(seen, uncountable=seen.uncountable or fractions)
    sparse = seen.counts.sum() < _TIED * len(seen.counts) and not (seen.zeros or seen.has_intervals)
    step = 0.0 if sparse and reading.resolution is None else seen.step
    whole = whole_bounds and (not len(seen.values) or is_whole(seen.values))
    return replace(seen, step=step, uncountable=_NOT_COUNTS if whole else "the values are not whole numbers")


def _around_counts(lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the first count that a range holds to the last, with both their cells."""
    return np.ceil(lower) - 0.5, np.floor(upper) + 0.5


def _windows(tally: _Tally, observation: Observation, unit: float, sample: Sample) -> Intervals:
    """As they were stated."""
    if observation.has_own_windows:
        lower, upper = tally.windows.middles
        return Intervals(lower, upper, tally.windows.counts / unit)
    scheme = observation.scheme
    return Intervals(np.array([scheme.below]), np.array([scheme.above]), np.array([sample.rows]))


def _within(windows: Intervals, recording: Recording) -> Sample:
    sample = recording.sample
    if len(windows.counts) > 1:
        # Where a row entered is a moment like the one at which it left, and is rounded up as often as down.
        ends = windows[:2] if sample.uncountable else _around_counts(*windows[:2])
        return replace(sample, windows=Intervals(*ends, windows.counts))
    stated = windows.lower[0], windows.upper[0]
    if stated == EVERYWHERE:
        return sample
    low, high = stated if recording.rounded or not len(sample.values) else _around_cells(*stated, sample)
    lower, upper, counts = sample.intervals
    lower, upper = np.where(lower <= stated[0], low, lower), np.where(upper >= stated[1], high, upper)
    sample = replace(
        sample,
        intervals=Intervals(lower, upper, counts),
        windows=Intervals(np.array([low]), np.array([high]), windows.counts),
    )
    return _with_cut_cells(sample) if recording.rounded else sample


def _around_cells(low: float, high: float, sample: Sample) -> tuple[float, float]:
    """Rows were kept by their recorded values, so the window holds the whole cell of each that it allows."""
    first, last, step = sample.values[0], sample.values[-1], sample.step
    if not step:
        return min(low, first), float(np.nextafter(max(high, last), np.inf))
    below, above = np.floor(np.array([first - low, high - last]).clip(0) / step + 1e-3)
    return float(first - (below + 0.5) * step), float(last + (above + 0.5) * step)


def _with_cut_cells(sample: Sample) -> Sample:
    """Values were rounded only after they were kept, so the window may end inside a cell."""
    (low, high), size = sample.window, len(sample.values)
    cells = Intervals(sample.lower[:size], sample.upper[:size], sample.counts)
    cut = (cells.lower < low) | (cells.upper > high)
    parts = Intervals(cells.lower.clip(low), cells.upper.clip(max=high), cells.counts).where(cut)
    return replace(
        sample,
        values=sample.values[~cut],
        counts=cells.counts[~cut],
        intervals=together(parts, sample.intervals),
    )
