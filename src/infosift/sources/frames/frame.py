"""What every kind of table in memory is reduced to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from infosift.sources.typed import Typed

SHORT = 5_000
"""Up to this many rows, copying columns into one matrix costs less than handling each of them."""


class Frame(NamedTuple):
    names: Sequence[str]
    """As given, so they may repeat."""
    rows: int
    column: Callable[[int], Typed]
    matrix: Callable[[int, int], Typed | None] = lambda start, stop: None
    """Columns `start` to `stop`, which share a dtype, as one block, where that is cheap."""
    seams: Sequence[int] = ()
    """The positions at which the dtype changes."""

    @classmethod
    def single(cls, name: object, rows: int, column: Callable[[], Typed]) -> Frame:
        return cls(["x0" if name in (None, "") else str(name)], rows, lambda _: column())


def seams_in(dtypes: Iterable[object]) -> list[int]:
    return list(accumulate(len(list(run)) for _, run in groupby(dtypes)))[:-1]
