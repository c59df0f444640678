"""Chance levels and p-values from tables that were counted in folds. The method is in `kernels.folds`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infosift.estimators.binned import Information
from infosift.kernels import folds
from infosift.kernels.folds import VERDICT, Axis, Design
from infosift.kernels.threads import in_slices

__all__ = ["VERDICT", "Axis", "Design", "FoldTable", "corrected", "judged", "most_strata"]

_ESTABLISHED = 0.01
"""Blocks with a larger p-value show no relation inside them, and what lies between them may be mere drift."""
_MINOR = 0.25
_SECOND_TEST = 0.25
"""The share of the error rate that the test of coincidence gets. With all, a tenth of walks alarm."""


class FoldTable(NamedTuple):
    cells: np.ndarray
    counts: np.ndarray
    x: Axis
    within: bool = False


def most_strata(count: int) -> int:
    """As many as leave room for a small table in each of `count` folds."""
    return folds.GRID_CELLS // (count + 1) // 64


def judged(tables: Sequence[FoldTable], y: Axis, design: Design) -> np.ndarray:
    """A `kernels.folds.VERDICT` for each."""
    verdicts = np.zeros(len(tables), folds.VERDICT)

    def of_tables(start: int, stop: int) -> None:
        own = tables[start:stop]
        levels = max(y.levels, *(table.x.levels for table in own))
        work = folds.workspace(max(len(table.cells) for table in own), levels, design.folds)
        for index, table in enumerate(own, start):
            folds.judge_folds(
                table.cells,
                table.counts,
                table.x,
                y,
                design._replace(within=table.within),
                work,
                verdicts[index:],
            )

    in_slices(of_tables, len(tables), sum(20 * len(table.cells) + 50_000 for table in tables))
    return verdicts


def corrected(
    found: Information,
    verdicts: np.ndarray,
    regridded: np.ndarray,
    within: np.ndarray | bool,
    *,
    weighted: bool,
    coincidence: np.ndarray | float = 1.0,
) -> Information:
    """What is left of `found`, which took the rows for independent, and is no guide if they are weighted.

    Where a table was `regridded`, its verdict is about other bins, and otherwise about the same ones.
    A relation with a small p-value of `coincidence` is no drift, even if few blocks show it.
    """
    repeats = np.divide(
        verdicts["score"], verdicts["gain"], out=np.zeros(len(verdicts)), where=verdicts["gain"] > 0
    )
    score = np.where(verdicts["pooled"], found.gain * repeats, verdicts["score"])
    own_grid = regridded & ~verdicts["pooled"]
    gain, levels = np.where(own_grid, [verdicts["gain"], verdicts["levels"]], [found.gain, found.levels])
    p_value, variance = np.minimum(verdicts["p_value"], coincidence / _SECOND_TEST), verdicts["variance"]
    if not weighted:
        # Folds have coarser bins. The finer ones stand if their chance level, though inflated, stays minor.
        # Blocks in different ranges differ even where a relation holds in all, which overstates chance.
        inflated = found.chance * verdicts["inflation"] ** np.where(within, 0.5, 1)
        is_minor = (inflated < _MINOR * found.gain) & (score > found.gain / 2) & (p_value < _ESTABLISHED)
        finer = np.where(is_minor, found.gain - inflated, -np.inf)
        as_found = (finer > score) | (score > found.gain - found.chance)
        gain, levels = np.where(as_found, [found.gain, found.levels], [gain, levels])
        score = np.minimum(np.maximum(score, finer), found.gain - found.chance)
        kept = np.divide(gain, found.gain, out=np.ones(len(gain)), where=found.gain > gain)
        p_value, variance = np.maximum(p_value, found.p_value), np.maximum(variance, found.variance * kept)
    may_be_drift = within & (np.minimum(p_value, coincidence) > _ESTABLISHED)
    score = np.where(may_be_drift, np.minimum(score, verdicts["local"]), score)
    chance = np.maximum(gain - score, 0)
    return found._replace(gain=gain, chance=chance, p_value=p_value, levels=levels, variance=variance)
