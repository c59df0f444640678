"""Published tables and data sets with known fits."""

import numpy as np
import pytest
from scipy import stats

from infosift import InputError, fit

REAL_LINE = ["norm", "logistic", "laplace", "t", "skewnorm", "gumbel_r", "uniform", "norm_mixture"]


def by_family(result):
    return {each.family: each for each in result.fits}


def test_worms(examples):
    result = fit(examples / "worms.csv", column="teeth", counts="worms")
    fits = by_family(result)
    assert result.entropy == pytest.approx(2.261215561848701, abs=1e-12)
    assert (result.best.family, result.verdict) == ("betabinom", "consistent")
    assert result.best.params == pytest.approx({"n": 10, "a": 2.5213, "b": 2.0822, "loc": 0}, abs=1e-4)
    assert result.best.kl == pytest.approx(0.0410692, abs=1e-7)
    assert (fits["randint"].kl, fits["binom"].kl) == pytest.approx((0.136679710949669, 0.427349724856193))
    assert fits["randint"].aic < fits["binom"].aic
    assert fits["randint"].verdict == fits["binom"].verdict == "poor"
    assert "estimated" in result.best.notes[0]
    assert "largest value seen" in fits["binom"].notes[0]


def test_bortkiewiczs_horse_kicks(examples):
    result = fit(examples / "horse_kicks.csv", column="deaths", counts="corps_years")
    assert (result.best.family, result.best.params["mu"]) == ("poisson", pytest.approx(0.61))
    assert result.best.log_likelihood == pytest.approx(-206.1067, abs=1e-4)
    assert result.best.kl == pytest.approx(0.00217055, abs=1e-8)
    assert by_family(result)["nbinom"].notes == ("at its Poisson limit",)
    assert all(each.cross_entropy >= result.entropy for each in result.fits)


def test_geisslers_saxon_families():
    counts = [3, 24, 104, 286, 670, 1033, 1343, 1112, 829, 478, 181, 45, 7]
    result = fit(range(13), counts=counts, trials=12)
    assert by_family(result)["binom"].aic == pytest.approx(25070.34, abs=0.01)
    assert (result.best.family, result.best.aic) == ("betabinom", pytest.approx(24989.74, abs=0.01))
    assert (result.best.params["a"], result.best.params["b"]) == pytest.approx((34.10, 31.58), abs=0.01)


def test_weldons_dice():
    counts = [185, 1149, 3265, 5475, 6114, 5194, 3067, 1331, 403, 105, 18]
    fitted, fair = fit(
        [*range(10), "10+"], counts=counts, families=[stats.binom(12, 1 / 3), "binomial"], trials=12
    ).fits
    assert (fair.kl, fair.verdict, fair.estimated) == (pytest.approx(0.00066721, abs=1e-8), "close", 0)
    assert (fitted.params["p"], fitted.verdict) == (pytest.approx(0.337691, abs=1e-6), "consistent")


def test_mosteller_and_wallaces_may():
    result = fit(range(7), counts=[156, 63, 29, 8, 4, 1, 1])
    assert (result.best.family, result.best.params["loc"]) == ("geom", -1)
    assert result.best.aic == pytest.approx(584.852, abs=1e-3)
    assert by_family(result)["nbinom"].kl < result.best.kl


def test_toxocara_is_led_by_a_family_of_counts(real_data):
    result = fit(real_data / "toxocara.csv")
    fits = by_family(result)
    assert (result.best.family, result.best.params["n"]) == ("nbinom", pytest.approx(0.397, abs=1e-3))
    assert (result.best.aic, fits["poisson"].aic) == pytest.approx((322.688, 1017.067), abs=1e-3)
    assert fits["gamma"].aic < result.best.aic
    assert fits["gamma"].tied
    assert result.best.chance > 0.9 * result.best.kl


def test_ground_beef_is_heaped(real_data):
    result = fit(real_data / "groundbeef.csv", resolution=0)
    found = [by_family(result)[name].log_likelihood for name in ("gamma", "weibull_min", "lognorm")]
    assert found == pytest.approx([-1253.6251, -1255.2247, -1261.3193], abs=1e-4)
    assert any("heaped" in notice for notice in result.notices)


def test_danish_fire_losses_are_pareto(real_data):
    best = fit(real_data / "danishuni.csv", column="Loss", resolution=0).best
    assert (best.family, best.params["b"]) == ("pareto", pytest.approx(1.27073, abs=1e-5))
    assert best.log_likelihood == pytest.approx(-3353.128, abs=1e-3)


def test_old_faithful_has_two_peaks(real_data):
    best = fit(real_data / "faithful.dat", column="eruptions").best
    assert best.family == "norm_mixture"
    assert [best.params[name] for name in ("weight", "loc1", "loc2")] == pytest.approx(
        [0.348, 2.019, 4.273], abs=1e-3
    )


def test_unit_intervals_are_not_their_midpoints():
    weibull = by_family(fit(["0-1", "1-2", "2-3", "3-4"], counts=[50, 30, 15, 5]))["weibull_min"]
    assert weibull.params == pytest.approx({"c": 1.3872, "loc": 0, "scale": 1.3417}, abs=1e-4)


def test_the_origin_of_a_small_gamma_sample_stays_at_zero():
    gamma = by_family(fit([1, 2, 3, 5, 9, 20], resolution=0))["gamma"]
    assert gamma.params == pytest.approx({"a": 1.21542, "loc": 0, "scale": 5.48508}, abs=1e-5)


@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e9, 0), (1e-9, 0)])
def test_quantiles_of_t_have_one_winner_and_shape_in_any_units(factor, offset):
    x = stats.t(5).ppf((np.arange(100) + 0.5) / 100)
    plain, moved = fit(x, families=REAL_LINE), fit(x * factor + offset, families=REAL_LINE)
    assert [each.family for each in moved.fits] == [each.family for each in plain.fits]
    assert by_family(moved)["t"].params["df"] == pytest.approx(5.886, abs=1e-3)


@pytest.mark.parametrize("unit", [1, 1e-9, 1e-3, 2.54, np.pi, 1e9])
@pytest.mark.parametrize("cents", [False, True])
def test_amounts_with_zeros_have_one_family_and_shape_in_any_unit(unit, cents):
    x = np.append(np.zeros(400), stats.gamma(2, scale=50).rvs(600, random_state=0))
    shape = stats.gamma.fit(x[400:], floc=0)[0]
    best = fit((x.round(2) if cents else x) * unit).best
    assert best.family == "gamma"
    assert (best.params["p_zero"], best.params["a"]) == pytest.approx((0.4, shape), rel=1e-3)


@pytest.mark.parametrize(
    ("values", "families", "cause"),
    [
        ([4] * 50, None, "constant: every value is 4"),
        ([1.5, 2, 7], None, "only 3 values"),
        (["ash", "birch", "cedar", "elm", "fir", "oak"], None, "is text"),
        (["ash", "birch"] * 9, "normal", "text, not numbers"),
        ([1, 2, 2.5], "poisson", "2.5 is not a whole number"),
    ],
)
def test_what_cannot_be_fitted_names_the_cause(values, families, cause):
    with pytest.raises(InputError, match=cause):
        fit(values, families=families)
