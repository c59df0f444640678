"""Taking out of the counts what differs between two tables without being drift."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from infosift.analyses.compare.empty_rows import with_empty_rows
from infosift.analyses.compare.identifiers import identifiers
from infosift.analyses.compare.level_names import BlockLevels, Naming
from infosift.dispatch.divergence import Samples
from infosift.pipeline.alignment import Aligned
from infosift.pipeline.dataset import Dataset
from infosift.sources.partitioned import ColumnType


class ComparableCounts:
    """The counts of the current table as x and of the reference as y, and what was done to them."""

    def __init__(self, samples: Samples, column_types: Sequence[ColumnType]) -> None:
        self.counts, self.schema, self.codebook = samples.counts(), samples.schema, samples.x.codebook
        self.column_types, self.bins = column_types, samples.x.resolution.bins
        self.missing = self.codebook.layout.missing
        """Each column's code for a missing value."""
        self.aside = np.zeros(len(self.missing), bool)
        """The columns that are not compared."""
        self.by_presence = np.zeros(len(self.missing), bool)
        """The columns whose values all count as one level, which leaves only whether they are missing."""
        self.notes: defaultdict[int, list[str]] = defaultdict(list)
        self.differences: defaultdict[int, list[str]] = defaultdict(list)
        """Those of format."""

    def sides(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Views of one column's counts in the reference, and in the current table."""
        own = slice(*self.counts.starts[column : column + 2])
        return self.counts.y[own], self.counts.x[own]

    def naming(self, column: int) -> Naming:
        block = int(self.schema.firsts.searchsorted(column, side="right")) - 1
        levels = BlockLevels.of(self.codebook.coders[block], self.column_types[block])
        return levels.naming(column - self.schema.firsts[block])

    def one_sided(self) -> np.ndarray:
        """The columns with a level that only one table has."""
        return self.counts.by_column((self.counts.x > 0) != (self.counts.y > 0)) > 0

    def with_texts(self) -> np.ndarray:
        """The columns of labels, and those of numbers with stray words."""
        layout = self.codebook.layout
        return layout.levels > layout.ordered + 1

    def reduce_to_presence(self, column: int) -> None:
        self.by_presence[column], missing = True, self.missing[column]
        self.counts.mergeable[column] = 0
        for side in self.sides(column):
            absent, present = side[missing], side.sum() - side[missing]
            side[:] = 0
            side[0 if missing else -1], side[missing] = present, absent


def comparable_counts(samples: Samples, aligned: Aligned, dataset: Dataset) -> ComparableCounts:
    found = ComparableCounts(samples, aligned.column_types)
    found.counts = with_empty_rows(found.counts, found.missing, *aligned.tables)
    for column, what in identifiers(samples, aligned, dataset.declared_numeric):
        if not aligned.retyped[column]:
            found.reduce_to_presence(column)
            found.aside[column] = not any(side[found.missing[column]] for side in found.sides(column))
            fate = "set aside" if found.aside[column] else "only its missing share is compared"
            found.notes[column].append(f"{what}, so {fate}")
    if (column := dataset.roles.get("weights", -1)) >= 0:
        found.reduce_to_presence(column)
        found.aside[column], found.notes[column] = True, ["the weights, so set aside"]
    for column in np.flatnonzero(found.with_texts() & found.one_sided() & ~found.by_presence).tolist():
        _respell(found, column)
    for column in np.flatnonzero(aligned.retyped).tolist():
        _judge_type(found, column, aligned)
    return found


def _respell(found: ComparableCounts, column: int) -> None:
    from infosift.analyses.compare.spellings import respell

    naming, sides = found.naming(column), found.sides(column)
    assert naming.texts is not None
    codes = np.append(naming.first_text + np.arange(len(naming.texts)), naming.missing)
    reference, current = (side[codes] for side in sides)
    if differences := respell(naming.texts, reference, current):
        found.differences[column] += differences
        sides[0][codes], sides[1][codes] = reference, current


def _judge_type(found: ComparableCounts, column: int, aligned: Aligned) -> None:
    """Values of two types can be compared if one side's all occur on the other, as 1 and "1" do."""
    missing = found.missing[column]
    reference, current = (np.delete(side, missing) > 0 for side in found.sides(column))
    if not reference.any() or not current.any():
        # A column with no values has no type, and a reader takes every "NA" in it for a blank.
        found.differences.pop(column, None)
        found.reduce_to_presence(column)
        return
    before, after = (table.kinds[column] for table in aligned.tables)
    found.differences[column].insert(0, f"the type changed from {before} to {after}")
    as_labels = not found.codebook.layout.ordered[column]
    if as_labels and (reference & ~current).any() and (current & ~reference).any():
        found.aside[column] = True
        found.notes[column].append("set aside: give it one type with numeric= or categorical=")
