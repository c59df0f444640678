"""The data under the leading models, where the misfit lies, and a Q-Q plot."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from infosift.present.lettering import label, labels
from infosift.present.panels import (
    GREY,
    GRID,
    PALE,
    Panel,
    as_percent,
    legend,
    plain_powers,
    survival,
)
from infosift.present.panels.drawn_fits import DrawnFit, drawn_fits
from infosift.present.wording import information
from infosift.results.fitting import Fitting, Picture


def panels(result: Fitting) -> list[Panel]:
    models, picture, column = drawn_fits(result), result.picture, label(result.column)
    shown = [
        Panel(f"{column}: the data and the leading models", partial(_data, result, models), 3.8),
        Panel("Each bar's contribution to KL", partial(_contributions, result, models), 2.8),
    ]
    if picture.quantiles:
        shown.append(Panel("Q-Q plot", partial(_quantiles, result, models), 2.8))
    if (curve := picture.survival) is None:
        return shown
    if curve.leads:
        main = partial(survival.curve, result, curve, models)
        hazard = Panel("Cumulative hazard", partial(survival.hazard, result, curve, models), 2.8)
        has_logs = sum(x > 0 for x in curve.x) > 1
        shown[:2] = [shown[0]._replace(draw=main), *[hazard] * has_logs]
    if curve.heavy:
        shown.append(
            Panel("The tail, on logarithmic axes", partial(survival.tail, result, curve, models), 3.2)
        )
    return shown


def _data(result: Fitting, models: list[DrawnFit], ax: Axes) -> None:
    picture = result.picture
    lefts, widths = _bars(picture)
    ax.bar(lefts, picture.observed, widths, align="edge", color=PALE, ec="white", lw=0.5, label="observed")
    for model in models:
        name = f"{label(model.fit.name)}, KL {information(model.fit.kl)}"
        line = model.line(name)
        if picture.edges:
            ax.plot(picture.grid, model.overlay.curve, linewidth=2, **line)
        else:
            size = 5 if len(lefts) <= 30 else 2.5
            joined = 0 if result.kind == "labels" else 1.4
            ax.plot(model.overlay.expected, marker=model.marker, markersize=size, linewidth=joined, **line)
    if picture.edges:
        ax.set_ylabel("density, per factor of 10" if picture.logarithmic else "density")
    else:
        ax.set_ylabel("share of observations")
        as_percent(ax.yaxis)
    # A density may be unbounded at the end of its support, and a poor model far too tall.
    tallest = max(picture.observed)
    ax.set_ylim(0, min(ax.get_ylim()[1], 1.6 * tallest))
    _value_axis(result, ax)
    if picture.caption:
        ax.set_xlabel(f"{ax.get_xlabel()}\n{label(picture.caption, 80)}")
    legend(ax)


def _contributions(result: Fitting, models: list[DrawnFit], ax: Axes) -> None:
    lefts, widths = _bars(result.picture)
    shown = models if len(lefts) <= 20 and not result.picture.edges else models[:1]
    for place, model in enumerate(shown):
        terms = np.nan_to_num(model.overlay.contributions, posinf=np.nan)
        each = widths / len(shown)
        ax.bar(
            lefts + place * each,
            terms,
            each * 0.9,
            align="edge",
            color=model.colour,
            label=label(model.fit.name),
        )
        for left in lefts[np.isnan(terms)] + (place + 0.45) * each[np.isnan(terms)]:
            ax.annotate("∞", (left, 0.9), xycoords=ax.get_xaxis_transform(), ha="center", color=model.colour)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_ylabel(f"p log(p / q)  ({result.unit})")
    _value_axis(result, ax)
    legend(ax)


def _quantiles(result: Fitting, models: list[DrawnFit], ax: Axes) -> None:
    observed = result.picture.quantiles
    ends = (observed[0], observed[-1])
    ax.plot(ends, ends, color=GREY, linewidth=0.9)
    for model in models:
        dots: dict[str, Any] = {
            "color": model.colour,
            "marker": model.marker,
            "markersize": 2.6,
            "zorder": model.depth,
        }
        ax.plot(model.overlay.quantiles, observed, linestyle="", label=label(model.fit.name), **dots)
    if result.picture.logarithmic:
        ax.set(xscale="log", yscale="log")
        plain_powers(ax.xaxis)
        plain_powers(ax.yaxis)
    else:
        _space_numbers(ax)
    ax.set(xlabel="model's quantile", ylabel="observed quantile")
    ax.grid(color=GRID)
    legend(ax)


def _bars(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """Their left edges and widths."""
    if picture.edges:
        return np.array(picture.edges[:-1]), np.diff(picture.edges)
    return np.arange(len(picture.labels)) - 0.4, np.full(len(picture.labels), 0.8)


def _value_axis(result: Fitting, ax: Axes) -> None:
    picture = result.picture
    ax.set_xlabel(label(result.column, 40))
    ax.grid(axis="y", color=GRID)
    if not picture.edges:
        texts = labels(picture.labels, 16)
        longest = max(map(len, texts))
        room = 11 * ax.bbox.width / ax.figure.dpi  # In characters.
        slanted = longest > 5 and len(texts) * (longest + 1.5) > room
        step = -int(-len(texts) * (2.2 if slanted else longest + 1.5) // room)
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        ax.set_xticks(range(0, len(texts), step), texts[::step], **slant)
    elif picture.logarithmic:
        ax.set_xscale("log")
        plain_powers(ax.xaxis)
    else:
        _space_numbers(ax)


def _space_numbers(ax: Axes) -> None:
    """matplotlib spaces its ticks for three digits, and prices have six."""
    ax.locator_params(axis="x", nbins=max(round(ax.bbox.width / ax.figure.dpi), 3))
