"""What one pass learns about the columns, in a form that merges across partitions.

The sample is drawn by position in the whole table, so partitioning cannot change it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from infosift.kernels.distinct import SLOTS, find_distinct
from infosift.kernels.threads import in_slices
from infosift.kernels.tiles import as_matrix
from infosift.table.batch import Batch, Labels, Worded, is_missing, width
from infosift.table.blocks import blank_of, each_block, plain_numbers

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy.sparse import csc_array

SAMPLE_ROWS = 10_000
MOST_EXACT = 200
"""A numeric column with up to this many distinct values has them all listed, however rare."""
MOST_LEVELS = 500_000
"""Past this many labels, only those that repeat in the sample keep a level of their own."""


@dataclass(frozen=True)
class Weighted:
    """A batch whose rows may each stand for several."""

    batch: Batch
    weights: np.ndarray | None = None

    @property
    def nbytes(self) -> int:
        return self.batch.nbytes + (0 if self.weights is None else self.weights.nbytes)


@dataclass(frozen=True)
class Draw:
    """The part of the sample that falls in one partition."""

    positions: np.ndarray
    """Counted from the partition's start, as if weighted rows were repeated."""
    complete: bool
    """The sample is the whole table."""

    def rows(self, weights: np.ndarray | None) -> np.ndarray:
        return (
            self.positions
            if weights is None
            else np.cumsum(weights).searchsorted(self.positions, side="right")
        )


def draws(sizes: list[int], sample_rows: int = SAMPLE_ROWS) -> list[Draw]:
    """One row from each of `sample_rows` equal stretches, at a random place so that no period can hide."""
    total = sum(sizes)
    positions = np.arange(min(total, sample_rows))
    if total > sample_rows:
        bounds = (np.arange(sample_rows + 1) * (total / sample_rows)).astype(np.int64).clip(max=total)
        positions = np.random.default_rng(0).integers(bounds[:-1], bounds[1:])
    ends = np.cumsum(sizes)
    pieces = np.split(positions, positions.searchsorted(ends[:-1]))
    return [
        Draw(piece - start, total <= sample_rows) for piece, start in zip(pieces, ends - sizes, strict=True)
    ]


@dataclass(frozen=True)
class NumberSurvey:
    samples: tuple[np.ndarray, ...]
    distinct: np.ndarray | None
    """Each column's first MOST_EXACT + 1 distinct values, padded with missing. None for a complete sample."""
    words: LabelSurvey | None = None

    def __add__(self, other: NumberSurvey) -> NumberSurvey:
        distinct = self.distinct
        if distinct is not None and other.distinct is not None:
            distinct = _distinct(np.concatenate([distinct, other.distinct]))
        words = self.words + other.words if self.words and other.words else None
        return NumberSurvey(self.samples + other.samples, distinct, words)


@dataclass(frozen=True)
class LabelSurvey:
    levels: pa.Array | None
    """In order of appearance, or None past MOST_LEVELS."""
    samples: tuple[pa.Array, ...]

    def __add__(self, other: LabelSurvey) -> LabelSurvey:
        import pyarrow as pa

        levels = self.levels
        if levels is None or other.levels is None:
            levels = None
        elif not levels.equals(other.levels):
            levels = pa.concat_arrays([levels, other.levels]).unique()
        return LabelSurvey(_within_limit(levels), self.samples + other.samples)


@dataclass(frozen=True)
class SparseSurvey:
    """A sparse matrix is in memory, and its stored values are few enough to use them all."""

    matrix: csc_array
    weights: np.ndarray | None

    def __add__(self, other: SparseSurvey) -> SparseSurvey:
        """Of two unweighted tables, as `compare` has."""
        from scipy.sparse import vstack

        assert self.weights is None and other.weights is None
        return SparseSurvey(vstack([self.matrix, other.matrix], format="csc"), None)


Survey: TypeAlias = NumberSurvey | LabelSurvey | SparseSurvey


def survey(part: Weighted, draw: Draw, unbinned: int = 0) -> list[Survey]:
    """Only a table's sole partition gives `unbinned`: then labels, and so few numbers, need no sample."""
    rows = slice(None) if draw.complete and part.weights is None else draw.rows(part.weights)
    blocks = part.batch.blocks

    def of_numbers(block: np.ndarray, words: LabelSurvey | None) -> NumberSurvey:
        numbers = plain_numbers(block)
        distinct = None if draw.complete else _distinct(numbers)
        listed = unbinned and distinct is not None and is_missing(distinct[min(unbinned, MOST_EXACT)]).all()
        return NumberSurvey((numbers[:0] if listed else _take(numbers, rows),), distinct, words)

    def of_labels(labels: Labels) -> LabelSurvey:
        listed = draw.complete or (unbinned and len(labels.levels) <= MOST_LEVELS)
        return LabelSurvey(labels.levels, ()) if listed else _sampled_labels(labels, rows)

    def of_block(index: int) -> Survey:
        block = blocks[index]
        if isinstance(block, Labels):
            return of_labels(block)
        if isinstance(block, Worded):
            return of_numbers(block.numbers, of_labels(block.words))
        return of_numbers(block, None) if isinstance(block, np.ndarray) else SparseSurvey(block, part.weights)

    return each_block(of_block, list(map(width, blocks)), 0 if draw.complete else part.batch.rows)


def merge(first: list[Survey], second: list[Survey]) -> list[Survey]:
    return [one + other for one, other in zip(first, second, strict=True)]  # type: ignore[operator]


def _take(numbers: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
    if isinstance(rows, slice):
        return numbers[rows]
    return numbers.T.take(rows, axis=1).T if numbers.flags.f_contiguous else numbers[rows]


def _sampled_labels(labels: Labels, rows: slice | np.ndarray) -> LabelSurvey:
    import pyarrow as pa

    indexes = labels.indexes[rows]
    indexes = indexes[indexes >= 0]
    sample = labels.levels.take(
        pa.Array.from_buffers(pa.int32(), len(indexes), [None, pa.py_buffer(indexes)])
    )
    return LabelSurvey(_within_limit(labels.levels), (sample,))


def _within_limit(levels: pa.Array | None) -> pa.Array | None:
    return levels if levels is not None and len(levels) <= MOST_LEVELS else None


def _distinct(numbers: np.ndarray) -> np.ndarray:
    blank = blank_of(numbers)

    def of_rows(values: np.ndarray) -> np.ndarray:
        matrix = as_matrix(values)
        found, counts = np.full((matrix.columns, MOST_EXACT + 1), blank), np.zeros(matrix.columns, np.int64)
        slots = np.empty((matrix.tile_columns, SLOTS), blank.dtype)
        find_distinct(matrix, slots, blank, np.empty((2, matrix.tile_columns), np.uint64), found, counts)
        return found.T

    if len(numbers) <= SAMPLE_ROWS:
        return of_rows(numbers)
    if numbers.flags.f_contiguous:
        return np.hstack(in_slices(lambda a, b: of_rows(numbers[:, a:b]), numbers.shape[1], numbers.size))
    pieces = in_slices(lambda start, stop: of_rows(numbers[start:stop]), len(numbers), numbers.size)
    return of_rows(np.concatenate(pieces))
