"""Bins by rank, which never split equal values and give a heavy value a bin of its own."""

import math

import numpy as np

from infosift.kernels.jit import kernel, lean_kernel, lean_subroutine
from infosift.kernels.values import is_missing

_GREATEST_INTEGER = np.iinfo(np.int64).max
_STANDS_OUT = 3.0
"""Poisson standard deviations. Among values that occur once, it takes four rows."""
_MOST_DETAIL = 80
"""The last bin of a tail has at least one part in so many of a full bin's rows."""


@lean_subroutine
def _heavy_count(counts: np.ndarray, bins: int) -> float:
    """The count from which a value fills a bin, once the heavier values have taken theirs."""
    threshold, taken = np.inf, -1
    while True:
        light, heavy, largest = 0, 0, 0
        for count in counts:
            is_heavy = count >= threshold
            heavy += is_heavy
            light += 0 if is_heavy else count
            largest = max(largest, 0 if is_heavy else count)
        if heavy == taken or light == 0 or heavy >= bins:
            return threshold
        threshold, taken = light / (bins - heavy), heavy
        if largest < threshold:
            return threshold


@lean_subroutine
def group_by_rank(counts: np.ndarray, bins: int, groups: np.ndarray) -> int:
    """Put ordered values, given by their counts, in groups of like size. Returns how many.

    There are more than `bins` only where heavy values force it.
    """
    threshold = _heavy_count(counts, bins)
    light, heavy, stretches, after_heavy = 0, 0, 0, True
    for count in counts:
        if count >= threshold:
            heavy, after_heavy = heavy + 1, True
        elif count:
            light, stretches, after_heavy = light + count, stretches + after_heavy, False
    # A heavy value cuts a light bin in two, so each extra stretch of light values costs a bin.
    light_bins = max(bins - heavy - stretches + 1, (bins - heavy + 1) // 2, 1)
    scale = light_bins / (2 * max(light, 1))

    group, below, previous = -1, 0, -1
    for index in range(len(counts)):
        count = counts[index]
        if count >= threshold:
            group, previous = group + 1, -1
        elif count:
            place = int((2 * below + count) * scale)
            group, below, previous = group + (place != previous), below + count, place
        groups[index] = max(group, 0)
    return max(group + 1, 1)


@lean_subroutine
def merge_levels(margin: np.ndarray, ordered: int, bins: int, groups: np.ndarray) -> tuple[int, int]:
    """Merge the first `ordered` levels into `bins`. Returns how many are now ordered, and how many in all."""
    merged = group_by_rank(margin[:ordered], bins, groups) if ordered > bins else ordered
    for level in range(ordered if ordered > bins else 0, len(margin)):
        groups[level] = level - ordered + merged
    return merged, len(margin) - ordered + merged


@lean_kernel
def merge_columns(
    margins: np.ndarray, starts: np.ndarray, ordered: np.ndarray, bins: np.ndarray, groups: np.ndarray
) -> None:
    """`merge_levels` for margins that lie end to end."""
    for column in range(len(ordered)):
        start, stop = starts[column], starts[column + 1]
        merge_levels(margins[start:stop], ordered[column], bins[column], groups[start:stop])


@lean_subroutine
def _split_tail(counts: np.ndarray, size: float, fewest: float, firsts: np.ndarray, step: int) -> None:
    """From one end inwards, start a bin whenever it has half as many rows as lie beyond it."""
    index, beyond, rows = 0 if step > 0 else len(counts) - 1, 0, 0
    while beyond < 2 * size and 0 <= index + step < len(counts):
        rows += counts[index]
        border = index + (step > 0)
        if firsts[border] or rows >= max(fewest, beyond / 2):
            firsts[border], beyond, rows = 1, beyond + rows, 0
        index += step


@lean_subroutine
def _isolate_special(counts: np.ndarray, firsts: np.ndarray, bar: float, mark: bool) -> int:
    """Each bin's commonest value, if it is `bar` standard deviations above the others. Returns how many."""
    found, first, rows, peak = 0, 0, 0, 0
    for index in range(len(counts)):
        rows, peak = rows + counts[index], index if counts[index] > counts[peak] else peak
        last = index + 1 == len(counts)
        if last or firsts[index + 1]:
            usual = (rows - counts[peak]) / max(index - first, 1)
            if usual and counts[peak] >= usual + bar * math.sqrt(usual):
                found += 1
                if mark:
                    firsts[peak] = firsts[min(peak + 1, index)] = 1
            first, rows, peak = index + 1, 0, index + 1
    return found


@lean_subroutine
def _find_groups(counts: np.ndarray, bins: int, fewest: int, ends: np.ndarray) -> int:
    """Where each bin ends. Unless `fewest` is 0, special values get bins, and tails bins of so few rows."""
    group_by_rank(counts, bins, ends)
    firsts, rows, most = ends, 0, 0  # from each value's group to whether it starts one, in place
    for index in range(len(counts) - 1, -1, -1):
        firsts[index] = index == 0 or ends[index] != ends[index - 1]
        rows, most = rows + counts[index], max(most, counts[index])
    size = rows / bins
    if fewest and size >= 3 * fewest:
        for step in range(-1, 2, 2):
            _split_tail(counts, size, max(fewest, size / _MOST_DETAIL), firsts, step)
    if fewest and most > _STANDS_OUT:
        bar = _STANDS_OUT
        # Only the most special, so that a code still fits a byte. For literals it would be compiled twice.
        while _isolate_special(counts, firsts, bar, np.bool_(False)) > bins // 4:
            bar *= 1.25
        _isolate_special(counts, firsts, bar, np.bool_(True))
    groups = 0
    for index in range(1, len(counts)):
        if firsts[index]:
            ends[groups], groups = index, groups + 1
    ends[groups] = len(counts)
    return groups + 1


@lean_subroutine
def _next_above(value: float) -> float:
    if isinstance(value, np.int64):
        return value + (value < _GREATEST_INTEGER)  # the compiler takes it that a sum never overflows
    return np.nextafter(value, np.inf)


@lean_subroutine
def _group_edges(
    values: np.ndarray, counts: np.ndarray, ends: np.ndarray, sampled: bool, edges: np.ndarray
) -> int:
    """In a sample, a common value with a bin of its own is fenced off from neighbours that were not drawn.

    Between integers the bin behind a fence may have no room. It stays, so that they are binned as floats are.
    """
    written, first, fenced, edges[0] = 1, 0, False, values[0]
    for group in range(len(ends)):
        value, after_fence = values[first], fenced
        fenced, first = sampled and ends[group] == first + 1 and counts[first] > 2, ends[group]
        if fenced or (group and not after_fence):
            edges[written] = value
            written += 1
        if fenced and _next_above(value) > value:
            edges[written] = _next_above(value)
            written += 1
    return written


@lean_subroutine
def _has_ties_or_gaps(values: np.ndarray) -> bool:
    rises = 0
    for index in range(len(values) - 1):
        rises += values[index] < values[index + 1]
    return rises < len(values) - 1 or is_missing(values[0])


@lean_subroutine
def _count_runs(values: np.ndarray, weights: np.ndarray | None, counts: np.ndarray) -> int:
    """Move the distinct values to the front, and count each. Returns how many."""
    length, count, previous = 0, 0, values[0]
    for index in range(len(values)):
        value, weight = values[index], 1 if weights is None else weights[index]
        if weight and not is_missing(value):
            fresh = (value != previous) | (length == 0)
            length, count, previous = length + fresh, count * (not fresh) + weight, value
            values[np.uint64(length - 1)], counts[np.uint64(length - 1)] = value, count
    return length


@lean_kernel
def find_edges(
    values: np.ndarray,
    weights: np.ndarray | None,
    starts: np.ndarray,
    keep: np.ndarray,
    bins: int,
    fewest: int,
    sampled: bool,
    scratch: np.ndarray,
    edges: np.ndarray,
    edge_counts: np.ndarray,
    distinct: np.ndarray,
) -> int:
    """The least value of every bin, for columns of sorted values, which are overwritten.

    A column with at most `keep` distinct values gets a bin for each. Returns the edges written.
    """
    counts, ends = scratch[0], scratch[1]
    written, groups, grouped = 0, 0, -1
    for column in range(len(keep)):
        runs, first = values[starts[column] : starts[column + 1]], written
        plain = weights is None and not _has_ties_or_gaps(runs)
        # Columns of one length, in which each value occurs once, all have the same groups.
        known, length = plain and len(runs) == grouped, len(runs)
        if not known:
            length = _count_runs(runs, None if weights is None else weights[starts[column] :], counts)
        if length <= keep[column]:
            for index in range(max(length, 1)):
                edges[written] = runs[index] if length else 0
                written += 1
        else:
            if not known:
                groups, grouped = _find_groups(counts[:length], bins, fewest, ends), length if plain else -1
            written += _group_edges(runs, counts, ends[:groups], sampled, edges[written:])
        edge_counts[column], distinct[column] = written - first, length
    return written


@kernel
def sort_sparse(
    stored: np.ndarray, rows: np.ndarray, spans: np.ndarray, weights: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each sparse column's values in order, with their weights. One more value, zero, stands for the rest."""
    values = np.zeros(len(stored) + len(spans) - 1, stored.dtype)
    counts = np.empty(len(values), np.int64)
    for column in range(len(spans) - 1):
        start, stop = spans[column] + column, spans[column + 1] + column + 1
        counts[start] = total
        for entry in range(spans[column], spans[column + 1]):
            values[entry + column + 1], counts[entry + column + 1] = stored[entry], weights[rows[entry]]
            counts[start] -= weights[rows[entry]]
        order = np.argsort(values[start:stop]) + start
        values[start:stop], counts[start:stop] = values[order], counts[order]
    return values, counts
