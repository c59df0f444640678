"""A small plot for each slice: its data under its best model."""

import math
from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes

from infosift.present.lettering import label, labels
from infosift.present.panels import BLUE, GREY, INK, ORANGE, PALE, VERMILION, Panel, first_of, plain_powers
from infosift.present.summaries.slices import noun
from infosift.present.wording import number
from infosift.results.slices import Slice, Slices

_MOST_PLOTS = 36
_ACROSS = 4
_ROW_INCHES = 1.6
_COLOURS = {"consistent": BLUE, "close": ORANGE, "poor": VERMILION}


def panels(result: Slices) -> list[Panel]:
    shown = result.slices[:_MOST_PLOTS]
    across = min(_ACROSS, math.ceil(math.sqrt(len(shown))) if len(shown) > 3 else len(shown))
    title = f"The best model for each {noun(result)}{first_of(len(shown), len(result))}"
    if result.by is not None:
        title = f"{label(shown[0].column)} by {label(result.by)}: {title.lower()}"
    inches = max(_ROW_INCHES * math.ceil(len(shown) / across), 2.6)
    return [Panel(title, partial(_grid, shown, across), inches)]


def _grid(slices: Sequence[Slice], across: int, ax: Axes) -> None:
    ax.set_axis_off()
    down = math.ceil(len(slices) / across)
    characters = int(14 * ax.figure.bbox.width / ax.figure.dpi / across)
    names = labels([each.label for each in slices], characters)
    for place, each in enumerate(slices):
        row, column = divmod(place, across)
        small = ax.inset_axes(((column + 0.05) / across, 1 - (row + 0.84) / down, 0.9 / across, 0.58 / down))
        _data_and_model(each, small)
        lines = (names[place], label(f"{each.best.name} ({each.verdict})", characters))
        small.set_title("\n".join(lines), loc="left", fontsize=8.5, color=INK, pad=3)


def _data_and_model(each: Slice, ax: Axes) -> None:
    picture, colour = each.picture, _COLOURS[each.verdict]
    if picture.edges:
        ax.stairs(picture.observed, picture.edges, fill=True, color=PALE)
        ax.plot(picture.grid, picture.overlays[0].curve, color=colour, linewidth=1.5)
        _number_axis(picture.logarithmic, ax)
    else:
        places = range(len(picture.labels))
        ax.bar(places, picture.observed, color=PALE)
        ax.plot(picture.overlays[0].expected, color=colour, linewidth=1.2, marker="o", markersize=2)
        named = sorted({places[0], places[len(places) // 2], places[-1]})
        ax.set_xticks(named, labels([picture.labels[place] for place in named], 8))
    ax.set_ylim(0, min(ax.get_ylim()[1], 1.6 * max(picture.observed)))
    ax.set_yticks([])
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=7.5, length=2)


def _number_axis(logarithmic: bool, ax: Axes) -> None:
    if logarithmic:
        ax.set_xscale("log")
        plain_powers(ax.xaxis)
        ax.minorticks_off()
        ax.locator_params(axis="x", numticks=3, subs=(1,))
    else:
        ax.xaxis.set_major_formatter(lambda value, _: number(value))
        ax.locator_params(axis="x", nbins=3)
