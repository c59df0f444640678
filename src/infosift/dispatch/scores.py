"""Each column's score against a target, by any method."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from infosift.dispatch.relevance import Relevance
from infosift.estimators.methods import KNN, MDL, Method
from infosift.kernels.threads import in_order, thread_count
from infosift.table.cells import Cells

_WORTH_THREADS = 5_000
"""Rows. On fewer, the threads would only wait for the interpreter."""
_BYTES_PER_CELL = 32


class Scores(NamedTuple):
    """One entry for each feature, in nats, and NaN where the method does not define it."""

    bins: np.ndarray
    gain: np.ndarray
    chance: np.ndarray
    score: np.ndarray
    p_value: np.ndarray


def scores(relevance: Relevance, method: Method, memory_limit: int) -> Scores:
    if method == KNN:
        return _by_neighbours(relevance, memory_limit)
    if method == MDL:
        return _by_cuts(relevance, memory_limit)
    found = relevance.information
    score = found.score if method.corrected else found.gain * ~relevance.is_set_aside(corrected=False)
    return Scores(found.levels, found.gain, found.chance, score, found.p_value)


def _by_neighbours(relevance: Relevance, memory_limit: int) -> Scores:
    """Labels against classes, and labels too thin to have neighbours, keep the scores of their counts."""
    from infosift.dispatch import neighbours

    found, schema, features = relevance.information, relevance.coding.schema, relevance.features
    (target,) = relevance.coding.rows.whole_columns([relevance.target])
    y = neighbours.as_values(target, relevance.has_classes)
    numbers = schema.ordered[features]
    filled = schema.rows - relevance.missing >= neighbours.FEWEST_ROWS * found.levels
    classes = schema.classes[features] & filled & (not relevance.has_classes)
    bins, gain, chance, score = found.levels.copy(), found.gain.copy(), found.chance.copy(), found.score

    def measure(index: int, column: Cells) -> None:
        information = neighbours.between(neighbours.as_values(column, classes[index]), y)
        gain[index] = score[index] = information + relevance.by_missing[index] * (not classes[index])
        bins[index] = chance[index] = np.nan

    _for_whole_columns(measure, relevance, numbers | classes, memory_limit)
    ceiling = relevance.target_entropy if relevance.has_classes else np.inf
    return Scores(bins, np.minimum(gain, ceiling), chance, np.minimum(score, ceiling), _undefined(relevance))


def _by_cuts(relevance: Relevance, memory_limit: int) -> Scores:
    """Labels keep their plug-in gain, unless they are IDs."""
    from infosift.dispatch import cuts

    found, schema, features = relevance.information, relevance.coding.schema, relevance.features
    cutter = cuts.Cutter(relevance.coding, [relevance.target])
    bins, gain, numbers = found.levels.copy(), found.gain.copy(), schema.ordered[features]

    def measure(index: int, column: Cells) -> None:
        bins[index], gain[index] = cutter.gain(cutter.codes(column))

    _for_whole_columns(measure, relevance, numbers, memory_limit)
    gain = np.minimum(gain, relevance.target_entropy)
    score = gain * (numbers | ~schema.identifier[features])
    return Scores(bins, gain, _undefined(relevance), score, _undefined(relevance))


def _undefined(relevance: Relevance) -> np.ndarray:
    return np.full(len(relevance.features), np.nan)


def _for_whole_columns(
    measure: Callable[[int, Cells], None], relevance: Relevance, wanted: np.ndarray, memory_limit: int
) -> None:
    """`measure(index, column)` for the wanted features that vary, as many at a time as memory allows."""
    coding = relevance.coding
    indexes = np.flatnonzero(wanted & ~coding.schema.constant[relevance.features])
    at_once = max(thread_count(), memory_limit // (_BYTES_PER_CELL * coding.codes.rows))
    each: Callable[..., Iterator[None]] = in_order if coding.codes.rows > _WORTH_THREADS else map
    for first in range(0, len(indexes), at_once):
        own = indexes[first : first + at_once]
        columns = coding.rows.whole_columns(relevance.features[own].tolist())
        list(each(lambda item: measure(*item), list(zip(own.tolist(), columns, strict=True))))
