"""A profile in place of the reference table: the reverse of `saving.py`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infosift.analyses.compare.evidence.dependence import FoldCounts, Grouping, no_folds
from infosift.analyses.compare.evidence.identifiers import Course
from infosift.analyses.compare.levels.cells import LEFT_OUT, cells_of_numbers
from infosift.analyses.compare.levels.grid import LABEL, NUMBER, Grid
from infosift.analyses.compare.pairs import PairCounts
from infosift.analyses.compare.reference.baseline import Baseline
from infosift.errors import InputError
from infosift.pipeline.options import Options, listed
from infosift.results import profile_file
from infosift.results.profile import Profile
from infosift.sources.buffers import strings
from infosift.table.batch import Kind
from infosift.table.likeness import caseless
from infosift.table.ragged import Runs


@dataclass(frozen=True)
class SavedReference:
    """It also stands in for a source, of which only the names are asked."""

    content: dict[str, Any]
    paths: tuple[str, ...] = ()
    label = "the profile"
    layout_notices = ()

    @property
    def source(self) -> SavedReference:
        return self

    @property
    def names(self) -> list[str]:
        return [column["name"] for column in self.content["columns"]]

    @property
    def ignored(self) -> list[str]:
        return self.content["ignored"]

    def provenance(self) -> dict[str, Any]:
        readings = tuple(
            f"{os.path.basename(path)}: a profile of {self.content['rows']:,} rows" for path in self.paths
        )
        return {"notices": (), "readings": readings, "inputs": self.paths}

    def options_with(self, given: Options) -> Options:
        """Its own, and then those that are given. Lists add up."""
        own = self.content["options"]
        options = {name: value for name, value in given.items() if value is not None}
        if "weights" in options and caseless(str(options["weights"])) != caseless(own.get("weights", "")):
            raise InputError(
                f'The profile is not weighted by "{options["weights"]}". Make it again with that weights=.'
            )
        merged: Any = {**own, **options}
        known = set(map(caseless, self.names))
        for name in own.keys() & {"categorical", "numeric", "missing_values"}:
            kept = [each for each in own[name] if name == "missing_values" or caseless(each) in known]
            merged[name] = [*kept, *listed(options.get(name))]
        return merged

    def as_read(self, options: Options) -> Options:
        """For reading the current table. No option can give a column another type than it has here."""
        types = {caseless(column["name"]): column["type"] for column in self.content["columns"]}

        def only(option: str, column_type: str) -> list[Any]:
            return [
                name
                for name in listed(options.get(option))
                if types.get(caseless(str(name)), column_type) == column_type
            ]

        return {**options, "categorical": only("categorical", LABEL), "numeric": only("numeric", NUMBER)}

    def baseline(self, options: Options) -> Baseline:
        baseline = _baseline(self.content)
        if options.get("groups") is False and baseline.grouping.name:
            is_weighted = baseline.folds.unit != 1
            return replace(
                baseline, grouping=Grouping(None, False), folds=baseline.folds if is_weighted else no_folds()
            )
        return baseline


def saved_reference(reference: Any) -> SavedReference | None:
    """None if it is a table."""
    if isinstance(reference, Profile):
        return SavedReference(reference.counts)
    if profile_file.is_profile(reference):
        return SavedReference(profile_file.read(reference), (os.path.abspath(os.path.expanduser(reference)),))
    return None


def _baseline(content: dict[str, Any]) -> Baseline:
    columns = content["columns"]

    def each(key: str, otherwise: Any = None) -> list[Any]:
        return [column.get(key, otherwise) for column in columns]

    def having(key: str) -> Iterator[tuple[int, Any]]:
        return ((at, column[key]) for at, column in enumerate(columns) if column.get(key))

    texts = {at: column["texts"] for at, column in enumerate(columns) if "texts" in column}
    grid = Grid(
        types=np.array(each("type"), "U16"),
        bins=Runs(np.array(list(map(len, each("edges", ()))))),
        edges=np.array([edge for edges in each("edges", ()) for edge in edges], float),
        exact=np.array(each("exact", False)),
        texts={at: strings(own) for at, own in texts.items()},
    )
    counts = np.zeros(grid.levels.starts[-1], np.int64)
    counts[grid.bin_levels] = [count for own in each("counts", ()) for count in own]
    counts[grid.missing_levels] = each("missing")
    by_text = {at: np.array(list(own.values()), np.int64).reshape(-1, 3).T for at, own in texts.items()}
    for at, own in by_text.items():
        counts[grid.text_levels(at)] = own[0]
    cells = cells_of_numbers(grid, counts)
    for at, own in by_text.items():
        cells.fold[grid.text_levels(at)], cells.pair[grid.text_levels(at)] = own[1:]

    return Baseline(
        names=each("name"),
        kinds=list(map(Kind, each("kind"))),
        grid=grid,
        counts=counts,
        cells=cells,
        hashed=np.array(each("hashed", False)),
        highest=np.array(each("highest"), float),
        most_hidden=dict(having("most_hidden")),
        courses={at: Course(**course) for at, course in having("course")},
        folds=_folds(**content["folds"]),
        pairs=_pairs(**content["pairs"]),
        grouping=Grouping(**content["groups"]),
        rows=content["rows"],
        empty_rows=content["empty_rows"],
    )


def _folds(columns: list[int], counts: list, **numbers: Any) -> FoldCounts:
    return FoldCounts(np.array(columns), np.array(counts), **numbers) if columns else no_folds()


def _pairs(columns: list, counts: list, inflation: list[float], **numbers: Any) -> PairCounts:
    first, second = np.array(columns, int).reshape(-1, 2).T
    tables = np.array(counts, np.int64).T.reshape(LEFT_OUT, LEFT_OUT, len(first))
    return PairCounts(first, second, tables, np.array(inflation), **numbers)
