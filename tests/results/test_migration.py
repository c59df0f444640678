"""The archive holds what release 0.2.0 pickled, before and after use, and what it showed of each."""

import io
import json
import lzma
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from sklearn.base import clone

from infosift.results import migration
from tests.results.specimens import ARCHIVE, PARTS, RESULTS, seen, selector_inputs

STORED = zipfile.Path(io.BytesIO(lzma.decompress(ARCHIVE.read_bytes())))
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle")


def opened(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def assert_shows(now, then):
    """All that it showed then, but for last digits, which depend on the machine. It may have gained keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_shows(now[key], value)
    elif isinstance(then, list):
        for each, value in zip(now, then, strict=True):
            assert_shows(each, value)
    elif isinstance(then, float):
        assert now == then or np.isclose(now, then, rtol=1e-8, atol=1e-12, equal_nan=True)
    else:
        assert now == then


def shown_then(name):
    return json.loads((STORED / f"{name}.json").read_text())


@pytest.mark.parametrize("when", ["fresh", "used"])
@pytest.mark.parametrize("name", RESULTS | PARTS)
def test_it_opens_whole_and_pickles_again(name, when):
    thing = opened(f"{name}.{when}")
    again = pickle.loads(pickle.dumps(thing))
    assert_shows(seen(thing), shown_then(name))
    assert json.dumps(seen(again)) == json.dumps(seen(thing))


@pytest.mark.parametrize("name", ["rank auto", "select", "pairwise", "compare", "measure", "fit rounded"])
def test_it_plots(name):
    assert "<img" in opened(f"{name}.fresh").to_html()


@pytest.mark.parametrize(
    ("name", "sources"), [("select", ["dropped_names", "dropped_reasons"]), ("best", ["write"])]
)
def test_an_attribute_that_was_kept_needs_no_source(name, sources, monkeypatch):
    """0.2.0 saves an older result that it has opened in this form."""
    fields_of = migration.fields_of

    def without_sources(kind, state):
        return fields_of(kind, {key: value for key, value in state.items() if key not in sources})

    monkeypatch.setattr(migration, "fields_of", without_sources)
    assert_shows(seen(opened(f"{name}.used")), shown_then(name))


def test_a_matrix_is_still_read_only():
    assert not opened("pairwise.fresh").matrix.flags.writeable


@pytest.mark.parametrize("name", ["fit table", "best"])
def test_plain_pickle_needs_no_import_beforehand(name):
    program = "import pickle, sys; fit = pickle.load(sys.stdin.buffer); print(getattr(fit, 'best', fit).code)"
    pickled = (STORED / f"{name}.fresh.pickle").read_bytes()
    run = subprocess.run([sys.executable, "-c", program], input=pickled, capture_output=True, check=True)
    then = shown_then(name)
    assert run.stdout.decode().strip() == then.get("fits", [then])[0]["code"]


@pytest.mark.parametrize("container", ["frame", "array"])
def test_a_selector_transforms_clones_and_refits(container):
    inputs, y = selector_inputs()
    X, selector = inputs[container], opened(f"selector on {container}")
    assert_shows(seen(selector.selection_), shown_then(f"selector on {container}"))
    for each in (pickle.loads(pickle.dumps(selector)), clone(selector).fit(X, y), selector.fit(X, y)):
        assert np.array_equal(each.transform(X), inputs["array"][:, [1]])


@pytest.mark.parametrize("container", ["frame", "array"])
def test_a_pipeline_predicts_as_a_refitted_clone_does(container):
    pytest.importorskip("sklearn", "1.8", reason="an older scikit-learn cannot use the stored regression")
    inputs, y = selector_inputs()
    X, pipeline = inputs[container], opened(f"pipeline on {container}")
    assert_shows(seen(pipeline[0].selection_), shown_then(f"pipeline on {container}"))
    assert pipeline.predict_proba(X) == pytest.approx(clone(pipeline).fit(X, y).predict_proba(X), abs=1e-4)
