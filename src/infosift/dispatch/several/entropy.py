"""The entropy of several discrete columns."""

from collections.abc import Sequence

import numpy as np

from infosift.estimators.entropy import auto
from infosift.pipeline.distinct import row_codes, row_frequencies
from infosift.table.cells import Cells

_FEW_REPEATS, _RARELY = 10, 0.05
"""Rows that repeat an earlier one, and their share. With fewer, counts only bound the entropy from below."""
_MOST_COLUMNS = 64


def joint_entropy(columns: Sequence[Cells], weights: np.ndarray | None = None) -> float:
    """From that of the widest column to the sum of them all."""
    counts = row_frequencies(columns, weights)
    by_counts = auto(counts)
    if len(columns) == 1:
        return by_counts
    own = [auto(row_frequencies([column], weights)) for column in columns]
    repeats = counts.sum() - len(counts)
    if weights is None and repeats < min(_FEW_REPEATS, _RARELY * counts.sum()):
        by_counts = max(by_counts, _by_chain_rule(columns, own))
    return min(max(by_counts, *own), sum(own))


def _by_chain_rule(columns: Sequence[Cells], own: list[float]) -> float:
    """Each column adds its entropy, less what the model finds that those before it tell about it.

    One of many values is no target for the model, and counts only if it comes first.
    """
    from infosift.dispatch.neighbours import FEWEST_POINTS
    from infosift.dispatch.several.modelling import MOST_CLASSES, MOST_ROWS, Modelled, drawn
    from infosift.dispatch.variables import Variable

    widest_first = np.argsort(-np.array(own), kind="stable")[:_MOST_COLUMNS].tolist()
    variables = [Variable.of_labels("", row_codes([columns[column]])) for column in widest_first]
    if len(variables[0]) < FEWEST_POINTS or variables[0].codes.max() > len(variables[0]) / FEWEST_POINTS:
        return 0.0
    rows = drawn(variables, np.arange(len(variables[0])), MOST_ROWS // 4)
    variables, total = [each.take(rows) for each in variables], own[widest_first[0]]
    for place, target in enumerate(variables[1:], 1):
        if 0 < target.codes.max() < MOST_CLASSES:
            total += max(own[widest_first[place]] - Modelled.of(target, variables[:place]).information, 0)
    return total
