"""From given columns to the strata of rows that are alike in them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.dispatch.folds import inflation
from infosift.estimators.collapsing import like_strata
from infosift.estimators.stratification import Sample, Stratification, stratify
from infosift.kernels.threads import for_each
from infosift.pipeline.code_table import CodeTable
from infosift.pipeline.coding import Coding
from infosift.table.batch import Labels
from infosift.table.calendar import part_codes
from infosift.table.cells import floats, stored_numbers
from infosift.table.codebook import CodeLayout
from infosift.table.codes import Codes
from infosift.table.counts import HashedTable
from infosift.table.key import Key
from infosift.table.rows import columns_of
from infosift.table.survey import Draw, Weighted, draws

_SAMPLE_ROWS = 100_000
_FEWER_STRATA = (8, 32)
_PLACED_AT_ONCE, _STEPS_PER_ROW = 50_000, 100


class Strata(NamedTuple):
    codes: CodeTable
    """The table's own, perhaps with one more column for the key."""
    key: Key
    mergers: tuple[np.ndarray, ...] = ()
    """Ways to make fewer of them, where numbers were cut: each holds a group for every stratum."""

    def sizes(self, column: int) -> np.ndarray:
        """The rows in each stratum that has any. Any column will do to count them."""
        (table,) = self.codes.tables(np.array([column]), self.key)
        sizes = table.key_margin()
        return np.ceil(sizes[sizes > 0] / (self.codes.unit or 1))


def find_strata(coding: Coding, given: list[int], target: int) -> Strata:
    """Labels, missing values and bins that may not merge are taken as coded. Other numbers are cut anew."""
    codes, key = coding.codes, Key()
    for column in given:
        key = _split(codes, key, column)
    continuous = [column for column in given if codes.layout.mergeable[column]]
    if not continuous:
        return Strata(codes, key)

    drawn = draws(codes.sizes, min(_SAMPLE_ROWS, codes.effective_rows), run=1)
    values = coding.parts.zip(partial(_drawn_values, continuous), drawn).collect(np.asarray, "Sampling")
    coded = codes.codes.zip(partial(_drawn_codes, key, target), drawn).collect(np.asarray, "Sampling")
    groups, outcomes = np.hstack(coded)
    excess = (inflation(codes, np.array(continuous), target) - 1) * len(groups) / codes.effective_rows
    sample = Sample(groups, np.hstack(values), outcomes, alike=1 + excess)
    classes = bool(coding.schema.classes[target])
    tree = stratify(sample, key.levels, codes.effective_rows, classes=classes)
    layout = CodeLayout.of_labels(np.array([tree.strata]))
    extended = coding.extended(partial(_stratum_codes, tree, key, continuous), layout).codes.kept()
    key = extended.key(len(codes.layout.levels))
    return Strata(extended, key, _mergers(extended, key, target, classes))


def _mergers(codes: CodeTable, key: Key, target: int, classes: bool) -> tuple[np.ndarray, ...]:
    (table,) = codes.tables(np.array([target]), key)
    if isinstance(table, HashedTable):
        return ()
    wanted = [groups for groups in _FEWER_STRATA if 2 * groups <= key.levels]
    return tuple(like_strata(table.table(0), groups, classes=classes) for groups in wanted)


def _split(codes: CodeTable, key: Key, column: int) -> Key:
    """By one more column, whose mergeable bins count as one. Only the strata that occur get a number."""
    levels, bins = codes.layout.levels[column], codes.layout.mergeable[column]
    (table,) = codes.tables(np.array([column]), key)
    occupied = table.occupied()
    code = occupied % levels
    _, numbers = np.unique(occupied - code * (code < bins), return_inverse=True)
    return key.then(column, levels).renumbered(occupied, numbers)


def _values(columns: list[int], part: Weighted) -> np.ndarray:
    """Columns x rows. To be given a date is to be given its weekday, month and hour."""
    values = []
    for column in columns_of(part.batch, columns):
        assert not isinstance(column, Labels)
        values.append(floats(column))
        if stored_numbers(column).dtype.kind == "M":
            values.extend(part_codes(stored_numbers(column)))
    return np.array(values, float)


def _drawn_values(columns: list[int], part: Weighted, draw: Draw) -> np.ndarray:
    return _values(columns, part)[:, draw.rows(part.weights)]


def _drawn_codes(key: Key, target: int, codes: Codes, draw: Draw) -> np.ndarray:
    rows = draw.rows(codes.weights)
    return np.array([key.of(codes)[rows], codes.column(target)[rows]], np.int64)


def _stratum_codes(
    tree: Stratification, key: Key, columns: list[int], part: Weighted, codes: Codes
) -> np.ndarray:
    groups, values, strata = key.of(codes), _values(columns, part), np.empty(codes.rows, np.int32)

    def place(first: int) -> None:
        rows = slice(first, first + _PLACED_AT_ONCE)
        strata[rows] = tree.of(groups[rows], values[:, rows])

    for_each(place, range(0, codes.rows, _PLACED_AT_ONCE), _STEPS_PER_ROW * _PLACED_AT_ONCE)
    return strata[None]
