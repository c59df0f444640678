import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from infosift.table.codes import Codes
from infosift.table.counting import count, plan
from infosift.table.counts import HashedTable
from infosift.table.key import Key


def as_dense(tables, index):
    if not isinstance(tables, HashedTable):
        return tables.table(index)
    cells = np.zeros(tables.key_levels * tables.levels[0], np.int64)
    cells[tables.cells] = tables.counts
    return cells.reshape(tables.key_levels, -1)


@given(
    st.lists(st.sampled_from([1, 2, 3, 10, 129, 700]), min_size=2, max_size=9),
    st.sampled_from([2, 61, 4099, 60_001]),
)
def test_bundled_direct_and_hashed_tables_equal_a_plain_count_and_merge(levels, rows):
    levels, rng = np.array(levels), np.random.default_rng(rows)
    matrix = rng.integers(levels[:, None], size=(len(levels), rows)).astype(np.int32)
    halves = [Codes.of_matrix(half.copy()) for half in np.array_split(matrix, 2, axis=1)]
    seen = []
    for job in plan(np.arange(1, len(levels)), levels[1:], Key().then(0, levels[0]), rows):
        tables = count(halves[0], job) + count(halves[1], job)
        for index, column in enumerate(tables.columns):
            expected = np.zeros((levels[0], levels[column]), np.int64)
            np.add.at(expected, (matrix[0], matrix[column]), 1)
            assert np.array_equal(as_dense(tables, index), expected)
            seen.append(column)
    assert sorted(seen) == list(range(1, len(levels)))
