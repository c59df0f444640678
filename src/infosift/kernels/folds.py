"""How much of the dependence in a count table repeats from fold to fold.

Rows that belong together share a fold, so folds are independent even where rows are not. Each fold k has a
vector R_k of standardised residuals from independence. Their sum gives Pearson's statistic, and their spread
gives what chance adds to it, whatever the rows within a fold have in common:

    signal = |sum of R_k|^2        noise = K / (K - 1) * sum of |R_k - mean|^2

Under independence signal / noise is about F(v, v (K - 1)), with Satterthwaite's (1946) degrees of freedom v.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from infosift.kernels.binning import merge_levels
from infosift.kernels.fold_tests import Spread, p_value, spread_of, with_memory, with_overlap
from infosift.kernels.jit import inlined, lean_kernel, lean_subroutine

VERDICT = np.dtype(
    [
        (name, "f8")
        for name in ("gain", "score", "local", "variance", "levels", "inflation", "p_value", "folds")
    ]
    + [("pooled", "?")]
)
"""`local` is the score within folds, `inflation` the noise on the finest grid over that of independent rows,
and `folds` how many are independent."""
ENTRY = np.dtype([(name, "i4") for name in ("stratum", "line", "fold", "code")] + [("count", "f8")])
LEVEL = np.dtype([("first", "i8"), ("linear", "f8"), ("quadratic", "f8")])
GRID_CELLS = 1 << 21
_MOST_LINES = 64
_FINEST_OF_TWO_NUMBERS = 32
_CAUTION = 1.5
_CLEAR = 0.01
_RARE = 10
"""Rows. A rarer label can hardly recur in other folds, and only adds noise."""
_CURVE = 0.5
"""The weight of a curve beside a slope, as in the Anderson-Darling test."""


class Axis(NamedTuple):
    levels: int
    ordered: int
    mergeable: int


class Design(NamedTuple):
    strata: int
    folds: int
    unit: float
    """What one independent row adds to a count."""
    serial: float = 0.0
    """Above 0 for blocks that may be correlated: the whole noise, over the part that their spread shows."""
    within: bool = False
    """Each fold is centred on its own margins, so that only a relation inside the folds counts."""


class Workspace(NamedTuple):
    entries: np.ndarray
    margins: np.ndarray
    groups: np.ndarray
    scores: np.ndarray
    """Each has a row for the codes, and one for the lines."""
    grid: np.ndarray
    residuals: np.ndarray
    gram: np.ndarray
    """Folds x folds, and two more rows for each fold's gain and size."""


def workspace(cells: int, levels: int, folds: int) -> Workspace:
    return Workspace(
        entries=np.empty(cells, ENTRY),
        margins=np.empty((2, levels), np.int64),
        groups=np.empty((2, levels), np.int64),
        scores=np.empty((2, levels), LEVEL),
        grid=np.empty(GRID_CELLS),
        residuals=np.empty(GRID_CELLS),
        gram=np.empty((folds + 2, folds)),
    )


class _Shape(NamedTuple):
    """Of the grid, which holds a table for each fold and for all together, in each stratum.

    Each table has one more line and code than these, for its margins.
    """

    lines: int
    codes: int
    size: int
    """The cells of one table."""


@inlined
def _shape_of(lines: int, codes: int) -> _Shape:
    return _Shape(lines, codes, (lines + 1) * (codes + 1))


@inlined
def _start(stratum: int, fold: int, design: Design, shape: _Shape) -> int:
    return (stratum * (design.folds + 1) + fold) * shape.size


@lean_subroutine
def _clear(values: np.ndarray, length: int) -> None:
    """Filling a slice would be compiled anew at each place."""
    for index in range(length):
        values[index] = 0


@lean_subroutine
def _decode(cells: np.ndarray, counts: np.ndarray, x: Axis, y: Axis, design: Design, work: Workspace) -> None:
    """The entries and both margins. Cells ascend, so most share the key of the one before."""
    _clear(work.margins[0], x.levels)
    _clear(work.margins[1], y.levels)
    start, stratum, line, fold = -x.levels, 0, 0, 0
    for index in range(len(cells)):
        if cells[index] >= start + x.levels:
            key = cells[index] // x.levels
            start, fold = key * x.levels, key % design.folds
            stratum, line = divmod(key // design.folds, y.levels)
        entry, code = work.entries[index], cells[index] - start
        entry.stratum, entry.line, entry.fold, entry.code, entry.count = (
            stratum,
            line,
            fold,
            code,
            counts[index],
        )
        work.margins[0, code] += counts[index]
        work.margins[1, line] += counts[index]


@lean_subroutine
def _group(
    margin: np.ndarray, axis: Axis, bins: int, least: float, room: int, groups: np.ndarray
) -> tuple[int, bool]:
    """Merge the bins, and pool the labels with less than the least count. Returns how many groups there are.

    If they do not fit in the room, an even choice of them stays, the rest are pooled, and that is said.
    """
    levels, pool = merge_levels(margin[: axis.ordered], axis.mergeable, bins, groups)[1], -1
    for level in range(axis.ordered, axis.levels):
        is_rare = margin[level] < least
        if is_rare and pool >= 0:
            groups[level] = pool
        else:
            groups[level], pool, levels = levels, levels if is_rare else pool, levels + 1
    step = -(-levels // room)
    if step == 1:
        return levels, False
    for level in range(axis.levels):
        groups[level] = 0 if groups[level] % step else 1 + groups[level] // step
    return 2 + (levels - 1) // step, True


@lean_subroutine
def _add_up_folds(grid: np.ndarray, design: Design, shape: _Shape) -> None:
    for stratum in range(design.strata):
        total = grid[_start(stratum, design.folds, design, shape) :][: shape.size]
        for fold in range(design.folds):
            table = grid[_start(stratum, fold, design, shape) :]
            for cell in range(len(total)):
                total[cell] += table[cell]


@lean_subroutine
def _tabulate(entries: np.ndarray, design: Design, shape: _Shape, work: Workspace) -> None:
    """The counts of the groups."""
    width, size = shape.codes + 1, shape.size
    _clear(work.grid, design.strata * (design.folds + 1) * size)
    for entry in entries:
        table = _start(np.int64(entry.stratum), np.int64(entry.fold), design, shape)
        work.grid[table + work.groups[1, entry.line] * width + work.groups[0, entry.code]] += entry.count
    for start in range(0, design.strata * (design.folds + 1) * size, size):
        last = work.grid[start + size - width : start + size]
        for line in range(shape.lines):
            counts = work.grid[start + line * width :]
            for code in range(shape.codes):
                counts[shape.codes] += counts[code]
            for code in range(width):
                last[code] += counts[code]
    _add_up_folds(work.grid, design, shape)


@inlined
def _residual(
    table: np.ndarray, total: np.ndarray, line: int, code: int, shape: _Shape, within: bool
) -> float:
    """The sum, over a fold's rows, of (f(x) - its mean) (g(y) - its mean) for one code f and one line g."""
    width = shape.codes + 1
    across, down = line * width + shape.codes, shape.lines * width + code
    means = table if within else total
    f, g = means[down] / means[-1], means[across] / means[-1]
    return table[line * width + code] - f * table[across] - g * table[down] + f * g * table[-1]


class _Cells(NamedTuple):
    """What one grid shows over all folds. Sums are over rows."""

    gain: float
    pearson: float
    freedom: float
    gain_variance: float
    dimensions: int


@lean_subroutine
def _compare_cells(design: Design, shape: _Shape, rows: float, work: Workspace) -> _Cells:
    """Also leaves each fold's residuals, cell after cell."""
    folds, width = design.folds, shape.codes + 1
    gains, sizes = work.gram[folds], work.gram[folds + 1]
    _clear(gains, folds)
    _clear(sizes, folds)
    gain, pearson, freedom, dimensions = 0.0, 0.0, 0.0, 0
    for stratum in range(design.strata):
        total = work.grid[_start(stratum, folds, design, shape) :][: shape.size]
        for line in range(shape.lines):
            for code in range(shape.codes):
                across, down = total[line * width + shape.codes], total[shape.lines * width + code]
                if not (0 < across < total[-1] and 0 < down < total[-1]):
                    continue
                count, expected = total[line * width + code], across * down / total[-1]
                log_ratio, scale = (
                    math.log(count / expected) if count else 0.0,
                    (expected * design.unit) ** -0.5,
                )
                gain, pearson = gain + count * log_ratio, pearson + ((count - expected) * scale) ** 2
                freedom += (1 - across / total[-1]) * (1 - down / total[-1])
                for fold in range(folds):
                    table = work.grid[_start(stratum, fold, design, shape) :][: shape.size]
                    own = _residual(table, total, line, code, shape, design.within) if table[-1] else 0.0
                    work.residuals[dimensions * folds + fold] = own * scale
                    gains[fold] += table[line * width + code] * log_ratio
                dimensions += 1
        for fold in range(folds):
            sizes[fold] += work.grid[_start(stratum, fold, design, shape) :][: shape.size][-1]
    variance = 0.0
    for fold in range(folds):
        variance += (gains[fold] - gain * sizes[fold] / rows) ** 2 * folds / (folds - 1)
    return _Cells(gain, pearson, freedom, variance, dimensions)


@lean_subroutine
def _score_levels(margin: np.ndarray, axis: Axis, rows: float, scores: np.ndarray) -> tuple[int, float]:
    """Ordered levels get a slope and a curve in their ranks, and every other level a function of its own.

    Returns how many functions there are, and the sum of their variances.
    """
    ordered, functions, variance = axis.ordered, 2, 0.0
    present = 0.0
    for level in range(ordered):
        present += margin[level]
    below = slope_variance = curve_mean = curve_square = 0.0
    for level in range(ordered):
        own, share = scores[level], margin[level] / rows
        own.first, own.linear = 0, (below + margin[level] / 2) / max(present, 1.0) - 0.5
        below += margin[level]
        slope_variance += share * own.linear**2
        curve_mean += margin[level] / max(present, 1.0) * own.linear**2
    for level in range(ordered):
        own = scores[level]
        own.quadratic = own.linear**2 - curve_mean
        curve_square += margin[level] / rows * own.quadratic**2
    slope = slope_variance**-0.5 if slope_variance > 1e-15 else 0.0
    curve = _CURVE * curve_square**-0.5 if curve_square > 1e-15 and ordered > 2 else 0.0
    for level in range(ordered):
        scores[level].linear *= slope
        scores[level].quadratic *= curve
    for level in range(ordered, axis.levels):
        own, share = scores[level], margin[level] / rows
        own.first, own.linear, own.quadratic = functions - (not share), share**-0.5 if share else 0.0, 0.0
        functions, variance = functions + (share > 0), variance + (1 - share) * (share > 0)
    return functions, variance + (slope > 0) + _CURVE**2 * (curve > 0)


@lean_subroutine
def _project(entries: np.ndarray, design: Design, shape: _Shape, work: Workspace) -> None:
    """The sums of products of the levels' scores, in place of counts."""
    width, size = shape.codes + 1, shape.size
    _clear(work.grid, design.strata * (design.folds + 1) * size)
    for entry in entries:
        table = work.grid[_start(np.int64(entry.stratum), np.int64(entry.fold), design, shape) :]
        f, g = work.scores[0, entry.code], work.scores[1, entry.line]
        for line, weight in ((g.first, g.linear), (np.int64(1), g.quadratic), (shape.lines, 1.0)):
            table[line * width + f.first] += entry.count * weight * f.linear
            table[line * width + 1] += entry.count * weight * f.quadratic
            table[line * width + shape.codes] += entry.count * weight
    _add_up_folds(work.grid, design, shape)


@lean_subroutine
def _trend(entries: np.ndarray, x: Axis, y: Axis, design: Design, rows: float, work: Workspace) -> Spread:
    """Slopes and curves that all strata share. Unlike cells, they add up over folds in different ranges."""
    codes, x_variance = _score_levels(work.margins[0], x, rows, work.scores[0])
    lines, y_variance = _score_levels(work.margins[1], y, rows, work.scores[1])
    shape, folds, scale = _shape_of(lines, codes), design.folds, (rows * design.unit) ** -0.5
    _project(entries, design, shape, work)
    _clear(work.residuals, lines * codes * folds)
    for stratum in range(design.strata):
        total = work.grid[_start(stratum, folds, design, shape) :][: shape.size]
        for fold in range(folds):
            table = work.grid[_start(stratum, fold, design, shape) :][: shape.size]
            for cell in range(lines * codes if table[-1] else 0):
                own = _residual(table, total, cell // codes, cell % codes, shape, design.within)
                work.residuals[cell * folds + fold] += own * scale
    least = 0.0 if design.within or design.strata > 1 else x_variance * y_variance
    least /= max(design.serial, 1.0)
    return spread_of(work.residuals, lines * codes, folds, least, float(lines * codes), work.gram)


@lean_subroutine
def _in_sequence(spread: Spread, memory: float, design: Design) -> Spread:
    if design.serial:
        return with_memory(spread, memory, design.serial)
    return with_overlap(spread) if design.within else spread


@inlined
def _excess(spread: Spread, rows: float, design: Design) -> float:
    """In nats: information is about half of Pearson's statistic for each row."""
    return max(spread.signal - spread.noise, 0.0) * design.unit / (2 * rows)


@lean_subroutine
def _report(cells: _Cells, score: float, spread: Spread, rows: float, design: Design, verdict: Any) -> None:
    verdict.gain, verdict.score, verdict.variance = (
        cells.gain / rows,
        score / rows,
        cells.gain_variance / rows**2,
    )
    verdict.local = _excess(spread, rows, design)


@lean_kernel
def judge_folds(
    cells: np.ndarray, counts: np.ndarray, x: Axis, y: Axis, design: Design, work: Workspace, out: np.ndarray
) -> None:
    """One table, given by its occupied cells: ((stratum * lines + line) * folds + fold) * codes + code.

    Bins are halved down to two, rare labels pooled, and the grid whose score repeats best is reported.
    Half of the error rate goes to a test of trends, if there is an order, and the grids share the rest.
    """
    _decode(cells, counts, x, y, design, work)
    entries, verdict, rows = work.entries[: len(cells)], out[0], 0.0
    for level in range(y.levels):
        rows += work.margins[1, level]
    room = GRID_CELLS // (design.strata * (design.folds + 1))
    bins = _FINEST_OF_TWO_NUMBERS if x.mergeable and y.mergeable else max(x.mergeable, y.mergeable)
    has_trend = (
        max(x.ordered, y.ordered) > 2 and (x.levels - x.ordered + 3) * (y.levels - y.ordered + 3) <= room
    )
    p_trend, memory, shared = 1.0, 0.0, 0.0
    if has_trend:
        trend = _trend(entries, x, y, design, rows, work)
        p_trend, memory = p_value(_in_sequence(trend, 0.0, design)), trend.correlation
        shared = _excess(trend, rows, design) * (p_trend < _CLEAR)
    best, least_p, grids, size = -np.inf, 1.0, 0, 0
    verdict.folds = design.folds
    while grids < 2 or bins >= 2:
        rare = _RARE * design.unit if grids else 1.0
        lines, few_lines = _group(
            work.margins[1], y, max(bins, 2), rare, min(_MOST_LINES, room // 8), work.groups[1]
        )
        codes, few_codes = _group(
            work.margins[0], x, max(bins, 2), rare, room // (lines + 1) - 2, work.groups[0]
        )
        if lines * codes == size:
            if bins < 2:
                break
            bins >>= 1
            continue
        size = lines * codes
        shape = _shape_of(lines, codes)
        _tabulate(entries, design, shape, work)
        found = _compare_cells(design, shape, rows, work)
        least = 0.0 if design.within else found.freedom / max(design.serial, 1.0)
        spread = spread_of(work.residuals, found.dimensions, design.folds, least, found.freedom, work.gram)
        spread = _in_sequence(spread, memory, design)
        noise = max(spread.noise, found.freedom)
        chance = found.gain * min(noise / max(found.pearson, 1e-300), 1.0)
        cautious = found.gain - chance * (1 + _CAUTION * math.sqrt(2 / spread.freedom))
        if cautious >= best:
            best, verdict.levels, verdict.pooled = cautious, codes, few_lines or few_codes
            _report(found, found.gain - chance, spread, rows, design, verdict)
        if not grids:
            verdict.inflation = noise / max(found.freedom, 1e-300)
        least_p, grids, bins = min(least_p, p_value(spread)), grids + 1, bins >> 1
        verdict.folds = min(verdict.folds, spread.folds)
    verdict.p_value = min(least_p * grids, 1.0)
    if has_trend:
        verdict.p_value = min(2 * min(verdict.p_value, p_trend), 1.0)
        if verdict.score < shared / 2:  # thin cells can drown what a slope still shows
            verdict.score = min(shared, verdict.gain)
