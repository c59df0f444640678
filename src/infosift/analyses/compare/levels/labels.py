"""The labels that both tables share: the reference's, then those that only the current table has."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from infosift.analyses.compare.levels.grid import POOL, Grid
from infosift.analyses.compare.levels.spellings import respell
from infosift.analyses.compare.reference.hiding import ALIAS_START, aliases
from infosift.sources.buffers import flags, strings, to_arrow
from infosift.table.encoding import positions

FEWEST_APART = 10
"""Rows. Beside a pool, rarer labels join it: which of them have a level is luck."""
_PLAINLY_NEW = 5
"""Times the most rows that a hidden label has."""


class Texts(NamedTuple):
    """One table's labels or stray words in one column."""

    labels: pa.Array
    by_slice: np.ndarray
    """Their counts, and at the end that of missing."""
    rows: int

    @staticmethod
    def of(grid: Grid, counts: np.ndarray, column: int) -> Texts:
        own = np.column_stack([counts[:, grid.text_levels(column)], counts[:, grid.missing_levels[column]]])
        labels = grid.texts[column] if column in grid.texts else strings([])
        return Texts(labels, own, int(counts[:, grid.levels.span(column)].sum()))

    @property
    def has_labels(self) -> bool:
        return bool(self.by_slice[:, :-1].any())


class SharedLabels(NamedTuple):
    labels: pa.Array
    of_reference: np.ndarray
    of_current: np.ndarray
    """The place of each of that table's labels among them, or -1 if it means missing."""
    differences: list[str]
    """Of spelling."""
    respelled_in: np.ndarray = np.empty(0, bool)
    """The slices that have them."""


def as_one(reference: Texts, current: Texts, name: str) -> SharedLabels:
    return SharedLabels(
        strings([name]), np.zeros(len(reference.labels), int), np.zeros(len(current.labels), int), []
    )


def shared_labels(reference: Texts, current: Texts, most_hidden: int | None, pooled: bool) -> SharedLabels:
    """`pooled` says that the current table has too many labels to list."""
    places = positions(current.labels, reference.labels, -1)
    unknown = np.flatnonzero(places < 0)
    known = len(reference.labels)
    places[unknown] = known + np.arange(len(unknown))
    labels = (
        pa.concat_arrays([reference.labels, current.labels.take(to_arrow(unknown))])
        if len(unknown)
        else reference.labels
    )
    old, new = np.zeros((2, len(labels) + 1), np.int64)
    old[np.r_[:known, -1]], places = reference.by_slice[0], np.append(places, -1)

    # A spelling may start in one period, so only the slices that have unknown labels are asked.
    in_doubt = current.by_slice[:, :-1][:, old[places[:-1]] == 0].sum(axis=1) > 0
    in_doubt |= not in_doubt.any()
    new[places] = current.by_slice[in_doubt].sum(axis=0)
    into, differences = respell(labels, old, new)
    if pooled or most_hidden is not None:
        is_common = new[:-1] >= max(
            FEWEST_APART, _PLAINLY_NEW * ((most_hidden or FEWEST_APART) + 1) * current.rows / reference.rows
        )
        (pool,) = positions(strings([POOL]), labels, -1)
        if pool >= 0:
            into = _into_pool(labels, old[:-1], is_common, pool)[into]
        else:
            unknown = np.flatnonzero((old[:-1] == 0) & (new[:-1] > 0) & ~is_common)
            hidden, labels = _into_aliases(labels, known, unknown[np.argsort(-new[unknown], kind="stable")])
            into = hidden[into]
    return SharedLabels(labels, into[:known], into[places[:-1]], differences, in_doubt)


def _into_pool(labels: pa.Array, old: np.ndarray, is_common: np.ndarray, pool: int) -> np.ndarray:
    import pyarrow.compute as pc

    is_rare = (old < FEWEST_APART) | flags(pc.starts_with(labels, ALIAS_START))
    return np.append(np.where(is_rare & ~is_common, pool, np.arange(len(old))), -1)


def _into_aliases(labels: pa.Array, known: int, candidates: np.ndarray) -> tuple[np.ndarray, pa.Array]:
    """An alias is named for the first candidate that falls under it. One whose alias is unknown is new."""
    places = positions(aliases(labels.take(to_arrow(candidates))), labels[:known], -1)
    candidates, places = candidates[places >= 0], places[places >= 0]
    into = np.append(np.arange(len(labels)), -1)
    into[candidates] = places
    used, firsts, members = np.unique(places, return_index=True, return_counts=True)
    spelled = labels.take(to_arrow(candidates[firsts])).to_pylist()
    names = [
        name + f" and {count - 1:,} more" * (count > 1)
        for name, count in zip(spelled, members.tolist(), strict=True)
    ]
    order = np.arange(len(labels))
    order[used] = len(labels) + np.arange(len(used))
    return into, pa.concat_arrays([labels, strings(names)]).take(to_arrow(order))
