import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

import infosift
from infosift.present.wording import clipped, clipped_apart, information, printable, width


def test_names_are_printed_as_typed(result_of, awkward):
    text = str(result_of(awkward))
    assert [name for name in awkward if name not in " ".join(text.split())] == []


def test_a_name_cannot_drive_the_terminal(result_of):
    text = str(
        result_of(["red\x1b[31m", "bell\a", "two\nlines", "\u202eback", "\x9b2J"], notices=("\x1b[2J",))
    )
    assert all(line.isprintable() for line in text.split("\n"))
    assert r"red\x1b[31m" in text


def test_long_names_fit_the_width(result_of):
    names = [f"how satisfied were you with the service on visit number {visit}" for visit in range(6)]
    assert max(map(width, str(result_of(names)).splitlines())) <= 100


def test_long_names_that_differ_only_in_the_middle_stay_apart(result_of):
    names = [f"{'survey_wave_' * 5}{side}{'_satisfaction' * 5}" for side in ("XYZ", "XYW", "QYZ", "XQZ")]
    letters = "".join(filter(str.isupper, str(result_of(names))))
    assert "Q" in letters and "W" in letters and "…" not in str(result_of(names))


@given(st.lists(st.text("ab…年", max_size=60), max_size=8), st.integers(3, 40))
def test_clipped_names_are_alike_only_if_they_were(middles, most):
    names = [f"{'x' * 30}{middle}{'y' * 30}" for middle in middles]
    assert len(set(clipped_apart(names, most))) == len(set(names))


def test_the_answer_comes_before_the_table(ranking_of):
    subject, answer, _, headings, *_ = str(ranking_of(["a", "b"])).splitlines()
    assert subject == "a: 2 classes, 1,000 rows, entropy 0.690 nats"
    assert answer == "Best: a, 0.5000 nats. 2 of 2 columns are clearly above chance"
    assert headings.split() == ["column", "kind", "score", "share", "gain", "chance", "p"]


def test_a_leader_that_may_be_chance_is_called_so(ranking_of):
    result = ranking_of(["a"])
    doubtful = [dataclasses.replace(result.columns[0], p_adjusted=0.4)]
    assert "no column is clearly above chance" in str(dataclasses.replace(result, columns=tuple(doubtful)))


def test_a_long_table_is_cut_with_a_way_to_the_rest(ranking_of):
    text = str(ranking_of([f"gene{number}" for number in range(2000)]))
    assert "gene24 " in text and "gene25 " not in text
    assert "... and 1,975 more: to_dict()" in text


def test_wide_characters_keep_the_columns_aligned(ranking_of):
    rows = [line for line in str(ranking_of(["age", "年龄", "é"])).splitlines() if "numeric" in line]
    assert len(rows) == 3 and len(set(map(width, rows))) == 1


def test_print_shows_the_notices(result_of):
    assert str(result_of(["a", "b"], notices=("-200 looks like a code.",))).endswith(
        "NOTICE: -200 looks like a code."
    )


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.41234, "0.4123"), (2.4e-18, "2.4e-18"), (float("inf"), "inf"), (None, "")],
)
def test_a_small_value_is_not_shown_as_zero(value, text):
    assert information(value) == text


@given(st.text(), st.integers(3, 40))
def test_clipped_text_fits_and_short_text_stays(text, most):
    text = printable(text)
    assert width(clipped(text, most)) <= most
    assert (clipped(text, most) == text) == (width(text) <= most)


@pytest.mark.parametrize("name", ["x", "a_name_that_is_far_longer_than_there_is_room_for"])
def test_a_ranking_shows_its_intervals_within_the_width(name):
    y = [0, 1] * 20_000
    table = {name: y, "weak": [0, 1, 1, 0, 0] * 8000, "id": [f"r{row}" for row in range(40_000)]}
    result = infosift.rank(table, y)
    best = result.columns[0]
    assert f"{best.low:.4f} to {best.high:.4f}" in str(result)
    assert max(map(len, str(result).splitlines())) <= 100
