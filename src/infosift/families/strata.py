"""The data cut into a few hundred ranges, which the test of every family regroups as it needs."""

from dataclasses import dataclass

import numpy as np

from infosift.families.intervals import inner_points
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.lazy import lazy

_MOST_VALUES = 256
_MOST_LABELS = 2048
_EVEN_STEPS = 24


@dataclass(frozen=True)
class Strata:
    edges: np.ndarray
    observed: np.ndarray
    """The rows below the first edge, between each two, and from the last."""
    outcomes: np.ndarray
    """How many recordable outcomes each range holds: infinitely many, for exact values."""

    @lazy
    def occupied(self) -> tuple[int, int]:
        """The first and the last range that holds a row."""
        first, last = np.flatnonzero(self.observed)[[0, -1]].tolist()
        return first, last

    def holding(self, sample: Sample) -> np.ndarray:
        """The range that each outcome is in."""
        points = np.append(sample.values, inner_points(sample.intervals.lower, sample.intervals.upper))
        return self.edges.searchsorted(points, side="right")


def stratify(sample: Sample) -> Strata:
    x, step = sample.values, sample.step
    picked = np.arange(len(x))
    if sample.labels:
        picked = np.arange(0, len(x), 1 + len(x) // _MOST_LABELS)
    elif len(x) > _MOST_VALUES:
        picked = np.union1d(Points(x, sample.counts).group_starts(_MOST_VALUES), len(x) - 1)

    if len(x) == 0:
        edges = x
    elif step:
        places = np.round((x - x[0]) / step)
        outwards = np.round(np.geomspace(1, places[-1] + 10, 16)) if not sample.labels else places[:0]
        if sample.labels or len(x) <= _MOST_VALUES:
            # Both sides of each value, so that an empty stretch is a range of its own.
            inner = np.append(places[picked], places[picked] + 1)
        else:
            inner = np.ceil((places[picked[1:] - 1] + places[picked[1:]]) / 2)
            inner = np.append(inner, np.linspace(0, places[-1], _EVEN_STEPS).round())
        places = np.concatenate([inner, [0, places[-1] + 1], -outwards, places[-1] + 1 + outwards])
        edges = x[0] + (np.unique(places) - 0.5) * step
    else:
        after = picked[picked > 0]
        edges = np.union1d(x[after - 1] + (x[after] - x[after - 1]) / 2, _through_emptiness(x))
    edges = between_intervals(edges, sample)

    rows = np.searchsorted(edges, sample.points().x, side="right")
    observed = np.bincount(rows, sample.points().weights, minlength=len(edges) + 1)
    outcomes = np.full(len(observed), np.inf)
    if step:
        widths = np.round(np.diff(edges) / step)
        outcomes = (
            np.concatenate([widths[:1], widths, widths[-1:]]) if len(widths) else np.ones(len(observed))
        )
    outcomes[np.searchsorted(edges, sample.intervals.lower + step / 4, side="right")] = 1
    return Strata(edges, observed, outcomes)


def _through_emptiness(x: np.ndarray) -> np.ndarray:
    """Edges beyond the values and across any gaps, so that the test sees mass where no rows lie."""
    if len(x) < 2:
        return x[:0]
    span = x[-1] - x[0]
    below, above = (np.geomspace(gap / 2, span, 10) for gap in (x[1] - x[0], x[-1] - x[-2]))
    edges = np.concatenate([x[0] - below, np.linspace(x[0], x[-1], _EVEN_STEPS), x[-1] + above])
    return np.setdiff1d(edges[np.isfinite(edges)], x[[0, -1]])


def between_intervals(edges: np.ndarray, sample: Sample) -> np.ndarray:
    """These edges and the intervals' own, less any that would cut an interval in two."""
    if not sample.has_intervals:
        return edges
    lower, upper, _ = sample.intervals
    slack = sample.step / 4
    edges = np.unique(np.concatenate([edges, lower, upper]))
    edges = edges[np.isfinite(edges)]
    edges = edges[np.diff(edges, prepend=-np.inf) > slack]
    begun = np.searchsorted(np.sort(lower), edges - slack)
    ended = np.searchsorted(np.sort(upper), edges + slack, side="right")
    return edges[begun == ended]
