"""scipy's other families, and a user's own."""

import numpy as np
import pytest
import scipy.stats
from scipy import special, stats

import infosift
from infosift import InputError, fit
from infosift.families.borrowed import BorrowedDiscrete
from infosift.families.family import Search
from infosift.families.positive import Positive

DISCRETE = [name for name, each in vars(stats).items() if isinstance(each, stats.rv_discrete)]


def rebuilt(best):
    return eval(best.code, {"scipy": scipy, "infosift": infosift})


@pytest.mark.parametrize("name", DISCRETE)
def test_whole_shapes_are_those_that_scipy_itself_fits_as_whole(name):
    generator = getattr(stats, name)
    if not hasattr(generator, "_shape_info"):
        pytest.skip("this scipy no longer says")
    family = BorrowedDiscrete(generator)
    whole = [shape for shape, is_whole in zip(family.shapes, family.whole, strict=True) if is_whole]
    assert whole == [shape.name for shape in generator._shape_info() if shape.integrality]


@pytest.mark.parametrize(
    "truth",
    [
        stats.truncnorm(-1, 2, 40, 7),
        stats.loguniform(0.01, 100),
        stats.genpareto(-0.3, 0, 2),
        stats.genpareto(0.3, 5, 2),
        stats.powerlaw(0.7, -3, 2),
        stats.vonmises_line(2, 1),
    ],
    ids=lambda truth: truth.dist.name,
)
def test_a_family_whose_support_moves_is_as_likely_as_the_truth(truth):
    x = truth.rvs(300, random_state=0)
    best = fit(x, families=truth.dist).best
    assert best.log_likelihood >= truth.logpdf(x).sum()
    assert rebuilt(best).logpdf(x).sum() == pytest.approx(best.log_likelihood, abs=0.05)


def test_a_circular_density_is_refused():
    with pytest.raises(InputError, match="vonmises_line"):
        fit(stats.vonmises(2).rvs(100, random_state=0), families="vonmises")


class Kumaraswamy(stats.rv_continuous):
    def _pdf(self, x, a, b):
        return a * b * x ** (a - 1) * (1 - x**a) ** (b - 1)

    def _cdf(self, x, a, b):
        return 1 - (1 - x**a) ** b


class Bell(stats.rv_continuous):
    height = 1

    def _pdf(self, x):
        return self.height * np.exp(-x * x / 2) / np.sqrt(2 * np.pi)

    def _cdf(self, x):
        return special.ndtr(x)


class Ramp(Positive):
    key, name, parameters = "ramp", "ramp", ("scale",)

    def log_density(self, x, scale):
        return np.log(x / scale**2) - 0.5 * (x / scale) ** 2

    def cdf(self, x, scale):
        return -np.expm1(-0.5 * (x / scale) ** 2)

    def search(self, sample):
        return Search(lambda scale: (self.points(sample).median * np.exp(scale),), [(0,)])


@pytest.mark.parametrize(
    ("family", "truth"),
    [
        (Kumaraswamy(a=0, b=1, name="kumaraswamy"), stats.beta(1, 3)),
        (Bell(name="norm"), stats.norm(50, 3)),
        (Ramp, stats.rayleigh(scale=3)),
    ],
    ids=["with shapes", "without", "a Family"],
)
def test_a_users_own_family_is_fitted_and_its_code_runs(family, truth):
    x = truth.rvs(200, random_state=1)
    best = fit(x, families=family).best
    assert best.log_likelihood >= truth.logpdf(x).sum()
    assert rebuilt(best).cdf(x) == pytest.approx(best.distribution.cdf(x), abs=2e-4)
    assert best.distribution.median() == pytest.approx(truth.median(), rel=0.15)


def test_a_density_that_does_not_integrate_to_one_is_refused():
    tall = type("Tall", (Bell,), {"height": 1.77})(name="tall")
    with pytest.raises(InputError, match=r"integrates to 1\.77"):
        fit(stats.norm(1e6, 3).rvs(50, random_state=0), families=tall)
