"""Quantiles from the distribution function."""

import numpy as np
import pytest
from scipy import stats

from infosift.families.inverse import rough_quantiles
from infosift.families.model import Model
from infosift.families.points import Points
from infosift.families.registry import FAMILIES

LEVELS = (np.arange(200) + 0.5) / 200


@pytest.mark.parametrize(
    ("key", "params", "truth"),
    [
        ("t", (0.7, 5, 2), stats.t(0.7, 5, 2)),
        ("gamma", (2, 1e-9), stats.gamma(2, scale=1e-9)),
        ("uniform", (-3, 1), stats.uniform(-3, 1)),
        ("nbinom", (2, 0.05), stats.nbinom(2, 0.05)),
    ],
)
def test_rough_quantiles_are_scipys(key, params, truth):
    points = Points(truth.ppf([0.25, 0.5, 0.75]), np.ones(3))
    with np.errstate(all="ignore"):
        found = rough_quantiles(Model(FAMILIES[key](), params), LEVELS, points)
    assert found == pytest.approx(truth.ppf(LEVELS), rel=1e-8, abs=0)
