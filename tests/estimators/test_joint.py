import numpy as np
import pytest
from scipy import special, stats

from infosift.estimators.joint import Columns, JointModel, grown
from infosift.kernels import joint
from infosift.kernels.lanes import LANES
from infosift.kernels.threads import limit_threads

BINS = 64


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def binned(values):
    return (stats.rankdata(values, "min") - 1).astype(int) * BINS // len(values)


def model_of(x, y, **options):
    columns = Columns.of(list(map(binned, x)), [BINS] * len(x))
    ordered = y.dtype.kind == "f"
    return JointModel.empty(columns, binned(y) if ordered else y.astype(int), ordered=ordered, **options)


def test_evidence_is_the_gaussian_integral(rng):
    codes = rng.integers(7, size=500)
    tables = Columns.of([codes], [5]).tables
    lines = np.zeros((1, 500, LANES), np.float32)
    lines[0, :, 0], lines[0, :, 1] = rng.normal(size=500) + np.sin(codes) / 2, rng.random(500) + 0.5
    found, prior = np.empty((1, 1)), (tables.starts, tables.links, tables.anchors, tables.scores, np.ones(1))
    scratch = np.empty((7, LANES), np.float32), joint.work()
    joint.weigh_tables(tables.cells, np.array([0]), *prior, lines, *scratch, found, np.empty((1, 1)))

    g, h = (np.bincount(codes, lines[0, :, lane]) for lane in (0, 1))
    steps = np.diff(np.eye(7), axis=0)
    precision = steps.T @ np.diag(tables.links[:-1]) @ steps + np.diag(tables.anchors)

    def log_density(variance):
        covariance = np.diag(1 / h) + variance * np.linalg.inv(precision) + 1e3  # a nearly free intercept
        return stats.multivariate_normal(cov=covariance).logpdf(g / h)

    best = max(map(log_density, 0.1 / h.sum() * 3.3 ** np.arange(joint.VARIANCES)))
    assert found[0, 0] == pytest.approx(best - log_density(0), abs=1e-3)


@pytest.mark.parametrize("classes", [2, 4])
def test_classes_come_near_their_true_information(rng, classes):
    x = rng.normal(size=(4, 10_000))
    logits = np.array([0 * x[0], x[0] + np.sin(2 * x[1]) + x[2] * x[3], x[1], -abs(x[0])])[:classes]
    chances, y = special.softmax(logits, axis=0), (logits + rng.gumbel(size=logits.shape)).argmax(axis=0)
    truth = np.log(chances[y, np.arange(len(y))] / chances.mean(axis=1)[y]).mean()
    assert 0.92 * truth < model_of(x, y).with_columns(0, 1, 2, 3).information < truth


def test_a_number_has_the_information_of_its_correlation_on_any_scale(rng):
    x = rng.normal(size=(3, 10_000))
    y = np.exp(x.sum(axis=0) + rng.normal(size=10_000))
    assert model_of(x, y).with_columns(0, 1, 2).information == pytest.approx(np.log(4) / 2, rel=0.08)


def test_a_column_that_sets_only_the_spread_adds(rng):
    x = rng.normal(size=(5, 2000))
    assert grown(model_of(x, np.exp(x[3]) * rng.normal(size=2000)), np.arange(5)).used[0] == 3


@pytest.mark.parametrize("levels", [2, 3, None])
def test_held_out_probabilities_add_up_and_give_the_information(rng, levels):
    x = rng.normal(size=(2, 1000))
    y = x[0] + rng.normal(size=1000)
    model = model_of(x, binned(y) * levels // BINS if levels else y).with_columns(0, 1)
    logs, target = model.log_probabilities(), model.target
    assert np.exp(logs).sum(axis=0) == pytest.approx(1, abs=1e-4)
    own = logs[target.codes, np.arange(1000)] - np.log(target.shares[target.codes])
    assert own.mean() == pytest.approx(model.information, abs=1e-4)


def test_a_copy_adds_nothing_to_its_original(rng):
    a, luck = rng.normal(size=(2, 4000))
    first = model_of([a, a], a + luck > 0).with_columns(0)
    both = first.with_columns(1)
    assert abs(both.nats - first.nats) < 3
    assert both.without(0).information == pytest.approx(first.information, rel=0.01)


def test_folds_keep_groups_from_being_memorised(rng):
    group = np.arange(60).repeat(30)
    x, y = rng.normal(size=(1, 60))[:, group], (rng.random(60) < 0.5)[group]
    assert model_of(x, y).with_columns(0).information > 0.5
    assert model_of(x, y, folds=group % 32).with_columns(0).information < 0.05


def test_weights_give_the_weighted_table_on_any_scale(rng):
    x = rng.integers(2, size=(1, 8000))
    y = x[0] ^ (rng.random(8000) < 0.5)
    weights = np.where(x[0] == y, 9.0, 1.0)
    found = model_of(x, y, weights=weights).with_columns(0).information
    assert found == pytest.approx(np.log(2) - stats.entropy([9, 1]), abs=0.01)
    assert model_of(x, y, weights=weights * 1e6).with_columns(0).information == found


def test_threads_change_nothing(rng):
    x = rng.normal(size=(6, 20_000))
    y = x[0] * x[1] + x[2] + rng.normal(size=20_000)
    with limit_threads(1):
        alone = grown(model_of(x, y), np.arange(6))
    assert np.array_equal(grown(model_of(x, y), np.arange(6)).pointwise, alone.pointwise)
