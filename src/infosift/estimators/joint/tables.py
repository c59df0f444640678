"""The tables that a joint model may add up: each row's cell in them, and which cells are neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np
from scipy.special import ndtr, ndtri

from infosift.lazy import lazy
from infosift.table.blocks import ranges, starts_of

_LEAST_GAP = 1e-3
_LEAST_ANCHOR = 1e-6
_TAIL_STRETCH = 1.4
"""Bins are narrower in the tails, where products are large. The best quantiser of a normal has about this."""


@dataclass(frozen=True)
class Tables:
    """Some tables, whose cells lie end to end. `kernels/joint.py` says what links and anchors are."""

    cells: np.ndarray
    """Tables x rows, of uint16."""
    sizes: np.ndarray
    links: np.ndarray
    anchors: np.ndarray
    scores: np.ndarray
    """What a table's slope multiplies, as float32: a normal score, the product of two, or 0 for a label."""

    @staticmethod
    def intercept(rows: int) -> Tables:
        one = np.ones(1, np.float32)
        return Tables(np.zeros((1, rows), np.uint16), np.array([1]), np.zeros(1), np.ones(1), one)

    @staticmethod
    def joined(parts: Sequence[Tables]) -> Tables:
        return Tables(
            *(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Tables))
        )

    @lazy
    def starts(self) -> np.ndarray:
        return starts_of(self.sizes)

    @lazy
    def features(self) -> np.ndarray:
        """Tables x rows: the scores of each row's cells."""
        features = np.empty(self.cells.shape, np.float32)
        for cells, start, own in zip(self.cells, self.starts, features, strict=False):
            self.scores[start:].take(cells, out=own, mode="clip")
        return features

    def spans(self, tables: np.ndarray) -> np.ndarray:
        return ranges(self.starts[tables], self.sizes[tables])

    def take(self, tables: np.ndarray) -> Tables:
        spans = self.spans(tables)
        return Tables(
            self.cells[tables], self.sizes[tables], self.links[spans], self.anchors[spans], self.scores[spans]
        )


@dataclass(frozen=True)
class Columns:
    """Columns of codes. The first `ordered` of a column's `levels` are in order, and the rest are labels."""

    codes: np.ndarray
    """Columns x rows, of uint16."""
    levels: np.ndarray
    ordered: np.ndarray
    margins: np.ndarray
    """How common each level is, column after column."""
    _merged: dict[tuple[int, int], Columns] = field(default_factory=dict)

    @staticmethod
    def of(codes: Sequence[np.ndarray], ordered: Sequence[int]) -> Columns:
        """Codes must be under 65,536."""
        margins = [np.bincount(own, minlength=count) for own, count in zip(codes, ordered, strict=True)]
        levels = np.array(list(map(len, margins)))
        return Columns(np.array(codes, np.uint16), levels, np.array(ordered), np.concatenate(margins))

    @lazy
    def tables(self) -> Tables:
        """One for each column. Along its order, effects are a random walk in the normal score of the rank."""
        starts = starts_of(self.levels)
        place = np.arange(starts[-1]) - starts[:-1].repeat(self.levels)
        in_order = place < self.ordered.repeat(self.levels)
        counts = self.margins * in_order
        shares = counts / np.maximum(np.add.reduceat(counts, starts[:-1]), 1).repeat(self.levels)
        below = shares.cumsum() - shares
        ranks = below - below[starts[:-1]].repeat(self.levels) + shares / 2
        scores = ndtri(ranks.clip(1e-6, 1 - 1e-6)).round(6) * in_order
        gaps = np.diff(scores, append=0)
        scores -= np.add.reduceat(scores * shares, starts[:-1]).repeat(self.levels) * in_order
        links = (place + 1 < self.ordered.repeat(self.levels)) / np.maximum(gaps, _LEAST_GAP)
        anchors = np.where(in_order, shares + _LEAST_ANCHOR, 1)
        return Tables(self.codes, self.levels, links, anchors, scores.astype(np.float32))

    def pair(self, first: int, second: int, bins: int) -> Tables:
        """Two columns crossed, in about so many bins each. Effects are smooth along the more ordered one."""
        outer, inner = sorted(
            (self.merged(first, bins), self.merged(second, bins)), key=lambda one: one.ordered[0]
        )
        lines, line = int(outer.levels[0]), inner.tables
        cells = outer.codes * np.uint16(line.sizes[0]) + inner.codes
        links, anchors = np.tile(line.links, lines), np.tile(line.anchors, lines)
        return Tables(
            cells, lines * line.sizes, links, anchors, np.outer(outer.tables.scores, line.scores).ravel()
        )

    def merged(self, column: int, bins: int) -> Columns:
        """The column alone, with neighbours merged into bins, and all but twice as many labels pooled."""
        if (column, bins) not in self._merged:
            margin, ordered = self._margin(column), int(self.ordered[column])
            groups = np.arange(len(margin))
            if ordered > bins + 1:
                groups[:ordered] = _bins(margin[:ordered], bins)
            left = groups[ordered - 1] + 1 if ordered else 0
            places = np.argsort(np.argsort(-margin[ordered:], kind="stable"))
            groups[ordered:] = left + np.minimum(places, 2 * bins - 1)
            groups = (groups * (margin > 0)).astype(np.uint16)
            merged = np.bincount(groups, margin, left)
            codes = groups.take(self.codes[column])[None]
            self._merged[column, bins] = Columns(codes, np.array([len(merged)]), np.array([left]), merged)
        return self._merged[column, bins]

    def contrast(self, column: int) -> np.ndarray:
        """Each row's rank in the column, from -1 to 1. Labels go by how common they are."""
        merged = self.merged(column, 8)
        shares = merged.margins / merged.margins.sum()
        return (2 * shares.cumsum() - shares - 1).astype(np.float32).take(merged.codes[0])

    def _margin(self, column: int) -> np.ndarray:
        return self.margins[self.tables.starts[column] : self.tables.starts[column + 1]]


def _bins(margin: np.ndarray, bins: int) -> np.ndarray:
    """The bin of each of some ordered levels."""
    ranks = (margin.cumsum() - margin / 2) / max(margin.sum(), 1)
    places = np.minimum(bins * ndtr(ndtri(ranks) / _TAIL_STRETCH), bins - 1).astype(np.int64)
    return np.cumsum(np.diff(places, prepend=places[0]) > 0)
