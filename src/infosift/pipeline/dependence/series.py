"""Whether one column, seen without the rest of its table, runs in time or in groups."""

import numpy as np

from infosift.pipeline.dependence.correlation import (
    agree_within,
    even_starts,
    neighbours_agree,
    stretch_means,
)
from infosift.pipeline.dependence.excerpt import bounded_scores
from infosift.pipeline.dependence.sorting import WINDOWS, Stretches
from infosift.table.schema import runs_with_the_rows

_SURE = 3.7
"""Standard errors. One shuffled column in 10,000 passes by luck."""
_SURE_LOCALLY = 2.6
_STRETCH = 16
"""Rows. Short, so that few stretches hold a step between two classes."""
_FEWEST_CHANGES = 20
_ONE_WAY = 0.2
"""With a smaller share of steps against the rest, values were sorted, if only within groups of five."""


def is_series(values: np.ndarray, positions: np.ndarray, *, ordered: bool) -> bool:
    """Of the values at some ascending positions.

    Sorting by the column makes it run one way. Sorting by another gives it a trend or steps, around which
    neighbours are unrelated.
    """
    if len(values) <= _FEWEST_CHANGES:
        return False
    scores, neighbours = bounded_scores(values[None]), positions[1:] - positions[:-1] == 1
    if not neighbours_agree(scores, neighbours, _SURE)[0]:
        return False
    if not ordered:
        _, firsts, labels = np.unique(values, return_index=True, return_inverse=True)
        values = firsts[labels]
    (means,) = stretch_means(scores, even_starts(len(values), min(WINDOWS, len(values))))
    changes = np.count_nonzero(values[1:] != values[:-1])
    if changes < _FEWEST_CHANGES or any(runs_with_the_rows(each, _ONE_WAY) for each in (values, means)):
        return False
    stretches = Stretches(even_starts(len(values), round(len(values) / _STRETCH)), sloping=True)
    return bool(agree_within(scores, neighbours, _SURE_LOCALLY, stretches)[0])
