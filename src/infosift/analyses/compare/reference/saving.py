"""A reference as the plain data that a profile holds, which gives nobody away.

This is a stored format. The rules of `cells.py`, `hiding.py` and `edges.Noise` are part of it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from infosift.analyses.compare.levels.cells import LEFT_OUT
from infosift.analyses.compare.levels.grid import LABEL, POOL
from infosift.analyses.compare.reference.baseline import Baseline, baseline_of
from infosift.analyses.compare.reference.hiding import aliases, may_be_named
from infosift.analyses.compare.reference.saved import SavedReference
from infosift.pipeline.column_names import position_of
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.options import Options, listed
from infosift.results.deferred import Deferred
from infosift.results.result import plain
from infosift.sources.buffers import to_arrow
from infosift.sources.frames.objects import spelled


@dataclass(frozen=True)
class _Counts(Deferred[dict[str, Any]]):
    baseline: Baseline
    options: dict[str, Any]
    ignored: list[str]

    def make(self) -> dict[str, Any]:
        return _as_plain(self.baseline, self.options, self.ignored)


def counts_of(dataset: Dataset, options: Options, target: str | None) -> Deferred[dict[str, Any]]:
    """Groups or weights that were given as a sequence are no column that a later table must have."""
    table = dataset.table
    known = SavedReference({"columns": [{"name": name} for name in table.names]})
    position = None if target is None else position_of(target, known)
    baseline, _ = baseline_of(dataset, options, position, to_share=True)
    apart = [at for role, at in dataset.roles.items() if not isinstance(options.get(role), str | int)]
    columns = np.delete(np.arange(len(table.names)), apart)
    return _Counts(
        baseline.picked(columns), _remembered(options), list(map(str, listed(options.get("ignore"))))
    )


def _remembered(options: Options) -> dict[str, Any]:
    """Those that a later table must be read with too."""
    lists = {name: listed(options.get(name)) for name in ("missing_values", "categorical", "numeric")}
    singles = {name: options.get(name) for name in ("fold_case", "groups", "weights")}
    return {
        **{name: list(map(spelled, values)) for name, values in lists.items() if values},
        **{name: value for name, value in singles.items() if isinstance(value, str | bool)},
    }


def _as_plain(baseline: Baseline, options: dict[str, Any], ignored: list[str]) -> dict[str, Any]:
    folds, pairs = baseline.folds, baseline.pairs
    return {
        "rows": baseline.rows,
        "empty_rows": baseline.empty_rows,
        "options": options,
        "ignored": ignored,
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
    """Each label's count and its two cells. In the order of the alphabet, which hides that of the rows."""
    own, texts = baseline.grid.text_levels(column), baseline.grid.texts[column]
    used = np.flatnonzero(baseline.counts[own])
    texts, counts = texts.take(to_arrow(used)), baseline.counts[own][used]
    folds, pairs = (each[own][used].tolist() for each in baseline.cells)
    is_pooled = column in baseline.most_hidden
    hidden = ~may_be_named(counts) | (baseline.names[column] == baseline.grouping.key)
    names = np.empty(len(used), object)
    names[~hidden] = texts.filter(to_arrow(~hidden)).to_pylist()
    names[hidden] = POOL if is_pooled else aliases(texts.filter(to_arrow(hidden))).to_pylist()
    sums: dict[str, list[int]] = {}
    for name, count, fold, pair in zip(names.tolist(), counts.tolist(), folds, pairs, strict=True):
        sums.setdefault(name, [0, fold, pair])[0] += count
    most_hidden = max(int(counts[hidden].max(initial=0)), baseline.most_hidden.get(column, 0))
    return {
        "texts": dict(sorted(sums.items())),
        "hashed": bool(baseline.hashed[column]),
        "most_hidden": most_hidden,
    }
