"""The default estimates of several columns: known values, and what must hold of any estimate."""

from math import log

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from infosift.estimate import (
    conditional_entropy,
    cross_entropy,
    entropy,
    js_divergence,
    kl_divergence,
    mutual_information,
)

ROWS = 2000
FLIPPED_BIT = log(2) - stats.entropy([0.1, 0.9])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def correlated(rng, columns, rows=ROWS):
    return rng.multivariate_normal(np.zeros(columns), 0.2 * np.eye(columns) + 0.8, rows)


def mixed(rng, rows=ROWS):
    """Unrelated columns of every kind."""
    return pd.DataFrame(
        {
            "label": rng.choice(["a", "b", "c", None], rows),
            "town": rng.integers(60, size=rows).astype(str),
            "amount": np.where(rng.random(rows) < 0.2, np.nan, rng.lognormal(0, 3, rows)),
            "day": pd.to_datetime(rng.integers(10**9, size=rows), unit="s"),
            "visits": rng.poisson(2, rows),
            "constant": 1,
        }
    )


def beside(values, frame):
    return pd.concat([pd.DataFrame(values).add_prefix("own"), frame], axis=1)


@pytest.mark.parametrize(("columns", "js"), [(10, 0.51), (15, 0.60)])
def test_a_wider_normal_in_many_dimensions(rng, columns, js):
    x, y = rng.normal(size=(ROWS, columns)), rng.normal(0, 0.5, (ROWS, columns))
    truth = columns * (1.5 - log(2))
    assert truth / 2 < kl_divergence(x, y) < truth
    assert js_divergence(x, y) == pytest.approx(js, abs=0.05)


@pytest.mark.parametrize("estimate", [kl_divergence, js_divergence])
def test_a_gap_or_unrelated_columns_change_a_divergence_little(rng, estimate):
    x, y = correlated(rng, 5), rng.normal(size=(ROWS, 5))
    plain, with_gap = estimate(x, y), x.copy()
    with_gap[7, 2] = np.nan
    assert plain == pytest.approx(2.50 if estimate is kl_divergence else 0.41, rel=0.1)
    assert estimate(with_gap, y) == pytest.approx(plain, rel=0.02)
    coins = rng.integers(2, size=(2, ROWS))
    assert estimate(np.c_[x, coins[0]], np.c_[y, coins[1]]) == pytest.approx(plain, rel=0.04)
    assert estimate(beside(x, mixed(rng)), beside(y, mixed(rng))) == pytest.approx(plain, rel=0.04)


@pytest.mark.parametrize("rows", [(12, 40), (600, 3000), (3000, 600)])
@pytest.mark.parametrize("estimate", [kl_divergence, js_divergence])
def test_a_joint_divergence_is_at_least_each_columns(rng, estimate, rows):
    x, y = (mixed(rng, count) for count in rows)
    x["amount"] *= 5
    assert estimate(x, y) >= max(estimate(x[name], y[name]) for name in x)


@pytest.mark.parametrize("rows", [(ROWS, 400), (400, ROWS)])
def test_samples_of_unequal_length(rng, rows):
    x, y = (rng.normal(size=(count, 12)) for count in rows)
    assert kl_divergence(x, y) < 0.06
    assert kl_divergence(x + 0.4, y) == pytest.approx(12 * 0.4**2 / 2, rel=0.2)


def test_one_source_does_not_diverge_from_itself(rng):
    x, y = mixed(rng), mixed(rng)
    assert kl_divergence(x, y) < 0.03 and js_divergence(x, y) < 0.01
    assert kl_divergence(x, x) == js_divergence(x, x) == 0


def test_many_labels_that_each_moved_a_little(rng):
    p, q = stats.binom(4, 0.5), stats.binom(4, 0.4)
    x, y = (each.rvs((ROWS, 12), random_state=rng).astype(str) for each in (p, q))
    divergence = 12 * stats.entropy(p.pmf(range(5)), q.pmf(range(5)))
    assert kl_divergence(x, y) == pytest.approx(divergence, rel=0.15)
    assert cross_entropy(x, y) == pytest.approx(12 * p.entropy() + divergence, abs=0.2)


def test_one_changed_correlation_among_many_columns(rng):
    x, y = rng.normal(size=(2, ROWS, 60))
    x[:, [25, 50]] = correlated(rng, 2)
    assert kl_divergence(x, y) == pytest.approx(-log(1 - 0.8**2) / 2, rel=0.2)


@pytest.mark.parametrize("noise", [1, 0.1])
def test_a_sum_of_many_columns_among_others(rng, noise):
    x = rng.normal(size=(ROWS, 10))
    y = x.sum(axis=1) / 10**0.5 + noise * rng.normal(size=ROWS)
    x[3, 3] = np.nan
    found = mutual_information(beside(np.exp(x), mixed(rng)), y)
    assert found == pytest.approx(log(1 + noise**-2) / 2, rel=0.12)


def test_several_columns_on_both_sides_in_either_order(rng):
    x, noise = rng.normal(size=(2, 1000, 4))
    found = mutual_information(x, x + noise)
    assert found == pytest.approx(4 * log(2) / 2, rel=0.1)
    assert mutual_information(x + noise, x) == pytest.approx(found)


def test_a_target_with_gaps_tells_by_its_gaps_and_by_its_numbers(rng):
    x = rng.normal(size=(ROWS, 8))
    y = np.where(x[:, 0] > 0, x[:, 1] + rng.normal(size=ROWS), np.nan)
    assert mutual_information(x, y) == pytest.approx(log(2) + log(2) / 4, rel=0.1)


def test_joint_information_is_at_least_each_columns_and_none_if_unrelated(rng):
    x = mixed(rng)
    y = (x["day"].dt.day_of_week < 2) ^ (rng.random(ROWS) < 0.1)
    assert mutual_information(x, y) >= max(mutual_information(x[name], y) for name in x)
    assert mutual_information(x, mixed(rng)[["label", "amount"]]) < 0.025


@pytest.mark.parametrize("given", [lambda rng: rng.integers(5, size=(ROWS, 4)).astype(str), mixed])
def test_unrelated_conditions_hide_nothing(rng, given):
    x = rng.integers(2, size=ROWS)
    y, z = x ^ (rng.random(ROWS) < 0.1), pd.DataFrame(given(rng)).rename(columns=str)
    assert mutual_information(x, y, given=z) == pytest.approx(FLIPPED_BIT, abs=0.035)
    assert conditional_entropy(y, given=z.assign(x=x)) == pytest.approx(log(2) - FLIPPED_BIT, abs=0.035)


@pytest.mark.parametrize("link", [0, 1])
@pytest.mark.parametrize(("curve", "noise"), [(np.positive, 1), (np.positive, 0.05), (np.cos, 0.2)])
def test_numbers_given_several_common_causes(rng, link, curve, noise):
    z, (own, other) = rng.normal(size=(ROWS, 4)), rng.normal(0, noise, (2, ROWS))
    cause = curve(2 * z).sum(axis=1)
    found = mutual_information(cause + own, cause + other + link * own, given=z)
    assert found == pytest.approx(log(1 + link) / 2, abs=0.045 if link else 0.01)


def test_an_unrelated_number_hides_nothing_between_many_labels(rng):
    x = rng.integers(100, size=5000)
    y = np.where(rng.random(5000) < 0.8, x, rng.integers(100, size=5000))
    x, y = x.astype(str), y.astype(str)
    found = mutual_information(x, y, given=rng.normal(size=5000))
    assert found == pytest.approx(mutual_information(x, y), rel=0.02)


def test_more_columns_than_rows_give_only_what_one_column_does(rng):
    x, y = rng.normal(size=(2, 50, 200))
    assert js_divergence(x, y) == max(map(js_divergence, x.T, y.T))


def test_counts_given_their_common_rate(rng):
    z = rng.normal(size=ROWS)
    x, y = rng.poisson(np.exp(1.5 + z), (2, ROWS))
    assert mutual_information(x, y, given=z) < 0.02


@pytest.mark.parametrize("link", [0, 1])
def test_numbers_given_numbered_groups(rng, link):
    group, (own, other) = rng.integers(100, size=ROWS), rng.normal(size=(2, ROWS))
    level = rng.normal(0, 2, 100)[group]
    found = mutual_information(level + own, level + other + link * own, given=group)
    assert found == pytest.approx(log(1 + link) / 2, abs=0.06)


def test_hundreds_of_columns_that_moved_a_little_or_not_at_all(rng):
    x, y = rng.normal(size=(2, ROWS, 300))
    assert kl_divergence(x, y) < 0.04
    assert kl_divergence(x + 0.15, y) == pytest.approx(300 * 0.15**2 / 2, rel=0.25)


def test_a_function_of_the_given_columns_adds_nothing(rng):
    z = rng.lognormal(size=(300, 4))
    y = np.sin(z.prod(axis=1))
    assert mutual_information(np.log(z[:, 0]), y, given=z) == 0
    assert mutual_information(z.sum(axis=1), y, given=z) == 0


def test_a_common_cause_that_the_model_cannot_see(rng):
    z = rng.integers(2, size=(ROWS, 7))
    x, y = z[:, :4].sum(axis=1) % 2 ^ (rng.random((2, ROWS)) < 0.1)
    assert mutual_information(x, y) > 0.15
    assert mutual_information(x, y, given=z) < 0.01


def test_row_order_and_magnitude_do_not_matter(rng):
    x, y = correlated(rng, 3, 500), rng.normal(size=(500, 3))
    order, scales = rng.permutation(500), 2.0 ** np.array([-700, 0, 1000])
    assert kl_divergence(x[order] * scales, y * scales) == pytest.approx(kl_divergence(x, y))
    moved = (x[order] * scales).T
    assert mutual_information(*moved[:2], given=moved[2]) == pytest.approx(
        mutual_information(*x.T[:2], given=x.T[2])
    )


@pytest.mark.parametrize(("rows", "columns"), [(30, 3), (200, 9), (ROWS, 4), (ROWS, 25), (200, 100)])
def test_joint_entropy_of_coins(rng, rows, columns):
    coins = rng.integers(2, size=(rows, columns))
    own = list(map(entropy, coins.T))
    assert max(own) <= entropy(coins) <= sum(own)
    assert entropy(coins) == pytest.approx(columns * log(2), rel=0.05)


def test_copies_and_ids_add_no_entropy(rng):
    coins, ids = rng.integers(2, size=(500, 20)), np.arange(500).astype(str)
    assert entropy(np.c_[coins, 1 - coins]) == pytest.approx(20 * log(2), rel=0.04)
    assert entropy({"id": ids, "name": ids[::-1], "coin": coins[:, 0]}) == entropy(ids)
