"""Which columns tell me about the target?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from infosift.analyses.notes import notes_of
from infosift.dispatch.relevance import Findings, assess
from infosift.errors import check_choice
from infosift.estimators.binned import best_first, holm
from infosift.estimators.methods import BINNED_METHODS, RANK_METHODS, check_takes_bins
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.options import Options
from infosift.results.ranking import RankedColumn, Ranking
from infosift.table.batch import Kind
from infosift.units import Unit, unit_of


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
    table = dataset.table
    listing = _Listing(
        table.names, table.kinds, relevance.features, found, scores, relevance.target_entropy, unit
    )
    return Ranking(list_columns=listing, **relevance.result_fields(method, unit))


@dataclass(frozen=True)
class _Listing:
    """Turns the scores into rows of the result."""

    names: Sequence[str]
    kinds: Sequence[Kind]
    features: np.ndarray
    findings: Findings
    scores: np.ndarray
    """Bins, gain, chance, score and p-value, with NaN for what the method does not define."""
    target_entropy: float
    unit: Unit

    def __call__(self) -> list[RankedColumn]:
        bins, gain, chance, score, p_value = self.scores
        p_adjusted = holm(self.findings.p_value)
        notes = notes_of(self.findings, self.target_entropy, p_adjusted, ~np.isnan(chance))
        order = best_first(score)
        in_unit = (each / self.unit.nats for each in (gain, chance, score))
        share = np.minimum(score / self.target_entropy, 1)
        numbers = (*in_unit, share, p_value, np.where(np.isnan(p_value), np.nan, p_adjusted))
        positions = self.features[order].tolist()
        return list(
            map(
                RankedColumn,
                map(self.names.__getitem__, positions),
                map(str, map(self.kinds.__getitem__, positions)),
                [None if count is None else int(count) for count in _or_none(bins[order])],
                *(_or_none(each[order]) for each in numbers),
                map(notes.__getitem__, order.tolist()),
            )
        )


def _or_none(values: np.ndarray) -> list[Any]:
    undefined = np.isnan(values)
    return (np.where(undefined, np.array(None), values) if undefined.any() else values).tolist()
