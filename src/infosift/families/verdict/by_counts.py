"""The test of a fit by the rows in a few dozen cells.

Samples are drawn from the model. Refitting each would be slow, so one step of it stands in: the residuals
lose what a change of the parameters could explain (Dzhaparidze and Nikulin 1974).
"""

import numpy as np
from scipy.special import xlogy

from infosift.families.estimation import Estimate
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.points import tapered
from infosift.families.sample import Sample
from infosift.families.strata.base import Strata, cells_for
from infosift.families.verdict.misfits import JudgedCells
from infosift.families.verdict.simulation import LEAST_P, is_out_of_reach, simulated_p

_MOST_CELLS = 48
_FEW_VALUES = 64
# So many are expected beyond the extreme value in one sample in a hundred.
_TELLING_ROWS = 4.6


def judge_by_counts(
    estimate: Estimate, sample: Sample, strata: Strata, variation: Variation | None
) -> JudgedCells:
    model, rows = estimate.model, sample.rows
    fine = model.shares(strata.edges)
    cuts = _cuts(fine, strata, sample)
    edges, starts = strata.edges[cuts], np.concatenate([[0], cuts + 1])
    observed = np.add.reduceat(strata.observed, starts)
    shares = np.maximum(np.add.reduceat(fine, starts), 1e-300)
    shares /= shares.sum()
    expected = rows * shares
    divergence = xlogy(observed, observed / expected).sum() / rows
    freedom = max(int(np.count_nonzero(expected > 0.01)) - 1 - estimate.estimated, 0)
    # Censored rows, and zeros that have a parameter of their own, would only dilute the misfit of the rest.
    telling = sample.located / rows * (1 - (model.p_zero or 0))
    effect = max(0.0, float(divergence - freedom / (2 * rows)) / float(telling))

    ordered = not sample.labels
    hopeless = is_out_of_reach(rows * divergence, len(shares) - 1)
    absorbed = _absorbed(estimate.nearby if variation or not hopeless else None, edges, shares)
    p_value = LEAST_P if hopeless else simulated_p(observed, shares, absorbed, ordered)
    if variation:
        p_value = max(p_value, simulated_p(observed, shares, absorbed, ordered, variation.of_cells(starts)))
    return JudgedCells(p_value, effect, edges, observed, expected, fine)


def _cuts(shares: np.ndarray, strata: Strata, sample: Sample) -> np.ndarray:
    """The edges that bound the cells: those nearest to the model's quantiles, and around common values."""
    below = shares.cumsum()[:-1]
    if len(below) < 2:
        return np.arange(len(below))
    targets = tapered(min(cells_for(sample.rows), _MOST_CELLS))
    after = 1 + below[1:-1].searchsorted(targets)
    cuts = after - (targets - below[after - 1] < below[after] - targets)
    if sample.labels or len(sample.weights) <= _FEW_VALUES:
        common = (strata.outcomes == 1) & (shares * sample.rows >= (0 if sample.labels else 2))
        cuts = np.concatenate([cuts, np.flatnonzero(common[1:] | common[:-1])])
    # Where the model expects rows beyond all the data, that emptiness is a cell of its own.
    first, last = strata.occupied
    beyond = [first - 1] * bool(first and below[first - 1] * sample.rows > _TELLING_ROWS)
    beyond += [last] * bool(last < len(below) and (1 - below[last]) * sample.rows > _TELLING_ROWS)
    cuts = np.array(sorted({*cuts.tolist(), *beyond}))
    # A cut beyond the model's support would only make a cell that is empty on both sides.
    seen = strata.observed.cumsum()[cuts]
    return cuts[((below[cuts] > 0) | (seen > 0)) & ((below[cuts] < 1 - 1e-15) | (seen < sample.rows))]


def _absorbed(nearby: Model | None, edges: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """An orthonormal basis, in rows, of the residuals that a change of the parameters would remove."""
    if nearby is None or not len(edges):
        return np.empty((0, len(shares)))
    forward, backward = np.sqrt(nearby.shares(edges)).reshape(2, -1, len(shares))
    changes, roots = np.where(np.isfinite(forward + backward), forward - backward, 0), np.sqrt(shares)
    _, sizes, basis = np.linalg.svd(changes - (changes @ roots)[:, None] * roots, full_matrices=False)
    return basis[sizes > 1e-7]
