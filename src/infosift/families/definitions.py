"""A family as plain data, and back again.

Results hold these dicts and pickles store them, so each kind and its keys must stay readable. Only an object
that has no name in scipy or here, such as a user's own distribution, is held as it was given.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

from infosift.families.family import Family
from infosift.families.fixed import Frozen, ProbabilityTable, UniformLabels, frozen
from infosift.families.model import Model
from infosift.families.ones import WithOnes
from infosift.families.registry import BUILT_IN, FAMILIES
from infosift.families.shifted import OnScale
from infosift.families.users_own import is_scipys

Definition: TypeAlias = dict[str, Any]


def define(family: Family) -> Definition:
    if not type(family).__module__.startswith("infosift."):
        return {"kind": "own family", "family": family}
    if type(family) is BUILT_IN.get(family.key):
        return {"kind": "built in", "key": family.key}
    if isinstance(family, WithOnes):
        return {"kind": "family with ones", "base": define(family.base)}
    if isinstance(family, OnScale):
        return {"kind": "on a scale", "base": define(family.base), "start": family.start}
    if isinstance(family, UniformLabels):
        return {"kind": "uniform labels", "labels": len(family.places)}
    if isinstance(family, ProbabilityTable):
        return {"kind": "table", "places": family.places, "masses": family.masses, "step": family.step}
    if isinstance(family, Frozen):
        return define_frozen(family.distribution)
    from infosift.families.borrowed import Borrowed

    assert isinstance(family, Borrowed)
    return define_generator(family.generator, anchored=family.anchored)


def define_generator(generator: Any, *, anchored: bool) -> Definition:
    """Of a family in scipy's style, with parameters to fit."""
    if is_scipys(generator):
        return {"kind": "scipy family", "key": generator.name, "anchored": anchored}
    return {"kind": "own generator", "generator": generator, "anchored": anchored}


def define_frozen(distribution: Any) -> Definition:
    from infosift.families.distributions import AmountsWithOnes, WithZeros, is_built_in

    if isinstance(distribution, WithZeros):
        return {"kind": "with zeros", "rest": define_frozen(distribution.rest), "p_zero": distribution.p_zero}
    if isinstance(distribution, AmountsWithOnes):
        return {"kind": "with ones", "rest": define_frozen(distribution.rest), "p_one": distribution.p_one}
    if type(distribution).__module__.startswith("infosift.") and hasattr(distribution, "variable"):
        return {"kind": "random variable", "variable": distribution.variable}
    generator: Any = getattr(distribution, "dist", None)
    if is_scipys(generator):
        kind = "scipy frozen"
    elif is_built_in(distribution):
        kind = "built in frozen"
    else:
        return {"kind": "own frozen", "distribution": distribution}
    return {"kind": kind, "key": generator.name, "args": distribution.args, "kwds": dict(distribution.kwds)}


def model_of(definition: Definition, params: Mapping[str, Any]) -> Model:
    family = _family(definition)
    return Model(family, tuple(params[name] for name in family.parameters), params.get("p_zero"))


def _family(definition: Definition) -> Family:
    match definition["kind"]:
        case "built in":
            return BUILT_IN[definition["key"]]()
        case "family with ones":
            return WithOnes(_family(definition["base"]))
        case "on a scale":
            return OnScale(_family(definition["base"]), definition["start"])
        case "own family":
            return definition["family"]
        case "uniform labels":
            return UniformLabels(definition["labels"])
        case "table":
            return ProbabilityTable(definition["places"], definition["masses"], definition["step"])
        case "scipy family" | "own generator":
            from scipy import stats

            from infosift.families.borrowed import borrowed

            generator = getattr(stats, definition["key"]) if "key" in definition else definition["generator"]
            return borrowed(generator, positive=definition["anchored"])
    return frozen(_distribution(definition), FAMILIES)


def _distribution(definition: Definition) -> Any:
    from scipy import stats

    from infosift.families import distributions

    match definition["kind"]:
        case "with zeros":
            return distributions.with_zeros(_distribution(definition["rest"]), definition["p_zero"])
        case "with ones":
            return distributions.with_ones(_distribution(definition["rest"]), definition["p_one"])
        case "random variable":
            from infosift.measures.variables import as_frozen

            return as_frozen("families", definition["variable"])
        case "own frozen":
            return definition["distribution"]
    home = stats if definition["kind"] == "scipy frozen" else distributions
    return getattr(home, definition["key"])(*definition["args"], **definition["kwds"])
