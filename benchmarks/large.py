"""Seeded files for the suites of scale."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

ROWS_PER_FILE = 1_000_000
TARGET = "y"
_CUSTOMERS = 20_000_000
_ROWS_PER_SECOND = 3


def table(rows: int, seed: int) -> pa.Table:
    """Ten columns of floats, seven of integers, two of text and a class."""
    rng = np.random.default_rng(seed)
    columns = {f"float{index}": rng.normal(size=rows).round(6) for index in range(10)}
    columns |= {f"integer{index}": rng.integers(10 ** (1 + index % 3), size=rows) for index in range(7)}
    for index, levels in enumerate((12, 200)):
        labels = pa.array([f"label {level}" for level in range(levels)])
        columns[f"text{index}"] = labels.take(rng.integers(levels, size=rows))
    signal = sum(columns[f"float{index}"] for index in range(4)) + (columns["integer0"] - 4.5) / 3
    return pa.table({**columns, TARGET: (signal + rng.normal(size=rows) > 0).astype(np.int64)})


def log(rows: int, start: int) -> pa.Table:
    """`table` and what a log has besides: an ID, dates, text that seldom repeats, weights and lifetimes."""
    rng, numbers = np.random.default_rng([start, 1]), start + np.arange(rows)
    lifetime, watched = 1000 * rng.weibull(1.5, rows), rng.uniform(0, 3000, rows)
    more = {
        "id": rng.permutation(numbers),
        "time": np.datetime64("2025-01-01T00:00:00") + numbers // _ROWS_PER_SECOND,
        "customer": pc.binary_join_element_wise(
            "customer", pa.array(rng.integers(_CUSTOMERS, size=rows)).cast(pa.string()), " "
        ),
        "weight": rng.lognormal(0, 0.5, rows).round(3),
        "hours": np.minimum(lifetime, watched),
        "failed": lifetime <= watched,
    }
    plain = table(rows, start)
    return pa.table({**dict(zip(plain.column_names, plain.columns, strict=True)), **more})


def write_parquet(folder: Path, rows: int, make: Callable[[int, int], pa.Table] = table) -> list[str]:
    """Those that are not there yet, with the writer's defaults, which make each file one row group."""
    paths = []
    for start in range(0, rows, ROWS_PER_FILE):
        path, unfinished = folder / f"{start:012}.parquet", folder / "unfinished"
        if not path.exists():
            pyarrow.parquet.write_table(make(min(ROWS_PER_FILE, rows - start), start), unfinished)
            unfinished.rename(path)
        paths.append(str(path))
    return paths


def write_csv(path: Path, size: int) -> str:
    """About `size` bytes. One stretch of rows is repeated, which costs the reader as much as new ones."""
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table(100_000, 0), sink)
    header, rows = sink.getvalue().to_pybytes().split(b"\n", 1)
    with path.open("wb") as file:
        file.write(header + b"\n")
        while file.tell() < size:
            file.write(rows)
    return str(path)
