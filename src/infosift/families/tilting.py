"""A model made more flexible: its density in each of a few cells is multiplied by a free factor."""

from typing import NamedTuple

import numpy as np

from infosift.families.newton import newtons_move

_ITERATIONS = 60
_SETTLED = 0.01  # in chi-square
_LONGEST_MOVE = 5
_LEAST_INFORMATION = 1e-6
_PIECE = 200  # rows: for a larger product BLAS starts threads, which on a busy machine is many times slower


class Overlaps(NamedTuple):
    """Ranges x cells: the log probability of each cell, given a value in the range."""

    logs: np.ndarray
    weights: np.ndarray
    """The rows of an outcome, or minus the rows of a window."""

    def at(self, tilt: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-likelihood that these log factors gain, and the probabilities of the cells under them."""
        logs = self.logs + tilt
        top = logs.max(axis=1, keepdims=True)
        shares = np.exp(logs - top)
        totals = shares.sum(axis=1, keepdims=True)
        return float(self.weights @ (np.log(totals) + top)[:, 0]), shares / totals

    def information(self, shares: np.ndarray) -> np.ndarray:
        weighted = shares.T * self.weights
        pieces = (slice(start, start + _PIECE) for start in range(0, len(shares), _PIECE))
        return sum(weighted[:, rows] @ shares[rows] for rows in pieces) - np.diag(weighted.sum(axis=1))

    def in_windows(self, shares: np.ndarray) -> np.ndarray:
        """The rows that each cell should hold."""
        return -self.weights.clip(max=0) @ shares


class Tilt(NamedTuple):
    gain: float
    """In log-likelihood."""
    freedom: int
    observed: np.ndarray
    """The rows in each cell, with those of a range shared out as the tilted model has them."""
    expected: np.ndarray


def tilted(overlaps: Overlaps) -> Tilt:
    """With a free factor in every cell."""
    cells = overlaps.logs.shape[1]
    expected = overlaps.in_windows(overlaps.at(np.zeros(cells))[1])
    gain, shares = likeliest_tilt(overlaps, np.eye(cells), _by_scaling(overlaps))
    observed = overlaps.in_windows(shares)
    return Tilt(gain, max(int(np.count_nonzero(observed + expected > 0.01)) - 1, 0), observed, expected)


def _by_scaling(overlaps: Overlaps) -> np.ndarray:
    """One step of EM, in logs: it brings even a model that all but rules out some rows near enough."""
    logs = overlaps.logs + np.log(np.abs(overlaps.weights))[:, None]
    seen, expected = (
        np.logaddexp.reduce(logs[side]) for side in (overlaps.weights > 0, overlaps.weights < 0)
    )
    return np.where(expected > -np.inf, np.maximum(seen - expected, -_LONGEST_MOVE), 0)


def likeliest_tilt(overlaps: Overlaps, basis: np.ndarray, point: np.ndarray) -> tuple[float, np.ndarray]:
    """By Newton's method, over the log factors that the columns of `basis` span."""
    gain, shares = overlaps.at(basis @ point)
    for _ in range(_ITERATIONS * bool(len(point))):
        slope = overlaps.weights @ shares @ basis
        move = newtons_move(-slope, basis.T @ overlaps.information(shares) @ basis, _LEAST_INFORMATION)[0]
        if not slope @ move > max(_SETTLED, gain / 1000):
            break
        move *= min(1, _LONGEST_MOVE / np.abs(basis @ move).max())
        for _ in range(20):
            further, moved = overlaps.at(basis @ (point + move))
            if further > gain:
                break
            move /= 2
        else:
            break
        point, gain, shares = point + move, further, moved
    return max(gain, 0.0), shares
