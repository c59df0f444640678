"""From the values of a few columns to levels of their own, with the encoder that `rank` uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infosift.pipeline.coding import Coding
from infosift.sources.source import Table
from infosift.table.batch import Batch, Labels, dtypes_in, width
from infosift.table.bins import Bins
from infosift.table.blocks import each_block, starts_of
from infosift.table.calendar import DatePart, part_codes
from infosift.table.cells import stored_numbers
from infosift.table.codebook import Codebook, CodeLayout, Levels
from infosift.table.encoding import encode
from infosift.table.merging import merged_table
from infosift.table.rows import columns_of
from infosift.table.survey import Weighted

_MANY_NEIGHBOURS = 8
_MOST_GRADES = 250
"""With the codes for missing and for pooled labels, they fit a byte."""
_STEPS_PER_CELL = 3

Coder: TypeAlias = Bins | Levels | DatePart


class Recoding(NamedTuple):
    """From one column's values to levels: by the coder, and then by the lookup if there is one."""

    column: int
    coder: Coder
    lookup: np.ndarray | None
    levels: int

    def merged(self, table: np.ndarray) -> np.ndarray:
        """From a table whose first axis is the codes, to one of the levels."""
        return table if self.lookup is None else merged_table(table, self.lookup, self.levels)


def coder_of(coding: Coding, column: int) -> Bins | Levels:
    """The codebook's entry for one column."""
    block = int(coding.schema.firsts.searchsorted(column, side="right")) - 1
    coder, place = coding.codebook.coders[block], column - int(coding.schema.firsts[block])
    if isinstance(coder, Levels):
        return coder
    own, edges = slice(place, place + 1), coder.edges[coder.starts[place] : coder.starts[place + 1]]
    starts = np.array([0, len(edges)])
    return Bins(edges, starts, coder.distinct[own], coder.exact[own], coder.ends[:, own], coder.words)


def dtype_names(table: Table) -> np.ndarray:
    """Of each column as the user has it, which the codebook has widened."""
    return table.batches.head().collect(dtypes_in, "Reading")[0]


def stated_orders(table: Table) -> dict[int, list[str]]:
    """The levels of each ordered category, unless they are too many for a search among all their runs."""
    return table.batches.head().collect(_orders, "Reading")[0]


def _orders(batch: Batch) -> dict[int, list[str]]:
    firsts = starts_of(list(map(width, batch.blocks))).tolist()
    return {
        column: block.levels.to_pylist()
        for column, block in zip(firsts, batch.blocks, strict=False)
        if isinstance(block, Labels) and block.in_order and len(block.levels) <= _MOST_GRADES
    }


def recoded(batch: Batch, recodings: Sequence[Recoding], *, compile_least: bool) -> list[np.ndarray]:
    """Each row's level, for each recoding."""
    runs = list(_runs(batch, recodings))

    def of_run(index: int) -> list[np.ndarray]:
        block, places = runs[index]
        own = [recodings[place] for place in places]
        codes = _encoded(block, batch.rows, [each.coder for each in own], compile_least)
        return [
            found if each.lookup is None else each.lookup.astype(np.uint8).take(found)
            for each, found in zip(own, codes, strict=True)
        ]

    found = each_block(of_run, [len(places) for _, places in runs], _STEPS_PER_CELL * batch.rows)
    levels = dict(zip(chain(*(places for _, places in runs)), chain(*found), strict=True))
    return [levels[place] for place in range(len(recodings))]


def _encoded(block: Any, rows: int, coders: Sequence[Coder], compile_least: bool) -> list[np.ndarray]:
    coder = coders[0] if len(coders) == 1 else _side_by_side(coders)
    if isinstance(coder, DatePart):
        return list(part_codes(stored_numbers(block), [coder]))
    if isinstance(block, np.ndarray) and len(coders) == 1:
        block = np.asfortranarray(block)
    codebook = Codebook((coder,), CodeLayout.of_labels(coder.values + 1 + coder.extras))
    codes = encode(Weighted(Batch(rows, (block,))), codebook, compile_least=compile_least)
    return list(map(codes.column, range(len(coders))))


def _runs(batch: Batch, recodings: Sequence[Recoding]) -> Iterator[tuple[Any, list[int]]]:
    """Blocks to encode, each with the places of its recodings. A matrix may be stored by rows, so many
    neighbours are read together, and a few are copied out one by one."""
    firsts = starts_of(list(map(width, batch.blocks)))
    order = sorted(range(len(recodings)), key=lambda place: recodings[place].column)
    columns = np.array([recodings[place].column for place in order])
    blocks = firsts.searchsorted(columns, side="right") - 1
    is_binned = np.array([isinstance(recodings[place].coder, Bins) for place in order])
    follows = (np.diff(columns) == 1) & (np.diff(blocks) == 0) & is_binned[1:] & is_binned[:-1]
    for start, stop in pairwise([0, *np.flatnonzero(~follows) + 1, len(order)]):
        block, left = batch.blocks[blocks[start]], columns[start] - firsts[blocks[start]]
        if isinstance(block, np.ndarray) and stop - start >= _MANY_NEIGHBOURS:
            yield block[:, left : left + stop - start], order[start:stop]
            continue
        for place, own in zip(order[start:stop], columns_of(batch, columns[start:stop]), strict=True):
            yield own, [place]


def _side_by_side(each: Sequence[Any]) -> Bins:
    edges, distinct, exact, ends = (
        np.hstack([getattr(bins, field) for bins in each]) for field in ("edges", "distinct", "exact", "ends")
    )
    return Bins(edges, starts_of([len(bins.edges) for bins in each]), distinct, exact, ends)
