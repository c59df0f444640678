"""Finding a column that says which rows belong to one person, family or site."""

from __future__ import annotations

from dataclasses import dataclass
from string import digits
from typing import NamedTuple

import numpy as np

from infosift.lazy import lazy
from infosift.pipeline.dependence.correlation import LEAST_CORRELATION, are_correlated
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.dependence.sorting import differ
from infosift.table.batch import Kind
from infosift.table.schema import MOST_CLASSES, NEARLY_ALL
from infosift.table.survey import LabelSurvey
from infosift.table.value_counts import chance_of_a_match

_LARGEST_GROUP = 56
"""Rows, on average. A store or a neighbourhood with more is a feature."""
_LEAST_GROUP = 1.5
_FEWEST_GROUPS = 9
_MONTHS = 12
"""They recur in every year as the units of a panel do, so as few groups must also lie one after another."""
_FEWEST_PAIRS = 20
_TELLING_ABSENCE = 8
"""Coincidences that chance would give, so that to see none is no accident."""
_MOSTLY_PRESENT = 0.9
_CANDIDATES = 8
_STRIDE = 1_000_003
"""A prime above any sample's length, so that it visits every row."""
_WITNESSES = 60
_CLUSTERED = 0.15
"""The correlation within groups from which a column counts as evidence for a key."""


class _Evidence(NamedTuple):
    """In the order in which it decides between keys."""

    constant: int
    """The columns that are the same throughout each group."""
    clustered: int
    agreement: float
    gradual: int
    """The columns that are alike for near keys too, as they would be for a measurement."""
    is_panel: bool
    """Two columns are alike within groups, and a year or a visit recurs in many groups but never in one."""


class _Witnesses(NamedTuple):
    """The columns that may speak for a key."""

    values: np.ndarray
    scores: np.ndarray
    coincidence: np.ndarray
    """How often two rows have the same value."""


@dataclass(frozen=True)
class GroupKey:
    excerpt: Excerpt
    column: int
    order: np.ndarray
    """The sampled rows that have a key, sorted by it."""
    same: np.ndarray
    """For each of those but the last, whether the next has the same key."""
    runs_with_the_rows: bool

    @staticmethod
    def of(excerpt: Excerpt, column: int, values: np.ndarray) -> GroupKey:
        restarts = np.append(0, np.cumsum(values[1:] < values[:-1]))
        if 0 < restarts[-1] < MOST_CLASSES and np.mean(values[1:] == values[:-1]) > 1 / 3:
            # Numbered anew in each centre or school.
            ranks = np.unique(values, return_inverse=True)[1]
            values = np.where(np.isnan(values), np.nan, ranks + restarts * len(values))
        # Ties are in no order, or the rows of a pair would be alike in whatever the table is sorted by.
        mixed = np.arange(len(values)) * _STRIDE % len(values)
        order = mixed[np.argsort(values[mixed])][: np.count_nonzero(values == values)]
        same = values[order[1:]] == values[order[:-1]]
        runs = np.count_nonzero(values[1:] != values[:-1]) == np.count_nonzero(~same)
        return GroupKey(excerpt, column, order, same, bool(runs))

    def is_dependent(self, columns: np.ndarray) -> np.ndarray:
        """Whether rows of one group are more alike than other rows."""
        new = columns[self._known[columns] < 0]
        for first in range(0, len(new), _WITNESSES):
            own = new[first : first + _WITNESSES]
            products = np.multiply(*self._pairs(self.excerpt.scores(own), self.same))
            pairs = products.shape[1]
            self._known[own] = are_correlated(
                products, 0, self.excerpt.sure**2 * pairs, LEAST_CORRELATION * pairs
            )
        return self._known[columns] > 0

    def affects(self, columns: np.ndarray, target: int) -> np.ndarray:
        """All, if the target is alike within groups: a column's exact values can give a group away."""
        return self.is_dependent(np.array([target])).repeat(len(columns))

    @lazy
    def _known(self) -> np.ndarray:
        return np.full(len(self.excerpt.schema.names), -1, np.int8)

    def _pairs(self, columns: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The earlier and the later of some rows that are neighbours in the order of the key."""
        return columns.take(self.order[:-1][chosen], axis=1), columns.take(self.order[1:][chosen], axis=1)

    def has_small_groups(self) -> bool:
        """Many groups that mostly repeat. Of two neighbours in a sample, only one counts."""
        excerpt, sampled = self.excerpt, len(self.excerpt.neighbours) + 1
        if len(self.order) < _MOSTLY_PRESENT * sampled or np.count_nonzero(self.same) < _FEWEST_PAIRS:
            return False
        groups = np.append(0, np.cumsum(~self.same))
        if groups[-1] + 1 < _FEWEST_GROUPS:
            return False
        complete = sampled == excerpt.schema.rows
        sizes = np.bincount(groups if complete else groups[self.order % 2 == 0])
        size = 1 + chance_of_a_match(sizes) * (excerpt.schema.rows - 1)
        return bool(size <= _LARGEST_GROUP and (size >= _LEAST_GROUP or not complete))

    def has_a_density(self) -> bool:
        """Near values are about as common as each other, as those of a measurement are."""
        sizes = np.diff(np.flatnonzero(np.r_[True, ~self.same, True]))
        excess = sizes - sizes.mean()
        return bool(excess[1:] @ excess[:-1] > excess @ excess / 2)

    def evidence(self, witnesses: _Witnesses) -> _Evidence:
        """From other columns. One that is alike for near numbers too is a function of a measurement."""
        values, scores, coincidence = witnesses
        before, after = self._pairs(values, self.same)
        differing = np.count_nonzero(differ(before, after), axis=1)
        inner = self._pairs(scores, self.same)
        within, pairs = np.multiply(*inner), before.shape[1]
        agreement = 1 - differing / pairs / np.maximum(1 - coincidence, 1e-9)
        crossed = (differing == pairs) & (coincidence * pairs >= _TELLING_ABSENCE)

        alike = are_correlated(within, _CLUSTERED * pairs, self.excerpt.sure**2 * pairs, 0)
        near = gradual = np.zeros(len(values), bool)
        if self.excerpt.schema.ordered[self.column]:
            inside, between = _likeness(*inner), _likeness(*self._pairs(scores, ~self.same))
            near = between > max(_CLUSTERED, self.excerpt.sure / np.count_nonzero(~self.same) ** 0.5)
            gradual = between >= inside / 2
        telling = ((1 - coincidence) * pairs >= _FEWEST_PAIRS / 2) & ~gradual
        constant = telling & (agreement >= NEARLY_ALL)
        clustered = constant | (telling & alike)
        return _Evidence(
            constant=int(constant.sum()),
            clustered=int(clustered.sum()),
            agreement=float(agreement[clustered].sum()),
            gradual=int((gradual & near).sum()),
            is_panel=bool(crossed.any() and clustered.any() and np.count_nonzero(clustered | alike) >= 2),
        )


def _likeness(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of scores, as a correlation."""
    steps = after - before
    return 1 - np.einsum("ij,ij->i", steps, steps) / steps.shape[1] / 2


def find_key(excerpt: Excerpt, target: int | None, features: np.ndarray) -> GroupKey | None:
    """Many small groups, in which other columns are constant or alike.

    If the target is not alike within them, shuffling is exact, and there is no need for a key.
    """
    candidates = _candidates(excerpt, features)
    if not len(candidates):
        return None
    keys = [
        GroupKey.of(excerpt, *each)
        for each in zip(candidates.tolist(), excerpt.values(candidates), strict=True)
    ]
    keys = [key for key in keys if key.has_small_groups()]
    keys = [key for key in keys if target is None or key.is_dependent(np.array([target]))[0]]
    if not keys:
        return None
    columns = features[~excerpt.schema.constant[features]][:_WITNESSES]
    columns = columns if target is None else np.union1d(columns, [target])
    values, found = excerpt.values(columns), []
    matches = np.array([chance_of_a_match(np.unique(own, return_counts=True)[1]) for own in values])
    witnesses = _Witnesses(values, excerpt.scores(columns), matches)
    for key in keys:
        others = columns != key.column
        evidence = key.evidence(_Witnesses(*(each[others] for each in witnesses)))
        if _convinces(evidence, key, int(others.sum())):
            found.append((evidence, key))
    return max(found, key=lambda each: each[0])[1] if found else None


def _convinces(evidence: _Evidence, key: GroupKey, witnesses: int) -> bool:
    if key.excerpt.schema.distinct[key.column] <= _MONTHS:
        return evidence.is_panel and key.runs_with_the_rows
    if evidence.constant >= 2 or evidence.is_panel:
        return True
    enough = 2 if key.runs_with_the_rows else max(3, witnesses / 2)
    return (
        evidence.clustered >= max(enough, 8 * evidence.gradual)
        and key.excerpt.schema.distinct[key.column] > MOST_CLASSES
        and _is_numbered(key.excerpt, key.column)
        and not key.has_a_density()
    )


def _candidates(excerpt: Excerpt, features: np.ndarray) -> np.ndarray:
    """Text and whole numbers with many values. Keys stand first or last, if there are more than a few."""
    schema = excerpt.schema
    distinct, least = schema.distinct[features], min(schema.rows // _LARGEST_GROUP, 2_000)
    columns = features[(distinct >= max(_FEWEST_GROUPS, least)) & (distinct <= schema.rows - _FEWEST_PAIRS)]
    if len(columns):
        ends = np.array(schema.ends)[:, columns]
        columns = columns[~(ends > np.floor(ends)).any(axis=0)]
    if len(columns) > _CANDIDATES:
        columns = np.append(columns[: _CANDIDATES - 2], columns[-2:])
    return columns[~schema.are(Kind.DATE, columns)]


def _is_numbered(excerpt: Excerpt, column: int) -> bool:
    """Numbers, or labels such as p001."""
    schema = excerpt.schema
    found = schema.surveys[int(schema.firsts.searchsorted(column, side="right")) - 1]
    if not isinstance(found, LabelSurvey):
        return True
    labels = found.examples(_FEWEST_PAIRS)
    prefixes = {label.rstrip(digits) for label in labels}
    return len(prefixes) == 1 and prefixes.isdisjoint(labels)
