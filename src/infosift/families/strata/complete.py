"""The strata of a sample that one histogram describes."""

import numpy as np

from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.strata.base import Strata

_MOST_VALUES = 256
_MOST_LABELS = 2048
_EVEN_STEPS = 24


def stratify(sample: Sample) -> Strata:
    x, step = sample.values, sample.step
    points, picked = Points(x, sample.counts), np.arange(len(x))
    if sample.labels:
        picked = np.arange(0, len(x), 1 + len(x) // _MOST_LABELS)
    elif len(x) > _MOST_VALUES:
        picked = np.union1d(points.group_starts(_MOST_VALUES), len(x) - 1)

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
        edges = np.union1d(points.midpoints[picked[picked > 0] - 1], _through_emptiness(x))
    edges = between_intervals(edges, sample)

    observed = sample.points().weights_between(edges)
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
