"""`pairwise` beside praznik, and on two levels beside a matrix product."""

from collections.abc import Iterator

import numpy as np

import infosift
from benchmarks import praznik
from benchmarks.tables import Maker, genotypes, integers, skewed_genotypes
from benchmarks.timing import Race, seconds

FLAGS = (100_000, 1_000)


def by_matrix_product(x: np.ndarray) -> np.ndarray:
    """The plug-in mutual information of every two columns of 0 and 1."""
    ones = x.astype(np.float32, copy=False)
    both = (ones.T @ ones).astype(float) / len(x)
    a, b = both.diagonal()[:, None], both.diagonal()
    cells = (
        (both, a * b),
        (a - both, a * (1 - b)),
        (b - both, (1 - a) * b),
        (1 - a - b + both, (1 - a) * (1 - b)),
    )
    return sum(p * np.log(p / q, out=np.zeros_like(p), where=p > 0) for p, q in cells)


def of_flags(dtype: str) -> Race:
    def timed(function) -> float:
        x = np.random.default_rng(7).integers(2, size=FLAGS, dtype=np.uint8).astype(dtype)
        return seconds(lambda: function(x))

    return Race(
        f"pairwise, {FLAGS[0]:,} x {FLAGS[1]:,} binary as {dtype}",
        lambda: timed(infosift.pairwise),
        "float32 product",
        lambda: timed(by_matrix_product),
        3,
    )


def of_levels(make: Maker, shape: tuple[int, int], target: float) -> Race:
    def ours() -> float:
        x, _ = make(*shape)
        return seconds(lambda: infosift.pairwise(x))

    return Race(
        f"pairwise, {shape[0]:,} x {shape[1]:,} {make.__name__.replace('_', ' ')}",
        ours,
        "praznik miMatrix",
        lambda: praznik.seconds("miMatrix(X)", *make(*shape)),
        target,
    )


def races() -> Iterator[Race]:
    yield from map(of_flags, ("bool", "uint8", "int8", "int64", "float32"))
    yield of_levels(integers, (100_000, 500), 5)
    for make, target in ((integers, 8), (genotypes, 20), (skewed_genotypes, 20)):
        yield of_levels(make, (100_000, 300), target)
