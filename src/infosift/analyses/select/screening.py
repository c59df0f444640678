"""Pairs of columns that tell far more together than apart, which a greedy search would walk past."""

from typing import NamedTuple

import numpy as np

from infosift.dispatch.measuring import Measurer
from infosift.estimators import synergy
from infosift.estimators.binned import best_first

_SYNERGY = 2
"""A pair counts if it tells this many times what its columns tell apart."""


class Pair(NamedTuple):
    first: int
    second: int
    information: float


class Screening(NamedTuple):
    pairs: list[Pair]
    """The most informative first."""
    left_out: int
    """The columns that did not fit in the budget."""


def screen(measurer: Measurer, columns: np.ndarray, budget: float, alpha: float, least: float) -> Screening:
    coded, target = measurer.coded, measurer.target
    levels = coded.layout.levels
    columns = columns[(levels[columns] > 1) & (levels[columns] <= 256)]
    if len(columns) < 2:
        return Screening([], 0)
    alone = np.zeros(len(levels))
    alone[columns] = measurer.information(columns).score
    scope = synergy.scope(levels[columns], levels[target], coded.effective_rows, budget)
    screened = np.sort(columns[best_first(alone[columns])[: scope.columns]])
    codes, classes = coded.sample(screened, target, scope.rows)

    pairs, tests = [], len(screened) * (len(screened) - 1) / 2
    for nominee in synergy.nominees(codes, levels[screened], classes, levels[target], scope.questions):
        both = screened[list(nominee)]
        first, second = both[best_first(alone[both])].tolist()
        found = measurer.information(np.array([second]), first)
        together = alone[first] + found.score[0]
        if found.p_value[0] * tests <= alpha and together >= max(_SYNERGY * alone[both].sum(), least):
            pairs.append(Pair(first, second, together))
    return Screening(
        sorted(pairs, key=lambda pair: -round(pair.information, 12)), len(columns) - len(screened)
    )
