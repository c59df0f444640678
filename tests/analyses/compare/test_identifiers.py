"""IDs and timestamps differ between any two tables. Measurements that moved far must not pass for them."""

import numpy as np
import pytest

from infosift import compare

rng = np.random.default_rng(0)
HOURS = np.datetime64("2024-01-01T00") + np.arange(2000)
SPARSE_IDS = np.cumsum(rng.integers(1, 10**6, 2000))


@pytest.mark.parametrize(
    ("reference", "current"),
    [
        pytest.param(*np.split(np.arange(2000), 2), id="halves of a row number"),
        pytest.param(*np.split(np.arange(60_000), 2), id="longer than the sample"),
        pytest.param(*np.split(np.arange(2000.0), [1997]), id="three new rows, as floats"),
        pytest.param(np.arange(1000), np.arange(200), id="each numbered from zero"),
        pytest.param(*np.split(np.arange(2_400_000), 2), id="too long for the sample to be dense"),
        pytest.param(*np.split(np.char.add("user", np.arange(2000).astype(str)), 2), id="text"),
        pytest.param(
            *[np.char.add("user", np.arange(n).astype(str)) for n in (900, 300)], id="the same people"
        ),
    ],
)
def test_an_id_is_set_aside(reference, current):
    result = compare(*({"k": side, "size": np.arange(len(side)) % 3} for side in (reference, current)))
    size, key = result.columns
    assert not result.changed
    assert (key.name, key.js, key.p_value, key.notes) == ("k", None, None, ("an ID, so set aside",))
    assert size.p_adjusted == size.p_value


NAMES = ("id", "PassengerId", "order_no", "Unnamed: 0", "created_at", "response_time_ns", "salary")


@pytest.mark.parametrize(
    ("reference", "current", "what"),
    [
        pytest.param(np.arange(20, 50), np.arange(45, 75), None, id="ages that rose"),
        pytest.param(*map(rng.permutation, np.split(SPARSE_IDS, [1500])), None, id="scattered, shuffled"),
        pytest.param(*rng.integers(7e8, 9e8, (2, 500)) + np.array([[0], [10**9]]), None, id="large amounts"),
        pytest.param(*np.split(SPARSE_IDS[:60], 2), None, id="a population that grew"),
        pytest.param(*np.split(np.arange(1, 25), 2), "a counter", id="a dozen rows each"),
        pytest.param(np.arange(500, 900), np.arange(5000, 5300), "an ID", id="row numbers, far apart"),
        pytest.param(*map(rng.permutation, np.split(np.arange(2000), 2)), "an ID", id="dense, shuffled"),
        pytest.param(*np.split(SPARSE_IDS, [1500]), "a counter", id="scattered, in order"),
        pytest.param(*np.split(1_700_000_000 + SPARSE_IDS // 100, 4)[::3], "a timestamp", id="Unix times"),
        pytest.param(
            *map(rng.permutation, np.split(1_700_000_000_000 + SPARSE_IDS, 2)),
            "a timestamp",
            id="milliseconds that carry on, shuffled",
        ),
    ],
)
def test_the_values_decide_and_never_the_name(reference, current, what):
    for name in NAMES:
        (column,) = compare({name: reference}, {name: current}).columns
        assert column.changed if what is None else column.js is None and column.notes[0].startswith(what)


@pytest.mark.parametrize(
    ("reference", "current"),
    [
        pytest.param(*rng.normal([[0], [30]], size=(2, 500)), id="floats far apart"),
        pytest.param(*rng.normal([[1e8], [2e8]], 1e6, size=(2, 500)).round(), id="whole numbers far apart"),
        pytest.param(*rng.integers(10**5, 10**6, (2, 300)) * [[1], [100]], id="a change of unit"),
        pytest.param(np.arange(500), np.zeros(500, int), id="an ID that stuck"),
        pytest.param(np.arange(500).astype(str), ["unknown"] * 500, id="a text ID that stuck"),
        pytest.param(*map(rng.permutation, (HOURS[:1500], HOURS[500:])), id="unsorted periods that overlap"),
        pytest.param(rng.choice(HOURS, 500), rng.choice(HOURS, 500) + 8000, id="birth dates of another year"),
        pytest.param(HOURS, HOURS[-1:].repeat(99) + 24, id="a clock that stopped"),
        pytest.param(
            HOURS, (HOURS + 2000).astype("M8[ms]").view("M8[ns]"), id="milliseconds read as nanoseconds"
        ),
        pytest.param(
            HOURS, np.where(np.arange(2000) % 40, HOURS + 2000, np.zeros(1, "M8[h]")), id="some of 1970"
        ),
        pytest.param(
            HOURS,
            np.where(np.arange(2000) % 40, (HOURS + 2000).astype("M8[s]").astype(str), "ERROR"),
            id="words among them",
        ),
        pytest.param(HOURS, np.zeros(500, "M8[h]"), id="dates that fell back to 1970"),
        pytest.param(*rng.uniform([[0], [100]], [[50], [150]], (2, 500)).astype("m8[s]"), id="durations"),
    ],
)
def test_what_only_resembles_one_has_changed(reference, current):
    assert compare(reference, current).changed


@pytest.mark.parametrize(
    ("reference", "current"),
    [
        pytest.param(HOURS[:1000], HOURS[1000:], id="the next"),
        pytest.param(HOURS[1000:], HOURS[:1000], id="the one before"),
        pytest.param(HOURS, rng.permutation(HOURS + 9000), id="much later, and no longer sorted"),
        pytest.param(HOURS[:1500], HOURS[500:], id="a rolling window"),
        pytest.param(HOURS.astype("M8[D]"), HOURS[-1:].repeat(99).astype("M8[D]") + 1, id="one more day"),
        pytest.param(
            *(HOURS + rng.integers(9, size=2000) + step for step in (0, 9000)), id="written a little late"
        ),
        pytest.param(*map(rng.permutation, (HOURS[:700], HOURS[760:1400])), id="unsorted, after a weekend"),
        pytest.param(
            *(rng.choice(side, 900).astype("M8[D]").astype(str) for side in np.split(HOURS, 2)), id="text"
        ),
    ],
)
def test_a_timestamp_of_another_period_is_set_aside(reference, current):
    (column,) = compare(reference, current).columns
    assert (column.changed, column.js) == (False, None)
    assert column.notes[0].startswith("a timestamp")


@pytest.mark.parametrize("values", [np.arange(2000), HOURS])
def test_numeric_has_them_compared(values):
    assert compare(*np.split(values, 2), numeric="x0").changed


def test_an_id_that_goes_missing_has_changed():
    ids = np.arange(1000.0)
    ids[500::3] = np.nan
    (column,) = compare(*np.split(ids, 2)).columns
    assert column.changed
    assert [level.label for level in column.moved] == ["(missing)"]
    assert column.notes[0] == "an ID, so only its missing share is compared"
