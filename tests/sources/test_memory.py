import io
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import infosift
from infosift import InputError
from infosift.engines import running
from infosift.sources import Request, open_source

DAY = datetime(2020, 1, 2)


def blocks(data):
    source = open_source(data)
    with running() as engine:
        return (
            source.load(Request(range(len(source.names))), engine).batches.collect(lambda b: b, "")[0].blocks
        )


@pytest.mark.parametrize(
    ("column", "kind", "values"),
    [
        ([1, None, 2**60 + 1], "numeric", [1, None, 2**60 + 1]),
        ([1.5, None, float("nan"), 2], "numeric", [1.5, None, None, 2]),
        ([Decimal("1.1"), 2], "numeric", [1.1, 2]),
        (["1", "", None, float("nan")], "categorical", ["1", "", None, None]),
        ([True, None, False], "boolean", ["True", None, "False"]),
        ([date(2020, 1, 2), None], "date", [DAY, None]),
        ([DAY.replace(tzinfo=UTC)], "date", [DAY]),
        ([2**64, 2**64 + 1], "categorical", [str(2**64), str(2**64 + 1)]),
        ([1, "a", "b"], "categorical", ["1", "a", "b"]),
        ([1.5, 2, 3, "n/a", "<1"], "numeric", [1.5, 2, 3, None, "<1"]),
        (range(3), "numeric", [0, 1, 2]),
        (np.array([2**64 - 1, 2**64 - 2], np.uint64), "categorical", [str(2**64 - 1), str(2**64 - 2)]),
        (np.array([1, 2], ">i4"), "numeric", [1, 2]),
        (np.array([0.5], np.float16), "numeric", [0.5]),
        (np.array([b"a", b"b"]), "categorical", ["a", "b"]),
        (np.ma.masked_equal([1, 2], 1), "numeric", [None, 2]),
        (np.ma.masked_equal(["a", "b"], "a"), "categorical", [None, "b"]),
        (np.array(["2020-01-02", "NaT"], "M8[D]"), "date", [DAY, None]),
        (pd.array([2**60 + 1, None], "Int64"), "numeric", [2**60 + 1, None]),
        (pd.array([True, None], "boolean"), "boolean", ["True", None]),
        (pd.Series(["a", None, pd.NA], dtype=object), "categorical", ["a", None, None]),
        (pd.Series(["a", None], dtype="string[python]"), "categorical", ["a", None]),
        (pd.Series(["a", None], dtype="string[pyarrow]"), "categorical", ["a", None]),
        (pd.Series([1, None], dtype="int8[pyarrow]"), "numeric", [1, None]),
        (pd.Categorical([2.0, None, 1.0]), "categorical", ["2", None, "1"]),
        (pd.cut([1, 3], [0, 2, 4]), "categorical", ["(0, 2]", "(2, 4]"]),
        (pd.Series(pd.to_datetime(["2020-01-02 01:00+01:00"])), "date", [DAY]),
        (pd.period_range("2020-01-02", periods=1), "date", [DAY]),
        (pd.arrays.SparseArray([0, 3]), "numeric", [0, 3]),
        (pl.Series(["b", None], dtype=pl.Categorical), "categorical", ["b", None]),
        (pl.Series(["b"], dtype=pl.Enum(["a", "b"])), "categorical", ["b"]),
        (pl.Series([timedelta(1), None]), "date", [timedelta(1), None]),
        (pa.array([1.0, None, float("nan"), 2.0])[1:], "numeric", [None, None, 2]),
        (pa.array([True] * 9 + [None, False])[8:], "boolean", ["True", None, "False"]),
        (
            pa.chunked_array([pa.array([each]).dictionary_encode() for each in "aba"]),
            "categorical",
            list("aba"),
        ),
        (pa.nulls(2), "numeric", [None, None]),
        (pa.RunEndEncodedArray.from_arrays([2, 3], [7, None]), "numeric", [7, 7, None]),
        (pa.array([UUID(int=1).bytes, None], pa.uuid()), "categorical", [str(UUID(int=1)), None]),
        (pl.Series([2**62 + 1, None], dtype=pl.Int128), "numeric", [2**62 + 1, None]),
        (pl.Series([2**100, 2**100 + 1], dtype=pl.Int128), "categorical", [str(2**100), str(2**100 + 1)]),
        ([Decimal(2**62 + 1), None], "numeric", [2**62 + 1, None]),
        ([Decimal(10**20), Decimal(10**20 + 1)], "categorical", [str(10**20), str(10**20 + 1)]),
    ],
)
def test_a_sequence_is_a_table_of_one_column(load, column, kind, values):
    table = load(column)
    assert (table.kinds, table.columns) == ({"x0": kind}, {"x0": values})


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pa.table,
        pl.DataFrame,
        pl.LazyFrame,
        lambda columns: pd.DataFrame(columns),
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        lambda columns: pa.table(columns).to_pylist(),
    ],
)
def test_every_kind_of_frame_gives_back_its_values(load, random_table, make):
    columns = random_table(0)
    flags = [None if flag is None else str(flag) for flag in columns["flag"]]
    assert load(make(columns)).columns == {**columns, "flag": flags}


def test_rows_and_structured_arrays(load):
    assert load([[1, "a"], [2, "b"]]).columns == {"x0": [1, 2], "x1": ["a", "b"]}
    assert load(np.array([(1, "a")], [("n", "i4"), ("s", "U1")])).columns == {"n": [1], "s": ["a"]}


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_stays_one_block_and_is_not_copied(order):
    matrix = np.ones((6000, 30), order=order)
    frame = pd.DataFrame(matrix, copy=False)
    frame["label"] = "a"
    for data in (matrix, frame):
        assert blocks(data)[0].shape == matrix.shape
    assert np.shares_memory(blocks(matrix)[0], matrix)
    assert np.shares_memory(blocks(frame)[0], matrix)


def test_a_sparse_matrix_is_made_canonical_without_changing_the_users():
    matrix = scipy.sparse.csc_matrix(([1, 2, 4], [1, 0, 1], [0, 3]), shape=(2, 1))
    assert blocks(scipy.sparse.hstack([matrix, matrix], "csc"))[0].data.tolist() == [2, 5, 2, 5]
    assert blocks(matrix)[0].data.tolist() == [2, 5]
    assert matrix.data.tolist() == [1, 2, 4]


def test_names_are_distinct_text(load):
    table = load(pd.DataFrame([range(5)], columns=["a", "a", "a.1", 7, ""]))
    assert list(table.columns) == ["a", "a.2", "a.1", "7", "x4"]
    assert '"a.2"' in table.notices
    assert list(load(pd.Series([1], name="age")).columns) == ["age"]


def test_requests_split_a_matrix(load):
    matrix = np.array([[1.0, -0.0, 3, 4], [-9, 0.0, 5, -9]])
    table = load(matrix, columns=["x0", "x1", "x3"], categorical=["x1"], missing_values=["-9"])
    assert table.columns == {"x0": [1, None], "x1": ["0", "0"], "x3": [4, None]}
    assert matrix[1, 0] == -9


def test_numeric_parses_text_booleans_and_dates(load):
    data = {"text": ["1,200.5", "NA", "10+"], "flag": [True, False, None], "day": [date(1970, 1, 3)] * 3}
    assert load(data, numeric=list(data)).columns == {
        "text": [1200.5, None, "10+"],
        "flag": [1, 0, None],
        "day": [2] * 3,
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros((2, 2, 2)), "shape"),
        ({"a": [1], "b": [1, 2]}, '"b" has 2 values'),
        ({"a": 1}, "must be a sequence"),
        ({"a": [bytearray(1), bytearray(2)]}, '"a" holds values of type bytearray'),
        (pa.table({"a": pa.array([(1, 2, 3)], pa.month_day_nano_interval())}), '"a" holds values of type'),
        (np.array([1j]), "complex"),
        ([[1, 2], [3]], "equally long"),
        ({}, "no columns"),
        (5, "type int"),
        (io.StringIO("a,b\n1,2\n"), "open file"),
    ],
)
def test_what_is_not_a_table_is_refused(load, data, message):
    with pytest.raises(InputError, match=message):
        load(data)


def test_pandas_is_not_imported_behind_the_users_back(tmp_path):
    pd.DataFrame({"a": [1, None], "b": ["x", "é"], "c": DAY}).to_parquet(tmp_path / "t.parquet")
    pd.DataFrame({"a": [1.5, None], "b": ["x", "é"], "c": DAY}).to_excel(tmp_path / "t.xlsx")
    (tmp_path / "t.csv").write_text("a;b;c\n1,5%;é;31/01/2020\nNA;x;1 Feb 2020\n", encoding="utf-8")
    script = """
import glob, sys
from infosift.engines import running
from infosift.sources import Request, open_source
for data in [*glob.glob("t.*"), {"a": ["x", None], "b": [1, None]}]:
    source = open_source(data)
    with running() as engine:
        source.load(Request(range(len(source.names)), missing_values=("x",)), engine).batches.collect(id, "")
assert not {"pandas", "polars"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_neighbours_of_one_type_in_a_short_frame_are_one_block(load, make):
    columns = {"a": [0.5, None], "b": [1.5, 2.5], "c": [1, 2], "d": [3, 2**60 + 1], "e": [0.25, 0.75]}
    assert [block.shape[1] for block in blocks(make(columns))] == [2, 2, 1]
    assert load(make(columns)).columns == columns


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_a_null_among_integers_costs_their_neighbours_no_digit(load, make):
    columns = {"a": [1, None], "b": [2**60 + 1, 3]}
    assert load(make(columns)).columns == columns


def test_pandas_columns_in_another_order_than_their_block(load):
    frame = pd.DataFrame(np.arange(8.0).reshape(2, 4), columns=list("abcd"))
    frame.insert(1, "new", [0.5, 1.5])
    for data in (frame, frame[["d", "a", "c"]], frame.iloc[::-1, ::2]):
        assert load(data).columns == data.to_dict("list")


def test_tall_polars_integers_are_not_copied():
    frame = pl.DataFrame({"a": range(6000), "b": range(6000)})
    assert np.shares_memory(blocks(frame)[1], frame["b"].to_numpy())


@pytest.mark.parametrize(
    ("last", "kind"), [(3, "numeric"), (2.5, "numeric"), (None, "numeric"), (2**70, "categorical")]
)
def test_a_list_that_starts_with_integers_is_typed_by_all_its_cells(last, kind):
    (column,) = infosift.rank({"x": [1, 2, last] * 9}, [0, 0, 1] * 9).columns
    assert (column.kind, column.bins) == (kind, 3)


@pytest.mark.parametrize(
    ("levels", "spelled"),
    [
        (pa.array(["a", None, "b"]), "ab"),
        (pa.array(["a", None, "b"], pa.string_view()), "ab"),
        (pa.array([b"a", None, b"\xff"]), ["a", "\\xff"]),
        (pa.array([1.0, float("nan"), 2.5]), ["1", "2.5"]),
        (pa.array([True, None, False]), ["True", "False"]),
        (pa.array([date(2020, 1, 2), None, date(2020, 1, 3)]), ["2020-01-02", "2020-01-03"]),
    ],
)
def test_a_dictionary_of_any_type_may_hold_a_null_and_differ_by_chunk(load, levels, spelled):
    backwards = pa.array(levels.to_pylist()[::-1], levels.type)
    indices = pa.array([0, 1, None, 2], pa.int8())
    chunks = [pa.DictionaryArray.from_arrays(indices, each) for each in (levels, backwards, backwards)]
    forwards = [spelled[0], None, None, spelled[1]]
    assert load(pa.chunked_array(chunks)).columns == {"x0": forwards + forwards[::-1] * 2}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pa.table,
        pl.DataFrame,
        pd.DataFrame,
        lambda columns: pa.table(columns).to_pandas(),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_a_list_or_record_in_a_cell_is_one_label(load, make):
    columns = {
        "tags": [["é", "b"], [], None],
        "sizes": [[1.0], [2.5], [1.0]],
        "at": [{"x": 1}, None, {"x": 2}],
    }
    assert load(make(columns)).columns == {
        "tags": ['["é", "b"]', "[]", None],
        "sizes": ["[1]", "[2.5]", "[1]"],
        "at": ['{"x": 1}', None, '{"x": 2}'],
    }


@pytest.mark.parametrize("rows", [3, 5001])
@pytest.mark.parametrize("extra", [{}, {"label": "a"}])
@pytest.mark.parametrize("in_one_block", [False, True])
def test_a_wide_pandas_frame_keeps_its_values_however_it_is_held(load, rows, extra, in_one_block):
    random = np.random.default_rng(0)
    columns = {f"i{at}": random.integers(2**62, size=rows) for at in range(25)}
    columns |= {f"f{at}": random.normal(size=rows) for at in range(40)}
    frame = pd.DataFrame(columns, copy=in_one_block).assign(last=0.5, **extra)
    for data in (frame, frame.iloc[:, random.permutation(frame.shape[1])]):
        assert load(data).columns == data.to_dict("list")


def test_tall_pandas_columns_that_lie_apart_are_not_copied():
    columns = {name: np.ones(6000) for name in "abc"}
    found = blocks(pd.DataFrame(columns, copy=False))
    assert all(np.shares_memory(*pair) for pair in zip(found, columns.values(), strict=True))


def test_a_short_wide_pandas_matrix_is_not_copied():
    matrix = np.ones((20, 300))
    assert np.shares_memory(blocks(pd.DataFrame(matrix, copy=False))[0], matrix)
