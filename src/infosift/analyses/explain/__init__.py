"""How does each column bear on the target?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from infosift.analyses.assessment import Assessment, assess
from infosift.analyses.explain import pairs
from infosift.analyses.explain.columns import Columns
from infosift.analyses.explain.outcome import MOST_CLASSES, Outcome, against_the_rest, line_of, outcome_of
from infosift.analyses.explain.reporting import Reporter
from infosift.analyses.explain.segmenting import Segmenter
from infosift.analyses.explain.tally import Request, Tally, needs_rows, tallied
from infosift.errors import InputError
from infosift.estimators.binned import best_first
from infosift.estimators.methods import AUTO
from infosift.pipeline.dataset import Dataset, open_dataset
from infosift.pipeline.options import Options
from infosift.results.explanation import Explanation
from infosift.units import Unit, unit_of

_WORTH_SPLITTING = 0.02
"""A column's own p-value, so that its segments do not depend on the others. Noise is split no more often."""


def explain(
    data: Any,
    target: Any,
    positive: Any = None,
    monotone: bool = False,
    *,
    counts: Any = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """Divide each column into a few segments, and give the target's rate, shares or mean in each.

    `data`, `target` and `counts` are as in `rank`. The columns clearly above chance are explained, or
    all of those that `columns=` names. `positive` is the class of interest, by default the rarer of two.
    With `monotone`, the rates or means of a number's or a date's ranges only rise, or only fall.

    >>> table = {"age": [25, 40, 55, 70], "retired": [False, False, False, True], "people": [50, 60, 50, 40]}
    >>> age = explain(table, "retired", counts="people").columns[0]
    >>> [(each.label, each.rows, each.rate) for each in age.segments]
    [('under 70', 160, 0.0), ('70', 40, 1.0)]
    """
    unit = unit_of(base)
    with open_dataset(data, options, roles={"target": target, "counts": counts}) as dataset:
        return explained(dataset, positive, monotone, unit, every_column=options.get("columns") is not None)


def explained(
    dataset: Dataset,
    positive: Any,
    monotone: bool,
    unit: Unit,
    *,
    every_column: bool,
    with_pairs: bool = True,
) -> Explanation:
    if not isinstance(monotone, bool | np.bool_):
        raise InputError(
            f"monotone is {monotone!r}, but must be True or False. The direction is found for you."
        )
    assessment, outcome = _assessed(dataset, positive, monotone)
    columns = Columns(assessment, outcome)
    order = best_first(columns.scores)
    shown = order if every_column else order[assessment.significant[order]]
    split = shown[assessment.relevance.information.p_value[shown] <= _WORTH_SPLITTING]

    segmenter = Segmenter(columns, bool(monotone))
    drafts = segmenter.drafts(split)
    nominees = pairs.nominees(columns) if with_pairs else []
    requests = [draft.request for draft in drafts if draft.tally is None]
    whole, tallies = _with_all_rows(columns, requests + [each.request for each in nominees])
    chosen = [segmenter.chosen(draft, draft.tally or next(tallies)) for draft in drafts]
    held = [pair for pair in zip(nominees, tallies, strict=True) if pairs.holds(*pair, columns)]
    reporter = Reporter(columns, bool(monotone), whole, unit)
    return reporter.explanation(shown, dict(zip(split.tolist(), chosen, strict=True)), held)


def _assessed(dataset: Dataset, positive: Any, monotone: bool) -> tuple[Assessment, Outcome]:
    """One class of many is ranked anew against the rest, since other columns may tell about it."""
    assessment = assess(dataset, AUTO, keep_codes=True)
    outcome = outcome_of(assessment)
    if positive is None:
        _check_classes(outcome, monotone)
        return assessment, outcome
    line = line_of(outcome, positive)
    if outcome.lines == 2:
        return assessment, replace(outcome, positive=line)
    assessment = assess(against_the_rest(dataset, outcome, line), AUTO, keep_codes=True)
    return assessment, replace(outcome_of(assessment), classes=outcome.classes, positive=line)


def _check_classes(outcome: Outcome, monotone: bool) -> None:
    found = f'The target "{outcome.name}" has {len(outcome.classes):,} classes'
    if len(outcome.classes) > MOST_CLASSES:
        raise InputError(
            f"{found}, and the limit is {MOST_CLASSES}. Name the one of interest with positive=."
        )
    if monotone and not outcome.is_ordered:
        raise InputError(
            f"{found} in no order, so monotone=True has no rate to follow. Name one with positive=."
        )


def _with_all_rows(columns: Columns, requests: list[Request]) -> tuple[Tally, Iterator[Tally]]:
    """The tally of the whole table as one segment, and those requested."""
    coding, outcome, dependence = columns.coding, columns.outcome, columns.coding.codes.dependence
    grouped = dependence is not None and dependence.matters
    if not needs_rows(coding, outcome, grouped):
        counts = outcome.recoding.merged(columns.assessment.relevance.target_margin)
        return Tally(counts[None, None]), tallied(coding, outcome, requests)
    as_one = outcome.recoding._replace(lookup=np.zeros_like(outcome.lookup), levels=1)
    tallies = tallied(coding, outcome, [Request((as_one,), grouped), *requests])
    return next(tallies), tallies
