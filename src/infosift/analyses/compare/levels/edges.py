"""The bins that both tables share: the reference's, cut further wherever its counts stay known.

That is anywhere if it lists all its values, and otherwise outside its range.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.levels.grid import Grid, seconds_in
from infosift.kernels.encoding import encode_sparse
from infosift.kernels.views import read_only
from infosift.table.batch import LARGEST_WHOLE
from infosift.table.bins import Bins
from infosift.table.blocks import starts_of
from infosift.table.ragged import Runs

_SINGLE_PRECISION, _DOUBLE_PRECISION = 3e-7, 1e-12
"""What a few roundings leave of a value, and what they leave of 0 as a share of the column's scale."""
_OF_A_BIN = 0.05
_OF_A_WHOLE = 0.25
"""No more than these is taken for noise."""
_BEYOND = (0, 0.5, 5)
"""How many of the reference's ranges away a value is outside it, far outside, and absurd."""


class Noise(NamedTuple):
    """How far a number may lie from another and still be the same, by column."""

    least: np.ndarray
    most: np.ndarray

    @staticmethod
    def of(grid: Grid) -> Noise:
        least = _DOUBLE_PRECISION * abs(grid.quartiles).max(axis=0)
        width = np.where(grid.usual_width > least, grid.usual_width, 1)
        return Noise(least, np.minimum(_OF_A_BIN * width, _OF_A_WHOLE))

    def around(self, lines: np.ndarray) -> np.ndarray:
        """For values with a line for each column."""
        size = np.minimum(abs(lines), np.finfo(float).max)
        noise = np.minimum(_SINGLE_PRECISION * size + self.least[:, None], self.most[:, None])
        return np.maximum(noise, size * 2**-52 + 1e-300)


class _Lines(NamedTuple):
    """Edges, with a line for each column and NaN where there is none."""

    values: np.ndarray
    above: np.ndarray
    """The bin starts just above its edge, which the bin before holds."""

    @staticmethod
    def of(grid: Grid) -> _Lines:
        values = grid.bins.padded(grid.edges, np.nan)
        above = np.zeros(values.shape, bool)
        with np.errstate(invalid="ignore", over="ignore", under="ignore"):
            above[:, 1:] = values[:, 1:] == np.nextafter(values[:, :-1], np.inf)
        above &= ~grid.exact[:, None] & np.isfinite(values)
        values[:, 1:][above[:, 1:]] = values[:, :-1][above[:, 1:]]
        return _Lines(values, above)

    @np.errstate(over="ignore")
    def nudged(self, noise: Noise) -> np.ndarray:
        """A value that is surely in each bin, unless the bin is narrower than noise."""
        points, (columns, places) = self.values.copy(), np.nonzero(self.above)
        own = Noise(noise.least[columns], noise.most[columns])
        points[columns, places] += 2.5 * own.around(points[columns, places, None])[:, 0]
        return np.maximum.accumulate(points, axis=1, out=points)


class Cuts(NamedTuple):
    """Edges less their noise. A value is in the last bin whose cut it reaches."""

    bins: Runs
    values: np.ndarray

    @np.errstate(over="ignore")
    def coder(self, own: Bins, columns: np.ndarray, types: np.ndarray) -> Bins:
        """For a block whose columns are these, or -1. One that lists its values keeps them."""
        recut = (columns >= 0) & ~own.exact
        if not recut.any():
            return own
        runs = Runs(np.where(recut, self.bins.sizes[columns], own.values))
        cuts = self.values[self.bins.of(columns[recut])] / seconds_in(types[recut]).repeat(runs.sizes[recut])
        edges = np.empty(runs.starts[-1], own.edges.dtype)
        edges[runs.spread(~recut)] = own.edges[(~recut).repeat(own.values)]
        edges[runs.spread(recut)] = (
            cuts if edges.dtype.kind == "f" else np.ceil(cuts).clip(-LARGEST_WHOLE, LARGEST_WHOLE)
        )
        # Any lower value joins the first bin, and a finite edge keeps the coding quick.
        firsts = runs.starts[:-1][recut & (runs.sizes > 1)]
        edges[firsts] = edges[firsts + 1] - 1
        return replace(own, edges=edges, starts=runs.starts)

    def places(self, points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The bins of each column's first `sizes` points. The kernel for sparse matrices finds them."""
        values, used = points[np.arange(points.shape[1]) < sizes[:, None]], np.flatnonzero(sizes)
        spans, starts = starts_of(sizes[used]), starts_of(self.bins.sizes[used])
        places, unused = np.empty(len(values), np.int32), np.empty(len(used), np.int32)
        encode_sparse(read_only(values), spans, self.values[self.bins.of(used)], starts, places, unused)
        return places


class SharedBins(NamedTuple):
    cuts: Cuts
    edges: np.ndarray
    above: np.ndarray
    outside: np.ndarray
    """For each bin: 0 in the reference's range, 1 above it, 2 if far, 3 if absurd, and negative below it."""
    from_current: np.ndarray
    """The bins at which one of the current table's own starts."""
    of_reference: np.ndarray
    of_current: np.ndarray
    """For each bin in which that table is counted, its place among its column's shared ones."""


def own_cuts(reference: Grid) -> tuple[Cuts, np.ndarray]:
    """The reference must be cut as later tables will be. Also says which bins more than noise sets apart."""
    noise = Noise.of(reference)
    cuts, is_apart = _cut(_Lines.of(reference).nudged(noise), noise)
    cuts = np.fmin.accumulate(np.where(is_apart, cuts, np.inf)[:, ::-1], axis=1)[:, ::-1]
    used = np.arange(cuts.shape[1]) < reference.bins.sizes[:, None]
    return Cuts(reference.bins, cuts[used]), is_apart[used]


@np.errstate(invalid="ignore", over="ignore")
def shared_bins(reference: Grid, highest: np.ndarray, current: Grid) -> SharedBins:
    """Of the same columns. `highest` is the reference's greatest value of each, and NaN if it has none."""
    noise, old, new = Noise.of(reference), _Lines.of(reference), _Lines.of(current)
    lowest = np.where(np.isnan(highest), np.nan, old.values[:, 0])
    bounds = _bounds(lowest, highest, reference.bins.sizes > 0)
    old_points, bound_points, new_points = (each.nudged(noise) for each in (old, bounds, new))
    is_free = reference.exact[:, None] | (new_points < lowest[:, None]) | (new_points > highest[:, None])

    points = np.hstack([old_points, bound_points, np.where(is_free, new_points, np.nan)])
    order = points.argsort(kind="stable")[:, : np.count_nonzero(points == points, axis=1).max(initial=1)]
    order += np.arange(0, points.size, points.shape[1])[:, None]
    values, is_apart = _cut(points.take(order), noise)
    cuts = Cuts(Runs(np.count_nonzero(is_apart, axis=1)), values[is_apart])
    edges, above = (np.hstack(each).take(order[is_apart]) for each in zip(old, bounds, new, strict=True))

    own_places, from_current = cuts.places(new_points, current.bins.sizes), np.zeros(len(edges), bool)
    from_current[current.bins.spread(cuts.bins.starts[:-1]) + own_places] = True
    counted_in = Runs(np.where(current.exact, current.bins.sizes, cuts.bins.sizes))
    of_current = counted_in.places
    of_current[counted_in.spread(current.exact)] = own_places[current.bins.spread(current.exact)]
    of_reference = cuts.places(old_points, reference.bins.sizes)
    return SharedBins(
        cuts, edges, above, _outside(cuts, bound_points[:, 1:]), from_current, of_reference, of_current
    )


def _bounds(lowest: np.ndarray, highest: np.ndarray, has_bins: np.ndarray) -> _Lines:
    """The first bin's edge, and then in order where each step of `outside` begins."""
    reach = np.outer(highest - lowest, _BEYOND)
    reach[:, 0] = 0
    bottom = np.where(has_bins, -np.inf, np.nan)
    values = np.column_stack([bottom, lowest[:, None] - reach[:, ::-1], highest[:, None] + reach])
    values[values == np.inf] = np.nan
    return _Lines(values, np.tile(np.arange(values.shape[1]) > len(_BEYOND), (len(values), 1)))


def _outside(cuts: Cuts, bounds: np.ndarray) -> np.ndarray:
    """Nothing lies beyond a bound that is infinite."""
    bins, steps = cuts.bins, len(_BEYOND)
    places = np.zeros(bounds.shape, np.int64)
    places[bins.sizes > 0] = cuts.places(bounds, 2 * steps * (bins.sizes > 0)).reshape(-1, 2 * steps)
    sizes = bins.sizes[:, None]
    places = np.where(np.isfinite(bounds), places, sizes * np.repeat([0, 1], steps))
    lengths: np.ndarray = np.diff(np.sort(places), prepend=0, append=sizes)
    return np.tile(np.arange(-steps, steps + 1, dtype=np.int8), len(sizes)).repeat(lengths.ravel())


@np.errstate(invalid="ignore", over="ignore")
def _cut(points: np.ndarray, noise: Noise) -> tuple[np.ndarray, np.ndarray]:
    """Of ascending points: their cuts, and whether each is more than noise above the one before."""
    cuts, is_apart = points - noise.around(points), points == points
    is_apart[:, 1:] &= cuts[:, 1:] > points[:, :-1]
    return cuts, is_apart
