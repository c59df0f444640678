from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

from infosift.estimators import segments
from infosift.estimators.segments import Charge, Choices, Trend, best_cuts, weights_of_evidence


def merit(table, firsts, digits, charge, monotone):
    """The objective, written out for one partition of a table with two lines."""
    counts = np.add.reduceat(table, firsts)
    rows = counts.sum(axis=1)
    steps = np.sign(np.diff(counts[:, 1] / rows))
    turns = np.count_nonzero(np.diff(steps))
    if (steps == 0).any() or (monotone and turns):
        return -np.inf
    small = np.maximum(1 - rows / (segments._SMALL_SHARE * rows.sum()), 0).sum()
    cuts = (1 + segments._PER_DIGIT * digits[list(firsts[1:])]).sum()
    return xlogy(counts, counts / rows[:, None]).sum() - charge * (cuts + 2 * (turns + small))


@given(st.integers(0, 10**6), st.floats(0.1, 4), st.booleans())
def test_no_partition_beats_the_one_found(seed, charge, monotone):
    random = np.random.default_rng(seed)
    table, digits = 1.0 + random.poisson(random.lognormal(2, 1.2, (8, 2))), random.random(8)
    trend = Trend(np.array([table.sum(axis=1), table[:, 1]]).T, monotone)
    found = best_cuts(table[:, None], Choices(digits), Charge(charge, 2 * charge), trend)
    every = ((0, *cuts) for count in range(8) for cuts in combinations(range(1, 8), count))
    best = max(merit(table, firsts, digits, charge, monotone) for firsts in every)
    assert merit(table, tuple(found), digits, charge, monotone) == pytest.approx(best)


def test_there_are_never_more_than_a_few_segments():
    table = np.tile([[[1e4, 0]], [[0, 1e4]]], (30, 1, 1)) * np.geomspace(1, 50, 60)[:, None, None]
    assert (
        segments.FEW_SEGMENTS
        <= len(best_cuts(table, Choices(np.zeros(60)), Charge(2, 6)))
        <= segments.MOST_SEGMENTS
    )


def test_a_segment_without_a_class_is_finite_evidence_against_it():
    evidence = weights_of_evidence(np.array([[2.0, 0], [200, 0], [9800, 100]]))[:, 1]
    assert -np.inf < evidence[1] < evidence[0] < 0 < evidence[2]
