"""Values by their order alone, so that no skew or outlier squeezes the rest."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri


class Ranked(NamedTuple):
    distinct: np.ndarray
    ranks: np.ndarray
    """For each row, the place of its value among those."""
    counts: np.ndarray

    @staticmethod
    def of(values: np.ndarray) -> Ranked:
        return Ranked(*np.unique(values, return_inverse=True, return_counts=True))

    @property
    def shares_below(self) -> np.ndarray:
        """For each distinct value, the share of rows with a lesser one, counting equal ones as half."""
        return (self.counts.cumsum() - self.counts / 2) / len(self.ranks)

    @property
    def normal_scores(self) -> np.ndarray:
        """Of the distinct values."""
        return ndtri(self.shares_below)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile at each row's middle rank."""
    ranked = Ranked.of(values)
    return ranked.normal_scores[ranked.ranks]
