"""Divergences between two samples, from their counts x and y over the same levels.

Every function takes many columns at once, with their levels end to end, and answers for each in nats.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import digamma, rel_entr

from infosift.estimators import binned
from infosift.kernels.threads import in_slices
from infosift.lazy import lazy
from infosift.table.blocks import ranges, starts_of
from infosift.table.counts import DenseTables, sum_by
from infosift.table.merging import merge_bins

Term: TypeAlias = Callable[[np.ndarray, np.ndarray, int, int], np.ndarray]
"""One level's part of a statistic, from its counts x of n and y of m."""

_WIDE = 16.0
"""From this variance, a shuffled count is as good as normal. Below it, it stays within _REACH of its mean."""
_REACH = 32
_THIN = 32


@dataclass(frozen=True)
class Counts:
    x: np.ndarray
    y: np.ndarray
    levels: np.ndarray
    """How many levels each column has. Each column's x add up to the same n, and its y to the same m."""
    mergeable: np.ndarray
    """How many of each column's first levels are bins in order, if any."""

    @staticmethod
    def of_labels(x: np.ndarray, y: np.ndarray) -> Counts:
        """One column, whose levels are in no order."""
        return Counts(x, y, np.array([len(x)]), np.zeros(1, np.int64))

    @lazy
    def starts(self) -> np.ndarray:
        return starts_of(self.levels)

    @lazy
    def rows(self) -> tuple[int, int]:
        return int(self.x[: self.levels[0]].sum()), int(self.y[: self.levels[0]].sum())

    @lazy
    def _pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The x and y to evaluate a term at, and each level's place among them. Thin levels repeat."""
        x, y, levels = self.x, self.y, np.arange(len(self.x))
        keys = np.where(np.maximum(x, y) < _THIN, x * _THIN + y, _THIN**2 + levels)
        examples = np.full(_THIN**2 + len(x), -1)
        examples[keys] = levels
        used = examples >= 0
        return x[examples[used]], y[examples[used]], (used.cumsum() - 1)[keys]

    @lazy
    def _shuffles(self) -> tuple[_Deals, np.ndarray]:
        """For the distinct sizes of the levels, both samples together, and each level's place among them."""
        x, y, places = self._pairs
        sizes = np.unique(x + y)
        return _deals(sizes, *self.rows), sizes.searchsorted(x + y)[places]

    def by_column(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts[:-1], dtype=np.result_type(values, np.int64))

    def total(self, term: Term) -> np.ndarray:
        x, y, places = self._pairs
        return self.by_column(term(x, y, *self.rows)[places])

    def chance(self, term: Term) -> np.ndarray:
        """The mean total over all ways to deal the same rows into two samples of these sizes."""
        (owners, x, y, weights), places = self._shuffles
        return self.by_column(np.bincount(owners, weights * term(x, y, *self.rows))[places])

    def only(self, columns: np.ndarray) -> Counts:
        own = ranges(self.starts[columns], self.levels[columns])
        return Counts(self.x[own], self.y[own], self.levels[columns], self.mergeable[columns])

    def merged(self, bins: np.ndarray) -> Counts:
        """With each column's bins merged into about this many."""
        groups, levels = merge_bins(self.x + self.y, self.levels, self.mergeable, bins)
        starts = starts_of(levels)
        groups += np.repeat(starts[:-1], self.levels)
        x, y = (sum_by(groups, side, starts[-1]) for side in (self.x, self.y))
        return Counts(x, y, levels, self.mergeable - (self.levels - levels))


class KL(NamedTuple):
    value: np.ndarray
    unseen: np.ndarray
    """The share of x in levels that y lacks."""


class Divergences(NamedTuple):
    js: np.ndarray
    kl: np.ndarray
    unseen: np.ndarray


class _Deals(NamedTuple):
    """The ways to deal levels of some sizes between the samples, end to end, and their probabilities."""

    owners: np.ndarray
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray


def plugin_kl(counts: Counts) -> np.ndarray:
    """The sum of p log(p / q) over the observed shares, which is infinite if x has a level that y lacks."""
    return np.maximum(counts.total(lambda x, y, n, m: rel_entr(x / n, y / m)), 0)


def plugin_js(counts: Counts) -> np.ndarray:
    return counts.total(js_term).clip(0, math.log(2))


def kl(counts: Counts) -> KL:
    """KL(X || Y), corrected for bias and always finite. It reads low where y has next to no rows.

    Thin levels cost most, so two lower bounds on the true value are tried as well: the divergence of
    coarser bins, and -2 ln(1 - JS), which holds because JS is at most the squared Hellinger distance.

    >>> kl(Counts.of_labels(np.array([500, 500]), np.array([900, 100]))).value.round(2)
    array([0.51])
    """
    _, value, unseen = divergences(counts)
    return KL(value, unseen)


def divergences(counts: Counts) -> Divergences:
    """`js` and `kl`, which share some of their work."""

    def of_columns(start: int, stop: int) -> Divergences:
        own, columns = slice(counts.starts[start], counts.starts[stop]), slice(start, stop)
        return _divergences(
            Counts(counts.x[own], counts.y[own], counts.levels[columns], counts.mergeable[columns])
        )

    parts = in_slices(of_columns, len(counts.levels), 10 * len(counts.x))
    return Divergences(*map(np.concatenate, zip(*parts, strict=True)))


def _divergences(counts: Counts) -> Divergences:
    ladder, rungs, columns = _with_coarser(counts)
    values, unseen = np.full((2, rungs[-1] + 1, len(counts.levels)), -np.inf)
    values[rungs, columns], unseen[rungs, columns] = _digamma_kl(ladder), ladder.total(_unseen_term)
    symmetric = js(counts)
    best = np.maximum(binned.settled(values.max(axis=0)), -2 * np.log1p(-symmetric)) + 0.0
    return Divergences(symmetric, best, unseen[values.argmax(axis=0), np.arange(len(best))])


def js(counts: Counts) -> np.ndarray:
    """The plug-in divergence less its chance level, stretched so that disjoint samples give ln 2.

    The stretch stops at twofold, since where nearly all is chance it would only magnify noise.
    """
    chance = counts.chance(js_term)
    excess = (counts.total(js_term) - chance) / np.maximum(1 - chance / math.log(2), 0.5)
    return binned.settled(excess).clip(0, math.log(2))


def tested(counts: Counts) -> tuple[binned.Information, Counts]:
    """The test of "both samples have one source", and the counts at the resolution that the rows support.

    The sample that a row is in is a target like any other, so this is the test of `rank`.
    """
    starts, levels, mergeable = counts.starts, counts.levels, counts.mergeable
    cells, of_x = np.empty(2 * starts[-1], np.int64), ranges(2 * starts[:-1], levels)
    cells[of_x], cells[of_x + np.repeat(levels, levels)] = counts.x, counts.y
    tables = DenseTables(np.arange(len(levels)), levels, 2, cells)
    found = binned.Scorer(sum(counts.rows)).on_grids(tables, mergeable, 0)

    filled = starts_of(counts.x + counts.y > 0)
    unordered = filled[starts[1:]] - filled[starts[:-1] + mergeable]
    return found, counts.merged(np.maximum(found.levels.astype(np.int64) - unordered, 2))


def js_term(x: np.ndarray, y: np.ndarray, n: int, m: int) -> np.ndarray:
    p, q = x / n, y / m
    return (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)) / 2


def _with_coarser(counts: Counts) -> tuple[Counts, np.ndarray, np.ndarray]:
    """Every column again for each halving of its bins. With each, the halvings and the column that it is."""
    rungs, columns, bins = [counts], [np.arange(len(counts.levels))], counts.mergeable
    while len(fine := np.flatnonzero(bins >= 4)):
        bins = bins[fine] // 2
        rungs.append(rungs[-1].only(fine).merged(bins))
        columns.append(columns[-1][fine])
    if len(rungs) > 1:
        counts = Counts(
            *map(np.concatenate, zip(*((r.x, r.y, r.levels, r.mergeable) for r in rungs), strict=True))
        )
    return counts, np.repeat(np.arange(len(rungs)), list(map(len, columns))), np.concatenate(columns)


def _digamma_kl(counts: Counts) -> np.ndarray:
    """The sum of (x / n) [psi(m + 1) - psi(y + 1) - psi(n) + psi(x)], less its chance level.

    The digammas estimate the series of log p and log q without bias, as far as n - 1 and m terms. If n < m
    the series for p stops first, and the sum reads high in proportion to the levels that x shows only once.
    """
    chance = counts.chance(_kl_term)
    lonely = (counts.total(_is_single) + 1) / (counts.chance(_is_single) + 1)
    return counts.total(_kl_term) - chance * np.where(chance > 0, lonely, 1)


def _kl_term(x: np.ndarray, y: np.ndarray, n: int, m: int) -> np.ndarray:
    return x / n * (digamma(m + 1) - digamma(y + 1) - digamma(n) + digamma(np.maximum(x, 1)))


def _unseen_term(x: np.ndarray, y: np.ndarray, n: int, m: int) -> np.ndarray:
    return x * (y == 0) / n


def _is_single(x: np.ndarray, y: np.ndarray, n: int, m: int) -> np.ndarray:
    return x == 1


def _deals(sizes: np.ndarray, n: int, m: int) -> _Deals:
    """x is hypergeometric, and y is the rest. Where x is wide, two points match its mean and variance."""
    sizes, rows = sizes[:, None].astype(float), n + m
    mean = sizes * (n / rows)
    variance = mean * (m / rows) * (rows - sizes) / (rows - 1)
    wide, narrow = np.flatnonzero(variance >= _WIDE), np.flatnonzero(variance < _WIDE)
    two_points = mean[wide] + np.sqrt(variance[wide]) * [-1, 1]

    size = sizes[narrow]
    least, most = np.maximum(np.maximum(size - m, 0), np.floor(mean[narrow]) - _REACH), np.minimum(size, n)
    x = np.minimum(least + np.arange(min(2 * _REACH, int((most - least).max(initial=0))) + 1), most)
    weights = np.ones(x.shape)
    weights[:, 1:] = ((size - x) * (n - x) / ((x + 1) * (m - size + x + 1)))[:, :-1].cumprod(axis=1)
    weights /= weights.sum(axis=1, keepdims=True)
    possible = weights > 0

    owners = np.append(wide.repeat(2), narrow.repeat(possible.sum(axis=1)))
    x, weights = np.append(two_points, x[possible]), np.append(np.full(2 * len(wide), 0.5), weights[possible])
    return _Deals(owners, x, sizes[owners, 0] - x, weights)
