"""Which rows belong together: as `groups=` says, or as the order of the rows or a key in the table shows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from infosift.errors import InputError
from infosift.pipeline.arguments import ROW_ORDER
from infosift.pipeline.dependence.coincidence import chance_of_coincidence
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.dependence.keys import find_key
from infosift.pipeline.dependence.repeats import find_copies
from infosift.pipeline.dependence.row_order import RowOrder
from infosift.table.batch import Kind
from infosift.table.folds import (
    FOLDS,
    Copies,
    Folds,
    Groups,
    RowBlocks,
    TimeBlocks,
    block_count,
    label_digests,
)
from infosift.table.survey import MOST_EXACT, LabelSurvey

_LONG = 16_000
_FEWEST_GROUPS = 4


class Reach(Protocol):
    """Which columns a dependence that was found concerns. One that was declared concerns all."""

    @property
    def excerpt(self) -> Excerpt: ...

    def is_dependent(self, columns: np.ndarray) -> np.ndarray: ...

    def affects(self, columns: np.ndarray, target: int) -> np.ndarray: ...


@dataclass(frozen=True)
class Dependence:
    name: str | None
    """The column's, or ROW_ORDER. Rows that are copies of each other have neither."""
    folds: Folds
    reach: Reach | None = None
    affected: dict[int, float] = field(default_factory=dict)
    """The columns whose evidence it has changed so far, each with its least p-value for independent rows."""

    @property
    def in_blocks(self) -> bool:
        return isinstance(self.folds, RowBlocks | TimeBlocks)

    @property
    def of_copies(self) -> bool:
        return isinstance(self.folds, Copies)

    @property
    def key(self) -> int | None:
        return self.folds.column if isinstance(self.folds, Groups) else None

    @property
    def matters(self) -> bool:
        """The order of the rows is only a suspicion until it affects a result."""
        return self.reach is None or self.key is not None or bool(self.affected)

    def may_concern(self, columns: np.ndarray) -> np.ndarray:
        """The other columns need no folds against any target, nor as one."""
        if isinstance(self.reach, RowOrder):
            return self.reach.is_serial(columns)
        return np.ones(len(columns), bool)

    def concerns(self, columns: np.ndarray, target: int | None = None) -> np.ndarray:
        """Which of the columns need folds: against the target, or else on their own."""
        if self.reach is None or not len(columns):
            return np.ones(len(columns), bool)
        if target is None:
            return self.reach.is_dependent(columns)
        # Parts of dates lie beyond the table's own columns, and are as dependent as the target.
        own = columns < len(self.reach.excerpt.schema.names)
        found = np.full(len(columns), not own.all() and self.reach.is_dependent(np.array([target]))[0])
        found[own] = self.reach.affects(columns[own], target)
        return found

    def may_drift(self, columns: np.ndarray, target: int) -> np.ndarray:
        """Those whose relation to the target counts only inside the blocks."""
        drifts = np.full(len(columns), self.in_blocks)
        if isinstance(self.reach, RowOrder):
            own = columns < len(self.reach.excerpt.schema.names)
            drifts[own] = self.reach.may_drift(columns[own], target)
        return drifts

    def coincidence(self, columns: np.ndarray, target: int, drifts: np.ndarray) -> np.ndarray:
        """How likely each column is to follow the target so closely by drift. 1 where that is not asked."""
        p_values = np.ones(len(columns))
        if isinstance(self.reach, RowOrder):
            own = columns < len(self.reach.excerpt.schema.names)
            p_values[own] = chance_of_coincidence(self.reach.excerpt, columns[own], target, drifts[own])
        return p_values

    def note(self, columns: np.ndarray, p_values: np.ndarray) -> None:
        """That it concerns these columns, whose p-values for independent rows are given."""
        for column, p_value in zip(columns.tolist(), p_values.tolist(), strict=True):
            self.affected[column] = min(p_value, self.affected.get(column, 1.0))


def detected(
    excerpt: Excerpt, target: int | None, features: np.ndarray, clock: int | None = None
) -> Dependence | None:
    """With a target, None if shuffling it is exact whatever the other columns do."""
    schema = excerpt.schema
    if key := find_key(excerpt, target, features):
        return Dependence(schema.names[key.column], groups_by(excerpt, key.column), key)
    stored = Dependence(ROW_ORDER, _row_blocks(excerpt), order := RowOrder(excerpt))
    if target is None:
        return stored
    if copies := find_copies(excerpt, target, features):
        return Dependence(None, copies)
    own, clock = np.array([target]), _first_date(excerpt, features) if clock is None else clock
    if clock is not None and not order.is_dependent(own)[0]:
        in_time = RowOrder(excerpt.in_order_of(clock))
        if in_time.is_dependent(own)[0] and in_time.is_series:
            return Dependence(schema.names[clock], _time_blocks(excerpt, clock), in_time)
    return stored if order.is_serial(own)[0] else None


def declared(excerpt: Excerpt, column: int | None, features: np.ndarray) -> Dependence | None:
    """By a column, or without one by the order of the rows. One that never repeats may be a time."""
    if column is None:
        return Dependence(ROW_ORDER, _row_blocks(excerpt))
    schema = excerpt.schema
    name, is_time = schema.names[column], schema.kinds[column] == Kind.DATE
    if not is_time and _never_repeats(excerpt, column):
        return detected(excerpt, excerpt.rows.target, features, column if schema.ordered[column] else None)
    folds = _time_blocks(excerpt, column) if is_time else groups_by(excerpt, column)
    if folds.count < _FEWEST_GROUPS:
        raise InputError(
            f'"{name}" makes fewer than {_FEWEST_GROUPS} groups, too few to tell what carries '
            "over to others. Give groups= a column with more values, or leave it out."
        )
    return Dependence(name, folds)


def _first_date(excerpt: Excerpt, features: np.ndarray) -> int | None:
    schema = excerpt.schema
    if Kind.DATE not in schema.kinds:
        return None
    dates = features[schema.are(Kind.DATE, features) & (schema.distinct[features] > FOLDS)]
    return int(dates[0]) if len(dates) else None


def _never_repeats(excerpt: Excerpt, column: int) -> bool:
    """A sample shows that of numbers only if it is the whole table, or if they ascend."""
    schema = excerpt.schema
    if not schema.ordered[column]:
        return bool(schema.distinct[column] == schema.rows and not schema.pooled[column])
    (values,) = excerpt.values(np.array([column]))
    values = np.sort(values) if len(values) == schema.rows else values
    return bool((values[1:] > values[:-1]).all())


def _row_blocks(excerpt: Excerpt) -> RowBlocks:
    """A relation that differs from block to block needs more of them, and a long table can spare them."""
    rows = sum(excerpt.rows.stored)
    return RowBlocks(
        2 * FOLDS if excerpt.rows.target is not None and rows >= _LONG else block_count(rows), rows
    )


def _time_blocks(excerpt: Excerpt, column: int) -> TimeBlocks:
    (times,) = excerpt.values(np.array([column]))
    times = np.sort(times[times == times])
    count = block_count(len(times)) if len(times) else 1
    edges = np.unique(times[np.arange(1, count) * len(times) // count])
    return TimeBlocks(column, edges[edges > times[:1]] if len(times) else edges)


def groups_by(excerpt: Excerpt, column: int) -> Groups:
    schema = excerpt.schema
    if schema.distinct[column] > MOST_EXACT:
        return Groups(column, None)
    found = schema.surveys[int(schema.firsts.searchsorted(column, side="right")) - 1]
    if isinstance(found, LabelSurvey):
        return Groups(column, np.unique(label_digests(found.examples(MOST_EXACT))))
    (values,) = excerpt.values(np.array([column]))
    return Groups(column, np.unique(values[values == values]))
