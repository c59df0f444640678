"""The likeliest distribution of all: Kaplan and Meier's (1958) curve, or else Turnbull's (1976)."""

from typing import NamedTuple

import numpy as np

from infosift.families.intervals import Intervals
from infosift.families.points import Points
from infosift.families.sample import Sample

_ROUNDS = 2000
_ENOUGH_AT_RISK = 30


class Curve(NamedTuple):
    x: np.ndarray
    """Where it drops, ascending."""
    survival: np.ndarray
    """The share above each."""
    variance: np.ndarray | None
    """Of its log, by Greenwood's formula. None for Turnbull's curve."""
    window: tuple[float, float]
    """The shares are of the values in here."""


class Masses(NamedTuple):
    ranges: Intervals
    """Between the ends of the data's ranges, with the share of all values in each."""
    cross_entropy: float


def survival_curve(sample: Sample) -> Curve:
    """With delayed entry it starts once enough rows are at risk: among few it may drop to 0 for good."""
    lower, upper, counts = sample.intervals
    top = sample.window[1]
    if (upper < top).any() or (sample.windows.upper < top).any() or not len(sample.values):
        return _turnbull_curve(sample.summary)
    x, events = sample.values, sample.counts
    entered = (
        _rows_below(x, sample.windows.lower, sample.windows.counts) if sample.windows_differ else sample.rows
    )
    at_risk = entered - (events.cumsum() - events) - _rows_below(x, lower, counts)
    at_risk, start = np.maximum(at_risk, events), sample.window[0]
    enough = at_risk >= min(_ENOUGH_AT_RISK, at_risk.max() / 3)
    if sample.windows_differ and not enough[0] and enough[:-1].any():
        first = enough.argmax() + 1
        start = x[first - 1] + sample.step / 2
        x, events, at_risk = x[first:], events[first:], at_risk[first:]
    variance = np.cumsum(events / at_risk / (at_risk - events))
    return Curve(x, np.cumprod(1 - events / at_risk), variance, (start, top))


def likeliest_masses(outcomes: Intervals, windows: Intervals) -> Masses:
    """By Turnbull's EM, for ranges that include their lower end. A value is a range of no width."""
    upper = np.maximum(outcomes.upper, np.nextafter(outcomes.lower, np.inf))
    ends = np.unique(np.concatenate([outcomes.lower, upper, *windows[:2]]))
    weights = outcomes.counts / outcomes.counts.sum()
    seen = _Spans(ends.searchsorted(outcomes.lower), ends.searchsorted(upper), weights)
    possible = _Spans(
        ends.searchsorted(windows.lower),
        ends.searchsorted(windows.upper),
        windows.counts / outcomes.counts.sum(),
    )
    # Mass lies only from where a range begins or a window ends, and only if the reverse comes next.
    places = np.arange(len(ends) - 1)
    innermost = np.isin(places, np.append(seen.first, possible.stop)) & np.isin(
        places + 1, np.append(seen.stop, possible.first)
    )
    masses = innermost / innermost.sum()
    for _ in range(_ROUNDS):
        claimed = seen.claims(masses)
        growth = np.nan_to_num(claimed / possible.claims(masses)) if len(windows.counts) else claimed
        if growth[masses > 0].max() < 1 + 1e-7:
            break
        masses = masses * growth / (masses @ growth)
    cross_entropy = possible.weights @ np.log(possible.held(masses)) - weights @ np.log(seen.held(masses))
    return Masses(Intervals(ends[:-1], ends[1:], masses).where(masses > 0), float(cross_entropy))


class _Spans(NamedTuple):
    """Ranges as runs of the places that may hold mass."""

    first: np.ndarray
    stop: np.ndarray
    weights: np.ndarray

    def held(self, masses: np.ndarray) -> np.ndarray:
        below = np.append(0, masses.cumsum())
        return np.maximum(below[self.stop] - below[self.first], 1e-15)

    def claims(self, masses: np.ndarray) -> np.ndarray:
        """For each place, the slope by its mass of the ranges' log-likelihood."""
        each, size = self.weights / self.held(masses), len(masses) + 1
        return (
            (np.bincount(self.first, each, size) - np.bincount(self.stop, each, size)).cumsum()[:-1].clip(0)
        )


def _turnbull_curve(sample: Sample) -> Curve:
    """Within a range that holds mass the curve is unknown, and is drawn as dropping in the middle."""
    lower, upper = (np.append(sample.values, ends) for ends in sample.intervals[:2])
    windows = sample.windows._replace(upper=np.nextafter(sample.windows.upper, np.inf))  # a bound can be seen
    lower, upper, masses = likeliest_masses(Intervals(lower, upper, sample.weights), windows).ranges
    start, stop = window = _well_covered(sample)
    masses = masses * ((lower >= start) & (lower < stop))
    masses /= masses.sum()
    x = np.where(lower == -np.inf, upper, lower + (upper - lower) / 2)
    shown = np.isfinite(x) & (masses > 1e-3 / sample.rows)
    return Curve(x[shown], (1 - masses.cumsum()).clip(0)[shown], None, window)


def _well_covered(sample: Sample) -> tuple[float, float]:
    """Where enough rows could be seen. Farther out, one row may take any share of the mass."""
    if not sample.windows_differ:
        return sample.window
    lower, upper, rows = sample.windows
    few = min(_ENOUGH_AT_RISK / sample.rows, 0.1)
    start, stop = Points.of(lower, rows).quantile(few), Points.of(upper, rows).quantile(1 - few)
    stop += sample.step / 2
    holds_values = ((sample.lower >= start) & (sample.upper < stop)).any()
    return (float(start), float(stop)) if holds_values else sample.window


def _rows_below(x: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(ends)
    return np.append(0, counts[order].cumsum())[ends[order].searchsorted(x)]
