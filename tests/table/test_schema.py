"""What a column is follows from its values, and every analysis agrees on it."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import mutual_info_score

from infosift import compare, estimate, rank, select


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def notes(data, y):
    return {column.name: column.notes for column in rank(data, y).columns}


@pytest.mark.parametrize("rows", [100, 20_000])
def test_a_constant_has_one_value_and_no_gap(rng, rows):
    y = rng.integers(2, size=rows)
    gap = np.arange(rows) == rows - 7
    table = pd.DataFrame(
        {
            "number": 3.5,
            "label": pd.Categorical(["a"] * rows, list("abc")),
            "nothing": np.nan,
            "number or gap": np.where(gap, np.nan, 3.5),
            "label or gap": np.where(gap, None, "a"),
            "one other": np.where(gap, "b", "a"),
        }
    )
    found = notes(table, y)
    assert {name for name in found if "constant" in found[name]} == {"number", "label"}
    assert found["nothing"] == ("all missing",)
    found = notes(sparse.csc_array(np.c_[np.zeros(rows), np.where(gap, np.nan, 0)]), y)
    assert ("constant" in found["x0"], "constant" in found["x1"]) == (True, False)


def test_unused_categories_change_nothing(rng):
    labels, y = rng.choice(list("abc"), 60), rng.integers(2, size=60)
    declared = pd.Categorical(labels, [*"abc", *map(str, range(100))])
    assert rank({"x": declared}, y) == rank({"x": labels}, y)
    assert select({"x": declared}, y, k=1) == select({"x": labels}, y, k=1)


@pytest.mark.parametrize(
    ("values", "is_id"),
    [
        (np.arange(600), True),
        (np.arange(600.0)[::-1] + 9000, True),
        (np.random.default_rng(0).permutation(600), True),
        (np.where(np.arange(600) == 9, np.nan, np.arange(600)), True),
        (np.char.add("u", np.arange(600).astype(str)), True),
        (np.random.default_rng(0).integers(10**9, size=600), False),
        (np.arange(600) / 7, False),
        (np.arange(600) // 2, False),
    ],
)
@pytest.mark.parametrize("name", ["customer_id", "weight"])
def test_rank_select_and_compare_agree_on_what_is_an_id(rng, values, is_id, name):
    table, y = {name: values}, rng.permutation(600) % 2
    assert ("an ID" in notes(table, y)[name]) == is_id
    assert (dict(select(table, y).dropped)[name] == "an ID") == is_id
    assert any(note.startswith("an ID") for note in compare(table, table).columns[0].notes) == is_id


@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_days_are_no_id_in_any_unit(rng, unit):
    days = (np.datetime64("2020-01-01") + np.arange(300)).astype(f"M8[{unit}]")
    assert "an ID" not in notes({"day": days}, rng.integers(2, size=300))["day"]


@pytest.mark.parametrize(
    ("values", "shuffled"),
    [
        (np.arange(1900, 2020), True),
        (np.arange(1900, 2020), False),
        (np.arange(1, 366), True),
        (np.arange(20, 70), False),
    ],
)
@pytest.mark.parametrize("k", [None, 1])
def test_whole_numbers_that_never_repeat_can_be_measurements(rng, values, shuffled, k):
    year = rng.permutation(values) if shuffled else values
    table, y = {"noise": rng.normal(size=len(year)), "year": year}, 3.1 * year + rng.normal(0, 20, len(year))
    assert select(table, y, k=k).names == ["year"]
    assert "an ID" not in notes(table, y)["year"]


@pytest.mark.parametrize("first", [0, 1, 5000])
def test_a_row_number_is_never_kept_for_following_the_target(rng, first):
    y = np.sort(rng.integers(3, size=300))
    table = {"row": first + np.arange(300), "honest": y + rng.normal(size=300)}
    assert dict(select(table, y).dropped) == {"row": "an ID"}


def test_an_id_that_is_often_missing_tells_by_that(rng):
    y = rng.integers(2, size=400)
    assert select({"ticket": [f"t{row}" if flag else None for row, flag in enumerate(y)]}, y).names == [
        "ticket"
    ]


@pytest.mark.parametrize(("rows", "classes"), [(5, 4), (100, 40), (2000, 900), (30_000, 5000)])
def test_the_textbook_value_takes_class_numbers_as_they_are(rng, rows, classes):
    x, y = rng.integers(classes, size=(2, rows))
    x[:2], y[:2] = (0, 1), (0, 1)
    expected = pytest.approx(mutual_info_score(x, y))
    assert rank(np.c_[rng.normal(size=rows), x], y, method="plugin", columns="x1").columns[0].gain == expected
    assert estimate.mutual_information(x, y, method="plugin") == expected


def test_the_textbook_value_bins_whole_measurements(rng):
    x, y = rng.integers(10_000, size=2000), rng.integers(2, size=2000)
    (column,) = rank({"x": x}, y, method="plugin").columns
    assert column.bins == 10
    assert estimate.mutual_information(x, y, method="plugin") == column.score
