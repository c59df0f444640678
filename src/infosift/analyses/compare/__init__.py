"""Did this data change?"""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, Unpack

from infosift.analyses.compare.current import counted
from infosift.analyses.compare.evidence.columns import ColumnTests
from infosift.analyses.compare.evidence.empty_rows import EmptyRows
from infosift.analyses.compare.evidence.relations import Relations
from infosift.analyses.compare.matching import Matched, matched
from infosift.analyses.compare.verdict import Judge, Thresholds
from infosift.analyses.compare.wording.formats import Formats
from infosift.analyses.slices import combined
from infosift.errors import InputError
from infosift.estimators.methods import AUTO, method_named
from infosift.pipeline.options import Options
from infosift.pipeline.slicing import Slicing, find_slicing
from infosift.pipeline.slicing.periods import gap_notices, is_undated
from infosift.results.slices import SkippedSlice, Slice, Slices
from infosift.units import Unit, unit_of


def compare(
    reference: Any,
    current: Any,
    *,
    target: str | None = None,
    by: Any = None,
    every: str | None = None,
    alpha: float = 0.05,
    min_effect: float | None = None,
    bins: int | None = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Any:
    """Find the columns, and the relations between them, that differ between two tables.

    Each table is a path, a frame, an array or a dict of columns, and columns match by name. The reference
    may also be a `profile`, or the file that one was saved to. `target` names a column whose relations
    come first. `by` compares each slice of the current table, and for dates `every` gives their period.

    All tests together raise a false alarm with a probability of at most `alpha`. A change must also have a
    Jensen-Shannon divergence of `min_effect`, in the result's unit. The default, 0.001 nats, does not hold
    for values far out of range or for a rare level that doubles or halves. `bins` fixes the number of
    equal-frequency bins for numbers and dates.

    Differences of format, such as letter case or rounding, are listed apart and are no change. IDs and
    timestamps are set aside. The table has `passed` if nothing changed, and a large change would have shown.

    >>> result = compare({"size": ["S"] * 80 + ["L"] * 20}, {"size": ["S"] * 50 + ["L"] * 50})
    >>> result.passed, result.columns[0].moved[0]
    (False, Level(label='L', reference=0.2, current=0.5))
    """
    unit, bins = unit_of(base), method_named(AUTO.name, [AUTO.name], bins).bins
    _check_thresholds(alpha, min_effect, unit)
    least = None if min_effect is None else float(min_effect) * unit.nats
    with matched(reference, current, options, target=target, by=by, every=every, bins=bins) as match:
        slicing = find_slicing(match.current) if by is not None else None
        tables = counted(match, slicing)
        tests = ColumnTests(match.baseline, tables, bins, _empty_rows(match, sliced=by is not None))
        relations = Relations.of(match.baseline.pairs, tables, match.target)
        thresholds = Thresholds(float(alpha), least, len(tables.counts))
        judge = Judge(match, tests, Formats(match, tests), relations, thresholds, unit)
        provenance = match.provenance(*tables.notices)
        provenance["notices"] += relations.notices(match.baseline.names)
        if slicing is None:
            return judge.comparison(0, match.current.table.rows, provenance)
        return _by_slice(judge, slicing, provenance)


def _by_slice(judge: Judge, slicing: Slicing, provenance: dict[str, Any]) -> Slices:
    slices, skipped = [], []
    for place, (label, rows) in enumerate(
        zip(slicing.labels, slicing.sizes.sum(axis=0).tolist(), strict=True)
    ):
        if judge.tests.current.counts[place].any():
            undated = {"undated": is_undated(label, slicing.every)}
            slices.append(Slice(label, judge.comparison(place, rows, provenance | undated)))
        else:
            skipped.append(SkippedSlice(label, rows, "Its weights add up to less than one row's worth."))
    notices = gap_notices(slicing.labels, slicing.every)
    return combined(slices, skipped, by=slicing.by, every=slicing.every, notices=notices)


def _empty_rows(match: Matched, *, sliced: bool) -> EmptyRows:
    """Those of a table belong to none of its slices."""
    table, baseline = match.current.table, match.baseline
    return EmptyRows(
        (0, 0) if sliced else (table.empty_rows, baseline.empty_rows), (table.rows, baseline.rows)
    )


def _check_thresholds(alpha: Any, min_effect: Any, unit: Unit) -> None:
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise InputError(f"alpha is {alpha!r}, but must be a number between 0 and 1, such as 0.05.")
    most = math.log(2) / unit.nats
    if min_effect is not None and (not isinstance(min_effect, Real) or not 0 <= float(min_effect) <= most):
        raise InputError(
            f"min_effect is {min_effect!r}, but must be a number from 0 to {most:.3g} {unit.name}, "
            "the largest that a Jensen-Shannon divergence can be."
        )
