import numpy as np

from infosift.table.ragged import Runs


def test_an_empty_run_sums_to_zero_wherever_it_lies():
    runs, values = Runs(np.array([0, 2, 0, 0, 3, 0])), np.array([1, 2, 3, 4, 5])
    assert runs.sums(values).tolist() == [0, 3, 0, 0, 12, 0]
    assert runs.totals(values).tolist() == [3, 3, 12, 12, 12]
    assert Runs(np.array([0, 0])).sums(values[:0]).tolist() == [0, 0]
