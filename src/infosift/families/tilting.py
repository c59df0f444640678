"""The test of a fit where rows were observed in different ways, so that there are no counts to compare.

The model is made more flexible: its density in each of a few cells is multiplied by a free factor. The same
likelihood, censoring and truncation included, then says whether those factors are needed (Wilks 1938). On a
complete sample this is the G-test, and on censored lifetimes it compares the hazard in each cell.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.points import Points, tapered
from infosift.families.sample import Sample
from infosift.families.strata import Strata

_MOST_CELLS = 22
# With fewer rows in a cell, the likelihood ratio is not yet chi-square.
_FEWEST_ROWS = 4
_SMOOTH_DIRECTIONS = 2
_ITERATIONS = 60
_SETTLED = 0.01  # in chi-square
_LONGEST_MOVE = 5
_BEYOND_DOUBT = 1e-9
_PIECE = 200  # rows: for a larger product BLAS starts threads, which on a busy machine is many times slower


class Overlaps(NamedTuple):
    """Ranges x cells: the log probability of each cell, given a value in the range."""

    logs: np.ndarray
    weights: np.ndarray
    """The rows of an outcome, or minus the rows of a window."""

    def at(self, tilt: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-likelihood that these log factors gain, and the probabilities of the cells under them."""
        logs = self.logs + tilt
        top = logs.max(axis=1, keepdims=True)
        shares = np.exp(logs - top)
        totals = shares.sum(axis=1, keepdims=True)
        return float(self.weights @ (np.log(totals) + top)[:, 0]), shares / totals

    def information(self, shares: np.ndarray) -> np.ndarray:
        weighted = shares.T * self.weights
        pieces = (slice(start, start + _PIECE) for start in range(0, len(shares), _PIECE))
        return sum(weighted[:, rows] @ shares[rows] for rows in pieces) - np.diag(weighted.sum(axis=1))

    def in_windows(self, shares: np.ndarray) -> np.ndarray:
        """The rows that each cell should hold."""
        return -self.weights.clip(max=0) @ shares


@dataclass(frozen=True)
class UnevenStrata(Strata, ABC):
    """Its strata are for counting folds, and its few cells are for the test."""

    cuts: np.ndarray
    """Between the cells."""
    evidence: np.ndarray
    """Roughly how many rows are known to lie in each cell."""
    short: Sample
    """The summary of the sample that the test uses."""

    @abstractmethod
    def overlaps(self, model: Model) -> Overlaps: ...

    @abstractmethod
    def log_shares(self, nearby: Model) -> np.ndarray:
        """Models x cells."""

    @abstractmethod
    def influence(self, shares: np.ndarray) -> np.ndarray:
        """From the shares of `Overlaps.at`, a row for each of the summary's `signed_weights`."""


class Tilt(NamedTuple):
    gain: float
    """In log-likelihood."""
    freedom: int
    observed: np.ndarray
    """The rows in each cell, with those of a range shared out as the tilted model has them."""
    expected: np.ndarray


def cuts_among(places: Points, between: np.ndarray) -> np.ndarray:
    """Of the edges between these neighbours, those that give small cells in the tails, but no tiny one."""
    rows = places.ranks[-1]
    cells = min(round(2 * rows**0.4), _MOST_CELLS)
    wanted = np.arange(len(between))
    if len(places.x) > cells:
        wanted = np.unique(places.ranks.searchsorted(tapered(cells) * rows))
    chosen, passed = [], 0.0
    for at in wanted[wanted < len(between)]:
        if min(places.ranks[at] - passed, rows - places.ranks[at]) >= _FEWEST_ROWS:
            chosen.append(at)
            passed = places.ranks[at]
    return between[chosen]


def tilted(overlaps: Overlaps) -> Tilt:
    """With a free factor in every cell."""
    cells = overlaps.logs.shape[1]
    expected = overlaps.in_windows(overlaps.at(np.zeros(cells))[1])
    gain, shares = _likeliest(overlaps, np.eye(cells), _by_scaling(overlaps))
    observed = overlaps.in_windows(shares)
    return Tilt(gain, max(int(np.count_nonzero(observed + expected > 0.01)) - 1, 0), observed, expected)


def tilt_test(estimate: Estimate, strata: UnevenStrata, variation: Variation | None) -> tuple[float, Tilt]:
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
        _likeliest(overlaps, each, np.zeros(each.shape[1]))[0] for each in (refit, smooth)
    )
    left = tilt.freedom - refit.shape[1]
    p_free = min(p_whole, p_value(tilt.gain - refit_gain, left, free, refit))
    if left <= _SMOOTH_DIRECTIONS:
        return p_free, tilt
    p_smooth = p_value(smooth_gain - refit_gain, smooth.shape[1] - refit.shape[1], smooth, refit)
    return either(p_free, p_smooth), tilt


def either(one: float, other: float) -> float:
    """The p-value of the smaller of two (Šidák 1967)."""
    return 1 - (1 - min(one, other)) ** 2


def _by_scaling(overlaps: Overlaps) -> np.ndarray:
    """One step of EM, in logs: it brings even a model that all but rules out some rows near enough."""
    logs = overlaps.logs + np.log(np.abs(overlaps.weights))[:, None]
    seen, expected = (
        np.logaddexp.reduce(logs[side]) for side in (overlaps.weights > 0, overlaps.weights < 0)
    )
    return np.where(expected > -np.inf, np.maximum(seen - expected, -_LONGEST_MOVE), 0)


def _likeliest(overlaps: Overlaps, basis: np.ndarray, point: np.ndarray) -> tuple[float, np.ndarray]:
    """By Newton's method, over the log factors that the columns of `basis` span."""
    gain, shares = overlaps.at(basis @ point)
    for _ in range(_ITERATIONS * bool(len(point))):
        slope = overlaps.weights @ shares @ basis
        sizes, axes = np.linalg.eigh(basis.T @ overlaps.information(shares) @ basis)
        move = axes @ (axes.T @ slope / np.maximum(np.abs(sizes), 1e-6))
        if not slope @ move > max(_SETTLED, gain / 1000):
            break
        move *= min(1, _LONGEST_MOVE / np.abs(basis @ move).max())
        for _ in range(20):
            further, moved = overlaps.at(basis @ (point + move))
            if further > gain:
                break
            move /= 2
        else:
            break
        point, gain, shares = point + move, further, moved
    return max(gain, 0.0), shares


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
