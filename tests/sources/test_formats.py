"""Every format gives the table that was written to it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zipfile
from datetime import datetime, time, timedelta
from functools import partial

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import infosift
from infosift import InputError
from infosift.sources import limits


def rows_of(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def as_csv(columns, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows_of(columns))
    return text.getvalue().encode()


def through(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def as_zip(members):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return through(write)


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return through(book.save)


def as_arrow(columns, writer):
    def write(buffer):
        with writer(buffer, pa.table(columns).schema) as file:
            file.write_table(pa.table(columns), max_chunksize=7)

    return through(write)


def as_parquet(columns, **options):
    return through(lambda buffer: pq.write_table(pa.table(columns), buffer, **options))


def as_arff(columns):
    def cell(value):
        return "?" if value is None else "'" + str(value).replace("'", "\\'").replace("\n", "\\n") + "'"

    kinds = {"label": "string", "code": "{007,07,7,120}", "flag": "{True, False}", "moment": "date"}
    header = [
        "% comment",
        "@RELATION r",
        *(f"@attribute '{name}' {kinds.get(name, 'real')}" for name in columns),
    ]
    return "\n".join([*header, "@data", *(",".join(map(cell, row)) for row in rows_of(columns)[1:]), "%"])


def as_records(columns):
    return [
        {name: value for name, value in row.items() if value is not None or name == "real"}
        for row in pa.table(columns).to_pylist()
    ]


WRITERS = {
    "csv": as_csv,
    "tsv": lambda columns: as_csv(columns, delimiter="\t", lineterminator="\n"),
    "quoted": lambda columns: as_csv(columns, delimiter=";", quoting=csv.QUOTE_ALL),
    "utf16": lambda columns: as_csv(columns, delimiter="|").decode().encode("utf-16"),
    "gzip": lambda columns: gzip.compress(as_csv(columns)),
    "zstd": lambda columns: pa.compress(as_csv(columns), "zstd", asbytes=True),
    "bz2": lambda columns: bz2.compress(as_csv(columns)),
    "xz": lambda columns: lzma.compress(as_csv(columns)),
    "zip": lambda columns: as_zip({"t.csv": as_csv(columns), "__MACOSX/._t.csv": "x"}),
    "parquet": as_parquet,
    "row groups": lambda columns: as_parquet(columns, row_group_size=3, write_statistics=False),
    "zipped parquet": lambda columns: as_zip({"t.parquet": as_parquet(columns)}),
    "feather": lambda columns: as_arrow(columns, pa.ipc.new_file),
    "arrow stream": lambda columns: as_arrow(columns, pa.ipc.new_stream),
    "xlsx": lambda columns: as_workbook(data=rows_of(columns)),
    "jsonl": lambda columns: "\n".join(json.dumps(row, default=str) for row in as_records(columns)),
    "json": lambda columns: json.dumps(as_records(columns), default=str, indent=1),
    "arff": as_arff,
}


@pytest.mark.parametrize(("seed", "size"), [(1, 2**20), (2, 900), (3, 1500)])
@pytest.mark.parametrize("kind", WRITERS)
def test_a_random_table_is_the_same_as_in_memory(load, read, random_table, shrink, kind, seed, size):
    shrink(size)
    columns = random_table(seed)
    columns["real"] = [value and float(f"{value:.15g}") for value in columns["real"]]  # all that xlsx keeps
    found, expected = read(WRITERS[kind](columns)), load(columns)
    assert (found.columns, found.kinds, found.notices) == (expected.columns, expected.kinds, "")


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx", "jsonl", "arff"])
def test_rank_is_the_same_as_in_memory(write, random_table, shrink, kind):
    shrink(4000)
    columns = random_table(4, rows=200)
    found, expected = (
        infosift.rank(data, "key").to_dict() for data in (write(WRITERS[kind](columns)), columns)
    )
    assert found["columns"] == expected["columns"]


@pytest.mark.parametrize("kind", sorted(WRITERS.keys() - {"tsv", "utf16", "quoted"}))
def test_a_file_that_is_cut_short_is_refused(read, random_table, kind):
    content = WRITERS[kind](random_table(5))
    with pytest.raises(InputError, match=r"cut short|damaged"):
        read(content[: len(content) * 2 // 3])


def test_a_zip_of_several_files_is_refused(read):
    with pytest.raises(InputError, match=r'holds "a.csv" and "b.csv"'):
        read(as_zip({"a.csv": "1", "b.csv": "2"}))


def test_sheets(read):
    book = as_workbook(cover=[["Read me"]], data=[["a", "b"], *[[1, 2]] * 5], more=[["c"], [3]])
    assert list(read(book).columns) == ["a", "b"]
    assert "sheet=" in read(book).notices
    assert read(book, sheet="MORE").columns == read(book, sheet=3).columns == {"c": [3]}
    with pytest.raises(InputError, match='Did you mean "data"'):
        read(book, sheet="date")


def test_a_sheet_with_a_title_and_typed_in_numbers(read):
    rows = [["a", "b", "c", "d"], [1.234, "1.234", "0,5", time(18)], [], [2.345, "2.345", "1,5", time(6)]]
    book = as_workbook(data=[[], [None, "Report"], [], *([None, *row] for row in rows)])
    expected = {
        "a": [1.234, 2.345],
        "b": [1234, 2345],
        "c": [0.5, 1.5],
        "d": [timedelta(hours=18), timedelta(hours=6)],
    }
    assert read(book).columns == read(book, skip_rows=3).columns == expected


@pytest.mark.parametrize("limit", ["LARGEST_DOCUMENT", "MOST_SHEET_CELLS"])
def test_a_workbook_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="the limit"):
        read(as_workbook(data=[["a", "b"], [1, 2]]))


def test_an_empty_sheet_is_refused(read):
    with pytest.raises(InputError, match="empty"):
        read(as_workbook(data=[]))


def test_json_records_are_flattened_and_keep_long_ids(read):
    table = read(
        '{"id": 12345678901234567890, "a": {"b": 1}}\n\n{"id": 12345678901234567891, "tags": ["x"]}\n'
    )
    ids = ["12345678901234567890", "12345678901234567891"]
    assert table.columns == {"id": ids, "a.b": [1, None], "tags": [None, '["x"]']}


def test_sparse_arff(read):
    table = read("@relation r\n@attribute n numeric\n@attribute c {1,2}\n@data\n{0 5}\n{1 2}\n{0 ?}\n")
    assert table.columns == {"n": [5, 0, None], "c": ["1", "2", "1"]}


def test_parquet_types_hold_across_partitions(read, shrink):
    shrink(30)
    columns = {
        "small": pa.array([1] * 9 + [None], pa.int8()),
        "hash": pa.array([1] * 9 + [2**64 - 1], pa.uint64()),
        "text": ["1"] * 9 + ["<1"],
        "day": [datetime(2020, 1, 1)] * 9 + [None],
    }
    table = read(as_parquet(columns, row_group_size=2), numeric=["text"])
    assert table.partitions > 1
    assert [values[-2:] for values in table.columns.values()] == [
        [1, None],
        ["1", str(2**64 - 1)],
        [1, "<1"],
        [datetime(2020, 1, 1), None],
    ]


def test_parquet_leaves_out_pandas_row_names_and_need_not_read_lists(read):
    content = pd.DataFrame({"a": [1, 2], "list": [[1], [2]]}, index=["r", "s"]).to_parquet()
    assert read(content, columns=["a"]).reading.endswith("2 columns (1 numeric, 1 not read)")
    with pytest.raises(InputError, match=r'"list" holds .* ignore='):
        read(content)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("layout", ["columns", "records", "split", "table", "lists"])
def test_a_table_in_one_json_document(read, layout, indent):
    columns = {"a": [1, 2, 3], "b": ["x", None, "y"]}
    frame = pd.DataFrame(columns)
    if layout == "lists":
        text = json.dumps(columns, indent=indent)
    else:
        text = frame.to_json(orient=layout, indent=indent)
    assert read(text, columns=["a", "b"]).columns == columns


def test_durations_past_a_day_keep_their_order_in_a_sheet(read):
    table = read(as_workbook(data=[["took"], *([timedelta(hours=hours)] for hours in (5, 23, 30, 60))]))
    assert table.kinds["took"] == "date"
    assert table.columns["took"] == sorted(table.columns["took"])


def test_comments_and_fences_around_a_json_document(read):
    assert read('```json\n// exported\n[\n{"a": 1},\n{"a": 2}\n]\n```\n').columns == {"a": [1, 2]}


def test_bz2_of_any_level(read):
    assert read(bz2.compress(b"a\n1\n", 1)).columns == {"a": [1]}


def with_formula_values(book, value):
    """openpyxl saves no value for a formula."""
    archive = zipfile.ZipFile(io.BytesIO(book))
    saved = partial(re.sub, rb"</f><v ?(/>|></v>)", b"</f><v>%b</v>" % value)
    return as_zip({name: saved(archive.read(name)) for name in archive.namelist()})


def test_formulas_without_a_value_are_not_missing_values(read):
    rows = [[], [None, "a", "twice", "b"], *([None, row, f"=B{row}*2", 1] for row in range(3, 9))]
    book = as_workbook(cover=[["Read me"]], data=rows)
    for content in (book, with_formula_values(book, b"0")):
        with pytest.raises(InputError, match=r'"twice" holds formulas .* cell C3 .* ignore='):
            read(content)
    assert read(book, columns=["a", "b"]).columns["b"] == [1] * 6
    assert read(with_formula_values(book, b"7")).columns["twice"] == [7] * 6


def test_formulas_in_a_row_of_totals_do_not_matter(read):
    book = as_workbook(data=[["shop", "sold"], ["a", 1], ["b", 2], ["Total", "=SUM(B2:B3)"]])
    assert read(book).columns["sold"] == [1, 2]


def test_totals_atop_a_long_sheet(read):
    book = as_workbook(data=[["a", "b"], ["Total", 800], *[[1, 2]] * 400])
    assert read(book).columns["a"] == [1] * 400


def test_an_empty_column_of_a_sheet_is_read_quietly(read, caplog):
    assert read(as_workbook(data=[["a", "b", "c"], ["0,5", None, 1.5]])).columns["c"] == [1.5]
    assert not caplog.records
