"""Running a step on each block of a batch, in the form that kernels take."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Any, TypeVar

import numpy as np

from infosift.kernels.threads import for_each
from infosift.kernels.views import read_only
from infosift.table.batch import MISSING_INTEGER, Block, is_missing

R = TypeVar("R")

_SPLITS_ITSELF = 8


def each_block(step: Callable[[int], R], widths: Sequence[int], cost: float) -> list[R]:
    """`step(index)` for each block. A wide one gets all threads; narrow ones, at `cost` each, share them."""
    narrow = [index for index, columns in enumerate(widths) if columns < _SPLITS_ITSELF]
    done = iter(for_each(step, narrow, cost))
    return [next(done) if columns < _SPLITS_ITSELF else step(index) for index, columns in enumerate(widths)]


def plain_numbers(numbers: np.ndarray) -> np.ndarray:
    """Dates as the integers that they are."""
    return read_only(numbers.view(np.int64) if numbers.dtype.kind in "Mm" else numbers)


def blank_of(numbers: np.ndarray) -> np.generic:
    """The missing value, in the widest type of these numbers' kind. Integers never become floats."""
    return np.float64(np.nan) if numbers.dtype.kind == "f" else np.int64(MISSING_INTEGER)


def starts_of(sizes: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each of several pieces starts when laid end to end, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:], dtype=np.int64)
    return starts


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The indexes of several ranges, end to end."""
    packed = starts_of(sizes)
    return np.arange(packed[-1]) + np.repeat(starts - packed[:-1], sizes)


def runs_of(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each run of equal values."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return list(pairwise([0, *changes.tolist(), len(values)])) if len(values) else []


def from_both_ends(count: int) -> np.ndarray:
    """0, count - 1, 1, count - 2... If each meets all later ones, equal slices of this are equal work."""
    return np.stack([np.arange(count), np.arange(count)[::-1]], axis=1).ravel()[:count]


def gathered(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Neighbouring columns of numbers as one matrix of floats, wherever that loses no digit.

    For a small table this saves a round of calls for each column, and the compiling of integer kernels.
    """
    return side_by_side([_as_floats(each) if _narrow_dtype(each) else each for each in blocks])


def side_by_side(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Neighbouring columns of numbers as one matrix, where they have the same dtype."""
    runs: list[Block] = []
    for shared, group in groupby(blocks, _narrow_dtype):
        run: list[Any] = list(group)
        runs += run if shared is None else [np.concatenate([each.T for each in run]).T]
    return tuple(runs)


def _narrow_dtype(block: Any) -> str | None:
    """Dates stay as they are, since their type holds their unit."""
    narrow = isinstance(block, np.ndarray) and block.shape[1] < _SPLITS_ITSELF
    return block.dtype.str if narrow and block.dtype.kind != "M" else None


def _as_floats(block: Any) -> np.ndarray:
    if block.dtype.kind == "f":
        return block.astype(float, copy=False)
    numbers = plain_numbers(block)
    floats = np.where(is_missing(numbers), np.nan, numbers).astype(float, copy=False)
    return block if (abs(floats) >= 2**53).any() else floats
