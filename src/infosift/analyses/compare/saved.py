"""A profile in place of the reference table: its counts as plain data, and back.

This is a stored format. The rules of `cells.py`, `hiding.py` and `edges.Noise` are part of it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from infosift.analyses.compare.baseline import Baseline, baseline_of
from infosift.analyses.compare.cells import LEFT_OUT, cells_of_numbers
from infosift.analyses.compare.dependence import FoldCounts, Grouping, no_folds
from infosift.analyses.compare.grid import LABEL, NUMBER, POOL, Grid
from infosift.analyses.compare.hiding import aliases, may_be_named
from infosift.analyses.compare.identifiers import Course
from infosift.analyses.compare.pairs import PairCounts
from infosift.errors import InputError
from infosift.pipeline.dataset import Dataset, listed, position_of
from infosift.pipeline.options import Options
from infosift.results import profile_file
from infosift.results.deferred import Deferred
from infosift.results.profile import Profile
from infosift.results.result import plain
from infosift.sources.buffers import strings, to_arrow
from infosift.sources.frames.objects import spelled
from infosift.table.batch import Kind
from infosift.table.likeness import caseless
from infosift.table.ragged import Runs

_REMEMBERED = ("missing_values", "categorical", "numeric", "ignore", "fold_case", "groups", "weights")


@dataclass(frozen=True)
class _Counts(Deferred[dict[str, Any]]):
    baseline: Baseline
    options: Options

    def make(self) -> dict[str, Any]:
        return _as_plain(self.baseline, self.options)


def counts_of(dataset: Dataset, options: Options, target: str | None) -> Deferred[dict[str, Any]]:
    """Groups or weights that were given as a sequence are no column that a later table must have."""
    table = dataset.table
    known = SavedReference({"columns": [{"name": name} for name in table.names]})
    baseline, _ = baseline_of(
        dataset, options, None if target is None else position_of(target, known), to_share=True
    )
    apart = [at for role, at in dataset.roles.items() if not isinstance(options.get(role), str | int)]
    kept = {name: options.get(name) for name in _REMEMBERED}
    return _Counts(baseline.picked(np.delete(np.arange(len(table.names)), apart)), kept)  # type: ignore[arg-type]


def _as_plain(baseline: Baseline, options: Options) -> dict[str, Any]:
    """With the options that a later table must be read with too, and the columns that were left out."""
    folds, pairs = baseline.folds, baseline.pairs
    remembered = {
        **{
            name: list(map(spelled, listed(options.get(name))))
            for name in ("missing_values", "categorical", "numeric")
        },
        **{
            name: value
            for name in ("fold_case", "groups", "weights")
            if isinstance(value := options.get(name), str | bool)
        },
    }
    return {
        "rows": baseline.rows,
        "empty_rows": baseline.empty_rows,
        "options": {name: value for name, value in remembered.items() if value != []},
        "ignored": list(map(str, listed(options.get("ignore")))),
        "groups": baseline.grouping._asdict(),
        "columns": [_plain_column(baseline, column) for column in range(len(baseline.names))],
        "folds": {
            **_fields(folds, "unit", "in_blocks"),
            "columns": folds.columns.tolist(),
            "counts": folds.counts.tolist(),
        },
        "pairs": {
            **_fields(pairs, "unit", "rows", "passed_over"),
            "columns": np.column_stack([pairs.first, pairs.second]).tolist(),
            "inflation": pairs.inflation.tolist(),
            "counts": pairs.counts.reshape(LEFT_OUT**2, len(pairs.first)).T.tolist(),
        },
    }


def _fields(record: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def _plain_column(baseline: Baseline, column: int) -> dict[str, Any]:
    grid, counts = baseline.grid, baseline.counts
    found = {
        "name": baseline.names[column],
        "kind": str(baseline.kinds[column]),
        "type": str(grid.types[column]),
        "missing": int(counts[grid.missing_levels[column]]),
    }
    if grid.types[column] != LABEL:
        own = grid.bins.span(column)
        found |= {
            "edges": plain(grid.edges[own]),
            "counts": counts[grid.bin_levels[own]].tolist(),
            "highest": plain(baseline.highest[column]),
            "exact": bool(grid.exact[column]),
        }
    if column in grid.texts:
        found |= _plain_texts(baseline, column)
    if column in baseline.courses:
        found["course"] = baseline.courses[column]._asdict()
    return found


def _plain_texts(baseline: Baseline, column: int) -> dict[str, Any]:
    """In the order of the alphabet, since that of the levels is the order of the rows."""
    own, texts = baseline.grid.text_levels(column), baseline.grid.texts[column]
    used = np.flatnonzero(baseline.counts[own])
    texts, counts, cells = (
        texts.take(to_arrow(used)),
        baseline.counts[own][used],
        np.array(baseline.cells)[:, own][:, used],
    )
    is_pooled = column in baseline.most_hidden
    hidden = ~may_be_named(counts) | (baseline.names[column] == baseline.grouping.key)
    names = np.empty(len(used), object)
    names[~hidden] = texts.filter(to_arrow(~hidden)).to_pylist()
    names[hidden] = POOL if is_pooled else aliases(texts.filter(to_arrow(hidden))).to_pylist()
    sums: dict[str, list[int]] = {}
    for name, count, fold, pair in zip(names.tolist(), counts.tolist(), *cells.tolist(), strict=True):
        sums.setdefault(name, [0, fold, pair])[0] += count
    most_hidden = max(int(counts[hidden].max(initial=0)), baseline.most_hidden.get(column, 0))
    return {
        "texts": dict(sorted(sums.items())),
        "hashed": bool(baseline.hashed[column]),
        "most_hidden": most_hidden,
    }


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
        own, options = (
            self.content["options"],
            {name: value for name, value in given.items() if value is not None},
        )
        if "weights" in options and caseless(str(options["weights"])) != caseless(own.get("weights", "")):
            raise InputError(
                f'The profile is not weighted by "{options["weights"]}". Make it again with that weights=.'
            )
        known = set(map(caseless, self.names))
        lists = {
            name: [
                *(each for each in value if name == "missing_values" or caseless(each) in known),
                *listed(options.get(name)),
            ]
            for name, value in own.items()
            if isinstance(value, list)
        }
        return {**own, **options, **lists}  # type: ignore[typeddict-item]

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
    columns, folds, pairs = content["columns"], content["folds"], content["pairs"]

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

    first, second = np.array(pairs["columns"], int).reshape(-1, 2).T
    pair_counts = np.array(pairs["counts"], np.int64).T.reshape(LEFT_OUT, LEFT_OUT, len(first))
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
        folds=FoldCounts(
            np.array(folds["columns"]), np.array(folds["counts"]), folds["unit"], folds["in_blocks"]
        )
        if folds["columns"]
        else no_folds(),
        pairs=PairCounts(
            first,
            second,
            pair_counts,
            np.array(pairs["inflation"]),
            pairs["unit"],
            pairs["rows"],
            pairs["passed_over"],
        ),
        grouping=Grouping(**content["groups"]),
        rows=content["rows"],
        empty_rows=content["empty_rows"],
    )
