"""The outermost values of columns of numbers."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

PLACES = np.array([[0], [1], [-2], [-1]])
"""Where the fields of `Ends` lie among ascending values."""


class Ends(NamedTuple):
    """Each column's two lowest and two highest distinct values."""

    lowest: np.ndarray
    next_lowest: np.ndarray
    next_highest: np.ndarray
    highest: np.ndarray

    @staticmethod
    def of(distinct: np.ndarray) -> Ends:
        """From the ascending values of one column."""
        return Ends(*distinct.take(PLACES, mode="wrap"))
