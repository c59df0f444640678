"""Rows that lost all their values, which a reader of text leaves out."""

from typing import NamedTuple

import numpy as np

from infosift.estimators.divergence import Counts, tested

_STRAY = 5
"""So many empty rows say nothing of the data, however short the table."""


class EmptyRows(NamedTuple):
    """Each has the current table's, and then the reference's."""

    empty: tuple[int, int]
    others: tuple[int, int]

    @property
    def differ(self) -> bool:
        """If they do, such rows are missing in every column, as they would be in memory."""
        (after, before), (n, m) = self.empty, np.add(self.empty, self.others).tolist()
        return max(before, after) > _STRAY and shares_differ(after / n, before / m, n, m)

    @property
    def p_value(self) -> float:
        """They are in no fold, so what they show alone always holds up."""
        return float(tested(Counts.of_labels(*np.array([self.empty, self.others]).T))[0].p_value[0])


def shares_differ(p: float, q: float, n: int, m: int) -> bool:
    """Shares of n and of m rows, by more than three standard errors."""
    pooled = (p * n + q * m) / (n + m)
    return (p - q) ** 2 > 9 * pooled * (1 - pooled) * (1 / n + 1 / m)
