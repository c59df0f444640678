"""A measure of each row of two matrices of log probabilities or logits, which are never left to underflow."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from infosift.errors import InputError
from infosift.kernels.measures import CROSS_ENTROPY, JS, KL, SHORTFALL, SLACK
from infosift.kernels.threads import in_slices
from infosift.measures.terms import listed_terms, terms_of_logs
from infosift.measures.weights import row_name

_TILE = 16_000
"""Entries. A tile and the few arrays made from it stay in the cache."""
_STEPS = 10
"""For each entry of a tile."""
_LARGEST_LOGIT = 128
"""Logs come from subtracting logits of up to about this size, and share the rounding of those."""


class Tile(NamedTuple):
    down: slice | np.ndarray
    across: slice

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """A single row or column serves all."""
        rows, columns = matrix.shape
        return matrix[self.down if rows > 1 else slice(1), self.across if columns > 1 else slice(1)]


_WHOLE = Tile(slice(None), slice(None))


class Logs(NamedTuple):
    """The log probabilities are (given - top) - rest. Taken off in two steps, neither swamps the other."""

    given: np.ndarray
    top: np.ndarray
    rest: np.ndarray

    @property
    def log_total(self) -> np.ndarray:
        """Of what was taken off."""
        return self.top + self.rest

    def within(self, tile: Tile) -> "Logs":
        return Logs(*map(tile.of, self))

    def below_top(self) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.subtract(self.given, self.top, dtype=float, order="C")

    def values(self) -> np.ndarray:
        return self.below_top() - self.rest


def measure_log_rows(measure: int, p: np.ndarray, q: np.ndarray, normalize: bool | None) -> np.ndarray:
    """One value for each row, in nats. If p or q has a single row, it serves all rows of the other."""
    first, second, unlisted = _scaled(p, q, normalize)
    # The terms that cannot cancel add up to KL only if the totals of p and q are known.
    terms = terms_of_logs if normalize is None or normalize else listed_terms
    values = _row_sums(partial(_terms, terms, measure, first, second), max(len(p), len(q)), p.shape[1])
    if measure == JS:
        values += unlisted * math.log(2) / 2
        return (np.minimum(values, math.log(2)) if terms is terms_of_logs else values).ravel()
    return (values + unlisted if measure == KL else values).ravel()


def terms_of_log_rows(measure: int, p: np.ndarray, q: np.ndarray, normalize: bool | None) -> np.ndarray:
    """Each outcome's term, in nats."""
    first, second, _ = _scaled(p, q, normalize)
    return _terms(listed_terms, measure, first, second, _WHOLE)


def as_log_probabilities(
    name: str, rows: np.ndarray, normalize: bool | None, *, may_fall_short: bool = False
) -> np.ndarray:
    """The checked rows in float64. Each sums to 1, unless `normalize` is False or it may fall short."""
    logs = checked_logs(name, rows, normalize, may_fall_short=may_fall_short)
    if normalize is None and may_fall_short:
        whole = Logs(rows, *np.zeros((2, 1, 1)))
        logs, _ = _unstretched(whole, logs)
    return logs.values()


def _scaled(p: np.ndarray, q: np.ndarray, normalize: bool | None) -> tuple[Logs, Logs, np.ndarray | float]:
    """Both sides, and the mass of each q on outcomes that are not listed."""
    first = checked_logs("p", p, normalize)
    if q is p:
        return first, first, 0.0
    second = checked_logs("q", q, normalize, may_fall_short=True)
    return (first, *_unstretched(first, second)) if normalize is None else (first, second, 0.0)


def _unstretched(p: Logs, q: Logs) -> tuple[Logs, np.ndarray]:
    """A q that falls short of p by more than rounding is divided by the total of p. Also its shortfall."""
    shortfall = -np.expm1(q.log_total - p.log_total)
    short = shortfall > shortfall_by_rounding(p.given, q.given)
    return Logs(q.given, np.where(short, p.top, q.top), np.where(short, p.rest, q.rest)), shortfall * short


def shortfall_by_rounding(p: np.ndarray, q: np.ndarray) -> float:
    """The most that the number types of these logs can explain."""
    rounding = max(np.finfo(side.dtype if side.dtype.kind == "f" else float).eps for side in (p, q))
    return min(max(_LARGEST_LOGIT * float(rounding), SHORTFALL), SLACK)


def checked_logs(
    name: str, rows: np.ndarray, normalize: bool | None, *, may_fall_short: bool = False
) -> Logs:
    top = rows.max(axis=1, keepdims=True).astype(float)
    if not (top < np.inf).all():
        row, position = np.argwhere(~(rows < np.inf))[0]
        raise InputError(
            f"{row_name(name, rows, row)} has {rows[row, position]:g} at position {position}. "
            "Logs must be finite, or -inf for an outcome that cannot happen."
        )
    if normalize is not None and not normalize:
        _refuse_totals(name, rows, top, top > math.log(np.finfo(float).max) / 2)
        return Logs(rows, *np.zeros((2, 1, 1)))
    if top.min() == -np.inf:
        raise InputError(
            f"{row_name(name, rows, top.argmin())} is -inf throughout, so it is no distribution. "
            "Give some outcome a finite log, or leave it out."
        )
    logs = Logs(rows, top, _log_of_rest(rows, top))
    if normalize is None:
        least = -np.inf if may_fall_short else math.log1p(-SLACK)
        _refuse_totals(
            name, rows, logs.log_total, (logs.log_total > math.log1p(SLACK)) | (logs.log_total < least)
        )
    return logs


def _refuse_totals(name: str, rows: np.ndarray, log_totals: np.ndarray, wrong: np.ndarray) -> None:
    if wrong.any():
        row = wrong.argmax()
        log_total = log_totals[row, 0]
        total = f"{math.exp(log_total):g}" if abs(log_total) < 100 else f"about exp({log_total:g})"
        raise InputError(
            f"{row_name(name, rows, row)} holds the logs of numbers that sum to {total}, not 1. "
            "Pass normalize=True for logits, or leave out log=True for plain probabilities."
        )


def _log_of_rest(rows: np.ndarray, top: np.ndarray) -> np.ndarray:
    """log sum exp(rows - top). The ones are summed apart, so that a nearly certain row keeps its digits."""

    def ones_and_others(tile: Tile) -> np.ndarray:
        below = Logs(rows, top, top).within(tile).below_top()
        ones = below == 0
        return np.stack([ones, np.exp(below) - ones])

    ones, others = _row_sums(ones_and_others, *rows.shape)
    return np.log1p(ones - 1 + others)


def _terms(of_logs: Callable[..., np.ndarray], measure: int, p: Logs, q: Logs, tile: Tile) -> np.ndarray:
    p, q = p.within(tile), q.within(tile)
    p_below, q_below = p.below_top(), q.below_top()
    if measure == CROSS_ENTROPY:
        return of_logs(measure, p_below - p.rest, q_below - q.rest)
    with np.errstate(invalid="ignore", over="ignore"):
        ratios, shift = q_below - p_below, q.top - p.top
        # Nearly equal logs subtract exactly, unless taking off the tops has rounded them first.
        if (level := np.abs(shift) < 1).any() and float in (p.given.dtype, q.given.dtype):
            np.copyto(ratios, q.given - p.given - shift, where=level)
    return of_logs(measure, p_below - p.rest, q_below - q.rest, ratios - (q.rest - p.rest))


def _row_sums(terms_of: Callable[[Tile], np.ndarray], rows: int, outcomes: int) -> np.ndarray:
    """As a column, and a tile at a time, so that no input is copied whole."""
    width = min(outcomes, _TILE)
    height = _TILE // width
    tiles = [
        Tile(slice(top, top + height), slice(left, left + width))
        for top, left in product(range(0, rows, height), range(0, outcomes, width))
    ]

    def sums(start: int, stop: int) -> list[np.ndarray]:
        return [terms_of(tile).sum(axis=-1) for tile in tiles[start:stop]]

    found = [each for part in in_slices(sums, len(tiles), _STEPS * rows * outcomes) for each in part]
    strips = -(-outcomes // width)
    by_strip = [np.concatenate(found[strip::strips], axis=-1) for strip in range(strips)]
    return np.sum(by_strip, axis=0)[..., None]
