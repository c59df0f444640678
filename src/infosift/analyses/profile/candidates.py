"""Which columns may determine which, going by the sample.

Rows that agree in one column should agree in another far more often than any two rows do. The share of
disagreements that vanish estimates Piatetsky-Shapiro and Matheus's (1993) measure, which is 0 by chance
however many values a column has.
"""

from typing import NamedTuple

import numpy as np

from infosift.kernels.differences import count_differences
from infosift.kernels.threads import for_each
from infosift.table.folds import mixed
from infosift.table.schema import MOST_CLASSES

_PROMISING = 0.85
"""A wrong row spoils two pairs, so this lets through what 95% of the rows follow."""
_SURE = 5
"""Nats of evidence, beyond the logarithm of the number of pairs tried: one table in 150 has a false find."""
_NEARLY_AS_FINE = 0.9
"""A column with this share of a key's values is all but that key."""
_MOSTLY_DISTINCT = 0.5
"""A measurement that has more values for each row repeats only by accident."""
_TELLING_COLUMNS = 4
"""Rows that agree in all but their IDs are taken for one row, if there are so many other columns."""


class Candidate(NamedTuple):
    """By their places in the sample."""

    column: int
    determined: int


class Traits(NamedTuple):
    """Each has a value for each column, from all its rows."""

    distinct: np.ndarray
    present: np.ndarray
    """The rows that have a value."""
    identifier: np.ndarray
    measured: np.ndarray
    """Numbers with fractions."""

    def picked(self, columns: np.ndarray) -> "Traits":
        return Traits(*(each[columns] for each in self))


class _Agreement(NamedTuple):
    """Each has a value for each column that might be determined."""

    share: np.ndarray
    pairs: np.ndarray
    """Of rows that agree in the determining column, and have a value in this one."""
    surprise: np.ndarray
    """Of one such pair's agreeing by chance, in nats."""


def candidates(sample: np.ndarray, traits: Traits) -> list[Candidate]:
    """The most promising first. The sample holds ranks, as columns x rows."""
    repeating = (
        traits.distinct < np.where(traits.measured, _MOSTLY_DISTINCT, _NEARLY_AS_FINE) * traits.present
    )
    shuffled = np.random.default_rng(0).permutation(sample.shape[1])  # Neighbours are alike by other causes.
    codes = _without_stray_duplicates(np.ascontiguousarray(sample.T[shuffled]), traits.identifier)
    share, pairs, surprise = np.zeros((3, len(sample), len(sample)), np.float32)

    def fill(column: int) -> None:
        share[column], pairs[column], surprise[column] = _agreement(codes, column)

    for_each(fill, np.flatnonzero(repeating).tolist(), codes.size)
    np.fill_diagonal(share, 0)
    tries = np.log(max(repeating.sum() * len(sample), 1))
    found = (share >= _PROMISING) & (pairs * surprise * share >= tries + _SURE)
    found &= ~_implied(share * found, surprise, traits, tries)
    columns, determined = np.nonzero(found)
    order = np.argsort(-share[found], kind="stable")
    return list(map(Candidate, columns[order].tolist(), determined[order].tolist()))


def _without_stray_duplicates(codes: np.ndarray, identifier: np.ndarray) -> np.ndarray:
    """A row that was entered twice agrees with itself in everything. Rows that mostly recur stay."""
    telling = codes[:, ~identifier]
    if telling.shape[1] < _TELLING_COLUMNS:
        return codes
    hashes = telling @ mixed(np.arange(1, telling.shape[1] + 1, dtype=np.uint64))
    _, firsts = np.unique(hashes, return_index=True)
    return codes[np.sort(firsts)] if len(firsts) > len(codes) / 3 else codes


def _agreement(codes: np.ndarray, column: int) -> _Agreement:
    """`codes` is rows x columns."""
    own = codes[:, column].copy()
    rows = np.flatnonzero((own > 0) & (np.bincount(own)[own] > 1))
    in_groups = rows[own[rows].argsort(kind="stable")]
    same = np.diff(own[in_groups]) == 0
    pairs, differing = _differences(codes, in_groups[:-1][same], in_groups[1:][same])
    any_pairs, any_differing = _differences(codes, rows[:-1], rows[1:])
    by_chance = any_differing / (any_pairs + 1)
    expected = pairs * by_chance
    share = 1 - np.divide(differing, expected, out=np.ones(len(pairs)), where=expected > 0)
    return _Agreement(share, pairs, -np.log1p(-by_chance))


def _differences(codes: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each column, the pairs of rows that both have a value, and those of them that differ."""
    counts = np.zeros((2, codes.shape[1]), np.uint16)
    count_differences(codes, first, second, counts)
    return counts


def _implied(share: np.ndarray, surprise: np.ndarray, traits: Traits, tries: float) -> np.ndarray:
    """What only restates another find.

    A patient's ID determines her weight and her sex. Her weight then determines her sex too, unless many
    patients share a weight. If no two do, the ID stands for the weight on both sides.
    """
    exact, distinct = share == 1, traits.distinct
    precedence = np.arange(len(share)) + len(share) * traits.measured
    stands_for = exact & exact.T & traits.measured & (precedence[:, None] < precedence)
    finer = stands_for | (exact & (distinct[:, None] > distinct))
    implied = np.zeros_like(exact)
    for column in np.flatnonzero(finer.any(axis=0)):
        keys = np.flatnonzero(finer[:, column])
        units = np.where(share[keys] >= share[column], distinct[keys, None], np.inf).min(axis=0)
        evidence = (units - distinct[column]) * np.maximum(surprise[column], 1e-9)
        by_luck = (units > MOST_CLASSES) & (evidence < tries)
        implied[column] = by_luck | (distinct[column] >= _NEARLY_AS_FINE * units)
    for column in np.flatnonzero(stands_for.any(axis=0)):
        first = np.where(stands_for[:, column], precedence, np.inf).argmin()
        implied[:, column] |= share[:, first] >= share[:, column]
        implied[first, column] = implied[column, first] = False
    return implied
