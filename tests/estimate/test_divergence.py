import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import infosift
from infosift import InputError
from infosift.estimate import cross_entropy, entropy, js_divergence, kl_divergence

JS_OF_UNIT_SHIFT = 0.111421  # between N(0, 1) and N(1, 1), by quadrature


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("method", ["auto", "knn"])
@pytest.mark.parametrize(("mean", "sd"), [(1, 1), (0, 2)])
def test_kl_between_normals_is_near_the_closed_form(rng, method, mean, sd):
    found = [
        kl_divergence(rng.normal(size=10_000), rng.normal(mean, sd, 10_000), method=method) for _ in range(8)
    ]
    assert np.mean(found) == pytest.approx(math.log(sd) + (1 + mean**2) / (2 * sd**2) - 0.5, rel=0.05)


@pytest.mark.parametrize("method", ["auto", "plugin", "knn"])
def test_js_weighs_unequal_samples_the_same(rng, method):
    x, y = rng.normal(size=4000), rng.normal(1, size=30_000)
    assert js_divergence(x, y, method=method) == pytest.approx(JS_OF_UNIT_SHIFT, rel=0.12)
    assert js_divergence(x, y, method=method) == pytest.approx(js_divergence(y, x, method=method), rel=0.02)


def test_plugin_is_the_textbook_value():
    x, y, p, q = list("aaabbc"), list("abbc"), [3 / 6, 2 / 6, 1 / 6], [1 / 4, 2 / 4, 1 / 4]
    assert kl_divergence(x, y, method="plugin", base=2) == pytest.approx(stats.entropy(p, q, base=2))
    assert js_divergence(x, y, method="plugin") == pytest.approx(infosift.js_divergence(p, q))
    assert cross_entropy(x, y, method="plugin") == pytest.approx(-np.dot(p, np.log(q)))


def test_an_unseen_value_is_infinite_only_for_plugin():
    x, y = [0, 0, 1, 1], [0, 0, 0, 0]
    assert kl_divergence(x, y, method="plugin") == cross_entropy(x, y, method="plugin") == math.inf
    assert 0 < kl_divergence(x, y) < math.inf
    assert kl_divergence(y, x, method="plugin") == pytest.approx(math.log(2))


def test_a_sample_is_no_distance_from_itself_and_the_greatest_from_a_disjoint_one(rng):
    for x in (rng.normal(size=500), rng.choice(list("abcdef"), 500), [7]):
        assert kl_divergence(x, x) == js_divergence(x, x) == 0
    assert js_divergence(list("ab") * 20, list("cd") * 50) == pytest.approx(math.log(2))


def test_it_agrees_with_compare(rng):
    reference, current = rng.exponential(size=3000), rng.exponential(2, 1000)
    (column,) = infosift.compare(reference, current).columns
    found = kl_divergence(current, reference), js_divergence(current, reference)
    assert found == pytest.approx((column.kl, column.js), rel=0.06)


def test_an_increasing_transform_changes_nothing(rng):
    x, y = rng.normal(size=2000), rng.normal(1, size=2000)
    assert kl_divergence(np.exp(5 * x), np.exp(5 * y)) == kl_divergence(x, y)


def test_missing_is_a_value():
    assert kl_divergence([1.0, np.nan], [1, 1, 1, None], method="plugin") == pytest.approx(
        math.log(4 / 3) / 2
    )


def test_several_numbers_are_compared_jointly(rng):
    x, y = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 5000), rng.normal(size=(5000, 2))
    truth = -math.log(1 - 0.8**2) / 2
    assert kl_divergence(x, y) == pytest.approx(truth, rel=0.15)
    assert kl_divergence(x, y, bins=12) == pytest.approx(truth, rel=0.2)
    assert kl_divergence(x[:, 0], y[:, 0]) < 0.01


def test_labels_beside_numbers_are_compared_jointly_and_by_name(rng):
    def table(shift):
        group = rng.choice(["a", "b"], 10_000)
        return pd.DataFrame({"group": group, "size": rng.normal(np.where(group == "a", shift, -shift))})

    assert kl_divergence(table(0.5), table(-0.5)[["size", "group"]]) == pytest.approx(0.5, rel=0.12)


def test_cross_entropy_is_entropy_plus_kl(rng):
    x, y = rng.poisson(3, 2000), rng.poisson(4, 2000)
    assert cross_entropy(x, y) == pytest.approx(entropy(x) + kl_divergence(x, y))


@pytest.mark.parametrize("method", ["auto", "knn"])
def test_cross_entropy_of_normals_is_the_mean_log_loss(rng, method):
    x, y = rng.normal(size=10_000), rng.normal(1, 2, 10_000)
    assert cross_entropy(x, y, method=method) == pytest.approx(-stats.norm(1, 2).logpdf(x).mean(), abs=0.04)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, 2], ["a", "b"], {}, "x is numeric, but in y it is categorical"),
        ([1, 2], [], {}, "y is empty"),
        ([0.2, 0.8], [0.5, 0.5], {}, "as probabilities do"),
        ({"a": 2}, {"a": 1}, {}, "x is a dict of counts"),
        ([1, 2], stats.norm(), {}, "y is a distribution"),
        (np.ones((5, 2)), np.ones((5, 3)), {}, "x has 2 columns and y has 3"),
        ({"a": [1], "b": [1]}, {"a": [1], "c": [1]}, {}, 'y has "a" and "c"'),
        (list("abcde"), list("abcde"), {"method": "knn"}, "holds labels"),
        ([1, 2], [1, 2], {"method": "knn", "bins": 4}, "does not take bins"),
        ([1, 2], [1, 2], {"method": "plug-in"}, 'Did you mean "plugin"'),
        ([1, 2], [1, 2], {"bins": 0}, "bins is 0"),
    ],
)
@pytest.mark.parametrize("estimate", [kl_divergence, js_divergence])
def test_bad_input_is_refused(estimate, x, y, options, message):
    with pytest.raises(InputError, match=message):
        estimate(x, y, **options)


def test_cross_entropy_refuses_what_has_no_meaning(rng):
    x = rng.normal(size=100)
    with pytest.raises(InputError, match="look continuous"):
        cross_entropy(x, x + 1, method="plugin")
    with pytest.raises(InputError, match="mix continuous and discrete"):
        cross_entropy({"a": x, "b": x > 0}, {"a": x + 1, "b": x > 0})


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_rounding_does_not_change_the_scale_of_cross_entropy(decimals):
    x, y = np.random.default_rng(0).normal([[0], [1]], 1, (2, 3000)).round(decimals)
    assert cross_entropy(x, y) == pytest.approx(math.log(2 * math.pi * math.e) / 2 + 0.5, abs=0.1)


def test_one_outlier_does_not_hide_a_column_from_js(rng):
    x, y = rng.normal(size=(4000, 2)), rng.normal([1, 0], size=(4000, 2))
    x[0, 0] = 1e9
    assert js_divergence(x, y) == pytest.approx(JS_OF_UNIT_SHIFT, rel=0.2)
