"""The rows counted in the strata of their sample, fold by fold."""

from dataclasses import dataclass

import numpy as np

from infosift.analyses.fit.observation import Observation, by_cell
from infosift.families.intervals import inner_points
from infosift.families.strata.base import Recorded, Strata
from infosift.table.batch import Batch
from infosift.table.folds import Folds
from infosift.table.rows import column_of
from infosift.table.survey import Weighted


@dataclass(frozen=True)
class Stratifier:
    strata: Strata
    observation: Observation
    places: dict[str, tuple[float, float]]
    """Of the words in the column."""

    def count(self, folds: Folds, part: Weighted, start: int) -> np.ndarray:
        """Folds x strata, in whole numbers."""
        rows, in_fold = self._recorded(part.batch), folds(part, start)
        if part.weights is None and type(self.strata) is Strata:
            places = inner_points(rows.lower, rows.upper)
            return _count_by_sorting(places, in_fold, folds.count, self.strata.edges)
        present, width = ~np.isnan(rows.lower), len(self.strata.observed)
        weights = None if part.weights is None else part.weights[present]
        cells = (in_fold.astype(np.intp) * width + each for each in self.strata.of_rows(rows))
        counts = [np.bincount(each[present], weights, folds.count * width) for each in cells]
        return np.sum(counts, axis=0).reshape(-1, width)

    def _recorded(self, batch: Batch) -> Recorded:
        cells, nowhere = column_of(batch, self.observation.position), (np.nan, np.nan)
        lower = by_cell(cells, np.asarray, lambda word: self.places.get(word, nowhere)[0])
        upper = lower
        if self.places:
            upper = by_cell(cells, np.asarray, lambda word: self.places.get(word, nowhere)[1])
        if self.observation.is_plain:
            return Recorded(lower, upper)
        rows = self.observation.rows(batch)
        if self.observation.censors:
            upper = np.where(rows.censored, np.minimum(rows.upper, rows.above), upper)
        return Recorded(lower, upper, rows.trials, (rows.below, rows.above))


def _count_by_sorting(values: np.ndarray, in_fold: np.ndarray, folds: int, edges: np.ndarray) -> np.ndarray:
    """Several times as fast as looking each row up. NaN sorts last."""
    order = np.argsort(in_fold, kind="stable")
    pieces = np.split(values[order], in_fold[order].searchsorted(np.arange(1, folds, dtype=np.uint8)))
    bounds = np.concatenate([[-np.inf], edges, [np.nan]])
    return np.diff([np.sort(piece).searchsorted(bounds) for piece in pieces])
