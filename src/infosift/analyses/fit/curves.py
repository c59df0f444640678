"""The numbers behind the survival curves: of censored data, and of a heavy tail."""

import numpy as np
from scipy.special import ndtri

from infosift.families.intervals import Intervals
from infosift.families.nonparametric import Curve
from infosift.families.sample import Sample
from infosift.results.fitting import Survival

_STEPS = 300
_GRID_POINTS = 150
_MOST_MARKS = 150
_FEWEST_IN_A_TAIL = 10


def has_heavy_tail(sample: Sample) -> bool:
    """Whether the largest value is well beyond an exponential's, which is about IQR x log(rows)."""
    points = sample.points()
    quartile, upper_quartile = points.quantile(np.array([0.25, 0.75]))
    far = upper_quartile + 1.2 * (upper_quartile - quartile or points.deviation) * np.log(sample.rows)
    return bool(np.count_nonzero(sample.values > 0) >= _FEWEST_IN_A_TAIL and sample.values[-1] > far)


def as_if_complete(curve: Curve, sample: Sample) -> Sample:
    """The complete sample that would have this curve. What the curve leaves over lies beyond the data."""
    rows = -np.diff(curve.survival, prepend=1) * sample.rows
    beyond = np.append(1, curve.survival)[-1:] * sample.rows
    rest = Intervals(np.array([sample.span[1]]), np.array([np.inf]), beyond).where(beyond > 1e-6)
    step = sample.step if np.isin(curve.x, sample.values).all() else 0.0
    uncountable = sample.uncountable if step else "is a curve"
    return Sample(curve.x[rows > 0], rows[rows > 0], step, rest, uncountable)


def survival_of(curve: Curve, sample: Sample) -> Survival:
    shown = _thinned(curve.survival)
    x, shares = curve.x[shown], curve.survival[shown]
    low, high = _band(shares, curve.variance[shown]) if curve.variance is not None else (x[:0], x[:0])
    first, last = sample.span[0], min(sample.span[1], curve.window[1])
    # Lifetimes are drawn from 0, unless they lie so far from it that the curve would be squeezed.
    start = max(curve.window[0], 0 if -sample.step <= first < last / 3 else first - (last - first) / 20)
    grid = np.linspace(start, last, _GRID_POINTS)
    if len(positive := x[x > 0]):
        grid = np.union1d(grid, np.geomspace(positive[0], last, _GRID_POINTS))
    lower, upper, _ = sample.intervals
    marks = np.sort(lower[(upper >= sample.window[1]) & (lower >= start)])
    marks = marks if len(marks) <= _MOST_MARKS and curve.variance is not None else marks[:0]
    name = "observed" if not (sample.censored or sample.uneven) else "Kaplan-Meier"
    return Survival(
        name="Turnbull's estimate" if curve.variance is None else name,
        x=tuple(x.tolist()),
        reaching=tuple(np.append(1, curve.survival)[shown].tolist()),
        shares=tuple(shares.tolist()),
        low=tuple(low.tolist()),
        high=tuple(high.tolist()),
        censored=tuple(marks.tolist()),
        grid=tuple(grid.tolist()),
        start=float(curve.window[0]),
        stop=float(curve.window[1]),
        leads=sample.censored or sample.uneven,
        heavy=has_heavy_tail(sample),
    )


def _thinned(shares: np.ndarray) -> np.ndarray:
    """The places of a few hundred steps: evenly down the curve, and ever closer towards both its ends."""
    size = len(shares)
    if size <= _STEPS:
        return np.arange(size)
    even = np.searchsorted(-shares, np.linspace(-shares[0], -shares[-1], _STEPS)).clip(max=size - 1)
    ladder = np.geomspace(1, size, _STEPS // 3).astype(int)
    return np.unique(np.concatenate([even, ladder - 1, size - ladder]))


def _band(shares: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """95% at each point, on the scale of log(-log), which keeps it between 0 and 1."""
    reach = np.nan_to_num(ndtri(0.975) * np.sqrt(variance) / -np.log(shares))
    return shares ** np.exp(reach), shares ** np.exp(-reach)
