"""A folder is read whole or refused: nothing is passed over in silence, and no stale file counts."""

import gzip
import json
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from infosift import InputError

PROTOCOL = {"protocol": {"minReaderVersion": 1}}
METADATA = {"metaData": {"partitionColumns": [], "configuration": {"any": "thing"}}}


@pytest.fixture
def part(tmp_path):
    def written(name, number):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"n": [number]}), tmp_path / name)

    return written


@pytest.fixture
def commit(write):
    return lambda version, *actions: write(
        "\n".join(map(json.dumps, actions)), f"_delta_log/{version:020}.json"
    )


def add(path, **more):
    return {"add": {"path": quote(path), **more}}


def remove(path):
    return {"remove": {"path": quote(path)}}


def test_files_without_a_suffix_are_read_and_markers_need_no_notice(load, write, part, tmp_path):
    for number, name in enumerate(["000000_0", "_k=1/x.parquet", "a.parquet", "part.7"]):
        part(name, number)
    for name in ("_SUCCESS", ".a.parquet.crc", "_metadata", "_common_metadata", ".DS_Store"):
        write("x", name)
    (tmp_path / "_temporary" / "0").mkdir(parents=True)
    table = load(tmp_path)
    assert (table.columns, table.notices) == ({"n": [0, 1, 2, 3]}, "")


@pytest.mark.parametrize(
    "name",
    [
        "_temporary/0/b.parquet",
        ".spark-staging/b.parquet",
        "_old.parquet",
        "b.parquet.tmp",
        "README",
        "~$b.xlsx",
    ],
)
def test_what_is_passed_over_is_named(load, part, tmp_path, name):
    part("a.parquet", 1)
    part(name, 2)
    table = load(tmp_path)
    assert table.columns == {"n": [1]}
    assert f'"{name.partition("/")[0]}" was passed over' in table.notices


def test_a_glob_does_not_count_unfinished_output(load, part, tmp_path):
    part("a.parquet", 1)
    part("_temporary/0/a.parquet", 2)
    table = load(str(tmp_path / "**" / "*.parquet"))
    assert table.columns == {"n": [1]}
    assert "unfinished" in table.notices
    assert load(str(tmp_path / "_temporary" / "*" / "*")).columns == {"n": [2]}


def test_a_link_back_to_the_folder_counts_no_row_twice(load, part, tmp_path):
    part("a.parquet", 1)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert load(tmp_path).columns == {"n": [1]}
    (tmp_path / "b.parquet").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="link to nothing"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("b.orc", "format that is not read"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v2.metadata.json", "Iceberg"),
        ("metadata/00001-5b0a.metadata.json", "Iceberg"),
    ],
)
def test_a_folder_that_cannot_be_read_whole_is_refused(load, write, part, tmp_path, name, message):
    part("data/a.parquet", 1)
    write("{}", name)
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_only_the_live_files_of_a_delta_table_count(load, part, commit, tmp_path):
    for number, name in enumerate(
        ["old.parquet", "in/a b%.parquet", "in/gone.parquet", "uncommitted.parquet"]
    ):
        part(name, number)
    commit(0, PROTOCOL, METADATA, add("old.parquet"), add("in/gone.parquet"))
    commit(1, add("in/a b%.parquet"), remove("old.parquet"), remove("in/gone.parquet"))
    for data in (tmp_path, tmp_path / "in", str(tmp_path / "**" / "*.parquet")):
        table = load(data)
        assert (table.columns, table.notices) == ({"n": [1]}, "")
    assert load(tmp_path / "old.parquet").columns == {"n": [0]}


def test_a_delta_log_starts_at_its_last_complete_checkpoint(load, part, commit, tmp_path):
    for number in range(4):
        part(f"{number}.parquet", number)
    commit(11, remove("1.parquet"), add("3.parquet"))
    rows = [PROTOCOL, METADATA, add("1.parquet"), add("2.parquet"), remove("0.parquet")]
    state = pa.Table.from_struct_array(pa.array(rows))
    pq.write_table(state, tmp_path / "_delta_log" / f"{10:020}.checkpoint.parquet")
    pq.write_table(state[:2], tmp_path / "_delta_log" / f"{11:020}.checkpoint.{1:010}.{2:010}.parquet")
    assert load(tmp_path).columns == {"n": [2, 3]}


@pytest.mark.parametrize(
    ("version", "actions", "message"),
    [
        (2, [], "lacks some of its commits"),
        (1, [add("b.parquet")], "not there"),
        (1, [add("../b.parquet")], "outside its folder"),
        (1, [remove("a.parquet")], "has no rows"),
        (
            1,
            [add("a.parquet", deletionVector={"pathOrInlineDv": "x"}), remove("a.parquet")],
            "deletion vectors",
        ),
        (1, [{"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}], "column mapping"),
        (1, [{"metaData": {"partitionColumns": ["year"]}}], "only in its log"),
        (1, [{"protocol": {"readerFeatures": ["v2Checkpoint"]}}], '"v2Checkpoint"'),
        (1, [{"add": 5}], "damaged"),
    ],
)
def test_a_delta_table_that_is_more_than_its_files_is_refused(
    load, part, commit, tmp_path, version, actions, message
):
    part("a.parquet", 1)
    commit(0, PROTOCOL, METADATA, add("a.parquet"))
    commit(version, *actions)
    with pytest.raises(InputError, match=message):
        load(tmp_path)


@pytest.mark.parametrize("second", ["latest.csv", "a.csv.gz"])
def test_a_file_that_would_count_twice_is_refused(load, write, tmp_path, second):
    original = write("n\n1\n2\n", "a.csv")
    if second.endswith(".gz"):
        write(gzip.compress(original.read_bytes()), second)
    else:
        (tmp_path / second).symlink_to(original)
    with pytest.raises(InputError, match="one file"):
        load(tmp_path)
