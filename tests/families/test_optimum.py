"""The estimates are the maximum of the likelihood, and their standard errors are the textbook's."""

import numpy as np
import pytest
from scipy import stats

from infosift import fit
from infosift.families import norm_mixture, zi_nbinom, zi_poisson
from infosift.families.newton import minimize
from infosift.families.whole_numbers import minimize_whole

CONTINUOUS = [
    stats.norm(5, 2),
    stats.logistic(5, 2),
    stats.laplace(5, 2),
    stats.t(3, 5, 2),
    stats.skewnorm(2, 5, 2),
    stats.gumbel_r(5, 2),
    stats.expon(scale=3),
    stats.gamma(0.4, scale=3),
    stats.weibull_min(2.5, scale=3),
    stats.lognorm(1.5, scale=3),
    stats.fisk(2, scale=3),
    stats.invgauss(0.6, scale=3),
    stats.lomax(2.5, scale=3),
    stats.beta(0.7, 2),
    stats.genextreme(-0.2, 5, 2),
]
OTHERS = {
    "randint": (stats.randint(2, 12), {"low": 2, "high": 12}),
    "poisson": (stats.poisson(4), {"mu": 4}),
    "geom": (stats.geom(0.2), {"p": 0.2, "loc": 0}),
    "binom": (stats.binom(14, 0.6), {"n": 14, "p": 0.6}),
    "nbinom": (stats.nbinom(2.5, 0.01), {"n": 2.5, "p": 0.01}),
    "betabinom": (stats.betabinom(20, 2, 3), {"n": 20, "a": 2, "b": 3}),
    "logser": (stats.logser(0.9), {"p": 0.9}),
    "zipf": (stats.zipf(2.2), {"a": 2.2}),
    "zi_poisson": (zi_poisson(3, 0.25), {"mu": 3, "p_zero": 0.25}),
    "zi_nbinom": (zi_nbinom(4, 0.3, 0.25), {"n": 4, "p": 0.3, "p_zero": 0.25}),
    "norm_mixture": (norm_mixture(0.3, 1, 1, 5, 2), {"weight": 0.3, "loc1": 1, "scale2": 2}),
}


@pytest.mark.parametrize("rows", [30, 5000])
@pytest.mark.parametrize("truth", CONTINUOUS, ids=lambda truth: truth.dist.name)
def test_likelihood_is_at_least_scipys(truth, rows):
    x = truth.rvs(rows, random_state=rows)
    best = fit(x, families=truth.dist.name).best
    held = {f"f{each.name}": each.value for each in best.parameters if each.implied}
    with np.errstate(all="ignore"):
        theirs = truth.dist.logpdf(x, *truth.dist.fit(x, **held)).sum()
    assert best.log_likelihood >= theirs - 1e-6 * rows
    assert best.log_likelihood == pytest.approx(best.distribution.logpdf(x).sum(), abs=1e-6 * rows)


@pytest.mark.parametrize("family", OTHERS)
def test_counts_and_mixtures_recover_their_parameters(family):
    truth, params = OTHERS[family]
    x = truth.rvs(size=50_000, random_state=1)
    best = fit(x, families=family).best
    assert {name: best.params[name] for name in params} == pytest.approx(params, rel=0.04)
    logs = truth.logpmf(x) if hasattr(truth, "pmf") else truth.logpdf(x)
    assert best.log_likelihood >= logs.sum() - 1e-6


@pytest.mark.parametrize("name", ["norm", "gamma", "weibull_min", "lognorm", "gumbel_r"])
def test_intervals_agree_with_scipys_censored_fit(name):
    x = stats.gamma(3, scale=2).rvs(300, random_state=2)
    labels = ["<2" if value < 2 else "12+" if value >= 12 else value for value in x]
    censored = stats.CensoredData(x[(x >= 2) & (x < 12)], left=[2] * sum(x < 2), right=[12] * sum(x >= 12))
    best = fit(labels, families=name).best
    theirs = getattr(stats, name).fit(censored, **({"floc": 0} if best.params["loc"] == 0 else {}))
    assert list(best.params.values()) == pytest.approx(theirs, rel=1e-3)


def test_rounding_does_not_widen_a_normal():
    x = np.random.default_rng(3).normal(10.2, 0.6, 100_000).round()
    assert x.std() > 0.66
    assert fit(x, families="normal").best.params == pytest.approx({"loc": 10.2, "scale": 0.6}, abs=0.006)


def test_a_rounded_uniform_ends_inside_its_outer_cells():
    x = np.random.default_rng(3).uniform(0.12, 0.97, 200_000).round(1)
    assert fit(x, families="uniform").best.params == pytest.approx({"loc": 0.12, "scale": 0.85}, abs=0.003)


def test_standard_errors_match_their_closed_forms():
    random = np.random.default_rng(4)
    x, k = random.normal(50, 3, 400), random.poisson(3, 400)
    normal, laplace, pareto = (fit(x, families=name).best for name in ("normal", "laplace", "pareto"))
    assert normal.standard_errors == pytest.approx(
        {"loc": x.std() / 20, "scale": x.std() / 800**0.5}, rel=1e-4
    )
    assert laplace.standard_errors["loc"] == pytest.approx(laplace.params["scale"] / 20, rel=0.02)
    assert pareto.standard_errors == {
        "b": pytest.approx(pareto.params["b"] / 20, rel=1e-4),
        "loc": None,
        "scale": None,
    }
    assert fit(k, families="poisson").best.standard_errors["mu"] == pytest.approx(
        k.mean() ** 0.5 / 20, rel=1e-4
    )


@pytest.mark.parametrize(
    ("family", "values", "limit"),
    [
        ("t", np.linspace(1, 2, 50) ** 1.1, "normal"),
        ("lomax", np.linspace(1, 2, 50) ** 1.1, "exponential"),
        ("nbinom", [3, 4, 4, 5, 5, 5, 6, 6, 7], "Poisson"),
    ],
)
def test_a_family_at_its_limit_says_so_and_has_no_standard_errors(family, values, limit):
    best = fit(values, families=family).best
    assert best.notes == (f"at its {limit} limit",)
    assert set(best.standard_errors.values()) == {None}


@pytest.mark.parametrize(("unit", "family"), [(1e-9, "halfnorm"), (7, "halfnorm"), (-1e9, "halfnorm_l")])
def test_a_skew_normal_at_its_limit_is_a_half_normal_in_any_units(unit, family):
    x = stats.invgauss(15).rvs(40, random_state=8)
    result, plain = fit(x * unit, families="skewnorm"), fit(x, families="skewnorm").best
    assert [each.family for each in result.fits] == [family]
    assert result.skipped[0].reason == "runs to its half-normal limit"
    assert result.best.params["scale"] == pytest.approx(plain.params["scale"] * abs(unit))


def test_a_spike_is_never_ranked():
    x = np.append(np.random.default_rng(5).normal(5, 1, 30), [5.0] * 70)
    result = fit(x, resolution=0)
    assert "collapses to a spike" in {each.family: each.reason for each in result.skipped}["t"]
    assert all(each.distribution.pdf(5.0) < 5 for each in result.fits)


@pytest.mark.parametrize("name", ["genextreme", "rayleigh", "cauchy", "moyal"])
def test_any_scipy_family_is_fitted_as_well_as_scipy_does(name):
    x = stats.gamma(3).rvs(200, random_state=6) - 2
    generator = getattr(stats, name)
    with np.errstate(all="ignore"):
        theirs = generator.logpdf(x, *generator.fit(x)).sum()
    assert fit(x, families=generator).best.log_likelihood >= theirs - 2e-4


def test_scipys_families_of_counts_are_fitted_too():
    k = stats.zipfian(1.3, 12).rvs(3000, random_state=7)
    result = fit(k, families=["yulesimon", "zipfian", "hypergeom"])
    assert result.best.params == pytest.approx({"a": 1.3, "n": 12, "loc": 0}, abs=0.05)
    assert "frozen" in result.skipped[0].reason


def test_newton_follows_rosenbrocks_valley():
    found = minimize(lambda p: (1 - p[:, 0]) ** 2 + 100 * (p[:, 1] - p[:, 0] ** 2) ** 2, np.array([-1.2, 1]))
    assert found.converged
    assert found.point == pytest.approx([1, 1], abs=1e-4)


@pytest.mark.parametrize("choices", [range(5, 6), range(5, 7), range(3, 60), range(40, -40, -1)])
def test_the_search_over_whole_numbers_finds_every_minimum(choices):
    for best in choices:
        assert minimize_whole(lambda n, best=best: abs(n - best), choices) == best


def test_newton_stops_at_a_point_that_is_far_enough():
    found = minimize(lambda p: np.exp(-p[:, 0] / 10), np.zeros(1), far_enough=lambda point: point[0] > 10)
    assert 10 < found.point[0] < 20
    assert found.loss == pytest.approx(np.exp(-found.point[0] / 10))


@pytest.mark.parametrize("seed", range(8))
def test_skewed_amounts_get_a_half_normal_in_place_of_the_skew_normal(seed):
    amounts = np.random.default_rng(seed).lognormal(3, 1.5, 40).round() + 1
    assert [each.family for each in fit(amounts, families="skewnorm").fits] == ["halfnorm"]


@pytest.mark.parametrize("seed", range(8))
def test_a_laplace_stays_at_the_median_where_its_likelihood_is_level(seed):
    values = np.random.default_rng(seed).normal(50, 10, 12).round(1)
    loc = fit(values, families="laplace").best.params["loc"]
    assert loc == pytest.approx(np.median(values), abs=1e-6)
