"""Batches that broadcast give what each pair gives alone, in little memory."""

import tracemalloc

import numpy as np
import pytest

from infosift import InputError, cross_entropy, entropy, js_divergence, kl_divergence
from infosift.kernels.threads import limit_threads

each_divergence = pytest.mark.parametrize("measure", [cross_entropy, kl_divergence, js_divergence])


def written_out(measure, p, q, **options):
    return measure(*(side.copy() for side in np.broadcast_arrays(p, q)), **options)


def logs(weights):
    with np.errstate(divide="ignore"):
        return np.log(weights)


def awkward_rows(outcomes):
    """Ordinary, nearly equal, nearly certain, sparse, subnormal and rounded ones."""
    random = np.random.default_rng(outcomes)
    rows = random.dirichlet(np.ones(outcomes), 64)
    rows[1:13] = rows[0] * (1 + np.logspace(-0.8, -13, 12)[:, None] * random.normal(size=(12, outcomes)))
    rows[13:17, 1:] *= 1e-12
    rows[17:27] *= random.random((10, outcomes)) < 0.5
    rows[27:31] = rows[17] * random.random((4, outcomes))
    rows /= rows.sum(axis=1, keepdims=True)
    rows[27:29] += 5e-324
    rows[31:40] *= random.uniform(0.995, 1.005, (9, 1))
    rows[40:50] = rows[40:50].round(6)
    return rows


@each_divergence
@pytest.mark.parametrize("outcomes", [70, 1100])
@pytest.mark.parametrize("normalize", [None, True, False])
@pytest.mark.parametrize("log", [False, True])
def test_all_pairs_keep_the_digits_of_single_pairs(measure, outcomes, normalize, log):
    rows = logs(awkward_rows(outcomes)) if log else awkward_rows(outcomes)
    p, q, options = rows[:, None], rows[None], {"normalize": normalize, "log": log}
    np.testing.assert_allclose(measure(p, q, **options), written_out(measure, p, q, **options), rtol=2e-12)


@pytest.mark.parametrize("measure", [kl_divergence, js_divergence])
def test_a_row_is_exactly_no_distance_from_itself(measure):
    rows = np.random.default_rng(0).dirichlet(np.ones(30), 900)
    distances = measure(rows[:, None], rows[None])
    assert np.array_equal(distances == 0, np.eye(900))
    assert distances.min() == 0
    assert distances[-1] == pytest.approx(measure(rows[-1], rows), rel=1e-12)


@each_divergence
@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e307])
def test_weights_of_any_size(measure, scale):
    p, q = np.random.default_rng(0).integers(1, 9, (2, 64, 70))
    found = measure(p[:, None] * scale, q[None], normalize=True)
    np.testing.assert_allclose(found, measure(p[:, None], q[None], normalize=True), rtol=1e-12)


@each_divergence
@pytest.mark.parametrize("pointwise", [False, True])
@pytest.mark.parametrize(
    ("p_shape", "q_shape", "axis"),
    [
        ((1, 4, 5), (3, 1, 5), -1),
        ((3, 4, 5), (4, 5), -1),
        ((3, 1, 5), (3, 4, 5), -1),
        ((2, 1, 3, 4, 5), (2, 6, 1, 4, 5), -1),
        ((5, 3, 1), (5, 1, 4), 0),
        ((1, 2, 70, 80), (60, 2, 70, 1), 2),
    ],
)
def test_any_pattern(measure, pointwise, p_shape, q_shape, axis):
    random = np.random.default_rng(0)
    p, q = random.random(p_shape), random.random(q_shape, np.float32)
    options = {"axis": axis, "normalize": True, "pointwise": pointwise, "base": 2}
    np.testing.assert_allclose(measure(p, q, **options), written_out(measure, p, q, **options), rtol=1e-12)


def test_repeated_views_give_an_answer_for_each_repeat():
    repeated = np.broadcast_to([[0.5, 0.5], [1, 0]], (3, 2, 2))
    assert entropy(repeated, base=2).tolist() == [[1, 0]] * 3
    assert kl_divergence(repeated, [0.5, 0.5], base=2).tolist() == [[0, 1]] * 3


@pytest.mark.parametrize("log", [False, True])
def test_a_refusal_names_the_row_of_the_input(log):
    p, q = np.full((2, 100, 50), np.log(0.02) if log else 0.02)
    q[7, 3] = np.nan
    with pytest.raises(InputError, match="Distribution 7 of q has nan at position 3"):
        kl_divergence(p[:, None], q[None], log=log)
    with pytest.raises(InputError, match="Distribution 7 of q has nan at position 3"):
        kl_divergence(p[:4], q.reshape(25, 4, 50), log=log)


@each_divergence
@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("spread", [1, 1e-6])
def test_the_pairs_are_never_written_out(measure, log, spread):
    rows = 1 + spread * np.random.default_rng(0).exponential(size=(100, 1000))
    p, q = np.broadcast_arrays(rows[:, None], rows[None])
    measure(p, q, normalize=True)  # compiling takes memory too
    tracemalloc.start()
    try:
        with limit_threads(2):
            measure(p, q, normalize=True, log=log)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < p.nbytes / 2
