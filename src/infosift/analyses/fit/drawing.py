"""The numbers behind the picture of the fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import rel_entr

from infosift.analyses.fit.curves import as_if_complete, has_heavy_tail, survival_of
from infosift.analyses.fit.describing import stretch_label
from infosift.families.definitions import model_of
from infosift.families.intervals import Intervals
from infosift.families.inverse import rough_quantiles
from infosift.families.model import Model
from infosift.families.nonparametric import survival_curve
from infosift.families.sample import Sample
from infosift.families.strata.complete import between_intervals
from infosift.families.strata.trials import TrialStrata
from infosift.results.deferred import Deferred
from infosift.results.fitting import FittedFamily, Overlay, Picture

_MOST_BARS = 80
_MOST_LABELS = 40
_MOST_SHARES = 30
_CURVE_POINTS = 300
_QUANTILES = 200


@dataclass(frozen=True)
class Drawing(Deferred[Picture]):
    fits: tuple[FittedFamily, ...]
    sample: Sample
    nats: float
    """In one of the result's unit."""

    def make(self) -> Picture:
        sample = self.sample
        models = [replace(model_of(fit.definition, fit.params), window=sample.window) for fit in self.fits]
        with np.errstate(all="ignore"):
            if sample.labels:
                return _labelled_bars(models, sample, self.nats)
            if sample.trials is not None:
                return _bars_of_shares(models, sample, self.nats)
            if sample.censored or sample.uneven or has_heavy_tail(sample):
                return _with_curves(models, sample, self.nats)
            return _of_numbers(models, sample, self.nats)


def _of_numbers(models: list[Model], sample: Sample, nats: float) -> Picture:
    first, last = sample.span
    if sample.step and last - first <= _MOST_BARS * sample.step:
        places = np.arange(round((last - first) / sample.step) + 1)
        return _bars(models, sample, nats, first + places * sample.step)
    if len(sample.without_zeros.values) < 2:
        return _bars(models, sample, nats, np.append(sample.lower, sample.upper))
    return _histogram(models, sample, nats)


def _with_curves(models: list[Model], sample: Sample, nats: float) -> Picture:
    curve = survival_curve(sample)
    survival = survival_of(curve, sample)
    models = [replace(model, window=curve.window) for model in models]
    picture = _of_numbers(models, as_if_complete(curve, sample) if sample.uneven else sample, nats)
    grid, steps = np.array(survival.grid), survival.leads and bool(picture.quantiles)
    halfway = 1 - np.add(survival.reaching, survival.shares) / 2

    def with_curve(overlay: Overlay, model: Model) -> Overlay:
        # A count's share drops at the count itself, as the data's does.
        line = model.above(np.floor(grid) + 0.5 if model.family.discrete else grid)
        quantiles = _floats(_quantiles(model, halfway, sample.summary, 0)) if steps else overlay.quantiles
        return replace(overlay, survival=_floats(line), quantiles=quantiles)

    overlays = tuple(map(with_curve, picture.overlays, models))
    quantiles = survival.x if steps else picture.quantiles
    return replace(picture, quantiles=quantiles, overlays=overlays, survival=survival)


def _bars_of_shares(models: list[Model], sample: Sample, nats: float) -> Picture:
    """Successes as a share of each row's trials."""
    strata = TrialStrata.of(sample)
    shares, rows = strata.shares_of_successes()
    rough = (np.ptp(shares) or 1) / np.clip(3 * sample.rows ** (1 / 3), 8, _MOST_SHARES)
    widths = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    width = widths[widths >= rough][0]
    first = min(np.floor(shares.min() / width), np.ceil(1 / width) - 1)
    edges = width * np.arange(first, max(np.ceil(shares.max() / width), first + 1) + 1)
    observed = np.bincount(edges[1:-1].searchsorted(shares + 1e-12), rows, len(edges) - 1) / rows.sum()
    expected = [strata.rows_by_share(model, edges[1:-1]) / rows.sum() for model in models]
    labels = [f"{low:.6g} to {high:.6g}" for low, high in pairwise(edges)]
    return replace(
        _side_by_side(labels, observed, expected, nats), caption="As a share of each row's trials."
    )


def _side_by_side(
    labels: Sequence[str], observed: np.ndarray, expected: list[np.ndarray], nats: float
) -> Picture:
    overlays = (Overlay(_floats(each), _floats(rel_entr(observed, each) / nats), (), ()) for each in expected)
    return Picture(tuple(labels), (), False, _floats(observed), (), (), tuple(overlays), None)


def _labelled_bars(models: list[Model], sample: Sample, nats: float) -> Picture:
    """The commonest labels, and one bar for the rest."""
    codes = np.arange(len(sample.labels))
    observed = np.bincount(sample.values.astype(int), sample.counts, len(codes)) / sample.rows
    order = np.argsort(-observed, kind="stable")
    starts = codes[: _MOST_LABELS + 1]
    labels = [sample.labels[code] for code in order[starts]]
    if len(codes) > len(starts):
        labels[-1] = f"{len(codes) - _MOST_LABELS:,} others"
    shares = [observed, *(np.exp(model.family.log_density(codes)) for model in models)]
    observed, *expected = (np.add.reduceat(each[order], starts) for each in shares)
    return _side_by_side(labels, observed, expected, nats)


def _bars(models: list[Model], sample: Sample, nats: float, edges: np.ndarray) -> Picture:
    """One for each value or range."""
    edges = np.unique(between_intervals(edges, sample))
    low, high = sample.lower.min(), sample.upper.max()
    inner = edges[(edges > low + sample.step / 4) & (edges < high - sample.step / 4)]
    edges = np.array(
        [low, *inner[:: 1 + len(inner) // _MOST_BARS], high if sample.step else np.nextafter(high, np.inf)]
    )
    expected = [np.exp(model.log_between(edges[:-1], edges[1:])) for model in models]
    return _side_by_side(_labels(edges, sample), _shares(sample, edges), expected, nats)


def _histogram(models: list[Model], sample: Sample, nats: float) -> Picture:
    """Of the values, without the farthest tails, and without zeros if the best model gives them a mass."""
    apart = models[0].p_zero is not None
    ranked = sample.without_zeros if apart else sample
    shown = replace(ranked, intervals=Intervals())
    edges, logarithmic = _bar_edges(shown)
    along = np.log10(edges) if logarithmic else edges
    grid = (np.geomspace if logarithmic else np.linspace)(edges[0], edges[-1], _CURVE_POINTS)
    observed = _shares(shown, edges) * shown.rows / sample.rows

    size = int(min(ranked.rows, _QUANTILES))
    levels = (np.arange(size) + 0.5) / size
    levels = levels[np.isin(ranked.points().quantile(levels), shown.values) | (not sample.has_intervals)]

    def overlay(model: Model) -> Overlay:
        zeros = _share_of_zeros(model, sample.step) if apart else 0
        holds_zero = (edges[:-1] <= 0) & (edges[1:] > 0)
        expected = (np.exp(model.log_between(edges[:-1], edges[1:])) - zeros * holds_zero).clip(0)
        curve = _density(model, grid) * (grid * np.log(10) if logarithmic else 1)
        heights, contributions = expected / np.diff(along), rel_entr(observed, expected) / nats
        return Overlay(
            *map(_floats, (heights, contributions, curve, _quantiles(model, levels, sample, zeros)))
        )

    left_out = {
        "zeros": sample.rows - ranked.rows,
        "rows that are ranges": ranked.rows - shown.rows,
        "values far out in the tails": round(shown.rows - observed.sum() * sample.rows),
    }
    caption = ", ".join(f"{what} ({rows:,.0f})" for what, rows in left_out.items() if round(rows))
    return Picture(
        _labels(edges, sample),
        _floats(edges),
        logarithmic,
        _floats(observed / np.diff(along)),
        _floats(grid),
        _floats(ranked.points().quantile(levels)),
        tuple(map(overlay, models)),
        f"Not shown: {caption}." if caption else None,
    )


def _bar_edges(sample: Sample) -> tuple[np.ndarray, bool]:
    """And whether they are spaced by ratio, as a long tail of positive values calls for."""
    points, step = sample.points(), sample.step
    low, high = points.x[0], points.x[-1]
    quartile, upper_quartile = points.quantile(np.array([0.25, 0.75]))
    reach = 12 * (upper_quartile - quartile or points.deviation)
    logarithmic = bool(low > step / 2 and high > upper_quartile + reach and high > 30 * low)
    if not logarithmic:
        low, high = max(low, quartile - reach), min(high, upper_quartile + reach)
    bars = int(np.clip(2.5 * sample.rows ** (1 / 3), 6, 60))
    edges = (np.geomspace if logarithmic else np.linspace)(low, np.nextafter(high, np.inf), bars + 1)
    if step:
        # Bars hold whole cells, and as many each, or the histogram would show a false comb.
        places = np.floor((edges - points.x[0]) / step + 1e-6)
        places[-1] += 1
        if not logarithmic:
            width = np.ceil((places[-1] - places[0]) / bars)
            places = np.arange(places[0], places[-1] + width, width)
        edges = points.x[0] + (places - 0.5) * step
    return np.unique(edges), logarithmic


def _density(model: Model, x: np.ndarray) -> np.ndarray:
    """For a family of counts, a smooth line through its masses."""
    family = model.family
    low, high = model.window
    seen = model.whole().log_between(np.array([low]), np.array([high]))
    density = np.exp(family.log_density(x, *model.params) - seen) * (1 - (model.p_zero or 0))
    possible = (x >= max(family.support[0] - 0.5 * family.discrete, low)) & (x <= high)
    return np.where(np.isfinite(density) & possible, density, 0)


def _labels(edges: np.ndarray, sample: Sample) -> tuple[str, ...]:
    return tuple(stretch_label(lower, upper, sample) for lower, upper in pairwise(edges))


def _shares(sample: Sample, edges: np.ndarray) -> np.ndarray:
    return sample.points().weights_between(edges)[1:-1] / sample.rows


def _share_of_zeros(model: Model, step: float) -> float:
    return (
        np.exp(model.log_between(np.array([-step / 2]), np.array([step / 2])))[0]
        if step
        else model.p_zero or 0
    )


def _quantiles(model: Model, levels: np.ndarray, sample: Sample, zeros: float) -> np.ndarray:
    """Without this share of zeros."""
    targets = levels * (1 - zeros)
    targets += zeros * (targets >= model.below(np.array([-sample.step / 2])))
    return rough_quantiles(model, targets, sample.points())


def _floats(numbers: np.ndarray) -> tuple[float, ...]:
    return tuple(numbers.tolist())
