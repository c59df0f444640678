"""Names for one column's levels: its labels, its values, or ranges of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infosift.analyses.compare.levels.grid import BOOLEAN, Grid
from infosift.analyses.compare.levels.shared import ANY_VALUE
from infosift.lazy import lazy
from infosift.phrases import MISSING
from infosift.sources.buffers import to_arrow
from infosift.sources.labels import BOOLEANS

if TYPE_CHECKING:
    import pyarrow as pa


_OF_A_BIN = 0.3


class Run(NamedTuple):
    """Neighbouring bins, by their codes."""

    first: int
    last: int
    before: int | None
    after: int | None
    """The nearest other bins that hold rows, if there are any."""


@dataclass(frozen=True)
class Naming:
    """Of one column's levels."""

    column_type: str
    edges: np.ndarray
    above: np.ndarray
    """The bin starts just above its edge."""
    single: np.ndarray
    """It holds one value."""
    exact: bool
    texts: pa.Array | None

    @staticmethod
    def of(grid: Grid, column: int, above: np.ndarray, single: np.ndarray) -> Naming:
        own = grid.bins.span(column)
        return Naming(
            grid.types[column],
            grid.edges[own],
            above[own],
            single[own],
            grid.exact[column],
            grid.texts.get(column),
        )

    @property
    def missing(self) -> int:
        """Its level. The bins come before it, and labels or stray words after."""
        return len(self.edges)

    def ranks(self, codes: np.ndarray) -> np.ndarray:
        """For each level, its label's place among theirs in the alphabet, or 0 if it has no label."""
        ranks, named = np.zeros(len(codes), np.int64), codes > self.missing
        if self.texts is not None and named.any():
            import pyarrow.compute as pc

            ranks[named] = np.from_dlpack(pc.rank(self.texts.take(to_arrow(codes[named] - self.missing - 1))))
        return ranks

    def level(self, code: int) -> str:
        """Any level but a bin of several values."""
        if code < self.missing:
            return self._spelled([code], exact=True)[0]
        return (
            MISSING
            if code == self.missing or self.texts is None
            else self.texts[code - self.missing - 1].as_py()
        )

    def ranges(self, runs: Sequence[Run]) -> list[str]:
        ends = [run[:2] if self.exact else (run.first, run.after) for run in runs]
        bins = sorted({end for each in ends for end in each if end is not None})
        spelled = dict(zip(bins, self._spelled(bins, exact=False), strict=True))
        return [self._range(run, spelled) for run in runs]

    def _range(self, run: Run, spelled: dict[int, str]) -> str:
        if run.first == run.last and self.single[run.first]:
            return self.level(run.first)
        if self.exact:
            return f"{spelled[run.first]} through {spelled[run.last]}"
        low, high = (
            (spelled[at], bool(self.above[at])) if at is not None else None for at in (run.first, run.after)
        )
        if run.before is not None and self.single[run.before] and run.after is None:
            low = self.level(run.before), True
        return _between(None if run.before is None else low, high)

    def _spelled(self, bins: list[int], *, exact: bool) -> list[str]:
        """Unless `exact`, with no more digits than it takes to stay true of the rows."""
        values = self.edges[bins]
        if self.column_type == BOOLEAN and np.isin(values, (0, 1)).all():
            return [BOOLEANS[int(value)] for value in values]
        if self.column_type.startswith("<M"):
            return _dates(
                np.append(values, self.edges[np.maximum(bins, 1) - 1] if bins and not exact else []), exact
            )[: len(bins)]
        if self.column_type.startswith("<m"):
            return _durations(values)
        return list(map(_in_full, (values if exact or self.exact else self._round_edges[bins]).tolist()))

    @lazy
    @np.errstate(all="ignore")
    def _round_edges(self) -> np.ndarray:
        """Moved a little, and so that the edge's own value stays on its side."""
        gaps = np.diff(self.edges, prepend=-np.inf, append=np.inf)
        gaps[~(gaps > 0)] = np.inf
        room = _OF_A_BIN * np.minimum(gaps[:-1], gaps[1:])
        step, ways = 10 ** np.floor(np.log10(room)), np.where(self.above, -1, 1)
        rounded = ways * np.floor(ways * self.edges / step + 1e-3) * step
        return np.where(np.isfinite(rounded), rounded + 0, self.edges)


def _between(low: tuple[str, bool] | None, high: tuple[str, bool] | None) -> str:
    """Each edge comes with whether its own value lies below it."""
    if low is None:
        return ANY_VALUE if high is None else f"{high[0]} and under" if high[1] else f"under {high[0]}"
    if high is None:
        return f"over {low[0]}" if low[1] else f"{low[0]} and over"
    if low[1]:
        return f"over {low[0]}, {'up to' if high[1] else 'under'} {high[0]}"
    return f"{low[0]} {'through' if high[1] else 'to'} {high[0]}"


def _in_full(value: float) -> str:
    """Without the digits that only a binary fraction has."""
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    was_single = 1e-37 < abs(value) < 1e38 and abs(float(np.float32(value)) / value - 1) < 1e-14
    return str(np.float32(value)) if was_single else f"{value:.14g}"


def _dates(seconds: np.ndarray, exact: bool) -> list[str]:
    moments = np.rint(seconds.clip(-1e15, 1e15) * 1000).astype("M8[ms]")
    units: Any = ("auto",) if exact else ("D", "m", "s", "ms")
    return _fewest_digits((np.datetime_as_string(moments, unit).tolist() for unit in units), seconds)


def _fewest_digits(ways: Iterable[list[str]], values: np.ndarray) -> list[str]:
    """The first way to spell them that tells the most apart."""
    best: list[str] = []
    for way in ways:
        best = max(best, way, key=lambda texts: len(set(texts)))
        if len(set(best)) == len(set(values.tolist())):
            break
    return best


def _durations(seconds: np.ndarray) -> list[str]:
    unit, size = next(
        (
            each
            for each in (("days", 86400), ("h", 3600), ("min", 60))
            if abs(seconds[np.isfinite(seconds)]).max(initial=0) >= 2 * each[1]
        ),
        ("s", 1),
    )
    ways = ([f"{value:.{digits}g} {unit}" for value in (seconds / size).tolist()] for digits in (4, 6, 9, 12))
    return _fewest_digits(ways, seconds)
