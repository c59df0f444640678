"""The strata of a sample, and its rows counted in them, fold by fold."""

from dataclasses import dataclass

import numpy as np

from infosift.analyses.fit.observation import Observation, by_cell
from infosift.families.censored_strata import CensoredStrata
from infosift.families.intervals import inner_points
from infosift.families.sample import Sample
from infosift.families.strata import Strata, stratify
from infosift.families.trial_strata import TrialStrata
from infosift.table.batch import Batch
from infosift.table.folds import Folds
from infosift.table.rows import column_of
from infosift.table.survey import Weighted


def strata_of(sample: Sample) -> Strata:
    if sample.trials is not None:
        return TrialStrata.of(sample)
    return CensoredStrata.of(sample) if sample.uneven else stratify(sample)


@dataclass(frozen=True)
class Stratifier:
    strata: Strata
    observation: Observation
    places: dict[str, tuple[float, float]]
    """Of the words in the column."""

    def count(self, folds: Folds, part: Weighted, start: int) -> np.ndarray:
        """Folds x strata, in whole numbers."""
        (lower, upper), in_fold = self._ends(part.batch), folds(part, start)
        if part.weights is None and type(self.strata) is Strata:
            return _count_by_sorting(inner_points(lower, upper), in_fold, folds.count, self.strata.edges)
        present, width = ~np.isnan(lower), len(self.strata.observed)
        weights = None if part.weights is None else part.weights[present]
        cells = (in_fold.astype(np.intp) * width + each for each in self._strata(part.batch, lower, upper))
        counts = [np.bincount(each[present], weights, folds.count * width) for each in cells]
        return np.sum(counts, axis=0).reshape(-1, width)

    def _ends(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        cells, nowhere = column_of(batch, self.observation.position), (np.nan, np.nan)
        lower = by_cell(cells, np.asarray, lambda word: self.places.get(word, nowhere)[0])
        upper = lower
        if self.places:
            upper = by_cell(cells, np.asarray, lambda word: self.places.get(word, nowhere)[1])
        if not self.observation.censors:
            return lower, upper
        rows = self.observation.rows(batch)
        return lower, np.where(rows.censored, np.minimum(rows.upper, rows.above), upper)

    def _strata(self, batch: Batch, lower: np.ndarray, upper: np.ndarray) -> list[np.ndarray]:
        """For each row that of its outcome, and where windows differ also that of its window."""
        strata = self.strata
        if isinstance(strata, TrialStrata):
            return [strata.of_rows(lower, self.observation.rows(batch).trials)]
        if not isinstance(strata, CensoredStrata):
            return [strata.edges.searchsorted(inner_points(lower, upper), side="right")]
        outcomes = strata.of_ranges(lower, upper, windows=False)
        if not strata.sample.windows_differ:
            return [outcomes]
        rows = self.observation.rows(batch)
        return [outcomes, strata.of_ranges(rows.below, rows.above, windows=True)]


def _count_by_sorting(values: np.ndarray, in_fold: np.ndarray, folds: int, edges: np.ndarray) -> np.ndarray:
    """Several times as fast as looking each row up. NaN sorts last."""
    order = np.argsort(in_fold, kind="stable")
    pieces = np.split(values[order], in_fold[order].searchsorted(np.arange(1, folds, dtype=np.uint8)))
    bounds = np.concatenate([[-np.inf], edges, [np.nan]])
    return np.diff([np.sort(piece).searchsorted(bounds) for piece in pieces])
