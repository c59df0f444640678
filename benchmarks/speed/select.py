"""`select` and `pairwise` beside praznik, and the default `select` beside LightGBM too."""

from collections.abc import Callable, Iterator

import numpy as np

import infosift
from benchmarks import praznik
from benchmarks.tables import floats, integers
from benchmarks.timing import Race, peer, seconds

TALL, BROAD, WIDE = (1_000_000, 50), (100_000, 500), (200, 20_000)
Maker = Callable[[int, int], tuple[np.ndarray, np.ndarray]]


def selecting(
    criterion: str, make: Maker, shape: tuple[int, int], target: float, *, totals: bool = False
) -> Race:
    """praznik gives only the picks. A named criterion's totals are worked out when first read."""

    def ours() -> float:
        x, y = make(*shape)
        part = "total" if totals else "names"
        return seconds(lambda: getattr(infosift.select(x, y, k=20, criterion=criterion), part))

    return Race(
        f"select {criterion}, k=20, {shape[0]:,} x {shape[1]:,} {make.__name__}{', with totals' * totals}",
        ours,
        f"praznik {criterion.upper()}",
        lambda: praznik.seconds(f"{criterion.upper()}(X, y, 20)", *make(*shape)),
        target,
    )


def by_default(shape: tuple[int, int]) -> Iterator[Race]:
    def ours() -> float:
        return seconds(lambda: infosift.select(*floats(*shape)).to_dict(), patience=3)

    def trees() -> float:
        model = peer("lightgbm").LGBMClassifier(verbose=-1)
        return seconds(lambda: model.fit(*floats(*shape)))

    work = f"select by default, {shape[0]:,} x {shape[1]:,} floats"
    yield Race(work, ours, "LightGBM, 100 trees", trees, 30)
    yield Race(work, ours, "praznik JMI, k=10", lambda: praznik.seconds("JMI(X, y, 10)", *floats(*shape)), 2)


def races() -> Iterator[Race]:
    for shape in (TALL, BROAD):
        yield from by_default(shape)
        yield selecting("jmi", floats, shape, 1, totals=True)
        for criterion, target in (("jmi", 5), ("mrmr", 5), ("cmim", 2)):
            yield selecting(criterion, integers, shape, target)
        yield selecting("jmi", floats, shape, 4)
    yield selecting("jmi", integers, WIDE, 2)
    yield Race(
        "pairwise, 100,000 x 500 integers",
        lambda: seconds(lambda: infosift.pairwise(integers(*BROAD)[0])),
        "praznik miMatrix",
        lambda: praznik.seconds("miMatrix(X)", *integers(*BROAD)),
        5,
    )
