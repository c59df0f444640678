"""The bins of ordered columns, from their survey."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from infosift.kernels import binning
from infosift.kernels.threads import in_slices
from infosift.table.blocks import blank_of, starts_of
from infosift.table.ends import PLACES
from infosift.table.survey import MOST_EXACT, NumberSurvey, SparseSurvey

if TYPE_CHECKING:
    import pyarrow as pa

_ROWS_IN_A_TAIL = 3
"""The fewest of the table's rows that are worth a bin."""
_TRANSPOSED_AT_ONCE = 512
_SORTED_AT_ONCE = 50_000
"""Values; they stay in cache between the sort and the search for edges."""


class _Cuts(NamedTuple):
    """What the kernel finds for some neighbouring columns."""

    edges: np.ndarray
    counts: np.ndarray
    distinct: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True)
class Bins:
    """For a block of ordered columns. The edges are the least value of each bin, column after column."""

    edges: np.ndarray
    starts: np.ndarray
    distinct: np.ndarray
    """Exact up to MOST_EXACT, and beyond it only a lower bound."""
    exact: np.ndarray
    """Each bin holds one value."""
    ends: np.ndarray
    """The fields of `Ends`, as rows."""
    words: pa.Array | None = None

    @property
    def values(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    @property
    def extras(self) -> int:
        return 0 if self.words is None else len(self.words)


def dense_bins(
    found: NumberSurvey, rows: int, keep: np.ndarray, bins: int, *, detailed: bool, fenced: bool = False
) -> Bins:
    """If `detailed`, the tails get finer bins, and a special value gets one of its own."""
    pieces, blank = (*found.samples, *_listed(found)), blank_of(found.samples[0])
    fewest = detailed * max(math.ceil(_ROWS_IN_A_TAIL * sum(map(len, found.samples)) / rows), 1)
    pieces = tuple(part for piece in pieces for part in _easy_to_transpose(piece))
    bounds = starts_of(list(map(len, pieces)))
    length, sampled = int(bounds[-1]), found.distinct is not None
    if sampled:
        keep = np.minimum(keep, MOST_EXACT)
    step = max(16, _SORTED_AT_ONCE // length)

    def of_columns(start: int, stop: int) -> list[_Cuts]:
        buffer, answers = np.empty((min(step, stop - start), length), blank.dtype), []
        for left in range(start, stop, step):
            columns = slice(left, min(left + step, stop))
            values = buffer[: columns.stop - left]
            for piece, at in zip(pieces, bounds, strict=False):
                values[:, at : at + len(piece)] = piece[:, columns].T
            _sort(values)
            starts = np.arange(0, values.size + 1, length)
            answers.append(_cut(values.ravel(), None, starts, keep[columns], bins, fewest, sampled or fenced))
        return answers

    parts = in_slices(of_columns, len(keep), 10 * length * len(keep))
    return _joined([each for part in parts for each in part], keep)


def _listed(found: NumberSurvey) -> list[np.ndarray]:
    """Listed values join a sample that has few distinct ones, so that it has few only if the column has.

    They stay out of other samples: in a sorted table they would pass for the whole of a tail.
    """
    if found.distinct is None or not (wanted := found.needs_list()).any():
        return []
    return [np.where(wanted, found.distinct, blank_of(found.distinct))]


def sparse_bins(found: SparseSurvey, rows: int, keep: np.ndarray, bins: int, *, detailed: bool) -> Bins:
    matrix, fewest = found.matrix, detailed * _ROWS_IN_A_TAIL
    weights = np.ones(matrix.shape[0], np.int64) if found.weights is None else found.weights
    stored = matrix.data.astype(blank_of(matrix.data).dtype, copy=False)

    def of_columns(start: int, stop: int) -> _Cuts:
        spans = matrix.indptr[start : stop + 1].astype(np.int64)
        own, spans = slice(spans[0], spans[-1]), spans - spans[0]
        values, counts = binning.sort_sparse(stored[own], matrix.indices[own], spans, weights, rows)
        return _cut(
            values, counts, spans + np.arange(len(spans)), keep[start:stop], bins, fewest, sampled=False
        )

    return _joined(in_slices(of_columns, len(keep), 30 * len(stored)), keep)


def _easy_to_transpose(numbers: np.ndarray) -> list[np.ndarray]:
    """In stretches of rows that stay in cache while their columns are copied out."""
    step = len(numbers) if numbers.strides[0] <= numbers.strides[1] else _TRANSPOSED_AT_ONCE
    return [numbers[top : top + step] for top in range(0, len(numbers), step or 1)]


def _sort(values: np.ndarray) -> None:
    """In 32 bits where they lose nothing, which is twice as fast."""
    dtype = np.float32 if values.dtype.kind == "f" else np.int32
    with np.errstate(all="ignore"):
        for part in (values[:, 0], values):
            narrow = part.astype(dtype)
            if not (narrow == part).all():
                values.sort()
                return
    narrow.sort()
    values[:] = narrow


def _cut(
    values: np.ndarray,
    weights: np.ndarray | None,
    starts: np.ndarray,
    keep: np.ndarray,
    bins: int,
    fewest: int,
    sampled: bool,
) -> _Cuts:
    """Of sorted columns that lie end to end. The kernel leaves each one's distinct values at its start."""
    scratch = np.empty((2, len(values) // len(keep) if weights is None else np.diff(starts).max()), np.int64)
    edges = np.empty(len(values) * (1 + 2 * sampled), values.dtype)
    counts, distinct = np.empty((2, len(keep)), np.int64)
    written = binning.find_edges(
        values, weights, starts, keep, bins, fewest, sampled, scratch, edges, counts, distinct
    )
    outermost = values.take(starts[:-1] + PLACES % np.maximum(distinct, 1))
    return _Cuts(edges[:written].copy(), counts, distinct, np.where(distinct > 0, outermost, np.nan))


def _joined(cuts: list[_Cuts], keep: np.ndarray) -> Bins:
    whole = cuts[0] if len(cuts) == 1 else _Cuts(*map(np.hstack, zip(*cuts, strict=True)))
    return Bins(whole.edges, starts_of(whole.counts), whole.distinct, whole.distinct <= keep, whole.ends)
