"""The rows that a joint model learns from, and how much each part of them can tell."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from infosift.kernels.lanes import LANES
from infosift.lazy import lazy


@dataclass(frozen=True)
class Rows:
    weights: np.ndarray
    """In units of one row's evidence."""
    folds: np.ndarray
    grouped: bool
    """The rows of a fold may have something in common."""

    @staticmethod
    def of(target: np.ndarray, weights: np.ndarray | None, folds: np.ndarray | None) -> Rows:
        """Without folds, each level of the target is dealt evenly, in an order that is random but fixed."""
        weights = np.ones(len(target)) if weights is None else weights / weights.max()
        weights = weights * (weights.sum() / np.square(weights).sum())
        if folds is not None:
            return Rows(weights, (np.cumsum(np.bincount(folds) > 0) - 1)[folds], grouped=True)
        shuffled = np.random.default_rng(0).permutation(len(target))
        dealt = np.empty(len(target), np.int64)
        dealt[shuffled[np.argsort(target[shuffled], kind="stable")]] = np.arange(len(target)) % LANES
        return Rows(weights, dealt, grouped=False)

    @lazy
    def training(self) -> np.ndarray:
        """Rows x lanes: the weights in each lane's model, which leaves some folds out."""
        return (self.weights[:, None] * (self.folds[:, None] % LANES != np.arange(LANES))).astype(np.float32)

    def held_out(self, by_lane: np.ndarray) -> np.ndarray:
        """Each row's value in the lane that never saw it."""
        return by_lane.reshape(*by_lane.shape[:-2], -1).take(self._own_lanes, axis=-1)

    def inflation(self, gains: np.ndarray) -> float:
        """How many times more the sum of the rows' gains varies than it would among independent rows."""
        if not self.grouped:
            return 1.0
        centred = self.weights * (gains - np.average(gains, weights=self.weights))
        between, within = np.square(np.bincount(self.folds, centred)).sum(), np.square(centred).sum()
        return float(between / within) if between > within else 1.0

    def dispersion(self, cells: np.ndarray, gradient: np.ndarray) -> float:
        """The same for the sums of a weighted gradient in a few cells, less what all folds or cells share."""
        size, folds = int(cells.max()) + 1, int(self.folds.max()) + 1
        sums = np.bincount(self.folds * size + cells, gradient, folds * size).reshape(folds, size)
        squares = np.square(gradient, dtype=float) + 1e-30
        by_cell, by_fold = np.bincount(cells, squares), np.bincount(self.folds, squares)
        sums -= np.outer(sums.sum(axis=1), by_cell / by_cell.sum())
        sums -= np.outer(by_fold / by_fold.sum(), sums.sum(axis=0))
        expected = by_cell.sum() - np.square(by_cell).sum() / by_cell.sum()
        return max(float(np.square(sums).sum() / (expected + 1e-9 * by_cell.sum())), 1.0)

    @lazy
    def _own_lanes(self) -> np.ndarray:
        return np.arange(len(self.folds)) * LANES + self.folds % LANES
