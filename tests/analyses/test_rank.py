import json
import pickle
from math import log

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse, stats
from sklearn.datasets import load_iris
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from sklearn.metrics import mutual_info_score

import infosift
from infosift import InputError, rank
from infosift.table import survey

METHODS = ["auto", "plugin", "knn", "mdl"]


def by_name(ranking):
    return {column.name: column for column in ranking.columns}


def scores(ranking):
    return {column.name: column.score for column in ranking.columns}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def mixed(rng):
    y = rng.integers(3, size=600)
    return {
        "number": np.where(rng.random(600) < 0.1, np.nan, y + rng.normal(size=600)),
        "count": rng.poisson(1 + y),
        "text": np.array(list("abcd"))[(y + rng.integers(2, size=600))],
        "flag": rng.random(600) < 0.2 + y / 5,
        "day": np.datetime64("2020-01-01", "ms") + (rng.integers(200, size=600) + 50 * y) * 86_400_000,
        "y": y,
    }


@pytest.mark.parametrize("method", ["auto", "plugin", "mdl"])
def test_quinlans_weather_gains(examples, method):
    gains = {c.name: c.gain for c in rank(examples / "weather.csv", "play", method=method, base=2).columns}
    expected = {"outlook": 0.246750, "humidity": 0.151836, "windy": 0.048127, "temperature": 0.029223}
    assert gains == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("file", "target", "gains", "digits"),
    [
        ("weather.nominal.arff", "play", {"outlook": 0.246750, "windy": 0.048127}, 6),
        ("agaricus-lepiota.data", "x0", {"x5": 0.906075}, 6),
        ("titanic.csv", "Survived", {"Sex": 0.217660}, 6),
        ("test_colon_s3.csv", "class", {"v765": 0.3755, "v1423": 0.3375, "v513": 0.3208}, 4),
    ],
)
def test_published_gains(real_data, file, target, gains, digits):
    columns = by_name(rank(real_data / file, target, base=2))
    assert {name: columns[name].gain for name in gains} == pytest.approx(gains, abs=10**-digits)


def test_titanic(real_data):
    ranking = rank(real_data / "titanic.csv", "Survived")
    columns = by_name(ranking)
    assert ranking.columns[0].name == "Sex"
    assert (columns["Name"].score, columns["Name"].notes) == (0, ("an ID",))
    assert columns["PassengerId"].p_adjusted > 0.05
    assert (ranking.groups, columns["Ticket"].score) == ("Ticket", 0)
    assert "informative mainly by being missing" in columns["Cabin"].notes


def test_whole_prices_are_a_numeric_target(real_data):
    ranking = rank(real_data / "AmesHousing.txt", "SalePrice")
    assert (ranking.target_kind, ranking.columns[0].name) == ("numeric", "Overall Qual")


def test_mdl_on_iris_matches_fselector():
    found = scores(rank(*load_iris(return_X_y=True), method="mdl"))
    assert [found[f"x{i}"] for i in range(4)] == pytest.approx(
        [0.4521286, 0.2672750, 0.9402853, 0.9554360], abs=1e-7
    )


def test_knn_matches_scikit_learn_without_ties(rng):
    x = rng.normal(size=(500, 3))
    number = x[:, 0] + x[:, 1] ** 2 + rng.normal(size=500)
    for y, theirs in ((number > 1, mutual_info_classif), (number, mutual_info_regression)):
        ranking = rank(x, y, method="knn")
        assert [scores(ranking)[f"x{i}"] for i in range(3)] == pytest.approx(
            theirs(x, y, random_state=0), abs=1e-6
        )
        assert ranking.columns[0].p_value is None


@pytest.mark.parametrize("levels", [(3, 2), (40, 5), (600, 300)])
def test_plugin_is_the_textbook_value_in_dense_and_hashed_tables(rng, levels):
    x, y = (rng.integers(size, size=2000).astype(str) for size in levels)
    (column,) = rank({"x": x}, y, method="plugin").columns
    assert column.score == column.gain == pytest.approx(mutual_info_score(x, y))


def test_the_p_value_of_a_full_table_is_the_g_test(rng):
    x, y = rng.integers(4, size=(2, 20_000))
    y[:150] = x[:150]
    expected = stats.chi2_contingency(pd.crosstab(x, y), lambda_="log-likelihood").pvalue
    assert rank({"x": x}, y).columns[0].p_value == pytest.approx(expected, rel=0.01)


def test_adjustment_is_holms(rng):
    columns = sorted(
        rank(rng.integers(2, size=(400, 4)), rng.integers(2, size=400)).columns, key=lambda c: c.p_value
    )
    steps = np.maximum.accumulate([(4 - index) * column.p_value for index, column in enumerate(columns)])
    assert [column.p_adjusted for column in columns] == pytest.approx(np.minimum(steps, 1))


@pytest.mark.parametrize("method", ["auto", "knn", "mdl"])
def test_columns_without_information_score_exactly_zero(method):
    table = {"same": [3.5] * 20, "empty": [np.nan] * 20, "id": [f"r{row}" for row in range(20)]}
    found = {c.name: (c.score, c.notes) for c in rank(table, [0, 1, 1, 0] * 5, method=method).columns}
    assert found == {"same": (0, ("constant",)), "empty": (0, ("all missing",)), "id": (0, ("an ID",))}


def test_a_signal_beats_many_levelled_noise(rng):
    x = rng.normal(size=1000)
    table = {"noise": rng.integers(300, size=1000).astype(str), "signal": x}
    assert rank(table, x + 2 * rng.normal(size=1000) > 0).columns[0].name == "signal"


def test_copies_score_identically_and_keep_their_order(rng):
    x = rng.normal(size=500)
    ranking = rank({"c": x, "a": x, "b": x}, x + rng.normal(size=500))
    assert [column.name for column in ranking.columns] == ["c", "a", "b"]
    assert len(set(scores(ranking).values())) == 1


def test_a_skewed_pair_of_values_is_two_levels():
    (column,) = rank({"x": [0, 3, 3, 3] * 25}, [1, 0, 0, 0] * 25).columns
    assert (column.bins, column.gain) == (2, pytest.approx(stats.entropy([1, 3])))


@pytest.mark.parametrize("method", METHODS)
def test_no_method_exceeds_the_targets_entropy(method):
    (column,) = rank({"x": [1, 2, 3, 4, 11, 12, 13, 14]}, [0, 0, 0, 0, 1, 1, 1, 1], method=method).columns
    assert 0.3 < column.score <= log(2) + 1e-15


def test_distinct_floats_are_not_ids(rng):
    x = rng.normal(size=2000)
    (column,) = rank({"x": x}, x**2).columns
    assert column.score > 2
    assert "an ID" not in column.notes


def test_leaks_are_noted(rng):
    y = np.sort(rng.integers(3, size=300))
    table = {"row": np.arange(300), "renamed": np.array(list("xyz"))[y], "honest": y + rng.normal(size=300)}
    leaking = {c.name for c in rank(table, y).columns if any("leak" in note for note in c.notes)}
    assert leaking == {"row", "renamed"}


def test_a_rounded_function_of_a_numeric_target_is_a_leak(rng):
    y = rng.lognormal(size=5000)
    columns = by_name(
        rank({"derived": np.round(300 * np.sqrt(y)), "close": y + rng.normal(size=5000) / 10}, y)
    )
    assert "leak" in columns["derived"].notes[0]
    assert columns["close"].notes == ()


@pytest.mark.parametrize("correlation", [0.5, 0.95])
def test_correlated_normals(rng, correlation):
    x, noise = rng.normal(size=(2, 10_000))
    (column,) = rank({"x": x}, correlation * x + np.sqrt(1 - correlation**2) * noise).columns
    assert column.score == pytest.approx(-log(1 - correlation**2) / 2, abs=0.04)


def test_many_labels_against_a_number(rng):
    labels = rng.integers(2000, size=40_000)
    y = rng.normal(size=2000)[labels] + rng.normal(size=40_000)
    assert rank({"x": labels.astype(str)}, y).columns[0].score == pytest.approx(log(2) / 2, abs=0.08)


@pytest.mark.parametrize("share", [0.5, 0.02])
@pytest.mark.parametrize("kind", ["floats", "five rows a level", "rare flags"])
def test_noise_is_seldom_significant(rng, kind, share):
    x = {
        "floats": lambda: rng.normal(size=(1000, 4000)),
        "five rows a level": lambda: rng.permuted(np.tile(np.arange(1000) // 5, (4000, 1)), axis=1).T,
        "rare flags": lambda: rng.random((1000, 4000)) < 0.01,
    }[kind]()
    p = np.array([column.p_value for column in rank(x, np.arange(1000) < 1000 * share).columns])
    assert np.mean(p < 0.05) < 0.065
    assert np.sum(p < 0.001) <= 10


@pytest.mark.parametrize(
    ("rows", "flagged", "rare", "both"),
    [(6, 3, 3, 3), (1000, 6, 20, 3), (1000, 6, 20, 1), (100_000, 50, 100, 4)],
)
def test_rare_against_rare_is_near_fishers_exact_test(rows, flagged, rare, both):
    cells = [both, flagged - both, rare - both, rows - flagged - rare + both]
    (column,) = rank({"x": [1, 1, 0, 0]}, [1, 0, 1, 0], counts=cells).columns
    assert 0.9 < column.p_value / stats.fisher_exact(np.reshape(cells, (2, 2))).pvalue < 10


def test_transforms_spelling_and_order_change_nothing(rng, mixed):
    order = rng.permutation(600)
    changed = {
        **mixed,
        "number": np.exp(mixed["number"]),
        "text": np.char.add("é ", np.char.upper(mixed["text"])),
    }
    changed = {name: changed[name][order] for name in reversed(changed)}
    assert scores(rank(changed, "y")) == pytest.approx(scores(rank(mixed, "y")), abs=1e-13)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_every_frame_gives_the_same_ranking(mixed, frame):
    ranking = rank(frame(mixed), "y")
    assert ranking == rank(mixed, "y")
    assert {column.kind for column in ranking.columns} == {"numeric", "categorical", "boolean", "date"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("most", [4, 60])
def test_counts_equal_repeated_rows(rng, mixed, method, most):
    counts = rng.integers(most, size=600)
    repeated = {name: np.repeat(values, counts) for name, values in mixed.items()}
    weighted = rank({**mixed, "n": counts}, "y", counts="n", method=method)
    assert weighted.rows == counts.sum()
    assert scores(weighted) == pytest.approx(
        scores(rank(repeated, "y", method=method, groups=False)), abs=1e-12
    )


@pytest.mark.parametrize("method", METHODS)
def test_sparse_equals_dense(rng, method):
    x = rng.poisson(0.2, (800, 12)) * rng.choice([1, -1, 0.37], (800, 12))
    x[:, 3], x[:, 4], x[:5, 5] = 0, rng.normal(size=800), np.nan
    y, counts = (x[:, 0] != 0) ^ (rng.random(800) < 0.1), rng.integers(3, size=800)
    for options in ({}, {"counts": counts}, {"ignore": ["x1", "x7"]}):
        assert rank(sparse.csr_array(x), y, method=method, **options) == rank(x, y, method=method, **options)


def test_a_sparse_matrix_too_large_to_densify(rng):
    x = sparse.random_array((300_000, 100_000), density=1e-5, format="csc", random_state=rng).sign()
    y = rng.random(300_000) < 0.01
    x = sparse.hstack([x, sparse.csc_array(y[:, None])])
    assert rank(x, y).columns[0].name == "x100000"


def test_rows_without_a_target_are_left_out_and_counted(mixed):
    y = np.where(np.arange(600) % 7 == 0, np.nan, mixed["y"])
    ranking = rank({**mixed, "y": y}, "y")
    assert scores(ranking) == pytest.approx(scores(rank({k: v[~np.isnan(y)] for k, v in mixed.items()}, "y")))
    assert ranking.notices == ('Left out 86 rows where "y" is missing.',)


def test_past_the_limit_of_levels_rare_labels_are_pooled(rng, monkeypatch):
    monkeypatch.setattr(survey, "MOST_LEVELS", 1000)
    y, ids = rng.integers(2, size=30_000), np.arange(30_000).astype(str)
    columns = by_name(
        rank({"id": ids, "some": np.where(rng.random(30_000) < 0.5, np.array(["a", "b"])[y], ids)}, y)
    )
    assert (columns["id"].score, columns["id"].notes) == (0, ("an ID",))
    assert columns["some"].score == pytest.approx(log(2) / 2, abs=0.01)
    assert "pooled" in columns["some"].notes[0]


def test_options_choose_and_retype_columns(mixed):
    assert set(scores(rank(mixed, "Y", columns=["text", "count", "flag"], ignore="flag"))) == {
        "text",
        "count",
    }
    assert by_name(rank(mixed, "y", categorical="count"))["count"].kind == "categorical"
    assert by_name(rank(mixed, "y", bins=4))["day"].bins == 4
    assert rank(mixed, np.arange(600) % 50, categorical="target").target_kind == "class"


def test_the_result_is_immutable_strict_json_and_pickles(mixed):
    ranking = rank(mixed, "y", base=2)
    assert pickle.loads(pickle.dumps(ranking)) == ranking
    assert json.loads(json.dumps(ranking.to_dict(), allow_nan=False))["unit"] == "bits"
    assert ranking.columns[0].score == pytest.approx(rank(mixed, "y").columns[0].score / log(2))
    with pytest.raises(AttributeError):
        ranking.rows = 1


@pytest.mark.parametrize("analysis", [rank, infosift.select])
@pytest.mark.parametrize(
    ("table", "target", "options", "message"),
    [
        ({"x": [1, 2, 3], "y": [1, 1, 1]}, "y", {}, "only one class"),
        ({"x": [1, 2, 3], "y": list("abc")}, "y", {}, "one row for each class"),
        ({"x": [1, 2], "y": [None, None]}, "y", {}, "missing in every row"),
        ({"x": [1, 2], "Survived": [0, 1]}, "Survied", {}, 'Did you mean "Survived"'),
        ({"x": [1, 2, 3]}, [0, 1], {}, "2 values, but the table has 3 rows"),
        ({"x": [], "y": []}, "y", {}, "no rows"),
        ({"y": [0, 1, 1]}, "y", {}, "no column beside the target"),
        ({"x": [1, 2, 3]}, None, {}, "target is None"),
        ({"x": [1, 2, 3]}, [0, 1, 1], {"counts": [1, -2, 1]}, "include -2"),
        ({"x": [1, 2, 3]}, [0, 1, 1], {"counts": [1, 0.5, 1]}, "include 0.5"),
        ({"x": [1, 2, 3]}, [0, 1, 1], {"method": "plugn"}, 'Did you mean "plugin"'),
        ({"x": [1, 2, 3]}, [0, 1, 1], {"bins": 1}, "from 2 to"),
        ({"x": [1, 2, 3]}, [0, 1, 1], {"base": 1}, "above 1"),
    ],
)
def test_bad_input_is_named(analysis, table, target, options, message):
    with pytest.raises(InputError, match=message):
        analysis(table, target, **options)


def test_unsound_methods_are_refused(rng):
    x, y = rng.normal(size=(5000, 2)), rng.normal(size=5000)
    with pytest.raises(InputError, match="needs classes"):
        rank(x, y, method="mdl")
    with pytest.raises(InputError, match="needs all 5,000 rows at once"):
        rank(x, y, method="knn", memory_limit=100_000)


def test_very_many_labels_against_a_number_never_hold_a_cell_for_each_row(monkeypatch):
    rng = np.random.default_rng(0)
    customer = rng.integers(50_000, size=400_000)
    spent = rng.normal(size=50_000)[customer] + rng.normal(size=len(customer))
    table = {"customer": customer, "spent": spent}
    expected = infosift.pairwise(table, categorical="customer").matrix[0, 1]
    monkeypatch.setattr("infosift.table.counts.MOST_OCCUPIED_CELLS", 100_000)
    (column,) = infosift.rank(table, "spent", categorical="customer").columns
    assert column.score == pytest.approx(expected, abs=0.005)
    assert column.score > 0.1
