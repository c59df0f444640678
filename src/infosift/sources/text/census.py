"""What the cells of each column look like, in a form that merges across partitions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from infosift.sources.buffers import to_arrow, values
from infosift.sources.labels import looked_up
from infosift.sources.text.empty_rows import NO_EMPTY_ROWS, EmptyRows
from infosift.sources.text.forms import FORMS, NUMBERS, WITH_UNIT, Form, among
from infosift.sources.text.numbers import units_of
from infosift.sources.text.parsing import ParsedColumns
from infosift.sources.text.spellings import Spellings
from infosift.table.long_labels import abbreviated

MOST_EXAMPLES = 200
_UNITS, _TWINS = FORMS, FORMS + 1  # stand in for forms in the keys of `examples`
_INEXACT = (Form.LONG, Form.INFINITE)  # forms whose value as a float does not tell them apart
_NO_DIGIT = re.compile(r"[.,]0*$|^\W?0(?=[.,]\d*[1-9])|\W")


@dataclass(frozen=True)
class Census:
    sizes: tuple[int, ...]
    """The rows in each partition."""
    form_counts: np.ndarray
    """Columns x forms. Blank cells are not counted."""
    unspelled: np.ndarray
    """For each column, whether some numbers were parsed without keeping their spelling."""
    examples: dict[tuple[int, int], tuple[str, ...]]
    """The first distinct texts by column and form, except for numbers without a unit."""
    empty_rows: EmptyRows = NO_EMPTY_ROWS

    def __add__(self, other: Census) -> Census:
        examples = dict(self.examples)
        for key, texts in other.examples.items():
            examples[key] = tuple(dict.fromkeys(examples.get(key, ()) + texts))[:MOST_EXAMPLES]
        return Census(
            self.sizes + other.sizes,
            self.form_counts + other.form_counts,
            self.unspelled | other.unspelled,
            examples,
            self.empty_rows + other.empty_rows,
        )

    def texts(self, column: int, forms: Sequence[int] | np.ndarray) -> list[str]:
        return [text for form in forms for text in self.examples.get((column, form), ())]

    def twins(self, column: int) -> list[str]:
        """Two spellings of one number or time, if there are any."""
        return self.texts(column, [_TWINS])[:2]

    def mixed(self) -> list[int]:
        """The columns that have numbers with a unit or a trailing minus, or numbers beside something else."""
        counts = self.form_counts
        beside = counts[:, NUMBERS].any(axis=1) & counts[:, NUMBERS.stop :].any(axis=1)
        dressed = counts[:, WITH_UNIT:].any(axis=1) | (counts[:, Form.TRAILING_MINUS] > 0)
        return np.flatnonzero(beside | dressed).tolist()

    def units(self, column: int) -> list[str]:
        return self.texts(column, [_UNITS])


def census_of(stacks: Sequence[ParsedColumns]) -> Census:
    all_counts, first = [], 0
    examples: dict[tuple[int, int], tuple[str, ...]] = {}
    for stack in stacks:
        form_counts = stack.form_counts
        if stack.spellings is not None and stack.indexes is not None:
            form_counts = form_counts + _count_forms(stack.spellings.readings.forms, stack.indexes)
            examples |= _examples(stack, form_counts, first)
            examples |= {
                (first + column, _TWINS): pair for column, pair in _twins(stack.spellings, stack.indexes)
            }
        all_counts.append(form_counts)
        first += len(form_counts)
    unspelled = np.concatenate([stack.form_counts.any(axis=1) for stack in stacks])
    return Census((stacks[0].shape[1],), np.vstack(all_counts), unspelled, examples)


def some_numbers(stack: ParsedColumns, column: int, most: int) -> set[float]:
    """Up to `most` of a column's distinct numbers."""
    found = [] if stack.numbers is None else [stack.numbers[column].astype(float)]
    if stack.spellings is not None and stack.indexes is not None:
        readings = stack.spellings.readings
        numbers = np.where(among(readings.forms % WITH_UNIT, NUMBERS), readings.values, np.nan)
        found.append(looked_up(numbers, stack.indexes[column], np.nan))
    cells = np.concatenate(found)
    return set(to_arrow(cells[~np.isnan(cells)]).unique()[:most].to_pylist())


def _twins(spellings: Spellings, indexes: np.ndarray) -> Iterator[tuple[int, tuple[str, str]]]:
    """For each column that has them, two texts with other digits and one value. A closing .0 is no digit."""
    readings = spellings.readings
    exact = among(readings.forms, NUMBERS) & ~np.isin(readings.forms, _INEXACT)
    numbers = np.flatnonzero(exact | (readings.forms == Form.TIME))
    _, number, times = np.unique(readings.values[numbers], return_inverse=True, return_counts=True)
    shared = numbers[times[number] > 1]
    for column, used in enumerate(indexes if len(shared) else ()):
        own = shared[np.isin(shared, used)]
        first_spellings: dict[float, str] = {}
        for value, text in zip(
            readings.values[own], spellings.texts.take(to_arrow(own)).to_pylist(), strict=True
        ):
            first = first_spellings.setdefault(value, text)
            if _digits(first) != _digits(text):
                yield column, (first, text)
                break


def _digits(text: str) -> str:
    """Without signs and marks, the zeros of 5.00, or that of 0.5."""
    return _NO_DIGIT.sub("", normalize("NFKC", text))


def _count_forms(forms: np.ndarray, indexes: np.ndarray) -> np.ndarray:
    form_counts = np.zeros((len(indexes), FORMS), np.int64)
    if len(indexes) == 1 and len(forms) and (forms == forms[0]).all():
        form_counts[0, forms[0]] = np.count_nonzero(indexes >= 0)
    else:
        keys = looked_up(forms, indexes, Form.BLANK) + np.arange(len(indexes))[:, None] * FORMS
        form_counts += np.bincount(keys.ravel(), minlength=form_counts.size).reshape(form_counts.shape)
    form_counts[:, Form.BLANK] = 0
    return form_counts


def _examples(
    stack: ParsedColumns, form_counts: np.ndarray, first: int
) -> dict[tuple[int, int], tuple[str, ...]]:
    assert stack.spellings is not None and stack.indexes is not None
    texts, forms = stack.spellings.texts, stack.spellings.readings.forms
    shown = form_counts > 0
    shown[:, : Form.POINT_OR_THOUSANDS] = False
    examples = {}
    for column in np.flatnonzero(shown.any(axis=1)).tolist():
        used = (
            np.arange(len(texts))
            if len(form_counts) == 1
            else values(to_arrow(stack.indexes[column]).unique(), "i4")
        )
        used = used[used >= 0]
        for form in np.flatnonzero(shown[column]).tolist():
            chosen = used[forms[used] == form][:MOST_EXAMPLES]
            examples[first + column, form] = tuple(abbreviated(texts.take(to_arrow(chosen))).to_pylist())
        if shown[column, WITH_UNIT:].any():
            units = units_of(texts.take(to_arrow(used[forms[used] >= WITH_UNIT])))
            examples[first + column, _UNITS] = tuple(units.unique()[:MOST_EXAMPLES].to_pylist())
    return examples
