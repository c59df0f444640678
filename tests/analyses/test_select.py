import pickle

import numpy as np
import pytest
from scipy import sparse, stats

from infosift import InputError, select
from infosift.criteria import CRITERIA


def reasons(selection):
    return dict(selection.dropped)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def entropy(*columns):
    return stats.entropy(np.unique(np.array(columns), axis=1, return_counts=True)[1])


def information(xs, y):
    return entropy(*xs) + entropy(y) - entropy(*xs, y)


REFERENCE = {
    "mim": lambda x, picks, y: information([x], y),
    "mrmr": lambda x, picks, y: information([x], y) - np.mean([information([x], s) for s in picks]),
    "jmi": lambda x, picks, y: np.mean([information([x, s], y) for s in picks]),
    "jmim": lambda x, picks, y: min(information([x, s], y) for s in picks),
    "cmim": lambda x, picks, y: min(
        information([x], y), *(information([x, s], y) - information([s], y) for s in picks)
    ),
    "disr": lambda x, picks, y: np.mean([information([x, s], y) / entropy(x, s, y) for s in picks]),
    "cmi": lambda x, picks, y: information([x, *picks], y) - information(picks, y),
}


@pytest.mark.parametrize("criterion", CRITERIA)
def test_each_criterion_matches_its_formula(rng, criterion):
    x = rng.integers(rng.integers(2, 5, 45), size=(250, 45))
    y = (x[:, :6].sum(axis=1) + rng.integers(2, size=250)) // 4
    x[:, 9] = x[:, 1]
    picks, values = [], []
    for _ in range(4):
        formula = REFERENCE[criterion if picks else "mim"]
        found = [-np.inf if j in picks else formula(x[:, j], list(x.T[picks]), y) for j in range(45)]
        picks.append(int(np.argmax(np.round(found, 10))))
        values.append(max(found))
    selection = select(x, y, k=4, criterion=criterion, method="plugin")
    assert selection.names == [f"x{pick}" for pick in picks]
    assert [pick.score for pick in selection.selected] == pytest.approx(values, abs=1e-10)


@pytest.mark.parametrize(
    ("criterion", "picks"),
    [("mrmr", "v765 v1582 v1672 v513"), ("jmi", "v765 v802 v346 v1423"), ("disr", "v765 v802 v1423 v1208")],
)
def test_colon_gives_prazniks_picks(real_data, criterion, picks):
    selection = select(real_data / "test_colon_s3.csv", "class", k=4, criterion=criterion, method="plugin")
    assert selection.names == picks.split()


def test_madelon(real_data):
    relevant = [
        28,
        48,
        64,
        105,
        128,
        153,
        241,
        281,
        318,
        336,
        338,
        378,
        433,
        442,
        451,
        453,
        455,
        472,
        475,
        493,
    ]
    relevant = {f"x{column}" for column in relevant}
    data, y = real_data / "madelon_train.data", np.loadtxt(real_data / "madelon_train.labels")
    assert set(select(data, y, k=20).names) == relevant
    kept = set(select(data, y).names)
    assert len(kept) >= 5
    assert kept <= relevant


def test_titanic_and_adult(real_data):
    titanic = select(real_data / "titanic.csv", "Survived")
    assert titanic.names[0] == "Sex"
    assert {"Name", "PassengerId", "Ticket"} <= set(reasons(titanic))
    adult = reasons(select(real_data / "adult.data", "x14"))
    assert adult.get("x4") == "a copy of x3" or adult.get("x3") == "a copy of x4"


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("numeric", [False, True])
def test_each_column_left_out_has_its_reason(rng, criterion, numeric):
    a, b, noise, blur, luck = rng.normal(size=(5, 4000))
    table = {
        "a": a,
        "copy": np.exp(a),
        "blurred": a + blur / 2,
        "b": b,
        "noise": noise,
        "id": np.arange(4000).astype(str),
        "same": np.ones(4000),
    }
    y = 1.5 * a + b + luck
    selection = select(table, y if numeric else y > 0, criterion=criterion)
    assert selection.names == ["a", "b"]
    assert reasons(selection) == {
        "copy": "a copy of a",
        "blurred": "explained by a",
        "noise": "no signal",
        "id": "an ID",
        "same": "no signal: constant",
    }


def test_with_a_fixed_k_copies_and_ids_come_last(rng):
    a, noise = rng.integers(4, size=(2, 500))
    table = {
        "id": np.arange(500).astype(str),
        "a": a,
        "twin": 3 - a,
        "renamed": a.astype(str),
        "noise": noise,
    }
    y = a + rng.integers(2, size=500)
    assert select(table, y, k=9).names == ["a", "noise", "twin", "renamed", "id"]
    assert select(table, y, k=1, method="plugin").names == ["id"]
    assert reasons(select(table, y, k=2))["renamed"] == "a copy of a"


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("criterion", ["jmi", "mrmr", "cmim"])
@pytest.mark.parametrize("kind", ["bits", "signs", "remainders"])
def test_a_pair_that_matters_only_together_is_found(rng, kind, criterion, k):
    x = (
        rng.normal(size=(1000, 52))
        if kind == "signs"
        else rng.integers(2 if kind == "bits" else 3, size=(1000, 52))
    )
    y = (x[:, 11] + x[:, 40]) % 3 if kind == "remainders" else (x[:, 11] > 0) ^ (x[:, 40] > 0)
    selection = select(x, y, k=k, criterion=criterion)
    assert set(selection.names) == {"x11", "x40"}
    assert selection.selected[1].added > 0.4


def test_a_pair_is_found_beside_a_stronger_column(rng):
    x = rng.integers(2, size=(3000, 60))
    y = 2 * x[:, 0] + (x[:, 20] ^ x[:, 50] ^ (rng.random(3000) < 0.1))
    assert set(select(x, y).names) == set(select(x, y, k=3).names) == {"x0", "x20", "x50"}


def test_a_very_wide_table_says_what_the_pair_screen_left_out(rng):
    selection = select(rng.integers(2, size=(100, 6000)), np.arange(100) % 2, k=2)
    assert "screen for pairs" in selection.notices[0]


def test_a_signal_in_fine_structure_survives_coarsening(rng):
    x = rng.random((5000, 5))
    assert select(x, (x[:, 3] * 40).astype(int) % 2 ^ (rng.random(5000) < 0.1)).names == ["x3"]


def test_noise_gives_nothing(rng):
    kept = [select(rng.normal(size=(500, 30)), rng.integers(2, size=500)) for _ in range(60)]
    empty = [selection for selection in kept if not selection.selected]
    assert len(empty) >= 54
    assert "chance" in empty[0].stop_reason


def test_a_significant_but_tiny_effect_is_left_out(rng):
    x = rng.integers(2, size=(400_000, 2))
    selection = select(x, rng.random(400_000) < 0.3 + 0.4 * x[:, 0] + 0.015 * x[:, 1])
    assert selection.names == ["x0"]
    assert "worth keeping" in reasons(selection)["x1"]


def test_a_leak_is_called_out(rng):
    y = rng.integers(3, size=300)
    selection = select({"honest": y + rng.normal(size=300), "leak": y.astype(str)}, y)
    assert selection.selected[0].notes == ("likely leak",)
    assert "ignore=" in selection.notices[0]


@pytest.mark.parametrize("k", [None, 4])
@pytest.mark.parametrize("criterion", ["jmi", "mrmr", "cmi"])
def test_sparse_and_weighted_tables_equal_the_plain_one(rng, criterion, k):
    x, counts = rng.poisson(0.4, (900, 20)) * rng.integers(1, 9, (900, 20)), rng.integers(3, size=900)
    y = (x[:, 0] > 0) * 2 + ((x[:, 5] > 0) ^ (x[:, 6] > 0))
    plain = select(x.repeat(counts, axis=0), y.repeat(counts), k=k, criterion=criterion, groups=False)
    assert select(x, y, counts=counts, k=k, criterion=criterion) == plain
    assert select(sparse.csr_matrix(x), y, counts=counts, k=k, criterion=criterion) == plain
    assert pickle.loads(pickle.dumps(plain)) == plain


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 1.5}, {"criterion": "best"}, {"method": "knn"}])
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        select({"x": [0, 1, 0, 1]}, [0, 1, 1, 0], **options)
