"""Both tables' counts on the levels that they share."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from infosift.analyses.compare.levels.cells import FOLD_BINS, FOLD_OTHER, Cells, of_texts
from infosift.analyses.compare.levels.edges import SharedBins
from infosift.analyses.compare.levels.grid import LABEL, Grid
from infosift.analyses.compare.reference.baseline import Baseline
from infosift.table.counts import sum_by

ANY_VALUE = "(any value)"


@dataclass(frozen=True)
class SharedLevels:
    grid: Grid
    bins: SharedBins
    of_reference: np.ndarray
    of_current: np.ndarray
    """Where each of that table's own levels lies among them."""
    cells: Cells
    differences: dict[int, tuple[list[str], np.ndarray]]
    """Of spelling, by column, and the slices that have them."""

    def summed(self, places: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return sum_by(places, counts, self.grid.levels.starts[-1])

    def by_cell(self, cells: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
        """Columns x cells, from each level's cell and count."""
        places, columns = self.grid.levels.owners * size + cells, len(self.grid.exact)
        return np.bincount(places, counts, columns * size).reshape(columns, size)


def shared_levels(
    baseline: Baseline,
    bins: SharedBins,
    own: Grid,
    counts: np.ndarray,
    pooled: np.ndarray,
    by_presence: np.ndarray,
) -> SharedLevels:
    """`own` is the current table's grid, and `counts` its counts on that, as slices x levels.

    In the columns `by_presence` all values count as one, which leaves gaps and stray words.
    """
    old = baseline.grid
    texts = {}
    for column in sorted({*old.texts, *own.texts}):
        from infosift.analyses.compare.levels.labels import Texts, as_one, shared_labels

        reference, current = Texts.of(old, baseline.counts[None], column), Texts.of(own, counts, column)
        if by_presence[column] and old.types[column] == LABEL and reference.has_labels and current.has_labels:
            texts[column] = as_one(reference, current, ANY_VALUE)
        else:
            texts[column] = shared_labels(
                reference, current, baseline.most_hidden.get(column), bool(pooled[column])
            )

    grid = Grid(
        old.types,
        bins.cuts.bins,
        bins.edges,
        old.exact & own.exact & ~by_presence,
        {at: each.labels for at, each in texts.items()},
    )
    of_reference = _places(
        old, grid, bins.of_reference, {at: each.of_reference for at, each in texts.items()}
    )
    of_current = _places(own, grid, bins.of_current, {at: each.of_current for at, each in texts.items()})
    cells = _cells(baseline, grid, bins, of_reference)
    if by_presence.any():
        into = grid.joined(~grid.bins.spread(by_presence))
        of_reference, of_current = into[of_reference], into[of_current]
    differences = {
        column: (each.differences, each.respelled_in)
        for column, each in texts.items()
        if each.differences and not by_presence[column]
    }
    return SharedLevels(grid, bins, of_reference, of_current, cells, differences)


def _places(own: Grid, shared: Grid, bins: np.ndarray, texts: dict[int, np.ndarray]) -> np.ndarray:
    places = own.levels.spread(shared.missing_levels)
    places[own.bin_levels] = own.bins.spread(shared.levels.starts[:-1]) + bins
    for column, among_texts in texts.items():
        places[own.text_levels(column)] += 1 + among_texts
    return places


def _cells(baseline: Baseline, grid: Grid, bins: SharedBins, of_reference: np.ndarray) -> Cells:
    """A new bin has the cell of the reference's bin below it, unless that would hide it from the folds."""
    old, size = baseline.grid, grid.levels.starts[-1]
    homes = np.zeros(size, np.int64)
    homes[grid.levels.starts[:-1]] = old.levels.starts[:-1]
    firsts = old.bin_levels[np.diff(of_reference[old.bin_levels], prepend=-1) > 0]
    homes[of_reference[firsts]], homes[grid.missing_levels] = firsts, old.missing_levels
    fold, pair = (each[np.maximum.accumulate(homes)] for each in baseline.cells)

    is_new = np.ones(size, bool)
    is_new[of_reference] = False
    has_few = grid.bins.spread(old.exact & (old.bins.sizes <= FOLD_BINS))
    fold[grid.bin_levels[(bins.outside != 0) | (has_few & is_new[grid.bin_levels])]] = FOLD_OTHER
    for column, labels in grid.texts.items():
        own, theirs = grid.text_levels(column), old.text_levels(column)
        known = min(theirs.stop - theirs.start, len(labels))
        added = of_texts(labels[known:], grid.types[column], baseline.hashed[column])
        for cells, before, after in zip((fold, pair), baseline.cells, added, strict=True):
            cells[own] = np.append(before[theirs][:known], after)
    return Cells(fold, pair)
