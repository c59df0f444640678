"""Codes coarse enough to condition on.

A table of candidate x pick x target has far more cells than a ranking's, so bins are merged and rare
labels pooled until the rows can fill it.
"""

import numpy as np

from infosift.dispatch.relevance import Relevance
from infosift.pipeline.code_table import CodeTable
from infosift.table.codebook import CodeLayout
from infosift.table.merging import merge_bins

_ROWS_PER_CELL = 10
_FEWEST_BINS, _MOST_BINS = 3, 10
_RARE = 10
"""A label with fewer rows than this is pooled."""
_MOST_LABELS = 250


def coarsened(relevance: Relevance, *, fixed_bins: bool, spared: np.ndarray) -> CodeTable:
    """The `spared` features keep the resolution that they were ranked at."""
    coded, margins, target = relevance.coding.codes, relevance.margins, relevance.target
    layout, schema = coded.layout, relevance.coding.schema
    cells = coded.rows / _ROWS_PER_CELL
    side = (
        (cells / np.count_nonzero(relevance.target_margin)) ** (1 / 2)
        if relevance.has_classes
        else cells ** (1 / 3)
    )
    common = int(np.clip(round(side), _FEWEST_BINS, _MOST_BINS))

    bins = np.where((not fixed_bins) & (layout.ordered > 4), common, layout.levels)
    pooled = ~schema.ordered & (schema.distinct > max(common, 4))
    own = relevance.features[spared]
    bins[own], pooled[own] = np.maximum(relevance.information.levels[spared], bins[own]), False
    if relevance.has_classes:
        bins[target], pooled[target] = layout.levels[target], False
    if not pooled.any() and (bins >= layout.ordered).all():
        return coded.trimmed(margins)

    lookups = merge_bins(margins, layout.levels, layout.ordered, bins).groups
    for column in np.flatnonzero(pooled).tolist():
        span = layout.span(column)
        lookups[span] = _pooled(margins[span], layout.missing[column], coded.rows)
    lookups *= margins > 0
    levels = np.maximum.reduceat(lookups, layout.starts[:-1]) + 1
    return coded.recoded(lookups, CodeLayout.of_labels(levels))


def _pooled(margin: np.ndarray, missing: int, rows: int) -> np.ndarray:
    """Labels with equal counts share their fate, so that neither spelling nor order decides it."""
    least = min(_RARE, max(rows // 20, 1))
    if len(margin) > _MOST_LABELS:
        least = max(least, np.partition(margin, -_MOST_LABELS)[-_MOST_LABELS] + 1)
    own = margin >= least
    own[missing] = margin[missing] > 0
    return np.where(own, np.cumsum(own) - 1, own.sum())
