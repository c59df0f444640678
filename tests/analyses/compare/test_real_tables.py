"""The census data of Kohavi and Becker, and the wines of Cortez et al."""

import math

import numpy as np
import pandas as pd
import pytest

from infosift import compare


@pytest.fixture(scope="module")
def adult(real_data):
    frames = (
        pd.read_csv(real_data / name, header=None, skipinitialspace=True, comment="|")
        for name in ("adult.data", "adult.test")
    )
    return [frame.add_prefix("x") for frame in frames]


def test_the_census_files_differ_only_by_a_dot(real_data):
    result = compare(real_data / "adult.data", real_data / "adult.test")
    assert not result.changed
    assert len(result.columns) == 15
    assert all(math.isfinite(column.kl) and column.kl < 0.01 for column in result.columns)
    ((name, difference),) = [(each.name, each.difference) for each in result.format_differences]
    assert name == "x14"
    assert "only by a final dot" in difference


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("x9", lambda sex: sex.map({"Male": "Female", "Female": "Male"})),
        ("x0", lambda age: age + 30),
        ("x10", lambda gain: gain * 0),
    ],
)
def test_a_spoiled_census_column_alone_changes(adult, name, spoil):
    reference, current = adult
    result = compare(reference, current.assign(**{name: spoil(current[name])}))
    assert [column.name for column in result.columns if column.changed] == [name]


def test_red_wine_differs_from_white_most_in_salt_and_sulfur(real_data):
    wines = real_data / "winequality-red.csv", real_data / "winequality-white.csv"
    drifting = compare(*wines)
    assert (drifting.groups, drifting.changed_count >= 7) == ("row order", True)
    result = compare(*wines, groups=False)
    names = [column.name for column in result.columns]
    assert all(column.changed for column in result.columns)
    assert set(names[:2]) == {"chlorides", "total sulfur dioxide"}
    assert set(names[-2:]) == {"alcohol", "quality"}


def test_the_halves_of_the_titanic_set_their_ids_aside(real_data):
    passengers = pd.read_csv(real_data / "titanic.csv")
    result = compare(passengers[:445], passengers[445:])
    assert not result.changed
    assert {column.name for column in result.columns if column.js is None} == {"PassengerId", "Name"}


@pytest.mark.parametrize("share", [1 / 2, 10 / 11])
def test_random_splits_seldom_report_a_change(real_data, share):
    rng, alarms = np.random.default_rng(0), 0
    for name, separator in (("titanic.csv", ","), ("bank.csv", ";"), ("winequality-red.csv", ";")):
        table = pd.read_csv(real_data / name, sep=separator)
        for _ in range(25):
            chosen = rng.random(len(table)) < share
            alarms += compare(table[chosen], table[~chosen]).changed
    assert alarms <= 8
