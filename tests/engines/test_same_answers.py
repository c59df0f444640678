"""Partitioning, threads, the memory limit and the engine change nothing, down to the last bit."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import infosift
from infosift.estimators.methods import AUTO
from infosift.pipeline.coding import code
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.rows import rows_that_count

dd = pytest.importorskip("dask.dataframe")


def joint_counts(data, **options):
    """Of every column with the target. Sorted, since labels are numbered in an order that means nothing."""
    with open_dataset(data, options, roles={"target": "y"}) as dataset:
        target = dataset.roles["target"]
        coded = code(rows_that_count(dataset.table, target=target), AUTO, target).codes
        (tables,) = coded.tables(dataset.features, coded.key(target))
    return np.sort(tables.counts[tables.counts > 0]).tolist()


def compare(data, **options):
    reference = {"amount": np.arange(500) / 100, "shade": ["red", "blue"] * 250, "late": ["new"] * 500}
    return infosift.compare(reference, data, columns=list(reference), **options)


ANALYSES = {
    "counts": joint_counts,
    "rank": partial(infosift.rank, target="y"),
    "rank with a gappy numeric target": partial(infosift.rank, target="gappy"),
    "rank with counts": partial(infosift.rank, target="y", counts="visits"),
    "rank given others": partial(infosift.rank, target="y", given=["gappy", "amount", "shade"]),
    "explain": partial(infosift.explain, target="y"),
    "explain one class of many": partial(infosift.explain, target="shade", positive="red"),
    "select": partial(infosift.select, target="y"),
    "select for a gappy number": partial(infosift.select, target="gappy", keep="shade", counts="visits"),
    "select by cmi": partial(infosift.select, target="y", k=3, criterion="cmi"),
    "pairwise": infosift.pairwise,
    "compare": compare,
    "fit": partial(infosift.fit, column="amount", families=["gamma", "normal"]),
}


def answer(result):
    """Without the parts that say which file was read."""
    if isinstance(result, list):
        return result
    return {key: value for key, value in result.to_dict().items() if key not in ("readings", "inputs")}


def stored(table, shares, form, folder):
    bounds = [0, *sorted(round(share * len(table)) for share in shares), len(table)]
    pieces = [table[start:stop] for start, stop in pairwise(bounds)]
    if form == "dask":
        return dd.from_map(lambda index: pieces[index], range(len(pieces)), meta=table[:0])
    paths = [Path(folder, f"{index:02}.{form}") for index in range(len(pieces))]
    for piece, path in zip(pieces, paths, strict=True):
        getattr(piece, f"to_{form}")(path, index=False)
    return paths


@pytest.mark.parametrize("name", ANALYSES)
@settings(max_examples=3)
@given(
    # Past 10,000 rows, bins come from a sample.
    rows=st.sampled_from([300, 12_000]),
    seed=st.integers(0, 9),
    shares=st.lists(st.floats(0.01, 1), min_size=1, max_size=10),
    form=st.sampled_from(["parquet", "csv", "dask"]),
    threads=st.integers(1, 5),
    memory_limit=st.sampled_from([None, 1, "30kB"]),
    on_cluster=st.booleans(),
)
@example(12_000, 0, [0.1, 0.1, 0.7, 1], "dask", 2, None, True)
@example(12_000, 1, np.linspace(0.05, 0.95, 17).tolist(), "parquet", 1, 1, True)
@example(12_000, 2, [0.3, 0.31, 0.9], "csv", 3, "30kB", False)
def test_any_partitioning_gives_the_answer_of_memory(
    name, client, make_table, rows, seed, shares, form, threads, memory_limit, on_cluster
):
    analyse, table = ANALYSES[name], make_table(rows, seed)
    options = {"threads": threads, "memory_limit": memory_limit, "engine": client if on_cluster else None}
    with TemporaryDirectory() as folder:
        found = analyse(stored(table, shares, form, folder), **options)
    assert answer(found) == answer(analyse(table, threads=1))


@pytest.mark.parametrize("name", ANALYSES)
def test_a_table_in_memory_gives_one_answer_however_it_runs(name, client, make_table):
    analyse, table = ANALYSES[name], make_table(2000)
    expected = answer(analyse(table))
    assert answer(analyse(table, memory_limit=1, threads=3)) == expected
    assert answer(analyse(table, engine=client)) == expected


def test_tables_too_large_to_be_dense_merge_exactly():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.integers(900, size=3000).astype(str) for name in "ab"})
    table["c"] = rng.normal(size=3000)
    with TemporaryDirectory() as folder:
        paths = stored(table, [0.1, 0.1, 0.2, 0.9], "parquet", folder)
        assert answer(infosift.pairwise(paths)) == answer(infosift.pairwise(table))
