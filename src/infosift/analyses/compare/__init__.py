"""Which columns changed between two tables?"""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, NamedTuple, Unpack

import numpy as np

from infosift.analyses.assumptions import assumed
from infosift.analyses.compare.dependence import held_up
from infosift.analyses.compare.empty_rows import held_with_empty_rows
from infosift.analyses.compare.findings import Findings, Numbers
from infosift.analyses.compare.formats import ComparableCounts, comparable_counts
from infosift.analyses.compare.matching import matched
from infosift.analyses.compare.rounding import find_roundings, rounded_alike
from infosift.dispatch.divergence import Samples
from infosift.errors import InputError
from infosift.estimators.binned import holm
from infosift.estimators.divergence import Counts, divergences, tested
from infosift.estimators.methods import AUTO, Method, method_named
from infosift.pipeline.alignment import Aligned, align
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence import Dependence
from infosift.pipeline.options import Options
from infosift.results.comparison import Comparison, FormatDifference
from infosift.units import Unit, unit_of

MIN_EFFECT = 0.001
"""In nats: about the JS divergence between two normal distributions a tenth of a standard deviation apart."""


def compare(
    reference: Any,
    current: Any,
    *,
    alpha: float = 0.05,
    min_effect: float | None = None,
    bins: int | None = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Find the columns whose distribution differs between two tables.

    Each table is a path, a frame, an array or a dict of columns, and columns match by name. A column has
    changed if its adjusted p-value is at most `alpha`, and its Jensen-Shannon divergence is at least
    `min_effect`. That is in the result's unit, and by default 0.001 nats whatever the unit.
    `bins` fixes the number of equal-frequency bins for numbers and dates.

    Differences of format, such as letter case or rounding, are listed apart and are no change. IDs and
    timestamps are set aside.

    >>> result = compare({"size": ["S"] * 80 + ["L"] * 20}, {"size": ["S"] * 50 + ["L"] * 50})
    >>> result.changed, result.columns[0].moved[0]
    (True, Level(label='L', reference=0.2, current=0.5))
    """
    unit, method = unit_of(base), method_named(AUTO.name, [AUTO.name], bins)
    min_effect = MIN_EFFECT / unit.nats if min_effect is None else min_effect
    _check_thresholds(alpha, min_effect, unit)
    with matched(reference, current, options) as match:
        aligned = align(match.reference.table, match.current.table, match.partners)
        test = _test(aligned, method, match.reference)
        provenance = match.provenance(test.samples.y.notices(), test.samples.x.notices())
        suspects = (test.p_adjusted <= alpha) & ~test.found.by_presence
        roundings = find_roundings(test.samples, aligned, suspects)
        if mild := [each for each in roundings if each.is_mild]:
            test = _test(rounded_alike(aligned, mild), method, match.reference)
        *in_nats, unseen = divergences(test.coarse)
    found, (old, new) = test.found, aligned.tables
    for each in roundings:
        (found.differences if each.is_mild else found.notes)[each.column].append(str(each))

    js, kl, psi = np.array(in_nats) * test.repeats / unit.nats
    significant = test.p_adjusted <= alpha
    changed = significant & (js >= min_effect)
    numbers = Numbers(js, kl, psi, test.p_value, test.p_adjusted, unseen)
    differences = match.differences + tuple(
        FormatDifference(old.names[column], difference)
        for column, own in sorted(found.differences.items())
        for difference in own
    )
    return Comparison(
        **provenance,
        **assumed(match.reference, test.samples.x.rows, test.dependence),
        unit=unit.name,
        reference_rows=old.rows,
        current_rows=new.rows,
        alpha=float(alpha),
        min_effect=float(min_effect),
        compared_count=int(np.count_nonzero(~found.aside)),
        changed_count=int(np.count_nonzero(changed)),
        format_differences=differences,
        columns=Findings.of(old.names, old.kinds, found, numbers, changed, significant),
    )


class _Test(NamedTuple):
    samples: Samples
    """The current table as x, and the reference as y."""
    found: ComparableCounts
    coarse: Counts
    """At the resolution that the rows support."""
    p_value: np.ndarray
    p_adjusted: np.ndarray
    repeats: np.ndarray
    """The share of each divergence that holds where rows are not independent."""
    dependence: Dependence | None


def _test(aligned: Aligned, method: Method, dataset: Dataset) -> _Test:
    old, new = aligned.tables
    samples = Samples.of(new, old, method, dataset.roles.get("weights"))
    found = comparable_counts(samples, aligned, dataset)
    independent, coarse = tested(found.counts)
    held = held_up(independent, samples, dataset)
    p_value, score = held_with_empty_rows(held.information, independent, old, new)
    for column in np.flatnonzero(held.untold & (independent.p_value < 0.001) & (p_value > 0.001)).tolist():
        found.notes[column].append("it drifts too slowly to tell a change from chance")
    repeats = np.divide(score, independent.score, out=np.ones(len(p_value)), where=independent.score > 0)
    at_stake = ~found.aside & (coarse.by_column(coarse.x + coarse.y > 0) > 1)
    p_adjusted = np.ones(len(p_value))
    p_adjusted[at_stake] = holm(p_value[at_stake])
    return _Test(samples, found, coarse, p_value, p_adjusted, repeats, held.dependence)


def _check_thresholds(alpha: Any, min_effect: Any, unit: Unit) -> None:
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise InputError(f"alpha is {alpha!r}, but must be a number between 0 and 1, such as 0.05.")
    most = math.log(2) / unit.nats
    if not isinstance(min_effect, Real) or not 0 <= float(min_effect) <= most:
        raise InputError(
            f"min_effect is {min_effect!r}, but must be a number from 0 to {most:.3g} {unit.name}, "
            "the largest that a Jensen-Shannon divergence can be."
        )
