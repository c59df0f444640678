"""Labels, and the parts of dates, put in an order in which groups of them are runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from infosift.analyses.explain.divisions import NO_VALUE, Division, Extent
from infosift.analyses.explain.recoding import Coder, Recoding
from infosift.estimators.segments import Choices, like_with_like
from infosift.results.explanation import PRESENT, either_of
from infosift.table.calendar import DatePart
from infosift.table.merging import groups_of

_MOST_LEVELS = 128
_SHORT_LIST = 4
_FEW_LABELS = 20
_FEWEST_ROWS, _ENOUGH_ROWS = 5, 20
_POOLED = "any rarer label"


@dataclass(frozen=True)
class Groups(Division):
    names: Sequence[str]
    """Of the codes before the one for missing."""
    rows: np.ndarray
    """In each code."""
    places: np.ndarray | None = None
    """Of each name, in the order that the source states."""

    @property
    def in_order(self) -> bool:
        return self.places is not None

    def extents(self, firsts: Sequence[int], occupied: np.ndarray) -> list[Extent]:
        lookup = self.recoding.lookup
        assert lookup is not None
        ends = pairwise([*firsts, self.recoding.levels])
        return [self._extent(np.flatnonzero((lookup >= a) & (lookup < b) & (self.rows > 0))) for a, b in ends]

    def _extent(self, codes: np.ndarray) -> Extent:
        named = codes[codes < len(self.names)].tolist()
        if not named:
            return Extent(_POOLED, values=()) if (codes > len(self.names)).any() else NO_VALUE
        if isinstance(self.recoding.coder, DatePart):
            return Extent(
                either_of(_runs(named, self.names)), values=tuple(self.names[code] for code in named)
            )
        is_all = len(named) == np.count_nonzero(self.rows) - (self.rows[len(self.names)] > 0) > 1
        is_long = len(named) > _SHORT_LIST  # and may be shown without its end
        if self.places is None:
            named.sort(key=lambda code: (-self.rows[code] * is_long, self.names[code]))
        else:
            named.sort(key=self.places.__getitem__)
        values = tuple(self.names[code] for code in named)
        return Extent(PRESENT if is_all else either_of(values), values=values)


def grouped(column: int, coder: Coder, names: Sequence[str], table: np.ndarray) -> Groups:
    """From the table of the column's codes. Missing, and any pool of rare labels, stay apart."""
    rows = table.sum(axis=(1, 2))
    units = _units(table[: len(names)], names)
    by_unit = np.zeros((units.max() + 1, *table.shape[1:]))
    np.add.at(by_unit, units, table[: len(names)])
    order = like_with_like(by_unit)
    places = np.arange(len(order))
    if len(order) > _MOST_LEVELS:
        places = groups_of(
            np.ceil(by_unit[order].sum(axis=(1, 2))).astype(np.int64), len(order), _MOST_LEVELS // 2
        )
    ordered, apart = int(places[-1]) + 1, len(table) - len(names)
    lookup = np.append(places[np.argsort(order)][units], ordered + np.arange(apart))
    choices = Choices(np.zeros(ordered), members=np.bincount(places))
    return Groups(Recoding(column, coder, lookup, ordered + apart), choices, slice(0, ordered), names, rows)


def graded(
    column: int, coder: Coder, names: Sequence[str], table: np.ndarray, order: Sequence[str]
) -> Groups:
    """Labels that have an order of their own, so that only neighbours in it may share a group."""
    rows, stated = table.sum(axis=(1, 2)), {name: place for place, name in enumerate(order)}
    places = np.array([stated[name] for name in names])
    used = np.sort(places[rows[: len(names)] > 0])
    ordered, apart = len(used), len(table) - len(names)
    lookup = np.append(used.searchsorted(places).clip(max=ordered - 1), ordered + np.arange(apart))
    recoding = Recoding(column, coder, lookup, ordered + apart)
    return Groups(recoding, Choices(np.zeros(ordered)), slice(0, ordered), names, rows, places)


def _units(table: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """A number for each label that stands alone, and one for all the rare. Row order has no say."""
    rows = table.sum(axis=(1, 2))
    alone = rows >= _reliable_rows(table) if np.count_nonzero(rows) > _FEW_LABELS else rows > 0
    codes = sorted(np.flatnonzero(alone).tolist(), key=names.__getitem__)
    units = np.full(len(rows), len(codes) if rows[~alone].any() else 0)
    units[codes] = np.arange(len(codes))
    return units


def _reliable_rows(table: np.ndarray) -> float:
    """With so many rows, a label's rate is about as much truth as luck. Rarer ones stay together:
    sorted by their own rates, they would only mirror the target."""
    counts = table.reshape(len(table), -1)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = max((len(counts) - 1) * (counts.shape[1] - 1), 1)
    truth_over_luck = ((counts - expected) ** 2 / expected).sum() / freedom - 1
    rows = counts.sum() / len(counts) / truth_over_luck if truth_over_luck > 0 else np.inf
    return float(np.clip(rows, _FEWEST_ROWS, _ENOUGH_ROWS))


def _runs(codes: list[int], names: Sequence[str]) -> list[str]:
    """
    >>> _runs([0, 1, 2, 4, 5], "MTWtFSs")
    ['M to W', 'F', 'S']
    """
    worded = []
    for _, run in groupby(enumerate(codes), lambda each: each[1] - each[0]):
        own = [names[code] for _, code in run]
        worded += [f"{own[0]} to {own[-1]}"] if len(own) > 2 else own
    return worded
