"""A Series named count is a table's own column, or the result of value_counts()."""

import numpy as np
import pandas as pd
import pytest

from infosift import InputError, estimate, fit


@pytest.mark.parametrize("mean", [3, 40, 5000])
def test_a_tables_own_column_is_observations_however_it_is_filtered_or_sorted(mean):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"count": random.poisson(mean, 200), "size": random.normal(size=200)})
    small = table[table["size"] < 0]
    for rows in (
        small,
        table.sample(frac=1, random_state=0),
        table.sort_values("count"),
        table.sort_values("count", ascending=False),
        small.sort_values("count", ascending=False),
    ):
        column, values = rows["count"], rows["count"].to_numpy()
        assert estimate.entropy(column) == estimate.entropy(values)
        assert estimate.kl_divergence(column, table["count"]) == estimate.kl_divergence(
            values, table["count"]
        )
        assert fit(column, families="poisson").best.params["mu"] == pytest.approx(values.mean())


@pytest.mark.parametrize("name", [None, "visits"])
def test_counted_numbers_are_not_taken_for_observations(name):
    counted = pd.Series(np.random.default_rng(0).poisson(3, 500), name=name).value_counts()
    for series in (counted, counted.sort_index()):
        with pytest.raises(InputError, match="value_counts"):
            fit(series)
