"""How much does each column tell about each other one?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from infosift.analyses.assumptions import assumed
from infosift.dispatch.relevance import find_relevance
from infosift.errors import InputError
from infosift.estimators import binned
from infosift.estimators.methods import COUNTED_METHODS, method_named
from infosift.kernels.scoring import finest_grid
from infosift.kernels.threads import for_each
from infosift.pipeline.code_table import CodeTable
from infosift.pipeline.coding import Coding
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.folding import code_dataset
from infosift.pipeline.options import Options
from infosift.results.pairs import Pairs
from infosift.table.blocks import from_both_ends, ranges, runs_of
from infosift.table.counts import Tables
from infosift.units import unit_of

MOST_COLUMNS = 10_000
"""Their matrix takes 800 MB."""
_STEPS_PER_TABLE = 1_000
_MOST_KEYS, _MOST_PAIRS = 64, 1 << 16
"""Of a block. More would save little Python and few passes, and outgrow the cache."""
_SHARED_BLOCKS = 16
_WORTH_SHARING = 2_000_000
"""Steps. With fewer, the threads would save less than that many blocks cost."""


def pairwise(
    data: Any,
    *,
    method: str = "auto",
    bins: int | None = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Pairs:
    """The mutual information between every two columns, with their entropies on the diagonal.

    Each entry is the score that `rank` gives one column with the other as its target. To keep that the same
    both ways, a date is taken only in order of time, and not by its weekday, month or hour.

    >>> pairs = pairwise("examples/weather.csv", method="plugin", base=2)
    >>> pairs.names[0], pairs.names[-1], round(float(pairs.matrix[0, -1]), 3)
    ('outlook', 'play', 0.247)
    """
    unit, chosen = unit_of(base), method_named(method, COUNTED_METHODS, bins)
    with open_dataset(data, options, check_width=_check_width) as dataset:
        coding = code_dataset(dataset, chosen)
        coding = replace(coding, codes=coding.codes.kept())
        matrix, provenance = (
            _Matrix(coding, corrected=chosen.corrected).filled(),
            dataset.provenance(*coding.notices()),
        )
    if dataset.roles:
        matrix = matrix[np.ix_(dataset.features, dataset.features)]
    matrix /= unit.nats
    return Pairs(
        **provenance,
        **assumed(dataset, coding.rows, coding.codes.dependence),
        unit=unit.name,
        rows=coding.schema.rows,
        method=method,
        names=tuple(dataset.table.names[column] for column in dataset.features.tolist()),
        matrix=matrix,
    )


def _check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit for all pairs is {MOST_COLUMNS:,}. "
            "Choose some with columns=."
        )


class _Matrix:
    """Filled a block of rows at a time. In each pair the earlier column is the key, as a target would be."""

    def __init__(self, coding: Coding, *, corrected: bool) -> None:
        coded, self._coding = coding.codes, coding
        margins, rows = coded.margins(), coded.rows
        self._scores = np.diag(binned.entropies(margins, coded.layout.levels, rows))
        self._width, self._numbers = len(self._scores), coded.layout.mergeable > 0
        numbers = np.count_nonzero(self._numbers)
        has_grid = numbers > 2 and not coded.unit
        self._coarse = _on_the_first_grid(coded, margins).packed(numbers / 2) if has_grid else None
        self._fine = coded.trimmed(margins).packed(self._width / 2)
        self._tested, self._untested = binned.Scorer(rows), binned.Scorer(rows, shuffle=corrected, test=False)
        self._may_need_folds = _may_need_folds(coded) if corrected else np.zeros(self._width, bool)

    def filled(self) -> np.ndarray:
        coded = self._fine
        cost = self._width**2 / 2 * (coded.effective_rows + _STEPS_PER_TABLE) * coded.codes.is_at_hand
        blocks = self._blocks(least=_SHARED_BLOCKS if cost > _WORTH_SHARING else 1)
        for_each(self._fill, blocks, cost / max(len(blocks), 1))
        return self._scores

    def _blocks(self, least: int) -> list[np.ndarray]:
        """The keys in about `least` blocks or more, like ones together, ordered to share work out evenly."""
        keys = np.arange(self._width - 1)
        keys = keys[np.lexsort([_kinds(coded)[keys] for coded in (self._fine, self._coarse) if coded])]
        size = max(min(self._width // least, _MOST_PAIRS // self._width, _MOST_KEYS), 1)
        starts = size * from_both_ends(-(-len(keys) // size))
        return [keys[start : start + size] for start in starts.tolist()]

    def _fill(self, block: np.ndarray) -> None:
        later = self._width - 1 - block
        keys, columns = block.repeat(later), ranges(block + 1, later)
        if self._may_need_folds[block].any():
            left = ~self._in_folds(keys, columns)
            keys, columns = keys[left], columns[left]
        if self._coarse:
            left = ~self._settled_on_grid(self._coarse, keys, columns)
            keys, columns = keys[left], columns[left]
        mergeable = self._fine.layout.mergeable
        for own, tables in _tables(self._fine, keys, columns):
            if self._numbers[own[0]] or self._numbers[tables.columns].any():
                found = self._tested.relevance(tables, mergeable[tables.columns], int(mergeable[own[0]]))
            else:
                found = self._untested.conditional(tables, tables.key_levels)
            self._put(own, tables.columns, found.score)

    def _in_folds(self, keys: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Scores the pairs that need folds, and returns which they are."""
        coded, folded = self._coding.codes, self._may_need_folds[keys]
        for start, stop in runs_of(keys):
            key, later, own = int(keys[start]), columns[start:stop], folded[start:stop]
            if own.any() and coded.dependence and not coded.unit:
                own &= coded.dependence.concerns(later, key)
            if own.any():
                self._put(key, later[own], find_relevance(self._coding, later[own], key).information.score)
        return folded

    def _settled_on_grid(self, coarse: CodeTable, keys: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Most pairs of numbers are settled on a coarse grid, and need not be counted on the fine one."""
        alike, mergeable = self._numbers[keys] & self._numbers[columns], coarse.layout.mergeable
        strong = [np.empty(0, np.int64)]
        for own, tables in _tables(coarse, keys[alike], columns[alike]):
            found = self._tested.on_grids(tables, mergeable[tables.columns], int(mergeable[own[0]]))
            self._put(own, tables.columns, found.score)
            strong.append((own * self._width + tables.columns)[binned.is_strong(found)])
        return alike & ~np.isin(keys * self._width + columns, np.concatenate(strong))

    def _put(self, keys: np.ndarray | int, columns: np.ndarray, scores: np.ndarray) -> None:
        self._scores[keys, columns] = self._scores[columns, keys] = scores


def _kinds(coded: CodeTable) -> np.ndarray:
    """Keys of one kind can be counted and scored together."""
    levels = coded.layout.levels
    return coded.layout.mergeable * (levels.max() + 1) + levels


def _tables(coded: CodeTable, keys: np.ndarray, columns: np.ndarray) -> Iterator[tuple[np.ndarray, Tables]]:
    """With their keys, which are of one kind in each lot."""
    for start, stop in runs_of(_kinds(coded)[keys]):
        yield from coded.pair_tables(keys[start:stop], columns[start:stop])


def _may_need_folds(coded: CodeTable) -> np.ndarray:
    columns = np.arange(len(coded.layout.levels))
    if coded.unit or coded.dependence is None:
        return np.full(len(columns), bool(coded.unit))
    return coded.dependence.may_concern(columns)


def _on_the_first_grid(coded: CodeTable, margins: np.ndarray) -> CodeTable:
    coarse = coded.merged(margins, np.full(len(coded.layout.levels), finest_grid(coded.rows)))
    return coarse.trimmed(coarse.margins())
