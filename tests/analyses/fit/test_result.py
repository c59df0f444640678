"""What a fit hands back: the order, the scores, the models and the picture."""

import json
import pickle
from contextlib import suppress
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import infosift
from infosift import InputError, fit
from infosift.families.registry import FAMILIES

RANDOM = np.random.default_rng(0)
SAMPLES = {
    "counts": RANDOM.negative_binomial(3, 0.4, 500) * (RANDOM.random(500) < 0.7),
    "amounts": RANDOM.gamma(2, 50, 500) * (RANDOM.random(500) < 0.7),
    "long tail": RANDOM.lognormal(0, 2, 500).round(3) + 0.001,
    "offset": RANDOM.normal(1e9 + 5 * (RANDOM.random(500) < 0.3), 1),
    "ranges": RANDOM.choice(["0-4", "5-9", "10-19", "20+"], 500),
    "labels": RANDOM.choice(list("abcd"), 500),
}


@pytest.fixture(scope="module", params=SAMPLES)
def result(request):
    return fit(SAMPLES[request.param])


def test_scores_follow_their_definitions(result):
    for each in result.fits:
        assert each.cross_entropy == pytest.approx(-each.log_likelihood / result.rows)
        assert each.kl == pytest.approx(each.cross_entropy - result.entropy, abs=1e-12)
        assert each.bic - each.aic == pytest.approx(each.estimated * (np.log(result.rows) - 2))


def test_no_family_is_dropped(result):
    listed = {each.family for each in (*result.fits, *result.skipped)}
    assert len(listed & set(FAMILIES)) == (1 if result.kind == "labels" else len(FAMILIES) - 1)
    assert not {"uniform", "randint"} <= listed


def test_the_line_of_python_rebuilds_each_model(result):
    for each in result.fits:
        rebuilt = eval(each.code, {"scipy": scipy, "infosift": infosift})
        x = each.distribution.ppf([0.2, 0.5, 0.9])
        assert rebuilt.cdf(x) == pytest.approx(each.distribution.cdf(x), abs=2e-4)


def test_it_is_immutable_pickles_and_is_strict_json(result):
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, copy.picture) == (result, result.picture)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["verdict"] == result.best.verdict
    with pytest.raises(FrozenInstanceError):
        result.best.kl = 0


def test_the_picture_accounts_for_the_rows(result):
    picture = result.picture
    widths = (
        np.diff(np.log10(picture.edges) if picture.logarithmic else picture.edges) if picture.edges else 1
    )
    shown = 1 - result.best.params.get("p_zero", 0) * bool(picture.caption)
    assert np.sum(np.multiply(picture.observed, widths)) == pytest.approx(shown, abs=1e-3)
    assert np.sum(np.multiply(picture.overlays[0].expected, widths)) == pytest.approx(shown, abs=0.02)
    assert len(picture.overlays) == len(result.fits)
    if not picture.edges:
        assert [sum(each.contributions) for each in picture.overlays] == pytest.approx(
            [f.kl for f in result.fits]
        )


def test_the_curve_and_quantiles_are_the_models():
    result = fit(SAMPLES["amounts"], families="gamma")
    overlay, model = result.picture.overlays[0], result.best.distribution
    assert overlay.curve == pytest.approx(model.pdf(np.array(result.picture.grid)))
    assert overlay.quantiles == pytest.approx(model.rest.ppf((np.arange(200) + 0.5) / 200))


@pytest.mark.parametrize("order_by", ["aic", "bic", "kl"])
def test_fits_are_in_the_order_asked_for(order_by):
    scores = [getattr(each, order_by) for each in fit(SAMPLES["long tail"], order_by=order_by).fits]
    assert scores == sorted(scores)


def test_a_family_that_holds_the_true_one_is_tied_with_it():
    result = fit(np.random.default_rng(1).exponential(size=2000), families=["expon", "gamma", "lognorm"])
    assert {each.family: each.tied for each in result.fits} == {
        "expon": True,
        "gamma": True,
        "lognorm": False,
    }


def test_a_continuous_family_leads_whole_numbers_when_it_is_clearly_better():
    assert fit(np.random.default_rng(2).lognormal(4, 1, 2000).round()).best.family == "lognorm"


def test_small_units_do_not_hand_the_lead_to_the_beta():
    for seed in range(8):
        x = np.random.default_rng(seed).gamma(2, size=200)
        assert fit(x / 100, families=["gamma", "beta"]).best.family == "gamma"


def test_base_converts_information_but_not_likelihood():
    nats, bits = (fit(SAMPLES["counts"], families="poisson", base=base) for base in (None, 2))
    assert (bits.unit, bits.best.aic) == ("bits", nats.best.aic)
    for score in ("kl", "chance", "cross_entropy", "effect"):
        assert getattr(bits.best, score) == pytest.approx(getattr(nats.best, score) / np.log(2))


def test_a_short_table_is_not_stretched():
    result = fit(range(5), counts=[109, 65, 22, 3, 1], families=scipy.stats.poisson(0.61).pmf(range(5)))
    assert result.best.kl == pytest.approx(0.00217055, abs=1e-8)


def test_a_fixed_candidate_that_rules_out_a_value_is_last_with_infinite_kl():
    last = fit(range(5), counts=[9, 6, 4, 3, 1], families=[scipy.stats.binom(3, 0.3), "poisson"]).to_dict()[
        "fits"
    ][1]
    assert (last["kl"], last["verdict"], last["tied"]) == ("inf", "poor", False)


@pytest.mark.parametrize("name", ["counts", "amounts", "offset"])
def test_a_fitted_model_is_a_fixed_candidate(name):
    best = fit(SAMPLES[name]).best
    again = fit(SAMPLES[name], families=best.distribution).best
    assert (again.estimated, again.log_likelihood) == (0, pytest.approx(best.log_likelihood))


@settings(max_examples=15)
@given(
    st.dictionaries(st.integers(-3, 40), st.sampled_from([1, 2, 30, 10**6]), min_size=2, max_size=7),
    st.sampled_from(["{}", "{}.5", "{}e-7", "{0}-{0}.9"]),
)
def test_odd_tables_give_numbers_or_a_clear_error(table, spelling):
    with suppress(InputError):
        for each in fit([spelling.format(value) for value in table], counts=list(table.values())).fits:
            assert min(each.kl, each.chance, each.effect, each.p_value) >= 0
            assert np.isfinite([each.kl, each.chance, each.effect, *each.params.values()]).all()
