"""The three-way term of two samples' tables, against a logistic regression."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, xlogy

from infosift.estimators.relations import agreement, information, interaction


def logistic_deviance(x, y):
    def deviance(factors):
        share = expit(factors[: len(x), None] + factors[len(x) :])
        return 2 * (xlogy(x, x / (x + y) / share) + xlogy(y, y / (x + y) / (1 - share))).sum()

    return minimize(deviance, np.zeros(sum(x.shape))).fun


@pytest.mark.parametrize("seed", range(5))
def test_full_tables_have_the_deviance_of_a_logistic_regression(seed):
    rng = np.random.default_rng(seed)
    means = rng.uniform(2000, 9000, (4, 5))
    x, y = rng.poisson(means), rng.poisson(means * rng.uniform(1, 3, 5) * rng.uniform(0.9, 1.1, (4, 5)))
    found = interaction(x[..., None], y[..., None])
    assert (found.deviance[0], found.freedom[0]) == (pytest.approx(logistic_deviance(x, y), rel=0.02), 12)


def test_other_margins_are_no_interaction():
    x = np.array([[900.0, 40, 3], [60, 700, 50], [2, 30, 400]])
    y = x * [[1], [8], [0.2]] * [5, 1, 0.3]
    assert interaction(x[..., None], y[..., None]).p_value() > 0.05


@pytest.mark.parametrize(
    ("occupied", "freedom"),
    [
        (np.eye(4), 0),
        (np.kron(np.eye(2), np.ones((2, 2))), 2),
        (np.eye(4) + np.eye(4, k=1), 0),
        (np.zeros((4, 4)), 0),
    ],
)
def test_the_degrees_of_freedom_are_the_cycles_among_the_occupied_cells(occupied, freedom):
    assert interaction(50 * occupied[..., None], 70 * occupied[..., None]).freedom == freedom


@pytest.mark.parametrize("rows", [(60, 60), (3000, 100), (3000, 3000)])
def test_thin_tables_raise_no_more_alarms_than_they_should(rows):
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(36, 0.3), 4000)
    x, y = (rng.multinomial(count, shares).T.reshape(6, 6, -1) for count in rows)
    p_value = interaction(x, y).p_value()
    assert np.mean(p_value < 0.05) < 0.06 and np.mean(p_value < 0.002) < 0.004


def test_information_and_agreement():
    same = np.array([[5000, 0], [0, 5000]])[..., None]
    assert information(same) == pytest.approx(np.log(2), rel=1e-3)
    assert (agreement(same, same), agreement(same, same[::-1])) == (pytest.approx(1), pytest.approx(-1))
