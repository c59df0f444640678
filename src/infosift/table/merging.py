"""Merging neighbouring bins into groups of like size. Missing values and words always stay apart."""

from typing import NamedTuple

import numpy as np

from infosift.kernels import binning
from infosift.table.blocks import starts_of


class Merger(NamedTuple):
    groups: np.ndarray
    """For each old level, its new one within its column. Columns lie end to end."""
    levels: np.ndarray
    """How many each column has now."""


def merge_bins(margins: np.ndarray, levels: np.ndarray, ordered: np.ndarray, bins: np.ndarray) -> Merger:
    """The first `ordered` of each column's `levels` merge into about `bins`, by their counts in `margins`.

    >>> merge_bins(np.array([5, 5, 5, 5, 2]), np.array([5]), np.array([4]), np.array([2])).groups
    array([0, 0, 1, 1, 2])
    """
    starts, groups = starts_of(levels), np.empty(len(margins), np.int64)
    binning.merge_columns(margins, starts, ordered, bins, groups)
    return Merger(groups, groups[starts[1:] - 1] + 1)


def groups_of(margin: np.ndarray, ordered: int, bins: int) -> np.ndarray:
    """The same for one column."""
    return merge_bins(margin, np.array([len(margin)]), np.array([ordered]), np.array([bins])).groups


def commonest(margin: np.ndarray, most: int) -> np.ndarray:
    """New codes for the levels, under `most`. The rarest share the last."""
    return np.minimum(np.argsort(np.argsort(-margin, kind="stable")), most - 1)


def merged_table(table: np.ndarray, groups: np.ndarray, levels: int | None = None) -> np.ndarray:
    """With the levels of its first axis added up by group.

    >>> merged_table(np.array([[1, 2], [3, 4], [5, 6]]), np.array([1, 0, 1])).tolist()
    [[3, 4], [6, 8]]
    """
    merged = np.zeros((levels or groups.max() + 1, *table.shape[1:]), table.dtype)
    width = merged[0].size
    cells = groups.astype(np.int64)[:, None] * width + np.arange(width)
    np.add.at(merged.ravel(), cells.ravel(), table.ravel())  # which is quick only in one dimension
    return merged
