"""Rows that lost all their values, which a reader of text leaves out."""

from dataclasses import replace

import numpy as np

from infosift.estimators.divergence import Counts
from infosift.sources.source import Table

_STRAY = 5
"""So many empty rows say nothing of the data, however short the table."""


def with_empty_rows(counts: Counts, missing: np.ndarray, reference: Table, current: Table) -> Counts:
    """If the tables differ in their share of such rows, those are missing in every column, as in memory."""
    before, after = reference.empty_rows, current.empty_rows
    n, m = reference.rows + before, current.rows + after
    if max(before, after) <= _STRAY or not shares_differ(before / n, after / m, n, m):
        return counts
    absent = np.zeros_like(counts.x)
    absent[counts.starts[:-1] + missing] = 1
    return replace(counts, x=counts.x + after * absent, y=counts.y + before * absent)


def shares_differ(p: float, q: float, n: int, m: int) -> bool:
    """Shares of n and of m rows, by more than three standard errors."""
    pooled = (p * n + q * m) / (n + m)
    return (p - q) ** 2 > 9 * pooled * (1 - pooled) * (1 / n + 1 / m)
