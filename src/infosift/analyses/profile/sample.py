"""Some rows of every column, drawn by position, so that partitioning cannot change them."""

from functools import partial

import numpy as np

from infosift.analyses.profile.keys import keys_of
from infosift.pipeline.rows import UsedRows
from infosift.table.batch import Batch
from infosift.table.rows import columns_of, take_rows
from infosift.table.survey import Draw, Weighted, draws

MOST_ROWS = 50_000
_FEWEST_ROWS = 2_000
_MOST_COMPARISONS = 10**9
"""Of two cells, when every column is tried against every other. They take a second or two."""
_MOST_CELLS = 20_000_000


def sample_keys(rows: UsedRows, columns: list[int]) -> np.ndarray:
    """Columns x rows. The wider the table, the fewer rows."""
    size = min(
        max(_MOST_COMPARISONS // len(columns) ** 2, _FEWEST_ROWS), MOST_ROWS, _MOST_CELLS // len(columns)
    )
    drawn = rows.parts.zip(partial(_drawn, columns), draws(rows.sizes, max(size, 2)))
    return np.hstack(drawn.collect(np.array, "Sampling"))


def _drawn(columns: list[int], part: Weighted, draw: Draw) -> list[np.ndarray]:
    blocks = tuple(take_rows(block, draw.positions) for block in part.batch.blocks)
    return [keys_of(cells) for cells in columns_of(Batch(len(draw.positions), blocks), columns)]
