"""What in the data explains why no family is consistent with it."""

from collections.abc import Iterator, Sequence

import numpy as np

from infosift.analyses.fit.frequencies import Drawn
from infosift.analyses.fit.resolution import heaps
from infosift.families.sample import Sample
from infosift.phrases import listing
from infosift.results.fitting import FittedFamily

_FEW_VALUES = 12
_BARS = 24
# In standard errors: with two dozen bars, a smooth sample shows so deep a valley about once in a thousand.
_DEEP = 4
_STRONG_TREND = 0.5


def causes(name: str, sample: Sample, drawn: Sequence[Drawn], best: FittedFamily) -> Iterator[str]:
    """`drawn` is empty where the order of the rows says nothing. Heaping is told whatever the verdict."""
    if best.verdict == "consistent" or sample.labels or sample.trials is not None:
        return
    few = len(sample.values) <= _FEW_VALUES
    if not few:
        yield from _piles(name, sample, best)
    if sample.has_intervals or sample.uneven:
        return
    if few and best.verdict == "poor" and sample.rows >= 5 * len(sample.values):
        yield (
            f'"{name}" takes only {len(sample.values)} values. If they are codes or chosen levels, no family '
            "need describe them: use their shares, or name the column in categorical=."
        )
    if best.verdict == "poor":
        peaks = () if few or len(heaps(sample)) else _peaks(sample)
        if len(peaks) > 1:
            places = listing([f"{peak:.4g}" for peak in peaks], len(peaks))
            yield (
                f'"{name}" has {len(peaks)} peaks, near {places}. '
                "If it mixes several kinds of rows, fit each with by=."
            )
        if abs(trend := _trend(drawn)) > _STRONG_TREND:
            yield (
                f'"{name}" {"rises" if trend > 0 else "falls"} with the order of the rows (a rank '
                f"correlation of {trend:.2f}). A trend has no one distribution: fit the changes, or each "
                "period with by=."
            )


def _piles(name: str, sample: Sample, best: FittedFamily) -> Iterator[str]:
    """An extreme value that is far commoner than those beside it, and has no mass in the model."""
    held = {0: "p_zero" in best.params, 1: "p_one" in best.params}
    for word, sign, side in (("lowest", "<=", -1), ("highest", ">=", 1)):
        value, rows = sample.values[::-side][0], sample.counts[::-side][0]
        if sample.is_piled(side) and not held.get(value):
            yield (
                f'{rows / sample.rows:.0%} of "{name}" is piled on its {word} value, {value:.12g}. '
                "If that is a limit of detection or a cap, those rows are censored: "
                f'write them as "{sign}{value:.12g}".'
            )


def _peaks(sample: Sample) -> list[float]:
    """The tops of a histogram that deep valleys part. Piles at the ends are left out."""
    points = sample.points()
    x, rows = points.x[1:-1], points.weights[1:-1]
    by_ratio = x[0] > 0 and points.mean > 2 * points.median
    along = np.log(x) if by_ratio else x
    width = np.ptp(along) / _BARS
    if sample.step and not by_ratio:  # Bars with unequal numbers of cells would make a comb.
        width = np.ceil(width / sample.step) * sample.step
    bars = ((along - along[0]) / width + 1e-6).astype(int)
    counts, sums = np.bincount(bars, rows), np.bincount(bars, rows * x)
    # Twice the root of a count has a standard error of 1.
    heights = np.append(2 * np.sqrt(counts), 0)

    def towers(high: float, low: float) -> bool:
        return high - low > _DEEP * np.sqrt(2) and low**2 < high**2 * 2 / 3

    peaks, top, valley = [], None, 0.0
    for bar, height in enumerate(heights):
        if top is None:
            top, valley = (bar, valley) if towers(height, valley) else (None, min(valley, height))
        elif height > heights[top]:
            top = bar
        elif towers(heights[top], height):
            peaks.append(float(sums[top] / counts[top]))
            top, valley = None, height
    return peaks


def _trend(drawn: Sequence[Drawn]) -> float:
    """Spearman's correlation with the order of the rows, or 0 if they are merely sorted."""
    values = np.concatenate([[], *(each.values for each in drawn)])
    steps = np.diff(values)
    if len(values) < _BARS or (steps >= 0).all() or (steps <= 0).all():
        return 0.0
    ascending = np.sort(values)
    ranks = ascending.searchsorted(values) + ascending.searchsorted(values, side="right")
    return float(np.corrcoef(np.arange(len(values)), ranks)[0, 1])
