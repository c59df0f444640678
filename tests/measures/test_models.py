"""Frozen scipy distributions."""

import math

import mpmath
import numpy as np
import pytest
from scipy import stats

from infosift import InputError, cross_entropy, entropy, js_divergence, kl_divergence
from infosift.kernels.measures import KL
from infosift.measures.closed_forms import known_divergence
from infosift.measures.frozen import model_of
from infosift.measures.quadrature import total_over_outcomes


def close(value, rel=1e-12):
    return pytest.approx(value, rel=rel, abs=0)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        (stats.norm(1, 2), stats.norm(-3, 0.5)),
        (stats.norm(0, 1e-9), stats.norm(scale=1e9)),
        (stats.lognorm(2), stats.lognorm(1, scale=3)),
        (stats.gamma(0.1), stats.gamma(3, scale=2)),
        (stats.expon(0, 2), stats.expon(0, 5)),
        (stats.expon(0, 2), stats.chi2(3)),
        (stats.beta(0.5, 2), stats.beta(2, 3)),
        (stats.laplace(1, 2), stats.laplace()),
        (stats.cauchy(1, 2), stats.cauchy()),
        (stats.uniform(), stats.uniform(-1, 5)),
        (stats.poisson(3), stats.poisson(mu=5)),
        (stats.binom(10, 0.3), stats.binom(10, 0.5)),
        (stats.bernoulli(0.3), stats.binom(1, 0.5)),
        (stats.geom(1e-4), stats.geom(2e-4)),
        (stats.nbinom(3, 0.2), stats.nbinom(3, 0.4)),
    ],
)
def test_formulas_and_sums_agree(p, q):
    p, q = model_of("p", p), model_of("q", q)
    assert total_over_outcomes(KL, p, q) == close(known_divergence(p, q))


def test_pairs_without_a_formula():
    half_log_tau = math.log(2 * math.pi) / 2
    assert cross_entropy(stats.t(2.5), stats.norm()) == close(half_log_tau + 2.5)
    assert cross_entropy(stats.pareto(1.5), stats.expon()) == close(3)
    assert cross_entropy(stats.norm(0, 100), stats.laplace()) == close(
        math.log(2) + 100 * math.sqrt(2 / math.pi)
    )
    assert kl_divergence(stats.triang(0.3), stats.uniform()) == close(math.log(2) - 0.5)
    assert kl_divergence(stats.arcsine(), stats.uniform()) == close(math.log(4 / math.pi), 1e-6)


def test_js_of_two_normals():
    def term(x):
        p, q = mpmath.npdf(x), mpmath.npdf(x, 1, 2)
        return (p * mpmath.log(2 * p / (p + q)) + q * mpmath.log(2 * q / (p + q))) / 2

    expected = float(mpmath.quad(term, range(-24, 25, 2)))
    assert js_divergence(stats.norm(), stats.norm(1, 2)) == close(expected)
    assert js_divergence(stats.norm(), stats.norm(100), base=2) == close(1)


def test_nearly_equal_models():
    assert kl_divergence(stats.norm(0, 1 + 2**-30), stats.norm()) == close(2**-60, 1e-6)
    assert kl_divergence(stats.poisson(2), stats.poisson(2 + 2**-30)) == close(2**-62, 1e-6)
    assert kl_divergence(stats.gamma(1), stats.gamma(1 + 2**-24)) == close(2**-49 * math.pi**2 / 6, 1e-6)


def test_long_and_wide_sums():
    expected = mpmath.log(mpmath.zeta(2)) - 2 * mpmath.zeta(2, derivative=1) / mpmath.zeta(2)
    assert entropy(stats.zipf(2)) == close(float(expected))
    assert entropy(stats.poisson(1e6)) == close(math.log(2 * math.pi * math.e * 1e6) / 2 - 1 / 12e6, 1e-8)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        (stats.norm(), stats.expon()),
        (stats.poisson(3), stats.binom(1000, 0.003)),
        (stats.bernoulli(0.5), stats.bernoulli(1)),
        (stats.poisson(2, loc=0.5), stats.poisson(2)),
        (stats.cauchy(), stats.norm()),
        (stats.t(2), stats.norm()),
        (stats.uniform(0, 3), stats.rv_histogram(([1, 0, 1], [0, 1, 2, 3]))),
        (stats.poisson(1), [0.5, 0.5]),
        ({0.5: 1}, stats.poisson(1)),
    ],
)
def test_infinite_divergences(p, q):
    assert kl_divergence(p, q) == cross_entropy(p, q) == math.inf
    assert 0 < js_divergence(p, q) <= math.log(2)


@pytest.mark.parametrize("measure", [cross_entropy, kl_divergence, js_divergence])
def test_a_model_is_the_same_as_its_list(measure):
    p, q = stats.binom(4, 0.3), stats.betabinom(4, 2, 3)
    p_list, q_list = p.pmf(range(5)), q.pmf(range(5))
    backwards = dict(reversed(list(enumerate(p_list))))
    for pair in (
        (p, q),
        (p_list, q),
        (p, q_list),
        (backwards, q),
        (stats.rv_discrete(values=(range(5), p_list)), q),
    ):
        assert measure(*pair) == close(measure(p_list, q_list))
        terms = measure(*pair, pointwise=True)
        assert [terms[outcome] for outcome in range(5)] == close(
            measure(p_list, q_list, pointwise=True), 1e-10
        )
    assert measure(np.c_[p_list, p_list], q, axis=0) == close([measure(p, q)] * 2)


def test_a_far_outcome_does_not_underflow():
    assert kl_divergence({300: 1}, stats.poisson(1)) == close(1 + math.lgamma(301))


def test_multivariate_normals():
    p = stats.multivariate_normal([1, 0], [[2, 0.5], [0.5, 1]])
    q = stats.multivariate_normal([0, 2], [[1, -0.3], [-0.3, 9]])
    precision, gap = np.linalg.inv(q.cov), p.mean - q.mean
    product = precision @ p.cov
    expected = (np.trace(product) + gap @ precision @ gap - 2 - np.log(np.linalg.det(product))) / 2
    assert kl_divergence(p, q) == close(expected)
    assert entropy(p) == close(p.entropy())


@pytest.mark.parametrize(
    ("p", "q", "message"),
    [
        (stats.poisson(1), stats.norm(), "two of a kind"),
        ([0.5, 0.5], stats.norm(), "q is a density"),
        ({"a": 1}, stats.poisson(1), "labels of p must be numbers"),
        ([3, 4], stats.poisson(1), "p sums to 7"),
        (stats.gamma, stats.norm(), r"gamma\(a\)"),
        (stats.norm(), stats.norm(0, -1), "q has parameters"),
        (stats.norm([0, 1]), stats.norm(), "one distribution at a time"),
        (stats.norm(0, 100), stats.hypsecant(), "underflow"),
        (stats.beta(2, 0.05), stats.norm(), "does not settle"),
    ],
)
def test_what_has_no_sound_answer_is_refused(p, q, message):
    with pytest.raises(InputError, match=message):
        kl_divergence(p, q)


newer_scipy = pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs scipy's random variables")


@newer_scipy
@pytest.mark.parametrize("measure", [cross_entropy, kl_divergence, js_divergence])
def test_random_variables_equal_their_frozen_twins(measure):
    gamma, poisson = stats.make_distribution(stats.gamma), stats.make_distribution(stats.poisson)
    for variable, twin, q in (
        (stats.Normal(mu=1, sigma=2), stats.norm(1, 2), stats.logistic()),
        (stats.Uniform(a=1, b=3), stats.uniform(1, 2), stats.norm()),
        (3 * gamma(a=2) + 1, stats.gamma(2, 1, 3), stats.norm(5, 4)),
        (stats.truncate(stats.Normal(), 0, 2), stats.truncnorm(0, 2), stats.expon()),
        (stats.Binomial(n=10, p=0.3), stats.binom(10, 0.3), stats.poisson(3)),
        (poisson(mu=4), stats.poisson(4), stats.nbinom(3, 0.5)),
    ):
        assert measure(variable, q) == close(measure(twin, q), 1e-9)
    assert measure([0.5, 0.5], poisson(mu=1)) == close(measure([0.5, 0.5], stats.poisson(1)))


@newer_scipy
def test_a_light_and_distant_component_of_a_mixture_is_found():
    mixture = stats.Mixture([stats.Normal(), stats.Normal(mu=100, sigma=0.01)], weights=[0.99, 0.01])
    expected = entropy([0.99, 0.01]) + stats.norm.entropy() + 0.01 * math.log(0.01)
    assert entropy(mixture) == close(expected, 1e-9)


@newer_scipy
def test_unsound_random_variables_are_refused():
    for p, message in (
        (stats.Normal, "Call it with its parameters"),
        (stats.Normal(mu=[0, 1], sigma=1), "one distribution at a time"),
        (stats.Normal(mu=0, sigma=-1), "does not allow"),
    ):
        with pytest.raises(InputError, match=message):
            entropy(p)


def test_poles_at_both_ends_against_the_uniform():
    assert kl_divergence(stats.beta(0.3, 0.3), stats.uniform()) == close(-stats.beta(0.3, 0.3).entropy())


@pytest.mark.parametrize("kappa", [1e-3, 2, 5000])
@pytest.mark.parametrize(("direction", "start"), [(0, -np.pi), (0, 0), (1, -np.pi), (-3.1, 0), (20, 0.3)])
def test_an_angle_against_the_uniform_on_any_turn_of_the_circle(kappa, direction, start):
    angle, circle = stats.vonmises(kappa, direction), stats.uniform(start, 2 * np.pi)
    log_i0 = mpmath.log(mpmath.besseli(0, kappa))
    expected = float(kappa * mpmath.besseli(1, kappa) / mpmath.besseli(0, kappa) - log_i0)
    assert kl_divergence(angle, circle) == pytest.approx(expected, rel=1e-8)
    assert kl_divergence(circle, angle) == pytest.approx(float(log_i0), rel=1e-8)
    assert cross_entropy(angle, circle) == pytest.approx(np.log(2 * np.pi))
    on_the_line = js_divergence(stats.vonmises_line(kappa), stats.uniform(-np.pi, 2 * np.pi))
    assert js_divergence(angle, circle) == pytest.approx(on_the_line, rel=1e-8)


def test_two_angles_share_a_circle():
    resultant = mpmath.besseli(1, 2) / mpmath.besseli(0, 2)
    expected = mpmath.log(mpmath.besseli(0, 5) / mpmath.besseli(0, 2)) + resultant * (2 - 5 * mpmath.cos(6))
    assert kl_divergence(stats.vonmises(2, -3), stats.vonmises(5, 3)) == pytest.approx(float(expected))
    assert kl_divergence(stats.vonmises(2), stats.uniform(0, np.pi)) == np.inf


def test_a_listed_tail_that_has_underflowed_rules_nothing_out():
    model = stats.poisson(1)
    assert kl_divergence(model, model.pmf(range(400))) == pytest.approx(0, abs=1e-14)
