"""The codebook: for each column, which code each value gets.

Codes run: the values or bins, then one for missing, then any stray words or the pool of rare labels.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from infosift.table.bins import Bins, dense_bins, sparse_bins
from infosift.table.blocks import each_block, starts_of
from infosift.table.survey import MOST_EXACT, LabelSurvey, NumberSurvey, SparseSurvey, Survey

if TYPE_CHECKING:
    import pyarrow as pa

_FEW = 20
_FINEST = 128
_ROWS_PER_BIN = 6
_TEXTBOOK_BINS = 10


def few_values(rows: int) -> int:
    """Up to this many distinct numbers stay as they are, and make a target a class. They must repeat."""
    return max(2, min(_FEW, 2 * rows // 3))


class Resolution(NamedTuple):
    bins: int
    keep: int
    """A column with up to this many distinct values is not binned."""
    adaptive: bool
    """The bins are a fine start, which the estimator merges as far as the rows require."""

    @staticmethod
    def choose(rows: int, *, bins: int | None, adaptive: bool) -> Resolution:
        if bins is not None:
            return Resolution(bins, bins, adaptive=False)
        keep = max(few_values(rows), min(MOST_EXACT, rows // 3))
        if adaptive:
            return Resolution(min(_FINEST, 1 << max((rows // _ROWS_PER_BIN).bit_length() - 1, 1)), keep, True)
        return Resolution(max(2, min(_TEXTBOOK_BINS, rows // 3)), keep, adaptive=False)


@dataclass(frozen=True)
class Levels:
    """For a column of labels."""

    labels: pa.Array
    pooled: bool

    @property
    def values(self) -> np.ndarray:
        return np.array([len(self.labels)])

    @property
    def extras(self) -> int:
        return int(self.pooled)


@dataclass(frozen=True)
class CodeLayout:
    """The shape of each column's codes, which is all that counting and estimating need."""

    levels: np.ndarray
    missing: np.ndarray
    """The code of a missing value."""
    ordered: np.ndarray
    """How many of the first levels are in order, if any."""
    mergeable: np.ndarray
    """The same, but 0 for columns that stay as they are."""

    @staticmethod
    def of_labels(levels: np.ndarray) -> CodeLayout:
        """Levels in no order, none of which is known to mean missing."""
        return CodeLayout(levels, levels, np.zeros_like(levels), np.zeros_like(levels))


@dataclass(frozen=True)
class Codebook:
    coders: tuple[Bins | Levels, ...]
    """One for each block."""
    layout: CodeLayout
    few: np.ndarray
    """Columns that are labels, or numbers with few values."""
    serial: np.ndarray
    pooled: np.ndarray


def make_codebook(surveys: list[Survey], rows: int, resolution: Resolution, target: int | None) -> Codebook:
    """The classes of a target are never merged, whatever the resolution."""
    widths = list(map(_width, surveys))
    starts = starts_of(widths)
    keep = np.full(starts[-1], resolution.keep)
    if target is not None:
        keep[target] = max(resolution.keep, few_values(rows))

    def coder(index: int) -> Bins | Levels:
        found, own = surveys[index], keep[starts[index] : starts[index + 1]]
        if isinstance(found, LabelSurvey):
            return _levels(found)
        if isinstance(found, SparseSurvey):
            return sparse_bins(found, rows, own, resolution.bins)
        bins = dense_bins(found, rows, own, resolution.bins)
        return bins if found.words is None else replace(bins, words=_levels(found.words).labels)

    sorted_values = sum(
        len(each) for found in surveys if isinstance(found, NumberSurvey) for each in found.samples
    )
    coders = each_block(coder, widths, 10 * sorted_values / len(surveys))
    values = np.concatenate([each.values for each in coders])
    is_ordered = np.repeat([isinstance(each, Bins) for each in coders], widths)
    distinct = np.concatenate([each.distinct if isinstance(each, Bins) else [0] for each in coders])
    few = distinct <= few_values(rows)
    layout = CodeLayout(
        levels=values + 1 + np.repeat([each.extras for each in coders], widths),
        missing=values,
        ordered=values * is_ordered,
        mergeable=values * (~few & resolution.adaptive),
    )
    serial = np.concatenate([each.serial if isinstance(each, Bins) else [False] for each in coders])
    pooled = np.repeat([isinstance(each, Levels) and each.pooled for each in coders], widths)
    return Codebook(tuple(coders), layout, few, serial, pooled)


def _width(found: Survey) -> int:
    if isinstance(found, LabelSurvey):
        return 1
    return (found.samples[0] if isinstance(found, NumberSurvey) else found.matrix).shape[1]


def _levels(found: LabelSurvey) -> Levels:
    if found.levels is not None:
        return Levels(found.levels, pooled=False)
    import pyarrow as pa
    import pyarrow.compute as pc

    seen = pa.concat_arrays(found.samples).value_counts()
    return Levels(seen.field("values").filter(pc.greater(seen.field("counts"), 1)), pooled=True)
