"""The target, as segments are judged against it and report it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from infosift.analyses.assessment import Assessment
from infosift.analyses.explain.recoding import Recoding, coder_of, dtype_names, recoded, stated_orders
from infosift.analyses.explain.scales import Times
from infosift.errors import InputError, suggestion
from infosift.phrases import listing
from infosift.pipeline.dataset import Dataset
from infosift.sources import labels
from infosift.sources.frames.objects import spelled
from infosift.sources.overrides import Missing
from infosift.table.batch import Batch, Kind
from infosift.table.bins import Bins
from infosift.table.cells import missing_rows
from infosift.table.key import Key
from infosift.table.likeness import caseless
from infosift.table.merging import groups_of
from infosift.table.rows import column_of, with_block

MOST_CLASSES = 100
_MOST_BINS = 8
"""Of a numeric target. More would tell little else, and each makes a cut harder to prove."""


@dataclass(frozen=True)
class Outcome:
    name: str
    recoding: Recoding
    """To lines: the classes in order, or a few bins."""
    classes: tuple[Any, ...] = ()
    """As the table holds them. Empty for a numeric target."""
    positive: int | None = None
    """The class of interest. There are then two lines, even if there are more classes."""
    centre: float = 0.0
    spread: float = 1.0
    """Numbers are summed in these units, so that their squares neither overflow nor cancel."""
    usual_range: float = 0.0
    """Of the middle 98% of the numbers, in those units."""
    is_graded: bool = False
    """The classes are those of an ordered category."""

    @property
    def lines(self) -> int:
        return self.recoding.levels

    @property
    def is_ordered(self) -> bool:
        """Whether the target can be said to rise."""
        return self.lines == 2 or self.is_graded or not self.classes or not isinstance(self.classes[0], str)

    @property
    def positive_line(self) -> int | None:
        return self.positive if self.positive is None or len(self.classes) == 2 else 1

    @property
    def lookup(self) -> np.ndarray:
        """Each code's line."""
        assert self.recoding.lookup is not None
        return self.recoding.lookup

    @property
    def key(self) -> Key:
        codes = len(self.lookup)
        return Key().then(self.recoding.column, codes).renumbered(np.arange(codes), self.lookup)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(spelled, self.classes))


def outcome_of(assessment: Assessment) -> Outcome:
    relevance = assessment.relevance
    target, margin = relevance.target, relevance.target_margin
    name, coder = assessment.schema.names[target], coder_of(relevance.coding, target)
    is_date = assessment.schema.kinds[target] == Kind.DATE
    if isinstance(coder, Bins) and (
        not relevance.has_classes or target in assessment.dataset.declared_numeric
    ):
        if is_date:
            raise InputError(
                f'The target "{name}" is a date or a duration, and its mean needs a unit. '
                "Name it in numeric=, which counts dates in days and durations in seconds."
            )
        return _numeric(name, target, coder, margin, relevance.coding.codes.effective_rows)

    values = _values(assessment, coder)
    used = sorted(
        np.flatnonzero(margin).tolist(), key=lambda code: (isinstance(values[code], str), values[code])
    )
    grades = stated_orders(assessment.dataset.table).get(target, []) if len(used) > 2 else []
    if is_graded := all(values[code] in grades for code in used):
        used.sort(key=lambda code: grades.index(values[code]))
    lookup = np.zeros(len(margin), np.int64)
    lookup[used] = np.arange(len(used))
    rarer = int(margin[used[1]] <= margin[used[0]]) if len(used) == 2 else None
    classes = tuple(values[code] for code in used)
    return Outcome(name, Recoding(target, coder, lookup, len(used)), classes, rarer, is_graded=is_graded)


def _numeric(name: str, target: int, coder: Bins, margin: np.ndarray, rows: int) -> Outcome:
    ordered = len(coder.edges)
    groups = groups_of(margin[:ordered], ordered, int(np.clip(round(rows ** (1 / 3) / 2), 3, _MOST_BINS)))
    lookup = np.append(groups, np.full(len(margin) - ordered, groups[-1] + 1) * (margin[ordered:] > 0))
    is_finite = np.isfinite(coder.edges)
    finite, below = coder.edges[is_finite].astype(float), np.cumsum(margin[:ordered][is_finite])
    low, centre, high = finite[below.searchsorted(below[-1] * np.array([0.01, 0.5, 0.99]))].tolist()
    spread = float(2 ** np.floor(np.log2(abs(finite / 2 - centre / 2).max() or 1)))
    recoding = Recoding(target, coder, lookup, int(lookup.max()) + 1)
    return Outcome(name, recoding, centre=centre, spread=spread, usual_range=high / spread - low / spread)


def _values(assessment: Assessment, coder: Any) -> list[Any]:
    """What each code of a class target stands for."""
    kind = assessment.schema.kinds[assessment.relevance.target]
    if not isinstance(coder, Bins):
        names = coder.labels.to_pylist()
        return [name == labels.BOOLEANS[1] for name in names] if kind == Kind.BOOLEAN else names
    values = coder.edges.tolist()
    if kind == Kind.DATE:
        dtype = np.dtype(dtype_names(assessment.dataset.table)[assessment.relevance.target])
        values = list(map(Times(dtype).spelled, values))
    elif kind == Kind.BOOLEAN:
        values = list(map(bool, values))
    else:
        values = [int(value) if float(value).is_integer() else value for value in values]
    return [*values, None, *([] if coder.words is None else coder.words.to_pylist())]


def line_of(outcome: Outcome, positive: Any) -> int:
    """The class that `positive=` names: by its value, by its spelling, or by that in another case."""
    if not outcome.classes:
        raise InputError(
            f'positive is "{spelled(positive)}", but the target "{outcome.name}" is numeric. '
            "Leave it out to see means."
        )
    if not np.isscalar(positive) and hasattr(positive, "__len__"):
        raise InputError("positive holds several values. Give one class.")
    typed, names = spelled(positive), outcome.names
    as_number = Missing.of([positive]).numbers or [positive]
    for matches in (
        [name == typed for name in names],
        [value in as_number for value in outcome.classes],
        [caseless(name) == caseless(typed) for name in names],
    ):
        if sum(matches) == 1:
            return matches.index(True)
    quoted = [f'"{name}"' for name in names]
    hint = suggestion(typed, names) or f" Its classes are {listing(quoted, 12)}."
    raise InputError(f'positive is "{typed}", but "{outcome.name}" has no such class.{hint}')


def against_the_rest(dataset: Dataset, outcome: Outcome, line: int) -> Dataset:
    """With a new target, which says whether a row is of this class."""
    table, target = dataset.table, dataset.roles["target"]
    is_class = outcome.recoding._replace(lookup=outcome.lookup == line, levels=2)
    table = replace(
        table,
        names=[*table.names, outcome.name],
        kinds=[*table.kinds, Kind.BOOLEAN],
        batches=table.batches.map(partial(_with_flag, is_class)),
    )
    return replace(
        dataset, table=table, roles={**dataset.roles, "classes": target, "target": len(table.names) - 1}
    )


def _with_flag(recoding: Recoding, batch: Batch) -> Batch:
    (lines,) = recoded(batch, [recoding], compile_least=True)
    valid = ~missing_rows(column_of(batch, recoding.column))
    return with_block(batch, labels.from_booleans(lines, valid=valid))
