"""Why each column was left out, and what to know of each pick. Only picks are ever named."""

from collections.abc import Mapping, Sequence

import numpy as np

from infosift.analyses.notes import KEY, NEVER_REPEATS, dependence_note, leaks
from infosift.analyses.select.by_model import ModelSearch
from infosift.analyses.select.candidates import LEAST_SHARE, Candidates
from infosift.estimators.binned import best_first
from infosift.results.deferred import Rows
from infosift.results.selection import Dropped

LEAK = "likely leak"
_NOT_ALONE = "no signal on its own"


def originals(candidates: Candidates, picks: Sequence[int]) -> dict[int, int]:
    """For each exact copy of a pick, the first such pick."""
    found: dict[int, int] = {}
    others = candidates.allowed.copy()
    for pick in picks:
        others[pick] = False
        copies = candidates.copies_of(pick, others)
        others[copies] = False
        found |= dict.fromkeys(copies.tolist(), pick)
    return found


def dropped(
    candidates: Candidates, picks: Sequence[int], copies: Mapping[int, int], search: ModelSearch | None
) -> Rows[Dropped]:
    """The most informative first. Without a `search`, no model has judged them."""
    assessment, relevance, by_position = candidates.assessment, candidates.relevance, candidates.by_position
    names, significant = assessment.schema.names, candidates.significant
    columns = np.setdiff1d(relevance.features, picks)
    columns = columns[best_first(candidates.alone[columns])]

    reasons = np.full(len(significant), _NOT_ALONE, object)
    reasons[significant] = f"not among the best {candidates.k or len(search.columns if search else ()):,}"
    if search and candidates.k is None:
        reasons[search.columns] = np.where(
            search.shows_signal, "adds too little to the kept columns", "no signal"
        )
    reasons[by_position(assessment.lost_to_dependence)] = dependence_note(relevance)
    negligible = significant & (candidates.score < candidates.least)
    reasons[negligible] = f"no signal worth keeping: under {LEAST_SHARE:.1%} of the target's entropy"
    if search:
        suspects = np.setdiff1d(
            search.columns[(significant & ~negligible)[search.columns]], [*picks, *copies]
        )
        for column, pick in _explained(candidates, search, suspects).items():
            reasons[column] = f"explained by {names[pick]}"
    for column, pick in copies.items():
        reasons[column] = f"a copy of {names[pick]}"
    reasons[by_position(assessment.constant)] = "no signal: constant"
    reasons[by_position(assessment.identifier)] = "an ID"
    reasons[by_position(relevance.is_key)] = KEY
    return Rows(Dropped, {"name": np.array(names, object)[columns], "reason": reasons[columns]})


def _explained(candidates: Candidates, search: ModelSearch, columns: np.ndarray) -> dict[int, int]:
    """Counts can drown a weak signal, and the model can miss that of a near copy. So both must agree."""
    found: dict[int, int] = {}
    for pick in search.columns[search.model.used].tolist():
        by_counts = columns[candidates.explains(pick, columns)]
        if len(by_counts):
            found |= dict.fromkeys(by_counts[search.explains(pick, by_counts)].tolist(), pick)
            columns = np.setdiff1d(columns, list(found))
    return found


def notes(
    candidates: Candidates, picks: Sequence[int], copies: Mapping[int, int], partners: Mapping[int, int]
) -> list[tuple[str, ...]]:
    assessment, relevance = candidates.assessment, candidates.relevance
    names, leak = assessment.schema.names, leaks(assessment, assessment.significant)

    def of(pick: int) -> tuple[str, ...]:
        feature = relevance.features.searchsorted(pick)
        if relevance.is_key[feature]:
            return (KEY,)
        if assessment.identifier[feature] or assessment.constant[feature]:
            return ("an ID",) if assessment.identifier[feature] else ("constant",)
        if pick in copies:
            return (f"a copy of {names[copies[pick]]}",)
        if pick in partners:
            return (f"matters together with {names[partners[pick]]}",)
        if leak[feature]:
            return (LEAK,)
        if assessment.may_be_measured[feature]:
            return (NEVER_REPEATS,)
        if assessment.significant[feature]:
            return ()
        if not assessment.lost_to_dependence[feature]:
            return (_NOT_ALONE,)
        return (("on its own, " if candidates.k is None else "") + dependence_note(relevance),)

    parts = {relevance.features[place]: (f"by {part}",) for place, part in relevance.date_parts.items()}
    return [(*parts.get(pick, ()), *of(pick)) for pick in picks]
