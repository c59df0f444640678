"""The running total of the picks, and where the picking stopped."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from infosift.phrases import counted
from infosift.present.lettering import label, labels
from infosift.present.panels import (
    BLUE,
    GREY,
    GRID,
    INK,
    MOST_BARS,
    PALE,
    VERMILION,
    Panel,
    inches_for,
    legend,
    name_rows,
    write_beside,
)
from infosift.present.wording import information
from infosift.results.selection import Selection

_DROPPED_SHOWN = 4


def panels(result: Selection) -> list[Panel]:
    subject = "each pick adds" if result.total is None else "the picks tell together"
    title = f"What {subject} about {label(result.target)}"
    if len(result.selected) > 2 * MOST_BARS:
        return [Panel(title, partial(_numbered, result), 3.6)]
    rows = len(result.selected) + len(result.dropped[:_DROPPED_SHOWN]) + 1
    return [Panel(title, partial(_named, result), inches_for(rows))]


def _totals(result: Selection) -> np.ndarray:
    """In a result of 0.2.0, which has none, each bar starts at 0."""
    return np.array([pick.added if pick.total is None else pick.total for pick in result.selected])


def _named(result: Selection, ax: Axes) -> None:
    picks, dropped = result.selected, result.dropped[:_DROPPED_SHOWN]
    stop, totals = len(picks), _totals(result)
    names = [*(pick.name for pick in picks), "", *(column.name for column in dropped)]
    name_rows(ax, names, f"mutual information ({result.unit})")
    if picks:
        added = np.array([pick.added for pick in picks])
        ax.barh(range(stop), [pick.alone for pick in picks], 0.76, color=PALE, label="alone")
        ax.barh(range(stop), added, 0.46, left=totals - added, color=BLUE, label="added")
        if result.total is not None:
            ax.plot(
                totals,
                range(stop),
                "o-",
                drawstyle="steps-pre",
                color=INK,
                markersize=3.5,
                linewidth=1.1,
                label="total",
            )
        legend(ax, "lower right")
    for row, (pick, total) in enumerate(zip(picks, totals, strict=True)):
        write_beside(ax, f" +{information(pick.added)}", max(total, pick.alone), row, BLUE)
    ax.set_xlim(0, 1.22 * (max([*totals, *(pick.alone for pick in picks)], default=0) or 1))

    ax.axhline(stop - 0.3, color=VERMILION, linestyle="--", linewidth=1.1)
    write_beside(
        ax, f"stopped, leaving out {counted(len(result.dropped), 'column')}", 0, stop + 0.15, VERMILION
    )
    for row, reason in enumerate(labels([column.reason for column in dropped], 60), stop + 1):
        write_beside(ax, reason, 0, row, GREY)
        ax.get_yticklabels()[row].set_color(GREY)


def _numbered(result: Selection, ax: Axes) -> None:
    picks = result.selected
    edges = np.arange(len(picks) + 1) + 0.5
    ax.stairs([pick.alone for pick in picks], edges, fill=True, color=PALE, label="alone")
    ax.plot(edges[1:] - 0.5, _totals(result), color=BLUE, label="added" if result.total is None else "total")
    ax.axvline(edges[-1], color=VERMILION, linestyle="--", linewidth=1.1, label="stopped")
    ax.set(xlabel="pick", ylabel=f"mutual information ({result.unit})", xlim=(0.5, None))
    ax.grid(axis="y", color=GRID)
    legend(ax)
