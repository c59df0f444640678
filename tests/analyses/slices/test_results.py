"""A slice's result is that of the plain call on its rows."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from infosift import InputError, fit, rank
from infosift.present.exports import to_csv, to_json

FAMILIES = ["norm", "gamma", "poisson"]


@pytest.fixture(scope="module")
def table():
    rng, rows = np.random.default_rng(0), 900
    shop, amount = rng.choice(["north", "south", "west"], rows), rng.gamma(3, size=rows)
    return pd.DataFrame(
        {
            "amount": amount,
            "shop": shop,
            "visits": rng.poisson(3, rows),
            "clerk": [
                f"{name} {number}" for name, number in zip(shop, rng.integers(6, size=rows), strict=True)
            ],
            "weight": rng.uniform(1, 3, rows),
            "y": np.where(shop == "north", amount > 3, rng.random(rows) < 0.5),
        }
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"given": "visits"},
        {"weights": "weight"},
        {"groups": "clerk"},
        {"counts": "visits"},
        {"method": "knn"},
    ],
)
def test_rank(table, options):
    result = rank(table, "y", by="shop", **options)
    assert result.by == "shop"
    assert dict(result) == {
        shop: rank(rows.drop(columns="shop"), "y", **options) for shop, rows in table.groupby("shop")
    }


@pytest.mark.parametrize("role", ["counts", "weights", "groups"])
def test_fit_carries_a_role_by_name_or_as_a_sequence(table, role):
    name = {"counts": "visits", "weights": "weight", "groups": "clerk"}[role]
    named = fit(table, column="amount", by="shop", families=FAMILIES, **{role: name})
    assert named == fit(table.amount, by=table.shop, families=FAMILIES, **{role: table[name]})
    for shop, rows in table.groupby("shop"):
        assert named[shop] == fit(rows, column="amount", families=FAMILIES, **{role: name})


@pytest.mark.parametrize(
    ("column", "role", "name"),
    [("amount", "event", "y"), ("amount", "truncated_below", "weight"), ("visits", "trials", "calls")],
)
def test_fit_carries_what_says_how_values_were_observed(table, column, role, name):
    table, options = (
        table.assign(calls=table.visits + 2),
        {"families": ["expon", "binom"], "quantiles": [0.9]},
    )
    named = fit(table, column=column, by="shop", **{role: name}, **options)
    assert named == fit(table[column], by=table.shop, **{role: table[name]}, **options)
    for shop, rows in table.groupby("shop"):
        assert named[shop] == fit(rows, column=column, **{role: name}, **options)
    assert "quantile 0.9" in repr(named) and "q0.9_high" in named.to_pandas()


@pytest.mark.parametrize("holder", [np.asarray, np.asfortranarray, sparse.csc_array])
def test_a_column_in_the_middle_of_a_matrix_can_slice_it(holder):
    X = np.random.default_rng(0).integers(3, size=(300, 9)).astype(float)
    y, rows = X[:, 7] > 0, X[:, 4] == 2
    others = [f"x{at}" for at in range(9) if at != 4]
    assert rank(holder(X), y, by="x4")[2] == rank(holder(X[rows]), y[rows], columns=others)


def test_the_dates_that_slice_can_also_be_the_groups(table):
    dated = table.assign(day=np.arange(900).astype("M8[D]"))
    result = rank(dated, "y", by="day", every="year", groups="day")
    assert result["1971"] == rank(dated[365:730], "y", groups="day", ignore="day")
    assert result.groups == "day"


def test_a_slice_without_an_answer_is_listed_and_the_others_get_theirs(table):
    result = rank(table.assign(y=table.y | (table.shop == "south")), "y", by="shop")
    assert list(result) == ["north", "west"] and "south" not in result
    (skipped,) = result.to_dict()["skipped"]
    assert (skipped["label"], skipped["rows"]) == ("south", (table.shop == "south").sum())
    assert 'Skipped "south": The target "y" has only one class' in result.notices[0]
    with pytest.raises(KeyError, match="only one class"):
        result["south"]


def test_a_table_gets_a_fit_for_each_numeric_column(table):
    result = fit(table.assign(empty=np.nan), families=FAMILIES, weights="weight")
    assert (result.by, list(result), result.skipped[0].label) == (None, ["amount", "visits"], "empty")
    for name in result:
        assert result[name] == fit(table, column=name, families=FAMILIES, weights="weight")


def test_one_numeric_column_gives_a_plain_fit(table):
    assert fit(table[["shop", "amount"]], families=FAMILIES) == fit(table.amount, families=FAMILIES)


def test_two_columns_may_be_a_frequency_table(examples):
    assert "name it with counts=" in fit(examples / "worms.csv", families="norm").notices[0]


def test_slices_of_several_columns_are_refused(table):
    with pytest.raises(InputError, match='Choose one with column=: "amount", "visits" and "weight"'):
        fit(table, by="shop")


def test_like_notices_are_given_once(table):
    (notice,) = rank(table.assign(y=table.y.where(table.visits != 3)), "y", by="shop").notices
    assert notice.startswith('In "north": Left out') and notice.endswith('Likewise "south" and "west".')


@pytest.fixture(scope="module", params=["rank", "fit", "columns"])
def result(request, table):
    if request.param == "rank":
        return rank(table, "y", by="shop")
    sliced = {"column": "amount", "by": "shop"} if request.param == "fit" else {}
    return fit(table, families=FAMILIES, **sliced)


def test_each_key_is_an_attribute_and_each_slice_has_its_results_keys(result):
    content = result.to_dict()
    assert json.loads(to_json(result)) == content
    assert all(hasattr(result, key) for key in content)
    for own, each in zip(content["slices"], result.slices, strict=True):
        assert own == {"label": each.label, **result[each.label].to_dict()}
        assert all(hasattr(each, key) for key in own)


def test_the_tables_are_tidy(result):
    frame = result.to_pandas()
    assert list(frame.label.unique()) == list(result)
    assert to_csv(result).splitlines()[0] == ",".join(frame.columns)
    assert not frame.duplicated(["label", "name"]).any()


def test_it_pickles_whole(result):
    same = pickle.loads(pickle.dumps(result))
    assert same == result and repr(same) == repr(result)


def test_an_attribute_of_one_result_points_to_the_slices(table):
    with pytest.raises(AttributeError, match=r'result\["north"\]\.columns'):
        _ = rank(table, "y", by="shop").columns
