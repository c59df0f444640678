"""Weighing and fitting tables of effects, from the rows' gradients and curvatures.

Let G and H be their sums in a table's cells. To second order, effects b gain G'b - b'Hb / 2 nats.
The prior on b is normal with precision Q / v, where Q ties each cell to 0 by its `anchor` and to the next
cell by its `link`. So A = H + Q / v is tridiagonal, the best effects are A^-1 G, and the log Bayes factor
against no table, its evidence, is (G' A^-1 G - log det A + log det Q / v) / 2.
"""

import numpy as np

from infosift.kernels.jit import kernel, lean_kernel, lean_subroutine
from infosift.kernels.lanes import LANES, add_line, subtract_product

VARIANCES = 16
"""How many values of v are tried."""
_LEAST_VARIANCE, _RATIO = 0.1, 3.3
"""Times 1 / sum(H): from a table that is all but 0, to one in which single rows speak."""
_MOST_VARIANCE = 400.0
"""Of log odds. It keeps the effects finite where classes are separated."""
_LONGEST_STEP = 3.0
"""Further than this the second order is no guide."""
_SWEEPS = 1
_WORK_ROWS = 9


def work() -> np.ndarray:
    """The scratch space in which a table is weighed."""
    return np.empty((_WORK_ROWS, VARIANCES))


@kernel(fastmath={"reassoc", "contract"})
def multiply_rows(left: np.ndarray, right: np.ndarray, products: np.ndarray) -> None:
    for i in range(len(left)):
        for j in range(len(right)):
            a, b, total = left[i], right[j], np.float32(0)
            for row in range(len(a)):
                total += a[row] * b[row]
            products[i, j] = total


@lean_kernel
def sum_by_cell(cells: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for cell in range(len(sums)):
        for lane in range(LANES):
            sums[cell, lane] = 0
    for row in range(len(cells)):
        add_line(sums, np.int64(cells[row]), values, row)


@lean_subroutine
def _weigh(
    sums: np.ndarray, lane: int, links: np.ndarray, anchors: np.ndarray, dispersion: float, work: np.ndarray
) -> tuple[float, float]:
    """The greatest evidence, and the 1 / v that gives it. G is in the lane of `sums`, and H in the next.

    One elimination gives every term. A free intercept is integrated out, since the model has one already.
    """
    precision, inverse, g_left, h_left, gg, gh, hh, ratio, logs = range(_WORK_ROWS)
    g_total, h_total = 0.0, 1e-30
    for cell in range(len(sums)):
        g_total += sums[cell, lane] / dispersion
        h_total += sums[cell, lane + 1] / dispersion
    variance = _LEAST_VARIANCE / h_total
    for v in range(VARIANCES):
        for line in range(_WORK_ROWS):
            work[line, v] = 0
        work[precision, v], work[ratio, v] = 1 / min(variance, _MOST_VARIANCE), 1
        variance *= _RATIO

    before, prior_pivot = 0.0, 1.0
    for cell in range(len(sums)):
        g, h = sums[cell, lane] / dispersion, sums[cell, lane + 1] / dispersion
        diagonal = anchors[cell] + before + links[cell]
        prior_pivot = diagonal - before * before / prior_pivot
        for v in range(VARIANCES):
            carried = before * work[precision, v] * work[inverse, v]
            own = 1 / (h + (diagonal - before * carried) * work[precision, v])
            g_own, h_own = g + carried * work[g_left, v], h + carried * work[h_left, v]
            work[inverse, v], work[g_left, v], work[h_left, v] = own, g_own, h_own
            work[gg, v] += g_own * g_own * own
            work[gh, v] += g_own * h_own * own
            work[hh, v] += h_own * h_own * own
            work[ratio, v] *= prior_pivot * work[precision, v] * own
        before = links[cell]
        if cell % 32 == 31:  # before the product underflows
            for v in range(VARIANCES):
                work[logs, v] += np.log(work[ratio, v])
                work[ratio, v] = 1

    best, chosen = -np.inf, work[precision, 0]
    for v in range(VARIANCES):
        free = max(h_total - work[hh, v], 1e-9 * h_total)
        fit = work[gg, v] + (g_total - work[gh, v]) ** 2 / free - g_total**2 / h_total
        evidence = (fit + work[logs, v] + np.log(work[ratio, v] * h_total / free)) / 2
        if evidence > best:
            best, chosen = evidence, work[precision, v]
    return best, chosen


@lean_kernel
def weigh_tables(
    cells: np.ndarray,
    tables: np.ndarray,
    starts: np.ndarray,
    links: np.ndarray,
    anchors: np.ndarray,
    scores: np.ndarray,
    dispersions: np.ndarray,
    derivatives: np.ndarray,
    scratch: np.ndarray,
    work: np.ndarray,
    evidence: np.ndarray,
    chi_squares: np.ndarray,
) -> None:
    """Each line of `derivatives` has a row's gradient and curvature, by turns, for up to four outputs.

    The chi-squares are those of the score test for a slope on `scores`.
    """
    for index in range(len(tables)):
        table = tables[index]
        start, end = starts[table], starts[table + 1]
        sums = scratch[: end - start]
        for output in range(evidence.shape[1]):
            block, lane = divmod(2 * output, LANES)
            if lane == 0:
                sum_by_cell(cells[table], derivatives[block], sums)
            found = _weigh(sums, lane, links[start:end], anchors[start:end], dispersions[index], work)
            evidence[index, output] = found[0]
            g, h = 0.0, 1e-30
            for cell in range(len(sums)):
                g += scores[start + cell] * sums[cell, lane]
                h += scores[start + cell] ** 2 * sums[cell, lane + 1]
            chi_squares[index, output] = g * g / h / dispersions[index]


@lean_kernel
def solve_chain(diagonal: np.ndarray, links: np.ndarray, values: np.ndarray) -> None:
    """In each column, solve (diagonal + the Laplacian of the links) x = values. Both are overwritten."""
    cells, width = values.shape
    for cell in range(cells):
        for lane in range(width):
            diagonal[cell, lane] += links[cell]
        if cell and links[cell - 1]:
            link = links[cell - 1]
            for lane in range(width):
                carried = link / diagonal[cell - 1, lane]
                diagonal[cell, lane] += link * (1 - carried)
                values[cell, lane] += carried * values[cell - 1, lane]
    for cell in range(cells - 1, -1, -1):
        after = min(cell + 1, cells - 1)
        for lane in range(width):
            values[cell, lane] = (values[cell, lane] + links[cell] * values[after, lane]) / diagonal[
                cell, lane
            ]


@lean_kernel
def backfit(
    cells: np.ndarray,
    starts: np.ndarray,
    links: np.ndarray,
    anchors: np.ndarray,
    dispersions: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    old: np.ndarray,
    effects: np.ndarray,
    curvatures: np.ndarray,
    scratch: np.ndarray,
    system: np.ndarray,
    ties: np.ndarray,
    work: np.ndarray,
) -> None:
    """One Newton step for one output, from `old` to `effects`, in each lane. It uses up `gradient`.

    The tables take turns, from the last to the second, since the first is the intercept. Each has the v
    that its evidence favours, on average over the lanes.
    """
    for sweep in range(_SWEEPS):
        for table in range(len(cells) - 1, 0, -1):
            start, size = starts[table], starts[table + 1] - starts[table]
            own, sums, h = effects[start:], scratch[:size], curvatures[start : start + size]
            diagonal, solution = system[0, :size], system[1, :size]
            if sweep == 0:
                sum_by_cell(cells[table], curvature, h)
            sum_by_cell(cells[table], gradient, sums)
            for cell in range(size):
                g_mean = h_mean = 0.0
                for lane in range(LANES):
                    solution[cell, lane] = sums[cell, lane] + h[cell, lane] * own[cell, lane]
                    g_mean += solution[cell, lane] / LANES
                    h_mean += h[cell, lane] / LANES
                sums[cell, 0], sums[cell, 1] = g_mean, h_mean

            _, precision = _weigh(sums, np.int64(0), links[start:], anchors[start:], dispersions[table], work)
            precision *= dispersions[table]
            for cell in range(size):
                ties[cell] = precision * links[start + cell]
                for lane in range(LANES):
                    diagonal[cell, lane] = h[cell, lane] + precision * anchors[start + cell]
            solve_chain(diagonal, ties, solution)

            for cell in range(size):
                for lane in range(LANES):
                    origin = old[start + cell, lane]
                    new = min(max(solution[cell, lane], origin - _LONGEST_STEP), origin + _LONGEST_STEP)
                    sums[cell, lane], own[cell, lane] = new - own[cell, lane], new
            codes = cells[table]
            for row in range(len(codes)):
                subtract_product(gradient, row, curvature, row, sums, np.int64(codes[row]))


@lean_kernel
def add_effects(cells: np.ndarray, starts: np.ndarray, effects: np.ndarray, predictions: np.ndarray) -> None:
    for table in range(len(cells)):
        codes, start = cells[table], starts[table]
        for row in range(len(codes)):
            add_line(predictions, row, effects, start + codes[row])
