"""A column of text is typed from all its cells."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infosift import InputError
from infosift.sources.buffers import strings
from infosift.sources.overrides import Missing
from infosift.sources.text.census import census_of, some_numbers
from infosift.sources.text.missing_words import MISSING_WORDS
from infosift.sources.text.parsing import parse
from infosift.sources.text.ranges import parse_range

JANUARY_31 = datetime(2024, 1, 31)


@pytest.fixture
def column(read):
    def typed(cells, *, separator="\t", **options):
        table = read(
            "".join(f"{cell}{separator}k\n" for cell in ["v", *cells]),
            separator=separator,
            header=True,
            skip_rows=0,
            **options,
        )
        return table.columns["v"], table.kinds["v"], table.notices

    return typed


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " +2 ", "-.5", "1e3", "5.", "-inf"], [1, 2, -0.5, 1000, 5, -np.inf]),
        (["1,5", "1.234,5", "1.234", "2"], [1.5, 1234.5, 1234, 2]),
        (["1,234", "1,234,567", "12"], [1234, 1234567, 12]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234e2", "5"], [123.4, 5]),
        (["1.234e2", "0,5"], [123.4, 0.5]),
        (["1\u00a0234,5", "1 000", "1'000.5", "12,34,567"], [1234.5, 1000, 1000.5, 1234567]),
        (["1.1%", "50 %"], [0.011, 0.5]),
        (["$1,200.50", "-$3", "($4.00)", "0"], [1200.5, -3, -4, 0]),
        (["3,50 €", "12 €"], [3.5, 12]),
        (["\u22125", "5.5-", "(5)", "\uff11\uff12"], [-5, -5.5, -5, 12]),
        (["1", "NA", "?", "n/a", "#DIV/0!", "", "NaN", "null"], [1] + [None] * 7),
        (["9007199254740993", "9007199254740992", "", "1"], [2**53 + 1, 2**53, None, 1]),
        (["007", "7.5"], [7, 7.5]),
        (["NA", ""], [None, None]),
    ],
)
def test_numbers(column, cells, values):
    assert column(cells) == (values, "numeric", "")


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "123", "0123"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["NA", "None", "Gd"],
        ["1.10", "1.1", "a", "b", "c"],
        ["1.2.10", "1.2.11"],
        ["0x1F", "0x20"],
        ["10.0.0.1", "192.168.100.200", "8.8.8.8"],
        ["5 kg", "5 g"],
        ["0-5", "6-10", "11+"],
    ],
)
def test_labels_keep_their_spelling(column, cells):
    assert column(cells) == (cells, "categorical", "")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *(
            (cell, JANUARY_31)
            for cell in [
                "2024-01-31",
                "2024/1/31",
                "31/01/2024",
                "1/31/24",
                "31.01.2024",
                "31-Jan-24",
                "January 31st, 2024",
            ]
        ),
        ("Wed, 31 Jan 2024 01:00:00 +0100", JANUARY_31),
        ("2024-01-30T19:00:00-05:00", JANUARY_31),
        ("2024-01-31T00:00:00.250Z", JANUARY_31 + timedelta(seconds=0.25)),
        ("1/31/2024 12:30 AM", JANUARY_31 + timedelta(minutes=30)),
        ("03.04.2020", datetime(2020, 4, 3)),
        ("2024-01", datetime(2024, 1, 1)),
        ("Feb 2024", datetime(2024, 2, 1)),
        ("Feb-24", datetime(2024, 2, 1)),
        ("31JAN2024", JANUARY_31),
        ("31jan2024:01:00:00", JANUARY_31 + timedelta(hours=1)),
        ("Wed Jan 31 01:00:00 +0100 2024", JANUARY_31),
        ("2024年1月31日", JANUARY_31),
        ("3 PM", timedelta(hours=15)),
        ("1:23.75", timedelta(seconds=83.75)),
        ("2 days 01:00:00.500000", timedelta(days=2, hours=1, seconds=0.5)),
        ("-1 days +23:00:00", timedelta(hours=-1)),
        ("1 day, 2:00:00", timedelta(hours=26)),
        ("18.00.00", timedelta(hours=18)),
        ("1:05 pm", timedelta(hours=13, minutes=5)),
    ],
)
def test_dates_and_times(column, cell, value):
    assert column([cell, "NA"]) == ([value, None], "date", "")


def test_a_day_that_does_not_exist_is_a_word(column):
    assert column(["2024-01-31", "2024-01-31", "2023-02-30"])[0] == [JANUARY_31, JANUARY_31, "2023-02-30"]


def test_booleans_in_any_case(column):
    assert column(["TRUE", "false", "True", "NA"])[:2] == (["True", "False", "True", None], "boolean")


def test_padding_and_composition_do_not_make_levels(column):
    assert set(column(["São Paulo", " Sa\u0303o Paulo ", "São\u00a0Paulo\0"])[0]) == {"São Paulo"}


def test_stray_words_keep_levels_of_their_own(column):
    values, kind, notices = column([*range(20), "refused", "<0,01", "refused"])
    assert (values[19:], kind) == ([19, "refused", "<0.01", "refused"], "numeric")
    assert '"<0,01" and "refused" in 3 rows' in notices


def test_bounds_do_not_count_against_numbers(column):
    values, kind, notices = column(["<1"] * 9 + [2, "10+"])
    assert (values[-3:], kind) == (["<1", 2, "10+"], "numeric")
    assert "interval" in notices


@pytest.mark.parametrize(
    "bound", ["<1", "under 1", "Less than $1", "≤ 1", "1 or fewer", "over 9", "9 and above", ">= 9", "9+"]
)
def test_every_bound_that_fit_reads_leaves_a_column_numeric(column, bound):
    assert parse_range(bound) is not None
    assert column([bound] * 9 + [2, 3])[1] == "numeric"


@pytest.mark.parametrize("word", MISSING_WORDS)
def test_missing_words_are_missing_among_numbers_and_labels_among_labels(column, word):
    assert column([1, word.upper(), 2]) == ([1, None, 2], "numeric", "")
    assert column(["a", word, "b"])[0] == ["a", word, "b"]


def test_a_common_word_among_measurements_does_not_make_them_labels(column):
    assert column(["none"] * 80 + [index + 0.5 for index in range(30)])[1] == "numeric"


@pytest.mark.parametrize(
    ("cells", "guessed", "remedy", "option", "settled"),
    [
        (["1,234", "12"], 1234, 'decimal=","', {"decimal": ","}, 1.234),
        (["03/04/2020"], datetime(2020, 3, 4), "day_first=True", {"day_first": True}, datetime(2020, 4, 3)),
        (["07", *range(20)], "07", "numeric=", {"numeric": ["v"]}, 7),
        (["5 kg", "7 kg"], 5, "categorical=", {"categorical": ["v"]}, "5 kg"),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(column, cells, guessed, remedy, option, settled):
    values, _, notices = column(cells)
    assert values[0] == guessed
    assert remedy in notices
    values, _, notices = column(cells, **option)
    assert (values[0], notices) == (settled, "")


def test_other_columns_settle_a_doubt_even_if_they_are_not_read(read):
    text = "a;b;c;d\n1.234;0,5;03/04/2020;25/12/2020\n"
    assert read(text, columns=["a"]).columns == {"a": [1234]}
    assert (read(text).columns["c"], read(text).notices) == ([datetime(2020, 4, 3)], "")


def test_numeric_refuses_a_column_of_words(column):
    with pytest.raises(InputError, match=r'"v" should hold numbers.*"low"'):
        column(["low", "high"], numeric=["v"])


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("1", "1.6", 1, 1.6),
        ("1", "", 1, None),
        ("123", "00123", "123", "00123"),
        ("1.234", "1,5", 1234, 1.5),
        ("1", "9007199254740993", 1, 2**53 + 1),
        ("", "word", None, "word"),
        ("03/04/2020", "25/04/2020", datetime(2020, 4, 3), datetime(2020, 4, 25)),
    ],
)
def test_the_last_cell_counts_as_much_as_the_first(column, shrink, early, late, first, last):
    shrink(700)
    values = column([early] * 500 + [late])[0]
    assert (values[0], values[-1]) == (first, last)


@given(
    st.lists(
        st.from_regex(r"[-+ ]?[0-9]{0,4}[.,]?[0-9]{0,4}(e-?[0-9]{1,2})?|NA|[0-9]{15,20}", fullmatch=True),
        min_size=1,
        max_size=3,
    )
)
def test_the_quick_way_to_read_numbers_agrees_with_the_careful_one(cells):
    quick_way, careful_way = (parse(strings(cells), 1, Missing(), verbatim=way) for way in (False, True))
    quick, careful = census_of([quick_way]), census_of([careful_way])
    assert quick.form_counts.tolist() == careful.form_counts.tolist()
    assert some_numbers(quick_way, 0, 9) == some_numbers(careful_way, 0, 9)


def test_small_whole_numbers_of_every_length(column):
    cells = [*range(0, 10_000, 7), "", 9999]
    assert column(cells)[0] == [None if cell == "" else cell for cell in cells]


def test_a_wide_table_of_mixed_columns(read):
    kinds = [("1", "2"), ("1.5", ""), ("a", "b"), ("007", "7"), ("3", "4"), ("true", "false")] * 40
    table = read("\n".join(",".join(row) for row in zip(*kinds, strict=True)), header=False)
    expected = [[1, 2], [1.5, None], ["a", "b"], ["007", "7"], [3, 4], ["True", "False"]]
    assert list(table.columns.values()) == expected * 40


@pytest.mark.parametrize(
    "cells",
    [
        ["1Fam"] * 240 + ["TwnhsE"] * 10 + ["Duplex"] * 5,
        ["1Story", "2Story"] * 50 + ["SLvl"],
        ["3G", "4G", "5G"],
        ["64GB", "128GB"],
        ["4th", "5th", "30th"],
        ["5k"] * 50 + ["5"],
        list("23456789JQKA") * 5,
        ["1", "X", "2"] * 9,
        ["0"] * 95 + list("abc"),
        ["100", "200", "300"] * 5 + ["abc", "def"] * 40,
        ["2009-10", "2010-11", "2011-12"] * 9 + ["2012-13"],
    ],
)
def test_categories_that_have_digits_are_not_numbers_with_strays(column, cells):
    assert column(cells)[:2] == (cells, "categorical")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([f"{size}GB" for size in range(21)], list(range(21))),
        (["5kg", "7kg"], [5, 7]),
        (["1 day", "2 days"], [1, 2]),
        ([" $ -   ", " $ 5.00 ", " $ (3.00)"], [0, 5, -3]),
        ([1, 2, 3, 4, 5, "unsure"], [1, 2, 3, 4, 5, "unsure"]),
    ],
)
def test_quantities_stay_numbers(column, cells, values):
    assert column(cells)[:2] == (values, "numeric")


def test_one_comma_among_many_points_is_a_doubt(column):
    assert "decimal=" in column(["1.125"] * 30 + ["1,5"])[2]


@pytest.mark.parametrize("cells", [["12:61", "1:05:60"], ["1/2/2020 10:75", "0/1/2020"], ["$ (5", "(5"]])
def test_what_only_has_the_shape_of_a_value_is_a_label(column, cells):
    assert column(cells)[:2] == (cells, "categorical")


@pytest.mark.parametrize("pattern", ["%m/%d/%Y %H:%M:%S", "%d %B %Y %I:%M:%S %p", "%Y-%m-%dT%H:%M:%SZ"])
def test_dates_agree_with_the_calendar(column, pattern):
    seconds = np.random.default_rng(0).integers(-(10**10), 10**10, 500).tolist()
    moments = [JANUARY_31 + timedelta(seconds=each) for each in seconds]
    assert column([moment.strftime(pattern) for moment in moments])[0] == moments


def test_percentages_are_the_floats_nearest_to_their_decimals(column):
    cells = [f"{each:.4f}" for each in np.random.default_rng(0).normal(0, 80, 500)]
    assert column([f"{cell}%" for cell in cells])[0] == [float(f"{cell}e-2") for cell in cells]


@pytest.mark.parametrize(
    "cells",
    [
        ["1E2", "10E1", "2E3", "20E2"],
        ["1E2", "100"],
        [f"1.{minor}" for minor in range(13)],
        ["1,25", "1,250", "0,5"],
        ["007", "7", "7.5"],
        ["1.1", *(f"{number}.25" for number in range(3000)), "1.10"],
    ],
)
def test_spellings_that_merge_into_one_number_get_a_notice(column, cells):
    _, kind, notices = column(cells)
    assert (kind, "read as one number" in notices) == ("numeric", True)
    assert column(cells, categorical=["v"]) == (cells, "categorical", "")
    assert column(cells, numeric=["v"])[2] == ""


@pytest.mark.parametrize(
    "cells",
    [
        ["3.8", "3.9", "3.10", "3.11"],
        ["2.5", "3.50", "4.25"],
        ["5", "5.0", "+5", "0.5", ".5", "-0.0", "0", "1.50"],
        ["1E2", "2E2"],
    ],
)
def test_spellings_that_stay_apart_or_share_their_digits_get_none(column, cells):
    assert column(cells) == (list(map(float, cells)), "numeric", "")


def test_spellings_that_merge_into_one_time_get_a_notice(column):
    assert "read as one time" in column(["0:00", "9:47", "00:00.0"])[2]


def test_merged_spellings_are_traced_to_their_own_column_of_a_wide_table(read):
    columns = [("1.1", "2.5")] * 100 + [("1.10", "2.50")] * 100 + [("1.1", "1.10")]
    table = read("\n".join(",".join(row) for row in zip(*columns, strict=True)), header=False)
    assert table.notices.startswith('"x200" has both')
    assert table.notices.count("one number") == 1


@pytest.mark.parametrize("size", [30, 2**20])
def test_many_words_leave_a_column_numeric_only_beside_many_numbers(column, shrink, size):
    shrink(size)
    words = ["refused", "unsure"] * 20
    assert column([*range(21), *words])[1] == "numeric"
    assert column([*range(20), *words])[1] == "categorical"


def test_whole_numbers_beside_nothing_but_three_decimals_are_a_doubt(column):
    cells = [f"{number:,}".replace(",", ".") for number in range(900, 3000, 37)]
    assert 'decimal=","' in column(cells)[2]
    assert column(cells, decimal=",") == (list(range(900, 3000, 37)), "numeric", "")


@pytest.mark.parametrize("wholes", [[87, 979, 120], range(700, 1000, 37)])
def test_a_point_is_decimal_beside_whole_numbers_near_a_thousand(column, wholes):
    assert column([*wholes, "1.125"], separator=",") == ([*wholes, 1.125], "numeric", "")


def test_thousands_that_only_other_columns_suggest_get_a_notice(read):
    assert 'decimal="."' in read("a\tb\n1.125\t1,5\n2.250\t2,5\n").notices


@pytest.mark.parametrize("whole", ["0", "100", "999"])
def test_three_decimals_beside_a_floor_a_cap_or_a_code_stay_decimals(column, whole):
    cells = [f"{number / 7:.3f}" for number in range(10, 60)] + [whole] * 20
    values, _, notices = column(cells)
    assert (values, 'decimal=","' in notices) == (list(map(float, cells)), True)


def test_a_trailing_minus_is_a_grade_among_few_whole_numbers_and_a_sign_among_many(column):
    grades = ["1", "1-", "2", "2-"] * 5
    values, kind, notices = column(grades)
    assert (values, kind) == (grades, "categorical")
    assert '"1-"' in notices and "numeric=" in notices
    assert column([*map(str, range(30)), "2-"]) == ([*range(30), -2], "numeric", "")
