"""`estimate.entropy` and `estimate.differential_entropy`."""

import math
import threading
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from infosift import InputError, estimate
from infosift.estimators.entropy import ENTROPY_METHODS
from infosift.pipeline.distinct import row_codes

COUNTS = [4, 2, 3, 0, 2, 4, 0, 0, 2, 1, 1]  # the example of Hausser and Strimmer's R package entropy


@pytest.mark.parametrize(
    ("method", "expected"),
    [("plugin", 1.968382), ("miller_madow", 2.152593), ("chao_shen", 2.201137), ("shrinkage", 2.379603)],
)
def test_published_values(method, expected):
    expected = pytest.approx(expected, abs=1e-6)
    assert estimate.entropy(counts=COUNTS, method=method) == expected
    assert estimate.entropy(np.repeat(range(11), COUNTS), outcomes=11, method=method) == expected


def test_nsb_matches_ndd():
    counts = [4, 12, 4, 5, 3, 1, 5, 1, 2, 2, 2, 2, 11, 3, 4, 12, 12, 1, 2]
    assert estimate.entropy(counts=counts, outcomes=100, method="nsb") == pytest.approx(2.80609, abs=1e-5)


def test_chao_wang_jost_follows_its_series():
    counts, rows, rare = np.array([1, 1, 1, 2, 5]), 10, 2 / (9 * 3 + 2)
    seen = sum(count / rows * sum(1 / k for k in range(count, rows)) for count in counts)
    rest = (1 - rare) ** (1 - rows) * (-math.log(rare) - sum((1 - rare) ** r / r for r in range(1, rows)))
    assert estimate.entropy(counts=counts, method="chao_wang_jost") == pytest.approx(
        seen + 0.3 * rest, rel=1e-12
    )


@pytest.mark.parametrize("method", ENTROPY_METHODS)
def test_every_method(method):
    assert (
        str(estimate.entropy(["a"], method=method)) == str(estimate.entropy([7] * 9, method=method)) == "0.0"
    )
    assert estimate.entropy(counts=[2e12, 1e12, 1e12], method=method, base=2) == pytest.approx(1.5, abs=1e-6)
    assert math.log(50) - 1e-9 < estimate.entropy(range(50), method=method) < 20
    assert 0 < estimate.entropy(counts=[3, 1, 1], outcomes=10**30, method=method) <= math.log(1e30)
    repeated = estimate.entropy(list("aaabccd"), method=method)
    assert estimate.entropy(list("abcade"), counts=[2, 1, 2, 1, 1, 0], method=method) == repeated
    assert (
        estimate.entropy({"letter": list("abcd"), "n": [3, 1, 2, 1]}, counts="n", method=method) == repeated
    )
    assert estimate.entropy(counts=Counter("aaabccd"), method=method) == repeated


@pytest.mark.parametrize("outcomes", [None, 1_000])
def test_the_default_sees_through_a_thin_sample(outcomes):
    random = np.random.default_rng(0)
    p = random.dirichlet(np.ones(1_000))
    sample = random.choice(1_000, 500, p=p)
    assert estimate.entropy(sample, method="plugin") < stats.entropy(p) - 0.7
    assert estimate.entropy(sample, outcomes=outcomes) == pytest.approx(stats.entropy(p), abs=0.15)


def test_a_coin_holds_at_most_one_bit():
    assert estimate.entropy([True, False] * 5, base=2) == 1


@pytest.mark.parametrize(
    "x",
    [
        ["a", "b", "a", None],
        [1, 2, 1, None],
        [0.0, np.nan, -0.0, 0.5],
        np.array([np.nan, -np.nan, 1, 2], np.float32),
        np.array([2**62, 2**62 + 1, -(2**62), -(2**62)]),
        np.array([-128, 127, 127, 0], np.int8),
        np.array(["2020-01-01", "NaT", "NaT", "2021-01-01"], "M8[D]"),
        pd.Series(["a", "b", "a", None], dtype=pd.CategoricalDtype(list("abc"))),
        pl.Series([True, False, None, True]),
        pa.chunked_array([["a", "b"], ["a", None]]),
        pd.DataFrame({"word": list("aaab"), "number": [0.5, 0.5, None, 0.5]}),
        np.array([[0, 1], [1, 0], [1, 0], [1, 1]]),
    ],
)
def test_any_container_with_missing_as_a_level(x):
    assert estimate.entropy(x, method="plugin", base=2) == pytest.approx(1.5)


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 60_000, -(2**61)])] * 6), min_size=1, max_size=30))
def test_joint_codes_tell_exactly_the_distinct_rows_apart(rows):
    codes = row_codes(np.hsplit(np.array(rows), 6)).tolist()
    assert len(set(zip(rows, codes, strict=True))) == len(set(rows)) == max(codes) + 1


def test_columns_whose_levels_overflow_when_multiplied():
    rows = np.zeros((4, 9), int)
    rows[1:3, 0] = 1, 2
    rows[3, 1:] = 2**16 - 1
    assert estimate.entropy(rows, method="plugin", base=2) == pytest.approx(2)


def test_many_rows_are_counted_in_pieces():
    x = np.random.default_rng(0).integers(-5, 300, 700_001)
    assert estimate.entropy(x, method="plugin") == pytest.approx(stats.entropy(np.bincount(x + 5)), rel=1e-13)


def test_continuous_data_is_refused_unless_declared_discrete():
    x = np.random.default_rng(0).normal(size=500)
    for values in (x, x[:6], np.maximum(x, 1), {"label": x > 0, "size": x}):
        with pytest.raises(InputError, match=r"looks continuous.*differential_entropy"):
            estimate.entropy(values)
    assert estimate.entropy(x, outcomes=500, method="plugin") == pytest.approx(math.log(500))
    assert estimate.entropy(np.round(2 * x) / 2) == estimate.entropy(np.round(2 * x))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to estimate"),
        ({"x": []}, "x is empty"),
        ({"x": [0.2, 0.3, 0.5]}, "as probabilities do"),
        ({"x": "hello"}, r"list\(text\)"),
        ({"x": [1], "method": "miller"}, "miller_madow"),
        ({"x": [1, 2, 3], "outcomes": 2}, "3 were seen"),
        ({"x": [1, 2], "counts": [1]}, "x has 2 and counts has 1"),
        ({"x": {"a": [1], "count": [1]}, "counts": "cont"}, 'Did you mean "count"'),
        ({"counts": [1, -1]}, "counts holds -1"),
        ({"counts": [0, 0]}, "no observations"),
        ({"counts": [0.5, 0.5]}, "whole counts"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        estimate.entropy(**arguments)


def test_differential_entropy_skips_missing_rows_and_counts_dates_in_seconds():
    seconds = np.random.default_rng(0).exponential(1e5, 5_000)
    expected = estimate.differential_entropy(seconds)
    assert expected == pytest.approx(1 + math.log(1e5), abs=0.04)
    assert estimate.differential_entropy(pl.Series([*seconds, None]), base=2) == expected / math.log(2)
    dates = pd.to_datetime([*seconds, None], unit="s")
    assert estimate.differential_entropy(pd.Series(dates)) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match=r"labels, not numbers.*estimate\.entropy"):
        estimate.differential_entropy(list("abcde"))


def test_a_dict_of_counts_stands_for_its_observations():
    assert estimate.entropy({"a": 3, "b": 1, "c": 0}) == estimate.entropy(list("aaab"))
    assert estimate.entropy({"a.csv": 3, "b.csv": 1}) == estimate.entropy(list("aaab"))


@pytest.mark.parametrize("values", [list("aaabbc"), [5, 5, 5, 1, 1, 9], [0, 0, 0, 1, 1, 2], [0.5, 1.5, 2.5]])
def test_value_counts_are_never_taken_for_observations(values):
    counted = pd.Series(values, name="x").value_counts()
    assert estimate.entropy(counted) == estimate.entropy(values)
    for table in (counted.reset_index(), pl.Series("x", values).value_counts()):
        with pytest.raises(InputError, match='counts="count"'):
            estimate.entropy(table)
        assert estimate.entropy(table, counts="count") == estimate.entropy(values)
    with pytest.raises(InputError, match="value_counts"):
        estimate.kl_divergence(values, counted)


def test_a_series_named_count_is_refused_only_where_it_is_in_doubt():
    with pytest.raises(InputError, match=r"value_counts.*to_numpy"):
        estimate.entropy(pd.Series(list("abbccc")).value_counts().sort_index())
    for index in (None, pd.date_range("2020", periods=4), [7, 7, 8, 8]):
        assert estimate.entropy(pd.Series([3, 9, 3, 9], index, name="count"), base=2) == 1
    shares = pd.Series([0.75, 0.75, 0.25, 0.25], [8, 1, 5, 2], name="proportion")
    assert estimate.entropy(shares, method="plugin", base=2) == 1


def test_values_that_come_with_counts_are_not_taken_for_probabilities():
    assert estimate.entropy({0.25: 1, 0.75: 1}, method="plugin", base=2) == 1


@pytest.mark.parametrize(
    "container",
    [
        list,
        partial(np.array, dtype=object),
        partial(pd.Series, dtype=object),
        partial(pd.Series, dtype="string[python]"),
        partial(pd.Series, dtype="string[pyarrow]"),
        partial(pd.Index, dtype="string[pyarrow]"),
        partial(pd.Series, dtype=pd.ArrowDtype(pa.string())),
        pl.Series,
        pa.array,
        lambda texts: pa.chunked_array([texts[:7], texts[7:]]),
    ],
)
def test_long_text_is_counted_alike_in_any_container(container):
    texts = ["a", "b", "a", None] * 30_000
    assert estimate.entropy(container(texts), method="plugin", base=2) == pytest.approx(1.5)


def test_a_long_list_that_repeats_one_object_can_still_be_continuous():
    with pytest.raises(InputError, match="looks continuous"):
        estimate.entropy([0] * 30_000 + np.random.default_rng(0).normal(size=3000).tolist())


def test_equal_texts_that_are_different_objects_are_one_label():
    texts = ["".join(letters) for letters in ("ab", "ab", "cd", "cd")] * 30_000
    assert estimate.entropy(texts, method="plugin", base=2) == pytest.approx(1)


def test_long_work_leaves_the_main_thread_free_for_ctrl_c(monkeypatch):
    threads = []

    def spy(counts, outcomes):
        threads.append(threading.current_thread())
        return 0.0

    monkeypatch.setitem(ENTROPY_METHODS, "auto", spy)
    estimate.entropy(np.zeros(10, int))
    estimate.entropy(np.zeros(1_000_000, int))
    assert [thread is threading.main_thread() for thread in threads] == [True, False]
