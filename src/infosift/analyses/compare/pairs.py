"""Which pairs of columns are watched, and their joint counts on a bounded sample of the rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from infosift.analyses.compare.counting import Sample, TableCounter, as_cells
from infosift.analyses.compare.evidence.dependence import FoldCounts
from infosift.analyses.compare.levels.cells import LEFT_OUT, PAIR_CELLS
from infosift.estimators.relations import heterogeneity
from infosift.kernels.threads import for_each
from infosift.lazy import lazy
from infosift.table.counting import Job, count
from infosift.table.key import Key

ALL_PAIRS_UP_TO = 100
"""Columns."""
MOST_SCREENED = 1_000
_SCREENED_ROWS = 2_000
FEWEST_ROWS, MOST_ROWS = 5_000, 100_000
_WORK = 40_000_000
"""Pairs times rows, between those limits."""
_SLICE_ROWS = 15_000
"""On average. They show an effect of 0.001 nats, the least that counts by default."""
_FOLDS = 8
_MOST_CELLS = 100_000_000
"""Of the sample of all slices together."""


@dataclass(frozen=True)
class PairCounts:
    first: np.ndarray
    second: np.ndarray
    counts: np.ndarray
    """The first's cells x the second's x pairs."""
    inflation: np.ndarray
    """How many sampled rows tell as much about each pair as one independent row."""
    unit: float
    """What one independent row adds to a count."""
    rows: float
    """The effective rows of the sample."""
    passed_over: int = 0
    """The pairs that were looked at and not chosen. The choice picks up luck, so they count as tests."""

    def only(self, kept: np.ndarray) -> PairCounts:
        return replace(
            self,
            first=self.first[kept],
            second=self.second[kept],
            counts=self.counts[..., kept],
            inflation=self.inflation[kept],
        )

    def renumbered(self, places: np.ndarray) -> PairCounts:
        """A column's new place is -1 if it goes."""
        moved = replace(self, first=places[self.first], second=places[self.second])
        return moved.only((moved.first >= 0) & (moved.second >= 0))


class PairSample:
    """A table's sampled rows, in the columns that some pairs have."""

    def __init__(self, counter: TableCounter, first: np.ndarray, second: np.ndarray, slices: int) -> None:
        counter.check_size(len(first) * PAIR_CELLS**2)
        self.counter, self.columns = counter, np.union1d(first, second)
        rows = min(max(_WORK // len(first), FEWEST_ROWS), MOST_ROWS)
        rows = max(rows, min(rows, _SLICE_ROWS) * slices)
        self.sample = counter.sample(self.columns, min(rows, _MOST_CELLS // len(self.columns)))

    def counts(self, first: np.ndarray, second: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Slices x cells x cells x pairs. `cells` has the cell of each code."""
        return self._counts(self.sample, self.counter.by_slice.levels, first, second, cells)

    def counts_in(self, place: int, first: np.ndarray, second: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Of one slice."""
        codes, slices, weights = self.sample
        rows = np.flatnonzero(slices == place) if self.counter.by_slice.levels > 1 else slice(None)
        wanted = np.isin(self.columns, [first, second]).tolist()
        own = [each[rows] if is_wanted else each for each, is_wanted in zip(codes, wanted, strict=True)]
        sample = Sample(own, np.zeros_like(slices[rows]), None if weights is None else weights[rows])
        return self._counts(sample, 1, first, second, cells)[0]

    @lazy
    def rows(self) -> np.ndarray:
        """The effective rows of each slice."""
        sizes = np.bincount(self.sample.slices, self.sample.weights, self.counter.by_slice.levels)
        return sizes / (self.counter.codes.unit or 1)

    def _counts(
        self, sample: Sample, slices: int, first: np.ndarray, second: np.ndarray, cells: np.ndarray
    ) -> np.ndarray:
        """Neighbouring pairs with the same first column are counted together."""
        columns, places = np.unique([first, second], return_inverse=True)
        ones, others = places.reshape(2, -1)
        sampled = [sample.codes[place] for place in self.columns.searchsorted(columns).tolist()]
        codes = as_cells(sampled, self.counter.lookups(columns, cells), sample.weights)
        key, by_slice = Key(slices * PAIR_CELLS), sample.slices * np.uint16(PAIR_CELLS)

        def of_run(run: tuple[int, int]) -> np.ndarray:
            job = Job(others[slice(*run)], np.full(run[1] - run[0], PAIR_CELLS), key, hashed=False)
            return count(codes, job, by_slice + codes.column(ones[run[0]]).astype(np.uint16)).counts

        runs = list(pairwise([*np.flatnonzero(np.diff(ones, prepend=-1)).tolist(), len(ones)]))
        counts = np.concatenate(for_each(of_run, runs, codes.rows * len(ones) / len(runs)))
        counts = counts.reshape(len(ones), slices, PAIR_CELLS, PAIR_CELLS)
        return np.moveaxis(counts[..., :LEFT_OUT, :LEFT_OUT], 0, -1)


def pairs_of(
    counter: TableCounter, cells: np.ndarray, columns: np.ndarray, target: int | None, folds: FoldCounts
) -> PairCounts:
    """The reference's, among these columns. A target is paired with them all."""
    with_target = columns[columns != target] if target in columns else columns[:0]
    others, passed_over = with_target if len(with_target) else columns, 0
    if len(columns) <= ALL_PAIRS_UP_TO:
        first, second = others[np.array(np.triu_indices(len(others), 1))]
    else:
        screened = others[:MOST_SCREENED]
        first, second = _closest(counter, cells, screened)
        passed_over = len(screened) * (len(screened) - 1) // 2 - len(first)
    first, second = np.append(np.full(len(with_target), target or 0), first), np.append(with_target, second)
    inflation, unit = np.ones(len(first)), counter.codes.unit or 1.0
    if not len(first):
        return PairCounts(
            first, second, np.empty((LEFT_OUT, LEFT_OUT, 0), np.int64), inflation, unit, 0.0, passed_over
        )
    concerned = np.isin(first, folds.columns) | np.isin(second, folds.columns)
    sample = PairSample(
        replace(counter, by_slice=folds.key(_FOLDS)) if concerned.any() else counter, first, second, slices=1
    )
    by_fold = sample.counts(first, second, cells)
    if concerned.any():
        inflation[concerned] = heterogeneity(by_fold[..., concerned] / unit)
    return PairCounts(
        first, second, by_fold.sum(axis=0), inflation, unit, float(sample.rows.sum()), passed_over
    )


def _closest(counter: TableCounter, cells: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each column with the one whose cells correlate most with its own, unless that is plainly luck."""
    sample = counter.sample(columns, _SCREENED_ROWS)
    scores = np.array(list(map(np.take, counter.lookups(columns, cells), sample.codes)), np.float32)
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-9
    strengths = abs(scores @ scores.T).round(4)
    np.fill_diagonal(strengths, 0)
    related = np.flatnonzero(strengths.max(axis=1) ** 2 * scores.shape[1] > 4 * np.log(len(columns)))
    return columns[np.unique(np.sort([related, strengths[related].argmax(axis=1)], axis=0), axis=1)]
