"""Leading columns that say much the same as an earlier one, such as a charge beside its minutes."""

from itertools import combinations

import numpy as np

from infosift.analyses.explain.columns import MOST_SAMPLED_LEVELS, Columns
from infosift.estimators.segments import gained, log_likelihoods
from infosift.table.merging import groups_of

_LEADERS = 12
_LIKE_SCORES = 0.85
_SHARED = 0.8
"""Of the greater entropy of the two."""
_ROWS, _BINS = 2000, 6


def originals(columns: Columns, places: np.ndarray) -> dict[int, int]:
    """For each copy among these columns, which come best first, the one that it repeats."""
    leaders = places[columns.levels[places] <= MOST_SAMPLED_LEVELS][:_LEADERS]
    scores = columns.scores[leaders]
    suspects = [
        (a, b) for a, b in combinations(range(len(leaders)), 2) if scores[b] > _LIKE_SCORES * scores[a]
    ]
    if not suspects:
        return {}
    sample, _ = columns.sample(leaders, _ROWS)
    mergeable = columns.coding.codes.layout.mergeable[columns.assessment.relevance.features[leaders]]
    coarse = [
        groups_of(np.bincount(codes, minlength=levels), int(ordered), _BINS)[codes]
        for codes, levels, ordered in zip(sample, columns.levels[leaders], mergeable, strict=True)
    ]
    entropies = [-log_likelihoods(np.bincount(codes)) for codes in coarse]
    found: dict[int, int] = {}
    for first, second in suspects:
        if _shared(coarse[first], coarse[second]) > _SHARED * max(entropies[first], entropies[second]) > 0:
            found.setdefault(int(leaders[second]), int(leaders[first]))
    return found


def _shared(first: np.ndarray, second: np.ndarray) -> float:
    shape = first.max() + 1, second.max() + 1
    return gained(np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape))
