"""What one more table would add to a fit, judged from its held-out residuals without fitting again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infosift.estimators.joint.fit import Fit, products
from infosift.estimators.joint.tables import Tables
from infosift.kernels import joint
from infosift.kernels.lanes import LANES
from infosift.kernels.threads import in_slices

_BY_CHANCE = 0.2
"""What the best of the prior variances finds in noise, on average, for each output."""
_GLIMPSE = 1024
"""Rows enough to see how much a column resembles others."""
_LEAST_NOVELTY = 0.02


@dataclass(frozen=True)
class Residuals:
    """Outputs x rows, weighted."""

    gradient: np.ndarray
    curvature: np.ndarray

    @staticmethod
    def of(fit: Fit) -> Residuals:
        """Without what the fit's own slopes could take up. Half of the curvature is as observed, so that no
        lone row is convincing."""
        weights, features = fit.rows.weights.astype(np.float32), fit.tables.features
        gradient = fit.rows.held_out(fit.derivatives.gradient) * weights
        curvature = (fit.rows.held_out(fit.derivatives.curvature) * weights + gradient**2) / 2
        for own, by_row in zip(gradient, curvature, strict=True):
            step = _solved(products(features * by_row, features), products(features, own[None]))
            own -= by_row * np.einsum("i,ij", step[:, 0].astype(np.float32), features)
        return Residuals(gradient, curvature)

    def evidence(
        self,
        tables: Tables,
        which: np.ndarray,
        dispersions: np.ndarray,
        novelty: np.ndarray | float = 1.0,
        contrasts: Sequence[np.ndarray] = (),
    ) -> np.ndarray:
        """Log Bayes factors: a column for the tables as they are, and one for them times each contrast.

        Each is that of a free table or of its slope alone, whichever is more.
        """
        lines, outputs = self._lines(contrasts), len(self.gradient) * (1 + len(contrasts))
        free, chi_squares = np.empty((2, len(which), outputs))

        def of_tables(start: int, stop: int) -> None:
            own, scratch = slice(start, stop), np.empty((tables.sizes.max(), LANES), np.float32)
            prior = tables.starts, tables.links, tables.anchors, tables.scores, dispersions[own]
            joint.weigh_tables(
                tables.cells, which[own], *prior, lines, scratch, joint.work(), free[own], chi_squares[own]
            )

        in_slices(
            of_tables, len(which), len(which) * lines.size / LANES + 20 * outputs * tables.sizes[which].sum()
        )
        chi_squares[:, : len(self.gradient)] /= np.reshape(novelty, (-1, 1))
        chi_squares = np.maximum(chi_squares, 1)
        best = np.maximum(free, (chi_squares - 1 - np.log(chi_squares)) / 2) - _BY_CHANCE
        return best.reshape(len(which), 1 + len(contrasts), len(self.gradient)).sum(axis=2)

    def _lines(self, contrasts: Sequence[np.ndarray]) -> np.ndarray:
        """Gradients and curvatures by turns, in blocks of lanes."""
        count, rows = self.gradient.shape
        lines = np.zeros((-(-2 * count * (1 + len(contrasts)) // LANES), rows, LANES), np.float32)
        for index, contrast in enumerate([np.ones(rows, np.float32), *contrasts]):
            for output in range(count):
                block, lane = divmod(2 * (index * count + output), LANES)
                lines[block, :, lane] = self.gradient[output] * contrast
                lines[block, :, lane + 1] = self.curvature[output] * contrast**2
        return lines


def novelty(tables: Tables, which: np.ndarray, used: Tables) -> np.ndarray:
    """The share of the variance of each table's scores that those of the used tables do not account for."""
    rows = slice(None, None, -(-tables.cells.shape[1] // _GLIMPSE))
    known = np.ascontiguousarray(used.features[:, rows])
    own = tables.scores.take(tables.cells[:, rows][which] + tables.starts[which, None])
    shared = products(known, own)
    explained = (shared * _solved(products(known, known), shared)).sum(axis=0)
    return np.maximum(1 - explained / (np.square(own).sum(axis=1) + 1e-9), _LEAST_NOVELTY)


def _solved(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    """With a little ridge, for copies and for tables without scores."""
    return np.linalg.solve(matrix + np.diag(1e-4 * matrix.diagonal() + 1e-9), values)
