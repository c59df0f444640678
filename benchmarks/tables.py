"""Seeded tables for the races: a few columns carry the signal, and the rest are noise."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

Maker = Callable[[int, int], tuple[np.ndarray, np.ndarray]]


@lru_cache(maxsize=1)
def floats(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns))
    return x, (x[:, :5].sum(axis=1) + rng.normal(size=rows) > 0).astype(np.int64)


@lru_cache(maxsize=1)
def integers(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Ten levels each."""
    rng = np.random.default_rng(2)
    x = rng.integers(10, size=(rows, columns))
    return x, (x[:, :5].sum(axis=1) + rng.normal(scale=3, size=rows) > 22.5).astype(np.int64)


@lru_cache(maxsize=1)
def genotypes(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Three levels each, equally common."""
    rng = np.random.default_rng(5)
    x = rng.integers(3, size=(rows, columns))
    return x, (x[:, :5].sum(axis=1) + rng.normal(size=rows) > 5).astype(np.int64)


@lru_cache(maxsize=1)
def skewed_genotypes(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """With minor alleles of 2% to 50%, and -1 for one call in a hundred, since praznik takes no gaps."""
    rng = np.random.default_rng(6)
    x = rng.binomial(2, rng.uniform(0.02, 0.5, columns), (rows, columns))
    liability = x[:, :5].sum(axis=1) + rng.normal(size=rows)
    x[rng.random(x.shape) < 0.01] = -1
    return x, (liability > np.median(liability)).astype(np.int64)
