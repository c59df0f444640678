"""Every family against scipy's own, and the likelihood of cells against exact arithmetic."""

import mpmath
import numpy as np
import pytest
from scipy import stats

from infosift.families.intervals import Intervals
from infosift.families.model import Model
from infosift.families.registry import BUILT_IN, BY_NAME, FAMILIES, spelled
from infosift.families.sample import Sample
from infosift.families.special import log_rise

PARAMS = {
    "randint": (-3, 9),
    "poisson": (4.2,),
    "geom": (0.3, -1),
    "binom": (25, 0.3),
    "nbinom": (0.7, 0.1),
    "betabinom": (30, 0.8, 2.5),
    "logser": (0.93,),
    "zipf": (2.4,),
    "norm": (3.0, 2.0),
    "logistic": (3.0, 2.0),
    "laplace": (3.0, 2.0),
    "t": (2.5, 3.0, 2.0),
    "skewnorm": (-4.0, 3.0, 2.0),
    "gumbel_r": (3.0, 2.0),
    "uniform": (3.0, 2.0),
    "expon": (2.0,),
    "gamma": (0.6, 2.0),
    "weibull_min": (1.7, 2.0),
    "lognorm": (0.8, 2.0),
    "fisk": (3.0, 2.0),
    "invgauss": (0.7, 2.0),
    "lomax": (2.5, 2.0),
    "pareto": (2.5, 2.0),
    "beta": (0.7, 22.0),
    "genextreme": (0.2, 3.0, 2.0),
    "burr12": (2.5, 1.5, 2.0),
    "johnsonsu": (-0.8, 1.3, 3.0, 2.0),
    "gamma3": (2.5, -4.0, 2.0),
    "weibull3": (1.5, 500.0, 2.0),
    "lognorm3": (0.5, 3.0, 2.0),
    "beta4": (0.8, 1.6, -3.0, 9.0),
    "halfnorm": (3.0, 2.0),
    "halfnorm_l": (3.0, 2.0),
    "genpareto": (0.3, 0.0, 2.0),
}


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


def both(key):
    family = BUILT_IN[key]()
    return Model(family, PARAMS[key]), family.freeze(dict(zip(family.parameters, PARAMS[key], strict=True)))


def test_every_family_that_scipy_has_is_compared_with_it():
    assert set(PARAMS) >= {key for key, family in BUILT_IN.items() if family.in_scipy and not family.inflated}


@pytest.mark.parametrize("key", PARAMS)
def test_density_and_both_tails_match_scipy(key):
    model, theirs = both(key)
    x = theirs.ppf([1e-4, 0.05, 0.4, 0.7, 0.99, 0.9999])
    density = theirs.logpmf if model.family.discrete else theirs.logpdf
    edge = x + 0.5 * model.family.discrete
    assert model.family.log_density(x, *model.params) == pytest.approx(density(x), rel=1e-9, abs=1e-11)
    assert model.below(edge) == pytest.approx(theirs.cdf(x), rel=1e-8)
    assert model.above(edge) == pytest.approx(theirs.sf(x), rel=1e-6, abs=1e-12)


@pytest.mark.parametrize("key", PARAMS)
@pytest.mark.parametrize("p_zero", [None, 0.3])
def test_shares_sum_to_one_across_edges_far_outside_the_support(key, p_zero):
    model, _ = both(key)
    edges = np.array([-1e4, -50.5, -7.5, -0.5, 0.5, 1.5, 4.5, 40.5, 1e4 + 0.5])
    assert Model(model.family, model.params, p_zero).shares(edges).sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("key", [key for key in PARAMS if not BUILT_IN[key].discrete])
@pytest.mark.parametrize("cells", [10, 1000, 100_000])
def test_cells_of_any_width_have_the_probability_that_the_cdf_gives(key, cells):
    model, theirs = both(key)
    low, high = theirs.ppf([0.01, 0.99])
    step = (high - low) / cells
    x = low + step * np.unique(np.linspace(0, cells, 50).round())
    expected = np.log(theirs.cdf(x + step / 2) - theirs.cdf(x - step / 2))
    assert model.log_likelihoods(Sample(x, np.ones(len(x)), step)) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("lower", "upper"), [(9, 10), (60, 61), (-200, -199.99), (500, np.inf)])
def test_an_interval_far_out_keeps_a_finite_likelihood(lower, upper):
    sample = Sample(np.empty(0), np.empty(0), 0, Intervals(np.array([lower]), np.array([upper]), np.ones(1)))
    near, far = sorted([abs(lower), abs(upper)])
    expected = float(mpmath.log(mpmath.ncdf(-near) - mpmath.ncdf(-far)))
    assert Model(FAMILIES["norm"](), (0.0, 1.0)).log_likelihoods(sample) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("a", [1e-3, 0.5, 14.9, 15.1, 1e4, 1e12])
@pytest.mark.parametrize("k", [0, 0.5, 3, 1000])
def test_log_rise_keeps_its_digits_as_a_grows(a, k):
    with mpmath.workdps(50):
        exact = mpmath.loggamma(mpmath.mpf(a) + k) - mpmath.loggamma(a) - k * mpmath.log(a)
    assert log_rise(np.float64(a), k) == pytest.approx(float(exact), rel=1e-12, abs=1e-12)


def test_no_plain_name_hides_another_of_scipys_families():
    for name, each in vars(stats).items():
        if isinstance(each, stats.rv_continuous | stats.rv_discrete) and spelled(name) in BY_NAME:
            assert BY_NAME[spelled(name)].key == name


def test_the_summary_keeps_the_averages_that_likelihoods_are_made_of():
    x = np.sort(np.random.default_rng(0).gamma(0.3, size=50_000))
    summary = Sample(x, np.ones(len(x)), 0).summary
    assert len(summary.values) < 700
    assert summary.values[[0, -1]].tolist() == x[[0, -1]].tolist()
    for term in (np.square, np.log, np.sqrt):
        assert np.average(term(summary.values), weights=summary.counts) == pytest.approx(
            term(x).mean(), abs=1e-5
        )
