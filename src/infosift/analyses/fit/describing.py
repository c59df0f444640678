"""An estimate and its verdict, as the result holds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from infosift.families.entropy import Entropy, chance_kl
from infosift.families.estimation import Estimate
from infosift.families.family import Family, arguments
from infosift.families.model import Model
from infosift.families.sample import Sample
from infosift.families.strata import Strata
from infosift.families.verdict import Verdict
from infosift.results.fitting import FittedFamily, Misfit, Parameter
from infosift.units import Unit

_DIGITS = (6, 8, 10, 12, 14)


@dataclass(frozen=True)
class Describer:
    sample: Sample
    strata: Strata
    entropy: Entropy
    unit: Unit

    def __call__(self, estimate: Estimate, verdict: Verdict, tied: bool) -> FittedFamily:
        sample, family, nats = self.sample, estimate.model.family, self.unit.nats
        params = _named(estimate.model)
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
            write=partial(_code, estimate.model, sample.summary),
            build=partial(_distribution, family, params),
        )


def stretch_label(lower: float, upper: float, sample: Sample) -> str:
    """What to call the outcomes from `lower` up to `upper`."""
    step = sample.step
    if sample.labels:
        inside = sample.labels[int(np.ceil(max(lower, 0))) : int(np.ceil(min(upper, len(sample.labels))))]
        return f"{inside[0]} and {len(inside) - 1} more" if len(inside) > 1 else (*inside, "other labels")[0]
    low, high = lower + step / 2, upper - step / 2
    spread = min(upper - lower, sample.span[1] - sample.span[0])

    def shown(value: float) -> str:
        if step:
            return f"{0 if abs(value) < step / 1e6 else value:.{_digits(value, step / 10)}g}"
        return f"{value:.{_digits(value, spread / 10)}g}"

    if step and lower == -np.inf and abs(high) < step / 2 and sample.span[0] > -step:
        low = high  # "0 or less" would puzzle anyone with counts
    if np.isinf(low):
        return f"{shown(high)} or less"
    if np.isinf(high):
        return f"{shown(low)} or more"
    return shown(low) if high - low < step / 2 else f"{shown(low)} to {shown(high)}"


def _digits(value: float, telling: float) -> int:
    """Enough to show a difference of `telling`, and every digit of a whole part that is not too long."""
    whole = np.log10(max(abs(value), 1)) + 1
    return int(min(max(np.log10(max(abs(value) / telling, 1)) + 1, 3, whole * (whole < 10)), 15))


def _named(model: Model) -> dict[str, Any]:
    """In scipy's order: shapes, loc, scale."""
    family = model.family
    named = {**dict(zip(family.parameters, model.params, strict=True)), **family.implied, **family.stated}
    params = {
        name: named[name] for name in sorted(named, key=lambda name: {"loc": 1, "scale": 2}.get(name, 0))
    }
    return params if model.p_zero is None else {**params, "p_zero": float(model.p_zero)}


def _shortened(model: Model, summary: Sample) -> Model:
    """With as few digits as leave the likelihood of every row as it is."""
    exact = model.log_likelihoods(summary)
    for digits in _DIGITS:
        *params, p_zero = (
            float(f"{value:.{digits}g}") if isinstance(value, float) else value
            for value in (*model.params, model.p_zero)
        )
        short = Model(model.family, tuple(params), p_zero)
        if np.allclose(short.log_likelihoods(summary), exact, rtol=1e-5, atol=1e-4):
            return short
    return model


@np.errstate(all="ignore")
def _code(model: Model, summary: Sample) -> str:
    family, model = model.family, _shortened(model, summary)
    params = {name: value for name, value in _named(model).items() if name not in family.implied}
    if family.inflated:
        return f"infosift.families.{family.key}({arguments(params)})"
    p_zero = params.pop("p_zero", None)
    rest = family.code(params)
    return rest if p_zero is None else f"infosift.families.with_zeros({rest}, p_zero={p_zero!r})"


def _distribution(family: Family, params: Mapping[str, Any]) -> Any:
    from infosift.families import distributions

    if family.inflated:
        return getattr(distributions, family.key)(**params)
    rest = family.freeze({name: value for name, value in params.items() if name != "p_zero"})
    return distributions.with_zeros(rest, params["p_zero"]) if "p_zero" in params else rest
