"""What each column tells about a target on its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from infosift.dispatch.folds import under_folds
from infosift.estimators import binned
from infosift.lazy import lazy
from infosift.pipeline.code_table import CodeTable
from infosift.pipeline.coding import Coding
from infosift.table.blocks import ranges
from infosift.table.counting import PASS_CELLS
from infosift.table.counts import DenseTables, Tables
from infosift.table.key import Key
from infosift.table.merging import groups_of


@dataclass(frozen=True)
class Relevance:
    """From count tables, in nats. Arrays have one entry for each feature, unless they say otherwise."""

    coding: Coding
    features: np.ndarray
    target: int
    margins: np.ndarray
    """The counts of the levels of every column in the table, end to end."""
    information: binned.Information
    by_missing: np.ndarray
    """The score of merely knowing whether the value is missing."""
    date_parts: Mapping[int, str] = field(default_factory=dict)
    """For the dates that are scored and coded by a part, such as "weekday", by place among the features."""

    @lazy
    def target_margin(self) -> np.ndarray:
        return self.margins[self.coding.codes.layout.span(self.target)]

    @lazy
    def target_entropy(self) -> float:
        margin = self.target_margin
        return float(binned.entropies(margin, np.array([len(margin)]), self.coding.codes.rows)[0])

    @property
    def has_classes(self) -> bool:
        return bool(self.coding.schema.classes[self.target])

    @lazy
    def is_key(self) -> np.ndarray:
        """It says which rows belong together."""
        return self.features == self.coding.codes.group_key

    def is_set_aside(self, *, corrected: bool) -> np.ndarray:
        """The key. A textbook score must stay the textbook's, so it sets aside only a key that was named."""
        dependence = self.coding.codes.dependence
        return self.is_key & (corrected or dependence is None or dependence.reach is None)

    @property
    def missing(self) -> np.ndarray:
        """The rows without a value."""
        layout = self.coding.codes.layout
        return self.margins[(layout.starts[:-1] + layout.missing)[self.features]]


class _Counted(NamedTuple):
    """Some features' tables against the target."""

    tables: Tables
    mergeable_lines: int
    target_margin: np.ndarray


def find_relevance(coding: Coding, features: np.ndarray, target: int) -> Relevance:
    layout, scorer = coding.codes.layout, binned.Scorer(coding.codes.rows)
    margins, by_missing = np.zeros(layout.starts[-1], np.int64), np.zeros(len(layout.levels))
    found = binned.Information.unknown(len(layout.levels))
    for tables, lines, target_margin in _against_target(coding, features, target):
        columns = tables.columns
        margins[layout.span(target)][: len(target_margin)] = target_margin
        in_a_row = columns[-1] - columns[0] == len(columns) - 1
        own = (
            layout.span(columns[0], columns[-1])
            if in_a_row
            else ranges(layout.starts[columns], tables.levels)
        )
        margins[own] = tables.margins()
        found.put(columns, scorer.relevance(tables, layout.mergeable[columns], lines))
        incomplete = np.flatnonzero(margins[layout.starts[columns] + layout.missing[columns]])
        if len(incomplete):
            flags = _missing_or_not(tables, incomplete, layout.missing[columns[incomplete]])
            by_missing[flags.columns] = scorer.on_grids(flags, np.zeros_like(incomplete), lines).score
    found = under_folds(found.take(features), coding.codes, features, target)
    return Relevance(coding, features, target, margins, found, by_missing[features])


def _against_target(coding: Coding, features: np.ndarray, target: int) -> Iterator[_Counted]:
    codes, layout = coding.codes, coding.codes.layout
    # Where no row lacks a target and that is its last level, the tables need no line for it.
    unused = coding.rows.target == target and layout.missing[target] == layout.levels[target] - 1
    key, mergeable = Key().then(target, layout.levels[target] - unused), int(layout.mergeable[target])
    crowded = (layout.levels[features] > PASS_CELLS // key.levels) & (mergeable > 0)
    if crowded.any():
        codes = codes.kept()
        yield from _with_coarse_target(codes, features[crowded], key, mergeable)
    for tables in codes.tables(features[~crowded], key):
        yield _Counted(tables, mergeable, tables.key_margin())


def _with_coarse_target(codes: CodeTable, features: np.ndarray, key: Key, bins: int) -> Iterator[_Counted]:
    """Against very many labels, merging the target's bins after counting would hold a cell for each row."""
    margin = codes.margin(key.column)[: key.levels]
    for column in features:
        groups = groups_of(
            margin, bins, binned.bins_beside(codes.layout.levels[column], codes.effective_rows)
        )
        (table,) = codes.tables(np.array([column]), key.renumbered(np.arange(key.levels), groups))
        yield _Counted(table, int(groups[bins - 1]) + 1, margin)


def _missing_or_not(tables: Tables, indexes: np.ndarray, missing_codes: np.ndarray) -> DenseTables:
    absent = tables.at_code(indexes, missing_codes)
    counts = np.stack([absent, tables.key_margin() - absent], axis=-1).ravel()
    return DenseTables(tables.columns[indexes], np.full(len(indexes), 2), tables.key_levels, counts)
