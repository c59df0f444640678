"""One table gives one answer, through whichever door it comes and whichever function is asked."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import infosift
from infosift import estimate

SEEDS = range(12)


def random_table(seed):
    """Columns of many kinds, about half of which bear on the target, and some with gaps."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([40, 300, 2500, 12_000]))
    cause = random.normal(size=rows)

    def signal():
        return cause * random.integers(2) + random.normal(size=rows)

    def labels(*names):
        return np.array(names)[np.digitize(signal(), np.linspace(-1, 1, len(names) - 1))]

    table = pd.DataFrame(
        {
            "row": np.arange(rows),
            "key": np.char.add("k", random.permutation(rows).astype(str)),
            "amount": np.exp(signal()).round(4),
            "age": np.where(random.random(rows) < 0.1, -999, (50 + 8 * signal()).round()).astype(int),
            "wide": (1e4 * signal()).astype(int),
            "grade": labels(1, 2, 3, 4, 5),
            "answer": labels("no", "No", "yes", "maybe"),
            "town": labels(*(f"town {number}" for number in range(30))),
            "flag": signal() > 0.5,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta((40 * signal()).round(), "D"),
            "same": "x",
        }
    )
    for name in random.choice(["amount", "grade", "town", "day"], 2, replace=False):
        table[name] = table[name].mask(random.random(rows) < 0.15)
    return table.assign(y=[cause > 0, np.digitize(cause, [-1, 0, 1]), cause.round(5)][seed % 3])


def doors(table, folder):
    table.to_csv(folder / "t.csv", index=False)
    table.to_parquet(folder / "t.parquet")
    return {
        "csv": folder / "t.csv",
        "parquet": folder / "t.parquet",
        "categories": table.astype({"answer": "category", "town": "category"}),
        "polars": pl.from_pandas(table),
        "arrow": pa.Table.from_pandas(table),
        "dict": {name: table[name].to_numpy() for name in table},
    }


def rounded(value):
    """Without the last digits, which depend on the order in which labels are numbered."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return pytest.approx(value, rel=1e-6, abs=1e-11) if isinstance(value, float) else value


@pytest.mark.parametrize("seed", SEEDS)
def test_every_door_gives_the_same_kinds_notices_and_scores(seed, tmp_path):
    table = random_table(seed)
    options = [{}, {"fold_case": True}, {"missing_values": -999}, {"categorical": "age"}][seed % 4]
    analyses = (
        lambda data: infosift.rank(data, "y", **options),
        lambda data: infosift.select(data, "y", **options),
        lambda data: infosift.pairwise(data, **options),
        lambda data: infosift.compare(data, table[: len(table) // 2], **options),
    )
    expected = [analysis(table).to_dict() for analysis in analyses]
    assert expected[0]["notices"]
    for door, data in doors(table, tmp_path).items():
        assert [analysis(data).to_dict() for analysis in analyses] == rounded(expected), door


@pytest.mark.parametrize("seed", SEEDS)
def test_an_estimate_is_the_score_of_rank_with_or_without_a_constant_condition(seed):
    table = random_table(seed)
    asked = [{}, {"bins": 4}, {"method": "plugin"}, {"method": "plugin", "bins": 7}, {"method": "knn"}]
    for options in asked + [{"method": "mdl"}] * (seed % 3 < 2):
        for column in infosift.rank(table, "y", **options).columns:
            if (
                options.get("method") in ("knn", "mdl")
                and column.kind in ("categorical", "boolean")
                and seed % 3 == 0
            ):
                continue  # between labels and labels, an estimate refuses these methods
            for given in (None, table["same"], np.zeros((len(table), 2))):
                found = estimate.mutual_information(table[column.name], table["y"], given=given, **options)
                assert found == pytest.approx(column.score, abs=1e-12), (column.name, options)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", ["auto", "plugin"])
def test_all_pairs_hold_the_scores_of_rank(seed, method):
    table = random_table(seed)
    pairs = infosift.pairwise(table, method=method)
    for column in infosift.rank(table, "y", method=method).columns:
        if not any(note.startswith("by ") for note in column.notes):  # pairs take dates in order of time
            assert pairs.matrix[-1, pairs.names.index(column.name)] == pytest.approx(column.score, abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_estimated_divergence_is_that_of_compare(seed):
    """Exactly for classes. `compare` bins other numbers by the reference alone, which moves their noise."""
    table = random_table(seed).drop(columns=["row", "key"])
    reference, current = table[table.flag], table[~table.flag]
    for column in infosift.compare(reference, current).columns:
        if not any("differ" in note or "rounded" in note for note in column.notes):
            x, y = current[column.name], reference[column.name]
            found = estimate.js_divergence(x, y), estimate.kl_divergence(x, y)
            is_class = column.kind == "categorical" or column.name == "grade"
            noise = 1e-11 if is_class else (1 / len(x) + 1 / len(y)) * 16 + 0.1 * column.kl
            assert found == pytest.approx((column.js, column.kl), abs=noise), column.name


def test_whole_numbers_are_binned_alike_as_integers_and_as_floats():
    """Past the sample's size, so that common values are fenced off from their neighbours."""
    random = np.random.default_rng(0)
    count = random.geometric(0.02, 30_000)
    table = pd.DataFrame({"count": count, "y": random.random(30_000) < 0.3 + 0.02 * np.sin(count / 9)})
    (of_integers,), (of_floats,) = (infosift.rank(each, "y").columns for each in (table, table.astype(float)))
    assert of_integers == of_floats
