"""The codebook: for each column, which code each value gets.

Codes run: the values or bins, then one for missing, then any stray words or the pool of rare labels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from infosift.lazy import lazy
from infosift.table.bins import Bins, dense_bins, sparse_bins
from infosift.table.blocks import each_block, starts_of
from infosift.table.schema import Schema, most_classes, most_discrete
from infosift.table.survey import MOST_EXACT, LabelSurvey, NumberSurvey, SparseSurvey, Survey

if TYPE_CHECKING:
    import pyarrow as pa

_FINEST = 128
_ROWS_PER_BIN = 6
_TEXTBOOK_BINS = 10
_FEWEST_FOR_DETAIL = 32
"""Bins. With fewer, those of the tails would be most of them."""


class Resolution(NamedTuple):
    bins: int
    keep: int
    """A column with up to this many distinct values is not binned."""
    adaptive: bool
    """The bins are a fine start, which the estimator merges as far as the rows require."""
    detailed: bool = False
    """Tails and special values get more bins, for the sake of a rare target."""
    fenced: bool = False
    """A value that has a bin to itself keeps it against the values of other tables too."""

    @staticmethod
    def choose(rows: int, *, bins: int | None, adaptive: bool, detailed: bool = False) -> Resolution:
        if bins is not None:
            return Resolution(bins, bins, adaptive=False)
        keep = min(most_discrete(rows), MOST_EXACT)
        if adaptive:
            finest = min(_FINEST, 1 << max((rows // _ROWS_PER_BIN).bit_length() - 1, 1))
            return Resolution(finest, keep, adaptive=True, detailed=detailed and finest >= _FEWEST_FOR_DETAIL)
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

    @lazy
    def starts(self) -> np.ndarray:
        """Where each column's levels start when all lie end to end."""
        return starts_of(self.levels)

    def span(self, first: int, last: int | None = None) -> slice:
        """Where those of one column lie, or of several neighbours."""
        return slice(self.starts[first], self.starts[(first if last is None else last) + 1])

    def extended(self, more: CodeLayout) -> CodeLayout:
        return CodeLayout(*map(np.append, self._arrays, more._arrays))

    def picked(self, columns: np.ndarray) -> CodeLayout:
        return CodeLayout(*(each[columns] for each in self._arrays))

    @property
    def _arrays(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)]

    @staticmethod
    def of_labels(levels: np.ndarray) -> CodeLayout:
        """Levels in no order, none of which is known to mean missing."""
        return CodeLayout(levels, levels, np.zeros_like(levels), np.zeros_like(levels))


@dataclass(frozen=True)
class Codebook:
    coders: tuple[Bins | Levels, ...]
    """One for each block."""
    layout: CodeLayout


def find_bins(
    surveys: Sequence[Survey], rows: int, resolution: Resolution, target: int | None
) -> list[Bins | None]:
    """None for a block of labels. The classes of a target are never merged, whatever the resolution."""
    widths = list(map(_width, surveys))
    starts = starts_of(widths)
    keep = np.full(starts[-1], resolution.keep)
    if target is not None:
        keep[target] = max(resolution.keep, most_classes(rows))

    def of_block(index: int) -> Bins | None:
        found, own = surveys[index], keep[starts[index] : starts[index + 1]]
        if isinstance(found, LabelSurvey):
            return None
        if isinstance(found, SparseSurvey):
            return sparse_bins(found, rows, own, resolution.bins, detailed=resolution.detailed)
        bins = dense_bins(
            found, rows, own, resolution.bins, detailed=resolution.detailed, fenced=resolution.fenced
        )
        return bins if found.words is None else replace(bins, words=found.words.with_own_level)

    sorted_values = sum(
        len(each) for found in surveys if isinstance(found, NumberSurvey) for each in found.samples
    )
    return each_block(of_block, widths, 10 * sorted_values / len(surveys))


def make_codebook(schema: Schema, resolution: Resolution) -> Codebook:
    coders: list[Bins | Levels] = []
    for found, bins in zip(schema.surveys, schema.bins, strict=True):
        if isinstance(found, LabelSurvey):
            coders.append(Levels(found.with_own_level, pooled=found.levels is None))
        elif bins is not None:
            coders.append(bins)
    return codebook_of(coders, schema, resolution)


def codebook_of(coders: Sequence[Bins | Levels], schema: Schema, resolution: Resolution) -> Codebook:
    values = np.concatenate([each.values for each in coders])
    layout = CodeLayout(
        levels=values + 1 + np.array([each.extras for each in coders]).repeat(schema.widths),
        missing=values,
        ordered=values * schema.ordered,
        mergeable=values * (~schema.classes & resolution.adaptive),
    )
    return Codebook(tuple(coders), layout)


def _width(found: Survey) -> int:
    if isinstance(found, LabelSurvey):
        return 1
    return (found.samples[0] if isinstance(found, NumberSurvey) else found.matrix).shape[1]
