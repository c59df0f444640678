"""How much does each column tell about each other one?"""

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
from infosift.table.blocks import from_both_ends
from infosift.units import unit_of

MOST_COLUMNS = 10_000
"""Their matrix takes 800 MB."""
_STEPS_PER_TABLE = 1_000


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
            _matrix(coding, corrected=chosen.corrected),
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


def _matrix(coding: Coding, *, corrected: bool) -> np.ndarray:
    coded = coding.codes
    margins, rows = coded.margins(), coded.rows
    matrix = np.diag(binned.entropies(margins, coded.layout.levels, rows))
    mergeable, numbers = coded.layout.mergeable, coded.layout.mergeable > 0
    coarse = _on_the_first_grid(coded, margins) if numbers.sum() > 2 and not coded.unit else None
    coded = coded.trimmed(margins)
    tested, untested = binned.Scorer(rows), binned.Scorer(rows, shuffle=corrected, test=False)

    def fill_row(column: int) -> None:
        later = np.arange(column + 1, len(matrix))
        if corrected and (folded := _need_folds(coding.codes, later, column)).any():
            matrix[column, later[folded]] = find_relevance(coding, later[folded], column).information.score
            later = later[~folded]
        if coarse and numbers[column]:
            # Most pairs of numbers are settled on a coarse grid, and need not be counted on the fine one.
            later, alike = later[~numbers[later]], later[numbers[later]]
            ordered = coarse.layout.mergeable
            for tables in coarse.tables(alike, coarse.key(column)):
                found = tested.on_grids(tables, ordered[tables.columns], int(ordered[column]))
                matrix[column, tables.columns] = found.score
                later = np.append(later, tables.columns[binned.is_strong(found)])
        for tables in coded.tables(later, coded.key(column)):
            if numbers[column] or numbers[tables.columns].any():
                found = tested.relevance(tables, mergeable[tables.columns], int(mergeable[column]))
            else:
                found = untested.conditional(tables, tables.key_levels)
            matrix[column, tables.columns] = found.score
        matrix[column + 1 :, column] = matrix[column, column + 1 :]

    order = from_both_ends(len(matrix) - 1).tolist()
    cost = len(order) * (coded.effective_rows + _STEPS_PER_TABLE) / 2
    for_each(fill_row, order, cost if coded.codes.is_at_hand else 0)
    return matrix


def _need_folds(coded: CodeTable, columns: np.ndarray, target: int) -> np.ndarray:
    if coded.unit or coded.dependence is None:
        return np.full(len(columns), bool(coded.unit))
    return coded.dependence.concerns(columns, target)


def _on_the_first_grid(coded: CodeTable, margins: np.ndarray) -> CodeTable:
    coarse = coded.merged(margins, np.full(len(coded.layout.levels), finest_grid(coded.rows)))
    return coarse.trimmed(coarse.margins())
