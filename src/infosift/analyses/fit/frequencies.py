"""A column of any length as distinct values with counts, in bounded memory.

Everything that partitions hand over is a whole number or a choice by hash, so the result cannot depend on how
the rows are split.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from infosift.analyses.fit.column import Column, Weights
from infosift.errors import InputError
from infosift.table.batch import Labels, Worded
from infosift.table.blocks import starts_of
from infosift.table.cells import Cells, floats, length, missing_rows, stored_numbers
from infosift.table.folds import digests, mixed
from infosift.table.rows import column_of, take_rows
from infosift.table.survey import Weighted, draws
from infosift.table.value_counts import value_counts

MOST_VALUES = 2**18
MOST_LABELS = 100_000
_KEPT_WHEN_THINNED = 2**16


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
    places = [
        (start, draw.positions)
        for start, draw in zip(starts_of(column.sizes), draws(column.sizes), strict=False)
    ]
    count_and_draw = partial(_count_and_draw, column.in_pieces(step, merge), column.position)
    found = column.parts.zip(count_and_draw, places).fold(_itself, merge, "Counting")
    if column.weighting is None:
        return found
    words: Any = Counter({word: rows / column.unit for word, rows in found.words.items()})
    return replace(found, counts=found.counts / column.unit, words=words)


def to_multiples(values: np.ndarray, step: float) -> np.ndarray:
    return np.floor(values / step + 0.5) * step + 0.0


def refuse_dates(cells: Cells, name: str) -> None:
    if not isinstance(cells, Labels) and stored_numbers(cells).dtype.kind == "M":
        raise InputError(f'"{name}" holds dates, which have no natural zero. Fit the time since some start.')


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


def _frequencies(block: Cells, weights: Weights, name: str, rounded_to: float) -> Frequencies:
    refuse_dates(block, name)
    values, found = counted_numbers(block, weights, rounded_to)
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


def counted_numbers(block: Cells, weights: Weights, rounded_to: float) -> tuple[np.ndarray, np.ndarray]:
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
