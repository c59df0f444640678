"""The distinct values of an array, and the rows that hold each."""

import numpy as np


def value_counts(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The values ascend, and the counts have the type of the weights. No value may be NaN."""
    if weights is None:
        return np.unique(values, return_counts=True)
    order = np.argsort(values)
    values = values[order]
    firsts = np.flatnonzero(np.append(len(values) > 0, values[1:] != values[:-1]))
    return values[firsts], np.add.reduceat(weights[order], firsts)


def chance_of_a_match(counts: np.ndarray) -> float:
    """That two different rows have the same value, which is Simpson's (1949) index.

    >>> chance_of_a_match(np.array([3, 2]))
    0.4
    """
    rows = int(counts.sum())
    return float(counts @ (counts - 1)) / (rows * (rows - 1))
