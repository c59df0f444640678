"""JSON keeps its types, in every layout, whichever parser reads it and however it is cut."""

import json
import pickle
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from infosift import InputError
from infosift.sources import limits, open_source
from infosift.sources.files import records


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


@pytest.fixture(params=["whole", "cut", "cut and parsed again"])
def any_cut(request, shrink, monkeypatch):
    if request.param != "whole":
        shrink(20)
    if request.param == "cut and parsed again":
        monkeypatch.setattr(limits, "HELD_RECORDS", 0)


@pytest.mark.usefixtures("any_cut")
@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ([1, None, 2**62 + 1], "numeric", None),
        ([1, 2, 1.125, 1e20, 5e-324], "numeric", None),
        ([1.5, float("nan"), float("inf")], "numeric", [1.5, None, float("inf")]),
        ([1, 2, 2**64 + 1, 2**64 + 2], "categorical", ["1", "2", str(2**64 + 1), str(2**64 + 2)]),
        ([True, None, False], "boolean", ["True", None, "False"]),
        ([1.5, 2.5, "n/a", "3.5"], "numeric", [1.5, 2.5, None, 3.5]),
        ([1, "a", True, "b"], "categorical", ["1", "a", "true", "b"]),
        (["12", None, "1.10", "1E2"], "categorical", None),
        (
            ["2020-01-02", None, "2020-01-02T01:00:00+01:00"],
            "date",
            [datetime(2020, 1, 2), None, datetime(2020, 1, 2)],
        ),
        (["2020-01-02", "31/01/2020"], "date", [datetime(2020, 1, 2), datetime(2020, 1, 31)]),
        (["2020-01-02", "soon", "late", "never", "2020-01-02"], "categorical", None),
        ([[1], [1, 2.5], ["2020-01-02"], []], "categorical", ["[1]", "[1, 2.5]", '["2020-01-02"]', "[]"]),
        ([[{"a": 1}], [{"b": 2}]], "categorical", ['[{"a": 1}]', '[{"b": 2}]']),
        ([None, None], "numeric", None),
    ],
)
def test_a_column_keeps_its_values(read, cells, kind, values):
    rows = [{"a": cell, "b": "x"} for cell in cells]
    for text in (lines(rows), json.dumps(rows)):
        table = read(text)
        assert (table.kinds["a"], table.columns["a"]) == (kind, values or cells)


@pytest.mark.usefixtures("any_cut")
def test_keys_may_be_inner_late_or_absent(read):
    rows = [{"a": None}, {}, {"a": {"b": 1, "c": {"d": "x"}}}, {"a": {"b": 2}, "late": 0.5}]
    expected = {"a.b": [None, None, 1, 2], "a.c.d": [None, None, "x", None], "late": [None, None, None, 0.5]}
    assert read(lines(rows)).columns == expected


@pytest.mark.parametrize("seed", range(4))
def test_both_parsers_give_one_table(read, random_table, monkeypatch, seed):
    rows = pd.DataFrame(random_table(seed)).to_json(
        orient="records", lines=True, date_format="iso", date_unit="s"
    )
    with monkeypatch.context() as patched:
        patched.delattr(records, "table_of")  # so that only Arrow can have read it
        by_arrow = read(rows)
    monkeypatch.setattr(records, "_by_arrow", lambda *_: None)
    assert read(rows) == by_arrow


def test_numbers_in_strings_are_labels_until_asked_for(read):
    text = lines([{"zip": "10001", "n": 1.125}, {"zip": "20002", "n": 2}])
    assert "numeric=" in read(text).notices
    assert read(text, numeric=["zip"], decimal=",").columns == {"zip": [10001, 20002], "n": [1.125, 2]}
    assert read(text, categorical=["n"], missing_values=[2]).columns["n"] == ["1.125", None]


def test_stored_and_text_columns_stay_in_order_in_a_wide_table(read):
    kinds = np.random.default_rng(0).random(400) < 0.7
    columns = {f"c{at}": [at, "n/a" if mixed else None, 0.5] for at, mixed in enumerate(kinds)}
    table = read(lines(dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)))
    assert list(table.columns.items()) == [(name, [cells[0], None, 0.5]) for name, cells in columns.items()]


def test_files_that_disagree_on_a_type_are_one_table(load, write, tmp_path):
    write(lines([{"n": 1, "m": 1}] * 2), "k=a/1.jsonl")
    write(lines([{"n": 0.5, "m": "NA"}] * 2), "k=b/2.jsonl")
    assert load(tmp_path).columns == {"n": [1, 1, 0.5, 0.5], "m": [1, 1, None, None], "k": list("aabb")}


def test_a_partition_travels_without_what_was_parsed(write):
    (file,) = open_source(write(lines({"n": number} for number in range(5000))))._files
    packed = pickle.dumps(file.partitions[0])
    assert len(packed) < 1000
    assert pickle.loads(packed).read_stored(["n"])["n"].to_pylist() == list(range(5000))


@pytest.mark.parametrize("dump", [lines, json.dumps, lambda rows: json.dumps(rows, indent=1)])
def test_rows_that_are_arrays(read, dump):
    rows = [["name", "n"], ["a, b", 1], ["c", None]]
    assert read(dump(rows)).columns == {"name": ["a, b", "c"], "n": [1, None]}
    assert "header=False" in read(dump(rows)).notices
    assert read(dump(rows), header=False).columns["x0"] == ["name", "a, b", "c"]
    assert read(dump(rows[1:])).columns == {"x0": ["a, b", "c"], "x1": [1, None]}


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5], "c": [3, 4]}),
        pd.DataFrame({"a": [1, 2], "b": ["x", "y"], "c": [3, 4]}, index=["r", "s"]),
        pd.DataFrame({"2019": [1, 2, 3], "2020": [4, 5, 6]}, index=["r", "s", "t"]),
    ],
)
def test_every_layout_of_pandas(read, frame, orient):
    assert read(frame.to_json(orient=orient)).columns == frame.to_dict("list")


@pytest.mark.parametrize("orient", ["index", "records", "split", "table"])
def test_every_layout_of_a_pandas_series(read, orient):
    assert list(read(pd.Series([4, 5, 7], name="n").to_json(orient=orient)).columns.values()) == [[4, 5, 7]]


def test_keys_that_may_name_rows_or_columns_get_a_notice(read):
    assert "which of its keys" in read('{"a": {"r": 1, "s": 2}, "b": {"r": 3, "s": 4}}').notices


@pytest.mark.parametrize(
    "text",
    [
        '{"data":[{"a":1},\n{"a":2}]}',
        '{"count": 2,\n"errors": [], "data": [{"a":1}, {"a":2}]}\n',
        '{\n "a": 1\n}\n{\n "a": 2\n}\n',
        '{"a": 1}\r\n\r\n// note\r\n{"a": 2}',
        '{"a": [1, 2]}',
    ],
)
def test_line_breaks_do_not_decide_what_a_document_holds(read, text):
    assert read(text).columns == {"a": [1, 2]}


def test_text_that_only_starts_with_a_bracket_is_not_json(read):
    assert read("[id],[n]\n1,2\n3,4\n").columns == {"[id]": [1, 3], "[n]": [2, 4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n{"a": 2,}\n', "Line 2 .* not valid JSON"),
        ('{"a": 1}\n\nnull\n', "Line 3 .* a record"),
        ("[1, 2]\n[3]\n", "Line 2 .* array of 2"),
        ("[[1, 2], [3]]", "1 values in row 2"),
        ('{"a": [1, 2], "b": [3]}', "different lengths"),
        ('{"x": [{"a": 1}], "y": [{"b": 1}, {"b": 2}]}', 'several tables, "x" and "y"'),
    ],
)
def test_what_is_not_a_table_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(("plain", "keyed"), [(0, 20_000), (10_000, 8000)])
def test_records_that_each_bring_their_own_keys_are_refused_on_opening(write, plain, keyed):
    text = '{"a":1}\n' * plain + lines({f"user{number}": 1} for number in range(keyed))
    with pytest.raises(InputError, match=r"leave out .* the limit"):
        open_source(write(text))


@pytest.mark.parametrize("longest", [10, 100_000])
def test_long_partitions_end_at_line_ends(read, shrink, longest):
    shrink(150_000)
    texts = ["x" * (longest if row % 5000 == 4999 else 3) for row in range(20_000)]
    table = read(lines({"t": text} for text in texts))
    assert table.partitions > 1
    assert table.columns == {"t": texts}


@pytest.mark.parametrize("beside", [{}, {"success": True}, {"meta": {"page": 1}}])
def test_records_may_lie_inside_further_objects(read, beside):
    document = {"result": {"total": 2, "records": [{"a": 1}, {"a": 2}]}, **beside}
    assert read(json.dumps(document)).columns == {"a": [1, 2]}


def test_one_cell_with_records_does_not_stand_for_its_table(read):
    document = {"n": {"0": 5, "1": 6}, "parts": {"0": [{"a": 1}], "1": None}}
    assert read(json.dumps(document)).columns["n"] == [5, 6]


@pytest.mark.parametrize("record", [{"a.b": 1, "a": {"b": 2}}, {"a": {"b": 2}, "a.b": 1}])
@pytest.mark.parametrize("spell", [lines, json.dumps])
def test_a_dotted_key_and_an_inner_key_of_one_name_are_refused(read, spell, record):
    with pytest.raises(InputError, match=r'Two columns .* "a\.b"'):
        read(spell([record] * 3))
