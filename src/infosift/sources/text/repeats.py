"""Counts, flags and codes repeat, so a long column of them is parsed by its few distinct texts."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from infosift.kernels.short_texts import LONGEST, MOST_TEXTS, SLOTS, tally_texts
from infosift.kernels.views import read_only
from infosift.sources.buffers import text_buffers, to_arrow


class Repeats(NamedTuple):
    texts: pa.Array
    """In order of appearance."""
    times: np.ndarray
    indexes: np.ndarray
    """For each cell, its position in `texts`."""


def find_repeats(cells: pa.Array) -> Repeats | None:
    """None unless the texts are short and few. Arrow's `dictionary_encode` takes three times as long."""
    if len(cells) < MOST_TEXTS or cells.null_count:
        return None
    edges, text = text_buffers(cells)
    if not LONGEST < len(text) <= LONGEST * len(cells):
        return None
    words = np.ndarray(len(text) - LONGEST, "<u8", text, strides=(1,))
    slots, keys = np.full(SLOTS, -1, np.int16), np.empty(MOST_TEXTS, np.uint64)
    firsts, times = np.empty((2, MOST_TEXTS), np.int64)
    indexes = np.empty(len(cells), np.intp)
    count = tally_texts(read_only(edges), read_only(words), slots, keys, firsts, times, indexes)
    return Repeats(cells.take(to_arrow(firsts[:count])), times[:count], indexes) if count else None
