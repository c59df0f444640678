"""A 95% interval for the information that a score estimates."""

from typing import NamedTuple

import numpy as np

from infosift.estimators.binned import Information

_Z = 2.1
"""A little over 1.96, since the variance is itself estimated, and the resolution chosen, on the same rows."""
_UNSEEN_ROWS = 3
"""A sample may lack this many exceptions to a rule that looks perfect. Each would cost about ln(rows)."""


class Interval(NamedTuple):
    """One entry for each table, in nats."""

    low: np.ndarray
    high: np.ndarray


def interval(found: Information, rows: int, ceiling: float = np.inf) -> Interval:
    """The values within about two of their own standard errors of the score, as in Wilson's interval.

    As for a noncentral chi-square, the variance is taken to grow in step with information + chance / 2.
    The upper end also allows for what is `unresolved`.
    `ceiling` is the most that the information can be, such as the entropy of a class target.
    """
    score, excess = found.score, found.gain - found.chance
    size = score + found.chance / 2
    slope = np.divide(found.variance, size, out=np.full(len(size), 2 / rows), where=size > 0)
    shift = _Z**2 * slope / 2
    unseen = score / ceiling * _UNSEEN_ROWS * np.log(rows) / rows
    reach = np.sqrt(shift**2 + _Z**2 * found.variance + unseen**2)
    low, high = excess + shift - reach, score + shift + reach + found.unresolved
    return Interval(
        np.clip(low, 0, score) * (found.p_value <= 0.05), np.maximum(np.minimum(high, ceiling), score)
    )
