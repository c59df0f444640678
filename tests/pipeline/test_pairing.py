"""What carries its own row labels never meets the wrong rows in silence."""

from math import log

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from infosift import InputError, compare, estimate, fit, rank, select


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    a = random.integers(2, size=1000)
    return pd.DataFrame({"a": a, "b": random.normal(size=1000), "k": random.integers(30, size=1000), "y": a})


def score(ranking):
    return next(column.score for column in ranking.columns if column.name == "a")


PERFECT = pytest.approx(log(2), abs=0.01)


@pytest.mark.parametrize("index", [None, "text", "dates", "levels"])
def test_a_target_in_another_order_is_paired_by_label(table, index):
    if index:
        table.index = {
            "text": [f"r{row}" for row in range(1000)],
            "dates": pd.date_range("2020", periods=1000),
            "levels": pd.MultiIndex.from_product([range(100), range(10)]),
        }[index]
    x = table[["a", "b"]].sort_values("b")
    for target in (table.y, table[["y"]], table.y.astype("category")):
        ranking = rank(x, target)
        (notice,) = ranking.notices
        assert score(ranking) == PERFECT
        assert "paired by label" in notice
        assert "by position" in notice
        assert ("row numbers" in notice) == (index is None)
    assert select(x, table.y).names == ["a"]


def test_equal_labels_and_fresh_row_numbers_pair_by_position_without_a_notice(table):
    part = table.sample(600, random_state=0)
    twice = pd.concat([part, part])
    for x, y in (
        (part, part.y),
        (part, part.y.to_numpy()),
        (part.reset_index(), part.y),
        (part, part.y.reset_index(drop=True)),
        (twice, twice.y),
        (twice, twice.y.reset_index(drop=True)),
    ):
        ranking = rank(x[["a", "b"]], y)
        assert (score(ranking), ranking.notices) == (PERFECT, ())


def test_other_labels_pair_by_position_with_a_notice(table):
    table.index += 1000
    ranking = rank(table[["a"]].iloc[:-1], table.y.shift().iloc[1:])
    assert score(ranking) == PERFECT
    assert "paired by position" in ranking.notices[0]


def test_labels_that_repeat_in_another_order_are_refused(table):
    twice = pd.concat([table, table])
    with pytest.raises(InputError, match=r"some repeat.*to_numpy"):
        rank(twice[["a", "b"]].sort_values("b"), twice.y)


def test_counts_are_paired_too(table):
    counts = 1 + 9 * table.a
    shuffled = table.sort_values("b")
    assert rank(shuffled[["a"]], shuffled.y, counts=counts).target_entropy == pytest.approx(
        rank(table[["a"]], table.y, counts=counts).target_entropy
    )
    assert fit(shuffled.k, counts=counts, families="poisson").best.params["mu"] == pytest.approx(
        np.average(table.k, weights=counts)
    )
    with pytest.warns(UserWarning, match="paired by label"):
        found = estimate.entropy(shuffled.a, counts=counts)
    assert found == estimate.entropy(table.a, counts=counts)


def test_the_columns_of_a_dict_are_paired(table):
    columns = {"a": table.sort_values("b").a, "y": table.y}
    assert score(rank(columns, "y")) == PERFECT
    assert "paired by label" in compare(columns, table[["a", "y"]]).notices[0]


def test_an_estimate_pairs_by_label_and_warns(table):
    shuffled = table.sort_values("b")
    with pytest.warns(UserWarning, match="paired by label") as caught:
        assert estimate.mutual_information(shuffled.a, table.y) == PERFECT
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="given has the row labels of"):
        assert estimate.mutual_information(table.a, table.y, given=shuffled.y) == 0
    with pytest.warns(UserWarning, match="paired by label"):
        assert estimate.conditional_entropy(table.y, given=shuffled.a) == 0


@pytest.mark.parametrize("labels_restart", [False, True])
def test_a_shuffled_dask_frame_keeps_its_own_target(table, labels_restart):
    frame = dd.from_pandas(table, 4)
    frame = (frame.reset_index(drop=True) if labels_restart else frame).sort_values("k")
    ranking = rank(frame[["a"]], frame.y)
    assert (score(ranking), ranking.target, ranking.notices) == (PERFECT, "y", ())
    assert rank(frame[["a"]], frame.k, categorical="target").target_kind == "class"
    assert estimate.mutual_information(frame.a, frame.y) == PERFECT


def test_dask_and_pandas_pair_by_label(table):
    frame = dd.from_pandas(table, 4)
    shuffled = frame.sort_values("k")
    for x, y in (
        (shuffled, table.y),
        (shuffled, frame.y),
        (table, shuffled.y),
        (shuffled, frame.y.repartition(npartitions=3)),
    ):
        ranking = rank(x[["a"]], y)
        assert score(ranking) == PERFECT
        assert "paired by label" in ranking.notices[0]


def test_dask_partitions_that_each_count_from_zero_pair_by_position(table):
    ranking = rank(dd.from_pandas(table[["a"]], 4).reset_index(drop=True), table.y)
    assert (score(ranking), ranking.notices) == (PERFECT, ())
