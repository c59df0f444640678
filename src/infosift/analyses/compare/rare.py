"""Changes that touch too few rows to move a divergence: values far out of range, and rare levels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from infosift.analyses.compare.dependence import Witnesses
from infosift.analyses.compare.levels import SharedLevels

_CHANGE = 2.0
_CLEARLY = 1.5
"""A share must have doubled or halved, and have changed by more than this beyond doubt."""
_TAIL, _FEWEST_IN_A_TAIL = 0.001, 3
_WORTH_TESTING = 5
"""Rows in both tables together."""


class Spots(NamedTuple):
    """Stretches of levels, with one entry for each."""

    columns: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    is_far: np.ndarray
    """It lies far outside the reference's range."""

    def only(self, kept: np.ndarray) -> Spots:
        return Spots(*(each[kept] for each in self))

    def rows(self, counts: np.ndarray) -> np.ndarray:
        sums = np.append(0, counts.cumsum())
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


def spots_of(levels: SharedLevels, reference: np.ndarray, has_tails: np.ndarray) -> Spots:
    """Each level that is one value, and at either end of a column its tail and what lies far beyond."""
    grid, outside = levels.grid, levels.bins.outside
    is_single = np.ones(len(reference), bool)
    is_single[grid.bin_levels] = grid.bins.spread(grid.exact)
    singles = np.flatnonzero(is_single)
    found = [Spots(grid.levels.owners[singles], singles, singles + 1, np.zeros(len(singles), bool))]

    counts, columns = reference[grid.bin_levels], np.flatnonzero(grid.bins.sizes)
    owners, before = grid.bins.owners, grid.bins.before(counts)
    present = np.bincount(owners, counts, len(has_tails))[owners]
    most = np.maximum(_TAIL * present, _FEWEST_IN_A_TAIL) * has_tails[owners] - ~has_tails[owners]
    firsts, ends = grid.levels.starts[columns], grid.missing_levels[columns]
    for low, high, is_far in (
        (before + counts <= most, present - before <= most, False),
        (outside < -1, outside > 1, True),
    ):
        below, above = (np.bincount(owners[each], minlength=len(has_tails))[columns] for each in (low, high))
        far = np.full(len(columns), is_far)
        found += [Spots(columns, firsts, firsts + below, far), Spots(columns, ends - above, ends, far)]
    return Spots(*map(np.concatenate, zip(*found, strict=True)))


def rare_changes(
    spots: Spots,
    reference: np.ndarray,
    current: np.ndarray,
    rows: tuple[int, int],
    levels: SharedLevels,
    witnesses: Witnesses,
) -> RareChanges:
    """Given a spot's rows in both tables, those in the current one are binomial."""
    (n, m), x, y = rows, spots.rows(current), spots.rows(reference)
    tested = (x + y >= _WORTH_TESTING) & ~spots.is_far
    tests = 2 * np.bincount(spots.columns[tested], minlength=witnesses.width)
    rose, fell = x * float(m) >= _CHANGE * y * n, y * float(n) >= _CHANGE * x * m
    kept = (tested & (rose | fell)) | (spots.is_far & (x > 0))
    spots, x, y, rose = spots.only(kept), x[kept], y[kept], rose[kept]

    inflation = _inflation(spots, levels, witnesses)
    more, fewer = np.where(rose, [x, y], [y, x]) / inflation
    odds = np.where(rose, n / m, m / n) * np.where(spots.is_far, 1, _CLEARLY)
    p_value = betainc(more, fewer + 1, odds / (1 + odds)) * np.where(spots.is_far, 1, tests[spots.columns])
    return RareChanges(spots, np.minimum(p_value, 1))


def _inflation(spots: Spots, levels: SharedLevels, witnesses: Witnesses) -> np.ndarray:
    """That of a label's own cell, or else the column's. For a series to go far out of range is a change."""
    by_cell = witnesses.inflation_by_cell[spots.columns, levels.cells.fold[spots.starts]]
    by_column = witnesses.inflation.max(axis=0)[spots.columns]
    is_bin = spots.starts < levels.grid.missing_levels[spots.columns]
    found = np.where(is_bin | ~witnesses.reference.in_blocks, np.maximum(by_cell, by_column), by_cell)
    return np.where(spots.is_far & witnesses.reference.in_blocks, 1, found)
