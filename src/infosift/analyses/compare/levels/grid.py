"""The levels in which each column's rows are counted, apart from any table's own types and codes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from infosift.lazy import lazy
from infosift.pipeline.coding import Coding
from infosift.sources.buffers import strings
from infosift.table.blocks import ranges
from infosift.table.codebook import Levels
from infosift.table.ragged import Runs

if TYPE_CHECKING:
    import pyarrow as pa

NUMBER, BOOLEAN, LABEL = "number", "boolean", "label"
"""What a column holds. For dates and durations that is numpy's name for their type, such as "<M8[us]"."""
POOL = "(rare labels)"


@dataclass(frozen=True)
class Grid:
    """A column's levels are its bins in order, then one for missing, then its labels or stray words."""

    types: np.ndarray
    bins: Runs
    edges: np.ndarray
    """The least value of each bin. Dates and durations are in seconds."""
    exact: np.ndarray
    """The columns in which each bin holds one value."""
    texts: Mapping[int, pa.Array]

    @lazy
    def levels(self) -> Runs:
        sizes = self.bins.sizes + 1
        sizes[list(self.texts)] += np.array(list(map(len, self.texts.values())), np.int64)
        return Runs(sizes)

    @lazy
    def bin_levels(self) -> np.ndarray:
        """Where the bins lie among all levels."""
        return ranges(self.levels.starts[:-1], self.bins.sizes)

    @lazy
    def missing_levels(self) -> np.ndarray:
        return self.levels.starts[:-1] + self.bins.sizes

    @lazy
    def whole(self) -> np.ndarray:
        """The columns of numbers whose edges are all whole."""
        return (self.bins.sums(self.edges != np.floor(self.edges)) == 0) & (self.types == NUMBER)

    @lazy
    def quartiles(self) -> np.ndarray:
        """Each column's edges a quarter and three quarters of the way, on which outliers have no bearing."""
        edges = np.append(np.nan_to_num(self.edges, posinf=0, neginf=0), 0)
        return edges[self.bins.starts[:-1] + self.bins.sizes * [[1], [3]] // 4]

    @lazy
    @np.errstate(over="ignore")
    def usual_width(self) -> np.ndarray:
        """Of each column's bins."""
        return abs(self.quartiles[1] - self.quartiles[0]) / np.maximum(self.bins.sizes // 2, 1)

    def text_levels(self, column: int) -> slice:
        return slice(self.missing_levels[column] + 1, self.levels.starts[column + 1])

    def joined(self, starts: np.ndarray) -> np.ndarray:
        """For each level, the first of its group. Only bins join, from each of the `starts`."""
        firsts = np.arange(self.levels.starts[-1])
        firsts[self.bin_levels[~starts]] = 0
        firsts[self.levels.starts[:-1]] = self.levels.starts[:-1]
        return np.maximum.accumulate(firsts, out=firsts)

    def in_bins(self, counts: np.ndarray) -> np.ndarray:
        """Of counts by level: those of the bins, and 0 for the others."""
        kept = np.zeros_like(counts)
        kept[self.bin_levels] = counts[self.bin_levels]
        return kept

    def in_units_of(self, types: np.ndarray) -> Grid:
        """Its dates lose what those of another table are too coarse to hold."""
        if not (coarser := are_coarser(types, self.types)).any():
            return self
        steps = self.bins.spread(seconds_in(types))
        floored = np.floor(self.edges / steps + 1e-9) * steps
        return replace(self, edges=np.where(self.bins.spread(coarser), floored, self.edges))

    def picked(self, columns: np.ndarray) -> Grid:
        if np.array_equal(columns, np.arange(len(self.exact))):
            return self
        return Grid(
            self.types[columns],
            Runs(self.bins.sizes[columns]),
            self.edges[self.bins.of(columns)],
            self.exact[columns],
            picked_items(self.texts, columns),
        )


def picked_items(by_column: Mapping[int, Any], columns: np.ndarray) -> dict[int, Any]:
    places = np.flatnonzero(np.isin(columns, list(by_column)))
    return {
        place: by_column[old] for place, old in zip(places.tolist(), columns[places].tolist(), strict=True)
    }


def family(types: np.ndarray) -> np.ndarray:
    """Types of one family can be compared."""
    return np.where(types == BOOLEAN, NUMBER, types).astype("U2")


def are_coarser(types: np.ndarray, than: np.ndarray) -> np.ndarray:
    """Dates in a larger unit."""
    return (family(types) == family(than)) & (seconds_in(types) > seconds_in(than))


def are_times(types: np.ndarray) -> np.ndarray:
    """Dates and durations."""
    return types.astype("U1") == "<"


def seconds_in(types: np.ndarray) -> np.ndarray:
    """For each column, what one step of its stored values is worth. That is 1 for all but dates."""
    seconds = np.ones(len(types))
    for dtype in set(types[are_times(types)].tolist()):
        step = np.ones((), dtype.replace("M8", "m8"))
        seconds[types == dtype] = step.astype(
            np.result_type(step, "m8[s]"), casting="unsafe"
        ) / np.timedelta64(1, "s")
    return seconds


def grid_of(coding: Coding, types: np.ndarray) -> Grid:
    """The levels of a table's own codebook."""
    codebook, edges, exact, texts = coding.codebook, [np.empty(0)], [], {}
    for first, coder in zip(coding.schema.firsts.tolist(), codebook.coders, strict=False):
        if isinstance(coder, Levels):
            texts[first] = _with_pool(coder.labels) if coder.pooled else coder.labels
            exact.append(np.zeros(1, bool))
            continue
        edges.append(coder.edges)
        exact.append(coder.exact)
        if coder.words is not None:
            texts[first] = coder.words
    bins = Runs(codebook.layout.ordered)
    return Grid(
        types, bins, np.concatenate(edges) * bins.spread(seconds_in(types)), np.concatenate(exact), texts
    )


def levels_of_codes(coding: Coding, grid: Grid) -> np.ndarray:
    """The level of each code. They are in the same order, but that a missing label has a late code."""
    levels, layout = np.arange(grid.levels.starts[-1]), coding.codebook.layout
    for column in np.flatnonzero(grid.types == LABEL).tolist():
        start, labels = grid.levels.starts[column], layout.missing[column]
        levels[start : start + labels] += 1
        levels[start + labels] = start
    return levels


def _with_pool(labels: pa.Array) -> pa.Array:
    import pyarrow as pa

    return pa.concat_arrays([labels, strings([POOL])])
