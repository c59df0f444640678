"""What a rare target needs of the bins: the tails, and a special value inside a range."""

import numpy as np
import pandas as pd
import pytest

import infosift
from infosift import estimate, rank


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("order", ["shuffled", "sorted"])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("rows", "rare"), [(100_000, 100), (8_000, 20), (400_000, 1_000)])
def test_a_tail_that_holds_a_class_beats_a_flag_for_most_of_it(rng, rows, rare, side, order):
    x = rng.normal(size=rows)
    y = side * x >= np.sort(side * x)[-rare]
    table = pd.DataFrame({"flag": y & (y.cumsum() <= 0.8 * rare), "x": x, "y": y})
    best, flag = rank(table.sort_values("x") if order == "sorted" else table, "y").columns
    assert (best.name, flag.name) == ("x", "flag")
    assert best.share > 0.9


def amounts(rng, rows):
    """One exact amount in 0.2% of the rows holds most of the positives."""
    special = rng.permutation(rows) < rows // 500
    amount = np.where(special, 49.99, rng.lognormal(4, 1, rows).round(2))
    return amount, rng.random(rows) < np.where(special, 0.9, 0.0004)


@pytest.mark.parametrize("rows", [5_000, 200_000])
def test_a_special_value_tells_as_much_as_a_flag_for_it(rng, rows):
    amount, y = amounts(rng, rows)
    scores = {c.name: c.score for c in rank({"amount": amount, "flag": amount == 49.99}, y).columns}
    assert scores["amount"] == pytest.approx(scores["flag"], rel=0.1)


def test_a_special_value_scores_alike_by_every_way_in(rng, tmp_path):
    amount, y = amounts(rng, 60_000)
    table = pd.DataFrame({"amount": amount, "few": rng.integers(5, size=len(y)) / 2, "y": y})
    table.to_parquet(tmp_path / "t.parquet", row_group_size=7_001)
    found = [
        rank(tmp_path / "t.parquet", "y", memory_limit=400_000).columns[0].score,
        rank({"log": np.log(amount)}, y).columns[0].score,
        estimate.mutual_information(amount, y),
        infosift.pairwise(table).matrix[0, 2],
    ]
    assert found == pytest.approx([rank(table, "y").columns[0].score] * 4, abs=1e-12)


@pytest.mark.parametrize("quantile", [0.99, 0.999])
def test_select_needs_no_flag_beside_the_number_whose_tail_it_marks(rng, quantile):
    x, noise = rng.normal(size=(2, 100_000))
    y = x > np.quantile(x, quantile)
    table = {"flag": x > np.quantile(x, 0.2 + 0.8 * quantile), "noise": noise, "x": x}
    assert infosift.select(table, y).names == ["x"]
