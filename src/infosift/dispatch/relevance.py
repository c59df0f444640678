"""What each column tells about the target on its own: the start of both `rank` and `select`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from infosift.errors import InputError
from infosift.estimators import binned
from infosift.pipeline.coding import Coded, code_table
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.rows import Rows, rows_that_count
from infosift.table.blocks import ranges, starts_of
from infosift.table.codebook import Codebook, CodeLayout
from infosift.table.counting import PASS_CELLS
from infosift.table.counts import DenseTables, Tables
from infosift.table.key import Key
from infosift.units import Unit

ALPHA = 0.05
_NEARLY_ALL = 0.95
_FEWEST_FOR_ID = 5


@dataclass(frozen=True)
class Findings:
    """One entry for each feature, in nats."""

    gain: np.ndarray
    chance: np.ndarray
    p_value: np.ndarray
    bins: np.ndarray
    joint_entropy: np.ndarray
    """With the target."""
    by_missing: np.ndarray
    """The score of merely knowing whether the value is missing."""
    present: np.ndarray
    """The rows that have a value."""
    constant: np.ndarray
    identifier: np.ndarray
    serial: np.ndarray
    """An identifier that is a number."""
    pooled: np.ndarray
    numeric_target: bool

    @property
    def information(self) -> binned.Information:
        return binned.Information(self.gain, self.chance, self.p_value, self.bins, self.joint_entropy)

    @property
    def excess(self) -> np.ndarray:
        return np.maximum(self.gain - self.chance, 0)


@dataclass(frozen=True)
class Relevance:
    dataset: Dataset
    weighing: Rows
    coded: Coded
    codebook: Codebook
    features: np.ndarray
    margins: np.ndarray
    """Of every column in the table, end to end."""
    findings: Findings

    @property
    def target(self) -> int:
        return self.dataset.roles["target"]

    @property
    def target_margin(self) -> np.ndarray:
        start = self.coded.layout.levels[: self.target].sum()
        return self.margins[start : start + self.coded.layout.levels[self.target]]

    @property
    def target_entropy(self) -> float:
        margin = self.target_margin
        return float(binned.entropies(margin, np.array([len(margin)]), self.coded.rows)[0])

    @property
    def has_classes(self) -> bool:
        return bool(self.codebook.few[self.target])

    def result_fields(self, method: str, unit: Unit, *notices: str) -> dict[str, Any]:
        """What a ranking and a selection both report."""
        provenance = self.dataset.provenance
        return {
            **provenance,
            "notices": (*provenance["notices"], *self.weighing.notices, *notices),
            "unit": unit.name,
            "rows": self.coded.rows,
            "target": self.dataset.table.names[self.target],
            "target_kind": "class" if self.has_classes else "numeric",
            "target_levels": int(np.count_nonzero(self.target_margin)),
            "target_entropy": self.target_entropy / unit.nats,
            "method": method,
        }


def assess(dataset: Dataset, *, method: str, bins: int | None, keep_codes: bool = False) -> Relevance:
    table, features = dataset.table, dataset.features
    if "target" not in dataset.roles:
        raise InputError("target is None. Give the name of a column, or one value for each row.")
    if not len(features):
        raise InputError("There is no column beside the target. Check the table, columns= and ignore=.")
    target = dataset.roles["target"]
    weighing = rows_that_count(table, target=target, counts=dataset.roles.get("counts"))
    coded, codebook = code_table(weighing, bins=bins, adaptive=method != "plugin", target=target)
    coded, layout, rows = coded.kept() if keep_codes else coded, coded.layout, coded.rows

    starts, scorer = starts_of(layout.levels), binned.Scorer(rows)
    margins, found = np.zeros(starts[-1], np.int64), np.zeros((6, len(layout.levels)))
    for tables, key_mergeable, target_margin in _against(coded, features, target):
        margins[starts[target] : starts[target] + len(target_margin)] = target_margin
        _check_target(table.names[target], target_margin, codebook, target)
        own_margins = tables.margins()
        first, last = tables.columns[0], tables.columns[-1]
        if last - first == len(tables.columns) - 1:
            margins[starts[first] : starts[last + 1]] = own_margins
        else:
            margins[ranges(starts[tables.columns], tables.levels)] = own_margins
        found[:-1, tables.columns] = scorer.relevance(tables, layout.mergeable[tables.columns], key_mergeable)
        gappy = np.flatnonzero(margins[starts[tables.columns] + layout.missing[tables.columns]])
        if len(gappy):
            found[-1, tables.columns[gappy]] = _by_missing(tables, gappy, layout, key_mergeable, scorer)

    missing = margins[starts[:-1] + layout.missing]
    levels = np.where(layout.mergeable > 0, layout.levels, found[3])
    # Labels that hardly ever repeat. A pool of rare labels counts as one label for each of its rows.
    labels = levels - (missing > 0) + codebook.pooled * (margins[starts[1:] - 1] - 1)
    unique = (layout.ordered == 0) & (labels >= np.maximum(_NEARLY_ALL * (rows - missing), _FEWEST_FOR_ID))
    serial = codebook.serial.copy()
    serial[list(dataset.declared_numeric)] = False
    identifier = (unique & (missing <= (1 - _NEARLY_ALL) * rows)) | serial
    facts = (rows - missing, levels <= 1, identifier, serial, codebook.pooled)
    fields: list[Any] = [*(each[features] for each in (*found, *facts)), not codebook.few[target]]
    findings = Findings(*fields)
    return Relevance(dataset, weighing, coded, codebook, features, margins, findings)


def _against(coded: Coded, features: np.ndarray, target: int) -> Iterator[tuple[Tables, int, np.ndarray]]:
    """The features' tables, each with how many of its lines may merge, and the target's own counts."""
    layout, mergeable = coded.layout, int(coded.layout.mergeable[target])
    # No row lacks a target, so if that is the last level, the tables need no line for it.
    classes = layout.levels[target] - (layout.missing[target] == layout.levels[target] - 1)
    key = Key().then(target, classes)
    crowded = (layout.levels[features] > PASS_CELLS // classes) & (mergeable > 0)
    if crowded.any():
        # Merging the target's bins after counting would first hold a cell for nearly every row.
        coded = coded.kept()
        (own,) = coded.tables(np.array([target]), Key())
        margin = own.margins()[:classes]
        for column in features[crowded]:
            groups = binned.groups_of(
                margin, mergeable, binned.bins_beside(layout.levels[column], coded.rows)
            )
            (table,) = coded.tables(np.array([column]), key.renumbered(np.arange(classes), groups))
            yield table, int(groups[mergeable - 1]) + 1, margin
    for tables in coded.tables(features[~crowded], key):
        yield tables, mergeable, tables.key_margin()


def _check_target(name: str, margin: np.ndarray, codebook: Codebook, target: int) -> None:
    if codebook.pooled[target] or (codebook.few[target] and margin.max() == 1 and margin.sum() > 1):
        found = "too many classes" if codebook.pooled[target] else "one row for each class"
        raise InputError(
            f'The target "{name}" has {found}, so no column can predict it better than chance. '
            "Choose a target that is a number, or whose classes repeat."
        )
    if np.count_nonzero(margin) < 2:
        raise InputError(
            f'The target "{name}" has only one class, so there is nothing to predict. Choose one that varies.'
        )


def _by_missing(
    tables: Tables, indexes: np.ndarray, layout: CodeLayout, key_mergeable: int, scorer: binned.Scorer
) -> np.ndarray:
    absent = tables.at_code(indexes, layout.missing[tables.columns[indexes]])
    counts = np.stack([absent, tables.key_margin() - absent], axis=-1).ravel()
    flags = DenseTables(tables.columns[indexes], np.full(len(indexes), 2), tables.key_levels, counts)
    return scorer.on_grids(flags, np.zeros(len(indexes), np.int64), key_mergeable).score
