"""A column of any length as distinct values with counts, in bounded memory.

Everything that partitions hand over is a whole number or a choice by hash, so the result cannot depend on how
the rows are split.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from infosift.engines import Parts
from infosift.errors import InputError
from infosift.kernels.threads import in_order
from infosift.pipeline.weights import Scale, Weighting
from infosift.sources.source import Table
from infosift.table.batch import Batch, Labels, Worded
from infosift.table.blocks import starts_of
from infosift.table.cells import Cells, floats, length, missing_rows, row_counts, stored_numbers
from infosift.table.folds import digests, mixed
from infosift.table.rows import column_of, take_rows
from infosift.table.survey import Weighted, draws
from infosift.table.value_counts import value_counts

MOST_VALUES = 2**18
MOST_LABELS = 100_000
_KEPT_WHEN_THINNED = 2**16
_RUNGS = 2**15
# A value's place within its slot is summed in this many whole parts.
_PARTS = 2**16
_PARTS_IF_WEIGHTED = 2**10  # weights add up to as much as 2^52
_PIECE = 2**21

T = TypeVar("T")
Weights: TypeAlias = np.ndarray | None


@dataclass(frozen=True)
class Column:
    table: Table
    position: int
    parts: Parts[Weighted]
    sizes: list[int]
    """The stored rows of each partition."""
    weighting: Weighting | None = None

    @classmethod
    def of(cls, table: Table, position: int, counts: int | None) -> Self:
        named = None if counts is None else (counts, table.names[counts])
        return cls(table, position, table.batches.map(partial(_with_counts, named)), list(table.sizes))

    def weighted(self, weighting: Weighting) -> Self:
        return replace(
            self, parts=self.parts.map(partial(_with_weights, weighting.scale)), weighting=weighting
        )

    @property
    def unit(self) -> float:
        """What one row's worth of evidence is counted as."""
        return self.weighting.unit if self.weighting else 1

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    def fold(self, step: Callable[[Cells, Weights], T], merge: Callable[[T, T], T], doing: str) -> T:
        in_pieces = partial(_in_pieces, position=self.position, step=step, merge=merge)
        return self.parts.fold(in_pieces, merge, doing)

    def fold_rows(self, step: Callable[[Batch, np.ndarray], T], merge: Callable[[T, T], T], doing: str) -> T:
        """The step sees every column, and how much each row counts."""
        return self.parts.fold(partial(_rows_in_pieces, step=step, merge=merge), merge, doing)

    def changed(self, change: Callable[[Batch], Batch]) -> Self:
        return replace(self, parts=self.parts.map(partial(_changed, change)))


class Drawn(NamedTuple):
    """Some rows that have a value, in their order. Words are numbers that are equal where they are."""

    positions: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Frequencies:
    values: np.ndarray
    """Distinct and ascending."""
    counts: np.ndarray
    thinned: bool
    """Whether these are only the two extremes and a pseudo-random choice of the rest."""
    words: Counter[str]
    """Labels whose rows all have a count of 0 are here too."""
    missing: int
    drawn: tuple[Drawn, ...] = ()
    """One for each partition."""


def frequencies(column: Column, *, rounded_to: float = 0) -> Frequencies:
    """Weighted rows are counted in effective rows."""
    step = partial(_frequencies, name=column.name, rounded_to=rounded_to)
    merge = partial(_merge, name=column.name)
    count = partial(_in_pieces, position=column.position, step=step, merge=merge)
    places = [
        (start, draw.positions)
        for start, draw in zip(starts_of(column.sizes), draws(column.sizes), strict=False)
    ]
    found = column.parts.zip(partial(_count_and_draw, count, column.position), places).fold(
        _itself, merge, "Counting"
    )
    if column.weighting is None:
        return found
    words: Any = Counter({word: rows / column.unit for word, rows in found.words.items()})
    return replace(found, counts=found.counts / column.unit, words=words)


def averaged(column: Column, thinned: Frequencies, *, rounded_to: float = 0) -> Frequencies:
    """A second pass, which puts every row in a narrow slot, and keeps each slot's count and mean."""
    edges = _slot_edges(thinned.values)
    whole = _PARTS_IF_WEIGHTED if column.weighting else _PARTS
    step = partial(_slot_sums, edges=edges, rounded_to=rounded_to, whole=whole)
    counts, parts = column.fold(step, add, "Summarising")
    used = counts > 0
    means = edges[:-1][used] + np.diff(edges)[used] * (parts[used] / counts[used] / whole)
    values, counts = value_counts(means, counts[used].astype(float))
    return replace(thinned, values=values, counts=counts / column.unit)


def to_multiples(values: np.ndarray, step: float) -> np.ndarray:
    return np.floor(values / step + 0.5) * step + 0.0


def refuse_dates(cells: Cells, name: str) -> None:
    if not isinstance(cells, Labels) and stored_numbers(cells).dtype.kind == "M":
        raise InputError(f'"{name}" holds dates, which have no natural zero. Fit the time since some start.')


def _with_counts(counts: tuple[int, str] | None, batch: Batch) -> Weighted:
    return Weighted(batch, None if counts is None else row_counts(column_of(batch, counts[0]), counts[1]))


def _with_weights(scale: Scale, part: Weighted) -> Weighted:
    return Weighted(part.batch, scale.of(part))


def _changed(change: Callable[[Batch], Batch], part: Weighted) -> Weighted:
    return replace(part, batch=change(part.batch))


def _count_and_draw(
    count: Callable[[Weighted], Frequencies], position: int, part: Weighted, place: tuple[int, np.ndarray]
) -> Frequencies:
    """In one pass, since reading is most of it."""
    found, (start, rows) = count(part), place
    cells = take_rows(column_of(part.batch, position), rows)
    present = ~missing_rows(cells)
    return replace(found, drawn=(Drawn(start + rows[present], digests(cells)[present]),))


def _itself(found: Frequencies) -> Frequencies:
    return found


def _in_pieces(
    part: Weighted, position: int, step: Callable[[Any, Weights], T], merge: Callable[[T, T], T]
) -> T:
    """A table in memory is one partition, however long, and sorting it whole would take several copies."""
    block, weights = column_of(part.batch, position), part.weights

    def piece(start: int) -> T:
        rows = slice(start, start + _PIECE)
        return step(take_rows(block, rows), None if weights is None else weights[rows].astype(float))

    return reduce(merge, in_order(piece, range(0, max(part.batch.rows, 1), _PIECE)))


def _rows_in_pieces(part: Weighted, step: Callable[[Batch, np.ndarray], T], merge: Callable[[T, T], T]) -> T:
    def piece(start: int) -> T:
        rows, size = slice(start, start + _PIECE), min(_PIECE, part.batch.rows - start)
        batch = Batch(size, tuple(take_rows(block, rows) for block in part.batch.blocks))
        return step(batch, np.ones(size) if part.weights is None else part.weights[rows].astype(float))

    return reduce(merge, in_order(piece, range(0, max(part.batch.rows, 1), _PIECE)))


def _frequencies(block: Cells, weights: Weights, name: str, rounded_to: float) -> Frequencies:
    refuse_dates(block, name)
    values, found = _numbers(block, weights, rounded_to)
    for value in values[np.isinf(values)][:1]:
        raise InputError(
            f'"{name}" holds {value}, which no distribution gives. Leave it out with missing_values={value}.'
        )
    words: Counter[str] = Counter()
    if isinstance(block, Labels | Worded):
        labels = block if isinstance(block, Labels) else block.words
        present = labels.indexes >= 0
        levels, rows = value_counts(labels.indexes[present], None if weights is None else weights[present])
        _check_labels(len(levels), name)
        words.update(dict(zip(labels.levels.take(levels).to_pylist(), map(int, rows.tolist()), strict=True)))
    missing = (length(block) if weights is None else weights.sum()) - found.sum() - words.total()
    return _bounded(Frequencies(values, found, False, words, int(missing)))


def _numbers(block: Cells, weights: Weights, rounded_to: float) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(block, Labels):
        return np.empty(0), np.empty(0)
    values = floats(block)
    kept = ~np.isnan(values) if weights is None else ~np.isnan(values) & (weights > 0)
    values = values if kept.all() else values[kept]
    values = to_multiples(values, rounded_to) if rounded_to else values
    values, counts = value_counts(values, None if weights is None else weights[kept])
    return values, counts.astype(float, copy=False)


def _merge(first: Frequencies, second: Frequencies, name: str) -> Frequencies:
    values, counts = value_counts(
        np.append(first.values, second.values), np.append(first.counts, second.counts)
    )
    words = first.words.copy()
    words.update(second.words)
    _check_labels(len(words), name)
    thinned, missing = first.thinned or second.thinned, first.missing + second.missing
    return _bounded(Frequencies(values, counts, thinned, words, missing, first.drawn + second.drawn))


def _check_labels(labels: int, name: str) -> None:
    if labels > MOST_LABELS:
        raise InputError(
            f'"{name}" has more than {MOST_LABELS:,} labels, which is the limit. Choose a column of numbers.'
        )


def _bounded(whole: Frequencies) -> Frequencies:
    if len(whole.values) <= (_KEPT_WHEN_THINNED if whole.thinned else MOST_VALUES):
        return whole
    hashes = mixed(whole.values.view(np.uint64))
    kept = hashes < np.partition(hashes, _KEPT_WHEN_THINNED)[_KEPT_WHEN_THINNED]
    kept[[0, -1]] = True
    return replace(whole, values=whole.values[kept], counts=whole.counts[kept], thinned=True)


def _slot_edges(chosen: np.ndarray) -> np.ndarray:
    """The chosen values, and ladders towards where log densities bend most: 0, 1 and the far tails."""
    low, high = chosen[[0, -1]]
    edges = [chosen, np.nextafter([low, high, 0], np.inf), [0]]
    for anchor in (0, 1, chosen[len(chosen) // 2]):
        distances = np.abs(chosen[chosen != anchor] - anchor)
        rungs = np.geomspace(max(distances.min() / 1e4, 1e-307), distances.max(), _RUNGS)
        edges += [anchor - rungs, anchor + rungs]
    every = np.unique(np.concatenate(edges))
    return every[(every >= low) & (every <= np.nextafter(high, np.inf))]


def _slot_sums(
    block: Cells, weights: Weights, edges: np.ndarray, rounded_to: float, whole: int
) -> np.ndarray:
    values, rows = _numbers(block, weights, rounded_to)
    bounds = np.searchsorted(values, edges)
    if bounds[0] > 0 or bounds[-1] < len(values):
        raise InputError("The data changed while it was being read. Run again once it is complete.")
    slots = np.arange(len(edges) - 1).repeat(np.diff(bounds))
    parts = np.rint((values - edges[slots]) / np.diff(edges)[slots] * whole)
    terms = np.stack([rows.astype(np.int64), rows.astype(np.int64) * parts.astype(np.int64)])
    return np.diff(np.hstack([np.zeros((2, 1), np.int64), terms.cumsum(axis=1)])[:, bounds])
