"""Finding that rows were copied, as by oversampling, a bootstrap or a join, where no column is their key."""

import math

import numpy as np

from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.table.folds import FOLDS, Copies, row_hashes
from infosift.table.value_counts import chance_of_a_match

_WITNESSES = 8
"""The columns with the most values. At least one other is left, to put them to the test."""
_MOST_COMPARED = 100
_FEWEST_COLUMNS = 3
_FEWEST_COPIES, _FEWEST_SHARE = 20, 0.05
"""In the sample, and of all rows. Both rows of a pair must be drawn for it to show."""
_LEAST_COPIES = 0.5
"""That a row has, on average. Fewer add under a half to the variance of a statistic."""
_NEARLY_ALL = 0.9


def find_copies(excerpt: Excerpt, target: int, features: np.ndarray) -> Copies | None:
    """Rows that agree in a few fine columns also agree in the others, and in the target.

    Rows that are equal by accident fail that test, since far more of them are only nearly equal.
    Copies that lie side by side are left to the order of the rows.
    """
    witnesses = _witnesses(excerpt, features)
    if witnesses is None:
        return None
    hashes = np.sort(row_hashes(excerpt.values(witnesses)))
    alike = int(np.count_nonzero(hashes[1:] == hashes[:-1]))
    if alike < max(_FEWEST_COPIES, _FEWEST_SHARE * len(hashes) ** 2 / excerpt.schema.rows):
        return None

    spread = features[:: math.ceil(len(features) / _MOST_COMPARED)]
    hashes = row_hashes(excerpt.values(np.union1d(spread, [*witnesses, target])))
    sampled, sizes = len(hashes), np.unique(hashes, return_counts=True)[1]
    copies, beside = sampled - len(sizes), int(np.count_nonzero(hashes[1:] == hashes[:-1]))
    per_row = chance_of_a_match(sizes) * (excerpt.schema.rows - 1)
    are_copies = copies >= max(_NEARLY_ALL * alike, 2 * beside) and per_row >= _LEAST_COPIES
    fill_folds = len(sizes) >= FOLDS and sizes.max() <= sampled / FOLDS
    return Copies(tuple(witnesses.tolist())) if are_copies and fill_folds else None


def _witnesses(excerpt: Excerpt, features: np.ndarray) -> np.ndarray | None:
    """None if their numbers of values already rule the test out."""
    schema = excerpt.schema
    if len(features) < _FEWEST_COLUMNS:
        return None
    distinct, sampled = schema.distinct[features], sum(len(draw.positions) for draw in excerpt.draws)
    if (distinct > np.where(schema.ordered[features], sampled, schema.rows) - _FEWEST_COPIES).any():
        return None
    finest = np.argsort(-distinct, kind="stable")[: min(_WITNESSES, int(np.count_nonzero(distinct > 1)) - 1)]
    can_differ = np.log(distinct[finest]).sum() > math.log(schema.rows / _FEWEST_SHARE)
    return features[finest] if len(finest) > 1 and can_differ else None
