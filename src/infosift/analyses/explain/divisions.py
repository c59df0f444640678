"""How a column's values fall into levels, and how a run of those levels is described."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infosift.analyses.explain.recoding import Recoding
from infosift.estimators.segments import Choices
from infosift.results.explanation import MISSING


class Extent(NamedTuple):
    """The fields of a `Segment` that say which rows it holds."""

    label: str
    lower: float | str | None = None
    upper: float | str | None = None
    values: tuple[str, ...] | None = None
    missing: bool = False


EVERYTHING = Extent("all rows", missing=True)
NO_VALUE = Extent(MISSING, values=(), missing=True)


@dataclass(frozen=True)
class Division(ABC):
    """The `free` levels merge with their neighbours. Any before them stay together, as do the rest of the
    `ordered` ones. Each further level stays apart."""

    recoding: Recoding
    choices: Choices
    """For the ordered levels."""
    free: slice

    @property
    def ordered(self) -> int:
        return len(self.choices.digits)

    @property
    def in_order(self) -> bool:
        """Whether that order is the values' own, and was not chosen to suit the target."""
        return True

    @property
    def free_choices(self) -> Choices:
        return self.choices._replace(digits=self.choices.digits[self.free])

    def firsts(self, cuts: np.ndarray) -> np.ndarray:
        """The first level of every segment, from those among the free levels."""
        apart = np.arange(self.ordered, self.recoding.levels)
        return np.unique(np.concatenate([[0, self.free.stop], self.free.start + cuts, apart]))

    @abstractmethod
    def extents(self, firsts: Sequence[int], occupied: np.ndarray) -> list[Extent]:
        """Of the segments that start at these levels. `occupied` says which levels may hold rows."""
