"""Where nothing fits, a notice says what in the data is to blame."""

import numpy as np
import pytest
from scipy import stats

from infosift import fit


def said(result, words):
    return [notice for notice in result.notices if words in notice]


@pytest.mark.parametrize("rows", [100, 1000])
@pytest.mark.parametrize("decimals", [2, 12])
def test_values_recorded_as_a_limit_fit_nothing_and_the_pile_is_named(rows, decimals):
    x = np.maximum(stats.lognorm(1).rvs(rows, random_state=0), 0.65).round(decimals)
    result = fit(x)
    assert "consistent" not in {each.verdict for each in result.fits}
    assert said(result, f'{np.mean(x == 0.65):.0%} of "x0" is piled on its lowest value, 0.65')


def test_following_the_advice_on_a_cap_recovers_the_family():
    x = stats.lognorm(1).rvs(1000, random_state=1)
    assert said(fit(np.minimum(x, 2.5)), 'write them as ">=2.5"')
    best = fit([">=2.5" if value >= 2.5 else value for value in x], families="lognormal").best
    assert (best.verdict, best.params["s"]) == ("consistent", pytest.approx(1, abs=0.08))


def test_mass_below_the_lowest_value_is_a_misfit():
    x = 0.4 + stats.expon().rvs(300, random_state=2)
    worst = fit(x, families="exponential").best.misfits[0]
    assert worst.label.endswith("or less")
    assert worst.observed < worst.expected / 5


def test_several_peaks_are_counted_and_placed():
    random = np.random.default_rng(0)
    (notice,) = said(fit(random.normal(random.choice([10, 20, 30], 600), 1)), "has 3 peaks, near")
    places = notice.split("near ")[1].split(". If")[0].replace(" and", ",").split(", ")
    assert list(map(float, places)) == pytest.approx([10, 20, 30], abs=1)


def test_a_smooth_sample_that_the_family_misses_has_no_peaks_piles_or_trend():
    for seed in range(10):
        result = fit(stats.gamma(1.5).rvs(3000, random_state=seed).round(1), families="uniform")
        assert (result.verdict, result.notices) == ("poor", ())


def test_a_trend_is_named_but_sorting_is_not():
    x = np.linspace(0, 8, 3000) ** 3 + np.random.default_rng(3).normal(0, 4, 3000)
    assert said(fit(x, families="normal"), "rises with the order of the rows")
    assert not said(fit(np.sort(x), families="normal"), "order of the rows (")


def test_a_few_codes_are_named():
    assert said(fit([0, 1, 9] * 40 + [4] * 9), "takes only 4 values")
