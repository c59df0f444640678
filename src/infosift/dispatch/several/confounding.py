"""Whether a column only stands in for something in the given columns that the model has missed.

What a column truly adds to a row's prediction belongs to that row. If it also predicts the target in the
rows that are nearest in the given columns, it came from those columns.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from infosift.dispatch.several.modelling import Modelled
from infosift.dispatch.variables import Variable

_CENTRES, _NEIGHBOURS = 3000, 4
_MOST_FLAGS = 8
_MOST_AXES = 30
_DEVIATIONS = 3.0
_BORROWED = 0.08
"""The share of its use that an addition may keep in a neighbour. Neighbours are never quite alike."""


def is_confounded(modelled: Modelled, given: Sequence[Variable]) -> bool:
    given = [column for column in given if column.codes.any()]
    if not given:
        return False
    before, after = (np.exp(model.log_probabilities()).T for model in modelled)
    additions = np.log((after + before) / (2 * before) + 1e-30).clip(-1, 1)
    centres = np.arange(len(before))[:: -(-len(before) // _CENTRES)]
    errors = -before[centres]
    errors[np.arange(len(centres)), modelled.before.target.codes[centres]] += 1

    own = (errors * additions[centres]).sum(axis=1)
    borrowed = (errors * additions[_nearest(given, centres)].mean(axis=1)).sum(axis=1)
    error = borrowed.std() * np.sqrt(2 / len(centres))  # neighbours are often each other's
    return bool(borrowed.mean() > max(_DEVIATIONS * error, _BORROWED * own.mean()))


def _nearest(given: Sequence[Variable], centres: np.ndarray) -> np.ndarray:
    """Centres x neighbours. A little noise picks among equal rows at random."""
    axes = [column.scores[None] for column in given if column.ordered]
    points = np.vstack([*axes, *(2.0 * column.flags(_MOST_FLAGS) for column in given)])[:_MOST_AXES].T
    points = points + np.random.default_rng(0).normal(0, 1e-6, points.shape)
    return KDTree(points).query(points[centres], _NEIGHBOURS + 1, eps=0.5)[1][:, 1:]
