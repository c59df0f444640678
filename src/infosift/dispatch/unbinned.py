"""The methods that need all of a column's rows at once: nearest neighbours, and supervised cuts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from infosift.dispatch.relevance import Relevance
from infosift.errors import InputError
from infosift.estimators import mdl, neighbours
from infosift.estimators.binned import Scorer
from infosift.kernels.threads import in_order, thread_count
from infosift.pipeline.distinct import row_codes
from infosift.pipeline.options import Options
from infosift.table.batch import Labels, Worded
from infosift.table.cells import Cells, floats
from infosift.table.counts import DenseTables, sum_by
from infosift.table.rows import columns_of, joined, take_rows
from infosift.table.survey import Weighted

_BYTES_PER_ROW = 80
"""What one column needs while it is scored."""
_FEWEST_ROWS = neighbours.K + 2
_WORTH_THREADS = 5_000
"""Rows. On fewer, the threads would only wait for the interpreter."""


def unbinned_scores(relevance: Relevance, method: str, options: Options) -> np.ndarray:
    """Bins, gain, chance, score and p-value, with NaN where undefined. Labels keep their counted scores."""
    found, features, names = relevance.findings, relevance.features, relevance.dataset.table.names
    if method == "mdl" and not relevance.has_classes:
        raise InputError(
            f'method="mdl" needs classes, but the target "{names[relevance.target]}" is numeric. '
            'Use method="auto" or method="knn".'
        )
    _check_memory(relevance, method, options)
    undefined = np.full(len(features), np.nan)
    if method == "knn":
        scores = np.array([found.bins, found.gain, found.chance, found.excess, undefined])
    else:
        scores = np.array([found.bins, found.gain, undefined, found.gain * ~found.identifier, undefined])

    (target,) = next(_whole_columns(relevance, np.array([relevance.target])))
    classes = row_codes([target]) if relevance.has_classes else None
    ordered = relevance.coded.layout.ordered[features] > 0
    # Against a number, labels with neighbours in every level are the classes of Ross's estimator.
    labels = ~ordered & (classes is None) & (found.present >= _FEWEST_ROWS * found.bins)
    own = np.flatnonzero((ordered | labels) & ~found.constant)
    scorer = Scorer(relevance.coded.rows, shuffle=False)

    def score(item: tuple[int, Cells]) -> None:
        index, column = item
        if classes is not None and method == "mdl":
            scores[0, index], scores[[1, 3], index] = _by_cuts(column, classes, scorer)
        else:
            information = _by_neighbours(column, target, classes) + found.by_missing[index] * ordered[index]
            scores[:4, index] = np.nan, information, np.nan, information

    done, each = 0, in_order if relevance.coded.rows > _WORTH_THREADS else map
    for columns in _whole_columns(relevance, features[own]):
        list(each(score, list(zip(own[done:].tolist(), columns, strict=False))))
        done += len(columns)
    if classes is not None:
        scores[[1, 3]] = np.minimum(scores[[1, 3]], relevance.target_entropy)
    return scores


def _check_memory(relevance: Relevance, method: str, options: Options) -> None:
    dataset, rows = relevance.dataset, relevance.coded.rows
    in_memory = not dataset.inputs and len(dataset.table.sizes) == 1
    already_held = in_memory and dataset.table.rows >= rows and options.get("memory_limit") is None
    needed = rows * _BYTES_PER_ROW * min(thread_count(), len(relevance.features))
    if not already_held and needed > dataset.engine.memory_limit:
        raise InputError(
            f'method="{method}" needs all {rows:,} rows at once, about {needed / 1e6:,.1f} MB, '
            f"and memory_limit= allows {dataset.engine.memory_limit / 1e6:,.1f} MB. "
            'Raise it, or use method="auto", which streams.'
        )


def _whole_columns(relevance: Relevance, positions: np.ndarray) -> Iterator[list[Cells]]:
    """As many at a time as memory allows."""
    at_once = max(thread_count(), relevance.dataset.engine.memory_limit // (32 * relevance.coded.rows))
    for first in range(0, len(positions), at_once):
        step = partial(_repeated, positions[first : first + at_once].tolist())
        yield list(map(joined, zip(*relevance.weighing.parts.collect(step, "Reading"), strict=True)))


def _repeated(positions: list[int], part: Weighted) -> list:
    rows = slice(None) if part.weights is None else np.repeat(np.arange(part.batch.rows), part.weights)
    return [take_rows(column, rows) for column in columns_of(part.batch, positions)]


def _by_neighbours(column: Cells, target: Cells, classes: np.ndarray | None) -> float:
    """The information in the rows with finite numbers, times their share: one term of the chain rule."""
    x, y = (row_codes([each]) if isinstance(each, Labels) else floats(each) for each in (column, target))
    y = y if classes is None else classes
    usable = np.isfinite(x) & np.isfinite(y)
    if not usable.all():
        x, y = x[usable], y[usable]
    if len(x) < _FEWEST_ROWS:
        return 0.0
    if classes is not None:
        return neighbours.class_information(x, y) * usable.mean()
    if isinstance(column, Labels):
        return neighbours.class_information(y, x) * usable.mean()
    return neighbours.numeric_information(x, y) * usable.mean()


def _by_cuts(column: Cells, classes: np.ndarray, scorer: Scorer) -> tuple[int, float]:
    """The bins, and the gain over them."""
    assert not isinstance(column, Labels)
    codes = mdl.codes(floats(column), classes)
    if isinstance(column, Worded):
        codes = np.where(column.words.indexes < 0, codes, codes.max() + 1 + column.words.indexes)
    size, lines = int(codes.max()) + 1, int(classes.max()) + 1
    tables = DenseTables(
        np.zeros(1, int), np.array([size]), lines, sum_by(classes * size + codes, None, lines * size)
    )
    found = scorer.conditional(tables, lines)
    return int(found.levels[0]), found.gain[0]
