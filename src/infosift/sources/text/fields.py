"""Taking texts apart by their shapes, such as 00/00/0000.

Capturing groups is slow, and a million distinct dates or prices have only a handful of shapes.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources import labels
from infosift.sources.buffers import from_text_buffers, strings, text_buffers, values
from infosift.sources.text.forms import matching, only
from infosift.table.batch import Labels

_ZEROED = np.frombuffer(bytes.maketrans(b"123456789", b"0" * 9), np.uint8)


def shapes_of(texts: pa.Array) -> Labels:
    edges, text = text_buffers(texts)
    return labels.encode(from_text_buffers(edges, _ZEROED.take(text)))


class Fields:
    """The named groups in the texts that match a pattern, which must treat all digits alike."""

    def __init__(self, texts: pa.Array, pattern: str) -> None:
        shapes = shapes_of(texts)
        fitting = matching(shapes.levels, pattern)
        self.matched = fitting[shapes.indexes]
        self._shape = (np.cumsum(fitting) - 1)[shapes.indexes[self.matched]]
        edges, self._bytes = text_buffers(texts)
        self._starts = edges[:-1][self.matched]
        found = (re.fullmatch(pattern, shape) for shape in only(shapes.levels, fitting).to_pylist())
        self._matches = list(filter(None, found))

    def like(self, name: str, pattern: str) -> np.ndarray:
        """Whether the group's shape matches. One that is left out is empty."""
        return matching(strings(match[name] or "" for match in self._matches), pattern)[self._shape]

    def length(self, name: str) -> np.ndarray:
        """In bytes."""
        return np.array([len((match[name] or "").encode()) for match in self._matches], np.int64)[self._shape]

    def text(self, name: str) -> pa.Array:
        offsets = np.array([len(match.string[: match.start(name)].encode()) for match in self._matches])
        lengths = self.length(name)
        edges = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(self._starts + offsets[self._shape] - edges[:-1], lengths) + np.arange(edges[-1])
        return from_text_buffers(edges, self._bytes.take(places))

    def number(self, name: str) -> np.ndarray:
        """0 where the group is left out or is not a number."""
        numeric, numbers = self.like(name, r"[\d.]+"), np.zeros(len(self._shape))
        if numeric.any():
            numbers[numeric] = values(pc.cast(only(self.text(name), numeric), pa.float64()), np.float64)
        return numbers
