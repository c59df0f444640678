"""The test over folds, against scipy and the textbook."""

import numpy as np
import pytest
from scipy import stats

from infosift.estimators.folds import Axis, Design, FoldTable, judged


def verdict(table, x=None, y=None, **design):
    """Of counts as strata x lines x folds x codes."""
    strata, lines, folds, codes = table.shape
    cells = np.flatnonzero(table)
    own = FoldTable(cells, table.ravel()[cells], x or Axis(codes, 0, 0), design.pop("within", False))
    return judged([own], y or Axis(lines, 0, 0), Design(strata, folds, 1.0, **design))[0]


@pytest.mark.parametrize("folds", [5, 32])
@pytest.mark.parametrize("shift", [20, 60, 200])
def test_two_by_two_is_students_test_of_the_folds_covariances(folds, shift):
    extra = np.rint(np.random.default_rng(0).normal(shift, 60, folds)).astype(int)
    table = np.moveaxis(np.array([[1000 + extra, 1000 - extra], [1000 - extra, 1000 + extra]]), 2, 1)[None]
    expected = stats.ttest_1samp(extra, 0)
    assert verdict(table)["p_value"] == pytest.approx(
        expected.pvalue if expected.statistic > 1 else 1, rel=1e-6
    )


def test_the_gain_is_the_plug_in_conditional_information():
    table = np.random.default_rng(0).integers(20, 60, size=(3, 4, 8, 5)) * (
        1 + np.eye(4, 5, dtype=int)[:, None]
    )
    by_stratum = table.sum(axis=2)
    statistics = [stats.chi2_contingency(each, lambda_="log-likelihood").statistic for each in by_stratum]
    assert verdict(table)["gain"] == pytest.approx(sum(statistics) / (2 * table.sum()))


def test_what_every_fold_repeats_exactly_is_all_score_and_what_one_fold_holds_is_none():
    same = np.tile(np.array([[900_000, 100_000], [100_000, 900_000]])[None, :, None], (1, 1, 8, 1))
    assert verdict(same)["score"] == pytest.approx(verdict(same)["gain"], rel=1e-6)
    lone = np.full((1, 2, 8, 2), 500)
    lone[0, :, 0] = [[900, 100], [100, 900]]
    assert verdict(lone)["score"] == pytest.approx(0, abs=1e-12)


def test_a_relation_between_folds_alone_does_not_count_within_them():
    shares = np.linspace(0.1, 0.9, 9)
    margins = np.array([shares, 1 - shares])
    table = np.rint(10_000 * margins[:, :, None] * margins.T[None]).astype(int)[None]
    assert verdict(table)["p_value"] < 0.05
    assert verdict(table, within=True)["p_value"] == 1
