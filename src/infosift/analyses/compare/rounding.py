"""Numbers that one table holds with fewer decimals: compared at that precision, if enough is left."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from infosift.analyses.compare.matching import SIDES
from infosift.dispatch.divergence import Samples
from infosift.phrases import counted
from infosift.pipeline.alignment import Aligned
from infosift.table.batch import Batch, Kind, Worded, is_missing, width
from infosift.table.blocks import starts_of

_DECIMALS = np.arange(-6, 10)
"""Those that are tried: from millions to billionths."""
_OFF_THE_GRID = 1 / 3
"""Where fewer of the finer side's rows have further digits, those are simply new values."""
_LONG_SCALE = 20
"""With this many round values, it is enough that most of the distinct ones have further digits."""
_MOST_HEAPED = 0.45
"""Of the rows, the most that mild rounding adds to one value. Rounding a probability to 0 or 1 adds half."""


class Rounding(NamedTuple):
    column: int
    side: int
    """The table with fewer decimals: 0 for the reference."""
    decimals: int
    half_up: bool
    """Spreadsheets round a half up, and numpy to the even digit."""
    is_mild: bool
    """Otherwise it wiped out much of the column, which is a change."""

    def __str__(self) -> str:
        if self.decimals > 0:
            grid = counted(self.decimals, "decimal")
        else:
            grid = f"multiples of {10**-self.decimals:,}" if self.decimals else "whole numbers"
        fate = "so both are compared at that precision" if self.is_mild else "which loses too much to ignore"
        return f"rounded to {grid} in {SIDES[self.side]}, {fate}"


def find_roundings(samples: Samples, aligned: Aligned, suspects: np.ndarray) -> list[Rounding]:
    """Among the suspect columns, going by the samples."""
    found: list[Rounding] = []
    by_block = zip(*(side.own_schema.samples(suspects) for side in (samples.y, samples.x)), strict=True)
    for (columns, reference), (_, current) in by_block:
        if aligned.kinds[columns[0]] == Kind.NUMERIC:
            found += _in_one_block(columns, (_as_floats(reference), _as_floats(current)))
    return found


def _in_one_block(columns: np.ndarray, sides: tuple[np.ndarray, np.ndarray]) -> Iterator[Rounding]:
    decimals = np.array(list(map(_decimals, sides)))
    for at in np.flatnonzero(decimals[0] != decimals[1]):
        side = int(decimals[:, at].argmin())
        coarse, fine = (each[np.isfinite(each)] for each in (sides[side][:, at], sides[1 - side][:, at]))
        if _looks_rounded(coarse, fine, least := int(decimals[side, at])):
            half_up = _rounds_half_up(coarse, fine, least)
            yield Rounding(int(columns[at]), side, least, half_up, _is_mild(fine, least))


def rounded_alike(aligned: Aligned, roundings: Sequence[Rounding]) -> Aligned:
    """The coarse side is rounded too, so that equal decimals are equal floats."""
    step = partial(_round_batch, roundings=roundings)
    old, new = (replace(table, batches=table.batches.map(step)) for table in aligned.tables)
    return replace(aligned, tables=(old, new))


def _as_floats(values: np.ndarray) -> np.ndarray:
    return values if values.dtype.kind == "f" else np.where(is_missing(values), np.nan, values)


def _decimals(values: np.ndarray) -> np.ndarray:
    """The fewest that each column needs. A few rows settle most columns, and the rest only confirm it."""
    found = _DECIMALS[0] + _has_more(values[:4, :, None], _DECIMALS).any(axis=0).sum(axis=1)
    doubtful = np.arange(len(found))
    while len(doubtful := doubtful[found[doubtful] <= _DECIMALS[-1]]):
        doubtful = doubtful[_has_more(values[:, doubtful], found[doubtful]).any(axis=0)]
        found[doubtful] += 1
    return found


@np.errstate(over="ignore", invalid="ignore")
def _has_more(values: np.ndarray, decimals: np.ndarray | int) -> np.ndarray:
    """Digits beyond these decimals, and not merely the error of a binary fraction."""
    steps = values * np.power(10.0, decimals)
    return np.abs(steps - np.rint(steps)) > 2 * np.finfo(values.dtype).eps * np.abs(steps)


def _looks_rounded(coarse: np.ndarray, fine: np.ndarray, decimals: int) -> bool:
    """Rounding that makes few values equal cannot have moved a bin, and a constant was not rounded."""
    if not 1 < len(np.unique(coarse)) <= len(coarse) / 2:
        return False
    values, rows = np.unique_counts(fine)
    if len(np.unique(_steps(values, decimals, False))) == len(values):
        return False  # no two would merge, so prices of 10 and 20 have moved to 12 and 23
    rows[rows.argmax()] = 0  # a heap of zeros fits any precision
    finer = _has_more(values, decimals)
    spread = finer.sum() > (~finer).sum() >= _LONG_SCALE  # as when a better instrument took over
    return bool(spread or rows[finer].sum() > _OFF_THE_GRID * rows.sum())


@np.errstate(invalid="ignore")
def _rounds_half_up(coarse: np.ndarray, fine: np.ndarray, decimals: int) -> bool:
    """By which rule the finer side would have as many odd last digits as the coarse side has."""
    seen, by_even, by_up = (
        np.mean(_steps(values, decimals, half_up) % 2)
        for values, half_up in ((coarse, False), (fine, False), (fine, True))
    )
    return bool(abs(by_up - seen) < abs(by_even - seen))


def _is_mild(fine: np.ndarray, decimals: int) -> bool:
    before, after = (np.unique_counts(each).counts.max() for each in (fine, _steps(fine, decimals, False)))
    return bool(after - before <= _MOST_HEAPED * (len(fine) - before))


@np.errstate(over="ignore")
def _steps(values: np.ndarray, decimals: int, half_up: bool) -> np.ndarray:
    """The nearest multiple of the last decimal. The first rounding makes 1.005 a true half."""
    steps = np.round(values.astype(float) * 10.0**decimals, 3)
    return np.floor(steps + 0.5) if half_up else np.rint(steps)


def _round_batch(batch: Batch, roundings: Sequence[Rounding]) -> Batch:
    blocks: list[Any] = list(batch.blocks)
    firsts, copies = starts_of(list(map(width, blocks))), {}
    for column, _, decimals, half_up, _ in roundings:
        at = int(firsts.searchsorted(column, side="right")) - 1
        if at not in copies:
            copies[at] = np.array(getattr(blocks[at], "numbers", blocks[at]), order="F")
            blocks[at] = (
                replace(blocks[at], numbers=copies[at]) if isinstance(blocks[at], Worded) else copies[at]
            )
        values = copies[at][:, column - firsts[at]]
        rounded = _steps(values, decimals, half_up) * 10.0 ** max(-decimals, 0) / 10.0 ** max(decimals, 0)
        room = min(np.iinfo(values.dtype).max, 2**53) if values.dtype.kind in "iu" else 2**53
        np.copyto(values, rounded + 0, "unsafe", where=np.abs(rounded) < room)  # gaps and infinities stay
    return Batch(batch.rows, tuple(blocks))
