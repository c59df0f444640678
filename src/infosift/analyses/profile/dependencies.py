"""Which column determines which: rules from the sample, tried on every row."""

from __future__ import annotations

from functools import partial
from itertools import groupby
from operator import add, attrgetter
from typing import NamedTuple

import numpy as np

from infosift.analyses.profile.candidates import Candidate, Traits, candidates
from infosift.analyses.profile.keys import MISSING, keys_of
from infosift.analyses.profile.sample import Sample
from infosift.kernels.threads import for_each
from infosift.pipeline.rows import UsedRows
from infosift.results.profile import Dependency
from infosift.table.rows import column_getter
from infosift.table.schema import NEARLY_ALL
from infosift.table.survey import Weighted

MOST_COLUMNS = 1_000
MOST_RULES = 500
_STEPS_PER_ROW = 50


class _Rule(NamedTuple):
    """For each sampled value of a column, the value of the other that most often goes with it."""

    column: int
    determined: int
    keys: np.ndarray
    guesses: np.ndarray
    blind_errors: float
    """The share of the rows for which the best single guess is wrong."""


class Found(NamedTuple):
    dependencies: tuple[Dependency, ...]
    notices: list[str]


def find_dependencies(rows: UsedRows, columns: list[int], sample: Sample, traits: Traits) -> Found:
    """The sample and the traits have an entry for each of the columns."""
    notices, varying = [], np.flatnonzero(traits.distinct > 1)
    if len(varying) > MOST_COLUMNS:
        notices.append(
            f"Dependencies were sought in the first {MOST_COLUMNS:,} of {len(varying):,} varying columns. "
            "Choose others with columns=."
        )
    tried = varying[:MOST_COLUMNS]
    if len(tried) < 2:
        return Found((), notices)
    sample, positions = sample.picked(tried), np.array(columns)[tried].tolist()
    promising = candidates(sample.ranks, traits.picked(tried))
    if len(promising) > MOST_RULES:
        notices.append(
            f"Of {len(promising):,} likely dependencies, only the first {MOST_RULES:,} were checked. "
            "Choose fewer columns with columns=."
        )
    rules = [_rule(each, sample.keys, positions) for each in sorted(promising[:MOST_RULES])]
    return Found(_checked(rules, rows) if rules else (), notices)


def _rule(candidate: Candidate, sample: np.ndarray, positions: list[int]) -> _Rule:
    pairs = sample[list(candidate)]
    own, other = pairs[:, (pairs != MISSING).all(axis=0)]
    keys, places, sizes = np.unique(own, return_inverse=True, return_counts=True)
    values, codes = np.unique(other, return_inverse=True)
    cells, counts = np.unique(places * len(values) + codes, return_counts=True)
    cells = cells[np.lexsort((counts, cells // len(values)))]
    commonest = cells[np.append(np.diff(cells // len(values)) > 0, True)] % len(values)
    repeated = codes[sizes[places] > 1]
    blind_errors = 1 - np.bincount(repeated).max() / len(repeated)
    return _Rule(
        positions[candidate.column], positions[candidate.determined], keys, values[commonest], blind_errors
    )


def _checked(rules: list[_Rule], rows: UsedRows) -> tuple[Dependency, ...]:
    """The share is Goodman and Kruskal's (1954) lambda, without the row that gave each value its guess."""
    counts, names, found = rows.parts.fold(partial(_try, rules), add, "Checking"), rows.table.names, []
    for rule, (tried, wrong) in zip(rules, counts.tolist(), strict=True):
        share = 1 - wrong / ((tried - len(rule.keys)) * rule.blind_errors)
        if share >= NEARLY_ALL:
            found.append(Dependency(names[rule.column], names[rule.determined], float(share), wrong))
    return tuple(sorted(found, key=lambda each: -each.share))


def _try(rules: list[_Rule], part: Weighted) -> np.ndarray:
    """For each rule, the rows that it has a guess for, and those where that is wrong."""
    column_at = column_getter(part.batch)

    def of_column(own: list[_Rule]) -> np.ndarray:
        values, places = np.unique(keys_of(column_at(own[0].column)), return_inverse=True)
        counts = []
        for rule in own:
            known = rule.keys.searchsorted(values).clip(max=len(rule.keys) - 1)
            guessed = np.where(rule.keys[known] == values, rule.guesses[known], MISSING)[places]
            actual = keys_of(column_at(rule.determined))
            tried = (guessed != MISSING) & (actual != MISSING)
            counts.append((np.count_nonzero(tried), np.count_nonzero(tried & (guessed != actual))))
        return np.array(counts)

    by_column = [list(own) for _, own in groupby(rules, attrgetter("column"))]
    return np.vstack(for_each(of_column, by_column, _STEPS_PER_ROW * part.batch.rows))
