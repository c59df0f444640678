"""A measure between all pairs of rows, by identities that take each row's logarithms only once.

H(p, q) is a matrix product, KL(p || q) = H(p, q) - H(p), and JS(p, q) = H(m) - [H(p) + H(q)] / 2.
They cancel where two rows are nearly equal, so each value comes with whether it has kept its digits.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from infosift.kernels.logarithm import SMALLEST
from infosift.kernels.measures import BLOCK, JS, KL, SHORTFALL, SLACK
from infosift.kernels.mixtures import mixture_entropies
from infosift.kernels.threads import in_slices
from infosift.measures.logs import Logs, Tile, checked_logs, shortfall_by_rounding
from infosift.measures.weights import check_rows

_MOST_CANCELLED = 500
"""How many times smaller than its terms a value may be. It then has 12 digits, as a direct sum has."""


class _Strip(NamedTuple):
    """Some outcomes of some rows."""

    shares: np.ndarray
    logs: np.ndarray
    """0 for an outcome that is ruled out, and NaN for a share too small to have its digits."""
    ruled_out: np.ndarray

    def entropies(self) -> np.ndarray:
        return -np.einsum("ij,ij->i", self.shares, self.logs)

    def size_of_terms(self) -> np.ndarray:
        """Which the rounding of each row's sums is in proportion to."""
        return np.einsum("ij,ij->i", self.shares, 1 + np.abs(self.logs))


class _Weights(NamedTuple):
    given: np.ndarray
    total: np.ndarray

    @property
    def log_total(self) -> np.ndarray:
        return np.log(self.total)

    def within(self, tile: Tile) -> "_Weights":
        return _Weights(*map(tile.of, self))


class Band(NamedTuple):
    """Some rows of a checked matrix, which knows what turns each into a distribution."""

    matrix: Logs | _Weights
    rows: np.ndarray

    @property
    def log_total(self) -> np.ndarray:
        return self.matrix.within(Tile(self.rows, slice(1))).log_total

    def strip(self, outcomes: slice) -> _Strip:
        part = self.matrix.within(Tile(self.rows, outcomes))
        if isinstance(part, Logs):
            logs = part.values()
            shares, ruled_out = np.exp(logs), logs == -np.inf
        else:
            shares, ruled_out = np.divide(part.given, part.total, dtype=float, order="C"), part.given == 0
            logs = np.log(np.where(shares < SMALLEST, np.nan, shares))
        logs[ruled_out] = 0
        return _Strip(shares, logs, ruled_out)


def checked_rows(
    name: str, rows: np.ndarray, normalize: bool | None, log: bool, *, may_fall_short: bool = False
) -> Logs | _Weights:
    if log:
        return checked_logs(name, rows, normalize, may_fall_short=may_fall_short)
    totals = check_rows(name, rows, normalize, may_fall_short=may_fall_short)
    return _Weights(rows, totals[:, None] if normalize is None or normalize else np.ones((1, 1)))


def even_slices(length: int, longest: int) -> list[slice]:
    """The fewest slices that cover `range(length)`, of nearly one length."""
    count = -(-length // longest)
    return [slice(*ends) for ends in pairwise(length * index // max(count, 1) for index in range(count + 1))]


def all_pairs(measure: int, p: Band, q: Band, normalize: bool | None) -> tuple[np.ndarray, np.ndarray]:
    """In nats, with a row for each p and a column for each q. Also which of the values can be trusted."""
    with np.errstate(all="ignore"):
        parts = (
            _of_strips(measure, p.strip(outcomes), q.strip(outcomes))
            for outcomes in even_slices(p.matrix.given.shape[1], BLOCK // 2)
        )
        values, size_of_terms = next(parts)
        for more_values, more_size in parts:
            values += more_values
            size_of_terms += more_size
        least = size_of_terms[:, None] / _MOST_CANCELLED
        exact = values > least
    if normalize is None:
        _allow_for_unlisted_mass(measure, p, q, values, exact)
    if measure == JS and (normalize is None or normalize):
        np.minimum(values, math.log(2), out=values)
    return values, exact


def _of_strips(measure: int, p: _Strip, q: _Strip) -> tuple[np.ndarray, np.ndarray]:
    if measure == JS:
        values = _mixture_entropies(p.shares, q.shares)
        values -= p.entropies()[:, None] / 2
        values -= q.entropies() / 2
        return values, p.size_of_terms()
    values = p.shares @ -q.logs.T
    if measure == KL:
        values -= p.entropies()[:, None]
    if q.ruled_out.any():
        surprises = (~p.ruled_out).astype(np.float32) @ q.ruled_out.T.astype(np.float32)
        values[surprises > 0] = np.inf
    return values, p.size_of_terms()


def _mixture_entropies(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    entropies = np.empty((len(p), len(q)))

    def fill(start: int, stop: int) -> None:
        mixture_entropies(p[start:stop], q, entropies[start:stop], np.empty((2, p.shape[1])))

    in_slices(fill, len(p), len(p) * q.size)
    return entropies


def _allow_for_unlisted_mass(measure: int, p: Band, q: Band, values: np.ndarray, exact: np.ndarray) -> None:
    """A q that falls short of p is not stretched. Where that is a close call, the direct sum decides."""
    first, second = p.matrix, q.matrix
    limit = shortfall_by_rounding(first.given, second.given) if isinstance(first, Logs) else SHORTFALL
    low, high = limit * (1 - 2 * SLACK), limit * (1 + 2 * SLACK)
    if p.log_total.max() - q.log_total.min() <= low:
        return
    stretch = p.log_total - q.log_total.T
    if measure == JS:
        exact &= stretch <= low
    else:
        exact &= (stretch <= low) | (stretch > high)
        values += stretch * (stretch > high)
