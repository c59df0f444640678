"""The same rows give the same comparison, however they are held, split or ordered."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from infosift import compare


def table(rows, start, shift):
    rng = np.random.default_rng(start)
    return pd.DataFrame(
        {
            "id": start + np.arange(rows),
            "amount": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(shift, size=rows).round(6)),
            "count": rng.poisson(3 + shift, rows),
            "town": np.char.add(
                "Town" if shift else "town", rng.integers(30 + 10 * shift, size=rows).astype(str)
            ),
            "paid": rng.random(rows) < 0.5,
        }
    )


def assert_same(one, other):
    assert one.format_differences == other.format_differences
    for first, second in zip(one.to_dict()["columns"], other.to_dict()["columns"], strict=True):
        for key in ("js", "kl", "psi", "p_value", "p_adjusted", "unseen"):
            assert (first.pop(key) or 0) == pytest.approx(second.pop(key) or 0, rel=1e-8)
        assert first == second


@pytest.mark.parametrize("rows", [3000, 30_000])
def test_files_in_any_number_of_parts_match_frames(rows, tmp_path):
    sides = table(rows, 0, 0), table(rows // 3, rows, 1)
    for name, side, cuts in zip(("old", "new"), sides, ([7, 900, 2000], [500]), strict=True):
        (tmp_path / name).mkdir()
        for number, part in enumerate(np.split(np.arange(len(side)), cuts)):
            if name == "old":
                side.iloc[part].to_parquet(tmp_path / name / f"{number}.parquet", index=False)
            else:
                side.iloc[part].to_csv(tmp_path / name / f"{number}.csv", index=False)
    expected = compare(*sides)
    assert {each.name for each in expected.columns if each.changed} == {"amount", "count", "town"}
    assert_same(compare(tmp_path / "old", tmp_path / "new"), expected)
    assert_same(compare(tmp_path / "old", tmp_path / "new", memory_limit="1MB", threads=1), expected)


def test_the_kind_of_frame_and_the_order_of_rows_and_columns_do_not_matter():
    reference, current = table(2000, 0, 0), table(1000, 2000, 1)
    shuffled = pa.table(reference.sample(frac=1, random_state=0).reset_index(drop=True))
    assert_same(compare(shuffled, pl.from_pandas(current.iloc[::-1, ::-1])), compare(reference, current))


@pytest.mark.parametrize("options", [{}, {"ignore": "x1"}, {"categorical": "x1"}])
def test_sparse_matrices_match_dense_ones(options):
    rng = np.random.default_rng(0)
    reference, current = rng.poisson(0.2, (800, 4)), rng.poisson([0.2, 0.2, 0.2, 0.6], (500, 4)).astype(float)
    expected = compare(reference, current, **options)
    assert expected.columns[0].name == "x3"
    assert_same(compare(sparse.csr_array(reference), sparse.csc_array(current), **options), expected)
    assert_same(compare(sparse.csr_array(reference), current, **options), expected)


def test_a_matrix_of_booleans_matches_its_columns():
    reference, current = np.random.default_rng(1).random((2, 500, 3)) < [[[0.3]], [[0.6]]]
    result = compare(reference, {f"x{at}": current[:, at] for at in range(3)})
    assert_same(result, compare(reference, current))
    assert {level.label for level in result.columns[0].moved} == {"False", "True"}


def test_a_wide_matrix_that_is_all_missing_has_changed_in_every_column():
    result = compare(np.ones((50, 300), np.float32), np.full((50, 300), np.nan))
    assert [each.changed for each in result.columns] == [True] * 300
