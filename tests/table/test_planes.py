import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infosift import pairwise, select
from infosift.table import counting, planes
from infosift.table.codes import NARROW, WIDE, Codes, allocate
from infosift.table.counting import Job, count, count_pairs
from infosift.table.key import Key

LEVELS = st.lists(st.sampled_from([1, 2, 3, 4, 10, 16, 40, 300]), min_size=2, max_size=9)
# Around the end of a word, of a vector and of a tile.
ROWS = st.sampled_from([0, 1, 63, 64, 65, 1024, 1025, 16_384, 16_385, 40_001])


def always(patch):
    """Planes wherever they can serve, whatever they cost."""
    patch.setattr(planes, "_INCREMENT", 1e9)
    patch.setattr(planes, "_CALL", -1e9)
    patch.setattr(planes, "FEW_PACKED_CELLS", 0)


@pytest.fixture
def counted(monkeypatch):
    """The columns of each count that was made by planes."""
    calls = []

    def spy(codes, columns, *more):
        calls.append(columns)
        planes.count_by_planes(codes, columns, *more)

    monkeypatch.setattr(counting, "count_by_planes", spy)
    return calls


def plain_and_packed(levels, rows):
    rng, stores = np.random.default_rng(rows), np.where(levels > 256, WIDE, NARROW)
    slots, dense = allocate(stores, rows)
    for store, slot, size in zip(stores, slots, levels, strict=True):
        dense[store][slot] = rng.choice(size, rows, p=rng.dirichlet(np.ones(size)))
    codes, few = Codes(rows, None, stores, slots, dense, None), np.flatnonzero(levels <= planes.MOST_LEVELS)
    return codes, pickle.loads(pickle.dumps(planes.with_planes(codes, few, levels[few])))


@given(LEVELS, ROWS, st.integers(0, 2))
def test_planes_give_the_tables_that_increments_give(levels, rows, key_columns):
    levels, key = np.array(levels), Key()
    plain, packed = plain_and_packed(levels, rows)
    for column in range(key_columns):
        key = key.then(column, levels[column])
    columns = np.flatnonzero(levels * key.levels < 100_000)[::-1].copy()
    job = Job(columns, levels[columns], key, hashed=False)
    with pytest.MonkeyPatch.context() as patch:
        always(patch)
        assert np.array_equal(count(packed, job).counts, count(plain, job).counts)


@given(LEVELS, ROWS, st.sampled_from([1, 2, 3, 10, 40]), st.integers(1, 6))
def test_pairs_give_the_tables_of_one_key_at_a_time(levels, rows, key_levels, key_count):
    levels = np.array([key_levels] * key_count + levels)
    plain, packed = plain_and_packed(levels, rows)
    wanted = np.random.default_rng(0).random((key_count, len(levels))) < 0.7
    wanted[0, -1] = True
    keys, columns = (each.copy() for each in wanted.nonzero())
    expected = [
        np.bincount(plain.column(key).astype(int) * size + plain.column(column), minlength=key_levels * size)
        for key, column, size in zip(keys, columns, levels[columns], strict=True)
    ]
    job = Job(columns, levels[columns], Key(key_levels), hashed=False)
    with pytest.MonkeyPatch.context() as patch:
        always(patch)
        for codes in (plain, packed):
            assert np.array_equal(count_pairs(codes, job, keys).counts, np.concatenate(expected))


def mixed_table(rows):
    rng = np.random.default_rng(1)
    calls = rng.binomial(2, rng.uniform(0.02, 0.5, 12), (rows, 12)).astype(float)
    y = calls[:, :3].sum(axis=1) + rng.normal(size=rows) > 1.5
    calls[rng.random(calls.shape) < 0.01] = np.nan
    table = {f"call {index}": column for index, column in enumerate(calls.T)}
    table |= {"number": rng.normal(size=rows) + y, "flag": rng.random(rows) < 0.1, "same": np.ones(rows)}
    return table | {"label": rng.integers(400, size=rows).astype(str), "y": y}


ANALYSES = [
    lambda table, **more: pairwise(table, **more).matrix.tolist(),
    lambda table, **more: select(table, "y", k=6, criterion="jmi", **more).selected,
    lambda table, **more: select(table, "y", k=6, criterion="mrmr", **more).selected,
]


@pytest.mark.parametrize("analyse", ANALYSES)
@pytest.mark.parametrize("options", [{}, {"memory_limit": "10kB"}])
def test_answers_are_the_same_by_planes(analyse, options, monkeypatch, counted):
    table = mixed_table(5_000)
    expected = analyse(table)
    assert not counted
    always(monkeypatch)
    assert analyse(table, **options) == expected
    assert counted


@pytest.mark.parametrize("analyse", ANALYSES)
def test_partitions_are_counted_by_planes_too(analyse, monkeypatch, counted, tmp_path):
    table = pd.DataFrame(mixed_table(9_000))
    expected, paths = analyse(table), [tmp_path / "0.parquet", tmp_path / "1.parquet"]
    table[:4_001].to_parquet(paths[0])
    table[4_001:].to_parquet(paths[1])
    always(monkeypatch)
    assert analyse(paths) == expected
    assert counted


def test_rows_with_counts_or_weights_are_not_taken_for_single_rows(monkeypatch, counted):
    table, repeats = mixed_table(5_000), np.arange(5_000) % 3 + 1
    always(monkeypatch)
    select(table, "y", k=4, criterion="jmi", counts=repeats)
    pairwise(table, weights=repeats / 2)
    assert not counted


def test_a_large_table_has_only_its_columns_of_few_levels_counted_by_planes(counted):
    x = np.random.default_rng(2).integers([2, 3] * 30 + [30] * 4, size=(50_000, 64))
    pairwise(x)
    assert set(range(10, 60)) <= set(np.concatenate(counted).tolist()) <= set(range(60))
