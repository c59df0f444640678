"""What long text and wide files leave in memory, and that limits are checked before the rows are parsed."""

import json

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest

import infosift
from infosift.analyses import pairwise
from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.buffers import strings
from infosift.sources.files import parquet, records, splitting
from infosift.table import long_labels, survey
from infosift.table.batch import Batch, Labels

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False, row_group_size=100),
}


def written(frame, folder, suffix):
    WRITERS[suffix](frame, path := folder / f"table.{suffix}")
    return path


def long_texts(seed, rows=600):
    """Labels that differ only past their first kilobyte, beside short ones."""
    rng = np.random.default_rng(seed)
    levels = rng.integers(60, size=rows)
    texts = [f"{'é' * 500 * (level > 5)}level {level}" for level in levels.tolist()]
    return pd.DataFrame(
        {"text": texts, "x": rng.integers(5, size=rows), "y": (levels + rng.integers(9, size=rows)) // 20}
    )


@pytest.mark.parametrize("suffix", WRITERS)
def test_abbreviating_long_labels_changes_no_score(tmp_path, monkeypatch, shrink, suffix):
    frame, other = long_texts(0), long_texts(1)

    def answers(data):
        moved = [(column.name, column.p_value) for column in infosift.compare(data, other).columns]
        return infosift.rank(data, "y").to_dict()["columns"], moved

    ranked, moved = answers(frame)
    shrink(20_000)
    monkeypatch.setattr(long_labels, "MOST_BYTES", 30_000)
    found = answers(written(frame, tmp_path, suffix))
    assert [each["score"] for each in found[0]] == pytest.approx([each["score"] for each in ranked])
    assert dict(found[1]) == pytest.approx(dict(moved))


def test_a_survey_holds_about_a_hundred_bytes_of_each_long_label(monkeypatch):
    monkeypatch.setattr(long_labels, "MOST_BYTES", 250_000)
    merged = None
    for part, draw in enumerate(survey.draws([100] * 10, 500)):
        levels = strings(f"{'x' * 1_000}{50 * part + row}" for row in range(100))  # half are in the next too
        found = survey.survey(
            survey.Weighted(Batch(100, (Labels(np.arange(100, dtype="i4"), levels),))), draw
        )
        merged = survey.merge(merged, found) if merged else found
    (labels,) = merged
    assert labels.distinct == 550
    assert labels.levels.nbytes + sum(each.nbytes for each in labels.samples) < 110 * (550 + 500)


def wide(columns=30):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(4, size=(300, columns)) / rng.integers(1, 3, columns)).add_prefix("c")
    return frame.assign(word=rng.choice(["u", "v"], 300), y=frame.c0 > 0)


@pytest.mark.parametrize("suffix", WRITERS)
def test_columns_read_a_few_at_a_time_are_the_same(tmp_path, monkeypatch, load, shrink, suffix):
    path = written(wide(), tmp_path, suffix)
    expected = load(path).columns
    shrink(20_000)
    monkeypatch.setattr(limits, "COLUMNS_AT_ONCE", 7)
    monkeypatch.setattr("infosift.sources.partitioned._WIDE", 7)
    assert load(path).columns == expected


def test_arrow_is_asked_for_a_bounded_number_of_columns(tmp_path, monkeypatch, load):
    asked, read = [], pyarrow.csv.read_csv
    monkeypatch.setattr(pyarrow.csv, "read_csv", lambda *given: asked.append(given[-1]) or read(*given))
    monkeypatch.setattr(limits, "COLUMNS_AT_ONCE", 7)
    load(written(wide(), tmp_path, "csv"))
    assert [len(options.include_columns) for options in asked] == [7, 7, 7, 7, 4]


@pytest.fixture
def no_parsing(monkeypatch):
    def fail(*_):
        pytest.fail("rows were parsed")

    monkeypatch.setattr(splitting.DelimitedPartition, "read", fail)
    monkeypatch.setattr(records._Lines, "parse", fail)
    monkeypatch.setattr(records, "_open_document", fail)
    monkeypatch.setattr(parquet.RowGroups, "read", fail)


@pytest.mark.parametrize("suffix", WRITERS)
def test_pairwise_refuses_too_many_columns_before_any_row_is_parsed(
    tmp_path, monkeypatch, no_parsing, suffix
):
    monkeypatch.setattr(pairwise, "MOST_COLUMNS", 20)
    with pytest.raises(InputError, match="32 columns, and the limit for all pairs is 20"):
        infosift.pairwise(written(wide(), tmp_path, suffix))


def test_pairwise_takes_a_few_columns_of_json_lines_with_too_many(tmp_path, monkeypatch):
    monkeypatch.setattr(pairwise, "MOST_COLUMNS", 20)
    assert infosift.pairwise(written(wide(), tmp_path, "jsonl"), columns=["c0", "y"]).names == ("c0", "y")


@pytest.mark.parametrize("row", [0, 150])
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_cell_past_the_limit_is_refused_before_any_row_is_parsed(
    tmp_path, monkeypatch, no_parsing, suffix, row
):
    monkeypatch.setattr(limits, "LONGEST_ROW", 2**17)
    frame = wide(3)
    frame.loc[row, "word"] = "w" * 2**19
    with pytest.raises(
        InputError, match=f"Line {row + 1 + (suffix == 'csv')} of table.* starts a row of more than"
    ):
        infosift.rank(written(frame, tmp_path, suffix), "y")


def test_a_document_on_one_long_line_is_no_long_row(monkeypatch, read):
    monkeypatch.setattr(limits, "LONGEST_ROW", 2**17)
    assert len(read(json.dumps([{"a": 1, "b": "x" * 100}] * 3_000) + "\n").columns["a"]) == 3_000
