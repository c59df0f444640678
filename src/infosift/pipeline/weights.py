"""Sampling weights as whole numbers, so that counts still add exactly."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.engines import Parts
from infosift.errors import InputError
from infosift.table.batch import Batch
from infosift.table.cells import floats
from infosift.table.rows import column_of
from infosift.table.survey import Weighted

_LARGEST = 2**24
"""What the largest weight becomes, unless the total would then pass what a float holds exactly."""
_EXACT = 2**52


class Scale(NamedTuple):
    column: int
    name: str
    largest: float
    steps: int

    def relative(self, batch: Batch) -> np.ndarray:
        """Each row's weight, in steps."""
        shares = checked_weights(batch, self.column, self.name) / self.largest
        return np.maximum(np.rint(shares * self.steps), 1).astype(np.int64)

    def of(self, part: Weighted) -> np.ndarray:
        """Times how often each row counts."""
        return self.relative(part.batch) * (1 if part.weights is None else part.weights)


@dataclass(frozen=True)
class Weighting:
    scale: Scale
    sizes: list[int]
    """The total of each partition, in steps."""
    unit: float
    """The steps that make one row's worth of evidence: the sum of the squared weights, over their sum."""

    @property
    def effective_rows(self) -> float:
        """Kish's (1965): equally weighted rows that would tell as much."""
        return sum(self.sizes) / self.unit


def checked_weights(batch: Batch, column: int, name: str, where: np.ndarray | bool = True) -> np.ndarray:
    cells, found = column_of(batch, column), "values that are not numbers"
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        weights = floats(cells)
        wrong = weights[~((weights >= 0) & (weights < np.inf)) & where]
        if not len(wrong):
            return weights
        found = "a missing value" if np.isnan(wrong[0]) else f"{wrong[0]:g}"
    raise InputError(f'The weights in "{name}" include {found}. Each must be a number, 0 or more.')


def find_weighting(parts: Parts[Weighted], rows: int, column: int, name: str) -> Weighting | None:
    """Of rows whose weights are above 0. None if all are equal, since their scale changes nothing."""
    least, largest = np.array(parts.collect(partial(_extremes, column, name), "Checking")).T
    if least.min() == largest.max():
        return None
    scale = Scale(column, name, float(largest.max()), min(_LARGEST, _EXACT // rows))
    sizes, squares = zip(*parts.collect(partial(_sums, scale), "Checking"), strict=True)
    return Weighting(scale, list(sizes), sum(squares) / sum(sizes))


def _extremes(column: int, name: str, part: Weighted) -> tuple[float, float]:
    weights = checked_weights(part.batch, column, name)
    return weights.min(initial=np.inf), weights.max(initial=0)


def _sums(scale: Scale, part: Weighted) -> tuple[int, int]:
    """Of the weights and of their squares, exactly: by digits of 8 bits, which cannot overflow."""
    relative = scale.relative(part.batch)
    weights = relative if part.weights is None else relative * part.weights
    squares = sum(int(weights @ (relative >> shift & 255)) << shift for shift in (0, 8, 16, 24))
    return int(weights.sum()), squares
