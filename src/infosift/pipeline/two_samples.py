"""Counting two aligned tables by one codebook."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from infosift.estimators.divergence import Counts
from infosift.pipeline.coding import code_alike
from infosift.pipeline.rows import rows_that_count
from infosift.sources.source import Table
from infosift.table.blocks import starts_of
from infosift.table.codebook import Codebook
from infosift.table.survey import NumberSurvey, Survey


class Sampled(NamedTuple):
    """Some columns of one block of numbers, and each table's sample of them as rows x columns."""

    block: int
    columns: np.ndarray
    x: np.ndarray
    y: np.ndarray


class Tally(NamedTuple):
    counts: Counts
    """Of the first table as x, and of the second as y."""
    codebook: Codebook
    bins: int
    surveys: list[list[Survey]]
    firsts: np.ndarray
    """Each block's first column."""

    def samples(self, wanted: np.ndarray) -> Iterator[Sampled]:
        """Of those wanted columns that are dense numbers or dates."""
        for block in np.flatnonzero(np.logical_or.reduceat(wanted, self.firsts[:-1])).tolist():
            sides = [side[block] for side in self.surveys]
            if isinstance(sides[0], NumberSurvey) and isinstance(sides[1], NumberSurvey):
                first, end = self.firsts[block : block + 2]
                own = np.flatnonzero(wanted[first:end])
                x, y = (np.vstack([piece[:, own] for piece in side.samples]) for side in (sides[0], sides[1]))
                yield Sampled(block, first + own, x, y)


def tally(first: Table, second: Table, *, bins: int | None) -> Tally:
    """Two passes over each table: one to survey it, and one to count it."""
    coding = code_alike([rows_that_count(first), rows_that_count(second)], bins=bins, adaptive=True)
    x, y = (table.margins() for table in coding.tables)
    layout, firsts = coding.codebook.layout, starts_of([len(each.values) for each in coding.codebook.coders])
    counts = Counts(x, y, layout.levels, layout.mergeable.copy())
    return Tally(counts, coding.codebook, coding.resolution.bins, coding.surveys, firsts)
