import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import infosift
from infosift import InputError
from infosift.analyses.fit import frequencies

FEW = ["norm", "gamma", "uniform"]


def series(rng, rows, memory=0.9):
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=rows + 200))[-rows:], {}


def panel(rng, rows):
    person = rng.permutation(np.arange(rows) // 30)
    return 0.8 * rng.normal(size=rows)[person] + 0.6 * rng.normal(size=rows), {"groups": person}


def skewed_weights(rng, rows):
    return rng.normal(size=rows), {"weights": rng.lognormal(size=rows)}


def oversampled(rng, rows):
    values = rng.normal(0.7, size=rows)
    return values, {"weights": np.exp(-0.7 * values)}


@pytest.mark.parametrize("design", [series, panel, skewed_weights, oversampled])
def test_the_truth_passes_and_is_covered_while_a_wrong_family_fails(design):
    rng, passed, covered = np.random.default_rng(1), [], []
    for _ in range(40):
        values, options = design(rng, 1500)
        truth, wrong = infosift.fit(values, families=["norm", "uniform"], **options).fits
        assert (truth.family, wrong.verdict) == ("norm", "poor")
        passed.append(truth.verdict == "consistent")
        for name, value in (("loc", 0), ("scale", 1)):
            covered.append(abs(truth.params[name] - value) < 1.96 * truth.standard_errors[name])
    assert np.mean(passed) >= 0.93
    assert np.mean(covered) >= 0.85  # of 80 intervals


def test_the_error_of_a_series_mean_is_the_closed_form():
    rng = np.random.default_rng(0)
    errors = [infosift.fit(series(rng, 20_000)[0], families="norm").best.standard_errors for _ in range(12)]
    assert np.mean([each["loc"] for each in errors]) == pytest.approx(np.sqrt(19 / 20_000), rel=0.2)


def test_copies_of_a_row_add_no_evidence_if_they_are_one_group():
    values = np.random.default_rng(0).gamma(3, size=150)
    once = infosift.fit(values, families="gamma").best
    copied = infosift.fit(np.tile(values, 20), families="gamma", groups=np.tile(np.arange(150), 20)).best
    assert copied.params == pytest.approx(once.params, rel=1e-5)
    for name in ("a", "scale"):
        assert copied.standard_errors[name] == pytest.approx(once.standard_errors[name], rel=0.3)
    assert copied.verdict == "consistent"


@pytest.mark.parametrize("rows", [150, 30_000])
@pytest.mark.parametrize("order", ["ascending", "descending", "in classes", "by class", "by a relative"])
def test_sorting_changes_nothing(order, rows):
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=rows)
    values = rng.gamma(3, size=rows) + 4 * (kind == 1)
    keys = {
        "ascending": [values],
        "descending": [-values],
        "in classes": [values, kind],
        "by class": [kind],
        "by a relative": [values + rng.normal(size=rows)],
    }
    result = infosift.fit(values[np.lexsort(keys[order])], families=FEW)
    assert (result.groups, result.fits) == (None, infosift.fit(values, families=FEW, groups=False).fits)


def test_the_order_of_a_table_of_frequencies_says_nothing():
    values = series(np.random.default_rng(0), 500)[0]
    assert infosift.fit(values, counts=np.full(500, 2), families="norm").groups is None
    assert infosift.fit(dict.fromkeys(values.tolist(), 2), families="norm").groups is None


def test_the_result_says_what_was_assumed_and_how_to_overrule_it():
    values = series(np.random.default_rng(0), 200)[0]
    found, declared, denied = (
        infosift.fit(values, families="norm", groups=groups) for groups in (None, "row order", False)
    )
    assert (found.groups, declared.groups, denied.groups) == ("row order", "row order", None)
    assert found.fits == declared.fits
    assert found.best.params == denied.best.params
    assert "groups=False" in " ".join(repr(found).splitlines()[:4])
    assert "groups=False" not in declared.assumption
    assert "tell only as much as" in found.notices[-1]
    assert denied.to_dict()["effective_rows"] == 200


@pytest.mark.parametrize("words", [["a", "b", "c", "d"], ["<1", "1-2", "3", "4+"]])
def test_a_series_of_words_is_counted_in_folds_too(words):
    rng, passed = np.random.default_rng(0), {None: 0, False: 0}
    family = "uniform" if words[0] == "a" else stats.poisson(2.5)
    shares = [0.25, 0.5, 0.75] if words[0] == "a" else family.cdf([0, 2, 3])
    for _ in range(10):
        values = np.array(words)[stats.norm.ppf(shares).searchsorted(series(rng, 3000, 0.95)[0])]
        for groups in passed:
            passed[groups] += infosift.fit(values, families=[family], groups=groups).verdict == "consistent"
    assert passed[None] >= 9
    assert passed[False] <= 5


def test_weights_give_the_estimates_of_counts_and_the_evidence_of_effective_rows():
    rng = np.random.default_rng(0)
    values, weights = rng.gamma(3, size=400), rng.integers(1, 60, 400)
    effective = weights.sum() ** 2 / (weights @ weights)
    weighted = infosift.fit(values, weights=weights, families="gamma")
    counted = infosift.fit(values, counts=weights, families="gamma").best
    assert weighted.best.params == pytest.approx(counted.params, rel=1e-5)
    assert (weighted.rows, weighted.effective_rows) == (400, pytest.approx(effective))
    assert weighted.best.bic == pytest.approx(2 * effective * counted.cross_entropy + 2 * np.log(effective))
    assert weighted.notices == ()
    assert weighted == infosift.fit(values, weights=weights / 4096, families="gamma")


def test_equal_weights_are_none_and_a_weight_of_zero_leaves_a_row_out():
    values = np.random.default_rng(0).gamma(3, size=100)
    values[:3] = np.nan
    plain = infosift.fit(values, families=FEW)
    assert infosift.fit(values, weights=np.full(100, 0.3), families=FEW) == plain
    assert infosift.fit([*values, -5], weights=[2] * 100 + [0], families=FEW) == plain


def test_weights_hold_where_values_are_too_many_to_list(monkeypatch):
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=3000), rng.lognormal(size=3000)
    monkeypatch.setattr(frequencies, "MOST_VALUES", 1000)
    monkeypatch.setattr(frequencies, "_KEPT_WHEN_THINNED", 500)
    best = infosift.fit(values, weights=weights, families="norm").best
    assert best.params["loc"] == pytest.approx(np.average(values, weights=weights), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1e6] + [1] * 19}, "only 1.0 values"),
        ({"weights": [-1] + [1] * 19}, "include -1"),
        ({"groups": [0, 1] * 10}, "fewer than 4 groups"),
    ],
)
def test_weights_and_groups_that_leave_no_evidence_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        infosift.fit(np.arange(20.0), **options)


@pytest.mark.parametrize("options", [{}, {"groups": "person"}, {"weights": "weight", "groups": False}])
def test_partitions_change_nothing(tmp_path, options):
    rng, rows = np.random.default_rng(0), 12_000
    values = np.where(rng.random(rows) < 0.05, np.nan, series(rng, rows)[0])
    table = pd.DataFrame({"x": values, "person": np.arange(rows) // 9, "weight": rng.lognormal(size=rows)})
    for index, (start, stop) in enumerate([(0, 7), (7, 5001), (5001, rows)]):
        table[start:stop].to_parquet(tmp_path / f"{index}.parquet")
    whole, split = (infosift.fit(data, column="x", families=FEW, **options) for data in (table, tmp_path))
    assert whole.fits == split.fits
    assert whole.fits != infosift.fit(values, families=FEW, groups=False).fits


def test_the_command_takes_groups_and_weights(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "visits.csv"
    pd.DataFrame({"id": np.arange(200) // 4, "x": rng.normal(size=200), "w": [1, 3] * 100}).to_csv(
        path, index=False
    )
    flags = ["--groups", "id", "--weights", "w", "--family", "norm", "--format", "json"]
    result = json.loads(subprocess.check_output([sys.executable, "-m", "infosift", "fit", path, *flags]))
    assert (result["column"], result["groups"]) == ("x", "id")
    assert result["effective_rows"] == pytest.approx(160)


def test_detection_and_weights_need_no_numba():
    program = (
        "import sys, numpy, infosift; x = numpy.sin(numpy.arange(300) / 5); "
        "assert infosift.fit(x, weights=x + 2, families='norm').groups; assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
