import numpy as np

from infosift.pipeline.dependence.correlation import go_one_way


def test_means_that_differ_only_by_rounding_are_no_trend():
    cycles, rise = np.tile([-1.0, 0.0, 1.0], 10), np.arange(30)
    scores = np.array([cycles + 1e-16 * rise, cycles + 0.01 * rise])
    assert go_one_way(scores, np.arange(0, 30, 3)).tolist() == [False, True]
