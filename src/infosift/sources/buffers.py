"""Between Arrow and numpy through their buffers.

`pa.array`, `pa.scalar` and `to_numpy` import pandas where it is installed, which costs half a second.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The column in one piece."""
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def values(array: pa.Array, dtype: DTypeLike) -> np.ndarray:
    """A read-only view of fixed-width values. What stands under a null is arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def filled(array: pa.Array, dtype: DTypeLike, missing: object) -> np.ndarray:
    """Fixed-width values with `missing` for each null, copied only if there is one."""
    if array.null_count:
        import pyarrow.compute as pc

        bits = to_arrow(np.array([missing], dtype).view(f"u{np.dtype(dtype).itemsize}"))
        array = pc.coalesce(array.view(bits.type), bits[0])
    return values(array, dtype)


def present(array: pa.Array) -> np.ndarray:
    """True where the array is not null."""
    return _bits(array, 0) if array.null_count else np.ones(len(array), bool)


def flags(array: pa.Array) -> np.ndarray:
    """A boolean array, with False for null."""
    return _bits(array, 1) & present(array) if array.null_count else _bits(array, 1)


def _bits(array: pa.Array, buffer: int) -> np.ndarray:
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)[array.offset // 8 :]
    start = array.offset % 8
    return np.unpackbits(packed, count=start + len(array), bitorder="little")[start:].view(bool)


def to_arrow(numbers: np.ndarray, *, valid: np.ndarray | None = None) -> pa.Array:
    """A vector of numbers or booleans, null where `valid` is False."""
    data = (
        _packed(numbers) if numbers.dtype == bool else pa.py_buffer(np.ascontiguousarray(numbers).view("B"))
    )
    mask = None if valid is None else _packed(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [mask, data])


def _packed(bits: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(bits, bitorder="little"))


def strings(texts: Iterable[str]) -> pa.Array:
    """A `large_string` array."""
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    ends = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=ends[1:])
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def nullable_strings(texts: Sequence[str | None]) -> pa.Array:
    """A `large_string` array, null for None."""
    valid = np.array([text is not None for text in texts], bool)
    return from_text_buffers(*text_buffers(strings(text or "" for text in texts)), valid)


def text_buffers(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Of a `large_string` array: where each text starts and the last ends, and their bytes."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8)
    text = np.frombuffer(data or b"", np.uint8)[edges[0] : edges[-1]]
    return edges - edges[0] if edges[0] else edges, text


def from_text_buffers(edges: np.ndarray, text: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """The reverse of `text_buffers`, null where `valid` is False."""
    buffers = [None if valid is None else _packed(valid), pa.py_buffer(edges), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(edges) - 1, buffers)
