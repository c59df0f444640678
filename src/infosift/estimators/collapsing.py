"""Merging strata, where that does not confound.

A test within many strata has many degrees of freedom, and misses a small effect that is the same in all.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import rel_entr

from infosift.table.counts import sum_by
from infosift.table.merging import groups_of, merged_table

_TOLERATED = 0.5
"""Times the root of the degrees of freedom: a third of a standard deviation of the test's own noise."""


def like_strata(counts: np.ndarray, groups: int, *, classes: bool) -> np.ndarray:
    """A group for each stratum, from strata x the target's codes.

    Strata go in order of their mean, or of the commonest class's share. Each group takes a like part of the
    variance that is left in them, and so of the evidence. Strata with none stay apart.
    """
    totals = counts.sum(axis=0)
    codes = np.arange(len(totals))
    values = codes == totals.argmax() if classes else totals.cumsum() - totals / 2
    sizes = np.maximum(counts.sum(axis=1), 1)
    means = (counts * values).sum(axis=1) / sizes
    spread = (counts * (values - means[:, None]) ** 2).sum(axis=1)
    distinct, places = np.unique(means, return_inverse=True)
    weights = sum_by(places, np.ceil(spread * 1e6 / max(spread.sum(), 1)), len(distinct))
    mixed = np.count_nonzero(counts, axis=1) > 1
    merged = groups_of(weights, len(distinct), groups)[places]
    return np.unique(np.where(mixed, merged, -1 - counts.argmax(axis=1)), return_inverse=True)[1]


def may_collapse(counts: np.ndarray, mergers: Sequence[np.ndarray]) -> list[bool]:
    """Of strata x target x column: whether each merger of strata would hardly relate two independent columns.

    That is read from the table that independence in each stratum would give, once it is merged.
    """
    expected = _if_independent(counts)
    return [_is_hardly_related(merged_table(expected, groups)) for groups in mergers]


def _is_hardly_related(merged: np.ndarray) -> bool:
    statistic = 2 * rel_entr(merged, _if_independent(merged)).sum()
    lines, codes = (np.count_nonzero(merged.sum(axis), axis=1).clip(1) for axis in (2, 1))
    return bool(statistic <= _TOLERATED * np.sqrt((lines - 1) @ (codes - 1)))


def _if_independent(counts: np.ndarray) -> np.ndarray:
    lines, codes = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
    return lines / np.maximum(lines.sum(axis=1, keepdims=True), 1) * codes
