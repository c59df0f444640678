"""Survival curves: the data's own under the leading models, and the same on logarithmic axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from infosift.present.lettering import label
from infosift.present.panels import GRID, INK, PALE, as_percent, legend, plain_powers
from infosift.present.panels.drawn_fits import DrawnFit
from infosift.present.wording import number
from infosift.results.fitting import Fitting, Survival


def curve(result: Fitting, survival: Survival, models: list[DrawnFit], ax: Axes) -> None:
    x = np.array([survival.grid[0], *survival.x, survival.grid[-1]])

    def steps(shares: tuple[float, ...]) -> np.ndarray:
        return np.array([1, *shares, (1, *shares)[-1]])

    shares = steps(survival.shares)
    ax.plot(x, shares, drawstyle="steps-post", color=INK, linewidth=1.3, label=survival.name)
    if survival.low and result.groups is None:
        band = steps(survival.low), steps(survival.high)
        ax.fill_between(x, *band, step="post", color=PALE, alpha=0.55, linewidth=0, label="95% interval")
    if survival.censored:
        heights = shares[x.searchsorted(survival.censored, side="right") - 1]
        ax.plot(survival.censored, heights, "|", color=INK, markersize=7, label="censored")
    for model in models:
        ax.plot(survival.grid, model.overlay.survival, linewidth=2, **model.line(label(model.fit.name)))
    # Where few have failed, the axis down to 0 would hide the curve.
    ax.set_ylim(max(1 - 1.6 * (1 - shares[-1]), 0), 1 + 0.02 * (1 - shares[-1]))
    if survival.heavy and x[1] > 0:
        ax.set(xscale="log", xlim=_around(x[1:]))
        plain_powers(ax.xaxis)
    as_percent(ax.yaxis)
    _finish(result, ax, _share_of(survival))


def tail(result: Fitting, survival: Survival, models: list[DrawnFit], ax: Axes) -> None:
    """A power law is a straight line here. Each point is the share from its value on, so the last shows."""
    shares = np.array(survival.reaching)
    _on_log_axes(survival, shares, [np.array(model.overlay.survival) for model in models], models, ax)
    _finish(result, ax, _share_of(survival))


def hazard(result: Fitting, survival: Survival, models: list[DrawnFit], ax: Axes) -> None:
    """A Weibull is a straight line here. Each point is half way down its drop."""
    halfway = np.add(survival.reaching, survival.shares) / 2
    with np.errstate(divide="ignore"):
        lines = [-np.log(model.overlay.survival) for model in models]
        _on_log_axes(survival, -np.log(halfway), lines, models, ax)
    _finish(result, ax, "-log(share above)")


def _on_log_axes(
    survival: Survival, heights: np.ndarray, lines: list[np.ndarray], models: list[DrawnFit], ax: Axes
) -> None:
    x = np.array(survival.x)
    shown = (x > 0) & (heights > 0) & (heights < np.inf)
    x, heights = x[shown], heights[shown]
    ax.plot(x, heights, ".", color=INK, markersize=4, label=survival.name)
    for model, line in zip(models, lines, strict=True):
        ax.plot(survival.grid, line, linewidth=1.6, **model.line(label(model.fit.name)))
    ax.set_xscale("log", nonpositive="mask")
    ax.set_yscale("log", nonpositive="mask")
    ax.set(xlim=_around(x), ylim=_around(heights))
    plain_powers(ax.xaxis)
    plain_powers(ax.yaxis)
    if x[-1] < 5 * x[0]:  # there may be no power of ten in view
        ax.xaxis.set_major_locator(MaxNLocator(4))


def _around(numbers: np.ndarray) -> tuple[float, float]:
    """The limits of a logarithmic axis."""
    room = max((numbers.max() / numbers.min()) ** 0.06, 1.001)
    return numbers.min() / room, numbers.max() * room


def _share_of(survival: Survival) -> str:
    ends = {"from": survival.start, "up to": survival.stop}
    bounds = [f"{word} {number(end)}" for word, end in ends.items() if np.isfinite(end)]
    return "share above" + f", of those {' '.join(bounds)}" * bool(bounds)


def _finish(result: Fitting, ax: Axes, measure: str) -> None:
    ax.set(xlabel=label(result.column, 40), ylabel=measure)
    ax.grid(color=GRID)
    legend(ax)
