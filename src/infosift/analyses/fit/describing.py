"""An estimate and its verdict, as the result holds them."""

import math
from dataclasses import dataclass

import numpy as np

from infosift.families.definitions import define
from infosift.families.entropy import Entropy, chance_kl
from infosift.families.estimation import Estimate
from infosift.families.expressions import code_of, named_parameters
from infosift.families.sample import Sample
from infosift.families.strata.base import Strata
from infosift.families.verdict import Verdict
from infosift.results.fitting import FittedFamily, Misfit, Parameter
from infosift.units import Unit


@dataclass(frozen=True)
class Describer:
    sample: Sample
    strata: Strata
    entropy: Entropy
    unit: Unit

    def __call__(self, estimate: Estimate, verdict: Verdict, tied: bool) -> FittedFamily:
        sample, family, nats = self.sample, estimate.model.family, self.unit.nats
        params = named_parameters(estimate.model)
        cross_entropy = -estimate.log_likelihood / sample.rows
        chance = chance_kl(verdict.shares, estimate.estimated, self.entropy, sample, self.strata)
        return FittedFamily(
            family=family.key,
            name=family.name,
            parameters=tuple(
                Parameter(name, value, estimate.errors.get(name), name in family.implied)
                for name, value in params.items()
            ),
            estimated=estimate.estimated,
            kl=max(cross_entropy - self.entropy.nats, 0.0) / nats,
            chance=float(chance) / nats,
            cross_entropy=cross_entropy / nats,
            log_likelihood=estimate.log_likelihood,
            aic=estimate.penalised(2),
            bic=estimate.penalised(np.log(sample.rows)),
            tied=bool(tied),
            verdict=verdict.word,
            p_value=float(verdict.p_value),
            effect=float(verdict.effect) / nats,
            misfits=tuple(
                Misfit(
                    stretch_label(each.lower, each.upper, sample), float(each.observed), float(each.expected)
                )
                for each in verdict.misfits
            ),
            notes=estimate.notes,
            code=code_of(estimate.model, sample.summary),
            definition=define(family),
        )


def stretch_label(lower: float, upper: float, sample: Sample) -> str:
    """What to call the outcomes from `lower` up to `upper`."""
    step = sample.step
    if sample.labels:
        inside = sample.labels[int(np.ceil(max(lower, 0))) : int(np.ceil(min(upper, len(sample.labels))))]
        return f"{inside[0]} and {len(inside) - 1} more" if len(inside) > 1 else (*inside, "other labels")[0]
    if sample.trials is not None:
        return _deviations_label(lower, upper)
    low, high = lower + step / 2, upper - step / 2
    spread = min(upper - lower, sample.span[1] - sample.span[0])

    def shown(value: float) -> str:
        if step:
            return f"{0 if abs(value) < step / 1e6 else value:.{_digits(value, step / 10)}g}"
        return f"{value:.{_digits(value, spread / 10)}g}"

    if step and lower == -np.inf and abs(high) < step / 2 and sample.span[0] > -step:
        low = high  # "0 or less" would puzzle anyone with counts
    if low == -np.inf:
        return f"{shown(high)} or less"
    if high == np.inf:
        return f"{shown(low)} or more"
    return shown(low) if high - low < step / 2 else f"{shown(low)} to {shown(high)}"


def _deviations_label(lower: float, upper: float) -> str:
    """Where trials differ, the test's cells are in standard deviations from what a row's trials lead to."""
    if np.isinf(lower):
        return f"{upper:+.1f} SD or less"
    return f"{lower:+.1f} SD or more" if np.isinf(upper) else f"{lower:+.1f} to {upper:+.1f} SD"


def _digits(value: float, telling: float) -> int:
    """Enough to show a difference of `telling`, and every digit of a whole part that is not too long."""
    whole = math.log10(max(abs(value), 1)) + 1
    return int(min(max(math.log10(max(abs(value) / telling, 1)) + 1, 3, whole * (whole < 10)), 15))
