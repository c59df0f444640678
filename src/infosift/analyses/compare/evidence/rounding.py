"""Numbers that one table holds with fewer decimals: compared at that precision, if enough is left."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from infosift.estimators.divergence import js_term
from infosift.phrases import counted

SIDES = ("the reference", "the current table")
_DECIMALS = np.arange(-6, 10)
"""Those that are tried: from millions to billionths."""
_OFF_THE_GRID = 1 / 3
"""Where fewer of the finer side's rows have further digits, those are simply new values."""
_LONG_SCALE = 20
"""With this many round values, it is enough that most of the distinct ones have further digits."""
_MOST_HEAPED = 0.45
"""Of the rows, the most that mild rounding adds to one value. Rounding a probability to 0 or 1 adds half."""
_EXPLAINS = 0.75
"""Rounding must leave less than this of the divergence."""


class Binned(NamedTuple):
    """One column's shared bins. The rest has a line for the reference, and one for the current table."""

    edges: np.ndarray
    above: np.ndarray
    """The bin starts just above its edge."""
    counts: np.ndarray
    single: np.ndarray
    """All of that table's rows in the bin lie at its edge."""
    decimals: np.ndarray


class Rounding(NamedTuple):
    side: int
    """The table with fewer decimals: 0 for the reference."""
    decimals: int
    counts: np.ndarray
    """The other table's, had it been rounded too."""
    is_mild: bool
    """Otherwise it wiped out much of the column, which is a change."""

    def __str__(self) -> str:
        if self.decimals > 0:
            grid = counted(self.decimals, "decimal")
        else:
            grid = f"multiples of {10**-self.decimals:,}" if self.decimals else "whole numbers"
        fate = "so both are compared at that precision" if self.is_mild else "which loses too much to ignore"
        return f"rounded to {grid} in {SIDES[self.side]}, {fate}"


def rounding_of(column: Binned) -> Rounding | None:
    """Spreadsheets round a half up, and numpy to the even digit. The rule that explains more is taken."""
    side = int(column.decimals.argmin())
    decimals, coarse, fine = int(column.decimals[side]), column.counts[side], column.counts[1 - side]
    if np.count_nonzero(coarse) < 2 or not fine.any() or not _would_merge(column, 1 - side, decimals):
        return None

    def divergence(counts: np.ndarray) -> float:
        return js_term(coarse, counts, coarse.sum(), fine.sum()).sum()

    rounded = min((_as_if_rounded(column, 1 - side, half_up) for half_up in (False, True)), key=divergence)
    if divergence(rounded) >= _EXPLAINS * divergence(fine):
        return None
    is_mild = rounded.max() - fine.max() <= _MOST_HEAPED * (fine.sum() - fine.max())
    return Rounding(side, decimals, rounded, bool(is_mild))


def decimals_of(lines: np.ndarray) -> np.ndarray:
    """The fewest that each line of values needs. A few values settle most, and the rest only confirm it."""
    found = _DECIMALS[0] + _has_more(lines[:, :4, None], _DECIMALS).any(axis=1).sum(axis=1)
    doubtful = np.arange(len(found))
    while len(doubtful := doubtful[found[doubtful] <= _DECIMALS[-1]]):
        doubtful = doubtful[_has_more(lines[doubtful], found[doubtful, None]).any(axis=1)]
        found[doubtful] += 1
    return found


@np.errstate(over="ignore", invalid="ignore")
def _has_more(values: np.ndarray, decimals: np.ndarray | int) -> np.ndarray:
    """Digits beyond these decimals, and not merely the error of a binary fraction."""
    steps, is_single = (
        values * np.power(10.0, decimals),
        (values.astype(np.float32) == values) & (values % 1 > 0),
    )
    return np.abs(steps - np.rint(steps)) > np.where(is_single, 2**-23, 2**-51) * np.abs(steps)


def _would_merge(column: Binned, side: int, decimals: int) -> bool:
    """Whether the finer side has enough further digits. Prices of 10 and 20 may just move to 12 and 23."""
    used = column.counts[side] > 0
    if not column.single[side, used].all():
        return True
    values, rows = column.edges[used], column.counts[side, used]
    if len(np.unique(np.round(values, decimals))) == len(values):
        return False
    rows[rows.argmax()] = 0  # a heap of zeros fits any precision
    finer = _has_more(values, decimals)
    spread = finer.sum() > (~finer).sum() >= _LONG_SCALE  # as when a better instrument took over
    return bool(spread or rows[finer].sum() > _OFF_THE_GRID * rows.sum())


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _as_if_rounded(column: Binned, side: int, half_up: bool) -> np.ndarray:
    """Each bin gets the rows that round to a value in it. Within a bin they are taken to lie evenly."""
    scale, fine_step = 10.0 ** column.decimals.min(), 10.0 ** -column.decimals.max()
    edges, counts = column.edges, column.counts[side]
    steps = np.ceil(edges[1:] * scale - 1e-4 + 2e-4 * column.above[1:])
    half_goes_up = half_up | (steps % 2 == 0)
    starts = (steps - 0.5) / scale + np.where(half_goes_up, 0, fine_step)

    inside = np.maximum(edges.searchsorted(starts - fine_step / 2) - 1, 0)
    parts = (starts - edges[inside]) / np.diff(edges, append=np.inf)[inside]
    parts = np.where(column.single[side, inside], 1, np.nan_to_num(parts, nan=1).clip(0, 1))
    below = np.maximum.accumulate(np.rint(counts.cumsum()[inside] - (1 - parts) * counts[inside]))
    return np.diff(below, prepend=0, append=counts.sum()).astype(np.int64)
