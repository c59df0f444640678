"""Every exact measure of one or two distributions, given as numbers or as files of label,probability."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from infosift.engines import running
from infosift.errors import InputError
from infosift.kernels.measures import SLACK
from infosift.measures import cross_entropy, entropy, js_divergence, kl_divergence
from infosift.results.measurement import Measurement
from infosift.sources.source import Request, Source, Table
from infosift.table.batch import Labels, Worded, is_missing
from infosift.table.rows import column_of, joined
from infosift.units import unit_of

Distribution: TypeAlias = Sequence[float] | Mapping[str, float]


def measure(
    p: Distribution | str,
    q: Distribution | str | None = None,
    *,
    normalize: bool | None = None,
    base: float | None = None,
    pointwise: bool = False,
    log: bool = False,
    **file_options: Any,
) -> Measurement:
    """A string is a path. `file_options` say how to read it, as for the other analyses."""
    unit = unit_of(base)
    sides: list[Distribution] = []
    provenance: dict[str, Any] = {"notices": (), "readings": (), "inputs": ()}
    for side in (p,) if q is None else (p, q):
        if isinstance(side, str):
            from infosift.sources import open_source

            source = open_source(side, **file_options)
            table, side = _read(source)
            provenance["notices"] += table.notices
            provenance["readings"] += (table.reading,)
            provenance["inputs"] += source.paths
        sides.append(side)

    if len({isinstance(side, Mapping) for side in sides}) > 1:
        raise InputError("Only one of P and Q has labels. Label both, as in 0=0.9,1=0.1, or neither.")
    calls = {"entropy": partial(entropy, sides[0])}
    if q is not None:
        calls |= {
            each.__name__: partial(each, *sides) for each in (cross_entropy, kl_divergence, js_divergence)
        }
    options: dict[str, Any] = {"normalize": normalize, "base": base, "log": log}
    totals = {name: float(call(**options)) for name, call in calls.items()}
    if normalize is None and q is not None and (listed := _total(sides[1], log)) < 1 - SLACK:
        provenance["notices"] += (
            f"Q sums to {listed:g}, so it was read as a model with the rest on outcomes that are not listed. "
            f"If it holds {'logits' if log else 'weights'}, pass normalize=True.",
        )
    terms = {name: _labelled(call(**options, pointwise=True)) for name, call in calls.items()}
    outcomes = tuple(dict.fromkeys(outcome for each in terms.values() for outcome in each))
    return Measurement(
        unit=unit.name,
        outcomes=outcomes,
        totals=totals,
        terms={name: tuple(each.get(outcome, 0.0) for outcome in outcomes) for name, each in terms.items()},
        pointwise=pointwise,
        **provenance,
    )


def _total(side: Distribution, log: bool) -> float:
    numbers = list(side.values() if isinstance(side, Mapping) else side)
    return float(np.sum(np.exp(numbers) if log else numbers))


def _labelled(terms: Any) -> dict[str, float]:
    pairs = terms.items() if isinstance(terms, Mapping) else enumerate(terms)
    return {str(outcome): float(term) for outcome, term in pairs}


def _read(source: Source) -> tuple[Table, Distribution]:
    last = len(source.names) - 1
    if last > 1:
        raise InputError(
            f"{source.label} has {last + 1:,} columns. Give two, label and probability, or the second alone."
        )
    with running() as engine:
        table = source.load(Request(range(last + 1), frozenset(range(last)), frozenset([last])), engine)
        *labels, numbers = (
            joined(table.batches.collect(partial(column_of, position=position), "Reading"))
            for position in range(last + 1)
        )
    if isinstance(numbers, Labels | Worded) or is_missing(numbers).any():
        raise InputError(f'"{source.names[last]}" in {source.label} must hold a number in every row.')
    probabilities = numbers.ravel().tolist()
    if not labels:
        return table, probabilities
    return table, dict(zip(_distinct(labels[0], source.label), probabilities, strict=True))


def _distinct(labels: Any, where: str) -> list[str]:
    if (labels.indexes < 0).any():
        raise InputError(f"A row of {where} has no label. Name every outcome.")
    times = np.bincount(labels.indexes, minlength=1)
    if times.max() > 1:
        repeated = labels.levels[int(times.argmax())].as_py()
        raise InputError(f'{where} lists "{repeated}" {times.max()} times. Give each outcome once.')
    return labels.levels.take(labels.indexes).to_pylist()
