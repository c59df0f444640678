"""`select` beside praznik, and the default `select` beside LightGBM too."""

from collections.abc import Iterator

import infosift
from benchmarks import praznik
from benchmarks.tables import Maker, floats, genotypes, integers, skewed_genotypes
from benchmarks.timing import Race, peer, seconds

TALL, BROAD, WIDE = (1_000_000, 50), (100_000, 500), (200, 20_000)


def selecting(
    criterion: str, make: Maker, shape: tuple[int, int], target: float, *, totals: bool = False
) -> Race:
    """praznik gives only the picks. A named criterion's totals are worked out when first read."""

    def ours() -> float:
        x, y = make(*shape)
        part = "total" if totals else "names"
        return seconds(lambda: getattr(infosift.select(x, y, k=20, criterion=criterion), part))

    table = f"{shape[0]:,} x {shape[1]:,} {make.__name__.replace('_', ' ')}"
    return Race(
        f"select {criterion}, k=20, {table}{', with totals' * totals}",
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
    for make, target in ((integers, 10), (genotypes, 20), (skewed_genotypes, 20)):
        yield selecting("jmi", make, (100_000, 300), target)
        yield selecting("jmi", make, (100_000, 300), 1, totals=True)
    for criterion, target in (("jmi", 2), ("cmim", 1), ("mim", 1)):
        yield selecting(criterion, integers, WIDE, target)
