"""The current table, counted on the reference's levels. All its slices are counted at once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from infosift.analyses.compare.baseline import Baseline, resolution_for
from infosift.analyses.compare.conforming import family, in_types
from infosift.analyses.compare.counting import Counter, in_effective_rows
from infosift.analyses.compare.dependence import FoldCounts, Grouping, fold_counts
from infosift.analyses.compare.edges import SharedBins, shared_bins
from infosift.analyses.compare.grid import POOL, Grid, grid_of, levels_of_codes, seconds_in
from infosift.analyses.compare.identifiers import courses_of, identifiers, repeats_anew
from infosift.analyses.compare.levels import SharedLevels, shared_levels
from infosift.analyses.compare.matching import Matched
from infosift.estimators.methods import AUTO
from infosift.lazy import lazy
from infosift.pipeline.coding import Coding, code
from infosift.pipeline.dataset import with_conventions
from infosift.pipeline.dependence import Dependence, groups_by
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.folding import dependence_of, in_folds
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
    counter: Counter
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


def counted(match: Matched, slicing: Slicing | None) -> Current:
    baseline, dataset, partners = match.baseline, match.current, match.partners
    wanted = np.full(len(dataset.table.names), "", baseline.grid.types.dtype)
    wanted[partners] = baseline.grid.types
    typed = in_types(dataset.table, wanted, with_conventions(Request([0]), match.options))
    rows = rows_that_count(typed.table, weights=dataset.roles.get("weights"))
    surveyed = code(rows, AUTO, resolution=resolution_for(sum(rows.sizes), CURRENT_BINS))
    excerpt, own = (
        Excerpt(surveyed.rows, surveyed.schema, surveyed.draws),
        grid_of(surveyed, typed.types).picked(partners),
    )

    has_type = ~surveyed.schema.constant[partners] | (surveyed.schema.distinct[partners] > 0)
    has_type &= ~_is_empty(baseline.grid, baseline.counts)
    incomparable = has_type & (family(own.types) != family(baseline.grid.types))
    labelling, repeating = _labelling(match, excerpt, typed.types, incomparable, slicing)
    by_presence = incomparable | np.isin(np.arange(len(partners)), list(labelling))
    bins = shared_bins(_in_units_of(baseline.grid, own.types), baseline.highest, own)
    coding = _recoded(surveyed, baseline, bins, partners, typed.types, by_presence)
    grid = grid_of(coding, typed.types)
    own_levels = (levels_of_codes(coding, grid) - grid.levels.spread(grid.levels.starts[:-1]))[
        grid.levels.of(partners)
    ]
    grid = grid.picked(partners)
    own_levels += grid.levels.spread(grid.levels.starts[:-1])

    dependence, is_witness = _dependence(match, surveyed, excerpt, sliced=slicing is not None)
    counter = _counter(coding, partners, slicing, dependence, weighted="weights" in dataset.roles)
    margins = np.array(
        [in_effective_rows(each, grid.levels, counter.codes.unit) for each in counter.margins()]
    )
    own_counts = np.empty_like(margins)
    own_counts[:, own_levels] = margins
    by_presence |= _is_empty(grid, own_counts.sum(axis=0)) | _is_empty(baseline.grid, baseline.counts)
    levels = shared_levels(baseline, bins, grid, own_counts, surveyed.schema.pooled[partners], by_presence)
    level_of_code = levels.of_current[own_levels]

    among = baseline.folds.columns if len(baseline.folds.columns) else None
    folds = fold_counts(
        counter,
        levels.cells.fold[level_of_code],
        dependence,
        weighted="weights" in dataset.roles,
        among=among,
    )
    return Current(
        levels=levels,
        counts=np.array([levels.summed(level_of_code, each) for each in margins]),
        folds=[each if is_witness else None for each in folds],
        grouping=Grouping.of(dependence),
        labelling=labelling,
        repeating=repeating,
        incomparable=incomparable,
        by_presence=by_presence,
        own=own,
        counter=counter,
        level_of_code=level_of_code,
        coding=surveyed,
        excerpt=excerpt,
        notices=(*typed.table.notices[len(dataset.table.notices) :], *surveyed.notices()),
    )


def _labelling(
    match: Matched, excerpt: Excerpt, types: np.ndarray, incomparable: np.ndarray, slicing: Slicing | None
) -> tuple[dict[int, str], dict[int, float]]:
    """And the IDs that now repeat. A column that the user declared `numeric` is a measurement.

    Each slice may list the same people, so an ID may occur once in each.
    """
    old, partners = match.baseline.courses, match.partners
    candidates = [column for column in old if not (match.declared_numeric[column] or incomparable[column])]
    found = courses_of(excerpt, types, np.isin(np.arange(len(types)), partners[candidates]))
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


def _in_units_of(reference: Grid, types: np.ndarray) -> Grid:
    """Its dates lose what the current table's are too coarse to hold."""
    steps = seconds_in(types)
    coarser = reference.bins.spread(
        (family(types) == family(reference.types)) & (steps > seconds_in(reference.types))
    )
    if not coarser.any():
        return reference
    steps = reference.bins.spread(steps)
    return replace(
        reference, edges=np.where(coarser, np.floor(reference.edges / steps + 1e-9) * steps, reference.edges)
    )


def _recoded(
    coding: Coding,
    baseline: Baseline,
    bins: SharedBins,
    partners: np.ndarray,
    types: np.ndarray,
    by_presence: np.ndarray,
) -> Coding:
    columns = np.full(len(types), -1)
    columns[partners] = np.arange(len(partners))
    coders: list[Bins | Levels] = []
    for coder, (first, end) in zip(
        coding.codebook.coders, pairwise(coding.schema.firsts.tolist()), strict=True
    ):
        if isinstance(coder, Bins):
            coders.append(bins.cuts.coder(coder, columns[first:end], types[first:end]))
        elif columns[first] < 0 or by_presence[columns[first]]:
            coders.append(Levels(strings([]), pooled=True))
        else:
            coders.append(
                _with_common_labels(coder, baseline, int(columns[first])) if coder.pooled else coder
            )
    return coding.with_coders(coders)


def _with_common_labels(own: Levels, baseline: Baseline, column: int) -> Levels:
    """A table with too many labels to list must still tell the reference's common ones from its pool."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from infosift.analyses.compare.labels import FEWEST_APART

    common = baseline.counts[baseline.grid.text_levels(column)] >= FEWEST_APART
    labels = pa.concat_arrays([own.labels, baseline.grid.texts[column].filter(to_arrow(common))]).unique()
    return Levels(labels.filter(pc.not_equal(labels, POOL)), pooled=True)


def _is_empty(grid: Grid, counts: np.ndarray) -> np.ndarray:
    return counts[grid.missing_levels] == grid.levels.sums(counts)


def _dependence(
    match: Matched, coding: Coding, excerpt: Excerpt, *, sliced: bool
) -> tuple[Dependence | None, bool]:
    """And whether its folds show how it varies. A short table or a slice cannot show a slow drift."""
    baseline, dataset = match.baseline, match.current
    if (key := baseline.grouping.key) is not None:
        names = list(map(caseless, dataset.table.names))
        if caseless(key) in names:
            return Dependence(key, groups_by(excerpt, names.index(caseless(key)))), True
    is_long = not sliced and 2 * dataset.table.rows >= baseline.rows
    if not is_long and baseline.folds.in_blocks:
        return None, False
    found = dependence_of(dataset, coding)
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
) -> Counter:
    by_slice = Key()
    if slicing:
        by_slice = by_slice.then(len(coding.schema.names), len(slicing.labels))
        coding = coding.extended(
            partial(_slice_codes, slicing.numbers), CodeLayout.of_labels(np.array([by_slice.levels]))
        )
    return Counter(
        in_folds(coding, dependence, scatter=weighted).codes.kept(), partners, by_slice, coding.rows.stored
    )


def _slice_codes(numbers: SliceNumbers, part: Weighted, _: Codes) -> np.ndarray:
    return numbers(part.batch)[None]
