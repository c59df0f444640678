"""What each row says about its value, given the columns of events, bounds and trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.analyses.fit.frequencies import refuse_dates
from infosift.analyses.fit.scheme import ABOVE, BELOW, EVENT, TRIALS, UNTIL, Scheme
from infosift.errors import InputError
from infosift.sources.text.ranges import parse_range
from infosift.table.batch import Batch, Labels, Worded
from infosift.table.cells import Cells, floats, missing_rows, stored_numbers
from infosift.table.likeness import caseless
from infosift.table.rows import column_of, columns_of

_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Rows(NamedTuple):
    """NaN where a cell is missing."""

    lower: np.ndarray
    upper: np.ndarray
    """The value lies from `lower` to `upper`."""
    censored: np.ndarray
    """Whether the row is a range because a column says so, and not because it is written as one."""
    below: np.ndarray
    above: np.ndarray
    """Its window."""
    trials: np.ndarray

    @property
    def outside(self) -> np.ndarray:
        """A censored value that only touches its window is outside it too."""
        touches = self.censored & ((self.upper == self.below) | (self.lower == self.above))
        return (self.upper < self.below) | (self.lower > self.above) | touches

    @property
    def incomplete(self) -> np.ndarray:
        return np.isnan(self.upper) | np.isnan(self.below) | np.isnan(self.above) | ~(self.trials > 0)


@dataclass(frozen=True)
class Observation:
    scheme: Scheme
    position: int
    """Of the values."""
    roles: Mapping[str, int]
    names: Sequence[str]
    decimal: str | None

    @property
    def name(self) -> str:
        return self.names[self.position]

    @property
    def censors(self) -> bool:
        return EVENT in self.roles or UNTIL in self.roles

    @property
    def has_own_windows(self) -> bool:
        return BELOW in self.roles or ABOVE in self.roles

    @property
    def is_plain(self) -> bool:
        """Whether every value is just what it says."""
        unbounded = self.scheme.below == -np.inf and self.scheme.above == np.inf
        return unbounded and not (self.censors or self.has_own_windows or TRIALS in self.roles)

    def name_of(self, role: str) -> str:
        return self.names[self.roles[role]]

    def rows(self, batch: Batch) -> Rows:
        cells = column_of(batch, self.position)
        lower, upper = self._ends(cells)
        censored = np.zeros(batch.rows, bool)
        if UNTIL in self.roles:
            upper = np.where(np.isnan(lower), np.nan, self._numbers(batch, UNTIL, np.nan))
            censored = lower < upper
        if EVENT in self.roles:
            seen = self._events(column_of(batch, self.roles[EVENT]))
            censored = (seen == 0) & ~np.isnan(lower)
            upper = np.where(censored, np.inf, np.where(seen == 1, upper, np.nan))
        below = self._numbers(batch, BELOW, _as_stored(self.scheme.below, cells))
        above = self._numbers(batch, ABOVE, _as_stored(self.scheme.above, cells))
        return Rows(lower, upper, censored, below, above, self._numbers(batch, TRIALS, np.inf))

    def usable_only(self, batch: Batch) -> Batch:
        """With no value in a row that is outside its window, or lacks its event, a bound or its trials."""
        rows = self.rows(batch)
        return self._without(batch, rows.outside | rows.incomplete)

    def uncensored_only(self, batch: Batch) -> Batch:
        return self._without(batch, self.rows(batch).censored)

    def _without(self, batch: Batch, unwanted: np.ndarray) -> Batch:
        columns = columns_of(batch, range(len(self.names)))
        columns[self.position] = _blanked(columns[self.position], unwanted)
        return Batch(batch.rows, tuple(columns))

    def _ends(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        refuse_dates(cells, self.name)
        lower = by_cell(cells, np.asarray, lambda word: self._range_of(word)[0])
        if isinstance(cells, np.ndarray):
            return lower, lower
        return lower, by_cell(cells, np.asarray, lambda word: self._range_of(word)[1])

    def _range_of(self, word: str) -> tuple[float, float]:
        if (stated := parse_range(word, self.decimal)) is None:
            raise InputError(
                f'"{self.name}" holds "{word[:40]}", but values that are censored, truncated or out of '
                "trials must be numbers. List such words in missing_values=, or choose another column."
            )
        low = stated.low if stated.has_low else np.nextafter(stated.low, np.inf)
        return low, stated.high if stated.has_high else np.nextafter(stated.high, -np.inf)

    def _numbers(self, batch: Batch, role: str, default: float) -> np.ndarray:
        if role not in self.roles:
            return np.broadcast_to(default, batch.rows)
        cells, name = column_of(batch, self.roles[role]), self.name_of(role)
        refuse_dates(cells, name)

        def number(word: str) -> float:
            stated = parse_range(word, self.decimal)
            if stated is None or stated.low < stated.high:
                raise InputError(
                    f'"{name}" holds "{word[:40]}", but {role}= takes numbers. '
                    "List such words in missing_values=, or name another column."
                )
            return stated.low

        return by_cell(cells, np.asarray, number)

    def _events(self, cells: Cells) -> np.ndarray:
        """1 where the value was seen, and 0 where it is a lower bound."""
        seen = list(map(_code, self.scheme.seen or ["1"]))

        def of_word(word: str) -> float:
            if self.scheme.seen is None and _code(word) not in (0, 1):
                raise self._unknown_event(word[:40])
            return _code(word) in seen

        def of_numbers(values: np.ndarray) -> np.ndarray:
            for value in values[(values != 0) & (values != 1) & ~np.isnan(values)][:1]:
                of_word(f"{value:.15g}")
            codes = [code for code in seen if isinstance(code, float)]
            return np.where(np.isnan(values), np.nan, np.isin(values, codes))

        return by_cell(cells, of_numbers, of_word)

    def _unknown_event(self, code: str) -> InputError:
        name = self.name_of(EVENT)
        return InputError(
            f'The events in "{name}" include "{code}". Each must be 1 or true where the value was seen, and '
            f'0 or false where it is a lower bound. Or say what means seen, as in event="{name}={code}".'
        )


def _code(word: str) -> float | str:
    """So that 2 and 2.0 are one code, as are Dead and dead, and 1 and true."""
    stated = parse_range(word)
    return stated.low if stated and stated.low == stated.high else _TRUTHS.get(caseless(word), caseless(word))


def by_cell(
    cells: Cells, of_numbers: Callable[[np.ndarray], np.ndarray], of_word: Callable[[str], float]
) -> np.ndarray:
    """A number for each row, and NaN for a missing one. Words that no row holds are not asked about."""
    if isinstance(cells, Worded):
        return np.fmax(of_numbers(floats(cells)), by_cell(cells.words, of_numbers, of_word))
    if not isinstance(cells, Labels):
        return of_numbers(floats(cells))
    numbers = np.full(len(cells.levels) + 1, np.nan)
    used = np.flatnonzero(np.bincount(cells.indexes[~missing_rows(cells)]))
    numbers[used] = [of_word(word) for word in cells.levels.take(used).to_pylist()]
    return numbers[cells.indexes]


def _as_stored(bound: float, cells: Cells) -> float:
    """As a float32, 0.7 is a little less than 0.7."""
    single = isinstance(cells, np.ndarray) and cells.dtype == np.float32
    return float(np.float32(bound)) if single else bound


def _blanked(cells: Cells, unwanted: np.ndarray) -> Cells:
    def of_words(words: Labels) -> Labels:
        return replace(words, indexes=np.where(unwanted, np.int32(-1), words.indexes))

    if isinstance(cells, Labels):
        return of_words(cells)
    numbers = stored_numbers(cells)
    numbers = np.where(unwanted, np.nan, numbers if numbers.dtype.kind == "f" else floats(cells))[:, None]
    return Worded(numbers, of_words(cells.words)) if isinstance(cells, Worded) else numbers
