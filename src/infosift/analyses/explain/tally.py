"""One more pass over the rows: the target within each level of some columns, or of pairs of them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.analyses.explain.outcome import Outcome
from infosift.analyses.explain.recoding import Recoding, recoded
from infosift.kernels import segments
from infosift.kernels.threads import for_each
from infosift.kernels.views import read_only
from infosift.pipeline.coding import Coding, is_small_file
from infosift.pipeline.weights import Scale
from infosift.table.cells import floats
from infosift.table.codes import GROUPED, SCATTERED, Codes
from infosift.table.counting import Job, count
from infosift.table.counts import DenseTables
from infosift.table.folds import FOLDS
from infosift.table.key import Key
from infosift.table.rows import column_of
from infosift.table.survey import Weighted

_MOST_CELLS = 1 << 24
_MOST_LEVELS, _MOMENTS = 256, 3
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
    target: np.ndarray | None = None
    """Levels x folds x moments of a numeric target: the numbers' weight, total and squares."""
    weights: np.ndarray | None = None
    """The same of sampling weights: the rows, their weights and the squares of those."""

    @property
    def filled(self) -> np.ndarray:
        return np.asarray(self.counts.any(axis=(1, 2)))

    def merged(self, firsts: np.ndarray) -> Tally:
        return self._each(lambda own: np.add.reduceat(own, firsts))

    def take(self, levels: np.ndarray | slice) -> Tally:
        return self._each(lambda own: own[levels])

    def __add__(self, other: Tally) -> Tally:
        return self._each(operator.add, other)

    def _each(self, step: Callable[..., np.ndarray], *others: Tally) -> Tally:
        fields = zip(*(vars(each).values() for each in (self, *others)), strict=True)
        return Tally(*(None if own[0] is None else step(*own) for own in fields))  # type: ignore[arg-type]


class _Summand(NamedTuple):
    weights: np.ndarray | None
    numbers: np.ndarray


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
        summands = self._summands(part)
        tallies = []
        for first in range(0, len(self.requests), _RECODED_AT_ONCE):
            requests = self.requests[first : first + _RECODED_AT_ONCE]
            levels = self._levels(part, requests)
            counts = self._counts(part, requests, levels, lines)
            step = partial(self._with_sums, part, summands)
            tallies += for_each(
                step, list(zip(requests, levels, counts, strict=True)), 2 * len(lines) * len(summands)
            )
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
        codes = Codes.of_bytes([*levels, lines], part.weights, compile_least=self.compile_least)
        codes, found = replace(codes, folds=part.folds), {}
        for grouped, folds in self.folds.items():
            columns = np.flatnonzero([request.grouped == grouped for request in requests])
            if len(columns):
                key = (Key().then(*folds) if folds else Key()).then(len(requests), self.outcome.lines)
                tables = count(codes, Job(columns, sizes[columns], key, hashed=False))
                assert isinstance(tables, DenseTables)
                for index, column in enumerate(columns.tolist()):
                    found[column] = tables.table(index).T.reshape(sizes[column], -1, self.outcome.lines)
        return [found[column] for column in range(len(requests))]

    def _summands(self, part: Weighted) -> dict[str, _Summand]:
        """For each of a tally's fields that is needed."""
        summands = {}
        if not self.outcome.classes:
            numbers = floats(column_of(part.batch, self.outcome.recoding.column))  # type: ignore[arg-type]
            numbers /= self.outcome.spread
            numbers -= self.outcome.centre / self.outcome.spread
            summands["target"] = _Summand(part.weights, numbers)
        if self.weights is not None and part.weights is not None:
            of_one = self.weights.relative(part.batch)
            summands["weights"] = _Summand(part.weights // of_one, of_one.astype(float))
        return summands

    def _with_sums(
        self, part: Weighted, summands: dict[str, _Summand], found: tuple[Request, np.ndarray, np.ndarray]
    ) -> Tally:
        request, levels, counts = found
        kind, sums = self.folds[request.grouped], {}
        folds = part.folds[kind[0]] if kind and part.folds is not None else np.empty(0, np.uint8)
        for field, (weights, numbers) in summands.items():
            sums[field] = np.zeros((*counts.shape[:2], _MOMENTS))
            weights = np.empty(0, np.int64) if weights is None else weights
            segments.sum_by_level(*map(read_only, (levels, folds, weights, numbers)), sums[field])
        return Tally(counts, **sums)


def needs_rows(coding: Coding, outcome: Outcome, grouped: bool) -> bool:
    """Whether the counts of codes against the target leave something to be tallied."""
    return grouped or coding.rows.weighting is not None or not outcome.classes


def tallied(coding: Coding, outcome: Outcome, requests: Sequence[Request]) -> Iterator[Tally]:
    """In as few passes as memory allows."""
    dependence, weighting = coding.codes.dependence, coding.rows.weighting
    folds = {
        True: (GROUPED, dependence.folds.count) if dependence else None,
        False: (SCATTERED, FOLDS) if weighting else None,
    }
    most_folds = max((each[1] for each in folds.values() if each), default=1)
    at_once = max(_MOST_CELLS // (_MOST_LEVELS * most_folds * (outcome.lines + 2 * _MOMENTS)), 1)
    for first in range(0, len(requests), at_once):
        own = requests[first : first + at_once]
        step = _Pass(own, outcome, folds, weighting.scale if weighting else None, is_small_file(coding.rows))
        yield from coding.parts.fold(step, _added, "Counting segments")


def _added(first: list[Tally], second: list[Tally]) -> list[Tally]:
    return list(map(operator.add, first, second))
