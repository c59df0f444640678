"""Rows that are in the table twice, as after a join or oversampling, would each give the other away."""

import numpy as np

from infosift.estimators.joint import Columns
from infosift.table.folds import FOLDS

_MOST_DISTINCT, _SAME_TARGET = 0.8, 0.9
"""Of the rows, and of the repeats. A few repeats flatter the total too little to matter."""
_LUCK = 3
"""Nats beyond which no two rows are alike by accident."""


def equal_rows(columns: Columns, target: np.ndarray) -> np.ndarray | None:
    """A number for each set of equal rows, if some repeat and the columns are too fine for an accident.

    The finest column does not count, since it may simply be a label that determines the others.
    """
    rows, starts = len(target), columns.tables.starts[:-1]
    if len(starts) < 2:
        return None
    totals = np.add.reduceat(columns.margins.astype(float), starts)
    surprises = -np.log(np.add.reduceat(np.square(columns.margins, dtype=float), starts) / totals**2)
    if surprises.sum() - surprises.max() < np.log(rows) + _LUCK:
        return None
    by_row = np.ascontiguousarray(columns.codes.T)
    _, firsts, groups = np.unique(
        by_row.view(f"V{by_row[0].nbytes}")[:, 0], return_index=True, return_inverse=True
    )
    repeats, differing = rows - len(firsts), np.count_nonzero(target != target[firsts][groups])
    if not FOLDS <= len(firsts) < _MOST_DISTINCT * rows or differing > (1 - _SAME_TARGET) * repeats:
        return None
    return np.random.default_rng(0).permutation(len(firsts))[groups]
