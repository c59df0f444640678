"""A measure of two models as a sum or integral over all outcomes, which checks its own convergence.

Panels double in width away from each model's centre, and halve towards the ends of its support. A panel
is split until it agrees with its halves. The answer counts only if the tails have died away and each
model's probabilities have added up to 1, so a missed peak cannot pass unseen.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from infosift.errors import InputError
from infosift.kernels.measures import JS, KL
from infosift.measures.frozen import KnownDistribution, model_of
from infosift.measures.terms import terms_of_logs, visible

Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the panels' starts and stops to their totals: 3 x panels, for the measure, p and q."""

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_REACHES = (8, 16, 32, 64, 128, 256)  # doublings
_AIM = 1e-13
_ENOUGH = 1e-7  # where a model's own rounding keeps the aim out of reach
_MOST_PANELS = 2048
_SUMMED = 64  # a discrete panel this narrow is added up outcome by outcome


def total_over_outcomes(measure: int, p: KnownDistribution, q: KnownDistribution) -> float:
    at = partial(_values, measure, p, q)
    origin = _centres(p)[0] % 1
    rule = partial(_lattice_rule, at, origin) if p.discrete else partial(_gauss_rule, at)
    models = [p] if q is p else [p, q]
    # A mixture's own quantiles can pass over a light component.
    parts = [
        model_of("A mixture", each) for model in models for each in getattr(model.frozen, "components", ())
    ]
    landmarks = [(model, _centres(model)) for model in models + parts]
    for reach in _REACHES:
        edges = _edges(landmarks, reach, origin)
        with np.errstate(invalid="ignore", over="ignore"):
            panels, doubt = _refined(rule, edges, p.discrete)
        total, p_mass, q_mass = panels.sum(axis=1)
        if total == np.inf:
            return np.inf
        size = np.abs(panels[0]).sum()
        ends = [end for end, bound in ((0, min(p.low, q.low)), (-1, max(p.high, q.high))) if np.isinf(bound)]
        tails = np.abs(panels[:, ends]).sum(axis=1)
        lost = max(abs(p_mass - 1), abs(q_mass - 1) if measure == JS else 0)
        if tails[0] <= _AIM * size / 100 and max(tails[1:]) <= _AIM and lost <= _ENOUGH:
            if doubt > _ENOUGH * size + 1e-15 * np.sqrt(size) + 1e-28:
                break
            return float(total + (1 - q_mass if measure == KL and abs(q_mass - 1) > _ENOUGH else 0))
    else:
        # A tail whose doublings still add as much as ever, this far out, has no finite sum.
        for end in ends:
            outer, inner = panels[0, [0, 8] if end == 0 else [-1, -9]]
            if lost <= _ENOUGH and outer >= 0.99 * inner > 0:
                return np.inf
    raise _unsettled("the sum over their outcomes does not settle")


def _unsettled(reason: str) -> InputError:
    return InputError(
        f"No trustworthy value for these distributions: {reason}. "
        "List their probabilities on a grid, or use infosift.estimate on samples."
    )


def _values(measure: int, p: KnownDistribution, q: KnownDistribution, x: np.ndarray) -> np.ndarray:
    log_p = p.log_probability(x)
    log_q = log_p if q is p else q.log_probability(x)
    terms = terms_of_logs(measure, visible(log_p), log_q)
    lost = np.isinf(terms) & (q.low <= x) & (x <= q.high)
    if lost.any():
        # Within its support q is 0 either in truth, or because its tail has underflowed or met an end.
        terms[lost & ((log_p < -100) | (not q.discrete) & ((x == q.low) | (x == q.high)))] = 0
        faintest = log_q[log_q > -np.inf].min(initial=0)
        if np.isinf(terms).any() and -750 < faintest < -100:
            raise _unsettled("q's probabilities underflow to 0 where p still has mass")
    with np.errstate(over="ignore"):
        return np.array([terms, np.exp(log_p), np.exp(log_q)])


def _centres(model: KnownDistribution) -> np.ndarray:
    """Points where the mass is. scipy finds the quantiles of some discrete families by a sum without end."""
    with np.errstate(all="ignore"):
        if not model.discrete:
            octiles = model.frozen.ppf(np.arange(1, 8) / 8)
            turns = (octiles[3] - model.low) // model.turn * model.turn if model.turn else 0
            return octiles - turns
        anchor = next((end for end in (model.low, model.high) if np.isfinite(end)), None)
        if anchor is None:
            return np.array([model.frozen.ppf(0.5)])
        mean = float(model.frozen.mean())
    return anchor + np.array([np.rint(mean - anchor) if np.isfinite(mean) else 0.0])


def _edges(landmarks: list[tuple[KnownDistribution, np.ndarray]], reach: int, origin: float) -> np.ndarray:
    """Discrete panels run from one edge up to, but not including, the next, and are counted from `origin`."""
    discrete = landmarks[0][0].discrete
    ends = np.array([(model.low, model.high + discrete) for model, _ in landmarks])
    marks = np.concatenate([ends[np.isfinite(ends)], *(centres for _, centres in landmarks)])
    span = max(np.ptp(marks), 8.0 * discrete, np.spacing(abs(marks[0])))
    far = span * 2.0 ** np.arange(3, reach + 4)
    edges = [marks, marks[0] - far, marks[0] + far]
    for (_, centres), (low, high) in zip(landmarks, ends, strict=True):
        width = 8.0 if discrete else max(np.ptp(centres), np.spacing(abs(centres[0])))
        outward = 2.0 ** np.arange(np.log2(width), np.log2(span) + 1)
        inward = outward if discrete else width * 8.0 ** -np.arange(300)
        edges += [centres[0] - outward, centres[-1] + outward, low + inward, high - inward]
    points = np.concatenate(edges)
    points = points[np.isfinite(points) & (ends.min() <= points) & (points <= ends.max())]
    return np.unique(np.rint(points - origin) if discrete else points)


def _refined(rule: Rule, edges: np.ndarray, discrete: bool) -> tuple[np.ndarray, float]:
    """The totals of the panels between the edges, and how far the measure's may be off."""
    starts, stops, owners = edges[:-1], edges[1:], np.arange(len(edges) - 1)
    whole = rule(starts, stops)
    panels, doubt = np.zeros(whole.shape), 0.0
    for rounds_left in range(50, -1, -1):
        middles = starts / 2 + stops / 2
        middles = np.floor(middles) if discrete else middles
        left, right = rule(starts, middles), rule(middles, stops)
        errors = np.abs(left + right - whole)
        sizes = np.abs(panels).sum(axis=1) + np.abs(left + right).sum(axis=1)
        split = (errors > _AIM / 10 * sizes[:, None]).any(axis=0)
        if not rounds_left or 2 * split.sum() > _MOST_PANELS:
            split[:] = False
        np.add.at(panels.T, owners[~split], (left + right).T[~split])
        doubt += errors[0, ~split].sum()
        if not split.any():
            break
        starts, stops = np.append(starts[split], middles[split]), np.append(middles[split], stops[split])
        whole, owners = np.hstack([left[:, split], right[:, split]]), np.tile(owners[split], 2)
    return panels, doubt


def _gauss_rule(at: Callable[[np.ndarray], np.ndarray], starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    halves = (stops - starts) / 2
    return at(starts[:, None] + halves[:, None] * (1 + _NODES)) @ _WEIGHTS * halves


def _lattice_rule(
    at: Callable[[np.ndarray], np.ndarray], origin: float, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """Narrow panels are summed. Wide ones integrate the parabolas through neighbouring outcomes."""

    def between(x: np.ndarray) -> np.ndarray:
        nearest = np.rint(x)
        before, here, after = (at(origin + nearest + step) for step in (-1, 0, 1))
        t = x - nearest
        # Taking off 1/24 of the curvature makes the integral over each cell equal that outcome's value.
        values = here + t * (after - before) / 2 + (t * t / 2 - 1 / 24) * (after - 2 * here + before)
        return np.where(np.isfinite(values), values, here)

    totals = np.empty((3, len(starts)))
    narrow = stops - starts <= _SUMMED
    outcomes = starts[narrow, None] + np.arange(_SUMMED)
    totals[:, narrow] = np.where(outcomes < stops[narrow, None], at(origin + outcomes), 0).sum(axis=2)
    totals[:, ~narrow] = _gauss_rule(between, starts[~narrow] - 0.5, stops[~narrow] - 0.5)
    return totals
