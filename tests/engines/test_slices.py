"""Slices and profiles are the same wherever the rows are, and slices cost no further reading."""

import dask.dataframe as dd
import pandas as pd
import pytest

from infosift import fit, profile, rank

ANALYSES = {
    "rank": lambda data, **options: rank(data, "y", by="late", **options),
    "many small": lambda data, **options: rank(data, "y", by="visits", **options),
    "fit": lambda data, **options: fit(data, column="gappy", by="shade", families="norm", **options),
    "columns": lambda data, **options: fit(data, families=["norm", "poisson"], **options),
    "profile": profile,
}


def rounded(content):
    """The order of the labels, and so of the terms of a sum, may differ."""
    if isinstance(content, dict):
        return {key: rounded(value) for key, value in content.items()}
    if isinstance(content, list):
        return list(map(rounded, content))
    return round(content, 9) if isinstance(content, float) else content


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.parametrize("limit", [None, "200kB", "1kB"])
def test_streamed(name, limit, make_table):
    table = make_table(6000)
    streamed = ANALYSES[name](dd.from_pandas(table, npartitions=5), memory_limit=limit)
    assert rounded(streamed.to_dict()) == rounded(ANALYSES[name](table).to_dict())


@pytest.mark.parametrize("name", ANALYSES)
def test_on_a_cluster(name, files, client):
    there = ANALYSES[name](files, engine=client, memory_limit="600kB")
    assert rounded(there.to_dict()) == rounded(
        ANALYSES[name](pd.concat(map(pd.read_parquet, files))).to_dict()
    )


def test_more_slices_read_no_more(make_table):
    table, reads = make_table(3000), []

    def read(part):
        reads.append(part)
        return table[1000 * part : 1000 * (part + 1)]

    def times(by, limit):
        reads.clear()
        rank(dd.from_map(read, range(3), meta=table[:0]), "y", by=by, categorical="late", memory_limit=limit)
        return reads.count(2)  # the first partition is also glanced at, for dates held as text

    assert times("visits", None) == 1
    assert times("visits", "1kB") == times("late", "1kB") == 3
