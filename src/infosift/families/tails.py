"""A family's probability of a tail or a range, which keeps its digits however far out that lies."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from infosift.families.family import Family

KEEPS_DIGITS = 1e-5
"""A difference of two cdfs that is this large still has ten digits."""
_UNDERFLOWS = -600


def tail(family: "Family", params: tuple[Any, ...], x: np.ndarray, *, above: bool) -> np.ndarray:
    """P(X >= x), or else P(X < x). A family's own formula need hold only inside its support."""
    low, high = family.support
    x = family.before(x)
    shares = (family.sf if above else family.cdf)(x, *params)
    begun = x > (low - 1 if family.discrete else low)
    inside = begun & (x < high)
    return shares if np.count_nonzero(inside) == len(x) else np.where(inside, shares, begun != above)


def log_between(
    family: "Family", params: tuple[Any, ...], lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    logs = np.log(np.maximum(_between(family, params, lower, upper), 0))
    underflows = logs < _UNDERFLOWS
    if not np.count_nonzero(underflows):
        return logs
    low, high = family.support
    lost = in_any_model(underflows) & (upper > low) & (lower < high)
    if lost.any():
        straight = _log_far_out(family, params, lower[lost].clip(min=low), upper[lost].clip(max=high))
        logs[..., lost] = np.where(underflows[..., lost] & np.isfinite(straight), straight, logs[..., lost])
    return logs


def in_any_model(flags: np.ndarray) -> np.ndarray:
    """Of flags for one model's outcomes, or for models x outcomes."""
    return np.logical_or.reduce(flags) if flags.ndim > 1 else flags


def _between(family: "Family", params: tuple[Any, ...], lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    if not np.count_nonzero(upper < np.inf):  # censored lifetimes, for which one tail is enough
        return tail(family, params, lower, above=True)
    ends = tail(family, params, np.concatenate([lower, upper]), above=False)
    start = ends[..., : len(lower)]
    mass = ends[..., len(lower) :] - start
    far = in_any_model(start > 0.999)
    if size := np.count_nonzero(far):
        ends = tail(family, params, np.concatenate([lower[far], upper[far]]), above=True)
        mass[..., far] = np.where(start[..., far] > 0.5, ends[..., :size] - ends[..., size:], mass[..., far])
    return mass


def _log_far_out(
    family: "Family", params: tuple[Any, ...], lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    """Where the cdf underflows, the log density falls from the nearer end in an all but straight line."""
    discrete, sides = family.discrete, []
    if discrete:
        lower, upper = np.ceil(lower), np.ceil(upper) - 1
    width = upper - lower + discrete
    for end, inwards in ((lower, 1), (upper, -1)):
        nudge = 1 if discrete else np.minimum(width / 2, 1e-9 * np.where(end, np.abs(end), 1))
        height = family.log_density(end, *params)
        slope = (height - family.log_density(end + inwards * nudge, *params)) / nudge
        decay = -np.expm1(-slope) if discrete else slope
        sides.append(np.where(slope > 0, height + np.log(-np.expm1(-slope * width) / decay), np.nan))
    return np.fmax(*sides)
