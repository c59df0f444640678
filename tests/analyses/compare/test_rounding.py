"""The same numbers with fewer decimals are a difference of format."""

import numpy as np
import pandas as pd
import pytest

from infosift import compare

rng = np.random.default_rng(0)
OLD, NEW = rng.normal(40, 4, (2, 50_000))
SPARSE = rng.exponential(50, (2, 20_000)) * (rng.random((2, 20_000)) < 0.2)


def differences(result):
    return [each.difference for each in result.format_differences]


@pytest.mark.parametrize(
    ("reference", "current", "said"),
    [
        pytest.param(OLD, NEW.round(), "whole numbers in the current table", id="whole"),
        pytest.param(OLD[:300].round().astype(int), NEW[:300], "whole numbers in the reference", id="short"),
        pytest.param(OLD / 10, (NEW / 10).round(1).astype(np.float32), "1 decimal", id="float32"),
        pytest.param(OLD.round(1), NEW.round(1).round(), "whole numbers", id="halves to even"),
        pytest.param(OLD.round(1), np.floor(NEW.round(1) + 0.5), "whole numbers", id="halves up"),
        pytest.param((OLD * 999).astype(int), (NEW * 999).astype(int).round(-3), "of 1,000", id="thousands"),
        pytest.param(OLD.round(), np.r_[NEW[:40_000].round(), NEW[40_000:]], "whole numbers", id="in part"),
        pytest.param(SPARSE[0].round(2), SPARSE[1].round(-1), "multiples of 10", id="mostly zeros"),
    ],
)
def test_coarser_rounding_is_named_and_is_no_change(reference, current, said):
    result = compare(reference, current)
    assert not result.changed
    assert result.columns[0].p_value > 0.001
    assert said in differences(result)[0]


def test_a_shift_is_found_beside_the_rounding_and_the_input_is_left_alone():
    reference, current = np.column_stack([OLD, OLD]), np.column_stack([NEW + 1, NEW]).round()
    shifted, same = compare(reference, current).columns
    assert (shifted.name, shifted.changed, same.changed) == ("x0", True, False)
    assert shifted.kl == pytest.approx(1 / 32, rel=0.15)
    assert (reference[:, 0] == OLD).all()


def test_missing_values_stay_missing():
    gaps = np.arange(len(OLD)) % 5 == 0
    sides = (pd.Series(side * 100).round(digits).mask(gaps) for side, digits in ((OLD, 0), (NEW, -2)))
    (column,) = compare(*(side.astype("Int64") for side in sides)).columns
    assert (column.changed, column.missing.reference, column.missing.current) == (False, 0.2, 0.2)


def test_files_with_stray_words_and_infinities_are_rounded_in_every_part(tmp_path):
    for side, values in (("old", OLD.round(3)), ("new", NEW.round())):
        cells = values[:6000].astype(str)
        cells[::100], cells[1::100] = "refused", "inf"
        for number, part in enumerate(np.split(cells, 3)):
            (tmp_path / f"{side}{number}.csv").write_text("\n".join(["dose", *part]))
    result = compare(str(tmp_path / "old*.csv"), str(tmp_path / "new*.csv"))
    assert not result.changed
    assert "whole numbers" in differences(result)[0]


def test_rounding_that_wipes_out_a_column_is_a_change_and_is_named():
    reference, current = np.random.default_rng(1).random((2, 2000))
    result = compare(reference, current.round())
    assert (result.changed, differences(result)) == (True, [])
    assert result.columns[0].notes[0].startswith("rounded to whole numbers in the current table")


@pytest.mark.parametrize(
    ("reference", "current"),
    [
        pytest.param(OLD, np.zeros(500), id="zeroed"),
        pytest.param([10, 20, 30, 40, 50] * 200, [10, 20, 25, 30, 40, 50] * 200, id="one new value"),
        pytest.param([10, 20, 30] * 200, [12, 23, 34] * 200, id="round prices that rose"),
        pytest.param([200, 404, 503] * 200, [200, 400, 500] * 200, id="other codes"),
        pytest.param(OLD.astype(np.float32), (NEW * 100).astype(np.float32), id="another unit"),
    ],
)
def test_other_changes_are_not_taken_for_rounding(reference, current):
    result = compare(reference, current)
    assert (result.changed, differences(result)) == (True, [])
    assert "rounded" not in "".join(result.columns[0].notes)
