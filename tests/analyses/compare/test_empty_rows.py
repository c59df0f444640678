"""Rows whose values were all lost are a change in a file, as they are in memory."""

import numpy as np
import pandas as pd
import pytest

from infosift import compare


def table(seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame({"size": random.normal(size=400).round(2), "kind": random.choice(list("abc"), 400)})


@pytest.fixture
def saved(tmp_path):
    def path(frame, name):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return path


def findings(result):
    return {column.name: (column.changed, column.missing.current) for column in result.columns}


@pytest.mark.parametrize("columns", [["size", "kind"], ["size"]])
@pytest.mark.parametrize("lost", [slice(0, None, 2), slice(0, 200), slice(200, None)])
def test_half_of_the_rows_are_empty(saved, columns, lost):
    reference, current = table(0)[columns], table(1)[columns]
    current.iloc[lost] = np.nan
    from_files = compare(saved(reference, "old.csv"), saved(current, "new.csv"))
    assert (
        findings(from_files) == findings(compare(reference, current)) == dict.fromkeys(columns, (True, 0.5))
    )


def test_a_table_with_empty_rows_is_the_same_as_its_file(saved):
    frame = table(0)
    frame.iloc[::3] = np.nan
    assert not compare(frame, saved(frame, "new.csv")).changed
    assert not compare(saved(frame, "old.csv"), frame).changed


@pytest.mark.parametrize(("stray", "trailing"), [(3, 0), (0, 30)])
def test_a_few_empty_rows_change_nothing(saved, stray, trailing):
    reference, current = saved(table(0), "old.csv"), saved(table(1), "new.csv")
    clean = compare(reference, current).to_dict()["columns"]
    current.write_text(current.read_text().replace("\n", "\n,\n", stray) + ",\n" * trailing)
    assert compare(reference, current).to_dict()["columns"] == clean


def test_empty_rows_are_a_change_in_a_series_too(saved):
    steps = np.random.default_rng(0).normal(size=2000)
    reference = pd.DataFrame({"level": steps.cumsum().round(2), "era": np.arange(2000) // 400 % 3})
    current = reference.astype(float)
    current.iloc[::2] = np.nan
    result = compare(reference, saved(current, "new.csv"))
    assert result.groups == "row order"
    assert findings(result) == dict.fromkeys(reference, (True, 0.5))
    # The JS divergence between no rows missing and half of them.
    assert [column.js for column in result.columns] == pytest.approx([0.216] * 2, abs=0.03)
