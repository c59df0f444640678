"""A model as its user gets it: named parameters, a line of Python, and a frozen distribution."""

from typing import Any

import numpy as np

from infosift.families.family import arguments
from infosift.families.model import Model
from infosift.families.sample import Sample

_DIGITS = (6, 8, 10, 12, 14)
_PROBES = np.array([0, 0.01, 0.25, 0.5, 0.75, 0.99, 1])


def named_parameters(model: Model) -> dict[str, Any]:
    """In scipy's order: shapes, loc, scale."""
    family = model.family
    named = {**dict(zip(family.parameters, model.params, strict=True)), **family.implied, **family.stated}
    params = {
        name: named[name] for name in sorted(named, key=lambda name: {"loc": 1, "scale": 2}.get(name, 0))
    }
    return params if model.p_zero is None else {**params, "p_zero": float(model.p_zero)}


@np.errstate(all="ignore")
def code_of(model: Model, summary: Sample) -> str:
    family, model = model.family, _shortened(model, summary)
    params = {name: value for name, value in named_parameters(model).items() if name not in family.implied}
    if family.inflated:
        return f"infosift.families.{family.key}({arguments(params)})"
    p_zero = params.pop("p_zero", None)
    rest = family.code(params)
    return rest if p_zero is None else f"infosift.families.with_zeros({rest}, p_zero={p_zero!r})"


def distribution_of(model: Model) -> Any:
    from infosift.families import distributions

    family, params = model.family, named_parameters(model)
    if family.inflated:
        return getattr(distributions, family.key)(**params)
    p_zero = params.pop("p_zero", None)
    rest = family.freeze(params)
    return rest if p_zero is None else distributions.with_zeros(rest, p_zero)


def _shortened(model: Model, summary: Sample) -> Model:
    """With as few digits as leave the density and the probabilities as they are, across the data."""
    exact = (*model.params, model.p_zero)
    if not any(isinstance(value, float) for value in exact):
        return model
    x = summary.points().quantile(_PROBES)
    for digits in _DIGITS:
        short = [float(f"{value:.{digits}g}") if isinstance(value, float) else value for value in exact]
        *params, p_zero = (
            np.array([[value], [rounded]]) if isinstance(value, float) else value
            for value, rounded in zip(exact, short, strict=True)
        )
        if _agree(Model(model.family, tuple(params), p_zero), x):
            return Model(model.family, tuple(short[:-1]), short[-1])
    return model


def _agree(pair: Model, x: np.ndarray) -> bool:
    probed = np.empty((2, 2, len(x)))
    probed[:, 0], probed[:, 1] = np.fmax(pair.family.log_density(x, *pair.params), -1e300), pair.below(x)
    first, second = probed
    return not np.count_nonzero(np.abs(second - first) > 1e-4 + 1e-5 * np.abs(first))
