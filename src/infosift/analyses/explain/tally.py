"""One more pass over the rows: the target within each level of some columns, or of pairs of them."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.analyses.explain.outcome import Outcome
from infosift.analyses.explain.recoding import Recoding, recoded
from infosift.kernels import segments
from infosift.kernels.threads import for_each
from infosift.pipeline.coding import Coding, is_small_file
from infosift.pipeline.weights import Scale
from infosift.table.cells import floats
from infosift.table.codes import GROUPED, SCATTERED, Codes, allocate, dense_stores
from infosift.table.counting import Job, count
from infosift.table.counts import DenseTables
from infosift.table.folds import FOLDS
from infosift.table.key import Key
from infosift.table.rows import column_of
from infosift.table.survey import Weighted

_WEIGHTED, _NUMERIC = ("rows", "squared_weights"), ("valued", "total", "squares")
_RECODED_AT_ONCE = 64


class Request(NamedTuple):
    recodings: tuple[Recoding, ...]
    """One, or the two of a pair."""
    grouped: bool
    """Whether rows that belong together matter to it."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(each.levels for each in self.recodings)


@dataclass(frozen=True)
class Tally:
    counts: np.ndarray
    """Levels x folds x lines, by weight."""
    sums: dict[str, np.ndarray]
    """Levels x folds. With weights: the rows, and the squared weights. With a numeric target: the weight
    of the rows that hold a number, and the weighted total and squares of those."""

    @property
    def filled(self) -> np.ndarray:
        return np.asarray(self.counts.any(axis=(1, 2)))

    @property
    def moments(self) -> np.ndarray:
        """Of a numeric target, as levels x (weight, total, squares)."""
        return np.array([self.sums[name].sum(axis=1) for name in _NUMERIC]).T

    def merged(self, firsts: np.ndarray) -> Tally:
        merge = partial(np.add.reduceat, indices=firsts)
        return Tally(merge(self.counts), {name: merge(each) for name, each in self.sums.items()})

    def take(self, levels: np.ndarray | slice) -> Tally:
        return Tally(self.counts[levels], {name: each[levels] for name, each in self.sums.items()})

    def __add__(self, other: Tally) -> Tally:
        sums = {name: each + other.sums[name] for name, each in self.sums.items()}
        return Tally(self.counts + other.counts, sums)


@dataclass(frozen=True)
class _Pass:
    requests: Sequence[Request]
    outcome: Outcome
    folds: dict[bool, tuple[int, int] | None]
    """For requests that are grouped, and for the others: which folds, and how many."""
    weights: Scale | None
    compile_least: bool

    def __call__(self, part: Weighted) -> list[Tally]:
        (lines,) = recoded(part.batch, [self.outcome.recoding], compile_least=self.compile_least)
        summed = self._summed(part)
        tallies = []
        for first in range(0, len(self.requests), _RECODED_AT_ONCE):
            requests = self.requests[first : first + _RECODED_AT_ONCE]
            levels = self._levels(part, requests)
            counts = self._counts(part, requests, levels, lines)
            step = partial(self._with_sums, part, summed)
            tallies += for_each(step, list(zip(requests, levels, counts, strict=True)), summed[1].size)
        return tallies

    def _levels(self, part: Weighted, requests: Sequence[Request]) -> list[np.ndarray]:
        recodings = [each for request in requests for each in request.recodings]
        found = iter(recoded(part.batch, recodings, compile_least=self.compile_least))
        levels = []
        for request in requests:
            own = next(found).astype(np.uint8, copy=False)
            for size in request.shape[1:]:
                own = own * np.uint8(size) + next(found).astype(np.uint8, copy=False)
            levels.append(own)
        return levels

    def _counts(
        self, part: Weighted, requests: Sequence[Request], levels: list[np.ndarray], lines: np.ndarray
    ) -> list[np.ndarray]:
        sizes = np.array([*(math.prod(request.shape) for request in requests), self.outcome.lines])
        stores = dense_stores(sizes, 0 if self.compile_least else part.batch.rows * len(sizes))
        slots, dense = allocate(stores, part.batch.rows)
        for store, slot, own in zip(stores, slots, [*levels, lines], strict=True):
            dense[store][slot] = own
        codes, found = Codes(part.batch.rows, part.weights, stores, slots, dense, None, part.folds), {}
        for grouped, folds in self.folds.items():
            columns = np.flatnonzero([request.grouped == grouped for request in requests])
            if len(columns):
                key = (Key().then(*folds) if folds else Key()).then(len(requests), self.outcome.lines)
                tables = count(codes, Job(columns, sizes[columns], key, hashed=False))
                assert isinstance(tables, DenseTables)
                for index, column in enumerate(columns.tolist()):
                    found[column] = tables.table(index).T.reshape(sizes[column], -1, self.outcome.lines)
        return [found[column] for column in range(len(requests))]

    def _summed(self, part: Weighted) -> tuple[tuple[str, ...], np.ndarray]:
        """The names of what is to be summed, and rows x those."""
        names = _WEIGHTED * (self.weights is not None) + _NUMERIC * (not self.outcome.classes)
        values = np.empty((part.batch.rows, len(names)))
        weights = 1.0 if part.weights is None else part.weights.astype(float)
        if self.weights is not None:
            of_one = self.weights.relative(part.batch)
            values[:, 0], values[:, 1] = weights / of_one, weights * of_one
        if not self.outcome.classes:
            numbers = floats(column_of(part.batch, self.outcome.recoding.column))  # type: ignore[arg-type]
            valued = np.isfinite(numbers)
            numbers = np.where(
                valued, numbers / self.outcome.spread - self.outcome.centre / self.outcome.spread, 0
            )
            values[:, -3], values[:, -2] = weights * valued, weights * numbers
            values[:, -1] = values[:, -2] * numbers
        return names, values

    def _with_sums(
        self,
        part: Weighted,
        summed: tuple[tuple[str, ...], np.ndarray],
        found: tuple[Request, np.ndarray, np.ndarray],
    ) -> Tally:
        (names, values), (request, levels, counts) = summed, found
        sums, folds = np.zeros((*counts.shape[:2], len(names))), self.folds[request.grouped]
        if names:
            own = (
                part.folds[folds[0]] if folds and part.folds is not None else np.zeros(len(levels), np.uint8)
            )
            segments.sum_by_level(levels, own, values, sums)
        return Tally(counts, {name: sums[..., place] for place, name in enumerate(names)})


def needs_rows(coding: Coding, outcome: Outcome, grouped: bool) -> bool:
    """Whether the counts of codes against the target leave something to be tallied."""
    return grouped or coding.rows.weighting is not None or not outcome.classes


def tallied(coding: Coding, outcome: Outcome, requests: Sequence[Request]) -> list[Tally]:
    if not requests:
        return []
    dependence, weighting = coding.codes.dependence, coding.rows.weighting
    folds = {
        True: (GROUPED, dependence.folds.count) if dependence else None,
        False: (SCATTERED, FOLDS) if weighting else None,
    }
    step = _Pass(requests, outcome, folds, weighting.scale if weighting else None, is_small_file(coding.rows))
    return coding.parts.fold(step, _added, "Counting segments")


def _added(first: list[Tally], second: list[Tally]) -> list[Tally]:
    return list(map(operator.add, first, second))
