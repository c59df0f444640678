"""`explain`, with every segment listed, beside optbinning and beside our own `rank`."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import infosift
from benchmarks.tables import floats, integers
from benchmarks.timing import Race, peer, seconds

_BESIDE_RANK = 1 / 1.5

Table = Callable[[], tuple[Any, Any]]


def ours(table: Table, **options: Any) -> float:
    data, target = table()
    return seconds(lambda: infosift.explain(data, target, **options).to_dict())


def ranking(table: Table) -> float:
    data, target = table()
    return seconds(lambda: infosift.rank(data, target).to_dict())


def optbinning(table: Table) -> float:
    process = peer("optbinning").BinningProcess

    def binned(x: np.ndarray, y: np.ndarray) -> list[Any]:
        names = [f"x{column}" for column in range(x.shape[1])]
        fitted = process(names).fit(x, y)
        return [fitted.get_binned_variable(name).binning_table.build() for name in names]

    return seconds(partial(binned, *table()))


def all_telling(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    x, _ = floats(rows, columns)
    return x, x.sum(axis=1) > 0


def numeric_target(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = floats(rows, columns)
    return x, x[:, :5].sum(axis=1) + y


def in_parquet(folder: str, rows: int, columns: int) -> tuple[Path, str]:
    path = Path(folder, "table.parquet")
    if not path.exists():
        x, y = floats(rows, columns)
        pq.write_table(pa.table([*x.T, y], [*(f"x{column}" for column in range(columns)), "y"]), path)
    return path, "y"


def races() -> Iterator[Race]:
    every = [f"x{column}" for column in range(20)]
    for work, make in (("floats", floats), ("floats that all tell", all_telling)):
        table = partial(make, 100_000, 20)
        yield Race(
            f"explain, 100,000 x 20 {work}",
            partial(ours, table, columns=every),
            "optbinning",
            partial(optbinning, table),
            100,
        )
    with tempfile.TemporaryDirectory() as folder:
        for work, make, shape in (
            ("floats", floats, (1_000_000, 50)),
            ("floats, numeric target", numeric_target, (1_000_000, 50)),
            ("floats that all tell", all_telling, (1_000_000, 50)),
            ("floats", floats, (100_000, 500)),
            ("integers", integers, (1_000_000, 50)),
            ("floats in Parquet", partial(in_parquet, folder), (4_000_000, 20)),
        ):
            table = partial(make, *shape)
            name = "explain, {:,} x {:,} {}".format(*shape, work)
            yield Race(name, partial(ours, table), "our rank", partial(ranking, table), _BESIDE_RANK)
