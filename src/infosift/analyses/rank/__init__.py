"""Which columns tell me about the target?"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np

from infosift.analyses.assessment import Assessment, assess
from infosift.analyses.notes import notes_of
from infosift.analyses.rank.given import conditioned, given_roles, with_notes_on_given
from infosift.analyses.slices import by_slice
from infosift.dispatch.scores import Scores, scores
from infosift.errors import InputError
from infosift.estimators.binned import best_first
from infosift.estimators.interval import Interval, interval
from infosift.estimators.methods import METHODS, Method, method_named
from infosift.kernels.threads import thread_count
from infosift.pipeline.dataset import Dataset, open_dataset
from infosift.pipeline.options import Options
from infosift.results.deferred import Rows
from infosift.results.ranking import RankedColumn, Ranking
from infosift.results.slices import Slices
from infosift.table.batch import Kind
from infosift.units import Unit, unit_of

_KIND_NAMES = {kind: str(kind) for kind in Kind}
_BYTES_PER_ROW = 80
"""What one whole column needs while it is scored."""


def rank(
    data: Any,
    target: Any,
    *,
    given: Any = None,
    method: str = "auto",
    bins: int | None = None,
    counts: Any = None,
    by: Any = None,
    every: str | None = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Ranking | Slices:
    """Rank the columns of a table by their mutual information with the target.

    `data` is a path, a frame, an array or a dict of columns. `target`, and `counts` for rows that stand
    for many, are each a column's name or a sequence. The methods are:

    - "auto": the information gain, less its mean over all shufflings, at a resolution the rows support;
    - "plugin": the textbook information gain;
    - "knn": nearest neighbours, with no bins;
    - "mdl": the gain after Fayyad and Irani's supervised cuts, for a class target.

    `bins` fixes the number of equal-frequency bins for numbers and dates. `given` names one column or
    several, and each other column is then scored by what it adds to them, I(column; target | given).

    `by` is a column's name or a sequence, and `result[label]` is then the ranking on the rows with one value.
    If it holds dates, `every` gives one for each "day", "week", "month", "quarter" or "year".

    >>> best = rank("examples/weather.csv", "play", method="plugin", base=2).columns[0]
    >>> best.name, round(best.gain, 3)
    ('outlook', 0.247)
    """
    unit, chosen = unit_of(base), method_named(method, METHODS, bins)
    conditions = given_roles(given, chosen)
    limit_given = options.get("memory_limit") is not None
    rank_one = partial(_rank, method=chosen, conditions=conditions, unit=unit, limit_given=limit_given)
    roles = {"target": target, "counts": counts, "by": by, **conditions}
    with open_dataset(data, options, roles=roles, every=every) as dataset:
        return rank_one(dataset) if by is None else by_slice(dataset, rank_one)


def _rank(
    dataset: Dataset, *, method: Method, conditions: Iterable[str], unit: Unit, limit_given: bool
) -> Ranking:
    known = [dataset.roles[role] for role in conditions]
    assessment = conditioned(assess(dataset, method, keep_codes=bool(known)), known)
    if not method.counted:
        _check_memory(assessment, limit_given=limit_given)
    found = scores(assessment.relevance, method, dataset.engine.memory_limit)
    names = tuple(dataset.table.names[column] for column in known)
    return Ranking(given=names, columns=_columns(assessment, found, unit), **assessment.result_fields(unit))


def _check_memory(assessment: Assessment, *, limit_given: bool) -> None:
    dataset, rows, limit = assessment.dataset, assessment.schema.rows, assessment.dataset.engine.memory_limit
    in_memory = not dataset.inputs and len(dataset.table.sizes) == 1
    already_held = in_memory and dataset.table.rows >= rows and not limit_given
    needed = rows * _BYTES_PER_ROW * min(thread_count(), len(dataset.features))
    if not already_held and needed > limit:
        raise InputError(
            f'method="{assessment.method.name}" needs all {rows:,} rows at once, '
            f"about {needed / 1e6:,.1f} MB, and memory_limit= allows {limit / 1e6:,.1f} MB. "
            'Raise it, or use method="auto", which streams.'
        )


def _columns(assessment: Assessment, found: Scores, unit: Unit) -> Rows[RankedColumn]:
    schema, relevance = assessment.schema, assessment.relevance
    low, high = _interval(assessment, found)
    notes = with_notes_on_given(notes_of(assessment, has_chance=~np.isnan(found.chance)), assessment)
    date_parts = np.full(len(notes), None)
    for place, part in relevance.date_parts.items():
        date_parts[place], notes[place] = part, (f"by {part}", *notes[place])
    fields = {
        "name": np.array(schema.names, object)[relevance.features],
        "kind": np.array(list(map(_KIND_NAMES.get, schema.kinds)), object)[relevance.features],
        "bins": np.where(np.isnan(found.bins), np.array(None), np.fmax(found.bins, 0).astype(int)),
        "gain": found.gain / unit.nats,
        "chance": found.chance / unit.nats,
        "score": found.score / unit.nats,
        "share": np.minimum(found.score / relevance.target_entropy, 1),
        "p_value": found.p_value,
        "p_adjusted": np.where(np.isnan(found.p_value), np.nan, assessment.p_adjusted),
        "notes": notes,
        "date_part": date_parts,
        "low": low / unit.nats,
        "high": high / unit.nats,
    }
    return Rows(RankedColumn, fields, order=best_first(found.score))


def _interval(assessment: Assessment, found: Scores) -> Interval:
    """NaN for the methods that do not score by counts. It reaches up to a textbook gain, which reads high."""
    relevance = assessment.relevance
    if not assessment.method.counted:
        return Interval(*np.full((2, len(found.score)), np.nan))
    ceiling = relevance.target_entropy if relevance.has_classes else np.inf
    low, high = interval(relevance.information, relevance.coding.codes.effective_rows, ceiling)
    return Interval(
        low, np.maximum(high * ~(assessment.identifier | assessment.constant | relevance.is_key), found.score)
    )
