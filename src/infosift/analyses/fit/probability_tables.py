"""A table of probabilities in `families=`, checked and laid over the sample's outcomes."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from infosift.errors import InputError
from infosift.families.fixed import ProbabilityTable
from infosift.families.sample import Sample
from infosift.sources.text.ranges import parse_range


def checked_probabilities(table: dict[Any, Any]) -> dict[Any, float]:
    """A table that falls short of 1 has the rest on unlisted outcomes, so it is not stretched."""
    for outcome, mass in table.items():
        if not isinstance(mass, Real) or not 0 <= float(mass) < np.inf:
            raise InputError(f"A table in families gives {outcome!r} {mass!r}, not a number from 0 to 1.")
    total = sum(table.values())
    if abs(total - 1) > 0.01:
        raise InputError(f"A table in families sums to {total:g}, not 1. Divide it by its sum.")
    return {outcome: float(mass / max(total, 1)) for outcome, mass in table.items()}


def table_family(table: Mapping[Any, float], sample: Sample) -> ProbabilityTable:
    if sample.labels:
        known = {label.casefold(): place for place, label in enumerate(sample.labels)}
        known |= {label: place for place, label in enumerate(sample.labels)}
        texts = [
            str(outcome).lower() if isinstance(outcome, bool | np.bool_) else str(outcome)
            for outcome in table
        ]
        places: list[float] = [known.get(text, len(sample.labels) + rank) for rank, text in enumerate(texts)]
        if min(places) >= len(sample.labels):
            raise InputError(
                f'A table in families lists "{texts[0]}", but none of the data\'s labels, such as '
                f'"{sample.labels[0]}". Give a dict from label to probability.'
            )
    else:
        places = [_place(outcome, sample.step) for outcome in table]
    ascending, order = np.unique(np.array(places, dtype=float), return_inverse=True)
    return ProbabilityTable(ascending, np.bincount(order, list(table.values())), sample.step)


def _place(outcome: Any, step: float) -> float:
    """Where an outcome's mass lies: for a range, at some point inside it."""
    stated = parse_range(str(int(outcome) if isinstance(outcome, bool | np.bool_) else outcome))
    if stated is None:
        raise InputError(
            f'A table in families lists "{outcome}", but the data is numbers. List numbers or ranges.'
        )
    if np.isfinite(stated[:2]).all():
        return (stated.low + stated.high) / 2
    end, inside, side = (
        (stated.low, stated.has_low, 1) if stated.high == np.inf else (stated.high, stated.has_high, -1)
    )
    return end if step and inside else end + side * (step or 1e-9 * (abs(end) or 1))
