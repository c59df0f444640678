"""`rank` beside praznik and scikit-learn."""

from collections.abc import Iterator

import infosift
from benchmarks import praznik
from benchmarks.tables import floats
from benchmarks.timing import Race, peer, seconds


def ours(rows: int, columns: int) -> float:
    x, y = floats(rows, columns)
    return seconds(lambda: infosift.rank(x, y))


def scikit_learn(rows: int, columns: int) -> float:
    score = peer("sklearn.feature_selection").mutual_info_classif
    return seconds(lambda: score(*floats(rows, columns), n_jobs=2))


def races() -> Iterator[Race]:
    for shape, target in (((1_000_000, 50), 5), ((100_000, 500), 3), ((200, 20_000), 1), ((5_000, 40), 1)):
        yield Race(
            "rank, {:,} x {:,} floats".format(*shape),
            lambda shape=shape: ours(*shape),
            "praznik miScores",
            lambda shape=shape: praznik.seconds("miScores(X, y)", *floats(*shape)),
            target,
        )
    shape = (100_000, 20)
    yield Race(
        "rank, 100,000 x 20 floats", lambda: ours(*shape), "scikit-learn", lambda: scikit_learn(*shape), 100
    )
