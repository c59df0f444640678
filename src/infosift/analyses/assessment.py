"""What each column is worth on its own: the start of both `rank` and `select`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infosift.analyses.assumptions import assumed
from infosift.dispatch.dates import Dated, with_date_parts
from infosift.dispatch.relevance import Relevance, find_relevance
from infosift.errors import InputError
from infosift.estimators.binned import holm
from infosift.estimators.methods import Method
from infosift.lazy import lazy
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.folding import code_dataset
from infosift.results.ranking import ALPHA
from infosift.table.schema import NEARLY_ALL, Schema
from infosift.units import Unit


@dataclass(frozen=True)
class Assessment:
    """Arrays have one entry for each feature."""

    dataset: Dataset
    method: Method
    dated: Dated
    relevance: Relevance
    notices: tuple[str, ...]
    convincing_if_independent: np.ndarray
    """The columns that were judged across groups, and that would convince if the rows were independent."""
    unconditioned: Assessment | None = None
    """If `relevance` is what each column adds to some given ones, the same without them."""

    @property
    def alone(self) -> Assessment:
        """Whether a column is an ID or a leak does not depend on what is given."""
        return self.unconditioned or self

    @property
    def schema(self) -> Schema:
        return self.relevance.coding.schema

    @lazy
    def p_adjusted(self) -> np.ndarray:
        return holm(self.relevance.information.p_value)

    @lazy
    def significant(self) -> np.ndarray:
        return (self.p_adjusted <= ALPHA) & (self.relevance.information.score > 0)

    @lazy
    def lost_to_dependence(self) -> np.ndarray:
        """Not significant, but only because rows belong together."""
        return self.convincing_if_independent & ~self.significant & ~self.alone.significant

    @lazy
    def constant(self) -> np.ndarray:
        return self.schema.constant[self.relevance.features]

    @lazy
    def identifier(self) -> np.ndarray:
        """IDs that can only name a row. One that is often missing may tell something by that."""
        often_missing = self.relevance.missing > (1 - NEARLY_ALL) * self.relevance.coding.codes.rows
        return self._undeclared(self.schema.identifier) & ~self.may_be_measured & ~often_missing

    @lazy
    def row_number(self) -> np.ndarray:
        return self._undeclared(self.schema.row_number)

    @lazy
    def may_be_measured(self) -> np.ndarray:
        """Numbers that look like IDs, but tell about the target and not by the order of the rows."""
        numbered = self._undeclared(self.schema.identifier & self.schema.ordered)
        return numbered & ~self.row_number & self.alone.significant if numbered.any() else numbered

    def result_fields(self, unit: Unit, *notices: str) -> dict[str, Any]:
        """What a ranking and a selection both report."""
        relevance = self.relevance
        return {
            **self.dataset.provenance(*self.notices, *notices),
            **assumed(self.dataset, relevance.coding.rows, relevance.coding.codes.dependence),
            "unit": unit.name,
            "rows": self.schema.rows,
            "target": self.schema.names[relevance.target],
            "target_kind": "class" if relevance.has_classes else "numeric",
            "target_levels": int(np.count_nonzero(relevance.target_margin)),
            "target_entropy": relevance.target_entropy / unit.nats,
            "method": self.method.name,
        }

    def _undeclared(self, fact: np.ndarray) -> np.ndarray:
        """`numeric=` says that a column is a quantity, whatever it looks like."""
        fact = fact.copy()
        fact[list(self.dataset.declared_numeric)] = False
        return fact[self.relevance.features]


def assess(dataset: Dataset, method: Method, *, keep_codes: bool = False) -> Assessment:
    if "target" not in dataset.roles:
        raise InputError("target is None. Give the name of a column, or one value for each row.")
    if not len(dataset.features):
        raise InputError("There is no column beside the target. Check the table, columns= and ignore=.")
    target = dataset.roles["target"]
    coding = code_dataset(dataset, method)
    _check_target(coding.schema, target)
    dated = with_date_parts(coding, dataset.features, method)
    if keep_codes:
        dated = dated.kept()
    relevance = dated.relevance(target)
    convincing = _convincing_if_independent(dated, relevance)
    return Assessment(dataset, method, dated, relevance, coding.notices(), convincing)


def _convincing_if_independent(dated: Dated, relevance: Relevance) -> np.ndarray:
    """Ask before any other question is put to the codes, since each adds to the columns affected."""
    coding, features = relevance.coding, relevance.features
    if coding.codes.dependence is None or coding.codes.dependence.of_copies:
        return np.zeros(len(features), bool)
    p_values = coding.codes.dependence.affected
    affected = [column for column, p_value in p_values.items() if p_value * len(features) <= ALPHA]
    convincing = np.isin(features, affected)
    convincing[dated.dates] |= np.isin(dated.parts, affected).any(axis=0)
    if coding.codes.unit and convincing.any():  # weighted rows have no p-value before they are in folds
        ungrouped = replace(coding, codes=replace(coding.codes, dependence=None))
        found = find_relevance(ungrouped, features[convincing], relevance.target).information
        convincing[convincing] = found.p_value * len(features) <= ALPHA
    return convincing


def _check_target(schema: Schema, target: int) -> None:
    name = schema.names[target]
    if schema.constant[target]:
        raise InputError(
            f'The target "{name}" has only one class, so there is nothing to predict. Choose one that varies.'
        )
    if schema.pooled[target] or (schema.classes[target] and schema.distinct[target] == schema.rows):
        found = "too many classes" if schema.pooled[target] else "one row for each class"
        raise InputError(
            f'The target "{name}" has {found}, so no column can predict it better than chance. '
            "Choose a target that is a number, or whose classes repeat."
        )
