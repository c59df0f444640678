"""Information by counting: each side's combinations that occur are its levels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infosift.dispatch.variables import combinations
from infosift.estimators.binned import Scorer
from infosift.table.codes import Codes
from infosift.table.counting import count, plan
from infosift.table.key import Key


class Gain(NamedTuple):
    """In nats."""

    score: float
    chance: float = 0.0
    """What was taken off the plug-in gain, if anything."""
    gain: float = 0.0

    @staticmethod
    def uncorrected(value: float) -> Gain:
        return Gain(value, 0.0, value)


def by_cells(
    x: Sequence[np.ndarray], y: Sequence[np.ndarray], given: Sequence[np.ndarray], *, shuffle: bool
) -> Gain:
    matrix = np.array([combinations(side) for side in (x, y, given) if side], np.int32)
    levels, rows = matrix.max(axis=1).astype(np.int64) + 1, matrix.shape[1]
    key = (Key().then(2, levels[2]) if given else Key()).then(1, levels[1])
    (job,) = plan(np.array([0]), levels[:1], key, rows)
    scorer = Scorer(rows, shuffle=shuffle, test=False)
    found = scorer.conditional(count(Codes.of_matrix(matrix), job), int(levels[1]))
    return Gain(float(found.score[0]), float(found.chance[0]), float(found.gain[0]))
