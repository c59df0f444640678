"""Differences in how two tables are written are reported, and are not drift."""

import numpy as np
import pandas as pd
import pytest

from infosift import InputError, compare

COUNTS = np.random.default_rng(0).integers(5, size=600)
TENTHS = np.random.default_rng(1).integers(30, size=600) / 10


def differences(result):
    return [(each.name, each.difference) for each in result.format_differences]


def test_columns_match_by_name_in_any_order():
    reference = pd.DataFrame(
        np.random.default_rng(2).normal([0, 10, 20, 30], size=(500, 4)), columns=list("abcd")
    )
    current = reference[list("dbac")].assign(b=reference["b"] + 1)
    assert [each.name for each in compare(reference, current).columns if each.changed] == ["b"]


def test_columns_on_one_side_and_renamed_ones_are_listed():
    result = compare({"old": COUNTS, "Age": COUNTS}, {"age ": COUNTS, "new": COUNTS})
    assert [(each.name, each.changed) for each in result.columns] == [("old", True), ("Age", False)]
    assert differences(result) == [
        ("old", "only in the reference"),
        ("Age", 'called "age " in the current table'),
        ("new", "only in the current table"),
    ]
    assert 'only in the current table: "new"' in result.notices[0]


def test_options_may_name_a_column_that_one_side_lacks():
    sides = {"a": COUNTS, "b": COUNTS, "old": COUNTS}, {"b": COUNTS + 1, "a": COUNTS, "new": COUNTS}
    assert differences(compare(*sides, ignore=["old", "new"])) == []
    chosen = compare(*sides, columns=["a", "new"], categorical=["a", "old"])
    assert [(each.name, each.kind, each.changed) for each in chosen.columns] == [("a", "categorical", False)]
    assert differences(chosen) == [("new", "only in the current table")]
    with pytest.raises(InputError, match='No column named "c"'):
        compare(*sides, ignore="c")
    with pytest.raises(InputError, match="left to use"):
        compare(*sides, columns="old")


def test_two_single_columns_match_whatever_their_names():
    assert compare(pd.Series(COUNTS, name="march"), pd.Series(COUNTS + 1, name="april")).changed


def test_tables_with_no_name_in_common_are_refused():
    with pytest.raises(InputError, match=r'no column in common.*"a" and "b".*"x0" and "x1"'):
        compare({"a": COUNTS, "b": COUNTS}, np.ones((5, 2)))


@pytest.mark.parametrize(
    ("reference", "current"),
    [
        (COUNTS, COUNTS.astype(float)),
        (COUNTS.astype(np.uint8), COUNTS.astype(np.int32)),
        (TENTHS, TENTHS.astype(np.float32)),
        (COUNTS.astype("M8[D]"), COUNTS.astype("M8[D]").astype("M8[ns]")),
        (COUNTS.astype("m8[s]"), COUNTS.astype("m8[s]").astype("m8[us]")),
        (pd.array([1, 2, None] * 200, "Int64"), np.array([1, 2, np.nan] * 200)),
        (pd.Categorical(COUNTS.astype(str), categories=list("9876543210")), COUNTS.astype(str)),
    ],
)
def test_how_values_are_stored_makes_no_difference(reference, current):
    for result in (compare(reference, current), compare(current, reference)):
        assert (result.columns[0].js, result.columns[0].p_value, differences(result)) == (0, 1, [])


@pytest.mark.parametrize(
    ("convert", "difference"),
    [
        (lambda bits: bits.astype(str), "numeric to categorical"),
        (lambda bits: bits > 0, "numeric to boolean"),
    ],
)
def test_a_changed_type_is_still_compared_if_the_values_match(convert, difference):
    bits = COUNTS // 4
    same = compare(bits, convert(bits))
    assert (same.changed, differences(same)) == (False, [("x0", f"the type changed from {difference}")])
    assert compare(bits, convert(1 - bits)).changed


@pytest.mark.parametrize("current", [np.array(list("abcde"))[COUNTS], COUNTS.astype("M8[D]")])
def test_a_changed_type_with_other_values_is_a_change(current):
    result = compare(COUNTS, current)
    assert result.changed
    assert "the type changed from numeric" in differences(result)[0][1]


@pytest.mark.parametrize("values", [TENTHS, COUNTS.astype(str), COUNTS > 1, COUNTS.astype("M8[D]")])
@pytest.mark.parametrize("empty", [np.full(600, np.nan), pd.Series([None] * 600, dtype="string")])
def test_a_column_that_emptied_has_changed_and_has_no_type(values, empty):
    for result in (compare(values, empty), compare(empty, values)):
        assert result.changed
        assert differences(result) == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (["<=50K", ">50K"], ["<=50K.", ">50K."], "only by a final dot"),
        (["Male", "Émile"], ["MALE", "ÉMILE"], "only in letter case"),
        (["New York", "St. Paul"], ["new-york", "St Paul"], "case, spacing or punctuation"),
        (["A", "A-"], ["a", "a-"], "only in letter case"),
        (["x", "?"], ["x", None], 'missing is "?" in the reference, and a blank'),
        (["x", "NA"], ["x", "null"], 'missing is "NA" in the reference, and "null"'),
    ],
)
def test_respelled_labels_are_noted_and_then_compared_as_the_same(old, new, said):
    reference = [old[0]] * 300 + [old[1]] * 100
    result = compare(reference, [new[0]] * 150 + [new[1]] * 50)
    assert (result.changed, result.columns[0].js) == (False, 0)
    assert said in differences(result)[0][1]
    assert said in result.columns[0].notes[0]
    assert compare(reference, [new[0]] * 50 + [new[1]] * 150).changed


def test_a_second_spelling_beside_the_first_is_the_same_label():
    result = compare(["Male", "Female"] * 200, ["Male", "male", "Female", "Female"] * 100)
    assert not result.changed
    assert differences(result) == [("x0", 'labels differ only in letter case: "Male" is now "male"')]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["A", "A"], ["A", "A-"]),
        (["C", "x"], ["C++", "x"]),
        (["<50", "x"], [">50", "x"]),
        (["1.5 l", "x"], ["15 l", "x"]),
        (["-1", "x"], ["1", "x"]),
        (["a", "A"], ["a", "a"]),
        (["Ab", "ab", "ab"], ["Ab", "Ab", "ab"]),
        (["x", "x"], ["x", "?"]),
    ],
)
def test_labels_that_only_look_alike_stay_apart(old, new):
    result = compare(old * 200, new * 200)
    assert result.changed
    assert differences(result) == []


def test_stray_words_among_numbers_are_levels_on_either_side(tmp_path):
    def written(word):
        path = tmp_path / f"{word}-{len(list(tmp_path.iterdir()))}.csv"
        cells = (word if word and row % 20 == 0 else str(value) for row, value in enumerate(TENTHS))
        path.write_text("\n".join(["dose", *cells]))
        return path

    (column,) = compare(written(""), written("refused")).columns
    assert (column.kind, column.changed, column.new) == ("numeric", True, ("refused",))
    respelled = compare(written("refused"), written("REFUSED"))
    assert not respelled.changed
    assert "letter case" in differences(respelled)[0][1]


def test_a_small_file_in_which_a_label_column_holds_only_na_is_no_different(tmp_path):
    (tmp_path / "old.csv").write_text("pool\n" + "NA\n" * 995 + "good\n" * 5)
    (tmp_path / "new.csv").write_text("pool\n" + "NA\n" * 100)
    result = compare(tmp_path / "old.csv", tmp_path / "new.csv")
    assert (result.changed, differences(result)) == (False, [])


def test_a_long_tail_is_respelled_only_along_with_the_common_labels():
    reference, current = np.char.add("Word", np.random.default_rng(3).zipf(1.2, (2, 20_000)).astype(str))
    lowered = compare(reference, np.char.lower(current))
    assert lowered.columns[0].p_value == pytest.approx(compare(reference, current).columns[0].p_value)
    assert "letter case" in differences(lowered)[0][1]
    assert differences(compare(np.append(reference, "Once"), np.append(current, "once"))) == []
