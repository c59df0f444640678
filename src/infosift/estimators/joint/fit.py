"""The effects of some tables on a target, fitted by damped Newton steps in each lane at once.

A table's effects are a slope on its cells' scores, and what departs from that. All slopes are fitted
together, which is quick where columns resemble each other. The departures then take turns.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from infosift.estimators.joint.rows import Rows
from infosift.estimators.joint.tables import Tables
from infosift.estimators.joint.targets import Derivatives, Target
from infosift.kernels import joint
from infosift.kernels.lanes import LANES
from infosift.kernels.threads import for_each
from infosift.lazy import lazy

_MOST_HALVINGS = 3
_MOST_SLOPE_VARIANCE = 100.0
_LONGEST_SLOPE_STEP = 3.0


@dataclass(frozen=True)
class Fit:
    target: Target
    rows: Rows
    tables: Tables
    """The first is the intercept's."""
    slopes: np.ndarray
    """Outputs x tables x lanes."""
    departures: np.ndarray
    """Outputs x cells x lanes."""

    @staticmethod
    def of_shares(target: Target, rows: Rows) -> Fit:
        slopes = np.repeat(target.intercepts[:, None, None], LANES, axis=2).astype(np.float32)
        return Fit(target, rows, Tables.intercept(len(target.codes)), slopes, np.zeros_like(slopes))

    def widened(self, tables: list[Tables]) -> Fit:
        """With more tables, which are still 0."""
        joined = Tables.joined([self.tables, *tables])
        slopes, departures = (
            _padded(self.slopes, len(joined.sizes)),
            _padded(self.departures, joined.starts[-1]),
        )
        wider = Fit(self.target, self.rows, joined, slopes, departures)
        vars(wider).update(predictions=self.predictions, derivatives=self.derivatives)
        return wider

    def narrowed(self, kept: np.ndarray) -> Fit:
        slopes, departures = (
            self.slopes.take(kept, axis=1),
            self.departures.take(self.tables.spans(kept), axis=1),
        )
        return Fit(self.target, self.rows, self.tables.take(kept), slopes, departures)

    @lazy
    def predictions(self) -> np.ndarray:
        """Outputs x rows x lanes."""
        predictions = np.zeros((len(self.slopes), len(self.target.codes), LANES), np.float32)
        for effects, own in zip(self._along(self.slopes) + self.departures, predictions, strict=True):
            joint.add_effects(self.tables.cells, self.tables.starts, effects, own)
        return predictions

    @lazy
    def derivatives(self) -> Derivatives:
        return self.target.derivatives(self.predictions)

    def stepped(self, dispersions: np.ndarray) -> Fit:
        """After a Newton step, which is halved while it makes the fit clearly worse."""
        slopes, departures = self.slopes.copy(), self.departures.copy()

        def of_output(output: int) -> None:
            gradient = self.derivatives.gradient[output] * self.rows.training
            curvature = self.derivatives.curvature[output] * self.rows.training
            self._step_slopes(gradient, curvature, dispersions, slopes[output])
            self._step_departures(gradient, curvature, dispersions, departures[output])

        most_loss = 1.02 * self._training_loss + 1
        for_each(of_output, range(len(slopes)), 5 * self.tables.cells.size)
        for _ in range(_MOST_HALVINGS + 1):
            fit = replace(self, slopes=slopes, departures=departures)._with_target_adapted()
            if fit._training_loss <= most_loss:
                break
            slopes, departures = (slopes + self.slopes) / 2, (departures + self.departures) / 2
        return fit

    def _with_target_adapted(self) -> Fit:
        fit = replace(
            self, target=self.target.adapted(self.rows.held_out(self.predictions), self.rows.weights)
        )
        vars(fit).update(predictions=self.predictions)
        return fit

    def _step_slopes(
        self, gradient: np.ndarray, curvature: np.ndarray, dispersions: np.ndarray, slopes: np.ndarray
    ) -> None:
        """Each slope's prior variance is its own square, so that one which may be luck shrinks most."""
        tables = self.tables
        sums = np.empty((tables.starts[-1], LANES), np.float32)
        for cells, start, end in zip(tables.cells, tables.starts, tables.starts[1:], strict=False):
            joint.sum_by_cell(cells, gradient, sums[start:end])
        hessian = products(tables.features * mean_of_lanes(curvature), tables.features)
        pull = np.add.reduceat(sums * tables.scores[:, None], tables.starts[:-1]) + hessian @ slopes

        free = np.linalg.solve(hessian + np.diag(dispersions / _MOST_SLOPE_VARIANCE), pull.mean(axis=1))
        variances = np.append(np.inf, np.square(free[1:]).clip(1e-12, _MOST_SLOPE_VARIANCE))
        step = np.linalg.solve(hessian + np.diag(dispersions / variances + 1e-6), pull) - slopes
        step = (step / np.maximum(abs(step).max(axis=0) / _LONGEST_SLOPE_STEP, 1)).astype(np.float32)
        slopes += step
        change = np.zeros_like(gradient)
        joint.add_effects(tables.cells, tables.starts, self._along(step), change)
        change *= curvature
        gradient -= change

    def _step_departures(
        self, gradient: np.ndarray, curvature: np.ndarray, dispersions: np.ndarray, departures: np.ndarray
    ) -> None:
        tables, largest = self.tables, self.tables.sizes.max()
        prior = tables.starts, tables.links, tables.anchors, dispersions
        scratch = np.empty((largest, LANES), np.float32), np.empty((2, largest, LANES)), np.empty(largest)
        old, curvatures = departures.copy(), np.empty_like(departures)
        joint.backfit(
            tables.cells, *prior, gradient, curvature, old, departures, curvatures, *scratch, joint.work()
        )

    def _along(self, slopes: np.ndarray) -> np.ndarray:
        """The effects that slopes give to the cells."""
        return slopes.repeat(self.tables.sizes, axis=-2) * self.tables.scores[:, None]

    @lazy
    def _training_loss(self) -> float:
        return (
            -float(np.einsum("i,i", self.derivatives.log_likelihood.ravel(), self.rows.training.ravel()))
            / LANES
        )


def products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left @ right.T of float32, with the same digits whatever threads the linear algebra has."""
    found = np.empty((len(left), len(right)))
    joint.multiply_rows(left, right, found)
    return found


def mean_of_lanes(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij->i", values) / np.float32(LANES)


def _padded(values: np.ndarray, length: int) -> np.ndarray:
    padded = np.zeros((len(values), length, LANES), np.float32)
    padded[:, : values.shape[1]] = values
    return padded
