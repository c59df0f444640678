"""Whether a row names the columns below it."""

import math
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from infosift.sources.files.preview import COLUMNS_EXAMINED, NOTHING, NUMBER, WORD, Preview
from infosift.sources.text.forms import WITH_UNIT

_UNLIKELY = 0.05
_ENOUGH = 10
"""Numbers that rarely are all in order, or all fractions, by chance."""


class Role(Enum):
    NAMES = auto()
    LIKELY_NAMES = auto()
    LIKELY_DATA = auto()
    DATA = auto()

    @property
    def names(self) -> bool:
        return self in (Role.NAMES, Role.LIKELY_NAMES)


def role_of(sample: Preview, row: int) -> Role:
    """A row holds names unless it is like the rows below it."""
    cells, families, typed = sample.rows[row], sample.families[row], sample.typed_below(row)
    if row + 1 == len(sample.rows):
        return Role.NAMES if np.isin(families, (NOTHING, WORD)).all() else Role.DATA
    filled = [at for at, cell in enumerate(cells[:COLUMNS_EXAMINED]) if cell]
    unlike = _unlike_their_columns(sample, row)
    values = [at for at in filled if typed[at] != WORD and families[at] != NOTHING and not unlike[at]]
    labels = {at: sample.below(row, at) for at in filled if typed[at] == WORD}
    recurring = sum(cells[at] in below for at, below in labels.items())

    # One stray word does not outweigh numbers and labels that are like the rest of their columns.
    if unlike.any() and unlike.sum() >= min(len(values), recurring):
        sure = unlike.sum() >= len(values) or _role_of_numbers(sample, row, values).names
        return Role.NAMES if sure else Role.LIKELY_NAMES
    if values:
        return _role_of_numbers(sample, row, values)
    # A column may be named after one of its labels, as "survived" is, but hardly several columns.
    repeating = sum(len(set(below)) < len(below) for below in labels.values())
    if recurring > 1 and 2 * recurring >= repeating:
        new = (_chance_of_a_new_label(below) for at, below in labels.items() if cells[at] not in below)
        return Role.LIKELY_DATA if math.prod(new) < _UNLIKELY else Role.DATA
    if recurring and repeating <= 1 < len(labels):  # no other column can tell
        return Role.LIKELY_DATA
    return Role.NAMES if labels and not recurring else Role.LIKELY_NAMES


def is_above_values(sample: Preview, row: int) -> bool:
    """Whether the row has a word above every column of numbers or dates, and the columns have none."""
    typed, families = sample.typed_below(row) != WORD, sample.families[row:]
    typed &= families[0] != NOTHING
    worded = families[:, typed] == WORD
    return bool(typed.any() and worded[0].all() and not worded[1:].any(axis=0).all())


def is_above_other_labels(sample: Preview, row: int) -> bool:
    """Whether none of the row's labels recurs, in columns where that is unlikely for a row of data."""
    chance = 1.0
    for at, cell in enumerate(sample.rows[row][:COLUMNS_EXAMINED]):
        below = sample.below(row, at)
        if cell and cell in below:
            return False
        if cell:
            chance *= _chance_of_a_new_label(below)
    return chance < _UNLIKELY and bool((sample.typed_below(row) == WORD).all())


def _chance_of_a_new_label(labels: Sequence[str]) -> float:
    """A column's next value is new about as often as its values occur just once (Good 1953)."""
    return (list(Counter(labels).values()).count(1) + 1) / (len(labels) + 1)


def _unlike_their_columns(sample: Preview, row: int) -> np.ndarray:
    """The cells that are not the numbers, dates or booleans which lie below them."""
    families, typed = sample.families[row], sample.typed_below(row)
    # 1st or 2019a over plain numbers is a name, and so is inf.
    dressed = sample.forms[row:] >= WITH_UNIT
    unlike = (families != typed) | (dressed[0] & ~dressed[1:].any(axis=0))
    for at, cell in enumerate(sample.rows[row][:COLUMNS_EXAMINED]):
        if not unlike[at] and cell.isalpha():
            unlike[at] = not any(map(str.isalpha, sample.below(row, at)))
    return unlike & (typed != WORD) & (families != NOTHING)


def _role_of_numbers(sample: Preview, row: int, columns: list[int]) -> Role:
    """Numbers in order may be names: years, doses, wavelengths, or the 0, 1, 2 of pandas."""
    numbers, cells = sample.readings.values[row:, columns], sample.rows[row]
    top, below = numbers[0], numbers[1:]
    steps = np.sign(np.diff(numbers))
    if (sample.families[row, columns] != NUMBER).any() or abs(steps[0].sum()) < len(top) - 1:
        return Role.DATA
    counting, labelled = (top == np.arange(len(top))).all(), sample.families[row, 0] in (NOTHING, WORD)
    whole = all(cells[at].isdigit() for at in columns)
    written = [cell for at in columns for cell in sample.below(row, at) if cell]

    # The chance that a row of data would hold nothing but years.
    by_luck = (_are_years(below).sum() / max(len(written), 1)) ** len(top)
    years = whole and _are_years(top).all() and by_luck <= _UNLIKELY
    above_fractions = whole and not any(cell.lstrip("-").isdigit() for cell in written)
    alone_in_order = len(top) > 2 and (steps[1:] == steps[0]).all(axis=1).mean() < _UNLIKELY
    enough = len(written) >= _ENOUGH
    if counting and (not cells[0] or alone_in_order or (above_fractions and (enough or len(top) > 1))):
        return Role.LIKELY_NAMES
    if (years and len(top) > 1) or (alone_in_order and len(top) >= _ENOUGH):
        return Role.LIKELY_NAMES
    if enough and (above_fractions or alone_in_order):
        return Role.LIKELY_NAMES if labelled else Role.LIKELY_DATA
    return Role.LIKELY_DATA if years or (counting and whole and len(top) == len(cells)) else Role.DATA


def _are_years(numbers: np.ndarray) -> np.ndarray:
    return (numbers >= 1700) & (numbers < 2200)
