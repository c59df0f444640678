"""Every format gives the table that was written to it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

import infosift
from infosift import InputError
from infosift.sources import limits, open_source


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


def test_parquet_leaves_out_pandas_row_names_and_reads_lists_as_labels(read):
    content = pd.DataFrame({"a": [1, 2], "list": [[1], [2]]}, index=["r", "s"]).to_parquet()
    assert read(content, columns=["a"]).reading.endswith("2 columns (1 numeric, 1 not read)")
    assert read(content).columns == {"a": [1, 2], "list": ["[1]", "[2]"]}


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


def test_empty_rows_of_a_sheet_get_a_notice(read):
    table = read(as_workbook(data=[["a", "b"], [1, 2], [], [3, 4]]))
    assert (table.columns["a"], table.notices.startswith("1 empty row among")) == ([1, 3], True)


def test_totals_atop_a_long_sheet(read):
    book = as_workbook(data=[["a", "b"], ["Total", 800], *[[1, 2]] * 400])
    assert read(book).columns["a"] == [1] * 400


def test_an_empty_column_of_a_sheet_is_read_quietly(read, caplog):
    assert read(as_workbook(data=[["a", "b", "c"], ["0,5", None, 1.5]])).columns["c"] == [1.5]
    assert not caplog.records


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_times_durations_and_early_dates_are_as_the_sheet_shows_them(read, caplog, epoch):
    hours = [5, 25, 125.5, -2]
    columns = {
        "clock": [time(0), time(6), time(18, 30, 1, 500_000), time(23)],
        "took": [timedelta(hours=each) for each in hours],
        "born": [datetime(1904, 1, 2), datetime(1904, 3, 1, 12), datetime(1925, 1, 1), datetime(2020, 1, 1)],
        "gaps": [1, None, None, 2],
    }
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in [[], *rows_of(columns)]:
        book.active.append([None, *row])
    clocks = [timedelta(seconds=seconds) for seconds in (0, 21_600, 66_601.5, 82_800)]
    assert read(through(book.save)).columns == {**columns, "clock": clocks}
    assert not caplog.records


def as_ods(rows):
    table = f'<table:table table:name="s">{"".join(rows)}</table:table>'
    return as_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
        }
    )


def ods_row(kind, value, *, indent=0):
    gap = f'<table:table-cell table:number-columns-repeated="{indent}"/>' if indent else ""
    cell = f'<table:table-cell office:value-type="{kind}" office:{kind}-value="{value}"/>'
    return f"<table:table-row>{gap}{cell}</table:table-row>"


def test_times_in_an_opendocument_sheet(read):
    times = {"PT18H30M00S": 66_600, "PT125H00M01.5S": 450_001.5, "-PT05H00M00S": -18_000, "P1DT2H": 93_600}
    book = as_ods([ods_row("string", "took"), *(ods_row("time", each) for each in times)])
    assert read(book).columns == {"took": [timedelta(seconds=each) for each in times.values()]}


def test_empty_cells_of_an_opendocument_sheet_count_only_up_to_a_value(read):
    cells = '<table:table-cell table:number-columns-repeated="1024"/>'
    empty = f'<table:table-row table:number-rows-repeated="1000000">{cells}</table:table-row>'
    rows = [ods_row("string", "day"), ods_row("date", "2020-01-02"), empty]
    assert read(as_ods(rows)).columns == {"day": [datetime(2020, 1, 2)]}
    with pytest.raises(InputError, match="row 1,000,003 and column 501, and the limit"):
        read(as_ods([*rows, ods_row("string", "stray", indent=500)]))


def test_numbers_of_any_size_in_a_sheet_are_numbers_and_typed_in_ids_are_not(read):
    columns = {"n": [1e20, -3e25, 1e-12, 5], "id": [str(10**20 + last) for last in range(4)]}
    assert read(as_workbook(data=rows_of(columns))).columns == columns


def with_dimension(book, element):
    archive = zipfile.ZipFile(io.BytesIO(book))
    return as_zip(
        {name: re.sub(rb"<dimension [^>]*>", element, archive.read(name)) for name in archive.namelist()}
    )


@pytest.mark.parametrize("element", [b'<dimension ref="A1:XFD1048576"/>', b""])
def test_a_sheet_is_as_large_as_its_cells_whatever_it_states(read, element):
    assert read(with_dimension(as_workbook(data=[["a"], [1], [2]]), element)).columns == {"a": [1, 2]}
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD20000"] = "stray"
    with pytest.raises(InputError, match=r"row 20,000 and column 16,384, and the limit"):
        read(with_dimension(through(book.save), element))


@pytest.mark.parametrize("size", [2**20, 300])
@pytest.mark.parametrize(
    "encodings",
    [
        {"s": "DELTA_BYTE_ARRAY", "n": "DELTA_BINARY_PACKED", "x": "BYTE_STREAM_SPLIT"},
        {"s": "DELTA_LENGTH_BYTE_ARRAY", "n": "BYTE_STREAM_SPLIT", "x": "PLAIN"},
    ],
)
def test_parquet_in_every_encoding(read, shrink, encodings, size):
    shrink(size)
    columns = {"s": ["ab", "abc", None] * 30, "n": list(range(90)), "x": [0.5, None, 2.5] * 30}
    content = as_parquet(columns, use_dictionary=False, column_encoding=encodings, data_page_version="2.0")
    assert read(content).columns == read(gzip.compress(content)).columns == columns


def test_a_type_that_arrow_lacks_is_not_called_damage(read):
    with pytest.raises(InputError, match=r"64 bits.*plainer types"):
        read(through(pl.DataFrame({"n": pl.Series([1], dtype=pl.Int128)}).write_ipc))


def test_int96_timestamps_of_any_year(read):
    columns = {"until": [datetime(9999, 12, 31), datetime(1, 1, 1), None, datetime(2020, 1, 1, 0, 0, 0, 5)]}
    content = as_parquet(columns, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(content).columns == read(gzip.compress(content)).columns == columns


@pytest.mark.parametrize("as_integer", [False, True])
def test_parquet_decimals_keep_their_values(read, shrink, as_integer):
    shrink(40)
    ids = [1234567890123456780 + last for last in range(4)]
    columns = {
        "id": pa.array(ids, pa.decimal128(38, 0)),
        "long": pa.array([1, None, 10**30, 10**30 + 1], pa.decimal128(38, 0)),
        "count": pa.array([1, None, 3, 4], pa.decimal128(18, 0)),
        "price": pa.array([Decimal("1.10"), None, Decimal("-0.07"), Decimal(3)], pa.decimal128(9, 2)),
    }
    content = as_parquet(columns, store_decimal_as_integer=as_integer, row_group_size=2)
    assert read(content).columns == {
        "id": ids,
        "long": ["1", None, str(10**30), str(10**30 + 1)],
        "count": [1, None, 3, 4],
        "price": [1.1, None, -0.07, 3],
    }


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_the_unnamed_index_of_dask_is_left_out(read, kind):
    assert read(WRITERS[kind]({"a": [5, 6], "__null_dask_index__": [0, 1]})).columns == {"a": [5, 6]}


@pytest.mark.parametrize("kind", ["parquet", "feather", "arrow stream", "jsonl", "json", "arff"])
def test_too_many_columns_are_refused_on_opening(write, monkeypatch, kind):
    monkeypatch.setattr(limits, "MOST_COLUMNS", 2)
    with pytest.raises(InputError, match="3 columns, and the limit is 2"):
        open_source(write(WRITERS[kind]({name: [1, 2] for name in "abc"})))


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_archive_is_refused_as_one(load, write, tmp_path, mode):
    with tarfile.open(tmp_path / "packed", mode) as archive:
        archive.add(write("a,b\n1,2\n"), "table.csv")
    with pytest.raises(InputError, match="tar archive"):
        load(tmp_path / "packed")


def test_an_extension_type_that_arrow_cannot_restore_is_refused(load, tmp_path):
    pd.DataFrame({"bin": pd.cut([1, 2, 3, 4], 2)}).to_feather(tmp_path / "cut.feather")
    # With pandas 2, Arrow itself takes the file for malformed.
    with pytest.raises(InputError, match=r"plainer types|malformed"):
        load(tmp_path / "cut.feather")


def test_a_repeated_header_is_left_out_of_a_sheet(load, tmp_path):
    book = openpyxl.Workbook()
    for row in [["colour", "size"], ["red", "S"], ["blue", "M"]] * 2:
        book.active.append(row)
    book.save(tmp_path / "joined.xlsx")
    table = load(tmp_path / "joined.xlsx")
    assert table.columns == {"colour": ["red", "blue"] * 2, "size": ["S", "M"] * 2}
    assert "repeated the header" in table.notices
