"""`profile` beside the part of it that pandas gives: each column's value counts, with no dependencies."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import infosift
from benchmarks.timing import Race, seconds


def table(rows: int, columns: int) -> pd.DataFrame:
    """Floats, whole numbers and text in turn."""
    rng = np.random.default_rng(0)
    makers = (
        lambda: rng.normal(size=rows),
        lambda: rng.poisson(20, rows),
        lambda: rng.choice([f"label {number}" for number in range(50)], rows),
    )
    return pd.DataFrame({f"x{at}": makers[at % 3]() for at in range(columns)})


def ours(rows: int, columns: int) -> float:
    frame = table(rows, columns)
    return seconds(lambda: infosift.profile(frame).to_dict())


def value_counts(rows: int, columns: int) -> float:
    frame = table(rows, columns)
    return seconds(lambda: [column.value_counts(dropna=False) for _, column in frame.items()])


def races() -> Iterator[Race]:
    for shape in ((1_000_000, 21), (5_000, 999)):
        work = "profile, {:,} x {:,} mixed".format(*shape)
        yield Race(work, partial(ours, *shape), "pandas' value_counts", partial(value_counts, *shape), 0)
