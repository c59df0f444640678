"""Each column's least and greatest value, over all rows."""

from functools import partial
from typing import Any

import numpy as np

from infosift.kernels.threads import for_each
from infosift.pipeline.coding import Coding
from infosift.table.batch import MISSING_INTEGER
from infosift.table.blocks import plain_numbers
from infosift.table.survey import Weighted

_IN_CACHE = 400_000
"""Values. Both ends of a piece are found before it leaves the cache."""
_LONG_LINE = 1_000
"""numpy starts a loop for each row, so short rows are laid side by side up to this many values."""


def extremes(coding: Coding) -> np.ndarray:
    """The lowest and the highest of each column. Those of a sample would make the table's own look new."""
    ends, bins = coding.schema.ends, coding.schema.bins
    found = np.array([ends.lowest, ends.highest])
    if all(draw.complete for draw in coding.draws):
        return found
    sampled = [block for block, each in enumerate(bins) if each and not each.exact.all()]
    for piece in coding.rows.parts.collect(partial(_extremes_in, sampled), "Checking") if sampled else ():
        for block, (lowest, highest) in piece.items():
            own = slice(*coding.schema.firsts[block : block + 2])
            found[:, own] = np.fmin(found[0, own], lowest), np.fmax(found[1, own], highest)
    return found


def _extremes_in(blocks: list[int], part: Weighted) -> dict[int, np.ndarray]:
    """A sparse matrix is surveyed whole."""
    found: Any = {
        block: getattr(part.batch.blocks[block], "numbers", part.batch.blocks[block]) for block in blocks
    }
    return {
        block: _ends_of(plain_numbers(values))
        for block, values in found.items()
        if isinstance(values, np.ndarray)
    }


def _ends_of(values: np.ndarray) -> np.ndarray:
    rows, columns = values.shape
    if values.strides[0] < values.strides[1]:
        pieces = np.array_split(values, min(1 + values.size // _IN_CACHE, columns), axis=1)
    else:
        abreast = max(_LONG_LINE // columns, 1) if values.flags.c_contiguous else 1
        lines = values[: rows - rows % abreast].reshape(-1, abreast * columns)
        pieces = [*np.array_split(lines, 1 + values.size // _IN_CACHE), values[len(lines) * abreast :]]
    lowest, highest = np.hstack(for_each(_ends_in, pieces, pieces[0].size)).reshape(2, -1, columns)
    return np.array([np.fmin.reduce(lowest), np.fmax.reduce(highest)])


def _ends_in(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        return np.array([each.reduce(values, axis=0, initial=np.nan) for each in (np.fmin, np.fmax)])
    if not len(values):
        return np.full((2, values.shape[1]), np.nan)
    lowest, highest = values.min(axis=0), values.max(axis=0)
    for column in np.flatnonzero(lowest == MISSING_INTEGER).tolist():
        lowest[column] = values[:, column].min(
            where=values[:, column] > MISSING_INTEGER, initial=highest[column]
        )
    return np.where(highest == MISSING_INTEGER, np.nan, [lowest, highest])
