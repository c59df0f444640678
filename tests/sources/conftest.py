import datetime
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

from infosift.engines import running
from infosift.sources import Request, limits, open_source
from infosift.table.batch import Labels, Worded, is_missing
from infosift.table.rows import column_of, joined


@dataclass
class Loaded:
    columns: dict
    kinds: dict
    notices: str
    reading: str | None
    partitions: int


def cells(column):
    if isinstance(column, Labels):
        levels = [*column.levels.to_pylist(), None]
        return [levels[index] for index in column.indexes]
    if isinstance(column, Worded):
        return [
            word or number for number, word in zip(cells(column.numbers), cells(column.words), strict=True)
        ]
    values = column.ravel()
    if values.dtype.kind in "Mm":
        values = values.astype(f"{values.dtype.kind}8[us]")
    return [None if gap else value for value, gap in zip(values.tolist(), is_missing(values), strict=True)]


def shape(block):
    """What all batches of a table must agree on."""
    if isinstance(block, Worded):
        return Worded, block.numbers.dtype
    return (block.dtype, block.shape[1]) if hasattr(block, "dtype") else Labels


@pytest.fixture(scope="session")
def load():
    """Any data as plain Python values, with None for missing."""

    def loaded(data, *, columns=None, categorical=(), numeric=(), missing_values=(), **options):
        source = open_source(data, **options)
        chosen = [
            sorted(map(source.names.index, names))
            for names in (columns or source.names, categorical, numeric)
        ]
        with running() as engine:
            table = source.load(
                Request(chosen[0], *map(frozenset, chosen[1:]), tuple(missing_values)), engine
            )
            batches = table.batches.collect(lambda batch: batch, "Testing")
        assert [batch.rows for batch in batches] == list(table.sizes)
        assert len({tuple(map(shape, batch.blocks)) for batch in batches}) == 1
        values = {
            name: cells(joined([column_of(batch, position) for batch in batches]))
            for position, name in enumerate(table.names)
        }
        kinds = dict(zip(table.names, map(str, table.kinds), strict=True))
        return Loaded(values, kinds, "\n".join(table.notices), table.reading, len(batches))

    return loaded


@pytest.fixture
def write(tmp_path):
    def written(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def read(load, write):
    return lambda content, **options: load(write(content), **options)


@pytest.fixture
def shrink(monkeypatch):
    """Sets the bytes in a partition."""

    def shrunk(size):
        monkeypatch.setattr(limits, "TEXT_PARTITION", size)
        monkeypatch.setattr(limits, "TYPED_PARTITION", size)

    return shrunk


@pytest.fixture(scope="session")
def random_table():
    """Columns of every kind, with gaps and awkward text, from a seed."""

    def table(seed, rows=60):
        random = np.random.default_rng(seed)
        labels = ["Zürich", "a, b", 'say "hi"', "two\nlines", "NA", "x;y|z", "東京", "it's", '5" pipe']
        start = datetime.datetime(2020, 1, 1)
        makers = {
            "real": lambda: float(random.normal() * 10.0 ** random.integers(-12, 12)),
            "price": lambda: round(float(random.normal(50, 80)), 3),
            "count": lambda: int(random.integers(-5, 300)),
            "label": lambda: str(random.choice(labels)),
            "code": lambda: str(random.choice(["007", "07", "7", "120"])),
            "flag": lambda: bool(random.random() < 0.5),
            "moment": lambda: start + datetime.timedelta(seconds=int(random.integers(10**8))),
        }
        gaps = partial(random.choice, [0, 0.02, 0.5])
        columns = {"key": [int(value) for value in random.integers(0, 4, rows)]}
        for name in random.permutation(list(makers)).tolist():
            share = gaps()
            columns[name] = [None if random.random() < share else makers[name]() for _ in range(rows)]
        return columns

    return table
