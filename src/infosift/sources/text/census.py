"""What the cells of each column look like, in a form that merges across partitions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infosift.sources.buffers import to_arrow, values
from infosift.sources.labels import looked_up
from infosift.sources.text.empty_rows import NO_EMPTY_ROWS, EmptyRows
from infosift.sources.text.forms import FORMS, NUMBERS, WITH_UNIT, Form, among
from infosift.sources.text.numbers import units_of
from infosift.sources.text.parsing import ParsedColumns

MOST_EXAMPLES = 200
_UNITS = FORMS  # stands in for a form in the keys of `examples`


@dataclass(frozen=True)
class Census:
    sizes: tuple[int, ...]
    """The rows in each partition."""
    form_counts: np.ndarray
    """Columns x forms. Blank cells are not counted."""
    unspelled: np.ndarray
    """For each column, whether some numbers were parsed without keeping their spelling."""
    lowest: np.ndarray
    highest: np.ndarray
    """Of each column's numbers, and NaN if it has none."""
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
            np.fmin(self.lowest, other.lowest),
            np.fmax(self.highest, other.highest),
            examples,
            self.empty_rows + other.empty_rows,
        )

    def texts(self, column: int, forms: Sequence[int] | np.ndarray) -> list[str]:
        return [text for form in forms for text in self.examples.get((column, form), ())]

    def spread(self, column: int) -> float:
        return float(self.highest[column]) - float(self.lowest[column])

    def units(self, column: int) -> list[str]:
        return self.texts(column, [_UNITS])


def census_of(stacks: Sequence[ParsedColumns]) -> Census:
    all_counts, extremes, first = [], [], 0
    examples: dict[tuple[int, int], tuple[str, ...]] = {}
    for stack in stacks:
        form_counts, numbers = stack.form_counts, stack.numbers
        if stack.spellings is not None and stack.indexes is not None:
            readings = stack.spellings.readings
            form_counts = form_counts + _count_forms(readings.forms, stack.indexes)
            numeric = among(readings.forms % WITH_UNIT, NUMBERS)
            if numeric.any():
                spelled = looked_up(np.where(numeric, readings.values, np.nan), stack.indexes, np.nan)
                numbers = spelled if numbers is None else np.fmin(numbers, spelled)
            examples |= _examples(stack, form_counts, first)
        all_counts.append(form_counts)
        extremes.append(_extremes(numbers, len(form_counts)))
        first += len(form_counts)
    lowest, highest = np.hstack(extremes)
    unspelled = np.concatenate([stack.form_counts.any(axis=1) for stack in stacks])
    return Census((stacks[0].shape[1],), np.vstack(all_counts), unspelled, lowest, highest, examples)


def _extremes(numbers: np.ndarray | None, columns: int) -> np.ndarray:
    if numbers is None or not numbers.size:
        return np.full((2, columns), np.nan)
    return np.array([np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)], float)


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
            examples[first + column, form] = tuple(texts.take(to_arrow(chosen)).to_pylist())
        if shown[column, WITH_UNIT:].any():
            units = units_of(texts.take(to_arrow(used[forms[used] >= WITH_UNIT])))
            examples[first + column, _UNITS] = tuple(units.unique()[:MOST_EXAMPLES].to_pylist())
    return examples
