"""The best way to cut ordered levels into segments, and sums of values by level."""

import math
from typing import NamedTuple

import numpy as np

from infosift.kernels.jit import inlined, lean_kernel

_TIE = 1e-7
"""Nats. The last digits of a sum must not choose between two cuts."""
PATH = np.dtype([("merit", "f8"), ("mean", "f8"), ("rises", "i8"), ("start", "i8"), ("before", "i8")])
"""A partition of the first levels: its last segment, and the path that this follows."""


class Levels(NamedTuple):
    """The first three are running totals, of all that lies before a level."""

    below: np.ndarray
    """The rows, by stratum and line."""
    trend: np.ndarray
    """A weight, and a total of the target."""
    members: np.ndarray
    """Labels."""
    costs: np.ndarray
    """Of starting a segment at each level."""


class Charges(NamedTuple):
    turn: float
    """For each change in the direction of the segments' means."""
    grouping: float
    """A segment of m labels earns this times m ln m."""
    small: float
    enough: float
    """A segment of less weight than `enough` pays up to `small`."""


@inlined
def _x_log_x(count: float) -> float:
    return count * math.log(count) if count > 0 else 0.0


@inlined
def _log_likelihood(below: np.ndarray, start: int, end: int) -> float:
    total = 0.0
    for stratum in range(below.shape[1]):
        rows = 0.0
        for line in range(below.shape[2]):
            count = below[end, stratum, line] - below[start, stratum, line]
            rows, total = rows + count, total + _x_log_x(count)
        total -= _x_log_x(rows)
    return total


@inlined
def _extend(
    paths: np.ndarray, start: int, stop: int, mean: float, turn: float, rises: bool
) -> tuple[float, int]:
    """The best of some paths for a segment of this mean to follow, going up or down, and its merit."""
    merit, chosen = -np.inf, -1
    for index in range(start, stop):
        path = paths[index]
        if (mean > path.mean) == rises and (mean != path.mean or turn == 0):
            own = path.merit - turn if path.start and path.rises != rises else path.merit
            if own > merit + _TIE:
                merit, chosen = own, index
    return merit, chosen


@lean_kernel
def best_path(
    levels: Levels, charges: Charges, bounds: np.ndarray, firsts: np.ndarray, paths: np.ndarray
) -> int:
    """The likeliest partition of the levels, less its charges, as a place in the scratch space `paths`.

    This is Bellman's (1961) recursion. For each end it keeps the paths that two turns could still put ahead.
    A segment is never likelier than its parts, so most starts are ruled out without a logarithm.
    """
    below, trend, best, likeliest = levels.below, levels.trend, bounds[0], bounds[1]
    best[0], firsts[0], winner, count = 0, 0, 0, 0
    for end in range(1, len(below)):
        last = _log_likelihood(below, end - 1, end)
        best[end], firsts[end], likeliest[end - 1] = -np.inf, count, 0
        for start in range(end):
            likeliest[start] += last
        leader = paths[winner].start if count else 0
        for step in range(end):
            start = leader + step - end * (leader + step >= end)  # the last winner sets a high bar
            labels = levels.members[end] - levels.members[start]
            weight = trend[end, 0] - trend[start, 0]
            fixed = charges.grouping * _x_log_x(labels) - levels.costs[start]
            fixed -= charges.small * max(1 - weight / charges.enough, 0)
            bar = best[end] - 2 * charges.turn
            if best[start] + fixed + likeliest[start] <= bar:
                continue
            likeliest[start] = _log_likelihood(below, start, end)
            mean = (trend[end, 1] - trend[start, 1]) / weight
            for rises in range(2 if start else 1):
                merit, before = _extend(
                    paths, firsts[start], firsts[start + 1], mean, charges.turn, rises > 0
                )
                merit = (merit if start else 0.0) + fixed + likeliest[start]
                if merit > bar and mean == mean:
                    path = paths[count]
                    path.merit, path.mean, path.rises, path.start, path.before = (
                        merit,
                        mean,
                        rises,
                        start,
                        before,
                    )
                    if merit > best[end] + _TIE:
                        best[end], winner = merit, count
                    count += 1
    return winner


@lean_kernel
def sum_by_level(
    levels: np.ndarray, folds: np.ndarray, weights: np.ndarray, numbers: np.ndarray, sums: np.ndarray
) -> None:
    """Add each finite number's powers 0, 1 and 2 to `sums[level, fold]`. Folds and weights may be empty."""
    for row in range(len(levels)):
        number, weight = numbers[row], weights[row] if len(weights) else 1
        if math.isfinite(number):
            level, fold = levels[row], folds[row] if len(folds) else np.uint8(0)
            sums[level, fold, 0] += weight
            sums[level, fold, 1] += weight * number
            sums[level, fold, 2] += weight * number * number
