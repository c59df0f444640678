"""Changes that touch too few rows to move a divergence: values far out of range, and rare levels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from infosift.analyses.compare.evidence.dependence import Witnesses
from infosift.analyses.compare.levels.cells import FOLD_OTHER
from infosift.analyses.compare.levels.shared import SharedLevels
from infosift.estimators.divergence import Counts
from infosift.table.blocks import starts_of
from infosift.table.ragged import Runs

FAR, ABSURD, LEVEL, TAIL, CELL = range(5)
"""The kinds of spot, of which the earlier is named. The first two lie outside the reference's range.

A cell of the folds is tested on its own, since a column that drifts as a whole may still be steady there.
"""
_CHANGE = 2.0
_CLEARLY = 1.5
"""A share must have doubled or halved, and have changed by more than this beyond doubt."""
_TAIL, _FEWEST_IN_A_TAIL = 0.001, 3
_STEADY = 20
"""Independent rows."""
_WORTH_TESTING = 5
"""Rows in both tables together."""


class Spots(NamedTuple):
    """Stretches of levels, with one entry for each."""

    columns: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    kinds: np.ndarray

    def only(self, kept: np.ndarray) -> Spots:
        places = np.flatnonzero(kept)
        return Spots(*(each[places] for each in self))

    def rows(self, counts: np.ndarray) -> np.ndarray:
        sums = starts_of(counts)
        return sums[self.stops] - sums[self.starts]


class RareChanges(NamedTuple):
    spots: Spots
    """Those whose share doubled or halved, and any far ones that hold rows."""
    p_value: np.ndarray
    """Each is adjusted for the others of its column."""

    def least_by_column(self, width: int) -> np.ndarray:
        least = np.ones(width)
        np.minimum.at(least, self.spots.columns, self.p_value)
        return least


def spots_of(
    levels: SharedLevels, reference: np.ndarray, is_binned: np.ndarray, in_folds: np.ndarray
) -> Spots:
    """In the order of their kinds. Only binned columns have tails, and only those in folds have cells."""
    grid, outside = levels.grid, levels.bins.outside
    is_single = np.ones(len(reference), bool)
    is_single[grid.bin_levels] = grid.bins.spread(grid.exact)
    singles = np.flatnonzero(is_single)

    counts = reference[grid.bin_levels]
    before, present = grid.bins.before(counts), grid.bins.sums(counts)
    most = np.where(is_binned, np.maximum(np.floor(_TAIL * present), _FEWEST_IN_A_TAIL), -1)
    found = [
        *_ends(levels, outside <= -2, outside >= 2, FAR),
        *_ends(levels, outside <= -3, outside >= 3, ABSURD),
        Spots(grid.levels.owners[singles], singles, singles + 1, np.full(len(singles), LEVEL)),
        *_ends(
            levels,
            before + counts <= grid.bins.spread(most),
            before >= grid.bins.spread(present - most),
            TAIL,
        ),
        _cells(levels, np.flatnonzero(is_binned & in_folds)),
    ]
    return Spots(*map(np.concatenate, zip(*found, strict=True)))


def _cells(levels: SharedLevels, columns: np.ndarray) -> Spots:
    """The cells of the folds, among the bins of these columns."""
    grid = levels.grid
    bins = Runs(grid.bins.sizes[columns])
    own = grid.bin_levels[grid.bins.of(columns)]
    firsts = np.flatnonzero((np.diff(levels.cells.fold[own], prepend=0) != 0) | (bins.places == 0))
    stops = own[firsts] + np.diff(firsts, append=len(own))
    return Spots(columns[bins.owners[firsts]], own[firsts], stops, np.full(len(firsts), CELL))


def _ends(levels: SharedLevels, low: np.ndarray, high: np.ndarray, kind: int) -> tuple[Spots, Spots]:
    """Each column's first bins and its last, as many as are marked."""
    grid = levels.grid
    columns, firsts, ends = np.arange(len(grid.exact)), grid.levels.starts[:-1], grid.missing_levels
    below, above = grid.bins.sums(low), grid.bins.sums(high)
    kinds = np.full(len(columns), kind)
    return (
        Spots(columns, firsts, firsts + below, kinds).only(below > 0),
        Spots(columns, ends - above, ends, kinds).only(above > 0),
    )


def rare_changes(spots: Spots, counts: Counts, levels: SharedLevels, witnesses: Witnesses) -> RareChanges:
    """Given a spot's rows in both tables, those in the current one are binomial."""
    (n, m), x, y, is_far = counts.rows, spots.rows(counts.x), spots.rows(counts.y), spots.kinds <= ABSURD
    tested = (x + y >= _WORTH_TESTING) & ~is_far
    tests = 2 * np.bincount(spots.columns[tested], minlength=witnesses.width)
    rose, fell = x * float(m) >= _CHANGE * y * n, y * float(n) >= _CHANGE * x * m
    kept = (tested & (rose | fell)) | (is_far & (x > 0))
    spots, x, y, rose, is_far = spots.only(kept), x[kept], y[kept], rose[kept], is_far[kept]

    more, fewer = np.where(rose, [x, y], [y, x]) / _inflation(spots, x / n, m, levels, witnesses)
    odds = np.where(rose, n / m, m / n) * np.where(is_far, 1, _CLEARLY)
    p_value = betainc(more, fewer + 1, odds / (1 + odds)) * np.where(is_far, 1, tests[spots.columns])
    return RareChanges(spots, np.minimum(p_value, 1))


def _inflation(
    spots: Spots, shares: np.ndarray, rows: int, levels: SharedLevels, witnesses: Witnesses
) -> np.ndarray:
    """That of the spot's own cell, or if it has none the whole column's. `rows` are the reference's.

    No group's luck explains a few absurd values, and no steady series far ones. But a series that has
    shown only a few of its states may go anywhere.
    """
    cells, in_blocks = levels.cells.fold[spots.starts], witnesses.reference.in_blocks
    by_cell = witnesses.inflation_by_cell[spots.columns, cells]
    by_column = witnesses.inflation.max(axis=0)[spots.columns]
    is_steady = rows >= _STEADY * by_column
    is_text = spots.starts >= levels.grid.missing_levels[spots.columns]
    has_a_cell = is_text | (is_steady & (spots.kinds != TAIL) & (cells != FOLD_OTHER))
    is_beyond_luck = ((spots.kinds == ABSURD) & (shares < 0.5)) | (
        (spots.kinds <= ABSURD) & is_steady & in_blocks
    )
    return np.where(is_beyond_luck, 1, np.where(has_a_cell, by_cell, np.maximum(by_cell, by_column)))
