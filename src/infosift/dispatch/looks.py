"""Several looks at one column, of which the best is reported and all are paid for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infosift.estimators.binned import Information, settled

_CAUTION = 1.5
"""A look must earn this many standard deviations of its own noise, as a finer grid must."""


class Best(NamedTuple):
    look: np.ndarray
    information: Information


def cautious_score(found: Information, rows: int) -> np.ndarray:
    """Under shuffling, rows x gain is about half a chi-square, whose variance equals its mean."""
    return found.gain - found.chance - _CAUTION * np.sqrt(found.chance / rows)


def best_of(looks: Sequence[Information], merits: np.ndarray) -> Best:
    """`merits` is looks x columns, and NaN where a look was not taken. The first look wins a tie.

    The p-value is the least of a column's, times their number (Bonferroni).
    """
    taken, best = ~np.isnan(merits), np.nanargmax(settled(merits), axis=0)
    stacked = Information(*np.stack(looks, axis=1))
    chosen = Information(*(field[best, np.arange(len(best))] for field in stacked))
    least = stacked.p_value.min(axis=0, where=taken, initial=1)
    return Best(best, chosen._replace(p_value=np.minimum(least * taken.sum(axis=0), 1)))
