"""What all strata have, and which of them a row is in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infosift.families.intervals import inner_points
from infosift.families.sample import Sample
from infosift.lazy import lazy


class Recorded(NamedTuple):
    """Some rows, or a sample's outcomes. A value is a range from itself to itself."""

    lower: np.ndarray
    upper: np.ndarray
    trials: np.ndarray | None = None
    windows: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True)
class Strata:
    edges: np.ndarray
    observed: np.ndarray
    """The rows below the first edge, between each two, and from the last."""
    outcomes: np.ndarray
    """How many recordable outcomes each range holds: infinitely many, for exact values."""

    @lazy
    def occupied(self) -> tuple[int, int]:
        """The first and the last range that holds a row."""
        first, last = np.flatnonzero(self.observed)[[0, -1]].tolist()
        return first, last

    def of_rows(self, rows: Recorded) -> list[np.ndarray]:
        """The stratum of each outcome, and where windows differ also that of each window."""
        return [self.edges.searchsorted(inner_points(rows.lower, rows.upper), side="right")]

    def holding(self, sample: Sample) -> np.ndarray:
        """The stratum of each of the sample's `signed_weights`."""
        lower, upper = (np.append(sample.values, ends) for ends in sample.intervals[:2])
        return np.concatenate(self.of_rows(Recorded(lower, upper, sample.trials, sample.windows[:2])))


def cells_for(rows: float) -> int:
    """How many cells a test of so many rows should have."""
    return round(2 * rows**0.4)
