"""Fitting every candidate, in each of the forms that the sample allows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from infosift.families.estimation import Estimate, Unfit, estimate
from infosift.families.family import Family
from infosift.families.fixed import ProbabilityTable
from infosift.families.folds import Variation
from infosift.families.ones import WithOnes, ends_in_ones
from infosift.families.sample import Sample
from infosift.families.trials import Successes
from infosift.results.fitting import Skipped

# With fewer, a flexible family fits the accidents of the sample.
_ROWS_FOR_A_PARAMETER = 6


@dataclass(frozen=True)
class Masses:
    """Among densities, the values that every family gives a mass, so that no density competes with one."""

    zero: bool
    one: bool

    @classmethod
    def shared_by(cls, families: list[Family], sample: Sample) -> Self:
        if not sample.has_densities:
            return cls(False, False)
        one = ends_in_ones(sample) and any(family.support[1] == 1 for family in families)
        from_zero = (family.support[0] == 0 and not family.refusal(sample) for family in families)
        return cls(bool(sample.zeros) and (one or sample.zeros_stand_out or any(from_zero)), one)

    @property
    def values(self) -> list[float]:
        return [0.0] * self.zero + [1.0] * self.one


def refusal(family: Family, sample: Sample) -> str | None:
    """Why no form of the family can describe the sample."""
    if reason := _wrong_kind(family, sample):
        return reason
    reasons = [form.refusal(sample) for form in _forms(family, sample, Masses.shared_by([family], sample))]
    return reasons[0] if all(reasons) else None


def fit_all(
    families: list[Family], sample: Sample, variation: Variation | None, *, asked_for: bool
) -> tuple[list[Estimate], list[Skipped]]:
    """Families that were not `asked_for` by name are tried only where they may add something."""
    masses, estimates, skipped = Masses.shared_by(families, sample), [], []
    waiting = list(families)
    while waiting:
        family = waiting.pop(0)
        try:
            best = _best_form(family, sample, masses, variation, asked_for)
            fitted, params = best.model.family, best.model.params
            successor = fitted.successor(*params)
            waiting += (
                [successor] if successor and all(successor.key != each.key for each in families) else []
            )
            if (limit := fitted.limit(*params)) and (successor or (family.elaborate and not asked_for)):
                raise Unfit(f"runs to its {limit} limit")
            estimates.append(best)
        except Unfit as reason:
            skipped.append(Skipped(family.key, family.name, str(reason)))
    return estimates, skipped


def _wrong_kind(family: Family, sample: Sample) -> str | None:
    if sample.labels and not isinstance(family, ProbabilityTable):
        return "the values are text, not numbers"
    if sample.trials is not None and not isinstance(family, Successes):
        return "takes no column of trials"
    return None


def _forms(family: Family, sample: Sample, masses: Masses) -> list[Family]:
    forms = family.variants(sample)
    return [
        WithOnes(each) if masses.one and not (each.discrete or each.holds_ones) else each for each in forms
    ]


def _best_form(
    family: Family, sample: Sample, masses: Masses, variation: Variation | None, asked_for: bool
) -> Estimate:
    """A mass or a shift must earn its parameter by BIC."""
    if reason := _wrong_kind(family, sample):
        raise Unfit(reason)
    found, reasons = [], []
    for form in _forms(family, sample, masses):
        if reason := form.refusal(sample) or (None if asked_for else _needless(form, sample)):
            reasons.append(reason)
            continue
        for with_zeros in _with_zeros(form, sample, masses):
            try:
                found.append(estimate(form, sample, with_zeros=with_zeros, variation=variation))
            except Unfit as unfit:
                reasons.append(str(unfit))
    if not found:
        raise Unfit(reasons[0] if reasons else "there are no zeros")
    return min(found, key=lambda each: each.penalised(np.log(sample.rows)))


def _needless(family: Family, sample: Sample) -> str | None:
    # With a parameter for nearly every cell, it would fit anything, and no test could object.
    if family.elaborate and sample.distinct < len(family.parameters) + 2:
        return "there are too few distinct values"
    seen = sample.counts.sum() if sample.censored and len(sample.values) else sample.rows
    if family.elaborate and seen < _ROWS_FOR_A_PARAMETER * (len(family.parameters) - len(family.given)):
        return "there are too few values"
    return family.out_of_place(sample)


def _with_zeros(family: Family, sample: Sample, masses: Masses) -> tuple[bool, ...]:
    """Whether to give it a mass at zero. A rounded 0 may be a small amount or none, so both are tried."""
    if family.inflated:
        return (True,) if sample.zeros else ()
    if masses.zero:
        return (not family.holds_zeros,)
    rounded = sample.zeros and sample.step and family.parameters and not family.discrete
    return (False, True) if rounded and (family.support[0] == 0 or sample.zeros_stand_out) else (False,)
