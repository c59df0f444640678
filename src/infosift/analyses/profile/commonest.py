"""Each column's commonest values."""

from functools import partial, reduce
from operator import ior, or_

import numpy as np

from infosift.analyses.disclosure import fewest_to_name
from infosift.analyses.profile.frequencies import Frequencies
from infosift.analyses.profile.keys import MISSING, keys_of, spelled
from infosift.kernels.threads import for_each
from infosift.pipeline.rows import UsedRows
from infosift.table.rows import column_getter
from infosift.table.survey import Weighted

MOST_SHOWN = 5

Spellings = dict[tuple[int, int], str]
"""By column and key."""


def commonest_places(found: Frequencies, present: int, distinct: int) -> np.ndarray:
    """Among the keys, the commonest first."""
    fewest = fewest_to_name(present, distinct)
    places = np.flatnonzero((found.rows >= fewest) & (found.keys != MISSING))
    return places[np.argsort(-found.weights[places], kind="stable")[:MOST_SHOWN]]


def spell(rows: UsedRows, wanted: dict[int, np.ndarray]) -> Spellings:
    """One pass, for some keys of each column."""
    return rows.parts.fold(partial(_spellings, wanted), or_, "Naming")


def _spellings(wanted: dict[int, np.ndarray], part: Weighted) -> Spellings:
    column_at = column_getter(part.batch)

    def of_column(column: int) -> Spellings:
        own, keys = keys_of(cells := column_at(column)), wanted[column]
        rows = np.array([(own == key).argmax() for key in keys])
        rows = rows[own[rows] == keys]
        return {
            (column, key): text for key, text in zip(own[rows].tolist(), spelled(cells, rows), strict=True)
        }

    columns = [column for column, keys in wanted.items() if len(keys) and part.batch.rows]
    return reduce(ior, for_each(of_column, columns, MOST_SHOWN * part.batch.rows), {})
