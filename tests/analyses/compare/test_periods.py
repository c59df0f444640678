"""`by=` slices the current table, and all slices share one error rate."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from infosift import InputError, compare
from infosift.analyses.compare import counting


def orders(seed, start, days, rows):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows)
    return pd.DataFrame(
        {
            "at": pd.Timestamp(start) + pd.to_timedelta(rng.integers(days * 24, size=rows), "h"),
            "size": size,
            "price": (size + rng.normal(size=rows)).round(3),
            "plan": rng.choice(["Basic", "Plus", "Pro"], rows),
        }
    )


REFERENCE, YEAR = orders(0, "2025-01-01", 365, 6000), orders(1, "2026-01-01", 365, 24_000)
MONTH = YEAR["at"].dt.month
DRIFTED = YEAR.assign(
    size=YEAR["size"] + (MONTH >= 7), plan=YEAR.plan.mask((MONTH == 3) & (YEAR.index % 9 == 0), "?")
)


def test_a_steady_year_passes(against):
    result = against(REFERENCE, YEAR, by="at", every="month")
    assert (result.passed, len(result), result.first_changed) == (True, 12, {})
    assert {column.name for column in result["2026-03"].columns} == {"size", "price", "plan"}


def test_the_first_period_of_each_change_and_what_moved(against):
    result = against(REFERENCE, DRIFTED, by="at", every="month")
    assert (result.changed, result.passed) == (True, False)
    assert result.first_changed == {"plan": "2026-03", "size": "2026-07"}
    tidy = result.to_pandas().set_index(["label", "name"])
    assert tidy.moved["2026-03", "plan"].startswith("?: 0.0% -> 1") and tidy.changed.sum() == 7
    assert "<img" in result.to_html()


def test_a_slice_is_the_plain_comparison_at_a_share_of_alpha():
    own = compare(REFERENCE, DRIFTED, by="at", every="quarter")["2026-Q3"]
    plain = compare(REFERENCE, DRIFTED[DRIFTED["at"].dt.quarter == 3], ignore="at")
    assert own.current_rows == plain.current_rows
    for one, other in zip(own.columns, plain.columns, strict=True):
        assert (one.name, one.changed, one.psi) == (other.name, other.changed, pytest.approx(other.psi))
        assert (one.js, one.p_adjusted) == pytest.approx(
            (other.js, min(4 * other.p_adjusted, 1)), rel=0.02, abs=1e-6
        )


def test_a_relation_that_breaks_in_one_period(against):
    result = against(
        REFERENCE, YEAR.assign(price=YEAR.price.mask(MONTH == 10, -YEAR.price)), by="at", every="month"
    )
    assert [label for label, each in result.items() if each.changed] == ["2026-10"]


def test_rounding_that_starts_in_one_period_is_its_difference_of_format(against):
    result = against(
        REFERENCE, YEAR.assign(price=YEAR.price.mask(MONTH > 9, YEAR.price.round())), by="at", every="quarter"
    )
    assert result.passed
    assert [len(each.format_differences) for each in result.slices] == [0, 0, 0, 1]


def test_a_slice_with_few_rows_keeps_the_whole_from_passing(against):
    result = against(
        REFERENCE, YEAR.drop(columns="at"), by=np.where(YEAR.index < 4, "few", "many"), ignore="at"
    )
    assert (result.changed, result.passed, result["many"].passed) == (False, False, True)
    assert "too few rows" in repr(result)


@pytest.mark.parametrize("broken", [None, "ERROR"])
def test_rows_that_lost_their_dates_do_not_pass(against, broken):
    days = YEAR["at"].dt.strftime("%Y-%m-%d").mask(MONTH == 8, broken)
    result = against(REFERENCE, YEAR.assign(at=days), by="at", every="month")
    assert [label for label, each in result.items() if not each.passed] == [broken or "(missing)"]
    assert not result.passed and "these rows have no date" in repr(result)
    assert "between 2026-07 and 2026-09" in result.notices[0]


def test_partitions_change_nothing(tmp_path):
    for number, rows in enumerate(np.split(np.arange(len(DRIFTED)), [5, 9000])):
        DRIFTED.iloc[rows].to_parquet(tmp_path / f"{number}.parquet", index=False)
    expected = compare(REFERENCE, DRIFTED, by="at", every="month")
    for current in (tmp_path, dd.from_pandas(DRIFTED, 4)):
        assert compare(REFERENCE, current, by="at", every="month", memory_limit="1MB") == expected


def test_too_many_counts_are_refused(monkeypatch):
    monkeypatch.setattr(counting, "MOST_COUNTS", 10_000)
    with pytest.raises(InputError, match="365 slices of these columns need over 10,000 counts"):
        compare(REFERENCE, YEAR, by="at", every="day")


def test_a_spelling_that_starts_in_one_period_is_its_difference_of_format(against):
    reference, year = (each.assign(plan=each.plan.str[-1].str.upper()) for each in (REFERENCE, YEAR))
    result = against(
        reference,
        year.assign(plan=year.plan.mask(MONTH > 9, year.plan.str.lower())),
        by="at",
        every="quarter",
    )
    assert result.passed
    assert [len(each.format_differences) for each in result.slices] == [0, 0, 0, 1]


def test_a_slice_without_weight_is_skipped_and_does_not_pass():
    reference, year = REFERENCE.assign(w=1.0), YEAR.assign(w=np.where(MONTH == 2, 0, 1.0 + YEAR.index % 2))
    result = compare(reference, year, by="at", every="month", weights="w")
    assert ([each.label for each in result.skipped], result.changed, result.passed) == (
        ["2026-02"],
        False,
        False,
    )
