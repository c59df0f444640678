"""Maximum likelihood, which is minimum KL(data || model), for any family."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from infosift.families.ends import surcharge
from infosift.families.family import Family, at_zero, grid
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.newton import Minimum, minimize, minimize_by_simplex, minimize_whole
from infosift.families.sample import Sample

_NEGLIGIBLE = 2e-7
_ROUNDING = 1e-24  # in a squared difference of two log-likelihoods
# Under truncation, a family can imitate a simpler one by moving ever more of its mass out of sight.
_LEAST_SEEN = 1e-7
_LEAST_SEEN_IF_ADRIFT = 0.01
"""Where the search only slowed to a halt, and found no bottom."""


class Unfit(Exception):
    """A family that cannot be ranked. The message is the reason."""


@dataclass(frozen=True)
class Optimum:
    minimum: Minimum
    model_at: Callable[[np.ndarray], Model]
    """From one point's coordinates, or from points x coordinates."""
    corners: list[Model]


@dataclass(frozen=True, eq=False)
class Estimate:
    model: Model
    estimated: int
    """How many parameters came from the data."""
    logs: np.ndarray
    """The log-likelihood of one row of each outcome, in the sample or in its fine summary."""
    log_likelihood: float
    errors: dict[str, float]
    """The standard errors that are valid."""
    nearby: Model | None
    """Models a small step away along each coordinate: first all forwards, then all backwards."""
    notes: tuple[str, ...]
    optimum: Optimum
    surcharge: float
    """In nats, for ends of the support that were fitted close to the data."""

    def penalised(self, charge: float) -> float:
        """AIC for a charge of 2 on each parameter, and BIC for log(rows)."""
        return float(charge * self.estimated + 2 * (self.surcharge - self.log_likelihood))


def estimate(
    family: Family, sample: Sample, *, with_zeros: bool, variation: Variation | None = None
) -> Estimate:
    """With `with_zeros`, the family describes the rest of the data beside a mass at zero."""
    rest = sample.without_zeros if with_zeros else sample
    estimated = len(family.parameters) - len(family.given)
    # A continuous family can match as many cells as it has parameters by shrinking to spikes.
    needed = estimated + (not family.discrete and estimated > 0)
    if len(rest.weights) < needed:
        raise Unfit(f"needs at least {needed} distinct values{' other than 0' * with_zeros}")
    if estimated > 1 and rest.censored and rest.lower.max() <= rest.upper.min():
        raise Unfit("collapses to a spike on the one value that every row allows")

    search = cache(partial(_search, family, sample, with_zeros))
    wholes, note = family.settle(sample, _best_wholes(family.whole_ranges(rest), search))
    optimum = search(*wholes)
    minimum = optimum.minimum
    found = optimum.model_at(minimum.point)
    sound = bool(minimum.converged) and not (
        family.collapsed(rest, *found.params) or _hides(found, minimum, sample)
    )
    widened = [replace(found, params=family.widened(rest, *found.params))] if sound else []
    model, logs, total = _likeliest(optimum.corners + widened, sample)
    if not sound and not -total / sample.rows <= minimum.loss + 1e-6:
        raise Unfit(_failure(found, minimum, rest))
    if estimated and total == -np.inf:
        raise Unfit("gives some of the data no probability")
    if not (np.abs(model.params) < 1e305).all():
        raise Unfit("has no finite best parameters")
    if flaw := family.flaw(rest, *model.params):
        raise Unfit(flaw)

    limit = family.limit(*model.params)
    notes = [note, limit and f"at its {limit} limit", "needs no extra zeros" if _no_zeros(model) else None]
    notes.append(family.caveat(rest, *model.params))
    size = len(minimum.point)
    nearby = optimum.model_at(minimum.neighbours) if size and sound else None
    cornered = model in optimum.corners and not family.kinked
    regular = not (any(notes) or cornered)
    errors = _standard_errors(nearby, minimum, sample, variation) if nearby and regular else {}
    said = tuple(filter(None, notes))
    charge = surcharge(family.ends(*model.params), rest)
    return Estimate(model, estimated + with_zeros, logs, total, errors, nearby, said, optimum, charge)


def _best_wholes(ranges: list[range], search: Callable[..., Optimum]) -> list[int]:
    """One whole number at a time, the others held, until none moves."""
    wholes = [choices[0] for choices in ranges]

    def loss(place: int, value: int) -> float:
        return search(*wholes[:place], value, *wholes[place + 1 :]).minimum.loss

    for _ in range(10):
        before = wholes.copy()
        for place, choices in enumerate(ranges):
            wholes[place] = minimize_whole(partial(loss, place), choices)
        if wholes == before:
            break
    return wholes


def _search(family: Family, sample: Sample, with_zeros: bool, *wholes: int) -> Optimum:
    rest = sample.without_zeros if with_zeros else sample
    complete = not (sample.has_intervals or sample.truncated or sample.uneven)
    closed = complete and (sample.step == 0 or (family.discrete and not with_zeros))
    search = family.search(rest if family.solved and complete else rest.summary, *wholes)
    share = sample.zeros / sample.rows if with_zeros else None

    def model_at(points: np.ndarray) -> Model:
        coordinates: list[Any] = _coordinates(points)
        p_zero = np.sin(coordinates.pop()) ** 2 if with_zeros else None
        return Model(family, search.decode(*coordinates), p_zero, sample.window)

    def loss(points: np.ndarray, outcomes: Sample = sample.summary) -> np.ndarray:
        return np.atleast_1d(model_at(points).cross_entropy(outcomes))

    zeros = [np.arcsin(np.sqrt(share))] if share else []

    def collapsed(minimum: Minimum) -> bool:
        model = model_at(minimum.point)
        return family.collapsed(rest, *model.params) or _hides(model, minimum, sample)

    def superseded(point: np.ndarray) -> bool:
        """Another family will be fitted in its place, so the long way on to the limit is of no use."""
        return bool(family.successor(*model_at(point).params))

    def descend(start: Sequence[float] | np.ndarray) -> Minimum:
        # Densities cost a fraction of what cells do, so a long search comes near the optimum on them.
        quick = sample.summary.unrounded if np.shape(start)[-1] > 2 and not family.discrete else None
        scout = partial(loss, outcomes=quick) if quick else loss
        tried = grid(*np.atleast_2d(start).T, *zeros) if np.ndim(start) > 1 else None
        point = np.array([*start, *zeros], dtype=float) if tried is None else tried[scout(tried).argmin()]
        if (
            quick
            and (near := minimize(scout, point, far_enough=superseded)).converged
            and not collapsed(near)
        ):
            found = minimize(loss, near.point, steps=near.steps, far_enough=superseded)
        else:
            found = minimize(loss, point, solved=family.solved and closed, far_enough=superseded)
        doubtful = family.rugged or not (found.converged or collapsed(found))
        if not (doubtful and len(found.point) and np.isfinite(found.loss)):
            return found
        further = minimize_by_simplex(loss, found)
        return found if found.converged and further.loss > found.loss - 1e-9 else further

    best, *others = map(descend, search.starts)
    if others:
        best = min(best, *others, key=lambda each: (not each.converged or collapsed(each), each.loss))
    return Optimum(best, model_at, [Model(family, corner, share, sample.window) for corner in search.corners])


def _coordinates(points: np.ndarray) -> list[Any]:
    """The numbers of one point, or a column for each coordinate of many."""
    return [points[:, at, None] for at in range(points.shape[1])] if points.ndim > 1 else list(points)


def _likeliest(models: list[Model], sample: Sample) -> tuple[Any, Any, float]:
    """With its log-likelihoods and their sum. At a limit, any huge shape is as good as the first."""
    if not models:
        return None, None, -np.inf
    model, *others = (
        replace(each, params=tuple(np.asarray(p).item() for p in each.params)) for each in models
    )
    least = model.cross_entropy(sample.summary) if others else 0
    for other in others:
        loss = other.cross_entropy(sample.summary)
        if loss < least - (_NEGLIGIBLE if other.family.limit(*other.params) else 0):
            model, least = other, loss
    scored = sample.fine_summary if model.params and not model.family.rugged else sample
    logs = model.log_likelihoods(scored)
    total = float(np.einsum("i,i", logs, scored.weights))
    return model, logs, total if np.isfinite(total) else -np.inf


def _hides(model: Model, minimum: Minimum, sample: Sample) -> bool:
    """A single parameter, such as the exponential's scale, is well determined by any tail."""
    several = len(model.family.parameters) - len(model.family.given) > 1
    least = _LEAST_SEEN_IF_ADRIFT if minimum.hessian is None and not model.family.rugged else _LEAST_SEEN
    return several and sample.trials is None and model.share_seen(sample.summary) < least


def _failure(model: Model, minimum: Minimum, sample: Sample) -> str:
    if _hides(model, minimum, sample):
        return "runs to a limit, with all its mass where no value could be seen"
    if np.isfinite(minimum.loss) and model.family.collapsed(sample, *model.params):
        return "collapses to a spike on a few values"
    return "did not converge"


def _no_zeros(model: Model) -> bool:
    return model.family.inflated and at_zero(model.p_zero * 10)


def _standard_errors(
    nearby: Model, minimum: Minimum, sample: Sample, variation: Variation | None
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
    named = (*zip(family.parameters, nearby.params, strict=True), ("p_zero", nearby.p_zero))
    moved = {name: values for name, values in named if np.ndim(values) and name not in family.irregular}
    values = np.reshape(list(moved.values()), (-1, 2, size))
    slopes = (values[:, 0] - values[:, 1])[:, free] / 2
    largest = np.abs(slopes).max(axis=1)  # The squares of the slopes themselves could overflow.
    slopes /= largest[:, None]
    pulls = slopes @ covariance
    variances = (pulls * slopes).sum(axis=1)
    if variation:
        variances *= [
            variation.design_effect(pull @ scores[free], sample.summary, variance)
            for pull, variance in zip(pulls, variances, strict=True)
        ]
    errors = zip(moved, (largest * np.sqrt(variances)).tolist(), strict=True)
    return {name: error for name, error in errors if error > 0}
