"""The flags of `fit` for censored and truncated values, trials and quantiles."""

import numpy as np
import pandas as pd
import pytest

import infosift


@pytest.fixture
def pumps(tmp_path):
    random = np.random.default_rng(0)
    table = {
        "hours": random.integers(20, 100, 80),
        "status": random.integers(1, 3, 80),
        "entry": random.integers(0, 20, 80),
        "most": random.integers(100, 150, 80),
    }
    pd.DataFrame(table).to_csv(tmp_path / "pumps.csv", index=False)
    return tmp_path / "pumps.csv"


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--event status=2 --truncated-below entry", {"event": "status=2", "truncated_below": "entry"}),
        ("--truncated-below -5 --truncated-above 90.5", {"truncated_below": -5, "truncated_above": 90.5}),
        ("--trials most --quantiles 0.1 0.9", {"trials": "most", "quantiles": [0.1, 0.9]}),
        (
            "--trials 120 --family binom --quantiles 0.1,0.9",
            {"trials": 120, "families": "binom", "quantiles": [0.1, 0.9]},
        ),
    ],
)
def test_json_is_what_the_library_gives(run, pumps, flags, keywords):
    printed = run("fit", pumps, "--column", "hours", *flags.split(), "--format", "json").json
    assert printed == infosift.fit(pumps, column="hours", **keywords).to_dict()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--event status", '--event "status=2"'),
        ("--quantiles 99", "give 0.99"),
        ("--trials 1.5", "whole number"),
    ],
)
def test_a_mistake_names_its_remedy(run, pumps, flags, message):
    status, _, err = run("fit", pumps, "--column", "hours", *flags.split())
    assert (status, message in " ".join(err.split())) == (2, True)
