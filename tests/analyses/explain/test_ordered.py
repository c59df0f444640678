"""An ordered category is divided into runs of its own order."""

import numpy as np
import pandas as pd
import pytest

import infosift

GRADES = ["poor", "fair", "unused", "good", "fine", "superb"]
RATES = {"poor": 0.6, "fair": 0.6, "good": 0.1, "fine": 0.1, "superb": 0.6}


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    grade = pd.Series(random.choice(list(RATES), 5000))
    unpaid = random.random(5000) < grade.map(RATES)
    return pd.DataFrame({"grade": pd.Categorical(grade, GRADES, ordered=True), "unpaid": unpaid})


def labels(data, **options):
    return [each.label for each in infosift.explain(data, "unpaid", **options).columns[0].segments]


def test_only_neighbours_share_a_segment_and_segments_keep_their_order(loans, tmp_path):
    loans.to_parquet(tmp_path / "loans.parquet", row_group_size=1000)
    for data in (loans, tmp_path / "loans.parquet"):
        assert labels(data) == ["poor or fair", "good or fine", "superb"]


def test_monotone_holds_for_it(loans):
    assert labels(loans, monotone=True) == ["poor or fair", "good, fine or superb"]


def test_missing_stays_apart(loans):
    assert labels(loans.assign(grade=loans.grade.where(loans.grade != "superb")))[-1] == "missing"


def test_without_an_order_like_labels_go_together(loans):
    unordered = loans.assign(grade=loans.grade.cat.as_unordered())
    assert labels(unordered) == ["fair, poor or superb", "fine or good"]


def test_a_target_keeps_its_order_as_if_it_were_numbered():
    x, noise = np.random.default_rng(0).normal(size=(2, 3000))
    number = np.digitize(abs(x + 0.5) + noise / 2, [0.5, 1.2])
    grade = pd.Categorical.from_codes(number, ["low", "middle", "high"], ordered=True)
    graded, numbered = (infosift.explain({"x": x}, each, monotone=True) for each in (grade, number))
    assert graded.classes == ("low", "middle", "high")
    assert [each.label for each in graded.columns[0].segments] == [
        each.label for each in numbered.columns[0].segments
    ]


def test_the_order_survives_options_that_respell_labels(loans):
    assert labels(loans, fold_case=True) == labels(loans)
    assert labels(loans, missing_values="fair") == ["poor", "good or fine", "superb", "missing"]
