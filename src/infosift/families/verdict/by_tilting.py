"""The test of a fit where rows were observed in different ways, so that there are no counts to compare.

The same likelihood, censoring and truncation included, says whether tilting the model is needed (Wilks 1938).
On a complete sample this is the G-test, and on censored lifetimes it compares the hazard in each cell.
"""

import numpy as np
from scipy.special import chdtrc, ndtri

from infosift.families.estimation import Estimate, Unfit, estimate
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.sample import Sample
from infosift.families.strata.uneven import UnevenStrata
from infosift.families.tilting import Tilt, likeliest_tilt, tilted
from infosift.families.trials import BetaBinomial, Binomial
from infosift.families.verdict.misfits import JudgedCells
from infosift.families.verdict.simulation import LEAST_P

_SMOOTH_DIRECTIONS = 2
_BEYOND_DOUBT = 1e-9


def judge_by_tilting(
    estimate: Estimate, sample: Sample, strata: UnevenStrata, variation: Variation | None
) -> JudgedCells:
    """The effect is for each row that tells where its value is, so that censoring does not dilute it."""
    p_value, tilt = _tilt_test(estimate, strata, variation)
    freedom = max(tilt.freedom - estimate.estimated, 0)
    effect = max(0.0, float(tilt.gain - freedom / 2) / max(strata.evidence.sum(), 1))
    if isinstance(estimate.model.family, Binomial) and sample.trials is not None:
        p_spread, gain = _overdispersion(estimate, sample, variation)
        p_value, effect = _either(p_value, p_spread), max(effect, (gain - 0.5) / sample.rows)
    expected, shares = tilt.expected.clip(1e-300), tilt.expected / sample.rows
    return JudgedCells(max(p_value, LEAST_P), effect, strata.cuts, tilt.observed, expected, shares)


def _tilt_test(estimate: Estimate, strata: UnevenStrata, variation: Variation | None) -> tuple[float, Tilt]:
    """The p-value of the more unusual gain: from free factors, or from factors that change smoothly.

    Neither counts what a change of the parameters could gain, as in Dzhaparidze and Nikulin's (1974) test.
    """
    overlaps = strata.overlaps(estimate.model)
    tilt, cells = tilted(overlaps), len(strata.evidence)
    if not tilt.freedom:
        return 1.0, tilt
    shares = overlaps.at(np.zeros(cells))[1]
    information = overlaps.information(shares)
    departures = variation.departures(strata.influence(shares), strata.short) if variation else None

    def p_value(gain: float, freedom: int, wider: np.ndarray, narrower: np.ndarray) -> float:
        if freedom < 1:
            return 1.0
        alone = chdtrc(freedom, 2 * max(gain, 0))
        if departures is None:
            return float(alone)
        spread = _explained(departures, information, wider) - _explained(departures, information, narrower)
        return max(float(alone), _p_in_folds(2 * max(gain, 0), spread))

    free, none = np.eye(cells), np.empty((cells, 0))
    p_whole = p_value(tilt.gain, tilt.freedom, free, none)
    if p_whole < _BEYOND_DOUBT:
        return p_whole, tilt
    refit, smooth = _directions(estimate.nearby, strata)
    refit_gain, smooth_gain = (
        likeliest_tilt(overlaps, each, np.zeros(each.shape[1]))[0] for each in (refit, smooth)
    )
    left = tilt.freedom - refit.shape[1]
    p_free = min(p_whole, p_value(tilt.gain - refit_gain, left, free, refit))
    if left <= _SMOOTH_DIRECTIONS:
        return p_free, tilt
    p_smooth = p_value(smooth_gain - refit_gain, smooth.shape[1] - refit.shape[1], smooth, refit)
    return _either(p_free, p_smooth), tilt


def _either(one: float, other: float) -> float:
    """The p-value of the smaller of two (Šidák 1967)."""
    return 1 - (1 - min(one, other)) ** 2


def _overdispersion(binomial: Estimate, sample: Sample, variation: Variation | None) -> tuple[float, float]:
    """The p-value, and the beta-binomial's gain. Among few rows, cells overlook too wide a spread."""
    try:
        wider = estimate(BetaBinomial(binomial.model.params[0]), sample, with_zeros=False)
    except Unfit:
        return 1.0, 0.0
    gain = max(wider.log_likelihood - binomial.log_likelihood, 0)
    effect = variation.design_effect(wider.logs - binomial.logs, sample) if variation else 1
    # The binomial lies on the edge of the wider family, so half of its samples gain nothing.
    return float(chdtrc(1, 2 * gain / effect)) / 2 if gain > 0 else 1.0, gain


def _directions(nearby: Model | None, strata: UnevenStrata) -> tuple[np.ndarray, np.ndarray]:
    """In columns: the log factors that the parameters can imitate, and those with the smoothest others."""
    rows = strata.evidence + 0.5
    scale = np.sqrt(rows / rows.sum())[:, None]

    def new_among(columns: np.ndarray, known: np.ndarray, least: float) -> np.ndarray:
        columns = columns * scale
        axes, sizes, _ = np.linalg.svd(columns - known @ (known.T @ columns), full_matrices=False)
        return axes[:, sizes > least]

    refit = np.empty((len(rows), 0))
    if nearby is not None:
        forward, backward = np.split(strata.log_shares(nearby), 2)
        refit = new_among(np.nan_to_num(forward - backward, posinf=0, neginf=0).T, scale, 1e-7)
    scores = ndtri((rows.cumsum() - rows / 2) / rows.sum())
    powers = np.linalg.qr(
        scale * np.vander(scores, refit.shape[1] + _SMOOTH_DIRECTIONS + 1, increasing=True)
    )[0]
    smooth = new_among(powers / scale, np.hstack([scale, refit]), 1e-3)[:, :_SMOOTH_DIRECTIONS]
    return refit / scale, np.hstack([refit, smooth]) / scale


def _explained(departures: np.ndarray, information: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The quadratic form whose value is twice the gain that a sum of the departures would bring."""
    sizes, axes = np.linalg.eigh(basis.T @ information @ basis)
    known = np.abs(sizes) > 0.01
    whitened = departures @ basis @ axes[:, known] / np.sqrt(np.abs(sizes[known]))
    return whitened @ whitened.T


def _p_in_folds(statistic: float, spread: np.ndarray) -> float:
    """By the chi-square with the same mean and variance (Rao and Scott 1984)."""
    mean, half_variance = np.trace(spread), np.sum(spread**2)
    return float(chdtrc(mean**2 / half_variance, statistic * mean / half_variance)) if mean > 0 else 0.0
