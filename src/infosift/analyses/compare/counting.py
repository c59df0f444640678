"""The passes over one table's codes: each column's counts, its counts in folds, and a sample of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.levels.cells import FOLD_CELLS
from infosift.errors import InputError
from infosift.kernels.threads import for_each
from infosift.pipeline.code_table import CodeTable
from infosift.table.codes import Codes
from infosift.table.counting import Job, count
from infosift.table.key import Key
from infosift.table.ragged import Runs
from infosift.table.survey import Draw, draws

MOST_COUNTS = 50_000_000
"""Slices times levels: 400 MB."""


class Sample(NamedTuple):
    """Some of the rows."""

    codes: list[np.ndarray]
    """For each column that was asked for."""
    slices: np.ndarray
    weights: np.ndarray | None


@dataclass(frozen=True)
class TableCounter:
    """Each answer has a first axis for the slices. A table that is not sliced is one slice."""

    codes: CodeTable
    columns: np.ndarray
    """Where the compared columns are among the codes."""
    by_slice: Key
    stored: Sequence[int]
    """The rows of each partition."""

    def margins(self) -> np.ndarray:
        """By code, column after column."""
        levels = self.codes.layout.levels[self.columns]
        self.check_size(int(levels.sum()))
        job = Job(self.columns, levels, self.by_slice, hashed=False)
        return self.codes.codes.fold(partial(_side_by_side, job=job), add, "Counting")

    def in_folds(self, columns: np.ndarray, cells: np.ndarray, kind: int, folds: int) -> np.ndarray:
        """Slices x columns x folds x cells. `cells` has the cell of each code."""
        self.check_size(len(columns) * folds * FOLD_CELLS)
        step = partial(
            _in_cells, self.columns[columns], self.lookups(columns, cells), self.by_slice.then(kind, folds)
        )
        counts = self.codes.codes.fold(step, add, "Counting")
        return counts.reshape(len(columns), self.by_slice.levels, folds, FOLD_CELLS).swapaxes(0, 1)

    def lookups(self, columns: np.ndarray, cells: np.ndarray) -> list[np.ndarray]:
        runs = Runs(self.codes.layout.levels[self.columns])
        return [cells[runs.span(column)] for column in columns.tolist()]

    def sample(self, columns: np.ndarray, rows: int) -> Sample:
        return self.sample_at(columns, draws(list(self.stored), rows, run=1))

    def sample_at(self, columns: np.ndarray, drawn: Sequence[Draw]) -> Sample:
        step = partial(_sampled, self.columns[columns], self.by_slice)
        first, *rest = pieces = self.codes.codes.zip(step, drawn).collect(Sample._make, "Sampling")
        if not rest:
            return first
        codes, slices, weights = zip(*pieces, strict=True)
        return Sample(
            list(map(np.concatenate, zip(*codes, strict=True))),
            np.concatenate(slices),
            None if first.weights is None else np.concatenate(weights),
        )

    def check_size(self, cells: int) -> None:
        """Of what is counted for each slice."""
        if self.by_slice.levels > 1 and cells * self.by_slice.levels > MOST_COUNTS:
            raise InputError(
                f"{self.by_slice.levels:,} slices of these columns need over {MOST_COUNTS:,} counts, the "
                "limit. Take fewer slices, or leave out the columns with the most labels with ignore=."
            )


def as_cells(
    columns: Sequence[np.ndarray], lookups: Sequence[np.ndarray], weights: np.ndarray | None
) -> Codes:
    """Each column's codes, mapped through its own lookup of bytes."""

    def look_up(place: int) -> np.ndarray:
        return lookups[place].take(columns[place], mode="clip")

    return Codes.of_bytes(for_each(look_up, range(len(columns)), 2 * len(columns[0])), weights)


def in_effective_rows(counts: np.ndarray, levels: Runs, unit: float | None) -> np.ndarray:
    """From steps of weight. Rounding the running sums gives all columns one total."""
    if unit is None:
        return counts
    through = np.rint((levels.before(counts) + counts) / unit).astype(np.int64)
    return through - np.rint(levels.before(counts) / unit).astype(np.int64)


def _side_by_side(codes: Codes, job: Job) -> np.ndarray:
    counts, slices, runs = count(codes, job).counts, job.key.levels, Runs(job.levels)
    if slices == 1:
        return counts[None]
    firsts = runs.spread(runs.starts[:-1] * slices) + runs.places
    return counts[firsts + np.arange(slices)[:, None] * runs.spread(job.levels)]


def _in_cells(columns: np.ndarray, lookups: list[np.ndarray], key: Key, codes: Codes) -> np.ndarray:
    cells = as_cells(list(map(codes.column, columns)), lookups, codes.weights)
    job = Job(np.arange(len(columns)), np.full(len(columns), FOLD_CELLS), key, hashed=False)
    return count(cells, job, key.of(codes)).counts


def _sampled(columns: np.ndarray, by_slice: Key, codes: Codes, draw: Draw) -> Sample:
    rows = slice(None) if draw.complete else draw.positions
    weights = None if codes.weights is None else codes.weights[rows]
    return Sample(
        [codes.column(column)[rows] for column in columns.tolist()], by_slice.of(codes)[rows], weights
    )
