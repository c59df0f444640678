"""A user who filters the raw table by a segment's label gets its rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infosift
from tests.analyses.explain.reading import assert_true_of

SHAPES = {
    "normal": lambda z: z,
    "cents": lambda z: np.round(np.exp(2 * z + 3), 2),
    "tenths in 32 bits": lambda z: np.round(10 * z, 1).astype(np.float32),
    "whole": lambda z: np.round(400 * z).astype(int),
    "whole with gaps": lambda z: pd.array(np.where(z > 1.5, None, np.round(20 * z)), "Int64"),
    "bytes": lambda z: np.clip(40 * z + 128, 0, 255).astype(np.uint8),
    "mostly zero": lambda z: np.maximum(z - 0.5, 0) * 1000,
    "capped": lambda z: np.minimum(z, 0.7321),
    "coded": lambda z: np.where(z < -1, -999, np.round(10 * z + 50, 2)),
    "infinite": lambda z: np.where(abs(z) > 1.5, np.inf * z, z),
    "tiny": lambda z: z * 1e-200,
    "huge": lambda z: z * 1e300,
    "far from zero": lambda z: 1.7e9 + z,
    "past 2**53": lambda z: 2**60 + np.round(200 * z).astype(int),
    "days": lambda z: np.datetime64("1971-06-01") + (500 * z).astype("m8[D]"),
    "instants": lambda z: np.datetime64("2024-01-01", "ns") + (1e14 * z).astype("m8[ns]"),
    "durations": lambda z: (20_000 * abs(z + 2)).astype("m8[s]"),
    "labels": lambda z: np.char.add("l", np.round(8 * z).astype(int).astype(str)),
}


def table(shape, rows, seed):
    random = np.random.default_rng(seed)
    z = random.normal(size=rows)
    return pd.DataFrame({"x": SHAPES[shape](z)}), 2 * z + random.logistic(size=rows)


@pytest.mark.parametrize("rows", [900, 25_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_labels_are_true_of_every_kind_of_column(shape, rows):
    frame, latent = table(shape, rows, 0)
    result = infosift.explain(frame, latent > 1)
    assert len(result.columns[0].segments) > 2
    assert_true_of(result, frame, latent > 1)


@given(st.sampled_from(list(SHAPES)), st.sampled_from([40, 300, 12_000]), st.integers(0, 99), st.booleans())
def test_labels_are_true_for_means_and_under_weights(shape, rows, seed, weighted):
    frame, latent = table(shape, rows, seed)
    weights = np.random.default_rng(seed).lognormal(size=rows) if weighted else None
    result = infosift.explain(frame, latent, monotone=seed % 2 == 1, columns="x", weights=weights)
    assert_true_of(result, frame, latent, weights)


def test_the_bounds_select_the_same_rows_as_the_label():
    frame, latent = table("mostly zero", 25_000, 0)
    for segment in infosift.explain(frame, latent).columns[0].segments:
        lower, upper = segment.lower or -np.inf, segment.upper or np.inf
        assert frame.x.between(lower, upper, "left").sum() == segment.rows


def labels(x, y, **options):
    return [segment.label for segment in infosift.explain({"x": x}, y, **options).columns[0].segments]


@pytest.mark.parametrize(
    ("low", "high", "step", "expected"),
    [(0, 1, 0.37, "0.37"), (0, 200_000, 50_000, "50,000"), (-3, 3, 0, "0"), (0, 0.001, 0.0004, "0.0004")],
)
def test_a_step_at_a_round_number_is_named_by_it(low, high, step, expected):
    random = np.random.default_rng(1)
    x = random.uniform(low, high, 20_000)
    y = random.random(20_000) < np.where(x >= step, 0.6, 0.1)
    assert labels(x, y) == [f"under {expected}", f"{expected} or more"]


def test_dates_are_cut_at_the_start_of_a_month():
    random = np.random.default_rng(2)
    x = np.datetime64("2019-01-01", "s") + random.integers(10**8, size=5000)
    y = random.random(5000) < np.where(x >= np.datetime64("2020-03"), 0.6, 0.1)
    assert labels(x, y) == ["before 2020-03-01", "2020-03-01 or later"]


def test_a_date_that_matters_by_its_weekday_is_grouped_so():
    days = np.datetime64("2024-01-01") + np.random.default_rng(0).permutation(700)
    result = infosift.explain({"day": days}, ~np.is_busday(days))
    assert [each.label for each in result.columns[0].segments] == ["Saturday or Sunday", "Monday to Friday"]
    assert "where the weekday of day is Saturday or Sunday" in result.columns[0].sentence


@pytest.mark.parametrize("rows", [3000, 30_000])
def test_missing_values_and_codes_stay_apart_even_at_their_neighbours_rate(rows):
    random = np.random.default_rng(3)
    x = random.uniform(20, 80, rows)
    y = random.random(rows) < np.where(x >= 50, 0.9, 0.1)
    x[(x < 50) & (random.random(rows) < 0.1)] = -999
    x[(x >= 50) & (random.random(rows) < 0.1)] = np.nan
    assert labels(x, y) == ["-999", "0 to under 50", "50 or more", "missing"]


@pytest.mark.parametrize("rows", [3000, 30_000])
def test_a_common_value_with_a_rate_of_its_own_is_named(rows):
    random = np.random.default_rng(4)
    x = np.where(random.random(rows) < 0.3, 0, random.normal(size=rows))
    assert labels(x, random.random(rows) < np.where(x == 0, 0.9, 0.1)) == ["under 0", "0", "over 0"]


def test_words_among_numbers_stay_apart(tmp_path):
    cells = [f"{row % 97}.5,{int(row % 97 >= 40)}" for row in range(2000)] + ["refused,1", "refused,0"] * 20
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *cells]))
    segments = infosift.explain(tmp_path / "t.csv", "y", positive=1, groups=False).columns[0].segments
    assert [(each.label, each.rate) for each in segments] == [
        ("under 40", 0),
        ("40 or more", 1),
        ("refused", 0.5),
    ]


def test_a_label_that_reads_like_a_gap_or_a_list_is_quoted():
    x = ["missing", "salt, coarse", None] * 100
    assert labels(x, [0, 1, 0] * 100) == ['"salt, coarse"', '"missing"', "missing"]


@pytest.mark.parametrize(
    ("file", "target", "reading"),
    [
        ("titanic.csv", "Survived", {}),
        ("bank.csv", "y", {"sep": ";"}),
        ("adult.data", 14, {"header": None, "skipinitialspace": True}),
        ("AmesHousing.txt", "SalePrice", {"sep": "\t"}),
        ("winequality-white.csv", "quality", {"sep": ";"}),
    ],
)
def test_labels_are_true_of_real_tables(real_data, file, target, reading):
    frame = pd.read_csv(real_data / file, **reading).rename(columns=str)
    result = infosift.explain(frame, str(target))
    assert len(result.columns) >= 5
    assert_true_of(result, frame, frame[str(target)])


def test_durations_are_cut_at_whole_hours():
    random = np.random.default_rng(2)
    x = random.integers(86_400, size=5000).astype("m8[s]")
    y = random.random(5000) < np.where(x >= np.timedelta64(9, "h"), 0.9, 0.1)
    assert labels(x, y) == ["under 9:00:00", "9:00:00 or more"]
