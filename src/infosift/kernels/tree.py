"""Neighbours in several dimensions under the maximum norm, by a k-d tree (Bentley 1975).

Node 1 is the root, and node i has the children 2i and 2i + 1. Each node has a span of the reordered points
and the box around them. A box that lies wholly in a ball counts at once, so repeated points cost nothing.
"""

import numpy as np

from infosift.kernels.jit import inlined, kernel, lean_kernel, lean_subroutine

LEAF = 16
_DEEPEST = 64


@lean_subroutine
def _split(points: np.ndarray, axis: int, left: int, right: int, middle: int) -> None:
    """Hoare's selection. Pivots are scattered, so that no ordinary order of the rows makes it quadratic."""
    while left < right:
        pivot = points[
            left + (left * 7919 + right * 104_729 + 1_299_709) % 15_485_863 % (right - left + 1), axis
        ]
        i, j = left, right
        while i <= j:
            while points[i, axis] < pivot:
                i += 1
            while points[j, axis] > pivot:
                j -= 1
            if i <= j:
                for column in range(points.shape[1]):
                    points[i, column], points[j, column] = points[j, column], points[i, column]
                i, j = i + 1, j - 1
        if j < middle:
            left = i
        if middle < i:
            right = j


@lean_kernel
def grow(points: np.ndarray, spans: np.ndarray, boxes: np.ndarray) -> None:
    """Reorder `points`, and fill `spans` (nodes x 2) and `boxes` (nodes x dimensions x 2)."""
    spans[1, 0], spans[1, 1] = 0, len(points)
    for node in range(1, len(spans)):
        start, stop = spans[node, 0], spans[node, 1]
        widest, width = 0, 0.0
        for axis in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for row in range(np.uint64(start), np.uint64(stop)):
                low, high = min(low, points[row, axis]), max(high, points[row, axis])
            boxes[node, axis, 0], boxes[node, axis, 1] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if 2 * node < len(spans):
            middle = (start + stop) // 2
            _split(points, widest, start, stop - 1, middle)
            spans[2 * node, 0], spans[2 * node, 1] = start, middle
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop


@inlined
def _distance(points: np.ndarray, row: int, centre: np.ndarray) -> float:
    distance = 0.0
    for axis in range(len(centre)):
        distance = max(distance, abs(points[np.uint64(row), axis] - centre[axis]))
    return distance


@inlined
def _reach(boxes: np.ndarray, node: int, centre: np.ndarray) -> tuple[float, float]:
    """The distances to the nearest and the farthest point of a node's box."""
    nearest = farthest = 0.0
    for axis in range(len(centre)):
        below, above = (
            boxes[np.uint64(node), axis, 0] - centre[axis],
            centre[axis] - boxes[np.uint64(node), axis, 1],
        )
        nearest, farthest = max(nearest, max(below, above)), max(farthest, -min(below, above))
    return nearest, farthest


@kernel
def tree_radii(
    points: np.ndarray, spans: np.ndarray, boxes: np.ndarray, centres: np.ndarray, k: int, radii: np.ndarray
) -> None:
    """The distance from each centre to its k-th nearest point."""
    best = np.empty(k)
    waiting, gaps = np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST)
    for i in range(len(centres)):
        centre = centres[i]
        for place in range(k):
            best[place] = np.inf
        waiting[0], gaps[0], top, radius = 1, 0.0, 1, np.inf
        while top:
            top -= 1
            node, gap = waiting[top], gaps[top]
            while gap < radius and 2 * node < len(spans):
                left, right = _reach(boxes, 2 * node, centre)[0], _reach(boxes, 2 * node + 1, centre)[0]
                node, gap = 2 * node + (right < left), min(left, right)
                waiting[top], gaps[top] = node ^ 1, max(left, right)
                top += 1
            if gap < radius:
                for row in range(spans[node, 0], spans[node, 1]):
                    distance = _distance(points, row, centre)
                    if distance < radius:
                        for place in range(k):
                            best[place], distance = min(best[place], distance), max(best[place], distance)
                        radius = best[k - 1]
        radii[i] = radius


@kernel
def tree_counts(
    points: np.ndarray,
    spans: np.ndarray,
    boxes: np.ndarray,
    centres: np.ndarray,
    inner: np.ndarray,
    outer: np.ndarray,
    counts: np.ndarray,
) -> None:
    """How many points lie within the inner distance of each centre, and how many within the outer."""
    waiting = np.empty(_DEEPEST, np.int64)
    for i in range(len(centres)):
        centre = centres[i]
        waiting[0], top = 1, 1
        within_inner = within_outer = 0
        while top:
            top -= 1
            node = waiting[top]
            nearest, farthest = _reach(boxes, node, centre)
            if nearest > outer[i]:
                continue
            if farthest <= inner[i] or (nearest > inner[i] and farthest <= outer[i]):
                size = spans[node, 1] - spans[node, 0]
                within_inner += size * (farthest <= inner[i])
                within_outer += size
            elif 2 * node < len(spans):
                waiting[top], waiting[top + 1] = 2 * node, 2 * node + 1
                top += 2
            else:
                for row in range(spans[node, 0], spans[node, 1]):
                    distance = _distance(points, row, centre)
                    within_inner += distance <= inner[i]
                    within_outer += distance <= outer[i]
        counts[i, 0], counts[i, 1] = within_inner, within_outer
