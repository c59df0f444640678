"""The verdict is fair to true families, firm with false ones, and names the values to blame."""

import numpy as np
import pytest
from scipy import stats

from infosift import fit


@pytest.mark.parametrize(
    ("truth", "rows"),
    [(stats.gamma(2), 300), (stats.pareto(2), 300), (stats.poisson(3), 300), (stats.geom(0.02), 60)],
    ids=["gamma", "pareto", "poisson", "sparse"],
)
def test_p_values_of_the_true_family_are_about_uniform_and_chance_is_its_mean_kl(truth, rows):
    fits = [fit(truth.rvs(rows, random_state=seed), families=truth.dist.name).best for seed in range(150)]
    p_values = np.array([each.p_value for each in fits])
    assert np.mean(p_values <= 0.05) <= 0.09
    assert np.mean(p_values <= 0.5) >= 0.3  # far fewer if the fitted parameters were not allowed for
    assert np.mean([each.kl for each in fits]) == pytest.approx(
        np.mean([each.chance for each in fits]), rel=0.3
    )


def test_a_near_miss_is_detected_from_a_thousand_values():
    samples = (stats.gamma(3).rvs(1000, random_state=seed) for seed in range(20))
    assert sum(fit(x, families="lognormal").verdict != "consistent" for x in samples) >= 18


def test_with_millions_of_rows_a_tiny_misfit_is_close():
    k = np.arange(40)
    counts = np.round(stats.nbinom(200, 0.96).pmf(k) * 5e6)
    best = fit(k, counts=counts, families="poisson").best
    assert (best.verdict, best.p_value < 0.01, best.effect < 0.001) == ("close", True, True)


def test_when_nothing_fits_the_verdict_is_poor():
    random = np.random.default_rng(0)
    assert fit(random.normal(random.choice([10, 20, 30], 600), 1)).verdict == "poor"


def test_a_spike_in_counts_is_named():
    k = np.append(np.random.default_rng(1).poisson(6, 2000), [12] * 150)
    worst = fit(k, families="poisson").best.misfits[0]
    assert (worst.label, worst.observed) == ("12", np.count_nonzero(k == 12))
    assert worst.expected == pytest.approx(len(k) * stats.poisson.pmf(12, k.mean()))


def test_one_impossible_value_among_many_is_named():
    best = fit(np.append(np.random.default_rng(2).normal(size=50_000), 8.0), families="normal").best
    assert best.verdict == "close"
    assert (best.misfits[-1].label, best.misfits[-1].observed) == ("8 or more", 1)


def test_a_gap_in_the_counts_is_a_misfit():
    best = fit([0, 1, 9, 10], counts=[100] * 4, families="uniform").best
    assert (best.verdict, best.misfits[0].label, best.misfits[0].observed) == ("poor", "2 to 8", 0)


def test_many_zeros_do_not_hide_a_poor_fit_of_the_rest():
    x = np.append(np.zeros(30_000), np.random.default_rng(3).gamma(5, size=500))
    assert fit(x, families="exponential").verdict == "poor"


def test_kl_of_continuous_data_is_near_the_true_divergence():
    x = np.random.default_rng(4).laplace(size=100_000)
    result = fit(x, families=["laplace", "normal"])
    assert result.entropy == pytest.approx(stats.laplace.entropy(), abs=0.01)
    assert result.fits[1].kl == pytest.approx(
        stats.norm(scale=2**0.5).entropy() - stats.laplace.entropy(), abs=0.006
    )


def test_overlapping_ranges_have_the_entropy_of_the_best_distribution():
    result = fit(["0", "1", "2", "1+"], counts=[40, 10, 20, 30], families={0: 0.4, 1: 0.2, 2: 0.4})
    assert result.best.kl == pytest.approx(0, abs=1e-6)
    other = fit(["0", "1", "2", "1+"], counts=[40, 10, 20, 30], families="poisson")
    assert other.entropy == pytest.approx(result.best.cross_entropy, abs=1e-6)
    assert any("overlap" in notice for notice in other.notices)


@pytest.mark.parametrize("seed", range(2))
def test_a_verdict_is_the_fits_own_whatever_else_was_tried(seed):
    ratings = np.random.default_rng(seed).choice([1, 2, 3, 4, 5], 500, p=[0.05, 0.1, 0.2, 0.4, 0.25])
    for each in fit(ratings).fits:
        alone = fit(ratings, families=each.name.removeprefix("mirrored ").replace("half", "skew")).best
        assert (each.verdict, each.effect) == (alone.verdict, alone.effect)
        assert each.verdict != "close" or each.effect < 0.02
