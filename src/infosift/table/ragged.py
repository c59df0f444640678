"""A run of values for each column, end to end, so that a wide table costs no Python for each column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from infosift.lazy import lazy
from infosift.table.blocks import ranges, starts_of


@dataclass(frozen=True)
class Runs:
    """Where each column's values lie."""

    sizes: np.ndarray

    @lazy
    def starts(self) -> np.ndarray:
        """And where the last one ends."""
        return starts_of(self.sizes)

    @lazy
    def places(self) -> np.ndarray:
        """Each value's place in its run."""
        return np.arange(self.starts[-1]) - self.spread(self.starts[:-1])

    @lazy
    def owners(self) -> np.ndarray:
        """Each value's column."""
        return self.spread(np.arange(len(self.sizes)))

    def span(self, column: int) -> slice:
        return slice(self.starts[column], self.starts[column + 1])

    def of(self, columns: np.ndarray) -> np.ndarray:
        """Where the values of these columns lie."""
        return ranges(self.starts[columns], self.sizes[columns])

    def spread(self, by_column: np.ndarray) -> np.ndarray:
        return by_column.repeat(self.sizes, axis=-1)

    def sums(self, values: np.ndarray) -> np.ndarray:
        dtype, filled = np.result_type(values, np.int64), self.sizes > 0
        sums = np.zeros((*values.shape[:-1], len(filled)), dtype)
        sums[..., filled] = np.add.reduceat(values, self.starts[:-1][filled], axis=-1, dtype=dtype)
        return sums

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each value, the sum of its run."""
        return self.spread(self.sums(values))

    def before(self, values: np.ndarray) -> np.ndarray:
        """For each value, the sum of those before it in its run."""
        sums = starts_of(values)
        return sums[:-1] - self.spread(sums[self.starts[:-1]])

    def padded(self, values: np.ndarray, blank: float) -> np.ndarray:
        """A line for each column."""
        lines = np.full((len(self.sizes), max(self.sizes.max(initial=0), 1)), blank, values.dtype)
        lines[np.arange(lines.shape[1]) < self.sizes[:, None]] = values
        return lines
