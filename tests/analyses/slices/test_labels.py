"""Which slices `by=` and `every=` make, and in what order."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from infosift import InputError, fit, rank


def sizes(by, data=None, **options):
    """The rows in each slice, by label."""
    data = {"x": np.random.default_rng(0).normal(size=len(by))} if data is None else data
    result = fit(data, by=by, families="norm", groups=False, **options)
    return {each.label: each.rows for each in (*result.slices, *result.skipped)}


@pytest.mark.parametrize(
    "labels",
    [
        ["-10", "-2", "0.5", "3", "20"],
        ["apple", "Banana", "cherry"],
        ["shop 2", "shop 10", "shop 100"],
        ["Jan", "February", "mar", "Sept", "Dec"],
        ["Monday", "Tue", "Friday", "Sunday"],
        ["under 18", "18-24", "25-64", "65+", "declined"],
        ["31/01/2025", "15/02/2025", "01/01/2026"],
    ],
)
def test_labels_come_in_their_natural_order(labels):
    assert list(sizes(labels[::-1] * 8)) == labels


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([10, 9, -1], ["-1", "9", "10"]),
        ([2.0, 0.25, np.nan], ["0.25", "2", "(missing)"]),
        ([datetime.time(10, 30), datetime.time(9)], ["9:00:00", "10:30:00"]),
        ([True, False], ["False", "True"]),
        (["b", None, "a"], ["a", "b", "(missing)"]),
        ([datetime.date(2026, 3, 2), datetime.date(2026, 3, 1)], ["2026-03-01", "2026-03-02"]),
        ([datetime.date(2026, 3, 1), datetime.date(2025, 12, 1)], ["2025-12", "2026-03"]),
    ],
)
def test_each_value_is_a_slice_and_finds_it(values, labels):
    result = fit(np.random.default_rng(0).normal(size=8 * len(values)), by=values * 8, families="norm")
    assert list(result) == labels
    assert {id(result[value]) for value in values} == {id(result[label]) for label in labels}


@pytest.mark.parametrize("holder", [pd.Series, pa.array])
def test_an_ordered_category_keeps_its_order(holder):
    grades = pd.Categorical(["high", "low", "mid"] * 8, ["low", "none", "mid", "high"], ordered=True)
    assert list(sizes(holder(grades))) == ["low", "mid", "high"]


HOURS = pd.Series(pd.date_range("2020-12-20", "2021-04-10", freq="3h"))


@pytest.mark.parametrize(
    ("every", "labels"),
    [
        ("day", HOURS.dt.strftime("%Y-%m-%d")),
        ("week", HOURS.dt.strftime("%G-W%V")),
        ("month", HOURS.dt.strftime("%Y-%m")),
        ("quarter", HOURS.dt.year.astype(str) + "-Q" + HOURS.dt.quarter.astype(str)),
        ("year", HOURS.dt.strftime("%Y")),
    ],
)
def test_periods_are_the_calendars(every, labels):
    assert list(sizes(HOURS, every=every).items()) == sorted(labels.value_counts().items())


def test_a_day_before_1970_ends_at_midnight():
    times = np.array(["1969-12-31T23:59", "1970-01-01T00:00"] * 9, "M8[m]")
    assert sizes(times, every="year") == {"1969": 9, "1970": 9}


LOCAL = pd.Series(pd.date_range("2026-02-27", "2026-04-02", freq="h", tz="America/New_York"), name="at")
MONTHS = LOCAL.dt.strftime("%Y-%m").value_counts().to_dict()


@pytest.mark.parametrize(
    "holder",
    [
        pd.Series,
        pa.array,
        pl.from_pandas,
        lambda times: [each.to_pydatetime() for each in times],
        lambda times: times.astype(str),
        lambda times: times.dt.strftime("%d/%m/%Y %H:%M"),
        lambda times: times.dt.strftime("%b %d, %Y").astype("category"),
    ],
)
def test_periods_follow_the_clocks_of_the_dates_own_zone(holder):
    assert sizes(holder(LOCAL), every="month") == MONTHS


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_file_keeps_its_zone_too(write, tmp_path):
    path = tmp_path / f"times.{write.__name__.removeprefix('to_')}"
    write(pd.DataFrame({"at": LOCAL, "x": np.sin(np.arange(len(LOCAL)))}), path, index=False)
    assert sizes("at", path, every="month") == MONTHS


def test_all_partitions_settle_whether_days_come_first(tmp_path):
    for name, day in (("a", "02/03/2026"), ("b", "25/03/2026")):
        pd.DataFrame({"day": day, "x": np.sin(np.arange(20))}).to_parquet(tmp_path / f"{name}.parquet")
    assert sizes("day", tmp_path, every="month") == {"2026-03": 40}


@pytest.mark.parametrize(
    ("every", "gap"),
    [
        ("day", "2020-12-31 and 2021-01-04"),
        ("week", "2021-W01 and 2021-W27"),
        ("month", "2021-01 and 2021-07"),
        ("quarter", "2021-Q1 and 2021-Q3"),
        ("year", "2021 and 2023"),
    ],
)
def test_a_notice_names_the_periods_that_have_no_rows(every, gap):
    days = ["2020-12-30", "2020-12-31", "2021-01-04", "2021-07-05", "2023-01-05"] * 40
    result = fit(np.random.default_rng(0).normal(size=200), by=days, every=every, families="norm")
    assert result.notices[0].startswith(f"Some {every}s have no rows, and so no result: those between {gap}")


def test_words_and_gaps_among_dates_are_slices_of_their_own():
    days = ["2026-03-05", "2026-04-05"] * 40 + ["unknown", None] * 6
    assert sizes(days, every="month") == {"2026-03": 40, "2026-04": 40, "unknown": 6, "(missing)": 6}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": "month"}, "Name their column with by="),
        ({"by": "day", "every": "fortnight"}, "one of day, week, month, quarter, year"),
        ({"by": "shop", "every": "month"}, '"shop" holds labels, but every= needs dates'),
        ({"by": "x", "every": "year"}, '"x" holds numbers, but every= needs dates'),
        ({"by": "day"}, 'Add a period, as in every="month"'),
        ({"by": "day", "every": "day"}, "Choose a longer period"),
        ({"by": "x"}, "60 slices from only 60 rows"),
        ({"by": "y"}, "target= and by= name the same column"),
        ({"by": "shopp"}, 'Did you mean "shop"'),
        ({"by": ["shop", "day"]}, "by= takes one column"),
        ({"by": [1, 2]}, "one for each row"),
        ({"by": [None] * 60}, "missing in every row"),
        ({"by": [0, 1] * 30}, "No slice has a result.*only one class"),
    ],
)
def test_bad_input_gets_one_clear_message(options, message):
    days = np.arange(60).astype("M8[D]")
    with pytest.raises(InputError, match=message):
        rank(
            {"x": np.sin(np.arange(60)), "shop": list("abc") * 20, "day": days, "y": [0, 1] * 30},
            "y",
            **options,
        )


def test_more_slices_than_the_limit_are_refused():
    with pytest.raises(InputError, match="more than 5,000 slices"):
        fit(np.zeros(50_010), by=np.arange(50_010) // 10)
