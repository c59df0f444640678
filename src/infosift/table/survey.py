"""What one pass learns about the columns, in a form that merges across partitions.

The sample is drawn by position in the whole table, so partitioning cannot change it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from infosift.kernels.threads import in_slices
from infosift.lazy import lazy
from infosift.table.batch import Batch, Labels, Worded, is_missing, width
from infosift.table.blocks import blank_of, each_block, plain_numbers
from infosift.table.long_labels import abbreviated, is_bulky
from infosift.table.rows import take_numbers

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy.sparse import csc_array

SAMPLE_ROWS = 10_000
MOST_EXACT = 200
"""A numeric column with up to this many distinct values has them all listed, however rare."""
MOST_LEVELS = 500_000
"""Past this many labels, only those that repeat in the sample keep a level of their own."""
_GLANCE = 1_000


@dataclass(frozen=True)
class Weighted:
    """A batch whose rows may each stand for several."""

    batch: Batch
    weights: np.ndarray | None = None
    folds: np.ndarray | None = None
    """Those of `Codes`, once it is known that the rows need them."""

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


def draws(sizes: list[int], sample_rows: int = SAMPLE_ROWS, run: int = 2) -> list[Draw]:
    """A run of rows from each of many equal stretches, at a random place so that no period can hide.

    Runs of two show whether neighbouring rows are alike.
    """
    total = sum(sizes)
    if total <= sample_rows:
        return [Draw(np.arange(size), complete=True) for size in sizes]
    runs = sample_rows // run
    bounds = (np.arange(runs + 1) * (total / runs)).astype(np.int64).clip(max=total)
    firsts = np.random.default_rng(0).integers(bounds[:-1], bounds[1:] - (run - 1))
    positions = (firsts[:, None] + np.arange(run)).ravel()
    ends = np.cumsum(sizes)
    pieces = np.split(positions, positions.searchsorted(ends[:-1]))
    return [Draw(piece - start, complete=False) for piece, start in zip(pieces, ends - sizes, strict=True)]


@dataclass(frozen=True)
class NumberSurvey:
    samples: tuple[np.ndarray, ...]
    distinct: np.ndarray | None
    """Each column's first MOST_EXACT + 1 distinct values, padded with missing. None for a complete sample."""
    gaps: np.ndarray | None
    """The columns that list at most one value, and are missing somewhere. None for a complete sample."""
    words: LabelSurvey | None = None

    def __add__(self, other: NumberSurvey) -> NumberSurvey:
        distinct = self.distinct
        gaps = None if self.gaps is None or other.gaps is None else self.gaps | other.gaps
        if distinct is not None and other.distinct is not None:
            distinct = _distinct(np.concatenate([distinct, other.distinct]))
        words = self.words + other.words if self.words and other.words else None
        return NumberSurvey(self.samples + other.samples, distinct, gaps, words)

    def needs_list(self) -> np.ndarray:
        """The columns in whose sample there are at most MOST_EXACT distinct values."""
        lists = [_distinct(piece) for piece in self.samples if len(piece)]
        if not lists:
            return np.ones(self.samples[0].shape[1], bool)
        return is_missing((lists[0] if len(lists) == 1 else _distinct(np.concatenate(lists)))[-1])

    def have_gaps(self, columns: np.ndarray) -> np.ndarray:
        """Of columns with one value."""
        if self.gaps is not None:
            return self.gaps[columns]
        return np.any([is_missing(piece[:, columns]).any(axis=0) for piece in self.samples], axis=0)


@dataclass(frozen=True)
class LabelSurvey:
    levels: pa.Array | None
    """In order of appearance, or None past MOST_LEVELS."""
    used: np.ndarray
    """Categories, and rows that were left out, leave some levels unused."""
    present: int
    """The rows that have a label. A sole partition stops counting them once its labels plainly repeat."""
    samples: tuple[pa.Array, ...]
    """With long labels abbreviated."""
    is_bulky: bool = False
    """The labels are too much text to hold, so the long ones in `levels` are abbreviated too."""

    def compacted(self, *, anyway: bool = False) -> LabelSurvey:
        if self.is_bulky or self.levels is None or not (anyway or is_bulky(self.levels)):
            return self
        return replace(self, levels=abbreviated(self.levels), is_bulky=True)

    def __add__(self, other: LabelSurvey) -> LabelSurvey:
        import pyarrow as pa

        self, other = self.compacted(anyway=other.is_bulky), other.compacted(anyway=self.is_bulky)
        levels, used = None, np.empty(0, bool)
        if self.levels is not None and other.levels is not None:
            if self.levels.equals(other.levels):
                levels, used = self.levels, self.used | other.used
            else:
                both = pa.concat_arrays([self.levels, other.levels]).dictionary_encode()
                levels, used = both.dictionary, np.zeros(len(both.dictionary), bool)
                used[np.from_dlpack(both.indices)[np.append(self.used, other.used)]] = True
        return LabelSurvey(
            _within_limit(levels),
            used,
            self.present + other.present,
            self.samples + other.samples,
            self.is_bulky,
        ).compacted()

    @lazy
    def with_own_level(self) -> pa.Array:
        """All labels, or past the limit those that repeat in the sample."""
        if self.levels is not None:
            return self.levels
        import pyarrow.compute as pc

        return self._sampled.field("values").filter(pc.greater(self._sampled.field("counts"), 1))

    @lazy
    def distinct(self) -> int:
        """Past the limit, each row that would be pooled is taken for a label of its own."""
        if self.levels is not None:
            return int(np.count_nonzero(self.used))
        drawn = sum(len(sample) - sample.null_count for sample in self.samples)
        pooled_share = (len(self._sampled) - len(self.with_own_level)) / max(drawn, 1)
        return max(round(pooled_share * self.present), MOST_LEVELS + 1)

    def examples(self, most: int) -> list[str]:
        """The first labels in use."""
        if self.levels is None:
            return self.with_own_level[:most].to_pylist()
        if self.distinct == len(self.levels) <= most:
            return self.levels.to_pylist()
        return _levels_at(self.levels, np.flatnonzero(self.used)[:most]).to_pylist()

    @lazy
    def _sampled(self) -> pa.Array:
        import pyarrow as pa

        return pa.concat_arrays(self.samples).drop_null().value_counts()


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

    def have_gaps(self, columns: np.ndarray) -> np.ndarray:
        entries = np.flatnonzero(is_missing(self.matrix.data))
        return np.isin(columns, self.matrix.indptr.searchsorted(entries, side="right") - 1)


Survey: TypeAlias = NumberSurvey | LabelSurvey | SparseSurvey


def survey(part: Weighted, draw: Draw, unbinned: int = 0) -> list[Survey]:
    """Only a table's sole partition gives `unbinned`: then labels, and so few numbers, need no sample."""
    rows = slice(None) if draw.complete and part.weights is None else draw.rows(part.weights)
    blocks = part.batch.blocks

    def of_numbers(block: np.ndarray, words: LabelSurvey | None) -> NumberSurvey:
        numbers = plain_numbers(block)
        if draw.complete:
            return NumberSurvey((take_numbers(numbers, rows),), None, None, words)
        distinct = _distinct(numbers)
        gaps = is_missing(distinct[1])
        for column in np.flatnonzero(gaps):
            gaps[column] = is_missing(numbers[:, column]).any()
        listed = unbinned and is_missing(distinct[min(unbinned, MOST_EXACT)]).all()
        return NumberSurvey((numbers[:0] if listed else take_numbers(numbers, rows),), distinct, gaps, words)

    def of_labels(labels: Labels) -> LabelSurvey:
        listed = unbinned and (draw.complete or len(labels.levels) <= MOST_LEVELS)
        samples = () if listed else (_sampled_labels(labels.levels, labels.indexes[rows]),)
        levels = labels.levels if draw.complete else _within_limit(labels.levels)
        return LabelSurvey(levels, *_in_use(labels, part.weights, is_sole=unbinned > 0), samples).compacted()

    def of_block(index: int) -> Survey:
        block = blocks[index]
        if isinstance(block, Labels):
            return of_labels(block)
        if isinstance(block, Worded):
            return of_numbers(block.numbers, of_labels(block.words))
        return of_numbers(block, None) if isinstance(block, np.ndarray) else SparseSurvey(block, part.weights)

    numbers = sum(not isinstance(block, Labels) for block in blocks) / len(blocks)
    return each_block(of_block, list(map(width, blocks)), 0 if draw.complete else numbers * part.batch.rows)


def merge(first: list[Survey], second: list[Survey]) -> list[Survey]:
    return [one + other for one, other in zip(first, second, strict=True)]  # type: ignore[operator]


def _in_use(labels: Labels, weights: np.ndarray | None, *, is_sole: bool) -> tuple[np.ndarray, int]:
    """The levels that occur, and the rows that have one. Most columns show all their levels early."""
    used = np.zeros(len(labels.levels) + 1, bool)  # the index -1 of a missing value falls on the extra place
    early = labels.indexes[:_GLANCE]
    used[early.astype(np.intp)] = True
    if len(early) < len(labels.indexes) and not used[:-1].all():
        used[labels.indexes.astype(np.intp)] = True
    elif is_sole and 1 < len(labels.levels) < (present := int(np.count_nonzero(early >= 0))) / 2:
        return used[:-1], present
    has_label = labels.indexes >= 0
    return used[:-1], int(np.count_nonzero(has_label) if weights is None else weights.sum(where=has_label))


def _levels_at(levels: pa.Array, indexes: np.ndarray) -> pa.Array:
    """Null at the index -1."""
    import pyarrow as pa

    buffers = np.packbits(indexes >= 0, bitorder="little"), np.ascontiguousarray(indexes, np.int32)
    return levels.take(pa.Array.from_buffers(pa.int32(), len(indexes), list(map(pa.py_buffer, buffers))))


def _sampled_labels(levels: pa.Array, indexes: np.ndarray) -> pa.Array:
    """The levels or the sample are abbreviated, whichever are fewer."""
    if len(levels) < len(indexes):
        return _levels_at(abbreviated(levels), indexes)
    return abbreviated(_levels_at(levels, indexes))


def _within_limit(levels: pa.Array | None) -> pa.Array | None:
    return levels if levels is not None and len(levels) <= MOST_LEVELS else None


def _distinct(numbers: np.ndarray) -> np.ndarray:
    # Not at the top, since `fit` draws rows too, and does without numba.
    from infosift.kernels.distinct import SLOTS, find_distinct
    from infosift.kernels.tiles import as_matrix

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
