import json
import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

import infosift
from infosift import InputError
from tests.analyses.explain.reading import assert_true_of, rows_of


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    age, region = random.uniform(18, 80, 4000), random.choice(list("ABCDEF"), 4000)
    risk = 0.05 + 0.3 * (abs(age - 50) > 20) + 0.2 * np.isin(region, ["B", "E"])
    status = np.where(random.random(4000) < risk, "default", "repaid")
    return pd.DataFrame({"age": age, "region": region, "noise": random.normal(size=4000), "status": status})


def test_planted_segments_are_found_and_noise_is_left_out(loans):
    result = infosift.explain(loans, "status")
    found = {column.name: [segment.label for segment in column.segments] for column in result.columns}
    assert found["age"] == ["under 30", "30 to under 70", "70 or more"]
    assert [set(each.values) for each in result.columns[1].segments] == [set("BE"), set("ACDF")]
    assert list(result.unexplained) == ["noise"]
    assert (result.positive, result.base_rate) == ("default", (loans.status == "default").mean())


def test_scores_are_those_of_rank(loans):
    ranked = infosift.rank(loans, "status", base=2).columns
    explained = infosift.explain(loans, "status", base=2, columns=["noise", "age", "region"]).columns
    assert [(each.name, each.score) for each in explained] == [(each.name, each.score) for each in ranked]
    assert [segment.label for segment in explained[-1].segments] == ["all rows"]


def test_contributions_add_up_to_the_gain_of_the_segments(loans):
    for column in infosift.explain(loans, "status", base=2).columns:
        index = np.argmax([rows_of(segment, column, loans) for segment in column.segments], axis=0)
        gain = mutual_info_score(index, loans.status) / math.log(2)
        assert sum(each.contribution for each in column.segments) == pytest.approx(gain) == column.gain


def test_intervals_and_weights_of_evidence_are_the_textbook_ones(loans):
    bad = (loans.status == "default").sum()
    for segment in infosift.explain(loans, "status").columns[0].segments:
        own = round(segment.rate * segment.rows)
        assert (segment.low, segment.high) == pytest.approx(
            stats.binomtest(own, segment.rows).proportion_ci(method="wilson")
        )
        assert segment.woe == pytest.approx(math.log(own / bad / ((segment.rows - own) / (len(loans) - bad))))


def test_a_mean_has_students_interval(loans):
    y = 1e9 + loans.age + loans.noise
    result = infosift.explain(loans[["age"]], y)
    assert result.mean == pytest.approx(y.mean(), abs=1e-5)
    for segment in result.columns[0].segments:
        own = y[rows_of(segment, result.columns[0], loans)]
        assert (segment.low, segment.high) == pytest.approx(
            stats.ttest_1samp(own, 0).confidence_interval(), abs=1e-5
        )


@pytest.mark.parametrize(
    ("classes", "positive", "expected"),
    [
        ((0, 1), "1", 1),
        ((0, 1), True, 1),
        ((0.5, 1.0), "0.50", 0.5),
        ((False, True), "true", True),
        (("a", "B"), "b", "B"),
    ],
)
def test_the_positive_class_is_found_as_it_would_be_typed(classes, positive, expected):
    result = infosift.explain({"x": [0, 1, 1] * 30}, [classes[0], classes[1], classes[1]] * 30, positive)
    assert repr(result.positive) == repr(expected)
    assert result.base_rate == pytest.approx(1 / 3 if expected == classes[0] else 2 / 3)


def test_many_classes_have_shares_and_one_of_them_a_ranking_of_its_own():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(3000, 2)), columns=["wide", "tall"])
    y = np.where(frame.wide > 1, "a", np.where(frame.tall > 0, "b", "c"))
    result = infosift.explain(frame, y)
    assert [column.name for column in result.columns] == ["tall", "wide"]
    assert_true_of(result, frame, y)
    result = infosift.explain(frame, y, positive="a")
    assert [column.name for column in result.columns] == ["wide"]
    assert result.classes == ("a", "b", "c")
    assert_true_of(result, frame, y)


def test_numbered_classes_have_means_if_declared_numeric(loans):
    frame = loans.assign(grade=loans.age // 20)
    assert infosift.explain(frame, "grade").measure == "shares"
    assert_true_of(infosift.explain(frame, "grade", numeric="grade"), frame, frame.grade)
    assert infosift.explain(frame, "grade", numeric="grade").mean == pytest.approx(frame.grade.mean())


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_monotone_figures_run_one_way(seed, numeric):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 15, 15_000)
    y = (-1) ** seed * x / 4 + np.sin(x) + random.logistic(size=len(x))

    def steps(monotone):
        result = infosift.explain({"x": x}, y if numeric else y > np.median(y), monotone=monotone)
        return set(np.sign(np.diff([segment.figure().value for segment in result.columns[0].segments])))

    assert (len(steps(False)), len(steps(True))) == (2, 1)


@pytest.mark.parametrize("labels", [None, 3, 50])
def test_noise_is_one_segment(labels):
    random = np.random.default_rng(5)
    x = (
        random.normal(size=(1000, 300))
        if labels is None
        else random.integers(labels, size=(1000, 300)).astype(str)
    )
    frame = pd.DataFrame(x).rename(columns=str)
    result = infosift.explain(frame, random.random(1000) < 0.3, columns=list(frame))
    assert np.mean([len(column.segments) == 1 for column in result.columns]) >= 0.95
    assert not result.pairs


def test_many_labels_in_two_true_groups_make_two_segments():
    random = np.random.default_rng(6)
    x = random.integers(50, size=10_000)
    segments = (
        infosift.explain({"x": x.astype(str)}, random.random(len(x)) < 0.1 + 0.3 * (x % 2))
        .columns[0]
        .segments
    )
    assert [{int(value) % 2 for value in segment.values} for segment in segments] == [{1}, {0}]


def test_a_change_of_spread_alone_is_said_to_be_that():
    x = np.linspace(-1, 1, 3001)[np.random.default_rng(0).permutation(3001)].repeat(2)
    y = np.tile([-1, 1], 3001) * np.random.default_rng(1).exponential(np.where(x > 0, 5, 1)[::2]).repeat(2)
    assert "spread differently" in infosift.explain({"x": x}, y, groups=False).columns[0].sentence


def test_counts_give_the_result_of_repeating_the_rows(loans):
    frame = loans.round(0).groupby(["age", "region", "status"]).size().rename("n").reset_index()
    repeated = frame.loc[frame.index.repeat(frame.n)].drop(columns="n")
    assert (
        infosift.explain(frame, "status", counts="n").columns
        == infosift.explain(repeated, "status", groups=False).columns
    )


def test_the_scale_of_the_weights_changes_nothing(loans):
    weights = np.random.default_rng(0).lognormal(size=len(loans))
    result = infosift.explain(loans, "status", weights=weights)
    assert result.columns == infosift.explain(loans, "status", weights=1024 * weights).columns
    assert_true_of(result, loans, loans.status, weights)


@pytest.mark.parametrize("design", ["groups", "weights"])
def test_intervals_cover_the_truth_under_groups_and_weights(design):
    random, covered = np.random.default_rng(7), []
    person = np.arange(300).repeat(10) if design == "groups" else np.arange(3000)
    for _ in range(100):
        x = random.random(3000) < 0.5
        y = random.random(3000) < np.where(x, 0.6, 0.2)
        option = {design: person if design == "groups" else random.lognormal(size=3000)}
        high, low = infosift.explain({"x": x[person]}, y[person], True, **option).columns[0].segments
        covered += [high.low < 0.6 < high.high, low.low < 0.2 < low.high]
    assert 0.92 <= np.mean(covered) < 1


def test_rows_that_belong_together_do_not_prove_more_cuts():
    random = np.random.default_rng(8)
    person = random.permutation(np.arange(300).repeat(20))
    x = random.random(300)
    table = {"x": x[person], "y": (random.random(300) < np.where(x > 0.5, 0.7, 0.1))[person]}
    grouped, independent = (infosift.explain(table, "y", groups=each).columns[0] for each in (person, False))
    assert len(grouped.segments) <= 3 < len(independent.segments)


def test_a_sparse_matrix_gives_the_result_of_a_dense_one():
    random = np.random.default_rng(9)
    x = random.exponential(size=(2000, 4)).round(1) * (random.random((2000, 4)) < 0.3)
    y = x[:, 0] + x[:, 1] + random.normal(size=2000) > 1
    assert infosift.explain(sparse.csr_array(x), y) == infosift.explain(x, y)


@pytest.mark.parametrize("target", ["status", "age"])
def test_partitions_and_a_memory_limit_change_nothing(loans, tmp_path, target):
    frame = pd.concat([loans.assign(age=loans.age + shift / 100) for shift in range(4)], ignore_index=True)
    for place in range(4):
        frame[4000 * place :][:4000].to_parquet(tmp_path / f"{place}.parquet", row_group_size=1000)
    whole = infosift.explain(frame, target, groups=False).to_pandas()
    parts = infosift.explain(tmp_path, target, groups=False, memory_limit="100kB").to_pandas()
    pd.testing.assert_frame_equal(parts, whole)


@pytest.mark.parametrize("target", ["status", "age", "region"])
def test_each_key_is_an_attribute_and_a_pickle_is_plain(loans, target):
    result = infosift.explain(loans, target)
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    column, segment = data["columns"][0], data["columns"][0]["segments"][0]
    for keys, holder in (
        (data, result),
        (column, result.columns[0]),
        (segment, result.columns[0].segments[0]),
    ):
        assert [key for key in keys if not hasattr(holder, key)] == []
    assert segment.keys() & {"rate", "mean", "shares"} == {result.measure}
    assert pickle.loads(pickle.dumps(result)) == result
    assert b"analyses" not in pickle.dumps(result) and b"numpy" not in pickle.dumps(result)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("status", {"positive": "defualt"}, 'no such class. Did you mean "default"?'),
        ("status", {"positive": 7}, 'Its classes are "default" and "repaid"'),
        ("status", {"positive": ["default"]}, "Give one class"),
        ("age", {"positive": 1}, "is numeric. Leave it out"),
        ("region", {"monotone": True}, "Name one with positive="),
        ("status", {"monotone": "up"}, "must be True or False"),
        ((np.arange(4000) % 200).astype(str), {}, "200 classes, and the limit is 100"),
        (np.arange(4000).astype("M8[D]"), {}, "is a date"),
    ],
)
def test_bad_requests_name_their_remedy(loans, target, options, message):
    with pytest.raises(InputError, match=message):
        infosift.explain(loans, target, **options)


def test_bands_that_each_matter_are_all_kept():
    random = np.random.default_rng(10)
    x = random.uniform(0, 100, 30_000)
    result = infosift.explain({"x": x}, random.random(len(x)) < np.where(x // 10 % 2, 0.7, 0.1))
    assert [segment.lower for segment in result.columns[0].segments] == [None, *range(10, 100, 10)]


def test_values_that_matter_only_by_being_missing_are_not_cut():
    random = np.random.default_rng(11)
    y = random.random(1000) < 0.4
    x = np.where(random.random((1000, 100)) < 0.1 + 0.3 * y[:, None], np.nan, random.normal(size=(1000, 100)))
    found = [[segment.label for segment in column.segments] for column in infosift.explain(x, y).columns]
    assert found.count(["present", "missing"]) >= 90


def test_equal_weights_within_a_segment_leave_its_interval_as_it_is():
    random = np.random.default_rng(2)
    stratum = random.choice(list("abc"), 4000)
    y = random.random(4000) < np.where(stratum == "a", 0.5, 0.1)
    plain, weighted = (
        infosift.explain({"stratum": stratum}, y, True, weights=weights).columns[0].segments[0]
        for weights in (None, np.where(stratum == "a", 3.0, 1))
    )
    assert (weighted.low, weighted.high) == pytest.approx((plain.low, plain.high), abs=0.01)


def test_one_extreme_row_does_not_reverse_a_sentence():
    random = np.random.default_rng(0)
    group = random.choice(list("abc"), 4000)
    y = np.exp(random.normal(size=4000) + (group == "a"))
    assert not infosift.explain({"group": group}, y).notices
    y[np.argmax(group == "b")] = 1e6
    result = infosift.explain({"group": group}, y)
    assert "averages" not in result.columns[0].sentence
    assert "A few extreme values" in result.notices[0]


def test_a_copy_is_named_as_one_and_left_out_of_the_headline(loans):
    result = infosift.explain(
        loans.assign(months=(12 * loans.age).round(), tier=loans.region.str.lower()), "status"
    )
    assert [column.same_as for column in result.columns] == [None, result.columns[0].name, None, "region"]
    assert "tells most about status, then region\n" in str(result)


def test_columns_of_like_strength_are_no_copies():
    x = np.random.default_rng(0).normal(size=(5000, 4))
    assert {column.same_as for column in infosift.explain(x, x.sum(axis=1) > 0).columns} == {None}


def test_ratings_are_described_by_how_high_they_are(loans):
    rating = (loans.age / 15 + loans.noise).round().clip(1, 5)
    found = re.match(
        r"\w+ is (\d) or more in (\d+)% of rows where age is (\d+) or more",
        infosift.explain(loans[["age"]], rating).columns[0].sentence,
    )
    least, percent, age = map(int, found.groups())
    assert round(100 * (rating[loans.age >= age] >= least).mean()) == percent


def test_a_small_segment_is_named_with_its_rows():
    x = np.random.default_rng(0).permutation(2000) / 20
    assert "99 or more (20 rows)" in infosift.explain({"x": x}, x >= 99).columns[0].sentence
