"""How a column becomes values, cells and intervals."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from infosift import InputError, fit
from infosift.families import norm_mixture
from infosift.sources.text.ranges import Range, parse_range

INF = np.inf
AMOUNTS = np.random.default_rng(0).gamma(4, 2, 500)


@pytest.mark.parametrize(
    ("label", "stated"),
    [
        ("0-5", Range(0, 5)),
        (" 0 \N{EN DASH} 5 ", Range(0, 5)),
        ("-5--1", Range(-5, -1)),
        ("1e-3 to 2.5", Range(0.001, 2.5)),
        ("1,000-1,999", Range(1000, 1999)),
        ("5-<10", Range(5, 10, has_high=False)),
        ("(0.5, 2]", Range(0.5, 2, has_low=False)),
        ("10+", Range(10, INF)),
        ("≥ 10", Range(10, INF)),
        (">10", Range(10, INF, has_low=False)),
        ("<0,01", Range(-INF, 0.01, has_high=False)),
        ("3 or fewer", Range(-INF, 3)),
        ("Under 18", Range(-INF, 18, has_high=False)),
        ("65 and over", Range(65, INF)),
        ("More than 4", Range(4, INF, has_low=False)),
        ("$10,000 to $14,999", Range(10_000, 14_999)),
        ("5-1", None),
        ("2020-01-05", None),
        ("1.2.3+", None),
        ("inf", None),
        ("many", None),
    ],
)
def test_labels_that_state_a_range(label, stated):
    assert parse_range(label) == stated


@pytest.mark.parametrize(
    ("values", "kind", "step"),
    [
        (AMOUNTS, "continuous", 0),
        (AMOUNTS + 1e9, "continuous", 0),
        (AMOUNTS / 1e4 + 1e9, "continuous", 0),
        (AMOUNTS.astype(np.float32), "continuous", 0),
        (AMOUNTS.round(), "counts", 1),
        (AMOUNTS.round(2), "rounded", 0.01),
        (AMOUNTS.round(2).astype(np.float32), "rounded", 0.01),
        (AMOUNTS.round(2) + 1e9, "rounded", 0.01),
        ((AMOUNTS.round(1) + 100.1) - 100, "rounded", 0.1),
        (AMOUNTS.round() * 50, "rounded", 50),
        (AMOUNTS.round() + 0.5, "rounded", 1),
        ((AMOUNTS * 4).round() / 4, "rounded", 0.25),
        ((AMOUNTS * 60).round() / 60, "rounded", 1 / 60),
        ([2, 4, 4, 6, 8], "counts", 1),
    ],
)
def test_the_step_is_detected(values, kind, step):
    result = fit(values, families="normal")
    assert (result.kind, result.resolution) == (kind, pytest.approx(step))


def test_even_numbers_are_counts_for_a_family_of_counts():
    assert fit(AMOUNTS.round() * 2, families="poisson").resolution == 1


def test_a_coarser_resolution_rounds_the_values_and_says_so():
    result = fit(AMOUNTS, resolution=0.5, families="gamma")
    assert result.best.aic == pytest.approx(fit((AMOUNTS * 2).round() / 2, families="gamma").best.aic)
    assert "rounded to multiples of 0.5" in result.notices[0]


def test_densities_and_masses_never_share_a_table():
    result = fit(AMOUNTS.round(), resolution=0)
    assert all(hasattr(each.distribution, "pdf") for each in result.fits)
    assert "resolution is 0" in {each.family: each.reason for each in result.skipped}["poisson"]


def test_a_frequency_table_is_its_rows():
    k = AMOUNTS.round()
    values, counts = np.unique(k, return_counts=True)
    assert fit([*values[::-1], 99], counts=[*counts[::-1], 0]) == fit(k)


def test_ranges_include_both_ends_unless_they_share_edges():
    counts, poisson, gamma = np.array([30, 50, 20]), stats.poisson(6), stats.gamma(4, scale=2)
    apart = fit(["0-4", "5-9", "10+"], counts=counts, families=poisson).best
    assert apart.log_likelihood == pytest.approx(counts @ np.log(np.diff([0, *poisson.cdf([4, 9]), 1])))
    shared = fit(["0-5", "5-10", "10+"], counts=counts, families=gamma).best
    assert shared.log_likelihood == pytest.approx(counts @ np.log(np.diff([0, *gamma.cdf([5, 10]), 1])))
    as_counts = fit(["0-5", "5-10", "10+"], counts=counts, families=poisson, resolution=1).best
    assert as_counts.log_likelihood == pytest.approx(apart.log_likelihood)


def test_an_empty_class_still_shows_that_edges_are_shared():
    result = fit(["0-5", "5-10", "10-15", "15-20", "20-25"], counts=[30, 0, 20, 0, 4], families="exponential")
    assert result.resolution == 0


def test_the_classes_of_pandas_cut():
    best = fit(pd.Series(pd.cut(AMOUNTS, [0, 3, 5, 7, 9, 12, 16, INF])), families="gamma").best
    assert best.params["a"] == pytest.approx(4, rel=0.15)


def test_a_limit_of_detection_in_a_file(tmp_path):
    x = np.random.default_rng(1).lognormal(-4, 1, 3000)
    path = tmp_path / "lead.csv"
    path.write_text("lead\n" + "\n".join("<0.01" if value < 0.01 else f"{value:.5f}" for value in x))
    result = fit(path)
    assert (result.best.family, result.rows, result.minimum) == ("lognorm", 3000, -INF)
    assert result.best.params["s"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("others", [list(range(40)), ["0-5", "6-9", "10+"] * 5])
def test_any_other_word_is_an_error_that_names_it(others):
    with pytest.raises(InputError, match=r'"refused".*missing_values='):
        fit([*others, "refused"])
    assert fit([*others, "refused"], missing_values="refused", families="poisson").missing == 1


def test_missing_values_are_left_out_and_counted():
    result = fit([1, 2, None, 3, 4], counts=[5, 6, 7, 3, 1], families="poisson")
    assert (result.rows, result.missing) == (15, 7)
    assert "Left out 7 rows" in result.notices[0]


def test_durations_are_seconds():
    result = fit(pd.to_timedelta(AMOUNTS.round(1), unit="min"), families="exponential")
    assert result.best.params["scale"] == pytest.approx(60 * AMOUNTS.mean(), rel=1e-3)


def test_labels_are_compared_with_the_uniform_and_with_tables_by_label():
    peas = {"round": 5474, "wrinkled": 1850}  # Mendel 1866
    result = fit(
        list(peas), counts=list(peas.values()), families=[{"wrinkled": 0.25, "round": 0.75}, "uniform"]
    )
    assert [(each.family, each.verdict) for each in result.fits] == [
        ("table", "consistent"),
        ("uniform", "poor"),
    ]
    assert result.best.kl == pytest.approx(stats.entropy([5474, 1850], [0.75, 0.25]))


def test_a_label_that_was_never_seen_is_still_an_outcome():
    assert fit(list("abc"), counts=[10, 10, 0]).best.kl == pytest.approx(np.log(1.5))


def test_categorical_makes_numbers_labels():
    assert fit({"face": [1, 2, 3, 7] * 9}, categorical="face").best.kl == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"name": list("abcde"), "town": list("aabbc")}, {}, 'column=: "name" and "town"'),
        ([1, 2, 3, 4, INF], {}, "holds inf"),
        ([np.nan] * 6, {}, "missing in every row"),
        (np.arange(9).astype("datetime64[D]"), {}, "dates"),
        (range(5), {"counts": [0.1, 0.2, 0.3, 0.2, 0.2]}, "whole number"),
        (range(5), {"counts": [1, 2]}, "one for each row"),
        (range(9), {"trials": 5}, "trials is 5"),
        (range(9), {"resolution": -1}, "resolution is -1"),
        (range(9), {"resolution": 1e-20}, "finer than floats"),
        (range(9), {"order_by": "aicc"}, "order_by"),
        (range(9), {"families": "gama"}, 'Did you mean "gamma"'),
        (range(9), {"families": []}, "empty"),
        (range(9), {"families": [[0.5, 0.2]]}, "sums to 0.7"),
        (range(9), {"families": stats.norm(0, -1)}, "valid number"),
        (range(-4, 5), {"families": "gamma"}, "negative"),
        (list("ab") * 5, {"families": [0.5, 0.5]}, "none of the data's labels"),
    ],
)
def test_bad_input_gets_one_clear_message(data, options, message):
    with pytest.raises(InputError, match=message):
        fit(data, **options)


def test_booleans_are_trials():
    result = fit([True] * 30 + [False] * 70 + [None])
    assert (result.best.code, result.verdict) == ("scipy.stats.binom(n=1, p=0.3)", "consistent")
    assert fit([True] * 30 + [False] * 70, families={True: 0.3, False: 0.7}).best.kl == pytest.approx(0)


def test_a_dict_of_counts_is_a_frequency_table():
    values = np.random.default_rng(0).poisson(3, 200).tolist()
    assert fit(Counter(values), families="poisson").to_dict() == fit(values, families="poisson").to_dict()


def test_a_frequency_table_needs_no_compiler():
    script = "import sys, infosift; infosift.fit([0, 1, 2], counts=[9, 5, 1]); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_numbers_held_as_text_are_numbers_unless_they_are_codes():
    kicks = {"0": 109, "1": 65, "2": 22, "3": 3, "4": 1}
    assert fit(kicks).best.code == "scipy.stats.poisson(mu=0.61)"
    assert fit(kicks, categorical="x0").kind == fit({"007": 9, "012": 5, "130": 2}).kind == "labels"


def test_value_counts_are_not_taken_for_observations():
    values = pd.Series(np.random.default_rng(0).poisson(3, 300))
    for counted in (values.value_counts(), values.value_counts().sort_index()):
        with pytest.raises(InputError, match=r"value_counts.*data\.to_dict\(\).*data\.to_numpy\(\)"):
            fit(counted)
        assert fit(counted.to_dict(), families="poisson").best.params["mu"] == pytest.approx(values.mean())
    assert fit(values.rename("count"), families="poisson").rows == 300
    assert fit((values / 20).rename("proportion")[values > 1], families="norm").rows == sum(values > 1)


def test_an_empirical_cdf_is_refused_as_a_family():
    with pytest.raises(InputError, match="families holds"):
        fit([1, 2, 2, 3, 5], families=[stats.ecdf([1, 2, 3])])


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs scipy's random variables")
def test_random_variables_are_fixed_candidates_and_their_classes_are_families():
    k = np.random.default_rng(0).binomial(10, 0.3, 300)
    for variable, twin in (
        (stats.Binomial(n=10, p=0.3), stats.binom(10, 0.3)),
        (stats.make_distribution(stats.poisson)(mu=3), stats.poisson(3)),
        (stats.Normal(mu=3, sigma=1.5), stats.norm(3, 1.5)),
        (
            stats.Mixture([stats.Normal(mu=2, sigma=1), stats.Normal(mu=4, sigma=1)]),
            norm_mixture(0.5, 2, 1, 4, 1),
        ),
        (stats.Normal, "normal"),
    ):
        ours, theirs = (fit(k, families=each).best for each in (variable, twin))
        assert (ours.aic, ours.p_value) == pytest.approx((theirs.aic, theirs.p_value))
        assert ours.distribution.sf(4) == pytest.approx(theirs.distribution.sf(4))
        assert ours.distribution.rvs(size=3, random_state=0).shape == (3,)
