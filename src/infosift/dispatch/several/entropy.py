"""The entropy of several discrete columns."""

from collections.abc import Sequence

import numpy as np

from infosift.estimators.entropy import auto
from infosift.pipeline.distinct import row_codes, row_frequencies
from infosift.table.cells import Cells

_FEW_REPEATS, _RARELY = 10, 0.05
"""Rows that repeat an earlier one, and their share. With fewer, counts only bound the entropy from below."""
_ROWS_PER_CLASS = 5
_MOST_ROWS = 8192
"""There is a model for every column."""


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

    No model could learn what an ID tells, so such columns are left out. Rare values of all but the widest
    column are pooled.
    """
    from infosift.dispatch.neighbours import FEWEST_POINTS
    from infosift.dispatch.several import modelling
    from infosift.dispatch.variables import Variable

    codes = [row_codes([columns[at]]) for at in np.argsort(-np.array(own), kind="stable").tolist()]
    rows = len(codes[0])
    most = max(rows / FEWEST_POINTS, min(modelling.MOST_CLASSES, rows / _ROWS_PER_CLASS))
    usable = [Variable.of_labels("", each) for each in codes if 0 < each.max() < most]
    if rows < FEWEST_POINTS or not usable:
        return 0.0
    chain = [usable[0], *map(modelling.with_few_classes, usable[1:])]
    first, *others = (auto(np.bincount(each.codes).astype(float)) for each in chain)
    sample = modelling.drawn(chain, np.arange(rows), _MOST_ROWS)
    told = modelling.told_by_earlier([each.take(sample) for each in chain])
    return first + sum(max(entropy - shared, 0) for entropy, shared in zip(others, told, strict=True))
