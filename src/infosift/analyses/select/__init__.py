"""Which columns do I keep?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from infosift.analyses.assessment import assess
from infosift.analyses.select import reasons
from infosift.analyses.select.by_criterion import CriterionSearch
from infosift.analyses.select.by_model import ModelSearch
from infosift.analyses.select.candidates import Candidates
from infosift.analyses.select.totals import Totalled, running_totals, with_totals
from infosift.criteria import CHOICES, CRITERIA, MODEL
from infosift.dispatch.joint import MOST_CLASSES
from infosift.errors import InputError, check_choice, check_whole
from infosift.estimators.methods import COUNTED_METHODS, method_named
from infosift.pipeline.arguments import column_roles
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.options import Options
from infosift.results.deferred import Deferred
from infosift.results.selection import Pick, Selection
from infosift.units import Unit, unit_of


class _Found(NamedTuple):
    picks: list[int]
    scores: list[float] | None
    """A named criterion's."""
    partners: dict[int, int]
    search: ModelSearch | None


def select(
    data: Any,
    target: Any,
    *,
    k: int | None = None,
    keep: Any = None,
    criterion: str | None = None,
    method: str = "auto",
    bins: int | None = None,
    counts: Any = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Selection:
    """Pick columns one at a time, each for what it adds to all those before it.

    A joint model of the picks says what a column adds on held-out rows. With `k=None` the search stops when
    none adds more than chance. The columns named in `keep` are picked first, and count towards `k`.

    `criterion` is "model", or one of mim, mrmr, jmi, jmim, cmim, disr and cmi. These pick `k` columns; with
    `k=None` they only order those that the model keeps. `method="auto"` corrects for chance, puts copies and
    IDs last, and looks for pairs that matter only together. "plugin" is the textbook algorithm, by default
    with jmi. The rest is as for `rank`.

    >>> select("examples/weather.csv", "play", k=2, method="plugin").names
    ['outlook', 'humidity']
    """
    unit, chosen = unit_of(base), method_named(method, COUNTED_METHODS, bins)
    if criterion is None:
        criterion = MODEL if chosen.corrected else "jmi"
    check_choice("criterion", criterion, CHOICES)
    check_whole("k", k, 1)
    roles = column_roles("keep", keep)
    if k is not None and len(roles) > k:
        raise InputError(
            f"keep= names {len(roles):,} columns, and k={k} counts them too. Raise it, or leave it out."
        )

    with open_dataset(data, options, roles={"target": target, "counts": counts, **roles}) as dataset:
        kept = [dataset.roles[role] for role in roles]
        candidates = Candidates(assess(dataset, chosen, keep_codes=True), k)
        found = _search(candidates, criterion, kept)
        copies = reasons.originals(candidates, found.picks)
        notes = reasons.notes(candidates, found.picks, copies, found.partners)
        selected = _selected(candidates, found, notes, criterion, len(kept), unit)
        dropped = reasons.dropped(candidates, found.picks, copies, found.search)
    names = [dataset.table.names[pick] for pick in found.picks]
    return Selection(
        criterion=criterion,
        picked=tuple(names),
        selected=selected,
        dropped=dropped,
        stop_reason=_stop_reason(candidates, found.picks),
        **candidates.assessment.result_fields(unit, *_leak_notices(names, notes), *_limits(candidates)),
    )


def _search(candidates: Candidates, criterion: str, kept: list[int]) -> _Found:
    k = candidates.k
    if criterion != MODEL and k is not None:
        named = CriterionSearch(candidates, CRITERIA[criterion])
        return _Found(named.run(kept, k), named.scores, named.partners, None)

    search = ModelSearch(candidates, kept)
    picks = search.run()
    partners = {pick: other for pick, other in search.partners.items() if not candidates.significant[pick]}
    if criterion != MODEL:
        named = CriterionSearch(candidates, CRITERIA[criterion])
        return _Found(named.run(kept, len(picks), among=picks), named.scores, partners, search)
    if k is not None and len(picks) < k:
        # Where the rows show no more gain, relevant columns still steady a prediction, and noise does not.
        named = CriterionSearch(candidates, CRITERIA["jmi"])
        more = named.run(picks, k)[len(picks) :]
        search.extend(more, named.partners)
        picks, partners = picks + more, partners | named.partners
    return _Found(picks, None, partners, search)


def _selected(
    candidates: Candidates,
    found: _Found,
    notes: Sequence[tuple[str, ...]],
    criterion: str,
    kept: int,
    unit: Unit,
) -> tuple[Pick, ...] | Deferred[tuple[Pick, ...]]:
    names, usable = candidates.assessment.schema.names, int(candidates.usable.sum())
    picks = tuple(
        Pick(names[pick], 0.0, float(candidates.alone[pick]) / unit.nats, 0.0, own)
        for pick, own in zip(found.picks, notes, strict=True)
    )
    if found.scores is None and found.search:
        picks = with_totals(picks, running_totals(found.search.steps, kept, usable), unit.nats)
        return tuple(replace(pick, score=pick.added) for pick in picks)
    if not picks:
        return ()
    scored = (
        replace(pick, score=score / (1 if CRITERIA[criterion].ratio and index else unit.nats))
        for index, (pick, score) in enumerate(zip(picks, found.scores or (), strict=True))
    )
    paired = tuple(place for place, pick in enumerate(found.picks) if pick in found.partners)
    sample = candidates.sample(np.array(found.picks))
    return Totalled(tuple(scored), sample, paired, kept, usable, unit.nats)


def _stop_reason(candidates: Candidates, picks: list[int]) -> str:
    if len(picks) == candidates.k:
        return f"Reached k={candidates.k}."
    if candidates.allowed[picks].sum() == candidates.allowed.sum():
        return "Every column was picked."
    reason = "No column, alone or in a pair, tells more about the target than chance would."
    if picks:
        reason = "No other column adds enough on held-out rows."
    if np.delete(candidates.by_position(candidates.assessment.lost_to_dependence), picks).any():
        return f"{reason} That is if rows belong together; with groups=False more may be kept."
    return reason


def _leak_notices(names: Sequence[str], notes: Sequence[tuple[str, ...]]) -> list[str]:
    return [
        f'"{name}" all but determines the target, and hides what other columns tell. '
        "If it is a leak, leave it out with ignore=."
        for name, own in zip(names, notes, strict=True)
        if reasons.LEAK in own
    ]


def _limits(candidates: Candidates) -> list[str]:
    relevance, notices = candidates.relevance, []
    if left_out := candidates.screening.left_out:
        notices.append(
            f"The screen for pairs that matter only together left out the {left_out:,} weakest "
            f"of {len(relevance.features):,} columns, to bound its cost."
        )
    if relevance.has_classes and np.count_nonzero(relevance.target_margin) > MOST_CLASSES:
        notices.append(
            f"The joint model takes all but the {MOST_CLASSES - 1} commonest classes for one, "
            "so the total reads low."
        )
    return notices
