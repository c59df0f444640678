"""Mutual information on an adaptive partition, after Darbellay and Vajda (1999).

A uniform grid cannot follow a narrow ridge, a tail or a special value without emptying its other cells. Here
a box is cut at the medians of its ordered margins, recursively. Cuts are pruned from the leaves up, so that a
cut which shows nothing itself, as the first one in a U shape, survives for what lies below it.

What is left reads low, by all the slopes that were too faint to pay for a cut. So each of its boxes is cut in
four once more, whatever that shows: a cut that was not chosen for its gain earns just chance and its slope.
"""

import math
from typing import Any

import numpy as np

from infosift.kernels.information import sampling_variance
from infosift.kernels.jit import lean_kernel, lean_subroutine

BOX = np.dtype(
    [(name, "i8") for name in ("top", "bottom", "left", "right", "parent", "rows", "parts", "spare")]
    + [(name, "f8") for name in ("pointwise", "shares", "least_share", "profit", "below")]
)
"""A box has 2 or 4 `parts`, or 1 if it has no cut. `shares` adds up how much of each margin it holds.
`profit` is what its cut earns beyond the price, and `below` the same with the best cuts under it. Each of
its parts may yet be cut in `spare` free of charge; that is 0 if its own cut is not made."""
FIT = np.dtype([(name, "f8") for name in ("gain", "chance", "levels", "variance", "unresolved")])

_PRICES = (2.25, 1.5)
"""The nats that a cut in two, and in four, must earn for each degree of freedom. Chance earns one half.

These and the constants below were set on the tuned shapes of benchmarks/accuracy/shapes.py.
"""
_FEWEST_ROWS = 4
_SMALL_BOX = 6.0
"""Halving r rows at random earns as if it had 6 / r^2 more degrees of freedom than its occupied halves."""
_FREE_PARTS = 4
_FEW_CELLS = (4, 10)
"""In so small a box, a cut in two or in four is at the limit of the bins."""
_ROUNDING = 1e-9
_HIDDEN = 0.25
"""Of chance. The slopes within the last boxes grow with their number, as chance does."""


@lean_subroutine
def _median_cut(cumulative: np.ndarray, low: int, high: int) -> int:
    """The cut nearest to the middle row, or `high` if there is one level only."""
    middle, cut = cumulative[low] + cumulative[high], high
    for place in range(low + 1, high):
        if abs(2 * cumulative[place] - middle) < abs(2 * cumulative[cut] - middle):
            cut = place
        if 2 * cumulative[place] >= middle:
            break
    return cut


@lean_subroutine
def _cumulate(cells: np.ndarray, lines: int, size: int, below: np.ndarray) -> None:
    """The rows above and to the left of each corner."""
    for code in range(size + 1):
        below[0, code] = 0
    for line in range(lines):
        rows = below[line + 1, 0] = 0
        for code in range(size):
            rows += cells[line * size + code]
            below[line + 1, code + 1] = below[line, code + 1] + rows


@lean_subroutine
def _add(boxes: np.ndarray, total: int, top: int, bottom: int, left: int, right: int, parent: int) -> int:
    box = boxes[total]
    box.top, box.bottom, box.left, box.right, box.parent, box.parts = top, bottom, left, right, parent, 1
    box.pointwise = box.shares = box.profit = box.below = 0.0
    return total + (top < bottom and left < right)


@lean_subroutine
def _grow(below: np.ndarray, by_line: np.ndarray, by_code: np.ndarray, total: int, boxes: np.ndarray) -> int:
    """Measure the first `total` boxes, and cut them as far as their rows allow. Returns the new total."""
    index = np.int64(1)
    while index < total:
        box = boxes[index]
        top, bottom, left, right = box.top, box.bottom, box.left, box.right
        box.rows = rows = below[bottom, right] - below[top, right] - below[bottom, left] + below[top, left]
        if rows:
            across, down = by_line[bottom] - by_line[top], by_code[right] - by_code[left]
            box.pointwise = math.log(rows / across * by_code[-1] / down)
            box.shares, box.least_share = rows / across + rows / down, rows / max(across, down)
            line, code = _median_cut(by_line, top, bottom), _median_cut(by_code, left, right)
            parts = (1 + (line < bottom)) * (1 + (code < right))
            if parts > 1 and rows >= _FEWEST_ROWS:
                box.parts = parts
                total = _add(boxes, total, top, line, left, code, index)
                total = _add(boxes, total, top, line, code, right, index)
                total = _add(boxes, total, line, bottom, left, code, index)
                total = _add(boxes, total, line, bottom, code, right, index)
        index += 1
    return total


@lean_subroutine
def _prune(boxes: np.ndarray) -> None:
    """A box has one degree of freedom, less its shares of the two margins, which are fixed."""
    for index in range(len(boxes) - 1, 0, -1):
        box = boxes[index]
        parent, gain, freedom = boxes[box.parent], box.rows * box.pointwise, 1 - box.shares
        box.profit -= gain - _PRICES[box.parts >> 2] * freedom
        box.below = max(box.below + box.profit, 0.0) if box.parts > 1 else 0.0
        parent.profit += gain - _PRICES[parent.parts >> 2] * freedom
        parent.below += box.below


@lean_subroutine
def _add_up(boxes: np.ndarray, n: int, fit: Any) -> None:
    """On a uniform grid, the degrees of the occupied boxes add up to (rows - 1)(columns - 1) - 1."""
    gain, freedom, squares, at_the_limit = 0.0, 1.0, 0.0, 0.0
    boxes[0].spare = _FREE_PARTS
    for index in range(1, len(boxes)):
        box = boxes[index]
        allowed = boxes[box.parent].spare
        paid = allowed == _FREE_PARTS and box.below > _ROUNDING
        box.spare = _FREE_PARTS if paid else allowed // box.parts if box.parts > 1 else 0
        if allowed and not box.spare and box.rows:
            own = box.rows * box.pointwise
            gain, squares = gain + own, squares + own * box.pointwise
            freedom += 1 - box.shares
        if box.spare and box.parts == 2:
            freedom += _SMALL_BOX / (box.rows * box.rows) * (1 - box.least_share)
        cells = (box.bottom - box.top) * (box.right - box.left)
        if paid and (cells <= _FEW_CELLS[box.parts >> 2] or box.rows < _FEWEST_ROWS * box.parts):
            at_the_limit += max(box.profit, 0.0)  # finer cuts, were there bins and rows, might earn as much
    chance = max(freedom, 0.0) / 2
    fit.gain, fit.chance = gain / n, chance / n
    fit.variance = sampling_variance(gain, chance, 2 * chance, squares, n)
    fit.unresolved = (at_the_limit + _HIDDEN * chance) / n


@lean_kernel
def fit_partitions(
    counts: np.ndarray,
    starts: np.ndarray,
    levels: np.ndarray,
    mergeable: np.ndarray,
    lines: int,
    line_bins: int,
    below: np.ndarray,
    by_line: np.ndarray,
    boxes: np.ndarray,
    out: np.ndarray,
) -> None:
    """For the tables at `starts`. Levels after the ordered bins, such as classes, stay apart."""
    zero = np.int64(0)  # for a literal, `_add` would be compiled again
    for table in range(len(levels)):
        size, code_bins = levels[table], mergeable[table]
        _cumulate(counts[starts[table] :], lines, size, below)
        for line in range(lines + 1):
            by_line[line] = below[line, size]
        by_code, used = below[lines, : size + 1], 0
        for code in range(size):
            used += by_code[code + 1] > by_code[code]

        total = _add(boxes, zero, zero, lines, zero, size, zero)
        for bottom in range(line_bins, lines + 1):
            for right in range(code_bins, size + 1):
                top, left = (bottom - 1) * (bottom > line_bins), (right - 1) * (right > code_bins)
                total = _add(boxes, total, top, bottom, left, right, zero)
        tree = boxes[: _grow(below, by_line, by_code, total, boxes)]
        _prune(tree)
        _add_up(tree, by_code[-1], out[table])
        out[table].levels = used
