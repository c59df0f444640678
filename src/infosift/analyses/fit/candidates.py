"""What `families=` asks for."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from infosift.analyses.fit.lifetimes import suits
from infosift.analyses.fit.probability_tables import checked_probabilities, table_family
from infosift.errors import InputError, suggestion
from infosift.families.counts import DiscreteUniform
from infosift.families.family import Family
from infosift.families.fixed import UniformLabels, frozen
from infosift.families.real import Uniform
from infosift.families.registry import BY_NAME, FAMILIES, spelled
from infosift.families.sample import Sample
from infosift.families.trials import Successes
from infosift.families.users_own import is_scipys


@dataclass(frozen=True)
class Request:
    entries: tuple[Any, ...] | None
    """Families, scipy's generators and dicts of probabilities; None for the defaults."""
    trials: int | None

    @property
    def wants_counts(self) -> bool:
        return self.trials is not None or any(map(_is_discrete, self.entries or ()))

    def families(self, sample: Sample) -> list[Family]:
        entries = self.entries
        if entries is None:
            entries = (
                (Uniform,)
                if sample.labels
                else tuple(f for f in FAMILIES.values() if f is not DiscreteUniform and suits(f, sample))
            )
        families: dict[object, Family] = {}
        tables = 0
        for entry in entries:
            family = self._family(entry, sample)
            if isinstance(entry, dict) and (tables := tables + 1) > 1:
                family.name += f" {tables}"
            families.setdefault(family.key if family.parameters else id(entry), family)
        return list(families.values())

    def _family(self, entry: Any, sample: Sample) -> Family:
        if isinstance(entry, Family):
            return entry
        if isinstance(entry, dict):
            return table_family(entry, sample)
        if not isinstance(entry, type):
            from infosift.families.borrowed import borrowed

            return borrowed(entry, positive=sample.span[0] >= -sample.step / 2)
        if sample.labels and entry in (Uniform, DiscreteUniform):
            return UniformLabels(len(sample.labels))
        if entry is Uniform and sample.uncountable is None:
            return DiscreteUniform()
        family: type[Family] = entry
        return family(self.trials) if issubclass(family, Successes) else family()


def request(families: Any, trials: int | None) -> Request:
    if families is None:
        return Request(None, trials)
    single = isinstance(families, str) or hasattr(families, "items") or not isinstance(families, Iterable)
    listed = [families] if single else list(families)
    if not listed:
        raise InputError("families is empty. Name at least one, or leave it out to try them all.")
    if all(isinstance(entry, Real) for entry in listed):
        listed = [listed]
    return Request(tuple(map(_entry, listed)), trials)


def _is_discrete(entry: Any) -> bool:
    if isinstance(entry, dict):
        return False
    return entry.discrete if hasattr(entry, "discrete") else hasattr(entry, "pmf")


def _entry(given: Any) -> Any:
    if isinstance(given, str):
        return BY_NAME.get(spelled(given)) or _from_scipy(given)
    if isinstance(given, Family) or (isinstance(given, type) and issubclass(given, Family)):
        return given
    if hasattr(given, "icdf"):
        from infosift.measures.variables import as_frozen

        known = BY_NAME.get(spelled(given.__name__)) if isinstance(given, type) else None
        return known or frozen(as_frozen("families", given), FAMILIES)
    if callable(getattr(given, "cdf", None)) and hasattr(given, "sf"):
        if is_scipys(given):
            return FAMILIES.get(given.name, given)
        return given if _has_parameters(given) else frozen(given, FAMILIES)
    if hasattr(given, "items") or isinstance(given, list | tuple | np.ndarray):
        return checked_probabilities(
            dict(given.items()) if hasattr(given, "items") else dict(enumerate(given))
        )
    raise InputError(
        f"families holds a {type(given).__name__}. Give names, scipy families such as scipy.stats.gamma, "
        "frozen ones such as scipy.stats.gamma(2), or tables of probabilities."
    )


def _has_parameters(given: Any) -> bool:
    """A continuous family has `loc` and `scale` even if it has no shapes. A histogram is as it is."""
    from scipy import stats

    movable = isinstance(given, stats.rv_continuous) and not isinstance(given, stats.rv_histogram)
    return bool(getattr(given, "numargs", 0)) or (movable and not hasattr(given, "model"))


def _from_scipy(name: str) -> Any:
    from scipy import stats

    known = {
        key: each
        for key, each in vars(stats).items()
        if isinstance(each, stats.rv_continuous | stats.rv_discrete)
    }
    if (generator := known.get(name.strip().lower())) is None:
        plain = list(dict.fromkeys(family.name for family in FAMILIES.values()))
        hint = (
            suggestion(name, [*plain, *known])
            or f" Choose from {', '.join(plain)}, or any name in scipy.stats."
        )
        raise InputError(f'families holds "{name}", which is no known family.{hint}')
    return generator
