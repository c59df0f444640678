"""The plots of censored fits and of heavy tails."""

import io

import numpy as np
import pytest
from scipy import stats

from infosift import fit

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RANDOM = np.random.default_rng(0)
FAILED, LEFT = RANDOM.weibull(2, 150), RANDOM.uniform(0, 2, 150)


def panels(result):
    figure = result.plot()
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return {ax.get_title("left"): ax for ax in figure.axes}


def lines(ax):
    return {line.get_label(): line for line in ax.lines}


def test_censored_fits_are_drawn_against_the_kaplan_meier_curve():
    result = fit(np.minimum(FAILED, LEFT), event=FAILED < LEFT, families=["weibull", "exponential"])
    main, hazard, _ = panels(result).values()
    assert list(lines(main)) == ["Kaplan-Meier", "censored", "Weibull", "exponential"]
    x, shares = lines(main)["Weibull"].get_data()
    assert shares == pytest.approx(result.best.distribution.sf(x))
    assert len(lines(main)["censored"].get_xdata()) == result.censored
    assert (hazard.get_xscale(), hazard.get_yscale()) == ("log", "log")
    assert result.to_html().count("<img") == 3


def test_intervals_are_drawn_against_turnbulls_curve():
    result = fit(stats.CensoredData(left=LEFT[FAILED < LEFT], right=LEFT[FAILED > LEFT]), families="weibull")
    assert "Turnbull's estimate" in lines(next(iter(panels(result).values())))


def test_only_a_heavy_tail_gets_logarithmic_axes():
    losses = stats.pareto(1.2).rvs(20_000, random_state=1)
    tail = panels(fit(losses, families="pareto"))["The tail, on logarithmic axes"]
    x, shares = lines(tail)["observed"].get_data()
    assert shares == pytest.approx([(losses >= each).mean() for each in x])
    assert (x[-1], tail.get_xscale(), tail.get_yscale()) == (losses.max(), "log", "log")
    assert fit(FAILED, families="weibull").picture.survival is None


def test_a_truncated_model_is_drawn_as_it_could_be_seen():
    picture = fit(np.random.default_rng(2).normal(size=4000), truncated_below=0.5, families="normal").picture
    assert np.trapezoid(picture.overlays[0].curve, picture.grid) == pytest.approx(1, abs=0.01)
    assert picture.overlays[0].quantiles[:150] == pytest.approx(picture.quantiles[:150], abs=0.05)


def test_a_single_failure_can_be_drawn():
    assert len(panels(fit([3, 5, 5, 8, 9, 12], event=[0, 1, 0, 0, 0, 0], families="exponential"))) == 1
