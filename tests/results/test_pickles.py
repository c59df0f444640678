"""Results are plain data, live and pickled."""

import copy
import dataclasses
import io
import json
import pickle
from functools import cache

import joblib
import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from infosift import InputError, compare, fit, rank
from infosift.families.family import Search
from infosift.families.positive import Positive
from infosift.results import pickling
from infosift.results.comparison import ComparedColumn
from infosift.results.deferred import Rows
from tests.results.specimens import AMOUNTS, COUNTS, PARTS, RESULTS, seen, table

MAKERS = RESULTS | PARTS
OURS_ALONE = [name for name in MAKERS if "distribution" not in name and "random variable" not in name]


@cache
def made(name):
    return MAKERS[name]()


def modules_named(pickled):
    named = set()

    class Listening(pickle.Unpickler):
        def find_class(self, module, name):
            named.add("numpy" if module.startswith("numpy") else f"{module}.{name}")
            return super().find_class(module, name)

    Listening(io.BytesIO(pickled)).load()
    return named


def held_by(thing):
    """Every object that it reaches, without making any deferred value."""
    yield thing
    if dataclasses.is_dataclass(thing) and not isinstance(thing, type):
        thing = vars(thing)
    if isinstance(thing, dict | tuple | list):
        for each in thing.values() if isinstance(thing, dict) else thing:
            yield from held_by(each)


@pytest.mark.parametrize("name", [name for name in RESULTS if name in OURS_ALONE])
def test_a_live_result_holds_no_functions_or_working_objects(name):
    plain = (str, int, float, type(None), tuple, list, dict, np.ndarray, np.generic, np.dtype, pa.Array)
    for each in held_by(RESULTS[name]()):
        assert isinstance(each, (*plain, type)) or dataclasses.is_dataclass(each)
        assert type(each).__name__ not in ("Codebook", "Bins", "Model")


@pytest.mark.parametrize("name", OURS_ALONE)
def test_a_pickle_names_one_function_of_ours_and_otherwise_only_numpy(name):
    assert modules_named(pickle.dumps(made(name))) - {"numpy"} == {"infosift.results.pickling.restore"}


@pytest.mark.parametrize("name", MAKERS)
def test_every_way_of_copying_keeps_all_of_it(name, tmp_path):
    thing = made(name)
    joblib.dump(thing, tmp_path / "stored")
    for same in (pickle.loads(pickle.dumps(thing)), copy.deepcopy(thing), joblib.load(tmp_path / "stored")):
        assert type(same) is type(thing)
        assert json.dumps(seen(same)) == json.dumps(seen(thing))


def test_a_pickle_holds_what_the_result_shows_and_not_the_data():
    for result in (compare(table(), table()), rank(table(), "y")):
        assert b"patient" not in pickle.dumps(result)
    values = np.random.default_rng(0).normal(size=50_000)
    assert len(pickle.dumps(fit(values, families="norm"))) < values.nbytes / 10


def stored_fields(record):
    _, (version, kind, fields) = record.__reduce__()
    return version, kind, fields


def test_a_pickle_of_a_newer_release_is_refused():
    version, kind, fields = stored_fields(made("select"))
    for newer in ((version + 1, kind, fields), (version, "Unheard", {}), (version, kind, fields | {"z": 1})):
        with pytest.raises(InputError, match=r"newer release.*--upgrade"):
            pickling.restore(*newer)


def test_a_field_that_a_pickle_lacks_takes_its_default():
    version, kind, fields = stored_fields(made("select"))
    del fields["inputs"]
    assert pickling.restore(version, kind, fields).inputs == ()


def test_rows_follow_their_order_and_fill_in_what_is_undefined():
    fields = dict.fromkeys(("js", "kl", "psi", "p_value", "p_adjusted"), np.array([0.5, np.nan]))
    fields |= {"name": ["a", "b"], "kind": ["date"] * 2, "changed": np.array([True, False]), "unseen": [0, 1]}
    assert Rows(ComparedColumn, fields, order=np.array([1, 0])).make() == (
        ComparedColumn("b", "date", *[None] * 5, False, unseen=1),
        ComparedColumn("a", "date", *[0.5] * 5, True, unseen=0),
    )


class Rayleigh(Positive):
    key, name, parameters = "rayleigh", "Rayleigh", ("scale",)

    def log_density(self, x, scale):
        return np.log(x / scale**2) - 0.5 * (x / scale) ** 2

    def cdf(self, x, scale):
        return -np.expm1(-0.5 * (x / scale) ** 2)

    def search(self, sample):
        median = self.points(sample).median
        return Search(lambda scale: (median * np.exp(scale),), starts=[(0,)])


class PowerTail(stats.rv_continuous):
    def _pdf(self, x, c):
        return c / (1 + x) ** (c + 1)

    def _cdf(self, x, c):
        return 1 - (1 + x) ** -c


class Halving(stats.rv_discrete):
    def _pmf(self, k, half_life):
        return (1 - 0.5 ** (1 / half_life)) * 0.5 ** (k / half_life)


@pytest.mark.parametrize(
    "family",
    [Rayleigh, Rayleigh(), PowerTail(a=0, name="gamma"), PowerTail(a=0, name="gamma")(2, scale=5)],
    ids=["class", "instance", "generator with one of scipy's names", "frozen"],
)
def test_a_users_own_family_keeps_its_distribution_and_plot(family):
    result = fit(AMOUNTS, families=[family])
    same = pickle.loads(pickle.dumps(result))
    model = same.best.distribution
    assert model.logpdf(AMOUNTS).sum() == pytest.approx(result.best.log_likelihood)
    assert same.picture.overlays[0].curve == pytest.approx(model.pdf(same.picture.grid))
    assert same.best.code == result.best.code


def test_a_users_own_family_of_counts_is_fitted_and_kept():
    best = pickle.loads(pickle.dumps(fit(COUNTS, families=Halving(name="halving")))).best
    assert best.distribution.pmf(0) == pytest.approx(1 / (1 + COUNTS.mean()), rel=1e-4)
