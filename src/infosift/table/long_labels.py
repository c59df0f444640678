"""Long labels in little room. Only their equality counts, which a digest keeps."""

from __future__ import annotations

from hashlib import blake2b
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

MOST_BYTES = 16 * 2**20
"""Of a column's distinct labels. Past this, the long ones are abbreviated."""
_SHOWN, _DIGEST = 64, 16
_LONGEST = 100
"""Bytes. An abbreviation is shorter, and so is never abbreviated again."""


def is_bulky(labels: pa.Array) -> bool:
    return labels.get_total_buffer_size() > MOST_BYTES and bool(np.ptp(_edges(labels)) > MOST_BYTES)


def abbreviated(labels: pa.Array) -> pa.Array:
    """Each long one as its start and a digest of 128 bits. Labels that differ still do."""
    if not len(labels) or np.diff(edges := _edges(labels)).max() <= _LONGEST:
        return labels
    import pyarrow as pa

    text = memoryview(labels.buffers()[2])
    short = [_abbreviation(text[start:stop]) for start, stop in pairwise(edges.tolist())]
    ends = np.cumsum([0, *map(len, short)], dtype=np.int64)
    present = pa.py_buffer(np.packbits(np.asarray(labels.is_valid()), bitorder="little"))
    return pa.LargeStringArray.from_buffers(
        len(short), pa.py_buffer(ends), pa.py_buffer(b"".join(short)), present
    )


def _edges(labels: pa.Array) -> np.ndarray:
    return np.frombuffer(labels.buffers()[1], np.int64, len(labels) + 1, 8 * labels.offset)


def _abbreviation(label: memoryview) -> bytes:
    if len(label) <= _LONGEST:
        return bytes(label)
    start = str(label[:_SHOWN], errors="ignore")  # the cut may fall inside a letter
    return f"{start}…{blake2b(label, digest_size=_DIGEST).hexdigest()}".encode()
