"""Any cell as one int64, its key. Keys are equal where the values are, in any partition."""

from typing import Any

import numpy as np

from infosift.kernels.text_hashes import hash_texts
from infosift.kernels.views import read_only
from infosift.sources.buffers import text_buffers, to_arrow
from infosift.sources.labels import looked_up
from infosift.table.batch import EXACT_IN_FLOATS, MISSING_INTEGER, Labels, Worded
from infosift.table.cells import Cells, floats, stored_numbers
from infosift.table.long_labels import abbreviated

MISSING = MISSING_INTEGER
_MAGNITUDE = 2**63 - 1


def keys_of(cells: Cells) -> np.ndarray:
    """Those of numbers and dates are in their order, and 1 has the key of 1.0."""
    if isinstance(cells, Labels):
        hashes = np.empty(len(cells.levels), np.uint64)
        hash_texts(*map(read_only, text_buffers(cells.levels)), hashes)
        return looked_up(hashes.view(np.int64), cells.indexes, MISSING)
    if isinstance(cells, Worded):
        return np.where(cells.words.indexes < 0, keys_of(cells.numbers), keys_of(cells.words))
    stored = stored_numbers(cells)
    if stored.dtype.kind in "Mm":
        return stored.view(np.int64)
    values = floats(cells)
    absent, keys = np.isnan(values), values.view(np.int64)
    are_long = abs(values) >= EXACT_IN_FLOATS if stored.dtype == np.int64 else False
    signs = keys >> 63
    keys &= _MAGNITUDE
    keys ^= signs
    keys -= signs  # which negates the magnitudes of negative numbers, without a branch
    keys[absent] = MISSING
    return np.where(are_long, stored, keys) if np.any(are_long) else keys


def spelled(cells: Cells, rows: np.ndarray) -> list[str]:
    """Some cells that are not missing."""
    if isinstance(cells, Labels):
        return abbreviated(cells.levels.take(to_arrow(cells.indexes[rows]))).to_pylist()
    if isinstance(cells, Worded):
        sides = [cells.numbers if index < 0 else cells.words for index in cells.words.indexes[rows]]
        return [spelled(side, row)[0] for side, row in zip(sides, rows[:, None], strict=True)]
    return list(map(_number_spelled, cells[rows, 0]))


def _number_spelled(value: Any) -> str:
    if value.dtype.kind == "M":
        return str(np.datetime_as_string(value, "auto"))
    if value.dtype.kind == "m":
        return str(value.astype("m8[us]").item())
    return str(value + 0).removesuffix(".0")
