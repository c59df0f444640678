"""The bins of ordered columns, from their survey."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from infosift.kernels import binning
from infosift.kernels.threads import in_slices
from infosift.table.batch import is_missing
from infosift.table.blocks import blank_of, starts_of
from infosift.table.survey import MOST_EXACT, NumberSurvey, SparseSurvey

if TYPE_CHECKING:
    import pyarrow as pa

_FEWEST_SERIAL = 20
_TRANSPOSED_AT_ONCE = 512
_SORTED_AT_ONCE = 50_000
"""Values; they stay in cache between the sort and the search for edges."""


@dataclass(frozen=True)
class Bins:
    """For a block of ordered columns. The edges are the least value of each bin, column after column."""

    edges: np.ndarray
    starts: np.ndarray
    distinct: np.ndarray
    """Exact up to MOST_EXACT, and beyond it only a lower bound."""
    exact: np.ndarray
    """Each bin holds one value."""
    serial: np.ndarray
    """Whole numbers that cannot have avoided repeating by luck: row numbers and IDs."""
    words: pa.Array | None = None

    @property
    def values(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    @property
    def extras(self) -> int:
        return 0 if self.words is None else len(self.words)


def dense_bins(found: NumberSurvey, rows: int, keep: np.ndarray, bins: int) -> Bins:
    # The listed values join the sample, so that it has few distinct values only if the column has.
    pieces = found.samples if found.distinct is None else (*found.samples, found.distinct)
    drawn, blank = sum(map(len, found.samples)), blank_of(pieces[0])
    pieces = tuple(part for piece in pieces for part in _easy_to_transpose(piece))
    bounds = starts_of(list(map(len, pieces)))
    length, sampled = int(bounds[-1]), found.distinct is not None
    if sampled:
        keep = np.minimum(keep, MOST_EXACT)
    step = max(16, _SORTED_AT_ONCE // length)

    def of_columns(start: int, stop: int) -> list[tuple[np.ndarray, ...]]:
        buffer, answers = np.empty((min(step, stop - start), length), blank.dtype), []
        for left in range(start, stop, step):
            columns = slice(left, min(left + step, stop))
            values = buffer[: columns.stop - left]
            for piece, at in zip(pieces, bounds, strict=False):
                values[:, at : at + len(piece)] = piece[:, columns].T
            _sort(values)
            starts = np.arange(0, values.size + 1, length)
            answers.append(_edges(values.ravel(), None, starts, keep[columns], bins, sampled))
        return answers

    answers = [each for part in in_slices(of_columns, len(keep), 10 * length * len(keep)) for each in part]
    edges, counts, distinct = (
        answers[0] if len(answers) == 1 else map(np.concatenate, zip(*answers, strict=True))
    )
    serial = _serial(found.samples, distinct >= max(drawn, _FEWEST_SERIAL), rows)
    return Bins(edges, starts_of(counts), distinct, distinct <= keep, serial)


def sparse_bins(found: SparseSurvey, rows: int, keep: np.ndarray, bins: int) -> Bins:
    matrix = found.matrix
    weights = np.ones(matrix.shape[0], np.int64) if found.weights is None else found.weights
    stored = matrix.data.astype(blank_of(matrix.data).dtype, copy=False)

    def of_columns(start: int, stop: int) -> tuple[np.ndarray, ...]:
        spans = matrix.indptr[start : stop + 1].astype(np.int64)
        own, spans = slice(spans[0], spans[-1]), spans - spans[0]
        values, counts = binning.sort_sparse(stored[own], matrix.indices[own], spans, weights, rows)
        return _edges(values, counts, spans + np.arange(len(spans)), keep[start:stop], bins, sampled=False)

    answers = in_slices(of_columns, len(keep), 30 * len(stored))
    edges, counts, distinct = map(np.concatenate, zip(*answers, strict=True))
    return Bins(edges, starts_of(counts), distinct, distinct <= keep, np.zeros(len(keep), bool))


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


def _edges(
    values: np.ndarray,
    weights: np.ndarray | None,
    starts: np.ndarray,
    keep: np.ndarray,
    bins: int,
    sampled: bool,
) -> tuple[np.ndarray, ...]:
    scratch = np.empty((2, len(values) // len(keep) if weights is None else np.diff(starts).max()), np.int64)
    edges = np.empty(len(values) * (1 + 2 * sampled), values.dtype)
    counts, distinct = np.empty((2, len(keep)), np.int64)
    written = binning.find_edges(
        values, weights, starts, keep, bins, sampled, scratch, edges, counts, distinct
    )
    return edges[:written].copy(), counts, distinct


def _serial(samples: tuple[np.ndarray, ...], may_be_unique: np.ndarray, rows: int) -> np.ndarray:
    """Among m draws from a range of R whole numbers, none repeats with probability at most exp(-m^2 / 2R)."""
    serial, sample = np.zeros(len(may_be_unique), bool), max(samples, key=len)
    if not len(sample) or not may_be_unique.any():
        return serial
    columns = np.flatnonzero(may_be_unique & (sample[0] == np.floor(sample[0])))
    if not len(columns):
        return serial
    values = np.concatenate([piece[:, columns] for piece in samples])
    complete = (values == np.floor(values)).all(axis=0) & np.isfinite(values).all(axis=0)
    complete &= ~is_missing(values).any(axis=0)
    values = np.sort(values[:, complete], axis=0)
    span = values[-1].astype(float).clip(max=2.0**64) - values[0].astype(float).clip(min=-(2.0**64)) + 1
    tight = (span >= 0.99 * rows) & ((span <= 1.1 * rows) | (len(values) ** 2 >= 24 * span))
    serial[columns[complete]] = tight & (values[1:] > values[:-1]).all(axis=0)
    return serial
