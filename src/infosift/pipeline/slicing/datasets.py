"""Each slice as a dataset of its own, without reading the table again.

The rows of each partition are sorted by slice and kept, in memory, on disk or on a worker. A large slice then
streams from its stretch of each. Small ones are gathered, since a pass costs something for each partition.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import add, attrgetter
from typing import Any

import numpy as np

from infosift.engines import Parts, running
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.slicing import SliceNumbers, Slicing
from infosift.sources.buffers import to_arrow
from infosift.sources.labels import BOOLEANS, looked_up
from infosift.sources.limits import LEAST_ROW
from infosift.table.batch import Batch, Block, Labels, Worded
from infosift.table.rows import joined, picked_columns, spans, take_rows

_GATHERED = 1 / 8
"""The share of the memory limit that is gathered at once."""


def slice_datasets(dataset: Dataset, slicing: Slicing) -> Iterator[Dataset]:
    """In the order of the labels, and without the column that slices. Each lasts until the next is taken."""
    batches, roles = dataset.table.batches, {role: at for role, at in dataset.roles.items() if role != "by"}
    columns = np.union1d(dataset.features, list(roles.values())).astype(int)
    ranks_groups = dataset.ranks_groups and roles["groups"] != dataset.roles["by"]
    rest = replace(dataset, roles=roles, ranks_groups=ranks_groups, every=None).picked(columns)
    if batches.is_at_hand:
        return _from_one_partition(rest, batches, columns, slicing)
    by_slice = batches.map(partial(_sorted, slicing.numbers, columns)).keep(spill=True)
    return _from_sorted_partitions(rest, by_slice, slicing.sizes)


def _from_one_partition(
    dataset: Dataset, batches: Parts[Batch], columns: np.ndarray, slicing: Slicing
) -> Iterator[Dataset]:
    """It is in memory already, and a sorted copy would double that."""
    (batch,) = batches.collect(lambda batch: batch, "Slicing")
    order, batch = _order(slicing.numbers, batch), picked_columns(batch, columns)
    for span in spans(slicing.sizes[0].tolist()):
        own = _rows_of(batch, order[span])
        yield _holding(dataset, dataset.engine.spread([own]), [own.rows])


def _from_sorted_partitions(dataset: Dataset, by_slice: Parts[Batch], sizes: np.ndarray) -> Iterator[Dataset]:
    row_bytes = by_slice.fold(attrgetter("nbytes"), add, "Slicing") / dataset.table.rows
    most_rows = _GATHERED * dataset.engine.memory_limit / max(row_bytes, LEAST_ROW)
    starts = sizes.cumsum(axis=1) - sizes
    for run in _runs(sizes.sum(axis=0).tolist(), most_rows):
        own = sizes[:, run]
        stretches = by_slice.zip(
            _stretch, list(map(range, starts[:, run.start], starts[:, run.start] + own.sum(1)))
        )
        if own.sum() > most_rows:
            yield _holding(dataset, stretches, own[:, 0].tolist())
            continue
        gathered = _joined(stretches.fold(_listed, add, "Slicing"))
        order = np.tile(np.arange(own.shape[1]), len(own)).repeat(own.ravel()).argsort(kind="stable")
        for span in spans(own.sum(axis=0).tolist()):
            batch = _rows_of(gathered, order[span])
            with running(memory_limit=dataset.engine.memory_limit, progress=False) as here:
                yield _holding(replace(dataset, engine=here), here.spread([batch]), [batch.rows])


def _runs(sizes: Sequence[int], most: float) -> Iterator[slice]:
    """Neighbouring slices with at most so many rows together, or one that has more."""
    first, total = 0, 0
    for place, size in enumerate(sizes):
        if total and total + size > most:
            yield slice(first, place)
            first, total = place, 0
        total += size
    yield slice(first, len(sizes))


def _holding(dataset: Dataset, batches: Parts[Batch], sizes: list[int]) -> Dataset:
    return replace(dataset, table=replace(dataset.table, batches=batches, sizes=sizes, empty_rows=0))


def _order(numbers: SliceNumbers, batch: Batch) -> np.ndarray:
    """Stable, since the order of the rows is evidence. numpy sorts 16 bits by radix."""
    return numbers(batch).astype(np.uint16).argsort(kind="stable")


def _sorted(numbers: SliceNumbers, columns: np.ndarray, batch: Batch) -> Batch:
    return _rows_of(picked_columns(batch, columns), _order(numbers, batch))


def _stretch(batch: Batch, rows: range) -> Batch:
    return _rows_of(batch, np.arange(rows.start, rows.stop))


def _listed(batch: Batch) -> list[Batch]:
    return [batch]


def _joined(batches: Sequence[Batch]) -> Batch:
    pieces = zip(*(batch.blocks for batch in batches), strict=True)
    return Batch(sum(batch.rows for batch in batches), tuple(map(joined, pieces)))


def _rows_of(batch: Batch, rows: np.ndarray) -> Batch:
    return Batch(len(rows), tuple(_without_unused(take_rows(block, rows)) for block in batch.blocks))


def _without_unused(block: Block) -> Any:
    """Other slices' labels would cost time, and count towards the limit. Booleans need both of theirs."""
    if isinstance(block, Worded):
        return Worded(block.numbers, _without_unused(block.words))
    if not isinstance(block, Labels):
        return block
    # The index -1 of a missing value falls on the extra place. Copying the levels frees the partition.
    used = np.full(len(block.levels) + 1, len(block.levels) <= len(BOOLEANS))
    used[block.indexes] = True
    places = used[:-1].cumsum(dtype=np.int32) - 1
    return Labels(
        looked_up(places, block.indexes, -1), block.levels.take(to_arrow(np.flatnonzero(used[:-1])))
    )
