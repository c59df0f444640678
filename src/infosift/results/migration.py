"""Opens what 0.2.0 pickled, which was each object's own attributes, functions and working objects included.

Old working objects are only read, by `vars` and by the names of their classes, and never called. So today's
classes may change freely. One that is renamed, moved or deleted needs its old name in `_GONE`.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_GONE = {
    "infosift.analyses.fitting.describing": ("_code", "_distribution"),
    "infosift.analyses.fitting.drawing": ("draw",),
    "infosift.families.fixed": ("Table",),
}


def stand_in_for_old_names() -> None:
    """Gives pickle an empty class for each. It names a fit's class, and so imports that, before them."""
    for path, names in _GONE.items():
        try:
            module = import_module(path)
        except ModuleNotFoundError:
            module = sys.modules[path] = ModuleType(path)
        for name in names:
            setattr(module, name, type(name, (), {"__module__": path}))


def fields_of(kind: str, state: dict[str, Any]) -> dict[str, Any]:
    """Today's fields, among the old attributes. An attribute that 0.2.0 had worked out and kept stands."""
    match kind:
        case "Ranking":
            return {"columns": state["list_columns"](), **state}
        case "Comparison":
            return {"columns": state["listing"], **state}
        case "Selection":
            from infosift.results.selection import Dropped

            left_out = map(Dropped, state.get("dropped_names", ()), state.get("dropped_reasons", ()))
            return {
                "picked": tuple(pick.name for pick in state["selected"]),
                "dropped": tuple(left_out),
                **state,
            }
        case "FittedFamily":
            definition = _definition(state["build"].args[0], state["family"])
            return {**state, "definition": definition, "code": state.get("code") or _code(definition, state)}
        case "Fitting":
            from infosift.analyses.fit.drawing import Drawing

            _, sample, (_, nats) = state["draw"].args
            return {"picture": Drawing(state["fits"], _sample(sample), nats), **state}
    return state


def _code(definition: dict[str, Any], state: dict[str, Any]) -> str:
    from infosift.families.definitions import model_of
    from infosift.families.expressions import code_of

    _, params = state["build"].args
    _, summary = state["write"].args
    return code_of(model_of(definition, params), _sample(summary))


def _definition(family: Any, key: str) -> dict[str, Any]:
    from infosift.families.definitions import define_frozen, define_generator

    if not type(family).__module__.startswith("infosift."):
        return {"kind": "own family", "family": family}
    old = vars(family)
    match type(family).__name__:
        case "Table":
            return {"kind": "table", "places": old["places"], "masses": old["masses"], "step": old["step"]}
        case "UniformLabels":
            return {"kind": "uniform labels", "labels": len(old["places"])}
        case "Frozen" | "FrozenCounts":
            return define_frozen(old["distribution"])
        case "BorrowedContinuous" | "BorrowedDiscrete":
            return define_generator(old["generator"], anchored=old.get("anchored", False))
    return {"kind": "built in", "key": key}


def _sample(sample: Any) -> Any:
    from infosift.families.intervals import Intervals
    from infosift.families.sample import Sample

    old = vars(sample)
    lower, upper, counts, *_ = old["intervals"]
    kept = {name: old[name] for name in ("values", "counts", "step", "uncountable", "labels", "averaged")}
    return Sample(intervals=Intervals(lower=lower, upper=upper, counts=counts), **kept)
