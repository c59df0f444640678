"""How often each value of each column occurs, in one pass and in bounded memory.

A column with too many values keeps those with the least hashes (Bar-Yossef et al. 2002), and those that are
common in the sample. What is kept is counted exactly, however the rows are split.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from infosift.analyses.profile.keys import MISSING, keys_of
from infosift.kernels.threads import for_each
from infosift.pipeline.rows import UsedRows
from infosift.pipeline.weights import Scale
from infosift.table.blocks import starts_of
from infosift.table.folds import mixed
from infosift.table.rows import column_getter
from infosift.table.survey import Weighted
from infosift.table.value_counts import value_counts

EXACT_CELLS = 10_000_000
"""A table of up to so many keeps every value."""
MOST_VALUES = 4_000_000
"""For all columns of a larger one together, whose partitions take room too."""
_FEWEST_VALUES = 1_000
"""For each. So many estimate a count within about 3%."""
_PINNED = 200
_STEPS_PER_CELL = 30


@dataclass(frozen=True)
class Frequencies:
    keys: np.ndarray
    """Ascending."""
    rows: np.ndarray
    weights: np.ndarray
    """For each key. Without sampling weights these are the same."""
    pinned: np.ndarray
    """The keys that are always kept: the sample's commonest, and the missing one."""
    most: int
    """How many others are."""
    fingerprint: int
    """Equal for columns that are equal in every row."""
    thinned: bool = False

    def __add__(self, other: Frequencies) -> Frequencies:
        both = np.append(self.keys, other.keys)
        keys, rows = value_counts(both, np.append(self.rows, other.rows))
        weights = rows
        if self.weights is not self.rows:
            weights = value_counts(both, np.append(self.weights, other.weights))[1]
        fingerprint = (self.fingerprint + other.fingerprint) % 2**64
        thinned = self.thinned or other.thinned
        return Frequencies(keys, rows, weights, self.pinned, self.most, fingerprint, thinned).bounded()

    def bounded(self) -> Frequencies:
        if len(self.keys) <= self.most or np.count_nonzero(others := ~self.are_pinned()) <= self.most:
            return self
        hashes = mixed(self.keys.view(np.uint64))
        kept = ~others | (hashes < np.partition(hashes[others], self.most)[self.most])
        rows = self.rows[kept]
        weights = rows if self.weights is self.rows else self.weights[kept]
        return replace(self, keys=self.keys[kept], rows=rows, weights=weights, thinned=True)

    def are_pinned(self) -> np.ndarray:
        found = np.zeros(len(self.keys), bool)
        places = self.keys.searchsorted(self.pinned).clip(max=len(self.keys) - 1)
        found[places[self.keys[places] == self.pinned]] = True
        return found

    def distinct(self, rows: int) -> int:
        """Missing apart."""
        return round(self._summed(self.keys != MISSING, self.rows, rows))

    def entropy(self, total: int) -> float:
        """In nats, of the observed shares, with missing as one more value."""
        shares = self.weights / total
        return 0.0 - self._summed(shares * np.log(shares), self.weights, total)

    def _summed(self, terms: np.ndarray, counts: np.ndarray, total: int) -> float:
        """Over all values. Each that is not pinned stands for so many that the counts add up to the total."""
        if not self.thinned:
            return float(terms.sum())
        pinned = self.are_pinned()
        times = (total - counts[pinned].sum()) / counts[~pinned].sum()
        return float(terms[pinned].sum() + times * terms[~pinned].sum())

    def missing(self, counts: np.ndarray) -> int:
        return int(counts[0]) if self.keys[0] == MISSING else 0


def count_values(rows: UsedRows, columns: list[int], sample: np.ndarray) -> list[Frequencies]:
    kept = EXACT_CELLS if sum(rows.sizes) * len(columns) <= EXACT_CELLS else MOST_VALUES
    most = max(kept // len(columns), _FEWEST_VALUES)
    pinned = [_commonest(keys) if sum(rows.sizes) > most else keys[:0] for keys in sample]
    step = partial(_count, columns, pinned, most, rows.weighting.scale if rows.weighting else None)
    return rows.parts.zip(step, starts_of(rows.sizes)[:-1].tolist()).fold(list, _merged, "Counting")


def _commonest(sample: np.ndarray) -> np.ndarray:
    keys, counts = value_counts(sample)
    first = np.argsort(-counts, kind="stable")[:_PINNED]
    return np.union1d(keys[first[counts[first] > 1]], [MISSING])


def _count(
    columns: list[int], pinned: list[np.ndarray], most: int, scale: Scale | None, part: Weighted, start: int
) -> list[Frequencies]:
    by_row = None if scale is None else scale.of(part)
    column_at = column_getter(part.batch)
    salt = mixed(np.arange(start + 1, start + 1 + part.batch.rows, dtype=np.uint64))

    def of_column(place: int) -> Frequencies:
        cells = keys_of(column_at(columns[place]))
        keys, rows = value_counts(cells)
        weights = rows if by_row is None else value_counts(cells, by_row)[1]
        fingerprint = int(mixed(cells.view(np.uint64) ^ salt).sum())
        return Frequencies(keys, rows, weights, pinned[place], most, fingerprint).bounded()

    return for_each(of_column, range(len(columns)), _STEPS_PER_CELL * part.batch.rows)


def _merged(first: list[Frequencies], second: list[Frequencies]) -> list[Frequencies]:
    return [one + other for one, other in zip(first, second, strict=True)]
