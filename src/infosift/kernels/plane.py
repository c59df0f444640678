"""Neighbours in two dimensions under the maximum norm, by strips: three times as quick as a tree.

The points are cut by x into strips of equal size, and each strip is sorted by y. A search runs up and down
its own strip, and then those beside it, until they are farther away than the k-th nearest point so far.
"""

import numpy as np

from infosift.kernels.jit import inlined, kernel

_PATIENCE = 500  # steps for each point, where evenly spread points take about 10


@inlined
def _scan(points: np.ndarray, x: float, y: float, row: int, end: int, step: int, nearest: tuple) -> tuple:
    """Merge one direction of a strip into the three least distances. Also returns the row it stopped at."""
    first, second, third = nearest
    while row != end:
        rise = abs(points[np.uint64(row), 1] - y)
        if rise >= third:
            break
        distance = max(rise, abs(points[np.uint64(row), 0] - x))
        third = min(third, max(second, distance))
        second = min(second, max(first, distance))
        first = min(first, distance)
        row += step
    return (first, second, third), row


@kernel
def third_neighbours(
    points: np.ndarray, size: int, edges: np.ndarray, start: int, stop: int, radii: np.ndarray
) -> bool:
    """Fill `radii` for the strips from start to stop. `edges` has each strip's least and greatest x.

    Gives up, returning False, on points so clumped that a tree is quicker.
    """
    levels = np.empty(len(edges), np.int64)  # how far up each strip the rising y has come
    for home in range(start, stop):
        for strip in range(len(edges)):
            levels[strip] = strip * size
        steps = 0
        top = min((home + 1) * size, len(points))
        for row in range(home * size, top):
            x, y = points[row, 0], points[row, 1]
            nearest, above = _scan(points, x, y, row + 1, top, 1, (np.inf, np.inf, np.inf))
            nearest, below = _scan(points, x, y, row - 1, home * size - 1, -1, nearest)
            steps += above - below
            for side, way in ((1, -1), (0, 1)):
                strip = home + way
                while 0 <= strip < len(edges) and abs(edges[strip, side] - x) < nearest[2]:
                    level, end = levels[strip], min((strip + 1) * size, len(points))
                    while level < end and points[np.uint64(level), 1] < y:
                        level += 1
                    nearest, above = _scan(points, x, y, level, end, 1, nearest)
                    nearest, below = _scan(points, x, y, level - 1, strip * size - 1, -1, nearest)
                    steps += above - below
                    levels[strip] = level
                    strip += way
            radii[row] = nearest[2]
        if steps > _PATIENCE * size:
            return False
    return True
