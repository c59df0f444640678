"""From the tally of some segments to what is reported of each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from infosift.analyses.explain.divisions import Extent
from infosift.analyses.explain.outcome import Outcome
from infosift.analyses.explain.tally import Tally
from infosift.estimators import rates
from infosift.estimators.segments import contributions, weights_of_evidence
from infosift.results.explanation import Segment


def segments_of(
    tally: Tally, extents: Sequence[Extent], outcome: Outcome, unit: float, nats: float
) -> list[Segment]:
    """Each must hold rows. `unit` is the weight of one row's worth, and `nats` is the user's unit."""
    table = tally.counts.sum(axis=1)
    weights = table.sum(axis=1)
    rows = worth = weights
    if tally.weights is not None:
        counted, total, squares = tally.weights.sum(axis=1).T
        rows, worth = np.rint(counted).astype(np.int64), total**2 / squares  # Kish's (1965) effective rows
    fields = {
        "rows": rows.tolist(),
        "share": (weights / weights.sum()).tolist(),
        "contribution": (contributions(table) / nats).tolist(),
        **(
            _of_classes(tally, worth, outcome, unit)
            if outcome.classes
            else _of_numbers(tally, worth, outcome)
        ),
    }
    return [
        Segment(**extent._asdict(), **dict(zip(fields, values, strict=True)))
        for extent, *values in zip(extents, *fields.values(), strict=True)
    ]


def _of_classes(tally: Tally, worth: np.ndarray, outcome: Outcome, unit: float) -> dict[str, list[Any]]:
    table = tally.counts.sum(axis=1)
    shares, worth = table / table.sum(axis=1, keepdims=True), worth[:, None]
    if tally.counts.shape[1] > 1:
        weights, most = tally.counts.sum(axis=2), worth[:, 0]
        by_class = zip(tally.counts.transpose(2, 0, 1), shares.T, strict=True)
        worth = np.array([rates.rows_worth(weights, own, p * (1 - p), most) for own, p in by_class]).T
    found = shares, *rates.wilson(shares, worth), weights_of_evidence(table / unit)
    if outcome.positive_line is not None:
        return {
            key: values[:, outcome.positive_line].tolist()
            for key, values in zip(("rate", "low", "high", "woe"), found, strict=True)
        }
    return {
        key: [dict(zip(outcome.names, own, strict=True)) for own in values.tolist()]
        for key, values in zip(("shares", "low", "high", "woe"), found, strict=True)
    }


@np.errstate(invalid="ignore", divide="ignore")
def _of_numbers(tally: Tally, worth: np.ndarray, outcome: Outcome) -> dict[str, list[Any]]:
    """A segment whose rows all hold a word in place of a number has no mean."""
    assert tally.target is not None
    valued, total, squares = tally.target.sum(axis=1).T
    means, worth = total / valued, worth * valued / tally.counts.sum(axis=(1, 2))
    variances = np.maximum(squares / valued - means**2, 0)
    if tally.counts.shape[1] > 1:
        worth = rates.rows_worth(tally.target[..., 0], tally.target[..., 1], variances, worth)
    found = np.array([means, *rates.student(means, variances, worth)]) * outcome.spread + outcome.centre
    listed = np.where(np.isnan(found), np.array(None), found).tolist()
    return {**dict(zip(("mean", "low", "high"), listed, strict=True)), "woe": [None] * len(means)}
