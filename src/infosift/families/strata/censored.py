"""The strata and cells of a sample whose intervals overlap, or whose rows have windows of their own."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from infosift.families.intervals import Intervals, inner_points, together
from infosift.families.model import Model
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.strata.base import Recorded
from infosift.families.strata.uneven import UnevenStrata, cuts_among
from infosift.families.tilting import Overlaps

_STRATA_OF_A_KIND = 128
# A range is a value, or is open above, or open below, or closed. Windows come in the same four kinds.
_KINDS = 4


@dataclass(frozen=True)
class CensoredStrata(UnevenStrata):
    sample: Sample

    @classmethod
    def of(cls, sample: Sample) -> Self:
        cuts, evidence = _cells(sample)
        short = replace(sample.summary, intervals=sample.fine_summary.intervals.summary(cuts))
        ends = np.concatenate([short.values, *short.intervals[:2], *short.windows[:2]])
        ends = np.unique(ends[np.isfinite(ends)])
        edges = np.union1d(cuts, ends[:: 1 + len(ends) // _STRATA_OF_A_KIND] - sample.step / 2)
        size = 2 * _KINDS * (len(edges) + 1)
        strata = cls(edges, np.zeros(size), np.full(size, np.inf), cuts, evidence, short, sample)
        return replace(
            strata, observed=np.bincount(strata.holding(short), np.abs(short.signed_weights), size)
        )

    def of_rows(self, rows: Recorded) -> list[np.ndarray]:
        outcomes = self._of_ranges(rows.lower, rows.upper, windows=False)
        if rows.windows is None or not self.sample.windows_differ:
            return [outcomes]
        return [outcomes, self._of_ranges(*rows.windows, windows=True)]

    def _of_ranges(self, lower: np.ndarray, upper: np.ndarray, *, windows: bool) -> np.ndarray:
        """The stratum of each, by its kind and by where it is."""
        low, high = self.sample.window
        slack = self.sample.step
        kinds = [lower == upper, upper >= high - slack, lower <= low + slack]
        places = np.select(kinds, [lower, lower, upper], inner_points(lower, upper))
        kind = np.select(kinds, [0, 1, 2], 3) + _KINDS * windows
        return kind * (len(self.edges) + 1) + self.edges.searchsorted(places, side="right")

    def overlaps(self, model: Model) -> Overlaps:
        sample, short = self.sample, self.short
        everywhere = Intervals(np.array([-np.inf]), np.array([np.inf]), np.array([sample.rows]))
        windows = short.windows if short.truncated else everywhere
        lower, upper, weights = together(short.intervals, windows._replace(counts=-windows.counts))
        passed = np.append(0, sample.counts.cumsum())[sample.values.searchsorted(self._bounds)]
        values = np.diff(passed)
        logs = np.vstack(
            [np.log(np.eye(len(values))[values > 0]), self._log_parts(model.whole(), lower, upper)]
        )
        return Overlaps(logs, np.append(values[values > 0], weights))

    def log_shares(self, nearby: Model) -> np.ndarray:
        return nearby.log_between(self._bounds[:-1], self._bounds[1:])

    def influence(self, shares: np.ndarray) -> np.ndarray:
        short = self.short
        ranges = shares[len(shares) - len(short.intervals.counts) - max(len(short.windows.counts), 1) :]
        values = np.eye(len(self.evidence))[self.cuts.searchsorted(short.values, side="right")]
        return np.vstack([values, ranges if short.windows_differ else ranges[:-1]])

    @property
    def _bounds(self) -> np.ndarray:
        return np.concatenate([[-np.inf], self.cuts, [np.inf]])

    def _log_parts(self, model: Model, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """Ranges x cells. A range holds some cells whole, and at each end a part of one."""
        bounds, ranges, cells = self._bounds, np.arange(len(lower)), np.arange(len(self.evidence))
        first, last = self.cuts.searchsorted(lower, side="right"), self.cuts.searchsorted(upper)
        inside = (cells >= first[:, None]) & (cells <= last[:, None])
        logs = np.where(inside, model.log_between(bounds[:-1], bounds[1:]), -np.inf)
        for cell, cut in ((first, lower > bounds[first]), (last, upper < bounds[last + 1])):
            if cut.any():
                part = np.maximum(lower, bounds[cell])[cut], np.minimum(upper, bounds[cell + 1])[cut]
                logs[ranges[cut], cell[cut]] = model.log_between(*part)
        # Where even the logs have lost a range, the test takes it for spread evenly.
        logs = np.where(np.isfinite(logs.max(axis=1, keepdims=True)), logs, np.log(inside))
        return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)


def _cells(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The cuts between the cells, and the rows that speak for each.

    Rows that are censored on the commoner side only say where a value is not.
    """
    (low, high), short = sample.window, sample.summary
    lower, upper, counts = short.intervals
    open_above, open_below = upper >= high, lower <= low
    mute = max(open_above, open_below, key=lambda side: counts[side].sum())
    inside = np.where(open_above, lower, np.where(open_below, upper, inner_points(lower, upper)))
    telling = ~mute & np.isfinite(inside)
    if not (len(sample.values) or telling.any()):
        return np.empty(0), np.zeros(1)
    places = Points(sample.values, sample.counts)
    if telling.any():
        places = Points.of(np.append(places.x, inside[telling]), np.append(places.weights, counts[telling]))
    cuts = cuts_among(places)
    # Beyond the farthest censored row lies the mass that was never seen: a cell that can be too full too.
    farthest = np.append(lower[open_above].max(initial=-np.inf), upper[open_below].min(initial=np.inf))
    beyond = farthest[
        [farthest[0] > cuts.max(initial=places.x[0]), farthest[1] < cuts.min(initial=places.x[-1])]
    ]
    # Beyond a pile, as at a cap, a model expects rows where none lie.
    piles = [
        np.nextafter(sample.values[::-side][0] + side * sample.step / 2, side * np.inf)
        for side in (-1, 1)
        if sample.is_piled(side)
    ]
    cuts = np.unique(_on_edges(np.concatenate([cuts, beyond, piles]), sample))
    cuts = cuts[(cuts > low) & (cuts < high)]
    return cuts, places.weights_between(cuts)


def _on_edges(cuts: np.ndarray, sample: Sample) -> np.ndarray:
    """No cut may halve a rounded value. Without values, the data tells of nothing between its ends."""
    if len(sample.values):
        first, step = sample.values[0], sample.step
        return first + (np.floor((cuts - first) / step + 0.75) - 0.5) * step if step else cuts
    ends = np.unique(sample.summary.intervals[:2])
    ends = ends[np.isfinite(ends)]
    return ends[np.abs(ends - cuts[:, None]).argmin(axis=1)]
