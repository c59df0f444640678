"""Whether a row names the columns below it."""

from collections import Counter
from itertools import pairwise

import numpy as np

from infosift.sources.files.preview import COLUMNS_EXAMINED, MOMENT, NOTHING, NUMBER, WORD, Preview
from infosift.sources.text.forms import NUMBERS, WITH_UNIT, Form, among


def names_columns(sample: Preview, row: int) -> tuple[bool, bool]:
    """Whether the row is a header, and whether that is beyond doubt."""
    top, families, typed = sample.rows[row], sample.families[row], sample.typed_below(row)
    if row + 1 == len(sample.rows):
        return bool(np.isin(families, (NOTHING, WORD)).all()), True
    filled = np.flatnonzero(families != NOTHING).tolist()
    # Files that were joined repeat their header, which says nothing against it.
    others = [other for other in sample.rows[row + 1 :] if other != top or len(top) == 1]
    texts = [at for at in filled if typed[at] == WORD]
    # 1st or 2019a over plain numbers is a name, not a number with a unit.
    dressed = sample.forms >= WITH_UNIT
    unlike = (families != typed) | (dressed[row] & ~dressed[row + 1 :].any(axis=0))
    below = {at: [other[at] for other in others if at < len(other)] for at in filled}
    novel = {at for at in filled if top[at] not in below[at]}
    names = [at for at in filled if typed[at] != WORD and unlike[at] and at in novel]
    values = [at for at in filled if typed[at] != WORD and not unlike[at]]
    recurring = set(texts) - novel
    series = _is_series(sample, row, values)
    # One stray word does not outweigh several numbers and labels that are like the rest of their columns.
    if names and (series or len(names) >= min(len(values), len(recurring))):
        return True, len(names) >= len(values) or series
    if series:
        return True, False

    def repeated(times: int) -> list[int]:
        return [at for at in texts if times * len(set(below[at])) <= len(below[at])]

    if values:
        header = not recurring and len(values) <= len(repeated(10))
        return header, not header
    repeating = recurring.union(repeated(2))
    return not recurring or 2 * len(recurring) < len(repeating), bool(repeating) or len(top) > 1


def chance_as_data(sample: Preview, row: int) -> float:
    """If no cell of the row occurs below, how likely that is for a row of data, and otherwise 1.

    A column's next value is new about as often as its values occur just once (Good 1953).
    """
    chance = 1.0
    for at, cell in enumerate(sample.rows[row][:COLUMNS_EXAMINED]):
        times = Counter(sample.column(at, row + 1))
        if cell and cell in times:
            return 1.0
        if cell:
            chance = min(chance, (list(times.values()).count(1) + 1) / (times.total() + 1))
    return chance


def _is_series(sample: Preview, row: int, columns: list[int]) -> bool:
    """Numbers as names: the 0, 1, 2 that pandas writes, years, or wavelengths."""

    def numbers(at: int) -> list[float]:
        try:
            return [float(sample.rows[at][column]) for column in columns]
        except (ValueError, IndexError):
            return []

    def rising(values: list[float]) -> bool:
        return len(values) > 1 and all(a < b for a, b in pairwise(values))

    top, following = numbers(row), numbers(row + 1)
    if top and all(year in range(1800, 2100) for year in top) and (rising(top) or rising(top[::-1])):
        return not any(1700 < value < 2200 for value in following)
    # Doses or years over measurements: id,0,5,10 or country,2020.
    forms = sample.forms[row:, columns]
    fractions = bool((forms[1:] != Form.WHOLE).all())
    only_whole = len(forms) > 10 and (forms[0] == Form.WHOLE).all() and fractions
    if top and only_whole and sample.families[row, 0] == WORD and (rising(top) or 1800 < top[0] < 2100):
        return True
    if sample.rows[row] == ["0"] and len(forms) > 10:  # a pandas Series without a name
        return all("." in cell for cell in sample.column(0, row + 1))
    if not rising(top):
        return False
    if top == list(range(len(top))):
        return fractions or not sample.rows[row][0] or (len(top) > 2 and following[:1] != [len(top)])
    return len(top) >= 10 and bool(following) and not rising(following)


def holds_units(sample: Preview, row: int) -> bool:
    """Whether the row has words, such as kg, above all the numbers."""
    if row + 2 >= len(sample.rows):
        return False
    cells, families = sample.rows[row], sample.families[row]
    if not "".join(cells).strip("-+:= "):
        return True  # a rule, or no column has a unit
    worded = np.flatnonzero((sample.typed_below(row) == NUMBER) & (families == WORD)).tolist()
    if not worded or among(sample.forms[row], NUMBERS).any() or (families == MOMENT).any():
        return False
    if any(cells[at] in sample.column(at, row + 1) for at in np.flatnonzero(families == WORD).tolist()):
        return False
    others_empty = len(cells) > 1 and sum(cell not in ("", "-") for cell in cells) == 1
    return len(worded) > 1 or cells[worded[0]][0] in "([$€£%°" or others_empty
