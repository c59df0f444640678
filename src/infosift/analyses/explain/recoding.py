"""From the values of a few columns to levels of their own, with the encoder that `rank` uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infosift.pipeline.coding import Coding
from infosift.sources.source import Table
from infosift.table.batch import Batch, width
from infosift.table.bins import Bins
from infosift.table.blocks import starts_of
from infosift.table.calendar import DatePart, part_codes
from infosift.table.cells import stored_numbers
from infosift.table.codebook import Codebook, CodeLayout, Levels
from infosift.table.encoding import encode
from infosift.table.rows import column_of
from infosift.table.survey import Weighted

Coder: TypeAlias = Bins | Levels | DatePart


class Recoding(NamedTuple):
    """From one column's values to levels: by the coder, and then by the lookup if there is one."""

    column: int
    coder: Coder
    lookup: np.ndarray | None
    levels: int


def coder_of(coding: Coding, column: int) -> Bins | Levels:
    """The codebook's entry for one column."""
    block = int(coding.schema.firsts.searchsorted(column, side="right")) - 1
    coder, place = coding.codebook.coders[block], column - int(coding.schema.firsts[block])
    if isinstance(coder, Levels):
        return coder
    own, edges = slice(place, place + 1), coder.edges[coder.starts[place] : coder.starts[place + 1]]
    starts = np.array([0, len(edges)])
    return Bins(edges, starts, coder.distinct[own], coder.exact[own], coder.ends[:, own], coder.words)


def dtypes_of(table: Table, columns: Sequence[int]) -> list[np.dtype]:
    """Of ordered columns as the user has them, which the codebook has widened."""
    return table.batches.head().collect(partial(_dtypes, columns), "Reading")[0] if columns else []


def _dtypes(columns: Sequence[int], batch: Batch) -> list[np.dtype]:
    blocks: Any = batch.blocks
    places = starts_of(list(map(width, blocks))).searchsorted(columns, side="right") - 1
    return [getattr(blocks[place], "numbers", blocks[place]).dtype for place in places]


def recoded(batch: Batch, recodings: Sequence[Recoding], *, compile_least: bool) -> list[np.ndarray]:
    """Each row's level, for each recoding."""
    codes: dict[int, np.ndarray] = {}
    for block, places in _runs(batch, recodings):
        coder = recodings[places[0]].coder
        if isinstance(coder, DatePart):
            codes[places[0]] = part_codes(stored_numbers(block), [coder])[0]
            continue
        if len(places) > 1:
            coder = _side_by_side([recodings[place].coder for place in places])
        codebook = Codebook((coder,), CodeLayout.of_labels(coder.values + 1 + coder.extras))
        found = encode(Weighted(Batch(batch.rows, (block,))), codebook, compile_least=compile_least)
        codes.update((place, found.column(at)) for at, place in enumerate(places))
    return [
        codes[place] if each.lookup is None else each.lookup.astype(np.uint8).take(codes[place])
        for place, each in enumerate(recodings)
    ]


def _runs(batch: Batch, recodings: Sequence[Recoding]) -> Iterator[tuple[Any, list[int]]]:
    """Neighbours in a matrix are read together: one that is stored by rows is slow to read by columns."""
    firsts = starts_of(list(map(width, batch.blocks)))
    runs: list[list[int]] = []
    following = None
    for place in sorted(range(len(recodings)), key=lambda place: recodings[place].column):
        column, is_binned = recodings[place].column, isinstance(recodings[place].coder, Bins)
        if not (is_binned and column == following):
            runs.append([])
        runs[-1].append(place)
        at = firsts.searchsorted(column, side="right") - 1
        goes_on = is_binned and isinstance(batch.blocks[at], np.ndarray) and column + 1 < firsts[at + 1]
        following = column + 1 if goes_on else None
    for run in runs:
        column = recodings[run[0]].column
        at = firsts.searchsorted(column, side="right") - 1
        block: Any = batch.blocks[at]
        left = column - firsts[at]
        yield (block[:, left : left + len(run)] if len(run) > 1 else column_of(batch, column)), run


def _side_by_side(each: Sequence[Any]) -> Bins:
    edges, distinct, exact, ends = (
        np.hstack([getattr(bins, field) for bins in each]) for field in ("edges", "distinct", "exact", "ends")
    )
    return Bins(edges, starts_of([len(bins.edges) for bins in each]), distinct, exact, ends)
