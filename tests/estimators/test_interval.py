"""The interval of a score, against relations whose information is known in closed form."""

import numpy as np
import pytest
from scipy.special import entr

from infosift import rank
from infosift.estimators.binned import Information
from infosift.estimators.interval import interval

SAMPLES = 200


def binary_entropy(p):
    return entr(p) + entr(1 - p)


def normals(correlation):
    def draw(rng, rows):
        x, noise = rng.normal(size=(2, rows))
        return x, correlation * x + np.sqrt(1 - correlation**2) * noise

    return draw, -np.log(1 - correlation**2) / 2


def steps(rates, as_labels):
    def draw(rng, rows):
        x = rng.uniform(0, len(rates), rows)
        return x.astype(int).astype(str) if as_labels else x, rng.random(rows) < rates[x.astype(int)]

    return draw, binary_entropy(rates.mean()) - binary_entropy(rates).mean()


RELATIONS = {
    "two normals": normals(0.6),
    "a narrow ridge": normals(0.99),
    "three steps": steps(np.array([0.2, 0.7, 0.4]), as_labels=False),
    "a rare class": steps(np.array([0.01] * 19 + [0.5]), as_labels=False),
    "few labels": steps(np.array([0.3, 0.5, 0.8]), as_labels=True),
    "many labels": steps(np.linspace(0.02, 0.98, 150), as_labels=True),
}


@pytest.mark.parametrize("rows", [400, 3_000])
@pytest.mark.parametrize("relation", RELATIONS)
def test_intervals_cover_the_truth_and_are_not_much_wider_than_the_errors(relation, rows):
    (draw, truth), rng = RELATIONS[relation], np.random.default_rng(0)
    samples = (draw(rng, rows) for _ in range(SAMPLES))
    columns = [rank({"x": x}, y).columns[0] for x, y in samples]
    low, score, high = np.array([(column.low, column.score, column.high) for column in columns]).T
    assert ((low >= 0) & (low <= score) & (score <= high)).all()
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
    assert np.mean(high - low) < 8 * np.sqrt(np.mean((score - truth) ** 2))


def test_no_interval_passes_the_entropy_of_the_classes():
    y = np.arange(90) % 3
    ranking = rank({"same": y}, y)
    assert ranking.columns[0].low < ranking.columns[0].high == pytest.approx(np.log(3))


def test_more_variance_widens_an_interval():
    found = Information(*np.array([[0.11], [0.01], [0.0], [4], [2.0], [1e-4], [0.0]]))
    narrow, wide = interval(found, 2_000), interval(found._replace(variance=9 * found.variance), 2_000)
    assert narrow.high - narrow.low == pytest.approx(2 * 1.96 * 0.01, rel=0.1)
    assert wide.high - wide.low == pytest.approx(2 * 1.96 * 0.03, rel=0.15)


@pytest.mark.parametrize("method", ["knn", "mdl"])
def test_methods_without_a_variance_have_no_interval(method):
    (column,) = rank({"x": np.arange(100) / 7}, np.arange(100) > 30, method=method).columns
    assert (column.low, column.high) == (None, None)
