"""A fitted end of the support leaves room for the next sample, or is charged for it."""

import numpy as np
import pytest
from scipy import stats

from infosift import fit


@pytest.mark.parametrize(
    ("family", "truth"),
    [("uniform", stats.uniform(5, 2)), ("pareto", stats.pareto(2)), ("gamma3", stats.gamma(0.8, 5))],
)
def test_the_next_sample_seldom_goes_beyond_a_fitted_end(family, truth):
    beyond = 0
    for seed in range(60):
        seen, unseen = truth.rvs((2, 400), random_state=seed)
        beyond += unseen.min() < fit(seen, families=family).best.distribution.support()[0]
    assert beyond <= 10  # and 30 if the end were the lowest value


def test_each_end_of_a_uniform_moves_out_by_half_the_log_of_the_rows_in_gaps():
    x = stats.uniform(5, 2).rvs(50, random_state=0)
    room = np.log(50) / 2 * np.ptp(x) / 49
    assert fit(x, families="uniform").best.distribution.support() == pytest.approx(
        (x.min() - room, x.max() + room)
    )


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([1, 2, 3, 4, 5, 6] * 5, (1, 6)),
        (range(1, 501), (1, 500)),
        (np.linspace(1e-4, 0.9999, 30) ** 1.01, (0, 1)),
    ],
    ids=["dice", "row numbers", "shares"],
)
def test_an_end_that_the_data_or_its_units_settle_stays_there(values, ends):
    assert fit(values, families="uniform").best.distribution.support() == pytest.approx(ends)


def test_an_end_that_is_left_on_the_data_is_charged_what_moving_it_would_cost():
    best = fit(stats.truncexpon(1, -3).rvs(400, random_state=0), families="truncexpon").best
    charge = best.aic - (2 * best.estimated - 2 * best.log_likelihood)
    assert charge == pytest.approx(2 * 2 * (np.log(400) / 2 - 0.1), rel=0.01)


@pytest.mark.parametrize(("shape", "is_held"), [(0.7, True), (6, False)])
def test_a_start_that_is_held_off_the_data_has_no_standard_error(shape, is_held):
    x = stats.gamma(shape, 50).rvs(400, random_state=0)
    errors = fit(x, families="gamma3").to_dict()["fits"][0]["standard_errors"]
    assert errors["a"] > 0.01
    assert errors["loc"] is None if is_held else errors["loc"] > 0.1
