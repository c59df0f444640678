"""Each column's commonest values."""

from functools import partial
from operator import or_

import numpy as np

from infosift.analyses.disclosure import fewest_to_name
from infosift.analyses.profile.frequencies import Frequencies
from infosift.analyses.profile.keys import MISSING, keys_of, spelled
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
    column_at, spellings = column_getter(part.batch), {}
    for column, keys in wanted.items():
        if len(keys) and part.batch.rows:
            own = keys_of(cells := column_at(column))
            for key in keys.tolist():
                if own[row := int((own == key).argmax())] == key:
                    spellings[column, key] = spelled(cells, row)
    return spellings
