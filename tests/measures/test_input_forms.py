"""Batches, layouts, labels, and what is refused."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special, stats

from infosift import InputError, cross_entropy, entropy, js_divergence, kl_divergence, mutual_information
from infosift.kernels.threads import limit_threads


def close(value):
    return pytest.approx(value, rel=1e-11)


@pytest.mark.parametrize("shape", [(7, 5), (3, 4, 5), (300, 700), (2, 600_000), (40_000, 3)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_any_axis_order_and_type(shape, order, dtype):
    p, q = (np.asarray(half, dtype, order) for half in np.random.default_rng(0).uniform(1, 99, (2, *shape)))
    for axis in (0, -1, None):
        expected = stats.entropy(p.astype(float), q.astype(float), axis=axis)
        np.testing.assert_allclose(kl_divergence(p, q, axis=axis, normalize=True), expected, 1e-11, 1e-15)
    np.testing.assert_allclose(entropy(p, normalize=True), stats.entropy(p.astype(float), axis=-1), 1e-11)


def test_threads_do_not_change_a_digit():
    p, q = np.random.default_rng(0).random((2, 2_000_000))
    with limit_threads(1):
        alone = js_divergence(p, q, normalize=True)
    with limit_threads(3):
        assert js_divergence(p, q, normalize=True) == alone


def test_one_distribution_serves_a_batch():
    batch, one = np.array([[0.5, 0.5], [0.1, 0.9], [0.25, 0.75 + 1e-3]]), [0.25, 0.75]
    expected = [kl_divergence(row, one) for row in batch]
    assert kl_divergence(batch, one).tolist() == kl_divergence(batch.T, one, axis=0).tolist() == expected
    assert js_divergence(one, batch).tolist() == [js_divergence(one, row) for row in batch]
    assert kl_divergence(batch[:, None], batch)[1, 0] == kl_divergence(batch[1], batch[0])


@pytest.mark.parametrize("measure", [cross_entropy, kl_divergence, js_divergence])
@pytest.mark.parametrize("normalize", [None, True, False])
def test_terms_add_up(measure, normalize):
    p, q = np.array([[0.5, 0.2], [0.5, 0.0], [0.0, 0.8]]), [0.1, 0.3, 0.605]
    terms = measure(p, q, axis=0, base=2, normalize=normalize, pointwise=True)
    assert terms.shape == p.shape
    assert terms.sum(axis=0) == close(measure(p, q, axis=0, base=2, normalize=normalize))


def test_numbers_can_be_taken_as_given():
    p, q = np.random.default_rng(0).random((2, 300))
    assert kl_divergence(p, 3 * q, normalize=False) == close(special.rel_entr(p, 3 * q).sum())
    assert entropy(5 * p, normalize=False) == close(special.entr(5 * p).sum())


@pytest.mark.parametrize(
    "p",
    [
        (0.5, 0.5),
        [Fraction(1, 2)] * 2,
        {"a": 0.5, "b": 0.5}.values(),
        pl.Series([0.5, 0.5]),
        pd.Series([0.5, 0.5], index=["cdf", "xk"], dtype="Float64"),
        np.array([0.5, 9, 0.5], ">f8")[::2],
    ],
)
def test_anything_that_lists_numbers(p):
    value = entropy(p, base=2)
    assert type(value) is float
    assert value == 1


@pytest.mark.parametrize("first", [dict, pd.Series])
@pytest.mark.parametrize("second", [dict, pd.Series])
def test_labels_are_aligned(first, second):
    p = first({"a": 0.9, "b": 0.1})
    assert kl_divergence(p, second({"b": 0.9, "a": 0.1})) == pytest.approx(1.757780, abs=1e-6)
    assert kl_divergence(p, second({"a": 1.0})) == math.inf
    terms = kl_divergence(p, second({"c": 0.45, "b": 0.1, "a": 0.45}), pointwise=True)
    assert dict(terms) == close({"a": 0.9 * math.log(2), "b": 0, "c": 0})


def test_missing_is_a_label_too():
    counts = pd.Series([1.0, np.nan, np.nan]).value_counts(dropna=False)
    assert kl_divergence(counts, Counter({1: 2, float("nan"): 4}), normalize=True) == 0


def test_frames_are_labelled_batches():
    frame = pd.DataFrame({"a": [0.9, 0.1], "b": [0.1, 0.9]}, index=["first", "second"])
    expected = close({"first": 0.8 * math.log(9), "second": 0})
    assert kl_divergence(frame, {"b": 0.9, "a": 0.1}).to_dict() == expected
    assert kl_divergence(frame.T, {"b": 0.9, "a": 0.1}, axis=0).to_dict() == expected
    assert kl_divergence(frame, frame.iloc[::-1, ::-1]).tolist() == [0, 0]


def test_a_list_has_the_labels_from_zero():
    assert kl_divergence(pd.Series({1: 0.9, 0: 0.1}), [0.1, 0.9]) == 0


@pytest.mark.parametrize(
    ("p", "q", "options", "message"),
    [
        ([1, 2, 3], [100, 200, 300], {}, r"p sums to 6, not 1\. Pass normalize=True .* infosift\.estimate"),
        ([0.5, 0.5], [0.5, 0.6], {}, "q sums to 1.1"),
        ([0.5, 0.4], [0.5, 0.5], {}, "p sums to 0.9"),
        ([0.2, 0.8], [1], {}, "p has 2 outcomes and q has 1"),
        ([[0.2, 0.8]], [1], {}, "p has 2 outcomes and q has 1"),
        ([[1, 0]] * 2, [[1, 0]] * 3, {}, "one for each p"),
        ([[1, 0], [0, 0]], [1, 1], {"normalize": True}, "Distribution 1 of p sums to 0"),
        ([], [], {}, "p is empty"),
        (0.5, [1], {}, "p is 0.5"),
        (["0.5", "0.5"], [0.5, 0.5], {}, "p holds text"),
        ([0.5j, 0.5], [0.5, 0.5], {}, "complex"),
        ([[1], [0.5, 0.5]], [1], {}, "rows of one length"),
        ([1, None], [1, 0], {}, "p has nan"),
        (np.ma.array([1, 0], mask=[0, 1]), [1, 0], {}, "p has nan"),
        ({"a": 0.5, "b": 0.5}, [0.5, 0.5], {}, "p has labels but q has none"),
        (pd.Series([0.5, 0.5], ["a", "a"]), {"a": 1}, {}, "label 'a' more than once"),
        ([1], [1], {"axis": 1}, "axis is 1"),
        ([1], [1], {"base": 1}, "base is 1"),
        ([1], [1], {"normalize": "yes"}, "normalize is 'yes'"),
    ],
)
def test_bad_input_is_named(p, q, options, message):
    with pytest.raises(InputError, match=message):
        kl_divergence(p, q, **options)


@pytest.mark.parametrize("measure", [cross_entropy, kl_divergence, js_divergence])
@pytest.mark.parametrize("wrong", [-1e-9, -5e-324, math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("size", [3, 2_000])
def test_one_wrong_entry_is_found(measure, wrong, size):
    for name, other, normalize in [(n, o, m) for n in (0, 1) for o in (0, 0.5) for m in (True, False)]:
        pair = np.random.default_rng(0).random((2, size))
        pair[:, size // 2] = other
        pair[name, size // 2] = wrong
        with pytest.raises(InputError, match=f"{'pq'[name]} has .* at position {size // 2}"):
            measure(*pair, normalize=normalize)


def test_a_last_row_and_column_that_add_up_are_data_unless_labelled_as_totals():
    counts = [[1, 2, 3], [2, 1, 3], [3, 3, 6]]
    plain, totalled = (pd.DataFrame(counts, labels, labels) for labels in (list("abc"), ["a", "b", "Total"]))
    assert mutual_information(plain, normalize=True) == mutual_information(counts, normalize=True)
    assert mutual_information(totalled, normalize=True) == mutual_information(
        [[1, 2], [2, 1]], normalize=True
    )


def test_a_crosstab_is_the_same_with_its_margins_or_as_value_counts():
    rows = pd.DataFrame({"x": list("aabbbc"), "c": list("uvuuvv")})
    expected = pytest.approx(mutual_information([[1, 1], [2, 1], [0, 1]], normalize=True))
    assert mutual_information(pd.crosstab(rows.x, rows.c, margins=True), normalize=True) == expected
    assert mutual_information(pd.crosstab(rows.x, rows.c, margins=True, normalize=True)) == expected
    assert mutual_information(rows.value_counts(), normalize=True) == expected
    plain, totalled = (pd.crosstab(rows.x, rows.c, margins=margins) for margins in (False, True))
    assert entropy(totalled, normalize=True, axis=None) == entropy(plain, normalize=True, axis=None)
    assert entropy(totalled, normalize=True).to_dict() == entropy(plain, normalize=True).to_dict()
