"""The current table, counted on the reference's levels. All its slices are counted at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from infosift.analyses.compare.counting import TableCounter, in_effective_rows
from infosift.analyses.compare.evidence.dependence import FoldCounts, Grouping, fold_counts
from infosift.analyses.compare.evidence.identifiers import courses_of, identifiers, repeats_anew
from infosift.analyses.compare.levels.conforming import in_types
from infosift.analyses.compare.levels.edges import SharedBins, shared_bins
from infosift.analyses.compare.levels.grid import POOL, Grid, family, grid_of, levels_of_codes
from infosift.analyses.compare.levels.shared import SharedLevels, shared_levels
from infosift.analyses.compare.matching import Matched
from infosift.analyses.compare.reference.baseline import Baseline, resolution_for
from infosift.estimators.methods import AUTO
from infosift.lazy import lazy
from infosift.pipeline.coding import Coding, code
from infosift.pipeline.dependence import Dependence, groups_by
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.folding import dependence_of, in_folds
from infosift.pipeline.requests import with_conventions
from infosift.pipeline.rows import rows_that_count
from infosift.pipeline.slicing import SliceNumbers, Slicing
from infosift.sources.buffers import strings, to_arrow
from infosift.sources.source import Request
from infosift.table.bins import Bins
from infosift.table.codebook import CodeLayout, Levels
from infosift.table.codes import Codes
from infosift.table.key import Key
from infosift.table.likeness import caseless
from infosift.table.survey import Weighted

CURRENT_BINS = (48, 12, 4)
"""They serve only where the reference has no rows, or lists its values."""
WEIGHTS = "the weights"


@dataclass(frozen=True)
class Current:
    """Columns are in the reference's order."""

    levels: SharedLevels
    counts: np.ndarray
    """Slices x levels."""
    folds: list[FoldCounts | None]
    grouping: Grouping
    labelling: dict[int, str]
    """The columns that label the rows and do not describe them, such as IDs, with what each is."""
    repeating: dict[int, float]
    """The IDs that now repeat, with the share of their rows that are repeats."""
    incomparable: np.ndarray
    """Those of another type than the reference's, which no reading gives."""
    by_presence: np.ndarray
    own: Grid
    """The levels that it would have alone."""
    counter: TableCounter
    level_of_code: np.ndarray
    coding: Coding
    excerpt: Excerpt
    notices: tuple[str, ...]

    def sampled(self, columns: np.ndarray, place: int) -> np.ndarray:
        """Some values of these columns in one slice, with a line for each."""
        values = self.excerpt.values(self.counter.columns[columns])
        return values if len(self.counts) == 1 else values[:, self._sampled_slices == place]

    @lazy
    def _sampled_slices(self) -> np.ndarray:
        return self.counter.sample_at(np.empty(0, int), self.coding.draws).slices


class _Surveyed(NamedTuple):
    """The current table in the reference's types, with the bins that it would have alone."""

    coding: Coding
    types: np.ndarray
    excerpt: Excerpt
    notices: tuple[str, ...]


def counted(match: Matched, slicing: Slicing | None) -> Current:
    baseline, partners, is_weighted = match.baseline, match.partners, "weights" in match.current.roles
    table = _surveyed(match)
    own, schema = grid_of(table.coding, table.types).picked(partners), table.coding.schema
    is_empty = (
        _is_empty(baseline.grid, baseline.counts) | (schema.constant & (schema.distinct == 0))[partners]
    )
    incomparable = ~is_empty & (family(own.types) != family(baseline.grid.types))
    labelling, repeating = _labelling(match, table, incomparable, slicing)
    unlisted = incomparable | np.isin(np.arange(len(partners)), list(labelling))

    bins = shared_bins(baseline.grid.in_units_of(own.types), baseline.highest, own)
    coding = _recoded(table, baseline, bins, partners, unlisted)
    dependence, is_witness = _dependence(match, table, sliced=slicing is not None)
    counter = _counter(coding, partners, slicing, dependence, weighted=is_weighted)
    grid, own_levels = _levels_in_order(coding, table.types, partners)
    counts = np.empty((counter.by_slice.levels, len(own_levels)), np.int64)
    counts[:, own_levels] = [
        in_effective_rows(each, grid.levels, counter.codes.unit) for each in counter.margins()
    ]

    levels = shared_levels(baseline, bins, grid, counts, schema.pooled[partners], unlisted | is_empty)
    level_of_code = levels.of_current[own_levels]
    among = baseline.folds.columns if len(baseline.folds.columns) else None
    folds = fold_counts(
        counter, levels.cells.fold[level_of_code], dependence, weighted=is_weighted, among=among
    )
    return Current(
        levels=levels,
        counts=np.array([levels.summed(levels.of_current, each) for each in counts]),
        folds=[each if is_witness else None for each in folds],
        grouping=Grouping.of(dependence),
        labelling=labelling,
        repeating=repeating,
        incomparable=incomparable,
        by_presence=unlisted | is_empty,
        own=own,
        counter=counter,
        level_of_code=level_of_code,
        coding=table.coding,
        excerpt=table.excerpt,
        notices=table.notices,
    )


def _surveyed(match: Matched) -> _Surveyed:
    table, types = match.current.table, match.baseline.grid.types
    wanted = np.full(len(table.names), "", types.dtype)
    wanted[match.partners] = types
    typed = in_types(table, wanted, with_conventions(Request([0]), match.options))
    rows = rows_that_count(typed.table, weights=match.current.roles.get("weights"))
    coding = code(rows, AUTO, resolution=resolution_for(sum(rows.sizes), CURRENT_BINS))
    notices = (*typed.table.notices[len(table.notices) :], *coding.notices())
    return _Surveyed(coding, typed.types, Excerpt(coding.rows, coding.schema, coding.draws), notices)


def _levels_in_order(coding: Coding, types: np.ndarray, partners: np.ndarray) -> tuple[Grid, np.ndarray]:
    """The compared columns' grid, and the level in it of each of their codes."""
    whole = grid_of(coding, types)
    places, grid = whole.levels.places[levels_of_codes(coding, whole)], whole.picked(partners)
    return grid, places[whole.levels.of(partners)] + grid.levels.spread(grid.levels.starts[:-1])


def _labelling(
    match: Matched, table: _Surveyed, incomparable: np.ndarray, slicing: Slicing | None
) -> tuple[dict[int, str], dict[int, float]]:
    """And the IDs that now repeat. A column that the user declared `numeric` is a measurement.

    Each slice may list the same people, so an ID may occur once in each.
    """
    old, partners = match.baseline.courses, match.partners
    candidates = [column for column in old if not (match.declared_numeric[column] or incomparable[column])]
    found = courses_of(table.excerpt, table.types, np.isin(np.arange(len(table.types)), partners[candidates]))
    new = {column: found[position] for column in candidates if (position := int(partners[column])) in found}
    if slicing:
        most = int(slicing.sizes.sum(axis=0).max())
        new = {
            at: each._replace(present=max(min(each.present, most), each.distinct)) for at, each in new.items()
        }
    repeating = {
        at: 1 - each.distinct / each.present for at, each in new.items() if repeats_anew(old[at], each)
    }
    weights = np.flatnonzero(partners == match.current.roles.get("weights", -1)).tolist()
    labelling = identifiers(old, new, match.baseline.grid.types) | dict.fromkeys(weights, WEIGHTS)
    return {column: what for column, what in labelling.items() if column not in repeating}, repeating


def _recoded(
    table: _Surveyed, baseline: Baseline, bins: SharedBins, partners: np.ndarray, unlisted: np.ndarray
) -> Coding:
    """Numbers get the shared bins. Labels that nobody will look at, such as IDs, are all pooled."""
    columns = np.full(len(table.types), -1)
    columns[partners] = np.arange(len(partners))

    def recoded(coder: Bins | Levels, block: slice) -> Bins | Levels:
        if isinstance(coder, Bins):
            return bins.cuts.coder(coder, columns[block], table.types[block])
        if (column := int(columns[block.start])) < 0 or unlisted[column]:
            return Levels(strings([]), pooled=True)
        return _with_common_labels(coder, baseline, column) if coder.pooled else coder

    return table.coding.with_coders(recoded)


def _with_common_labels(own: Levels, baseline: Baseline, column: int) -> Levels:
    """A table with too many labels to list must still tell the reference's common ones from its pool."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from infosift.analyses.compare.levels.labels import FEWEST_APART

    common = baseline.counts[baseline.grid.text_levels(column)] >= FEWEST_APART
    labels = pa.concat_arrays([own.labels, baseline.grid.texts[column].filter(to_arrow(common))]).unique()
    return Levels(labels.filter(pc.not_equal(labels, POOL)), pooled=True)


def _is_empty(grid: Grid, counts: np.ndarray) -> np.ndarray:
    return counts[grid.missing_levels] == grid.levels.sums(counts)


def _dependence(match: Matched, table: _Surveyed, *, sliced: bool) -> tuple[Dependence | None, bool]:
    """And whether its folds show how it varies. A short table or a slice cannot show a slow drift."""
    baseline, dataset = match.baseline, match.current
    if (key := baseline.grouping.key) is not None:
        names = list(map(caseless, dataset.table.names))
        if caseless(key) in names:
            return Dependence(key, groups_by(table.excerpt, names.index(caseless(key)))), True
    is_long = not sliced and 2 * dataset.table.rows >= baseline.rows
    if not is_long and baseline.folds.in_blocks:
        return None, False
    found = dependence_of(dataset, table.coding)
    if found and found.in_blocks and not (is_long and (baseline.folds.in_blocks or dataset.declares_groups)):
        return None, True
    return found, True


def _counter(
    coding: Coding,
    partners: np.ndarray,
    slicing: Slicing | None,
    dependence: Dependence | None,
    *,
    weighted: bool,
) -> TableCounter:
    by_slice = Key()
    if slicing:
        by_slice = by_slice.then(len(coding.schema.names), len(slicing.labels))
        coding = coding.extended(
            partial(_slice_codes, slicing.numbers), CodeLayout.of_labels(np.array([by_slice.levels]))
        )
    return TableCounter(
        in_folds(coding, dependence, scatter=weighted).codes.kept(), partners, by_slice, coding.rows.stored
    )


def _slice_codes(numbers: SliceNumbers, part: Weighted, _: Codes) -> np.ndarray:
    return numbers(part.batch)[None]
