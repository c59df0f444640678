"""Some rows of every column, drawn by position, so that partitioning cannot change them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.analyses.profile.keys import MISSING, keys_of
from infosift.kernels.threads import for_each
from infosift.pipeline.rows import UsedRows
from infosift.table.batch import Batch
from infosift.table.rows import columns_of, take_rows
from infosift.table.survey import Draw, Weighted, draws

MOST_ROWS = 50_000
_FEWEST_ROWS = 2_000
_MOST_COMPARISONS = 10**9
"""Of two cells, when every column is tried against every other. They take a second or two."""
_MOST_CELLS = 20_000_000
_STEPS_PER_KEY = 10


class Sample(NamedTuple):
    """Both are columns x rows."""

    keys: np.ndarray
    ranks: np.ndarray
    """Among each column's distinct keys, with 0 for missing. There are few enough rows for 16 bits."""

    def picked(self, columns: np.ndarray) -> "Sample":
        return Sample(self.keys[columns], self.ranks[columns])


def sample_of(rows: UsedRows, columns: list[int]) -> Sample:
    """The wider the table, the fewer rows."""
    size = min(
        max(_MOST_COMPARISONS // len(columns) ** 2, _FEWEST_ROWS), MOST_ROWS, _MOST_CELLS // len(columns)
    )
    drawn = rows.parts.zip(partial(_drawn, columns), draws(rows.sizes, max(size, 2)))
    keys = np.hstack(drawn.collect(np.array, "Sampling"))
    return Sample(keys, np.array(for_each(_ranks, list(keys), _STEPS_PER_KEY * keys.shape[1])))


def _ranks(keys: np.ndarray) -> np.ndarray:
    values, places = np.unique(keys, return_inverse=True)
    return (places + (values[0] != MISSING)).astype(np.uint16)


def _drawn(columns: list[int], part: Weighted, draw: Draw) -> list[np.ndarray]:
    blocks = tuple(take_rows(block, draw.positions) for block in part.batch.blocks)
    return [keys_of(cells) for cells in columns_of(Batch(len(draw.positions), blocks), columns)]
