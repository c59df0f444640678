"""Notices on values come from the schema, so every analysis gives them for every source."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from infosift import compare, fit, pairwise, rank, select
from infosift.table.likeness import may_have_likes, skeleton


def notices(cells, **options):
    return "\n".join(pairwise({"v": cells}, **options).notices)


@pytest.mark.parametrize(
    ("cells", "remedy", "option"),
    [
        (["Yes", "yes"], "fold_case=True", {"fold_case": True}),
        ([-200, -200, 3, 9, 20], "missing_values=-200", {"missing_values": "-200"}),
        ([9999, 3, 9, 20], "missing_values=9999", {"missing_values": 9999}),
        (np.float32([999.9, 999.9, 3.5, 9, 20]), "missing_values=999.9", {"missing_values": 999.9}),
        ([-1] * 5 + [*range(30, 60)], "missing_values=-1", {"missing_values": -1}),
    ],
)
def test_a_notice_names_the_option_that_settles_it(cells, remedy, option):
    assert remedy in notices(cells)
    assert notices(cells, **option) == ""


@pytest.mark.parametrize(
    "cells",
    [
        range(100),
        range(-200, 50),
        [-1, 1] * 20,
        [-1, 0, 0, 1, 2] * 9,
        [-100, 0, 100] * 9,
        ["A", "A-", "A+", "B"] * 3,
        ["1.5", "15", "-1.5", "1-5"] * 3,
        ["?", "-", ".", ""] * 3,
    ],
)
def test_ordinary_values_get_none(cells):
    assert notices(cells) == ""


@pytest.mark.parametrize(
    "twins",
    [("don't", "don\u2019t"), ("no", "no."), ("7", "7.0"), ("New York", "New  York "), ("a-b", "a_b")],
)
def test_labels_that_look_alike(twins):
    assert "look alike" in notices(twins * 3)


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("door", ["frame", "csv", "parquet"])
def test_every_analysis_gives_them_through_every_door(tmp_path, door, rows):
    random = np.random.default_rng(0)
    age = np.where(random.random(rows) < 0.05, -999, random.uniform(18, 90, rows).round(2))
    data = table = pd.DataFrame(
        {"age": age, "answer": random.choice(["Yes", "yes", "no"], rows), "y": random.random(rows) < 0.5}
    )
    if door != "frame":
        getattr(table, f"to_{door}")(data := tmp_path / f"t.{door}", index=False)
    code, case = rank(data, "y").notices
    assert f'It fills {np.count_nonzero(age == -999):,} cells of "age"' in code
    assert '"Yes" and "yes"' in case
    for result in (select(data, "y"), pairwise(data), compare(data, table)):
        assert result.notices == (code, case)
    assert fit(data, column="age", families="norm").notices[0] == code
    assert fit(data, column="answer").notices[0] == case
    folded = rank(data, "y", fold_case=True, columns="answer")
    assert (folded.columns[0].bins, folded.notices) == (2, ())


def test_a_code_in_one_table_is_blamed_on_that_table():
    ages = np.random.default_rng(0).uniform(18, 90, 400)
    (notice,) = compare(ages, np.append(ages, [-999] * 3)).notices
    assert notice.startswith("In the current table: -999")


def test_text_in_a_frame_is_read_by_the_given_conventions():
    table = {"price": ["1.250", "900", "1.100", "950"] * 10}
    assert fit(table, numeric="price", decimal=",", families="norm").maximum == 1250


def test_the_screen_for_like_labels_misses_none():
    rng = np.random.default_rng(0)
    for _ in range(300):
        labels = list({"".join(rng.choice(list("aA10.- _/"), rng.integers(1, 5))) for _ in range(30)})
        times = Counter(map(skeleton, labels))
        assert {label for label in labels if times[skeleton(label)] > 1} <= set(may_have_likes(labels))


def test_amounts_held_as_strings_are_noticed_once_and_codes_are_not(tmp_path):
    amounts = [" ", *(f"{row * 1.25:.2f}" for row in range(500))]
    assert "written as strings" in notices(amounts)
    assert not notices(amounts, numeric="v") and not notices([str(row) for row in range(500)])
    pd.DataFrame({"v": amounts, "n": range(501)}).to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    assert sum("written as strings" in each for each in pairwise(tmp_path / "t.jsonl").notices) == 1
