"""Many small files share their layout and a partition, and still read as each does alone."""

import gzip

import numpy as np
import pandas as pd
import pytest

import infosift
from infosift.engines import running
from infosift.errors import InputError
from infosift.sources import Request, open_source
from infosift.sources.files import bundles, delimited

FILES = 12


def lines_of(seed, separator=",", row_names=False):
    rng = np.random.default_rng(seed)
    rows = [["name", "a", "b", "y"]]
    rows += [[rng.choice(["ann", "bo"]), at + 1, round(rng.normal(), 2), at % 2] for at in range(14)]
    if row_names:
        rows = [[at - 1 if at else "", *row] for at, row in enumerate(rows)]
    return [separator.join(map(str, row)) for row in rows]


def outcome(folder):
    try:
        return infosift.rank(folder, "y").to_dict()
    except InputError as error:
        return str(error)


def partitions_of(folder):
    source = open_source(folder)
    with running() as engine:
        return len(source.load(Request(range(len(source.names))), engine).sizes)


ODD_ROWS = [
    "",
    ",,,",
    '"",,,',
    "Total,105,,7",
    "Total,9999,,99",
    "Source: a survey,,,",
    "Source: a survey",
    "text,kg,m,class",
    "-,-,-,-",
    "name,a,b,y",
    "bo,1,2",
    "bo,1,2,1,",
    "bo,1,2,1,5",
    '"b\no",1,2,1',
    '"bo,1,2,1',
    '"5\\" bo, x",1,2,1',
    "'b,o',1,2,1",
    ' "b,o",1,2,1',
    "b;o|x,1,2,1",
    "# bo,1,2,1",
    "bo,refused,2,1",
    "b\udce9,1,2,1",
]


@pytest.mark.parametrize(("separator", "row_names"), [(",", False), ("\t", False), (";", True)])
@pytest.mark.parametrize("odd", ODD_ROWS)
def test_an_odd_row_in_one_file_has_the_outcome_of_reading_each_alone(
    tmp_path, monkeypatch, odd, separator, row_names
):
    for index in range(FILES):
        (tmp_path / f"{index}.csv").write_text("\n".join(lines_of(index, separator, row_names)))
    for place in (0, 1, 7, 15):
        lines = lines_of(5, separator, row_names)
        lines.insert(place, (("1," if row_names and odd else "") + odd).replace(",", separator))
        (tmp_path / "5.csv").write_bytes("\n".join(lines).encode(errors="surrogateescape"))
        together = outcome(tmp_path)
        with monkeypatch.context() as alone:
            alone.setattr(delimited, "open_sibling", lambda *_: None)
            alone.setattr(bundles, "_FEW", FILES)
            assert together == outcome(tmp_path)


@pytest.mark.parametrize("first", ["ann,true,u", "ann,flag,u", "who,flag,class", "who,true,class", "-,-,-"])
def test_a_first_row_of_labels_is_noticed_as_in_a_file_alone(tmp_path, monkeypatch, first):
    rows = ["ann,true,u", "bo,false,v"] * 10
    for index in range(3):
        (tmp_path / f"{index}.csv").write_text("\n".join(["name,flag,y", *[first][: index == 1], *rows]))
    together = outcome(tmp_path)
    monkeypatch.setattr(delimited, "open_sibling", lambda *_: None)
    assert together == outcome(tmp_path)


def test_the_layout_of_plain_files_is_found_once(tmp_path, monkeypatch):
    for index in range(FILES):
        (tmp_path / f"{index}.csv.gz").write_bytes(gzip.compress("\n".join(lines_of(index)).encode()))
    found, find = [], delimited.find_layout
    monkeypatch.setattr(
        delimited, "find_layout", lambda *given, **more: found.append(1) or find(*given, **more)
    )
    assert partitions_of(tmp_path) == 1
    assert len(found) == 1


def test_an_error_names_its_own_file_and_line(tmp_path):
    for index in range(FILES):
        lines = lines_of(index)
        lines[6] += ",extra" * (index == 9)
        (tmp_path / f"{index}.csv").write_text("\n".join(lines))
    assert outcome(tmp_path).startswith("Line 7 of 9.csv has 5 fields")


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
}


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("suffix", WRITERS)
def test_small_files_are_one_partition_with_the_scores_of_the_whole(tmp_path, suffix, keyed):
    rng = np.random.default_rng(0)
    whole = pd.DataFrame({"a": rng.integers(9, size=360) / 2, "b": rng.choice(["u", "v"], 360)})
    whole["y"] = (whole.a + rng.normal(size=360) > 2).astype(int)
    whole.loc[:29, "a"] = np.nan
    for index in range(FILES):
        folder = tmp_path / (f"part={index}" if keyed else str(index))
        folder.mkdir()
        WRITERS[suffix](whole[30 * index : 30 * index + 30], folder / f"rows.{suffix}")
    if keyed:
        whole["part"] = np.arange(360) // 30
    assert partitions_of(tmp_path) == 1
    assert outcome(tmp_path)["columns"] == outcome(whole)["columns"]
