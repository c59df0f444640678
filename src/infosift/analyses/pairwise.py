"""How much does each column tell about each other one?"""

from typing import Any, Unpack

import numpy as np

from infosift.errors import InputError
from infosift.estimators import binned
from infosift.estimators.methods import COUNTED_METHODS, method_named
from infosift.kernels.scoring import finest_grid
from infosift.kernels.threads import for_each
from infosift.pipeline.code_table import CodeTable
from infosift.pipeline.coding import code
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.options import Options
from infosift.pipeline.rows import rows_that_count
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
        coding = code(rows_that_count(dataset.table), chosen)
        matrix = _matrix(coding.codes.kept(), corrected=chosen.corrected)
        provenance = dataset.provenance(*coding.notices())
    matrix /= unit.nats
    names = tuple(dataset.table.names)
    return Pairs(
        unit=unit.name, rows=coding.codes.rows, method=method, names=names, matrix=matrix, **provenance
    )


def _check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit for all pairs is {MOST_COLUMNS:,}. "
            "Choose some with columns=."
        )


def _matrix(coded: CodeTable, *, corrected: bool) -> np.ndarray:
    margins, rows = coded.margins(), coded.rows
    matrix = np.diag(binned.entropies(margins, coded.layout.levels, rows))
    mergeable, numbers = coded.layout.mergeable, coded.layout.mergeable > 0
    coarse = _on_the_first_grid(coded, margins) if numbers.sum() > 2 else None
    coded = coded.trimmed(margins)
    tested, untested = binned.Scorer(rows), binned.Scorer(rows, shuffle=corrected, test=False)

    def fill_row(column: int) -> None:
        later = np.arange(column + 1, len(matrix))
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
    cost = len(order) * (rows + _STEPS_PER_TABLE) / 2
    for_each(fill_row, order, cost if coded.codes.is_at_hand else 0)
    return matrix


def _on_the_first_grid(coded: CodeTable, margins: np.ndarray) -> CodeTable:
    coarse = coded.merged(margins, np.full(len(coded.layout.levels), finest_grid(coded.rows)))
    return coarse.trimmed(coarse.margins())
