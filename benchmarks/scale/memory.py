"""Peak memory with the default limit, on long distinct text and on very wide files.

Needs 2 GB in the temporary folder.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import infosift
from benchmarks.scale.streaming import MOST_BYTES, peak_bytes

_TEXT_AT_ONCE = 100_000_000
_ANALYSES = {
    "rank": lambda path: infosift.rank(path, "y").columns,
    "select": lambda path: infosift.select(path, "y").selected,
    "compare": lambda path: infosift.compare(path, path).columns,
    "pairwise": infosift.pairwise,
}


def long_text(size: int, cell: int = 1_000) -> Iterator[pa.Table]:
    """`size` bytes of random letters in cells of `cell` bytes, beside a number and a class."""
    rng, rows = np.random.default_rng(0), min(size, _TEXT_AT_ONCE) // cell
    for _ in range(size // (rows * cell)):
        letters = rng.integers(ord("a"), ord("z") + 1, rows * cell, np.uint8)
        x = rng.normal(size=rows).round(4)
        text = pa.array(letters.view(f"S{cell}"), pa.string())
        yield pa.table({"text": text, "x": x, "y": (x + rng.normal(size=rows) > 0).astype(int)})


def wide(rows: int, columns: int) -> Iterator[pa.Table]:
    numbers = np.random.default_rng(0).normal(size=(columns - 1, rows)).round(4)
    table = {f"x{index}": column for index, column in enumerate(numbers)}
    yield pa.table({**table, "y": (numbers[0] > 0).astype(int)})


def write(path: Path, tables: Iterator[pa.Table]) -> None:
    if path.suffix == ".jsonl":
        with path.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for table in tables for row in table.to_pylist())
        return
    first = next(tables)
    writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with writer(path, first.schema) as file:
        for table in chain([first], tables):
            file.write_table(table)


def measured(analysis: str, path: Path) -> str:
    start, outcome = time.perf_counter(), ""
    try:
        _ANALYSES[analysis](path)
    except infosift.InputError:
        outcome = "  refused"
    seconds, peak = time.perf_counter() - start, peak_bytes()
    return f"{seconds:>7.1f} s{peak / 1e6:>7.0f} MB{outcome}{'  MISSED' * (peak >= MOST_BYTES)}"


def report(work: str, make: Callable[[], Iterator[pa.Table]], analyses: Iterable[str]) -> None:
    for suffix in ("csv", "parquet", "jsonl"):
        with TemporaryDirectory() as folder:
            write(path := Path(folder, f"table.{suffix}"), make())
            for analysis in analyses:
                with ProcessPoolExecutor(1, get_context("spawn")) as child:
                    usage = child.submit(measured, analysis, path).result()
                print(f"{work:<30}{suffix:<9}{analysis:<9}{usage}", flush=True)


def main() -> None:
    usual = ("rank", "select", "compare")
    report("200 MB of distinct 1 kB cells", partial(long_text, 200_000_000), usual)
    report("2 GB of distinct 1 kB cells", partial(long_text, 2_000_000_000), usual)
    report("50 rows x 100,000 columns", partial(wide, 50, 100_000), (*usual, "pairwise"))
    report("two cells of 40 MB", partial(long_text, 80_000_000, 40_000_000), ["rank"])
