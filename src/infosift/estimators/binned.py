"""Mutual information from count tables: the plug-in gain, its chance level, and a p-value."""

from __future__ import annotations

import threading
from typing import NamedTuple

import numpy as np

from infosift.kernels import chance, partition, scoring
from infosift.kernels.threads import in_slices
from infosift.table.blocks import starts_of
from infosift.table.counting import PASS_CELLS
from infosift.table.counts import DenseTables, HashedTable, Tables
from infosift.table.merging import groups_of

_STRONG = 0.03
"""Nats. Below this a uniform grid loses too little for an adaptive partition to be worth its time."""
_CLEAR = 0.001
"""The p-value below which a table is partitioned. On noise that would only add luck."""
_MOST_PARTITIONED = 1 << 17
"""Cells. Each may take two boxes."""


class Information(NamedTuple):
    """One entry for each table, in nats."""

    gain: np.ndarray
    chance: np.ndarray
    p_value: np.ndarray
    levels: np.ndarray
    """Those that the column was scored at, if there are no strata."""
    entropy: np.ndarray
    """Of the whole table."""
    variance: np.ndarray
    """Of the score from sample to sample, in nats squared."""
    unresolved: np.ndarray
    """How much more there may be than the score can show, within its bins or among levels with few rows."""

    @property
    def score(self) -> np.ndarray:
        return np.maximum(self.gain - self.chance, 0)

    @staticmethod
    def unknown(tables: int) -> Information:
        return Information(*np.full((len(Information._fields), tables), np.nan))

    def put(self, places: np.ndarray, found: Information) -> None:
        for field, values in zip(self, found, strict=True):
            field[places] = values

    def take(self, places: np.ndarray) -> Information:
        return Information(*(field[places] for field in self))


class Scorer(threading.local):
    """Scores the tables of one analysis. Each thread remembers the chance levels that it has worked out.

    Without `shuffle` there is no chance level, and without `test` no p-value or variance to rely on.
    """

    def __init__(self, rows: int, *, shuffle: bool = True, test: bool = True) -> None:
        self._rows, self._finest = rows, scoring.finest_grid(rows)
        self._work = chance.workspace(shuffle=shuffle, variance=shuffle and test)

    def conditional(self, tables: Tables, lines: int) -> Information:
        """I(X;Y|S) at the tables' own resolution, where the key is S and then Y, which has `lines` levels."""
        if isinstance(tables, DenseTables):
            key = scoring.Lines(tables.key_levels // lines, lines, 0)
            return self._dense(tables, np.zeros(len(tables.levels), np.int64), key, every_tail=False)
        size, out = int(tables.levels[0]), np.empty(1, scoring.SCORE)
        scratch = np.zeros((3, max(lines, size)), np.int64)
        scoring.score_hashed(tables.cells, tables.counts, size, lines, self._rows, scratch, self._work, out)
        return _information(out)

    def relevance(self, tables: Tables, mergeable: np.ndarray, key_mergeable: int) -> Information:
        """I(X;Y) for tables keyed by the target, each at the resolution that its rows support best."""
        if isinstance(tables, HashedTable):
            if not (mergeable[0] or key_mergeable):
                return self.conditional(tables, tables.key_levels)
            tables, mergeable, key_mergeable = _merged_to_fit(tables, int(mergeable[0]), key_mergeable)
        found = self.on_grids(tables, mergeable, key_mergeable)
        if len(clear := _worth_a_partition(tables, mergeable, key_mergeable, found)):
            _adopt(found, clear, _partitions(tables, clear, mergeable, key_mergeable))
        return found

    def on_grids(self, tables: Tables, mergeable: np.ndarray, key_mergeable: int) -> Information:
        """At the best of the uniform grids that halving the mergeable levels gives."""
        assert isinstance(tables, DenseTables)
        key = scoring.Lines(1, tables.key_levels, key_mergeable)
        return self._dense(tables, mergeable, key, every_tail=True)

    def _dense(
        self, tables: DenseTables, mergeable: np.ndarray, key: scoring.Lines, *, every_tail: bool
    ) -> Information:
        starts, widest, out = tables.starts, int(tables.levels.max()), np.empty(len(mergeable), scoring.SCORE)

        def of_tables(a: int, b: int) -> None:
            own = tables.counts, starts[a:], tables.levels[a:b], mergeable[a:]
            scratch = np.empty((4, max(widest, key.levels)), np.int64)
            grids = np.empty((2, widest * key.levels), np.int64)
            scoring.score_dense(
                *own, key, self._rows, self._finest, every_tail, scratch, grids, self._work, out[a:]
            )

        in_slices(of_tables, len(out), 10 * len(tables.counts) + 200 * key.strata * len(out))
        return _information(out)


def _information(scores: np.ndarray) -> Information:
    return Information(*scores.view(float).reshape(len(scores), -1).T)


def is_strong(on_a_grid: Information) -> np.ndarray:
    """Where two numbers call for an adaptive partition."""
    return (on_a_grid.score >= _STRONG) & (on_a_grid.p_value < _CLEAR)


def _worth_a_partition(
    tables: DenseTables, mergeable: np.ndarray, key_mergeable: int, on_a_grid: Information
) -> np.ndarray:
    """Against labels any clear relation is, since all that a rare class holds may be little."""
    numbers = (mergeable > 0).astype(int) + (key_mergeable > 0)
    clear = np.where(numbers == 2, is_strong(on_a_grid), on_a_grid.p_value < _CLEAR)
    return np.flatnonzero(clear & (numbers > 0) & (tables.levels <= _MOST_PARTITIONED // tables.key_levels))


def _partitions(
    tables: DenseTables, indexes: np.ndarray, mergeable: np.ndarray, key_mergeable: int
) -> np.ndarray:
    chosen = tables.starts[indexes], tables.levels[indexes], mergeable[indexes]
    lines, widest, fits = tables.key_levels, int(chosen[1].max()), np.empty(len(indexes), partition.FIT)

    def of_tables(start: int, stop: int) -> None:
        below = np.empty((lines + 1, widest + 1), np.int64)
        scratch = below, np.empty(lines + 1, np.int64), np.empty(2 * below.size, partition.BOX)
        own = (each[start:stop] for each in chosen)
        partition.fit_partitions(tables.counts, *own, lines, key_mergeable, *scratch, fits[start:])

    in_slices(of_tables, len(indexes), 20 * lines * widest * len(indexes))
    return fits


def _adopt(found: Information, indexes: np.ndarray, fits: np.ndarray) -> None:
    """Take a partition's figures wherever it finds more than the best grid."""
    better = settled(fits["gain"] - fits["chance"]) > settled(found.score[indexes])
    found.unresolved[indexes] = np.maximum(found.unresolved[indexes], fits["unresolved"])
    for name in partition.FIT.names or ():
        getattr(found, name)[indexes[better]] = fits[name][better]


def bins_beside(labels: int, rows: int) -> int:
    """Against very many labels, only coarse bins can be supported, and those fit a dense table."""
    return max(2, min(PASS_CELLS, 4 * rows) // labels)


def _merged_to_fit(
    table: HashedTable, mergeable: int, key_mergeable: int
) -> tuple[DenseTables, np.ndarray, int]:
    labels = table.key_levels if mergeable else int(table.levels[0])
    if mergeable and key_mergeable:
        labels = 1
    bins = bins_beside(labels, int(table.counts.sum()))
    code_groups, key_groups = (
        groups_of(table.margins(), mergeable, bins),
        groups_of(table.key_margin(), key_mergeable, bins),
    )

    def merged(groups: np.ndarray, ordered: int) -> int:
        return int(groups[ordered - 1]) + 1 if ordered else 0

    dense = table.densified(key_groups, code_groups)
    return dense, np.array([merged(code_groups, mergeable)]), merged(key_groups, key_mergeable)


def entropies(margins: np.ndarray, levels: np.ndarray, rows: int) -> np.ndarray:
    """The plug-in entropy of each of several margins that lie end to end."""
    shares = margins / rows
    terms = shares * np.log(shares, out=np.zeros_like(shares), where=margins > 0)
    return 0.0 - np.add.reduceat(terms, starts_of(levels)[:-1])


def holm(p_values: np.ndarray, unlisted: int = 0) -> np.ndarray:
    """Holm's (1979) adjustment, which bounds the probability of any false alarm.

    `unlisted` more tests count too, as if their p-values were 1.
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * (np.arange(len(order), 0, -1) + unlisted))
    return np.minimum(adjusted, 1)


def settled(scores: np.ndarray) -> np.ndarray:
    """Without the last digits, which depend on the order of summation and must not break a tie."""
    return np.round(scores, 12)


def best_first(scores: np.ndarray) -> np.ndarray:
    """The lowest index wins a tie."""
    return np.argsort(-settled(scores), kind="stable")
