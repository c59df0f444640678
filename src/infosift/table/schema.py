"""What each column is, from its survey alone: neither its name nor its source has a say."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from infosift.lazy import lazy
from infosift.table.batch import Kind, is_missing
from infosift.table.blocks import starts_of
from infosift.table.ends import Ends
from infosift.table.survey import MOST_EXACT, LabelSurvey, NumberSurvey, SparseSurvey, Survey

if TYPE_CHECKING:
    from infosift.table.bins import Bins

NEARLY_ALL = 0.95
MOST_CLASSES = 20
_MOSTLY = 0.75
_FEWEST_TEXT_IDS = 5
_FEWEST_NUMBERED_IDS = 20


def most_classes(rows: int) -> int:
    """Up to this many distinct numbers are classes, as labels are. They must repeat."""
    return max(2, min(MOST_CLASSES, 2 * rows // 3))


def most_discrete(rows: int) -> int:
    """Up to this many distinct numbers are discrete: each has three rows, on average."""
    return max(most_classes(rows), rows // 3)


@dataclass(frozen=True)
class Schema:
    """Each fact has one entry for each column."""

    names: Sequence[str]
    kinds: Sequence[Kind]
    rows: int
    surveys: Sequence[Survey]
    bins: Sequence[Bins | None]
    """Both have one entry for each block. Finding the bins of numbers also counts their distinct values."""

    @lazy
    def widths(self) -> list[int]:
        """Of the blocks."""
        return [1 if bins is None else len(bins.distinct) for bins in self.bins]

    @lazy
    def firsts(self) -> np.ndarray:
        """Each block's first column, and then the number of columns."""
        return starts_of(self.widths)

    @lazy
    def ordered(self) -> np.ndarray:
        """Numbers and dates, and not labels."""
        return np.array([bins is not None for bins in self.bins]).repeat(self.widths)

    @lazy
    def distinct(self) -> np.ndarray:
        """Missing apart. Past MOST_EXACT numbers this is a lower bound, and for pooled labels an estimate."""
        return self._by_column(lambda labels: labels.distinct, lambda _, bins: bins.distinct)

    @lazy
    def classes(self) -> np.ndarray:
        """Labels, or so few numbers that they are never merged. As a target, such a column is a class."""
        return ~self.ordered | (self.distinct <= most_classes(self.rows))

    @lazy
    def discrete(self) -> np.ndarray:
        """What the textbook formulas take value by value: labels, numbers that repeat, and class numbers."""
        repeating = ~self.ordered | (self.distinct <= min(most_discrete(self.rows), MOST_EXACT))
        return repeating | self._are_class_numbers(~repeating)

    @lazy
    def pooled(self) -> np.ndarray:
        """Too many labels for each to have a level."""
        return self._by_column(lambda labels: labels.levels is None, lambda _, bins: False)

    @lazy
    def constant(self) -> np.ndarray:
        """The same in every row, whether that is a value or missing."""
        if self.distinct.min() > 1:
            return np.zeros(len(self.distinct), bool)
        return self._by_column(self._is_one_label, _is_one_number)

    @lazy
    def unique(self) -> np.ndarray:
        """Labels that hardly ever repeat."""
        return self._by_column(
            lambda labels: labels.distinct >= NEARLY_ALL * labels.present, lambda *_: False
        )

    @lazy
    def identifier(self) -> np.ndarray:
        """Labels that hardly ever repeat, and whole numbers that cannot have avoided it by luck."""
        found = self.unique & (self.distinct >= _FEWEST_TEXT_IDS)
        for columns, sample in self.samples(self.many_wholes):
            found[columns] = _never_repeat_by_design(sample, self.rows)
        return found

    @lazy
    def row_number(self) -> np.ndarray:
        """An ID that runs with the rows. A short run from further up may as well be years or ages."""
        found = self.identifier & self.ordered
        for columns, sample in self.samples(found.copy()):
            for column, values in zip(columns, sample.T, strict=True):
                values = values[~is_missing(values)]
                counts_rows = values.min() in (0, 1) or self.rows > MOST_EXACT
                found[column] = counts_rows and runs_with_the_rows(values)
        return found

    @lazy
    def many_wholes(self) -> np.ndarray:
        """A quick screen for IDs: numbers that are whole at both ends, and distinct in half of the sample."""

        def of_numbers(found: NumberSurvey | SparseSurvey, bins: Bins) -> np.ndarray | bool:
            drawn = sum(map(len, found.samples)) if isinstance(found, NumberSurvey) else 0
            return drawn > 0 and bins.distinct >= drawn / 2

        wanted = self._by_column(lambda _: False, of_numbers) & (self.distinct > 1)
        if wanted.any():
            wanted &= _are_whole(self.ends.lowest) & _are_whole(self.ends.highest)
            wanted[wanted] = self.are(Kind.NUMERIC, np.flatnonzero(wanted))
        return wanted

    @lazy
    def ends(self) -> Ends:
        """Those of the sample, and NaN for labels."""
        blank = np.full((len(Ends._fields), 1), np.nan)
        return Ends(*np.hstack([blank if bins is None else bins.ends for bins in self.bins]))

    def are(self, kind: Kind, columns: np.ndarray) -> np.ndarray:
        return np.array([self.kinds[column] == kind for column in columns.tolist()], bool)

    def samples(self, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Of the wanted columns that are dense numbers or dates: some positions, and their sampled rows."""
        if not wanted.any():
            return
        for block in np.flatnonzero(np.logical_or.reduceat(wanted, self.firsts[:-1])).tolist():
            found, (first, end) = self.surveys[block], self.firsts[block : block + 2]
            if isinstance(found, NumberSurvey):
                own = np.flatnonzero(wanted[first:end])
                yield first + own, np.vstack([piece[:, own] for piece in found.samples])

    def _by_column(
        self, of_labels: Callable[[LabelSurvey], Any], of_numbers: Callable[[Any, Bins], Any]
    ) -> np.ndarray:
        """Each function gives one value for its whole block, or an array with one for each column."""
        pieces: list[Any] = []
        for found, bins in self._runs:
            if bins is None:
                pieces.append(list(map(of_labels, found)))
            else:
                own = of_numbers(found, bins)
                pieces.append(own if isinstance(own, np.ndarray) else np.full(len(bins.distinct), own))
        return np.concatenate(pieces)

    @lazy
    def _runs(self) -> list[tuple[Any, Bins | None]]:
        """Each survey of numbers with its bins, and neighbouring surveys of labels as one list."""
        runs: list[tuple[Any, Bins | None]] = []
        for found, bins in zip(self.surveys, self.bins, strict=True):
            if bins is None and runs and runs[-1][1] is None:
                runs[-1][0].append(found)
            else:
                runs.append(([found] if bins is None else found, bins))
        return runs

    def _is_one_label(self, labels: LabelSurvey) -> bool:
        return labels.distinct == 0 or (labels.distinct == 1 and labels.present == self.rows)

    def _are_class_numbers(self, wanted: np.ndarray) -> np.ndarray:
        """Whole numbers that count from 0 or 1, as encoded labels do: a few, or with hardly any left out."""
        if not wanted.any():
            return wanted
        with np.errstate(invalid="ignore", over="ignore"):
            span = self.ends.highest - self.ends.lowest + 1
        filled = (span <= MOST_CLASSES) | (self.distinct >= _MOSTLY * span)
        wanted = wanted & np.isin(self.ends.lowest, (-1, 0, 1)) & filled
        found = np.zeros(len(wanted), bool)
        for columns, sample in self.samples(wanted):
            whole = (_are_whole(sample) | is_missing(sample)).all(axis=0)
            found[columns] = whole & self.are(Kind.NUMERIC, columns) & ~self.identifier[columns]
        return found


def runs_with_the_rows(values: np.ndarray, against: float = 1 - NEARLY_ALL) -> bool:
    """Whether the values rise, or fall, with at most this share of their steps `against` the rest."""
    rises, falls = np.count_nonzero(values[1:] > values[:-1]), np.count_nonzero(values[1:] < values[:-1])
    return bool(min(rises, falls) <= against * (rises + falls))


def _is_one_number(found: NumberSurvey | SparseSurvey, bins: Bins) -> np.ndarray | bool:
    if bins.extras:
        return False
    constant, lone = bins.distinct == 0, np.flatnonzero(bins.distinct == 1)
    if len(lone):
        constant[lone] = ~found.have_gaps(lone)
    return constant


def _are_whole(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) & (values == np.floor(values))


def _never_repeat_by_design(sample: np.ndarray, rows: int) -> np.ndarray:
    """About one whole number for each row, or too crowded for luck.

    Among m draws from a range of R whole numbers, none repeats with probability at most exp(-m^2 / 2R).
    """
    values = np.sort(sample, axis=0)
    absent = is_missing(values)
    drawn = np.count_nonzero(~absent, axis=0)
    distinct = ((values[1:] > values[:-1]) | absent[1:] | absent[:-1]).all(axis=0)
    floats = np.where(absent, np.nan, values).astype(float, copy=False).clip(-(2.0**64), 2.0**64)
    span = np.fmax.reduce(floats, axis=0) - np.fmin.reduce(floats, axis=0) + 1
    room_for_all = span >= 0.99 * rows * drawn / len(values)
    crowded = room_for_all & ((span <= 1.1 * rows) | (drawn**2 >= 24 * span))
    return distinct & crowded & (drawn >= _FEWEST_NUMBERED_IDS) & (_are_whole(values) | absent).all(axis=0)
