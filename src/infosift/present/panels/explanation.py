"""For each column, the target in each segment against all rows, beside the segments' shares of the rows."""

import math
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from infosift.phrases import percentages
from infosift.present.lettering import label, labels
from infosift.present.panels import (
    BLUE,
    GREEN,
    GREY,
    GRID,
    INK,
    ORANGE,
    PALE,
    SKY,
    VERMILION,
    Panel,
    as_percent,
)
from infosift.present.summaries.explanation.figures import (
    cell_figures,
    cell_texts,
    common_classes,
    has_numbered_classes,
    outcome,
    subject_of,
    worded,
)
from infosift.results.explanation import ExplainedColumn, ExplainedPair, Explanation, Figure, Segment, brief

_MOST_PANELS = 9
_CLASS_COLOURS = (BLUE, ORANGE, GREEN, VERMILION, SKY, "#cc79a7", "#f0e442", INK)
_TINTS = LinearSegmentedColormap.from_list("tints", ["#8cc0dd", "#f4f5f7", "#f0b080"])
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
_NARROW, _WIDE = 22, 40
"""The characters in a line of a segment's label, which may take two."""


def panels(result: Explanation) -> list[Panel]:
    """One for each of the first columns, on one scale, and then one for each pair."""
    names = labels([" and ".join(pair.columns) for pair in result.pairs])
    pairs = [
        Panel(name, partial(_cells, result, pair), 1.3 + 0.5 * len(pair.cells))
        for name, pair in zip(names, result.pairs, strict=True)
    ]
    return _columns(result) + pairs or [
        Panel("No column tells more than chance would", partial(_nothing, result), 1.2)
    ]


def _columns(result: Explanation) -> list[Panel]:
    shown = result.columns[:_MOST_PANELS]
    if not shown:
        return []
    names = labels([subject_of(column) for column in shown])
    draw = _shares if result.shares else partial(_figures, _limits(result, shown))
    legend = 0.2 * math.ceil(min(len(result.shares or ()), len(_CLASS_COLOURS) + 1) / 3)
    return [
        Panel(name, partial(draw, result, column), _height(column) + legend)
        for name, column in zip(names, shown, strict=True)
    ]


def _height(column: ExplainedColumn) -> float:
    is_wrapped = any(len(segment.label) > _NARROW for segment in column.segments)
    return 0.65 + (0.33 if is_wrapped else 0.24) * (len(column.segments) + 1)


def _nothing(result: Explanation, ax: Axes) -> None:
    ax.set_axis_off()
    ax.text(0, 0.5, f"There are no segments of {label(result.target)} to show.", color=GREY)


def _limits(result: Explanation, columns: Sequence[ExplainedColumn]) -> tuple[float, float]:
    """The wide interval of a few rows may run off the scale, and does not squeeze all else."""
    segments = [segment for column in columns for segment in column.segments]
    figures, lows, highs = np.array([segment.figure() for segment in segments], float).T
    lowest, highest = np.nanmin(figures), np.nanmax(figures)
    room = (highest - lowest) / 4 or abs(highest) or 1
    low = max(np.fmin.reduce(lows, initial=lowest), lowest - room) if result.measure == "mean" else 0
    high = min(np.fmax.reduce(highs, initial=highest), highest + room)
    return low - 0.03 * (high - low), high + 0.03 * (high - low)


def _figures(limits: tuple[float, float], result: Explanation, column: ExplainedColumn, ax: Axes) -> None:
    overall = result.base_rate or result.mean or 0.0
    figures = [Figure(overall, None, None), *(segment.figure() for segment in column.segments)]
    values, lows, highs = np.array(figures, float).T
    colours = [INK, *np.select([lows > overall, highs < overall], [VERMILION, BLUE], GREY).tolist()[1:]]
    rows = np.arange(len(figures))
    ax.axvline(overall, color=INK, linestyle=(0, (3, 3)), linewidth=0.8)
    ax.hlines(rows, lows, highs, colours, linewidth=2.4, alpha=0.45)
    ax.scatter(values, rows, 30, colours, zorder=3, linewidths=0)
    starts, ends = np.fmin(lows, values).clip(*limits), np.fmax(highs, values).clip(*limits)
    for row, text in enumerate(worded(result, [each.value for each in figures])):
        if text:
            _write(ax, text, (starts[row], ends[row]), row, limits, colours[row])
    ax.set_xlim(limits)
    _number_axis(result, ax)
    _name_segments(ax, result, column.segments)


def _write(
    ax: Axes, text: str, span: tuple[float, float], row: int, limits: tuple[float, float], colour: str
) -> None:
    """Beside an interval, on the side that has more room. One that fills the scale is written over."""
    quarter = (limits[1] - limits[0]) / 4
    on_right = limits[1] - span[1] >= min(span[0] - limits[0], 1.5 * quarter)
    x = min(span[1], limits[1] - quarter) if on_right else max(span[0], limits[0] + quarter)
    place: dict[str, Any] = {"xytext": (5 if on_right else -5, 0), "ha": "left" if on_right else "right"}
    style: dict[str, Any] = {"size": 8.5, "color": colour, "weight": "bold", "bbox": _BACKING}
    ax.annotate(text, (x, row), textcoords="offset points", va="center", **place, **style).set_in_layout(
        False
    )


def _number_axis(result: Explanation, ax: Axes) -> None:
    if result.measure == "mean":
        ax.locator_params(axis="x", nbins=6 if _inches(ax) > 6 else 2, steps=[1, 2, 5, 10])
        ax.xaxis.set_major_formatter(
            lambda value, _: f"{value:,.12g}" if abs(value) >= 1e4 else f"{value:.12g}"
        )
    else:
        as_percent(ax.xaxis)
    ax.grid(axis="x", color=GRID)


def _shares(result: Explanation, column: ExplainedColumn, ax: Axes) -> None:
    """Stacked, below those of all rows."""
    named = common_classes(result, len(_CLASS_COLOURS))
    every = [result.shares, *(segment.shares for segment in column.segments)]
    shares = np.array([[(each or {})[name] for name in named] for each in every])
    rows, lefts = np.arange(len(every)), np.cumsum(shares, axis=1) - shares
    is_numbered = has_numbered_classes(result)
    colours = colormaps["viridis"](np.linspace(0.1, 0.95, len(named))) if is_numbered else _CLASS_COLOURS
    bars = [ax.barh(rows, shares[:, at], 0.7, lefts[:, at], color=colours[at]) for at in range(len(named))]
    names = labels(named, 16)
    if len(named) < len(result.classes):
        bars.append(ax.barh(rows, 1 - shares.sum(axis=1), 0.7, shares.sum(axis=1), color=PALE))
        names.append("others")
    ax.set_xlim(0, 1)
    as_percent(ax.xaxis)
    _name_segments(ax, result, column.segments)
    _legend_above(ax, bars, names)


def _legend_above(ax: Axes, bars: Sequence[Any], names: Sequence[str]) -> None:
    """It reads across, as the bars do. matplotlib would fill it a column at a time."""
    across = max(int(10 * _inches(ax)) // (max(map(len, names)) + 6), 1)
    order = sorted(range(len(names)), key=lambda at: at % across)
    style: dict[str, Any] = {"fontsize": 8.5, "frameon": False, "handlelength": 1, "columnspacing": 1}
    place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1.2, 1), "borderaxespad": 0}
    ax.legend([bars[at] for at in order], [names[at] for at in order], ncols=across, **place, **style)


def _cells(result: Explanation, pair: ExplainedPair, ax: Axes) -> None:
    _, overall, values = cell_figures(result, pair)
    excess = np.ma.masked_invalid(np.array(values, float) - overall)
    reach = abs(excess).max() or 1
    ax.pcolormesh(excess, cmap=_TINTS, vmin=-reach, vmax=reach, edgecolors="white", linewidth=2)
    for row, cells in enumerate(cell_texts(result, pair)):
        for place, (figure, rows) in enumerate(cells):
            ax.text(
                place + 0.5, row + 0.5, figure, ha="center", va="bottom", size=9, weight="bold", color=INK
            )
            ax.text(place + 0.5, row + 0.56, rows, ha="center", va="top", size=7.5, color=INK)
    rooms = 16, max(int(8 * _inches(ax) / len(pair.labels[1])), 7)
    for axis, name, texts, room in zip(
        (ax.yaxis, ax.xaxis), labels(pair.columns, 24), pair.labels, rooms, strict=True
    ):
        wrapped = [textwrap.fill(text, room) for text in labels(texts, 3 * room - 4)]
        axis.set_ticks(np.arange(len(texts)) + 0.5, wrapped)
        axis.set_label_text(name, size=9, weight="bold")
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _name_segments(ax: Axes, result: Explanation, segments: Sequence[Segment]) -> None:
    """A row for all rows and one for each segment, with its label on the left and its size on the right."""
    room = _WIDE if _inches(ax) > 6 else _NARROW
    names = labels(["all rows", *(_in_two_lines(segment, room) for segment in segments)], 2 * room)
    rows = range(len(names))
    ax.set_yticks(rows, [textwrap.fill(name, room) for name in names], linespacing=1)
    ax.set_ylim(len(names) - 0.45, -0.55)
    ax.tick_params(axis="y", length=0, pad=6)
    ax.spines["left"].set_visible(False)
    ax.set_xlabel(label(outcome(result), 36), size=9)

    side = ax.inset_axes((1.08, 0, 0.22, 1), ylim=ax.get_ylim(), xlim=(0, 1), xticks=[], yticks=[])
    shares = [1, *(segment.share for segment in segments)]
    side.barh(rows, shares, 0.65, color=PALE)
    for row, share in enumerate(shares):
        side.text(0.06, row, percentages([share])[0], va="center", size=8, color=INK)
    side.spines[:].set_visible(False)
    side.set_xlabel("share\nof rows", size=9, color=GREY, loc="left", labelpad=7)


def _in_two_lines(segment: Segment, room: int) -> str:
    """With as many of a group's labels as fit."""
    ways = [brief(segment.label, segment.values, most) for most in range(6, 0, -1)]
    return next((way for way in ways if len(textwrap.wrap(way, room)) <= 2), ways[-1])


def _inches(ax: Axes) -> float:
    """The width that the panel has, labels and all."""
    place = ax.get_subplotspec()
    return ax.figure.bbox.width / ax.figure.dpi / (place.get_gridspec().ncols if place else 1)
