"""Which columns do I keep?"""

from typing import Any, Unpack

import numpy as np

from infosift.analyses.assessment import Assessment, assess
from infosift.analyses.notes import KEY, NEVER_REPEATS, dependence_note, leaks
from infosift.analyses.select.admission import NOBODY
from infosift.analyses.select.search import LEAST_SHARE, Search
from infosift.criteria import CRITERIA
from infosift.errors import check_choice, check_whole
from infosift.estimators.binned import best_first
from infosift.estimators.methods import COUNTED_METHODS, method_named
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.options import Options
from infosift.results.deferred import Rows
from infosift.results.selection import Dropped, Pick, Selection
from infosift.units import unit_of

_LEAK = "likely leak"


def select(
    data: Any,
    target: Any,
    *,
    k: int | None = None,
    criterion: str = "jmi",
    method: str = "auto",
    bins: int | None = None,
    counts: Any = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Selection:
    """Pick columns one at a time, each for what it adds to those before it.

    With `k=None` the search stops when no column adds more than chance. `criterion` is one of mim, mrmr,
    jmi, jmim, cmim, disr and cmi. `method="auto"` corrects for chance, puts copies and IDs last, and looks
    for pairs that matter only together; "plugin" is the textbook algorithm. The rest is as for `rank`.

    >>> select("examples/weather.csv", "play", k=2, method="plugin").names
    ['outlook', 'humidity']
    """
    unit = unit_of(base)
    check_choice("criterion", criterion, CRITERIA)
    chosen = method_named(method, COUNTED_METHODS, bins)
    check_whole("k", k, 1)
    with open_dataset(data, options, roles={"target": target, "counts": counts}) as dataset:
        assessment = assess(dataset, chosen, keep_codes=True)
        search = Search(assessment, CRITERIA[criterion], k)
        picks = search.run()
        added = search.added_by(picks, picks).tolist()
        dropped, reasons = _dropped(search, assessment, picks, k)

    names = dataset.table.names
    selected = tuple(
        Pick(
            names[pick],
            search.scores[pick] / (1 if CRITERIA[criterion].ratio and index else unit.nats),
            float(search.alone[pick]) / unit.nats,
            added[index] / unit.nats,
            notes,
        )
        for index, (pick, notes) in enumerate(zip(picks, _notes(search, assessment, picks), strict=True))
    )
    return Selection(
        criterion=criterion,
        selected=selected,
        dropped=Rows(Dropped, {"name": np.array(names, object)[dropped], "reason": reasons}),
        stop_reason=_stop_reason(search, picks, k),
        **assessment.result_fields(unit, *_notices(search, assessment, selected)),
    )


def _dropped(
    search: Search, assessment: Assessment, picks: list[int], k: int | None
) -> tuple[np.ndarray, ...]:
    """The columns that were left out, and why."""
    names, relevance, admission = assessment.schema.names, assessment.relevance, search.admission
    own = np.flatnonzero(search.unpicked[relevance.features] | relevance.is_key)
    own = own[best_first(search.alone[relevance.features[own]])]
    columns = relevance.features[own]
    if k is not None:
        for pick in picks:
            admission.explain(pick, columns[search.copy_of[columns] == NOBODY])
    reasons = np.array(["no signal" if k is None else "no signal on its own"], object).repeat(len(own))
    by_rare_values = relevance.information.p_value[own] <= admission.alpha
    reasons[by_rare_values] = "no signal once its rare values are pooled"
    reasons[assessment.lost_to_dependence[own]] = dependence_note(relevance)
    reasons[admission.negligible[columns]] = (
        f"no signal worth keeping: under {LEAST_SHARE:.1%} of the target's entropy"
    )
    reasons[admission.admitted[columns]] = f"not among the best {k}"
    for wording, causes in (
        ("explained by", admission.explainer[columns]),
        ("a copy of", search.copy_of[columns]),
    ):
        reasons[causes != NOBODY] = [f"{wording} {names[cause]}" for cause in causes[causes != NOBODY]]
    reasons[assessment.constant[own]] = "no signal: constant"
    reasons[assessment.identifier[own]] = "an ID"
    reasons[relevance.is_key[own]] = KEY
    return columns, reasons


def _notes(search: Search, assessment: Assessment, picks: list[int]) -> list[tuple[str, ...]]:
    names, relevance, admission = assessment.schema.names, assessment.relevance, search.admission
    leak = leaks(assessment, admission.alone[relevance.features] & (relevance.information.score > 0))

    def of(pick: int) -> tuple[str, ...]:
        feature = relevance.features.searchsorted(pick)
        partner = search.partner.get(pick, admission.witness[pick])
        if assessment.identifier[feature] or assessment.constant[feature]:
            return ("an ID",) if assessment.identifier[feature] else ("constant",)
        if search.copy_of[pick] != NOBODY:
            return (f"a copy of {names[search.copy_of[pick]]}",)
        if partner != NOBODY:
            return (f"matters together with {names[partner]}",)
        if leak[feature]:
            return (_LEAK,)
        if assessment.may_be_measured[feature]:
            return (NEVER_REPEATS,)
        if admission.alone[pick]:
            return ()
        lost = assessment.lost_to_dependence[feature]
        return (dependence_note(relevance) if lost else "no signal on its own",)

    parts = {relevance.features[place]: (f"by {part}",) for place, part in relevance.date_parts.items()}
    return [(*parts.get(pick, ()), *of(pick)) for pick in picks]


def _stop_reason(search: Search, picks: list[int], k: int | None) -> str:
    if len(picks) == k:
        return f"Reached k={k}."
    if not search.unpicked.any():
        return "Every column was picked."
    if not picks:
        return "No column, alone or in a pair, tells more about the target than chance would."
    return f"No other column adds both more than chance and {LEAST_SHARE:.1%} of the target's entropy."


def _notices(search: Search, assessment: Assessment, selected: tuple[Pick, ...]) -> list[str]:
    notices = [
        f'"{pick.name}" all but determines the target, and hides what other columns tell. '
        "If it is a leak, leave it out with ignore=."
        for pick in selected
        if _LEAK in pick.notes
    ]
    if left_out := search.screening.left_out:
        notices.append(
            f"The screen for pairs that matter only together left out the {left_out:,} weakest "
            f"of {len(assessment.relevance.features):,} columns, to bound its cost."
        )
    return notices
