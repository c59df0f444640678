"""Rows that lost all their values, which a reader of text leaves out."""

from dataclasses import replace

import numpy as np

from infosift.estimators.binned import Information
from infosift.estimators.divergence import Counts, tested
from infosift.sources.source import Table

_STRAY = 5
"""So many empty rows say nothing of the data, however short the table."""


def with_empty_rows(counts: Counts, missing: np.ndarray, reference: Table, current: Table) -> Counts:
    """If the tables differ in their share of such rows, those are missing in every column, as in memory."""
    if not _differ_in_empty_rows(reference, current):
        return counts
    before, after = reference.empty_rows, current.empty_rows
    absent = np.zeros_like(counts.x)
    absent[counts.starts[:-1] + missing] = 1
    return replace(counts, x=counts.x + after * absent, y=counts.y + before * absent)


def held_with_empty_rows(
    held: Information, independent: Information, reference: Table, current: Table
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's p-value and score. Empty rows are in no fold, so what they show alone always holds up."""
    if not _differ_in_empty_rows(reference, current):
        return held.p_value, held.score
    sides = (np.array([table.rows, table.empty_rows]) for table in (current, reference))
    alone, _ = tested(Counts.of_labels(*sides))
    return (
        np.minimum(held.p_value, np.maximum(alone.p_value, independent.p_value)),
        np.maximum(held.score, np.minimum(alone.score, independent.score)),
    )


def _differ_in_empty_rows(reference: Table, current: Table) -> bool:
    before, after = reference.empty_rows, current.empty_rows
    n, m = reference.rows + before, current.rows + after
    return max(before, after) > _STRAY and shares_differ(before / n, after / m, n, m)


def shares_differ(p: float, q: float, n: int, m: int) -> bool:
    """Shares of n and of m rows, by more than three standard errors."""
    pooled = (p * n + q * m) / (n + m)
    return (p - q) ** 2 > 9 * pooled * (1 - pooled) * (1 / n + 1 / m)
