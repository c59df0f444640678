"""Scoring count tables: dense ones at the resolution that their rows support, and hashed ones as they are.

A table's lines are strata, and within each the levels of the target, which is shuffled within its stratum.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from infosift.kernels.binning import merge_levels
from infosift.kernels.chance import Workspace
from infosift.kernels.information import NOTHING, Totals, lost_to_chance, sampling_variance, with_table
from infosift.kernels.jit import inlined, lean_kernel, lean_subroutine
from infosift.kernels.significance import p_value

SCORE = np.dtype(
    [(name, "f8") for name in ("gain", "chance", "p_value", "levels", "entropy", "variance", "unresolved")]
)
_CAUTION = 1.5
"""A finer grid must earn this many standard deviations of its own noise."""
_SLOPE = 2.3
"""A steady slope holds about 1 + 2.3 / k^2 times what k bins show of it: pi / 2 for two."""
_FAINT = 3.0
"""Within this many of them, the squared pointwise information is twice the gain, as it is to second order."""


class Lines(NamedTuple):
    strata: int
    levels: int
    mergeable: int
    """How many of the first levels are bins that may merge. Nothing merges where there are several strata."""


def finest_grid(rows: int) -> int:
    """The bins a side at which two numbers are first tested. Finer structure is left to `partition`."""
    side = max(min(math.isqrt(rows // 3), 32), math.isqrt(rows // 60), 2)
    return 1 << side.bit_length() - 1


@inlined
def _fill_margins(cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    size = len(second)
    for code in range(size):
        second[code] = 0
    for line in range(len(first)):
        total = 0
        for code in range(size):
            count = cells[np.uint64(line * size + code)]
            second[code] += count
            total += count
        first[line] = total


@inlined
def _merge_cells(
    cells: np.ndarray, line_groups: np.ndarray, code_groups: np.ndarray, new_size: int, merged: np.ndarray
) -> None:
    for cell in range(len(merged)):
        merged[cell] = 0
    size = len(code_groups)
    for line in range(len(line_groups)):
        start = line_groups[line] * new_size
        for code in range(size):
            merged[np.uint64(start + code_groups[code])] += cells[np.uint64(line * size + code)]


@lean_subroutine
def _squares(cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """The sum over a table's rows of their squared pointwise information."""
    n, size, squares = 0, len(second), 0.0
    for count in first:
        n += count
    for line in range(len(first)):
        for code in range(size):
            count = cells[np.uint64(line * size + code)]
            if count:
                pointwise = math.log(count / first[line] * n / second[code])
                squares += count * pointwise * pointwise
    return squares


@lean_subroutine
def _report(totals: Totals, squares: float, n: int, margin: np.ndarray, score: Any) -> None:
    levels = 0
    for count in margin:
        levels += count > 0
    score.gain, score.chance, score.levels = totals.gain / n, totals.chance / n, levels
    score.entropy = math.log(n) - totals.n_log_n / n
    score.variance = sampling_variance(totals.gain, totals.chance, totals.variance, squares, n)
    score.unresolved = lost_to_chance(totals) / n


@lean_kernel
def score_dense(
    counts: np.ndarray,
    starts: np.ndarray,
    levels: np.ndarray,
    mergeable: np.ndarray,
    key: Lines,
    n: int,
    finest: int,
    every_tail: bool,
    scratch: np.ndarray,
    grids: np.ndarray,
    work: Workspace,
    out: np.ndarray,
) -> None:
    """Halve the `mergeable` levels of each table down to two, and report the best of these grids.

    The p-value is the least of those seen, times their number (Bonferroni). A tail is costly, and matters to
    no decision within a standard deviation of the mean, so without `every_tail` it is then left at 1.
    """
    for table in range(len(levels)):
        cells, spare = counts[starts[table] : starts[table + 1]], 0
        lines, line_bins, size, code_bins = key.levels, key.mergeable, levels[table], mergeable[table]
        most, bins = max(line_bins, code_bins), 2
        while 8 * bins < 3 * most:
            bins *= 2
        test = not (line_bins and code_bins and most > finest)
        if line_bins and code_bins:
            bins = finest if not test else min(bins, finest >> 1)
        best, most_seen, least_p, tried = -np.inf, 0.0, 1.0, 0
        while True:
            last = bins < 2 or max(line_bins, code_bins) <= 2
            first, second, totals = scratch[0, :lines], scratch[1, :size], NOTHING
            test = test or (last and not tried)
            for stratum in range(key.strata):
                own = cells[stratum * lines * size : (stratum + 1) * lines * size]
                _fill_margins(own, first, second)
                if test:
                    totals = with_table(totals, own, first, second, work)
            if test:
                tried += 1
                excess, spread = totals.gain - totals.chance, math.sqrt(abs(totals.variance))
                if work.degrees and (excess > spread or (last and every_tail)):
                    least_p = min(least_p, p_value(totals))
                most_seen = max(most_seen, excess + spread / 2)
                if excess - _CAUTION * spread >= best:
                    best = excess - _CAUTION * spread
                    squares = 0.0 if excess > _FAINT * spread > 0 else 2 * totals.gain
                    for stratum in range(0 if squares else key.strata):
                        own = cells[stratum * lines * size : (stratum + 1) * lines * size]
                        _fill_margins(own, first, second)
                        squares += _squares(own, first, second)
                    _report(totals, squares, n, second, out[table])
                    if most:
                        side = max(line_bins, code_bins)
                        out[table].unresolved += _SLOPE * max(excess, 0.0) / n / side / side
            if last:
                break
            line_groups, code_groups = scratch[2, :lines], scratch[3, :size]
            line_bins, lines = merge_levels(first, line_bins, bins, line_groups)
            code_bins, size = merge_levels(second, code_bins, bins, code_groups)
            merged = grids[spare, : lines * size]
            _merge_cells(cells, line_groups, code_groups, size, merged)
            test = not tried or len(merged) < len(cells)
            cells, spare, bins = merged, 1 - spare, bins >> 1
        score = out[table]
        score.p_value = min(least_p * tried, 1.0)
        if tried > 1:  # a grid that was too noisy to report may still have been right
            score.unresolved = max(score.unresolved, most_seen / n - max(score.gain - score.chance, 0.0))


@lean_kernel
def score_hashed(
    cells: np.ndarray,
    counts: np.ndarray,
    size: int,
    lines: int,
    n: int,
    scratch: np.ndarray,
    work: Workspace,
    out: np.ndarray,
) -> None:
    """One table, given by its occupied cells in ascending order. `scratch` starts as zeros."""
    first, second, by_code = scratch[0], scratch[1], scratch[2]
    totals, squares, start, used_codes = NOTHING, 0.0, 0, 0
    while start < len(cells):
        end = (cells[start] // (lines * size) + 1) * lines * size
        stop, line_start, used_lines, used_codes = start, -size, 0, 0
        while stop < len(cells) and cells[stop] < end:
            if cells[stop] >= line_start + size:
                line_start, first[used_lines] = cells[stop] // size * size, 0
                used_lines += 1
            first[used_lines - 1] += counts[stop]
            code = cells[stop] - line_start
            if by_code[code] == 0:
                second[used_codes] = code
                used_codes += 1
            by_code[code] += counts[stop]
            stop += 1
        line, line_start, rows = -1, -size, 0
        for index in range(used_lines):
            rows += first[index]
        for index in range(start, stop if work.degrees else start):
            if cells[index] >= line_start + size:
                line, line_start = line + 1, cells[index] // size * size
            ratio = counts[index] / first[line] * rows / by_code[cells[index] - line_start]
            squares += counts[index] * math.log(ratio) ** 2
        for index in range(used_codes):
            code = second[index]
            second[index], by_code[code] = by_code[code], 0
        totals = with_table(totals, counts[start:stop], first[:used_lines], second[:used_codes], work)
        start = stop
    _report(totals, squares, n, second[:used_codes], out[0])
    out[0].p_value = p_value(totals)
