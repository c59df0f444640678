"""What strata add where rows were observed in different ways: a few cells, for the test by tilting."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from infosift.families.model import Model
from infosift.families.points import Points, tapered
from infosift.families.sample import Sample
from infosift.families.strata.base import Strata, cells_for
from infosift.families.tilting import Overlaps

_MOST_CELLS = 22
# With fewer rows in a cell, the likelihood ratio is not yet chi-square.
_FEWEST_ROWS = 4


@dataclass(frozen=True)
class UnevenStrata(Strata, ABC):
    """Its strata are for counting folds, and its few cells are for the test."""

    cuts: np.ndarray
    """Between the cells."""
    evidence: np.ndarray
    """Roughly how many rows are known to lie in each cell."""
    short: Sample
    """The summary of the sample that the test uses."""

    @abstractmethod
    def overlaps(self, model: Model) -> Overlaps: ...

    @abstractmethod
    def log_shares(self, nearby: Model) -> np.ndarray:
        """Models x cells."""

    @abstractmethod
    def influence(self, shares: np.ndarray) -> np.ndarray:
        """From the shares of `Overlaps.at`, a row for each of the summary's `signed_weights`."""


def cuts_among(places: Points) -> np.ndarray:
    """Between neighbours, so that cells are small in the tails, but none is tiny."""
    rows, between = places.ranks[-1], places.midpoints
    cells = min(cells_for(rows), _MOST_CELLS)
    wanted = np.arange(len(between))
    if len(places.x) > cells:
        wanted = np.unique(places.ranks.searchsorted(tapered(cells) * rows))
    chosen, passed = [], 0.0
    for at in wanted[wanted < len(between)]:
        if min(places.ranks[at] - passed, rows - places.ranks[at]) >= _FEWEST_ROWS:
            chosen.append(at)
            passed = places.ranks[at]
    return between[chosen]
