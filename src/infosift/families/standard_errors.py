"""The standard errors of fitted parameters."""

import numpy as np

from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.newton import Minimum
from infosift.families.sample import Sample

_ROUNDING = 1e-24  # in a squared difference of two log-likelihoods


def standard_errors(
    centre: Model, nearby: Model, minimum: Minimum, sample: Sample, variation: Variation | None
) -> dict[str, float]:
    """From the observed information, carried from coordinates to parameters by the delta method.

    With folds, each grows by the design effect of the rows' influence on that parameter.
    """
    family, size = nearby.family, len(minimum.point)
    information = minimum.hessian
    if family.kinked or variation:
        logs = nearby.terms(sample.summary)
        scores = (logs[:size] - logs[size:]) / 2
    if family.kinked:
        information = (scores * sample.summary.signed_weights) @ scores.T / sample.rows
    if information is None:
        return {}
    # The coordinate of an end of the support either does nothing or sits on a kink.
    free = information.diagonal() > _ROUNDING
    information = information[free][:, free]
    scales = np.sqrt(information.diagonal())
    sizes, axes = np.linalg.eigh(information / scales / scales[:, None])
    if not (len(sizes) and sizes[0] > 1e-7):
        return {}
    axes /= scales[:, None]
    covariance = axes / (sizes * sample.rows) @ axes.T
    names, slopes = _slopes(centre, nearby, size)
    slopes = slopes[:, free]
    largest = np.abs(slopes).max(axis=1)  # The squares of the slopes themselves could overflow.
    slopes /= largest[:, None]
    pulls = slopes @ covariance
    variances = (pulls * slopes).sum(axis=1)
    if variation:
        variances *= [
            variation.design_effect(pull @ scores[free], sample.summary, variance)
            for pull, variance in zip(pulls, variances, strict=True)
        ]
    errors = zip(names, (largest * np.sqrt(variances)).tolist(), strict=True)
    return {name: error for name, error in errors if error > 0}


def _slopes(centre: Model, nearby: Model, size: int) -> tuple[list[str], np.ndarray]:
    """The regular parameters, and the slope of each by each coordinate.

    At a bound a parameter turns back instead, and one that is held there is left with no slope.
    """
    family = centre.family
    named = zip(
        (*family.parameters, "p_zero"),
        (*centre.params, centre.p_zero),
        (*nearby.params, nearby.p_zero),
        strict=True,
    )
    moves = {
        name: moved - value for name, value, moved in named if np.ndim(moved) and name not in family.irregular
    }
    forward, backward = np.reshape(list(moves.values()), (-1, 2, size)).swapaxes(0, 1)
    return list(moves), np.where(np.sign(forward) == np.sign(backward), 0, (forward - backward) / 2)
