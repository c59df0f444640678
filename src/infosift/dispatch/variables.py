"""A whole column in the forms that neighbours, cells, trends and the joint model take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from infosift.estimators.ranks import normal_scores
from infosift.lazy import lazy
from infosift.pipeline.coding import Coding
from infosift.pipeline.distinct import row_codes
from infosift.table.batch import Labels, Worded
from infosift.table.cells import Cells, floats

_TAIL_STRETCH = 1.4
"""Bins are narrower in the tails, as in the best quantiser of a normal distribution."""


@dataclass(frozen=True)
class Variable:
    name: str
    numbers: np.ndarray
    """NaN where a row has none."""
    labels: np.ndarray
    """0 where a row has a number. Otherwise a code for its label or word, or for being missing."""
    are_classes: bool
    """Labels, or so few numbers that they are never merged."""

    @staticmethod
    def of(name: str, cells: Cells, are_classes: bool) -> Variable:
        if isinstance(cells, Labels):
            return Variable(name, np.full(len(cells.indexes), np.nan), cells.indexes + 2, are_classes=True)
        numbers = floats(cells)
        words = cells.words.indexes + 2 if isinstance(cells, Worded) else 1
        return Variable(name, numbers, np.isnan(numbers) * words, are_classes)

    @staticmethod
    def of_numbers(name: str, numbers: np.ndarray) -> Variable:
        return Variable(name, numbers, np.isnan(numbers).astype(np.int64), are_classes=False)

    @staticmethod
    def of_labels(name: str, codes: np.ndarray) -> Variable:
        return Variable(name, np.full(len(codes), np.nan), codes + 1, are_classes=True)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: np.ndarray) -> Variable:
        return replace(self, numbers=self.numbers[rows], labels=self.labels[rows])

    @lazy
    def present(self) -> np.ndarray:
        """The rows that have a number."""
        return self.labels == 0

    @lazy
    def ordered(self) -> bool:
        return bool(self.present.any())

    @lazy
    def scores(self) -> np.ndarray:
        """The normal scores of the numbers, and 0 where there is none."""
        scores = np.zeros(len(self))
        scores[self.present] = normal_scores(self.numbers[self.present])
        return scores

    @lazy
    def as_normal_draws(self) -> np.ndarray:
        """The same order among random normal numbers. Scores are evenly spaced, as no sample's values are."""
        draws = np.sort(np.random.default_rng(0).normal(size=len(self)))
        return draws[(ndtr(self.scores) * len(self)).astype(np.int64)]

    @lazy
    def keys(self) -> np.ndarray:
        """Equal where the values are."""
        return combinations([self.numbers, self.labels]) if self.ordered else self.labels

    @lazy
    def codes(self) -> np.ndarray:
        """The same from 0 up, in order and with the numbers first."""
        return self._with_labels(self.scores)

    def binned(self, bins: int) -> np.ndarray:
        """The same, with measurements in at most so many bins."""
        if self.codes[self.present].max(initial=0) < bins:
            return self.codes
        return self._with_labels(np.floor(bins * ndtr(self.scores / _TAIL_STRETCH)))

    def unrounded(self, random: np.random.Generator) -> Variable:
        """Equal numbers are spread at random over their cell, which leaves all information as it is."""
        finite = np.isfinite(self.numbers)
        distinct, places, counts = np.unique(self.numbers[finite], return_inverse=True, return_counts=True)
        gaps = np.diff(distinct / 2, prepend=-np.inf, append=np.inf)
        reach = np.where((counts > 1) & (len(counts) > 1), np.minimum(gaps[:-1], gaps[1:]), 0)
        numbers = self.numbers.copy()
        numbers[finite] += reach[places] * random.uniform(-1, 1, len(places))
        return replace(self, numbers=numbers)

    def flags(self, most: int) -> np.ndarray:
        """Flags x rows, for the commonest labels but the first."""
        commonest = np.argsort(-(counts := np.bincount(self.labels)), kind="stable")[1 : most + 1]
        return self.labels == commonest[counts[commonest] > 0, None]

    def _with_labels(self, numbers: np.ndarray) -> np.ndarray:
        keys = np.where(self.present, numbers, numbers.max() + self.labels)
        return np.unique(keys, return_inverse=True)[1]


def variables(coding: Coding, columns: Sequence[int]) -> list[Variable]:
    schema, whole = coding.schema, coding.rows.whole_columns(columns)
    return [
        Variable.of(schema.names[column], cells, bool(schema.classes[column]))
        for column, cells in zip(columns, whole, strict=True)
    ]


def combinations(codes: Sequence[np.ndarray]) -> np.ndarray:
    """One code for each distinct row."""
    return row_codes([each[:, None] for each in codes])
