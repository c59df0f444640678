"""Rows that were copied and shuffled bring no more evidence than the originals."""

import numpy as np
import pandas as pd
import pytest

import infosift


def table(kind, seed, rows=600):
    random = np.random.default_rng(seed)
    noise = random.normal(size=(rows, 10)) if kind == "floats" else random.integers(12, size=(rows, 10))
    y = random.random(rows) < 0.4
    frame = pd.DataFrame(noise).add_prefix("x").assign(signal=random.normal(y).round(), y=y)
    return frame.assign(x0=frame.x0.where(frame.x0 > 0.5))


def thrice(frame):
    return pd.concat([frame] * 3).sample(frac=1, random_state=0)


def bootstrap(frame):
    return frame.sample(frac=1, replace=True, random_state=0)


def found(ranking):
    return {column.name for column in ranking.columns if column.p_adjusted < 0.05}


@pytest.mark.parametrize("kind", ["floats", "wholes"])
@pytest.mark.parametrize("copied", [thrice, bootstrap])
def test_copies_make_no_signal_of_noise(kind, copied):
    tables = [copied(table(kind, seed)) for seed in range(10)]
    findings = [found(infosift.rank(each, "y")) for each in tables]
    assert all("signal" in each for each in findings) and sum(len(each) > 1 for each in findings) <= 2
    assert sum(len(found(infosift.rank(each, "y", groups=False))) > 1 for each in tables) >= 8


def test_the_result_says_so_and_is_the_same_from_files(tmp_path):
    copies = thrice(table("floats", 0, rows=5000))
    for part in range(3):
        copies[part * 5000 : (part + 1) * 5000].to_parquet(tmp_path / f"{part}.parquet", index=False)
    ranking = infosift.rank(copies, "y")
    assert ranking.assumption.startswith("Many rows are copies") and ranking.groups is None
    assert infosift.rank(tmp_path, "y").columns == ranking.columns


def test_rows_that_are_equal_by_accident_are_independent():
    random = np.random.default_rng(0)
    answers = random.choice(8, (3000, 12), p=[0.79] + [0.03] * 7)
    assert pd.DataFrame(answers).duplicated().mean() > 0.2
    assert infosift.rank(answers, answers[:, 0] > 0).assumption.startswith("Rows are taken as independent")


def test_slices_say_which_have_copies():
    both = pd.concat([thrice(table("floats", 0)).assign(part="a"), table("floats", 1).assign(part="b")])
    assumption = infosift.rank(both, "y", by="part").assumption
    assert assumption.startswith('Many rows are copies of others in "a". Elsewhere they are taken as')
