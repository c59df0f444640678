"""`log=True`, against mpmath on the exact values of the floats, and against the plain path."""

import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from infosift import InputError, cross_entropy, entropy, js_divergence, kl_divergence

MEASURES = (lambda p, q, **options: entropy(p, **options), cross_entropy, kl_divergence, js_divergence)
LOGITS = {"log": True, "normalize": True}


def softmax(logits):
    top = mpmath.mpf(float(max(logits)))
    weights = [mpmath.exp(mpmath.mpf(float(logit)) - top) for logit in logits]
    total = mpmath.fsum(weights)
    return [weight / total for weight in weights]


def exact_kl(p, q):
    return mpmath.fsum(a * mpmath.log(a / b) if b else mpmath.inf for a, b in zip(p, q, strict=True) if a)


def check(x, y, *, rel=1e-12, floor=0, digits=80, normalize=True):
    with mpmath.workdps(digits):
        p, q = softmax(x), softmax(y)
        middle = [(a + b) / 2 for a, b in zip(p, q, strict=True)]
        own, divergence = -exact_kl(p, [1] * len(p)), exact_kl(p, q)
        exact = own, own + divergence, divergence, (exact_kl(p, middle) + exact_kl(q, middle)) / 2
    found = [measure(x, y, log=True, normalize=normalize) for measure in MEASURES]
    assert found == pytest.approx(list(map(float, exact)), rel=rel, abs=floor)
    assert min(found) >= 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("normalize", [None, True])
def test_a_probability_too_small_for_its_float_still_counts(dtype, normalize):
    even = np.log([0.5, 0.5], dtype=dtype)
    for depth in (120, 5000):
        found = kl_divergence(even, np.array([0, -depth], dtype), log=True, normalize=normalize)
        assert found == pytest.approx(depth / 2 - math.log(2), rel=1e-14)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8])
@pytest.mark.parametrize(("size", "spread"), [(2, 1), (11, 30), (300, 3)])
def test_logits_of_any_type(dtype, size, spread):
    check(*np.random.default_rng(size).normal(0, spread, (2, size)).astype(dtype))


@pytest.mark.parametrize("shift", [0, 0.25, 64])
def test_float32_logits_one_step_apart(shift):
    x = np.random.default_rng(0).normal(0, 4, 300).astype(np.float32)
    check(x, np.nextafter(x, x[::-1]) + np.float32(shift))


def test_float64_logits_that_differ_in_the_ninth_digit():
    x, noise = np.random.default_rng(0).normal(0, 4, (2, 300))
    check(x, x + 1e-9 * noise, rel=1e-11)


def test_float32_log_probabilities_lose_their_rounding():
    x, noise = np.random.default_rng(1).normal(0, 3, (2, 200)).astype(np.float32)
    check(special.log_softmax(x), special.log_softmax(x + noise / 1000) - np.float32(4e-6), normalize=None)


@pytest.mark.parametrize("lead", [20, 120, 600])
def test_nearly_certain_outcomes(lead):
    check([lead, 1, 0], [lead, -1, 2], digits=350)


@pytest.mark.parametrize("offset", [1e4, -1e20, 1.7e308])
def test_a_common_offset_changes_nothing(offset):
    check([0, 1, 2], [offset] * 3)
    check([offset] * 3, [0, 1, 2])
    assert kl_divergence([1, 2, 3], [101, 102, 103], **LOGITS) == 0


logits = st.one_of(st.just(-np.inf), st.floats(-60, 60, width=32), st.sampled_from([-1e9, -2000.0]))
pairs = st.lists(st.tuples(logits, logits), min_size=1, max_size=5)


@given(pairs.filter(lambda pairs: np.isfinite(pairs).any(axis=0).all()))
def test_any_logits_with_masks(pairs):
    check(*np.array(pairs, np.float32).T, floor=1e-30, digits=120)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("pointwise", [False, True])
@pytest.mark.parametrize(
    ("normalize", "totals"), [(None, (1.004, 0.7)), (None, (1, 1.005)), (True, (3, 0.2)), (False, (0.9, 1.2))]
)
def test_logs_give_what_their_probabilities_give(measure, pointwise, normalize, totals):
    random = np.random.default_rng(2)
    p, q = random.dirichlet(np.ones(5), (2, 3, 4)) * np.reshape(totals, (2, 1, 1, 1))
    options = {"normalize": normalize, "pointwise": pointwise, "base": 2}
    moved = np.moveaxis(p, 2, 0), np.moveaxis(q, 2, 0)
    for sides, axis in (
        ((p, q), -1),
        ((p, q[0, 0]), -1),
        ((p[0, 0], q), -1),
        (moved, 0),
        ((p / 12, q / 12), None),
    ):
        found = measure(*map(np.log, sides), axis=axis, log=True, **options)
        assert found == pytest.approx(measure(*sides, axis=axis, **options), rel=1e-11, abs=1e-15)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("shape", [(3, 40_000), (40_000, 3), (40_000, 1)])
def test_more_than_a_tile(measure, shape):
    x, y = np.random.default_rng(3).normal(size=(2, *shape))
    expected = measure(np.exp(x), np.exp(y), normalize=True)
    np.testing.assert_allclose(measure(x, y, **LOGITS), expected, rtol=1e-10, atol=1e-15)


def test_a_label_that_one_side_lacks_cannot_happen():
    assert kl_divergence({"a": 0}, {"b": 7, "a": 7}, **LOGITS) == pytest.approx(math.log(2))
    assert kl_divergence(pd.Series({"a": 0, "b": -900}), pd.Series({"a": 0}), log=True) == math.inf


@pytest.mark.parametrize("measure", MEASURES[1:])
def test_logs_against_a_model(measure):
    model, p = stats.binom(2, 0.3), np.array([0.2, 0.5, 0.3])
    assert measure(np.log(p) + 5, model, **LOGITS) == pytest.approx(measure(p, model))
    assert measure(model, np.log(p / 2), log=True) == pytest.approx(measure(model, p / 2))
    assert kl_divergence(stats.bernoulli(0.5), [0, -5000], log=True) == pytest.approx(2500 - math.log(2))


@pytest.mark.parametrize(
    ("p", "normalize", "message"),
    [
        ([0.5, 0.5], None, "sum to 3.29744, not 1. Pass normalize=True for logits"),
        ([[0, -np.inf], [-3, -3]], None, "Distribution 1 of p holds the logs"),
        ([900, 0], False, r"about exp\(900\)"),
        ([0, np.nan], True, "nan at position 1"),
        ([np.inf, 0], True, "inf at position 0"),
        ([-np.inf, -np.inf], True, "-inf throughout"),
    ],
)
def test_what_is_no_distribution_is_refused(p, normalize, message):
    with pytest.raises(InputError, match=message):
        entropy(p, log=True, normalize=normalize)
