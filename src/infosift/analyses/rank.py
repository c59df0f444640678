"""Which columns tell me about the target?"""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np

from infosift.analyses.notes import notes_of
from infosift.dispatch.relevance import Relevance, assess
from infosift.errors import check_choice
from infosift.estimators.binned import best_first, holm
from infosift.estimators.methods import BINNED_METHODS, RANK_METHODS, check_takes_bins
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.options import Options
from infosift.results.deferred import Rows
from infosift.results.ranking import RankedColumn, Ranking
from infosift.table.batch import Kind
from infosift.units import Unit, unit_of

_KIND_NAMES = {kind: str(kind) for kind in Kind}


def rank(
    data: Any,
    target: Any,
    *,
    method: str = "auto",
    bins: int | None = None,
    counts: Any = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Ranking:
    """Rank the columns of a table by their mutual information with the target.

    `data` is a path, a frame, an array or a dict of columns. `target`, and `counts` for rows that stand
    for many, are each a column's name or a sequence. The methods are:

    - "auto": the information gain, less its mean over all shufflings, at a resolution the rows support;
    - "plugin": the textbook information gain;
    - "knn": nearest neighbours, with no bins;
    - "mdl": the gain after Fayyad and Irani's supervised cuts, for a class target.

    `bins` fixes the number of equal-frequency bins for numbers and dates.

    >>> best = rank("examples/weather.csv", "play", method="plugin", base=2).columns[0]
    >>> best.name, round(best.gain, 3)
    ('outlook', 0.247)
    """
    unit = unit_of(base)
    check_choice("method", method, RANK_METHODS)
    check_takes_bins(method, bins)
    with open_dataset(data, options, roles={"target": target, "counts": counts}) as dataset:
        relevance = assess(dataset, method=method, bins=bins)
        found = relevance.findings
        if method in BINNED_METHODS:
            score = found.excess if method == "auto" else found.gain
            scores = np.array([found.bins, found.gain, found.chance, score, found.p_value])
        else:
            from infosift.dispatch.unbinned import unbinned_scores

            scores = unbinned_scores(relevance, method, options)
    return Ranking(columns=_columns(relevance, scores, unit), **relevance.result_fields(method, unit))


def _columns(relevance: Relevance, scores: np.ndarray, unit: Unit) -> Rows[RankedColumn]:
    """`scores` are bins, gain, chance, score and p-value, with NaN for what the method does not define."""
    table, findings = relevance.dataset.table, relevance.findings
    p_adjusted = holm(findings.p_value)
    bins, gain, chance, score, p_value = scores
    fields = {
        "name": np.array(table.names, object)[relevance.features],
        "kind": np.array(list(map(_KIND_NAMES.get, table.kinds)), object)[relevance.features],
        "bins": np.where(np.isnan(bins), np.array(None), np.nan_to_num(bins).astype(int)),
        "gain": gain / unit.nats,
        "chance": chance / unit.nats,
        "score": score / unit.nats,
        "share": np.minimum(score / relevance.target_entropy, 1),
        "p_value": p_value,
        "p_adjusted": np.where(np.isnan(p_value), np.nan, p_adjusted),
        "notes": notes_of(findings, relevance.target_entropy, p_adjusted, ~np.isnan(chance)),
    }
    return Rows(RankedColumn, fields, order=best_first(score))
