"""The data cut into a few hundred ranges, which the test of every family regroups as it needs."""

from infosift.families.sample import Sample
from infosift.families.strata.base import Strata
from infosift.families.strata.censored import CensoredStrata
from infosift.families.strata.complete import stratify
from infosift.families.strata.trials import TrialStrata


def strata_of(sample: Sample) -> Strata:
    if sample.trials is not None:
        return TrialStrata.of(sample)
    return CensoredStrata.of(sample) if sample.uneven else stratify(sample)
