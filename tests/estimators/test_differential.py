"""The entropy of a density, against closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

from infosift import InputError
from infosift.estimate import cross_entropy, differential_entropy, kl_divergence

NORMAL = stats.norm.entropy()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_skewed_columns_add_up(rng):
    x = rng.lognormal(0, 2, (2000, 5))
    own_logs = np.log(x).mean(axis=0).sum()
    assert differential_entropy(x) - own_logs == pytest.approx(5 * stats.lognorm(2).entropy(), abs=0.1)
    assert differential_entropy(x) <= sum(map(differential_entropy, x.T))


def test_evenly_spaced_values_are_as_good_as_random_ones():
    steps = np.linspace(0, 1, 20_000)
    assert differential_entropy(steps) == pytest.approx(0, abs=0.015)
    assert differential_entropy(stats.norm.ppf(steps[1:-1])) == pytest.approx(NORMAL, abs=0.015)


@pytest.mark.parametrize("columns", [2, 8, 30, 120])
def test_correlated_columns_rounded_or_not(rng, columns):
    normal = stats.multivariate_normal(cov=0.2 * np.eye(columns) + 0.8)
    x = normal.rvs(3000, random_state=rng)
    for seen in (x, x.round(1)):
        assert differential_entropy(seen) == pytest.approx(normal.entropy(), abs=0.05 + columns / 100)


def test_a_curve_among_unrelated_columns(rng):
    x = rng.normal(size=(4000, 8))
    x[:, 0] = x[:, 1] ** 2 + x[:, 0] / 4
    assert differential_entropy(x) == pytest.approx(8 * NORMAL - math.log(4), abs=0.2)


def test_a_column_that_is_nearly_a_sum(rng):
    x = rng.random((4000, 3))
    x[:, 2] = x[:, 0] + x[:, 1] + rng.normal(0, 1e-4, 4000)
    assert differential_entropy(x) == pytest.approx(NORMAL + math.log(1e-4), abs=0.1)


@pytest.mark.parametrize("columns", [1, 3])
def test_many_narrow_peaks(rng, columns):
    x = 1000 * rng.integers(40, size=(2000, 1)) + rng.normal(size=(2000, columns))
    assert differential_entropy(x) == pytest.approx(math.log(40) + columns * NORMAL, abs=0.15)


def test_copied_rows_are_no_dependence(rng):
    x = rng.normal(size=(2000, 4))
    assert differential_entropy(np.vstack([x, x[:500]])) == pytest.approx(4 * NORMAL, abs=0.15)


def test_row_order_and_units_do_not_matter(rng):
    x = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 500).round(1)
    assert differential_entropy(rng.permutation(x)) == differential_entropy(x)
    assert differential_entropy(x * [2.0**600, 2.0**-600]) == pytest.approx(differential_entropy(x))


def test_huge_measurements_are_not_taken_for_whole_numbers(rng):
    x, y = rng.normal(size=(2, 500))
    assert cross_entropy(x * 1e200, y * 1e200) == pytest.approx(cross_entropy(x, y) + math.log(1e200))


@pytest.mark.parametrize("columns", [1, 3])
def test_extreme_magnitudes_give_a_number_or_a_refusal(rng, columns):
    spread = 10 ** rng.uniform(-200, 200, (500, columns))
    assert math.isfinite(differential_entropy(spread))
    assert differential_entropy(rng.uniform(-1, 1, (500, columns)) * 1.7e308) == pytest.approx(
        columns * (math.log(2) + math.log(1.7e308)), abs=0.1
    )
    apart = rng.normal(size=(500, columns)) * np.repeat([1e-200, 1e200], [400, 100])[:, None]
    with pytest.raises(InputError, match="Take their logarithms"):
        differential_entropy(apart)
    with pytest.raises(InputError, match="Take their logarithms"):
        kl_divergence(apart, apart[::2], method="knn")
