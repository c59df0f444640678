"""What each column adds to some that are given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from infosift.analyses.assessment import Assessment
from infosift.errors import InputError
from infosift.estimators.methods import AUTO, Method
from infosift.phrases import counted
from infosift.pipeline.arguments import column_roles

if TYPE_CHECKING:
    from infosift.dispatch.strata import Strata

_NEARLY_ALL_ALONE = 0.9
"""Of the rows. As many are, where labels count as an ID."""
_THIN = 10
"""Rows in a stratum. Scores read lower as strata thin: at three rows, a strong effect keeps half."""


def given_roles(given: Any, method: Method) -> dict[str, Any]:
    roles = column_roles("given", given)
    if roles and not method.counted:
        raise InputError(f'method="{method.name}" does not take given=. Leave it out, or use method="auto".')
    return roles


def conditioned(alone: Assessment, given: Sequence[int]) -> Assessment:
    """Constant columns change nothing."""
    schema, target = alone.schema, alone.relevance.target
    varying = [column for column in given if not schema.constant[column]]
    if not varying:
        return alone
    # They load scipy, which a plain ranking does without.
    from infosift.dispatch.conditional import relevance_within
    from infosift.dispatch.detrending import detrended
    from infosift.dispatch.strata import find_strata

    for column in varying:
        if schema.pooled[column] or (schema.identifier[column] and not schema.ordered[column]):
            raise InputError(
                f'"{schema.names[column]}" is an ID, or has as many labels, so rows have no like to be '
                "compared with. Take it out of given=."
            )
    strata = find_strata(detrended(alone.dated.coding, varying, target), varying, target)
    notices = (*alone.notices, *_on_identifiers(alone, varying), *_on_thin_strata(strata.sizes(target)))
    relevance = relevance_within(_with_numbers_mergeable(strata, alone, varying), alone.dated, target)
    return replace(alone, relevance=relevance, notices=notices, unconditioned=alone)


def _with_numbers_mergeable(strata: "Strata", alone: Assessment, given: list[int]) -> "Strata":
    """Within a group each value may occur once, as a visit's number does, and tells only in wider bins."""
    codes = strata.codes
    if alone.method != AUTO or codes.group_key not in given:
        return strata
    layout = replace(codes.layout, mergeable=codes.layout.ordered)
    return strata._replace(codes=replace(codes, layout=layout))


def with_notes_on_given(notes: list[tuple[str, ...]], assessment: Assessment) -> list[tuple[str, ...]]:
    """Where the given columns change the verdict."""
    before, now, notes = assessment.alone.significant, assessment.significant, list(notes)
    for place in np.flatnonzero(before != now).tolist():
        notes[place] += (
            "significant only with what is given" if now[place] else "significant only on its own",
        )
    return notes


def _on_identifiers(alone: Assessment, given: list[int]) -> list[str]:
    schema = alone.schema
    return [
        f'The given "{schema.names[column]}" looks like an ID. It is taken as a quantity, '
        "so rows are compared with those that have a number near their own."
        for column in given
        if schema.identifier[column] and column not in alone.dataset.declared_numeric
    ]


def _on_thin_strata(sizes: np.ndarray) -> list[str]:
    rows = int(sizes.sum())
    cut = f"The given columns divide {rows:,} rows into {counted(len(sizes), 'set')} of like rows"
    if np.count_nonzero(sizes == 1) >= _NEARLY_ALL_ALONE * rows:
        raise InputError(f"{cut}, so hardly any row has another to be compared with. Name fewer in given=.")
    if sizes[sizes < _THIN].sum() > rows / 2:
        return [f"{cut}, too thin to measure well: what a column adds may be missed."]
    return []
