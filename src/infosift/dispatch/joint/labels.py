"""Labels as the joint model gets them: numbered by the data alone, and merged where they are too many."""

import operator
from functools import partial

import numpy as np

from infosift.dispatch.joint.drawing import Drawn
from infosift.dispatch.relevance import Relevance
from infosift.table.codes import Codes

_BINS = 128
_TARGET_STEPS = 64


def renumbered(codes: np.ndarray, margin: np.ndarray, ordered: int, most: int) -> np.ndarray:
    """The labels after the `ordered` levels go by frequency, then by their first row, and are under `most`.

    A source numbers them as it likes, and the order of a sum changes its last digits.
    """
    first_rows = np.full(len(margin), len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    places = np.arange(len(margin))
    places[ordered:] = ordered + np.argsort(np.lexsort([first_rows[ordered:], -margin[ordered:]]))
    return np.minimum(places, most - 1)[codes]


def by_other_rows(relevance: Relevance, columns: np.ndarray, drawn: Drawn) -> list[np.ndarray]:
    """The drawn rows' codes, in the order of their label's mean target among the rows that were not drawn."""
    coded, shares = relevance.coding.codes, relevance.target_margin / relevance.target_margin.sum()
    order = np.argsort(-shares, kind="stable") if relevance.has_classes else np.arange(len(shares))
    # Whole numbers, so that the sums do not depend on the partitions.
    ranks = np.rint(_TARGET_STEPS * (shares[order].cumsum() - shares[order] / 2))[np.argsort(order)]
    levels, prior, mean = coded.layout.levels[columns], coded.unit or 1, (ranks * shares).sum()
    step = partial(_sums_in, columns, levels, relevance.target, ranks)
    sums = np.split(coded.codes.fold(step, operator.add, "Counting"), levels.cumsum()[:-1])

    recoded = []
    for column, own, total in zip(columns.tolist(), drawn.fine, sums, strict=True):
        rows = relevance.margins[coded.layout.span(column)] - np.bincount(own, drawn.weights, len(total))
        total = total - np.bincount(own, drawn.weights * ranks[drawn.target], len(total))
        means = ((total + prior * mean) / (rows + prior))[own]
        recoded.append(np.sort(means).searchsorted(means) * _BINS // len(means))
    return recoded


def _sums_in(
    columns: np.ndarray, levels: np.ndarray, target: int, ranks: np.ndarray, codes: Codes
) -> np.ndarray:
    """Of the target's rank, for each level of each column."""
    values = ranks[codes.column(target)] * (1 if codes.weights is None else codes.weights)
    sums = [
        np.bincount(codes.column(column), values, size) for column, size in zip(columns, levels, strict=True)
    ]
    return np.concatenate(sums, dtype=float)
