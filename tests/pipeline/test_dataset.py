"""What the arguments that give a column its role may be, and what is said when they are not."""

import numpy as np
import pandas as pd
import pytest

from infosift import InputError, compare, rank


@pytest.fixture
def pigs():
    rng = np.random.default_rng(0)
    pig = np.arange(60).repeat(12)
    breed, feed, luck = rng.integers(3, size=60)[pig], *rng.normal(size=(2, len(pig)))
    names = [f"pig {number}" for number in pig]
    return pd.DataFrame({"pig": names, "breed": breed, "feed": feed, "y": breed + feed + luck > 1})


def test_given_the_groups_a_number_that_occurs_once_in_each_tells(pigs):
    week = np.arange(len(pigs)) % 12
    (found,) = rank({"pig": pigs.pig, "week": week}, week / 3 + pigs.feed, given="pig", groups="pig").columns
    assert found.p_adjusted < 1e-6


@pytest.mark.parametrize("numbered", [False, True])
def test_given_the_groups_only_what_varies_within_them_tells(pigs, numbered):
    if numbered:
        pigs["pig"] = pigs.pig.factorize()[0]
    feed, breed = rank(pigs, "y", given="pig", groups="pig").columns
    assert (feed.name, breed.name) == ("feed", "breed")
    assert feed.p_adjusted < 1e-6
    assert breed.gain == pytest.approx(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": ["feed", "y"], "groups": "pig"}, '^target= and given= name the same column, "y"'),
        ({"groups": "breed", "weights": "breed"}, '^groups= and weights= name the same column, "breed"'),
        ({"given": ["feed", "Feed"]}, '^given= names "feed" twice'),
        ({"groups": ["pig", "breed"]}, "^groups= takes one column.*join the columns into one"),
        ({"weights": ["feed"]}, "^weights= takes one column"),
        ({"weights": 2.0}, "^weights is 2.0, a single value"),
        ({"counts": np.float32(2)}, "^counts is 2.0, a single value"),
        ({"weights": False}, "^weights is False, a single value"),
        ({"groups": np.True_}, "^groups is True"),
    ],
)
def test_a_refusal_names_the_arguments_at_fault(pigs, options, message):
    with pytest.raises(InputError, match=message):
        rank(pigs, "y", **options)


def test_a_column_may_be_called_by_a_truth_value(pigs):
    assert rank(pigs.rename(columns={"y": True}), True).target == "True"


@pytest.mark.parametrize(("groups", "found"), [(np.False_, None), ("Row Order", "row order")])
def test_other_spellings_of_groups(pigs, groups, found):
    assert rank(pigs, "y", groups=groups).groups == found
    assert compare(pigs, pigs, groups=groups).groups == found


def test_a_column_called_row_order_is_the_groups(pigs):
    assert rank(pigs.rename(columns={"pig": "Row order"}), "y", groups="row order").groups == "Row order"
