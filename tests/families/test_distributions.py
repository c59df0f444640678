"""The models that scipy lacks behave like its frozen distributions."""

import pickle

import numpy as np
import pytest
from scipy import stats

from infosift.families import (
    lognorm_mixture,
    norm_mixture,
    with_ones,
    with_zeros,
    zi_nbinom,
    zi_poisson,
    zt_nbinom,
    zt_poisson,
)

MODELS = {
    "zi_poisson": zi_poisson(3, 0.2),
    "zi_nbinom": zi_nbinom(2, 0.3, 0.4),
    "amounts": with_zeros(stats.gamma(2, scale=5), 0.4),
    "signed": with_zeros(stats.norm(1, 2), 0.3),
    "mixture": norm_mixture(0.3, -2, 0.5, 3, 2),
    "lognormals": lognorm_mixture(0.4, 0.3, 2, 0.4, 10),
    "shares": with_zeros(with_ones(stats.beta(2, 3), 0.2), 0.1),
    "zt_poisson": zt_poisson(0.9),
    "zt_nbinom": zt_nbinom(0.5, 0.2),
}


@pytest.fixture(params=MODELS.values(), ids=MODELS)
def model(request):
    return pickle.loads(pickle.dumps(request.param))


def test_draws_have_the_stated_moments_and_cdf(model):
    x = model.rvs(size=100_000, random_state=0)
    assert (x.mean(), x.var()) == pytest.approx((model.mean(), model.var()), rel=0.03)
    for at in (-1, 0, 2, 6):
        assert np.mean(x <= at) == pytest.approx(model.cdf(at), abs=0.006)
        assert model.sf(at) == pytest.approx(1 - model.cdf(at))


def test_ppf_is_the_least_value_whose_cdf_reaches_the_level(model):
    levels = np.linspace(0.005, 0.995, 100)
    x = model.ppf(levels)
    assert (model.cdf(x) >= levels - 1e-12).all()
    assert (model.cdf(x - 1e-6) < levels).all()


def test_masses_sum_to_one_and_only_counts_have_them():
    assert MODELS["zi_nbinom"].pmf(np.arange(300)).sum() == pytest.approx(1)
    assert MODELS["zi_poisson"].pmf(0) == pytest.approx(0.2 + 0.8 * np.exp(-3))
    assert not hasattr(MODELS["zi_poisson"], "pdf")
    assert not hasattr(MODELS["amounts"], "pmf")
    assert MODELS["amounts"].pdf(3) == pytest.approx(0.6 * stats.gamma.pdf(3, 2, scale=5))
