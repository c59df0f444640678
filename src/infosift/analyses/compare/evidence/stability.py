"""The population stability index as it is customary: on the reference's deciles, and with no correction."""

from __future__ import annotations

import numpy as np

from infosift.analyses.compare.levels.grid import Grid
from infosift.table.counts import sum_by

_DECILES = 10
_EMPTY = 1e-4
"""The share that an empty group is given, by convention."""


def decile_groups(grid: Grid, reference: np.ndarray, single: np.ndarray) -> np.ndarray:
    """For each level, the first level of its group. A value that equals a decile goes below it.

    `single` has the bins in which the reference holds one value. With at most ten, each keeps its own group.
    """
    bins, counts = grid.bins, reference[grid.bin_levels]
    present = bins.totals(counts)
    before = bins.before(counts)
    deciles = np.floor(_DECILES * (before + counts / 2) / np.maximum(present, 1))
    values = np.flatnonzero(single & (counts > 0))
    deciles[values] = np.ceil(_DECILES * before[values] / np.maximum(present[values] - 1, 1)) - 1
    deciles = deciles.clip(0, _DECILES - 1)
    has_few = bins.sums(np.where(single, counts > 0, _DECILES * counts)) <= _DECILES
    return grid.joined((np.diff(deciles, prepend=0) > 0) | bins.spread(has_few))


def stability_index(grid: Grid, groups: np.ndarray, reference: np.ndarray, current: np.ndarray) -> np.ndarray:
    """The sum of (p - q) ln(p / q) for each column."""
    p, q = (
        sum_by(groups, side, len(side)) / side[grid.levels.span(0)].sum() for side in (current, reference)
    )
    used = np.flatnonzero(p + q)
    p, q = (np.where(side[used] > 0, side[used], _EMPTY) for side in (p, q))
    return np.bincount(grid.levels.owners[used], (p - q) * np.log(p / q), len(grid.exact))
