import numpy as np
import pandas as pd
import pytest

import infosift
from tests.analyses.explain.reading import rows_labelled


def noise(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x"), random


@pytest.mark.parametrize("rows", [600, 50_000])
@pytest.mark.parametrize("numeric", [False, True])
def test_an_exclusive_or_gets_a_true_two_way_table(rows, numeric):
    frame, random = noise(rows, 12)
    y = ((frame.x3 > 0) ^ (frame.x7 > 0)) + random.normal(size=rows) / 3
    y = y if numeric else y > 0.6
    (pair,) = infosift.explain(frame, y).pairs
    assert set(pair.columns) == {"x3", "x7"}
    assert [len(labels) for labels in pair.labels] == [2, 2]
    assert rows < 1000 or pair.labels == (("under 0", "0 or more"),) * 2
    for first, row in zip(pair.labels[0], pair.cells, strict=True):
        for second, cell in zip(pair.labels[1], row, strict=True):
            own = y[
                rows_labelled(first, frame[pair.columns[0]]) & rows_labelled(second, frame[pair.columns[1]])
            ]
            assert (cell.rows, cell.figure().value) == (len(own), pytest.approx(own.mean()))


def test_labels_are_grouped_by_how_they_act_with_the_other_column():
    frame, random = noise(3000, 3)
    frame["drug"] = random.choice(list("ABCD"), 3000)
    (pair,) = infosift.explain(frame, (frame.x0 > 0) ^ frame.drug.isin(["A", "B"]) ^ (frame.x1 > 1.5)).pairs
    groups = pair.labels[pair.columns.index("drug")]
    assert sorted(sorted(label.split(" or ")) for label in groups) == [["A", "B"], ["C", "D"]]


@pytest.mark.parametrize("seed", range(5))
def test_columns_that_merely_add_up_are_no_pair(seed):
    frame, random = noise(3000, 20, seed)
    assert not infosift.explain(frame, frame.x0 + frame.x1 + random.normal(size=3000) > 0).pairs


def test_chance_among_a_few_people_is_no_pair():
    frame, random = noise(60, 10)
    person = np.arange(60).repeat(50)
    frame, y = frame.iloc[person].reset_index(drop=True), (random.random(60) < 0.5)[person]
    assert not infosift.explain(frame, y, groups=person).pairs
