import numpy as np
import pytest

from infosift.estimators.rates import design_effect, rows_worth


def in_folds(seed, size):
    """Segments x folds x classes, of 3,000 people with `size` identical rows each."""
    random = np.random.default_rng(seed)
    segment, fold = random.integers(4, size=3000), random.integers(32, size=3000)
    table = np.zeros((4, 32, 2))
    np.add.at(table, (segment, fold, random.binomial(1, 0.3 + segment / 20)), size)
    return table


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("size", [1, 10])
def test_the_design_effect_of_identical_rows_is_their_number(size, apart):
    effects = [design_effect(in_folds(seed, size), apart=apart) for seed in range(40)]
    assert np.mean(effects) == pytest.approx(size, rel=0.1)


def test_identical_rows_are_worth_one():
    worths = []
    for seed in range(40):
        table = in_folds(seed, 10)
        rows = table.sum(axis=(1, 2))
        rates = table[..., 1].sum(axis=1) / rows
        worths.append(rows_worth(table.sum(axis=2), table[..., 1], rates * (1 - rates), rows) / rows)
    assert np.median(worths) == pytest.approx(0.1, rel=0.15)


def test_a_segment_that_lies_in_one_fold_is_worth_one_row():
    assert rows_worth(np.array([[100.0, 0]]), np.array([[30.0, 0]]), np.array([0.21]), np.array([100])) == 1
