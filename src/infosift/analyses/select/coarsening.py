"""Codes coarse enough to condition on.

A table of candidate x pick x target has far more cells than a ranking's, so bins are merged and rare
labels pooled until the rows can fill it.
"""

import numpy as np

from infosift.dispatch.relevance import Relevance
from infosift.pipeline.code_table import CodeTable
from infosift.table.codebook import CodeLayout
from infosift.table.counts import DenseTables
from infosift.table.merging import merge_bins

_ROWS_PER_CELL = 10
_FEWEST_BINS, _MOST_BINS = 3, 10
_RARE = 10
"""A label with fewer rows than this is pooled."""
_MOST_LABELS = 250
_KEPT = 0.999
"""Of its score, by a number that is cut for the classes."""
_MOST_CUT = 64


def coarsened(relevance: Relevance, *, fixed_bins: bool, spared: np.ndarray) -> CodeTable:
    """The `spared` features keep the resolution that they were ranked at, or the cuts that classes need."""
    coded, margins, target = relevance.coding.codes, relevance.margins, relevance.target
    layout, schema = coded.layout, relevance.coding.schema
    cells = coded.effective_rows / _ROWS_PER_CELL
    side = (
        (cells / np.count_nonzero(relevance.target_margin)) ** (1 / 2)
        if relevance.has_classes
        else cells ** (1 / 3)
    )
    common = int(np.clip(round(side), _FEWEST_BINS, _MOST_BINS))

    bins = np.where((not fixed_bins) & (layout.ordered > 4), common, layout.levels)
    pooled = ~schema.ordered & (schema.distinct > max(common, 4))
    cut = spared & (layout.mergeable[relevance.features] > 0) & relevance.has_classes
    own = relevance.features[spared & ~cut]
    bins[own], pooled[own] = np.maximum(relevance.information.levels[spared & ~cut], bins[own]), False
    if relevance.has_classes:
        bins[target], pooled[target] = layout.levels[target], False
    if not pooled.any() and (bins >= layout.ordered).all():
        return coded.trimmed(margins)

    lookups = merge_bins(margins, layout.levels, layout.ordered, bins).groups
    for column in np.flatnonzero(pooled).tolist():
        span = layout.span(column)
        lookups[span] = _pooled(
            margins[span] / (coded.unit or 1), layout.missing[column], coded.effective_rows
        )
    for tables in coded.tables(relevance.features[cut], coded.key(target)):
        for index, column in enumerate(tables.columns.tolist()):
            score = relevance.information.score[relevance.features.searchsorted(column)]
            if isinstance(tables, DenseTables):
                span, table = layout.span(column), tables.table(index)
                lookups[span] = _cut_further(table, lookups[span], _KEPT * table.sum() * score)
    ordered = (lookups[layout.starts[:-1] + layout.ordered - 1] + 1) * (layout.ordered > 0)
    lookups *= margins > 0
    levels = np.maximum.reduceat(lookups, layout.starts[:-1]) + 1
    return coded.recoded(
        lookups, CodeLayout(levels, levels, np.minimum(ordered, levels), np.zeros_like(levels))
    )


def _cut_further(table: np.ndarray, groups: np.ndarray, wanted: float) -> np.ndarray:
    """Add the best cut to the groups of a table's levels, until they hold the `wanted` nats."""
    below = np.pad(table.cumsum(axis=1), ((0, 0), (1, 0)))
    places = np.arange(len(groups))
    starts = np.diff(groups, prepend=-1) > 0

    def log_likelihood(first: np.ndarray, end: np.ndarray) -> np.ndarray:
        counts = below[:, end] - below[:, first]
        return (counts * np.log(np.maximum(counts, 1) / np.maximum(counts.sum(axis=0), 1))).sum(axis=0)

    uncut = log_likelihood(places[:1], places[-1:] + 1)[0]
    while starts.sum() < min(len(starts), _MOST_CUT):
        borders, groups = np.append(places[starts], len(starts)), np.cumsum(starts) - 1
        whole = log_likelihood(borders[:-1], borders[1:])
        if whole.sum() - uncut >= wanted:
            break
        halves = log_likelihood(borders[groups], places) + log_likelihood(places, borders[groups + 1])
        starts[np.where(starts, -1, halves - whole[groups]).argmax()] = True
    return np.cumsum(starts) - 1


def _pooled(margin: np.ndarray, missing: int, rows: int) -> np.ndarray:
    """Labels with equal counts share their fate, so that neither spelling nor order decides it."""
    least = min(_RARE, max(rows // 20, 1))
    if len(margin) > _MOST_LABELS:
        least = max(least, np.partition(margin, -_MOST_LABELS)[-_MOST_LABELS] * (1 + 1e-9))
    own = margin >= least
    own[missing] = margin[missing] > 0
    return np.where(own, np.cumsum(own) - 1, own.sum())
