"""Maximum likelihood, which is minimum KL(data || model), for any family."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infosift.families.coordinates import at_zero
from infosift.families.ends import surcharge
from infosift.families.family import Family
from infosift.families.folds import Variation
from infosift.families.model import Model
from infosift.families.newton import Minimum
from infosift.families.optimum import Optimum, find_optimum, hides
from infosift.families.sample import Sample
from infosift.families.standard_errors import standard_errors

_NEGLIGIBLE = 2e-7


class Unfit(Exception):
    """A family that cannot be ranked. The message is the reason."""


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

    optimum, note = find_optimum(family, sample, with_zeros)
    minimum = optimum.minimum
    found = optimum.model_at(minimum.point)
    sound = bool(minimum.converged) and not (
        family.collapsed(rest, *found.params) or hides(found, minimum, sample)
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
    errors = standard_errors(found, nearby, minimum, sample, variation) if nearby and regular else {}
    said = tuple(filter(None, notes))
    charge = surcharge(family.ends(*model.params), rest)
    return Estimate(model, estimated + with_zeros, logs, total, errors, nearby, said, optimum, charge)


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


def _failure(model: Model, minimum: Minimum, sample: Sample) -> str:
    if hides(model, minimum, sample):
        return "runs to a limit, with all its mass where no value could be seen"
    if np.isfinite(minimum.loss) and model.family.collapsed(sample, *model.params):
        return "collapses to a spike on a few values"
    return "did not converge"


def _no_zeros(model: Model) -> bool:
    return model.family.inflated and at_zero(model.p_zero * 10)
