"""Values that a profile does not spell out, since they could identify someone.

A label is counted under an alias: a digest so short that many labels share it, and that still shows a change.
A long whole number loses its last digits.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from infosift.analyses.compare.levels.grid import NUMBER, Grid
from infosift.analyses.disclosure import fewest_to_name
from infosift.kernels.text_hashes import hash_texts
from infosift.kernels.views import read_only
from infosift.sources.buffers import strings, text_buffers, to_arrow
from infosift.table.blocks import starts_of
from infosift.table.schema import MOST_CLASSES

if TYPE_CHECKING:
    import pyarrow as pa

ALIASES = 1024
ALIAS_START = "(rare label "
_LONG = 1e6
_OF_A_BIN = 0.05
_MEANINGFUL = np.array([code > 127 or chr(code).isalnum() for code in range(256)])


def may_be_named(counts: np.ndarray) -> np.ndarray:
    """Of one column's labels."""
    return counts >= fewest_to_name(int(counts.sum()), int(np.count_nonzero(counts)))


def blurred(values: np.ndarray, room: np.ndarray | float) -> np.ndarray:
    """Rounded down to a power of ten, by less than the room."""
    step = 10 ** np.floor(np.log10(np.clip(room, 1, 1e300)))
    return np.where(step > 1, np.floor(values / step) * step, values)


@np.errstate(invalid="ignore", over="ignore")
def blurred_grid(grid: Grid, highest: np.ndarray) -> tuple[Grid, np.ndarray]:
    """Long whole numbers may be accounts or telephones. Unless they are classes, their bins widen."""
    bins, edges, room = grid.bins, grid.edges, _OF_A_BIN * grid.usual_width
    may_hide = (grid.types == NUMBER) & (bins.sizes > MOST_CLASSES * grid.exact) & (highest >= _LONG)
    step = np.diff(edges, prepend=np.nan)
    is_fence = ~bins.spread(grid.exact) & (bins.places > 0) & (step > 0) & (step <= 1)
    hides = bins.spread(may_hide) & (edges >= _LONG) & (is_fence | (edges == np.floor(edges)))
    if not hides.any():
        return grid, highest
    ways = np.where(is_fence, -1, 1)
    moved = np.where(hides, ways * blurred(ways * edges, bins.spread(room)), edges)
    has_moved = np.bincount(bins.owners, moved != edges, len(highest)) > 0
    top = np.where(has_moved, -blurred(-highest, room), highest)
    return replace(grid, edges=moved, exact=grid.exact & ~has_moved), top


def alias_numbers(labels: pa.Array) -> np.ndarray:
    """Letter case, spacing and punctuation make no difference. Saved profiles depend on these numbers."""
    import pyarrow.compute as pc

    hashes = np.empty(len(labels), np.uint64)
    if len(labels):
        edges, text = text_buffers(pc.utf8_lower(labels))
        kept = _MEANINGFUL[text]
        hash_texts(read_only(starts_of(kept)[edges]), read_only(text[kept]), hashes)
    return (hashes % ALIASES).astype(np.int64)


def aliases(labels: pa.Array) -> pa.Array:
    return strings(f"{ALIAS_START}{number})" for number in range(ALIASES)).take(
        to_arrow(alias_numbers(labels))
    )
