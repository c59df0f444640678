"""What counts as a change, and what is said about it."""

import json
import math
import pickle
import re

import numpy as np
import pytest

import infosift
from infosift import InputError, compare


def only(reference, current, **options):
    (column,) = compare(reference, current, **options).columns
    return column


def test_a_small_shift_in_one_of_twenty_columns_is_found():
    rng, found, others = np.random.default_rng(0), 0, 0
    for _ in range(60):
        reference, current = rng.normal(size=(2, 2000, 20))
        current[:, 7] += 0.2
        changed = {column.name for column in compare(reference, current).columns if column.changed}
        found, others = found + ("x7" in changed), others + bool(changed - {"x7"})
    assert found >= 54
    assert others <= 6


def test_fifty_equal_categories_raise_few_false_alarms_at_ten_to_one():
    rng, labels = np.random.default_rng(1), np.array([f"c{number}" for number in range(50)])
    alarms = sum(compare(rng.choice(labels, 2000), rng.choice(labels, 200)).changed for _ in range(300))
    assert 5 <= alarms <= 25


def test_one_far_value_does_not_hide_a_shift():
    reference, current = np.random.default_rng(2).normal([[0], [2]], size=(2, 5000))
    plain, spoiled = only(reference, current), only(reference, np.append(current, 1e6))
    assert plain.kl == pytest.approx(2, rel=0.1)
    assert spoiled.kl == pytest.approx(plain.kl, rel=0.03)
    assert spoiled.js == pytest.approx(plain.js, rel=0.01)


def test_the_p_value_of_classes_is_that_of_rank_for_the_side_as_target():
    rng = np.random.default_rng(3)
    table = {"count": rng.poisson(3, 900), "label": rng.choice(list("abc"), 900)}
    ranked = infosift.rank(table, np.arange(900) >= 600).columns
    compared = compare(
        *({name: values[rows] for name, values in table.items()} for rows in np.s_[:600, 600:])
    )
    ours, theirs = ({each.name: each.p_value for each in side} for side in (compared.columns, ranked))
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("rows", [(20, 200), (60, 2000), (2000, 25), (150, 150)])
def test_bins_from_the_reference_alone_keep_the_p_values_honest(rows):
    rng = np.random.default_rng(3)
    result = compare(*(rng.normal(size=(count, 600)) for count in rows), groups=False)
    assert 0.015 < np.mean([column.p_value < 0.05 for column in result.columns]) < 0.075


def test_kl_is_of_the_current_table_from_the_reference_and_psi_goes_both_ways():
    reference, current = np.repeat(["a", "b"], [90_000, 10_000]), np.repeat(["a", "b"], [25_000, 25_000])
    column = only(reference, current)
    assert column.kl == pytest.approx(infosift.kl_divergence([0.5, 0.5], [0.9, 0.1]), rel=1e-3)
    assert column.js == pytest.approx(infosift.js_divergence([0.5, 0.5], [0.9, 0.1]), rel=1e-3)
    assert column.psi == pytest.approx(0.4 * math.log(9), rel=1e-3)


def test_a_change_needs_both_significance_and_size():
    reference, current = np.repeat([0, 1], [200_000, 200_000]), np.repeat([0, 1], [204_000, 196_000])
    trivial = only(reference, current)
    assert trivial.p_adjusted < 1e-9
    assert not trivial.changed
    assert trivial.notes == ("detectable, but below min_effect",)
    assert only(reference, current, min_effect=0).changed

    doubtful = np.repeat([0, 1], [20, 20]), np.repeat([0, 1], [27, 13])
    assert only(*doubtful).js > 0.001
    assert not only(*doubtful).changed
    assert only(*doubtful, alpha=0.3).changed


def test_the_unit_changes_the_numbers_but_not_the_default_decision():
    sides = np.repeat([0, 1], [50_000, 50_000]), np.repeat([0, 1], [54_000, 46_000])
    nats, bits = compare(*sides), compare(*sides, base=2)
    assert nats.columns[0].js < 0.001 < bits.columns[0].js
    assert not nats.changed and not bits.changed
    assert bits.min_effect == pytest.approx(0.001 / math.log(2))
    assert bits.columns[0].kl == pytest.approx(nats.columns[0].kl / math.log(2))
    assert compare(*sides, base=2, min_effect=0.001).changed


def test_new_and_vanished_labels_are_named():
    column = only(["red"] * 150 + ["blue"] * 50, ["red"] * 75 + ["green"] * 25)
    assert (column.new, column.vanished, column.unseen) == (("green",), ("blue",), 0.25)
    assert {level.label for level in column.moved} == {"green", "blue"}
    assert 'new: "green" (25.0% of rows)' in column.notes
    assert 'vanished: "blue" (25.0% of rows)' in column.notes
    assert any(note.startswith("KL reads low: 25.0%") for note in column.notes)
    assert math.isfinite(column.psi)


def test_a_rare_new_label_is_noted_unless_rare_labels_are_the_rule():
    column = only(["a", "b"] * 1000, ["a", "b"] * 1000 + ["c"])
    assert (column.changed, column.notes) == (False, ('new: "c" (under 0.1% of rows)',))
    column = only(*np.random.default_rng(11).zipf(1.2, (2, 5000)).astype(str))
    assert (column.changed, len(column.new), column.notes) == (False, 100, ())


def test_a_rise_in_the_missing_share_is_a_change():
    values = np.random.default_rng(4).normal(size=1000)
    column = only(values, np.where(np.arange(1000) < 200, np.nan, values))
    assert column.changed
    assert (column.missing.reference, column.missing.current) == (0, 0.2)
    assert column.moved[0] == column.missing
    assert "missing went from 0.0% to 20.0%" in column.notes


@pytest.mark.parametrize("rows", [2000, 20_000])
def test_a_range_that_moved_is_named_by_bounds_that_give_its_shares(rows):
    reference, current = np.random.default_rng(5).normal([[50], [60]], 10, size=(2, rows))
    column = only(reference, current)
    low = next(level for level in column.moved if level.label.startswith("under "))
    bound = float(low.label.removeprefix("under "))
    assert low.reference == pytest.approx(np.mean(reference < bound), abs=0.005)
    assert low.current == pytest.approx(np.mean(current < bound), abs=0.005)
    assert sum(level.reference for level in column.levels) == pytest.approx(1)
    assert sum(level.current for level in column.levels) == pytest.approx(1)


@pytest.mark.parametrize("rows", [3000, 30_000])
def test_a_heavy_value_is_named_as_itself(rows):
    rng = np.random.default_rng(6)
    reference, current = (rng.exponential(size=rows) * (rng.random(rows) < share) for share in (0.1, 0.3))
    assert {level.label for level in only(reference, current).moved} == {"0", "over 0"}


def test_the_picture_of_many_labels_holds_every_row():
    rng = np.random.default_rng(7)
    column = only(rng.integers(100, size=5000).astype(str), rng.integers(50, size=5000).astype(str))
    assert len(column.levels) <= 16
    assert sum(level.reference for level in column.levels) == pytest.approx(1)


def test_thirty_rows_are_enough_against_a_large_reference():
    rng = np.random.default_rng(8)
    reference = rng.normal(size=200_000)
    assert only(reference, rng.normal(1.2, size=30)).changed
    assert not only(reference, rng.normal(size=30)).changed


def test_constant_and_empty_columns_are_unchanged_and_cost_no_power():
    rng = np.random.default_rng(9)
    sides = [{"x": rng.normal(mean, size=300), "one": [1] * 300, "none": [None] * 300} for mean in (0, 0.3)]
    x, one, none = compare(*sides).columns
    assert (one.js, one.kl, one.p_value, one.notes) == (0, 0, 1, ("constant",))
    assert (none.js, none.changed, none.notes) == (0, False, ("all missing",))
    assert x.p_adjusted == x.p_value < 1
    assert only([1] * 50, [2] * 50).changed


def test_bins_fix_the_resolution():
    reference, current = np.random.default_rng(10).normal(0, [[1], [2]], size=(2, 3000))
    assert only(reference, current).changed
    assert not only(reference, current, bins=2).changed


def test_the_result_pickles_and_is_strict_json():
    result = compare({"a": [1, 2] * 50, "b": ["x", "y"] * 50}, {"a": [1, 3] * 50, "b": ["x", "y"] * 50})
    assert pickle.loads(pickle.dumps(result)) == result
    listed = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert listed["changed"] is True
    assert [(each["name"], each["changed"]) for each in listed["columns"]] == [("a", True), ("b", False)]
    assert {"js", "kl", "psi", "p_value", "p_adjusted", "notes"} <= listed["columns"][0].keys()
    assert list(result.to_pandas()["changed"]) == [True, False]


@pytest.mark.parametrize(
    "bad", [{"alpha": 0}, {"alpha": 5}, {"alpha": "0.05"}, {"min_effect": -1}, {"min_effect": 1}, {"bins": 1}]
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} is"):
        compare([1, 2], [1, 2], **bad)


def test_an_error_says_which_table():
    with pytest.raises(InputError, match=r"current table.*no rows"):
        compare([1, 2], [])


def test_three_rows_a_side_cannot_show_a_change():
    (column,) = compare([0.1, 0.2, 0.3], [0.4, 0.5, 0.6]).columns
    assert (column.p_value, column.changed) == (pytest.approx(2 / 20), False)


def test_a_cap_is_told_as_a_pile_and_a_lost_tail_that_do_not_overlap():
    reference, current = np.random.default_rng(12).lognormal(size=(2, 5000))
    tail, pile = only(reference, np.minimum(current, 3.6)).moved[:2]
    low, high = map(float, pile.label.split(" to "))
    assert low <= 3.6 < high <= float(tail.label.removesuffix(" and over"))
    assert (tail.reference, tail.current, pile.current) == pytest.approx((0.1, 0, 0.1), abs=0.015)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, shift: rng.integers(2003, 2010 + 3 * shift, 3000) * 1.5,
        lambda rng, shift: np.where(
            rng.random(3000) < 0.04, 11755.6, rng.lognormal(9 + shift, 1, 3000).round(1)
        ),
        lambda rng, shift: 61 + rng.integers(400 + 200 * shift, size=3000) * 0.015,
    ],
)
def test_every_range_is_true_of_the_rows(draw):
    rng = np.random.default_rng(13)
    reference, current = draw(rng, 0), draw(rng, 1)
    column, number = only(reference, current), r"(-?[\d.]+)"
    rules = {
        f"{number} to {number}": lambda x, a, b: (x >= a) & (x < b),
        f"{number} through {number}": lambda x, a, b: (x >= a) & (x <= b),
        f"over {number}, under {number}": lambda x, a, b: (x > a) & (x < b),
        f"over {number}, up to {number}": lambda x, a, b: (x > a) & (x <= b),
        f"under {number}": np.less,
        f"over {number}": np.greater,
        f"{number} and over": np.greater_equal,
        f"{number} and under": np.less_equal,
        number: np.equal,
    }
    for level in (*column.moved, *column.levels):
        ((rule, ends),) = [
            (rule, found.groups())
            for text, rule in rules.items()
            if (found := re.fullmatch(text, level.label))
        ]
        shares = [rule(side.round(9), *map(float, ends)).mean() for side in (reference, current)]
        assert shares == pytest.approx([level.reference, level.current], abs=0.006), level
