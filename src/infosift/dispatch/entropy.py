"""The entropies that choose or combine estimators: differential, conditional and cross-entropy."""

from collections.abc import Sequence

import numpy as np

from infosift.dispatch.cells import Gain
from infosift.dispatch.divergence import Samples, kl
from infosift.dispatch.information import gains
from infosift.dispatch.several.entropy import joint_entropy
from infosift.engines import Engine
from infosift.errors import InputError
from infosift.estimators.entropy import ENTROPY_METHODS
from infosift.estimators.methods import AUTO, KNN, METHODS, PLUGIN, Method
from infosift.pipeline.coding import code
from infosift.pipeline.distinct import row_frequencies
from infosift.pipeline.observations import Column, as_one_label, is_continuous, is_rounded, table_of
from infosift.pipeline.rows import rows_that_count
from infosift.table.cells import Cells
from infosift.table.rows import joined
from infosift.table.schema import most_classes

_NOTHING = 1e-12


def conditional_entropy(y: list[Column], given: list[Column], method: str, engine: Engine) -> float:
    """`method` is one for entropy, or one for mutual information."""
    frequencies, conditions = row_frequencies([each.block for each in y], None), list(range(len(given)))
    # However many outcomes there are, none may merge with its neighbours.
    outcome = y[0] if len(y) == 1 and len(frequencies) <= most_classes(y[0].rows) else as_one_label(y)
    rows = rows_that_count(table_of([*given, outcome], engine))
    if method not in METHODS:
        condition = [codes[:, None] for codes in code(rows, PLUGIN).codes.whole_columns()[:-1]]
        return max(_entropy([*condition, outcome.block], method) - _entropy(condition, method), 0.0)

    found = gains(code(rows, METHODS[method]), conditions, [len(given)], [], METHODS[method])
    seen = ENTROPY_METHODS[PLUGIN.name](frequencies, None)
    if method != AUTO.name:
        return seen - found[0].score if seen - found[0].score > _NOTHING else 0.0
    share = float(min(_share_left(each, seen) for each in found))
    return share * ENTROPY_METHODS[AUTO.name](frequencies, None) + 0.0


def _share_left(found: Gain, entropy: float) -> float:
    left, at_stake = entropy - found.gain, entropy - found.chance
    return 1.0 if at_stake <= _NOTHING else min(left / at_stake, 1.0) * (left > _NOTHING)


def differential_entropy(points: np.ndarray, method: Method) -> float:
    from infosift.estimators import differential, neighbours

    return float((neighbours if method == KNN else differential).differential_entropy(points))


def cross_entropy(x: list[Column], y: list[Column], method: Method, engine: Engine) -> float:
    """H(X) + KL(X || Y), where H(X) is the differential entropy if the columns are measurements."""
    samples = Samples.of(table_of(x, engine), table_of(y, engine), method)
    continuous = _measured(
        [joined([one.block, other.block]) for one, other in zip(x, y, strict=True)], method
    )
    if method != KNN and not any(continuous):
        return _entropy([column.block for column in x], method.name) + kl(samples)
    if method == PLUGIN:
        raise InputError(
            'x and y look continuous, so method="plugin" would only measure rounding. Use method="auto".'
        )
    if method == AUTO and not all(continuous):
        raise InputError(
            "x and y mix continuous and discrete columns, whose entropies are on different scales. "
            "Use estimate.kl_divergence, which takes both."
        )
    points = samples.points()
    first, second = (table_of(_of_points(x, side), engine) for side in points)
    return differential_entropy(points[0], method) + kl(Samples.of(first, second, method))


def _of_points(like: list[Column], points: np.ndarray) -> list[Column]:
    return [column._replace(block=values[:, None]) for column, values in zip(like, points.T, strict=True)]


def _measured(columns: list[Cells], method: Method) -> list[bool]:
    """Rounded values look discrete once there are enough of them, and more rows must not change the scale."""
    continuous = list(map(is_continuous, columns))
    if method == AUTO and all(
        smooth or is_rounded(each) for smooth, each in zip(continuous, columns, strict=True)
    ):
        return [True] * len(columns)
    return continuous


def _entropy(columns: Sequence[Cells], method: str) -> float:
    if method == AUTO.name:
        return joint_entropy(columns)
    return ENTROPY_METHODS[method](row_frequencies(columns, None), None)
