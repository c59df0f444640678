"""Files are read in partitions, on demand, and how they are cut changes nothing."""

import csv
import gzip
import io
import os
import pickle
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infosift import InputError
from infosift.engines import running
from infosift.sources import Request, open_source
from infosift.sources.files import storage
from infosift.sources.files.cursor import Cursor
from infosift.sources.files.dialect import Dialect
from infosift.sources.partitioned import load_partitions


@settings(max_examples=400)
@given(st.text('"",\na ', max_size=14))
def test_an_open_quote_is_seen_as_the_csv_module_sees_it(text):
    rows = list(csv.reader(io.StringIO(text + "\nEND"), skipinitialspace=True))
    assert Dialect(",").inside_quotes(f"{text}\n".encode(), len(text) + 1) == (rows[-1] != ["END"])


def test_no_size_of_partition_cuts_a_quoted_field(read, shrink):
    text = "a,b\r\n" + '1,"x\r\n2,y\r\n"\r\n3,5" pipe\r\n4,"""\r\n"""\r\n,\r\n5,NA\r\nno,x\r\n' * 3
    whole = read(text)
    assert whole.columns["b"][:3] == ["x\n2,y", '5" pipe', '"\n"']
    for size in range(3, 40, 5):
        shrink(size)
        cut = read(text)
        assert cut.partitions > 1
        assert (cut.columns, cut.notices, cut.reading) == (whole.columns, whole.notices, whole.reading)


class Shipping:
    """An engine whose partitions and steps go through pickle, as they do on a cluster."""

    def __init__(self, engine):
        self.engine, self.sizes = engine, []

    def expect_columns(self, count):
        pass

    def spread(self, partitions):
        packed = [pickle.dumps(partition) for partition in partitions]
        self.sizes += map(len, packed)
        return self.engine.spread(packed).map(pickle.loads)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_partitions_are_small_picklable_descriptions(tmp_path, shrink, name):
    shrink(20_000)
    frame = pd.DataFrame({"n": range(20_000)})
    frame.to_parquet(tmp_path / name) if "parquet" in name else frame.to_csv(tmp_path / name, index=False)
    with running(memory_limit=1) as engine:
        shipping = Shipping(engine)
        table = open_source(tmp_path / name).load(Request([0]), shipping)
        for _ in range(2):
            assert sum(table.batches.collect(lambda batch: batch.blocks[0].sum(), "")) == frame.n.sum()
    assert len(table.sizes) > 4
    assert max(shipping.sizes) < (21_000 if name.endswith("gz") else 1_000)


def test_slices_of_a_row_group_do_not_pile_up_its_labels(tmp_path, shrink):
    shrink(20_000)
    pq.write_table(pa.table({"id": [f"user {number}" for number in range(20_000)]}), tmp_path / "t.parquet")
    with running() as engine:
        table = open_source(tmp_path / "t.parquet").load(Request([0]), engine)
        assert table.batches.collect(lambda batch: len(batch.blocks[0].levels), "") == table.sizes
    assert len(table.sizes) > 4


@pytest.mark.parametrize(
    ("values", "most_rows"),
    [([True, False] * 10_000, 5_000), ([f"{number}" for number in range(20_000)], 2_000)],
    ids=["flags", "distinct text"],
)
def test_partitions_leave_room_for_the_work_on_small_cells(tmp_path, shrink, values, most_rows):
    shrink(200_000)
    pq.write_table(pa.table({"x": values}), tmp_path / "t.parquet")
    with running() as engine:
        assert max(open_source(tmp_path / "t.parquet").load(Request([0]), engine).sizes) <= most_rows


def test_a_cursor_gives_any_order_and_reads_a_rising_order_once():
    starts = []
    cursor = Cursor(lambda: starts.append(1) or iter(range(50)), 50)
    assert [cursor.take(index) for index in (0, 2, 1, 3, 40, 41)] == [0, 2, 1, 3, 40, 41]
    assert len(starts) == 1
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cursor.take, [*range(50), *range(49, -1, -1)])) == [
            *range(50),
            *range(49, -1, -1),
        ]


@pytest.mark.usefixtures("crowded_disk")
@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.feather"])
@pytest.mark.parametrize(
    ("event", "message"), [(os.remove, "vanished"), (lambda path: os.truncate(path, 9), "changed")]
)
def test_a_file_that_vanishes_or_changes_between_passes(tmp_path, name, event, message):
    path = tmp_path / name
    getattr(pd.DataFrame({"a": range(9), "b": 1}), f"to_{path.suffix[1:]}")(path)
    with running(memory_limit=1) as engine:
        table = open_source(path).load(Request([0]), engine)
        event(path)
        with pytest.raises(InputError, match=f"{name} {message}"):
            table.batches.collect(id, "")


def test_unpacking_leaves_no_file_behind(write, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(storage, "_SPOOLED_IN_MEMORY", 10)
    source = open_source(write(gzip.compress(b"a\n" + b"1\n" * 99)))
    assert (list(source.names), list(folder.iterdir())) == (["a"], [])


def test_a_full_disk_is_named(write, monkeypatch):
    def refuse(self, data):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", refuse)
    with pytest.raises(InputError, match=r"No space left.*TMPDIR"):
        open_source(write(gzip.compress(b"a\n1\n")))


def test_standard_input(load, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,b\n1,2\n")))
    assert load("-").columns == {"a": [1], "b": [2]}


def test_a_folder_a_glob_and_a_list_are_one_table(load, write, tmp_path):
    paths = [
        write("a,b\n1,x\n", "part.2.csv"),
        write("b;a\n", "part.3.csv"),
        write("b,a\n7,2.5\n", "part.10.csv"),
    ]
    write("", "_SUCCESS")
    write("About", "README.txt")
    for data in (tmp_path, str(tmp_path / "part*.csv"), paths, list(map(str, paths))):
        assert load(data).columns == {"a": [1, 2.5], "b": ["x", "7"]}
        assert open_source(data).paths == tuple(map(str, paths))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_folder_names_are_columns(load, tmp_path, suffix):
    for year, city in ((2023, "New%20York"), (2024, "Rome")):
        (folder := tmp_path / f"year={year}" / f"city={city}").mkdir(parents=True)
        getattr(pd.DataFrame({"n": [1, 2]}), f"to_{suffix}")(folder / f"t.{suffix}", index=False)
    years = [2023, 2023, 2024, 2024]
    assert load(tmp_path).columns == {"n": [1, 2] * 2, "year": years, "city": ["New York"] * 2 + ["Rome"] * 2}
    assert load(tmp_path, columns=["year"]).columns == {"year": years}


def test_parquet_files_of_different_types_are_reconciled(load, tmp_path):
    pq.write_table(pa.table({"n": [1, None], "s": [None, None]}), tmp_path / "1.parquet")
    pq.write_table(pa.table({"s": ["a"], "n": [0.5]}), tmp_path / "2.parquet")
    assert load(tmp_path).columns == {"n": [1, None, 0.5], "s": [None, None, "a"]}


def test_dates_in_different_units_keep_their_years(load, tmp_path):
    moments = [datetime(9999, 12, 31), datetime(2020, 1, 1)]
    for moment, unit in zip(moments, ("ms", "ns"), strict=True):
        pq.write_table(pa.table({"t": pa.array([moment], pa.timestamp(unit))}), tmp_path / f"{unit}.parquet")
    assert load(tmp_path).columns == {"t": moments}


def test_partitions_of_frames_take_one_form():
    frames = [pd.DataFrame({"n": values}) for values in ([1, 2], [], [None], [0.5])]
    with running() as engine:
        table = load_partitions(engine.spread(frames), ["n"], Request([0]))
        assert set(table.batches.collect(lambda batch: batch.blocks[0].dtype.name, "")) == {"float64"}
    assert table.sizes == [2, 0, 1, 1]


def test_paths_that_cannot_be_read(write, tmp_path):
    write("a,b\n1,2\n", "one.csv")
    write("a,c\n1,2\n", "two.csv")
    (tmp_path / "empty").mkdir()
    messages = {
        "onee.csv": 'Did you mean "one.csv"',
        "*.tsv": "No file matches",
        "empty": "holds no file",
        "*.csv": 'two.csv lacks "b" and has "c"',
    }
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            open_source(tmp_path / name)
