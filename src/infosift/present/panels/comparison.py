"""Divergence by column, and both distributions of the columns that changed most."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from infosift.present.lettering import labels
from infosift.present.panels import (
    GREY,
    INK,
    MOST_BARS,
    PALE,
    VERMILION,
    Panel,
    as_percent,
    first_of,
    inches_for,
    legend,
    name_rows,
    write_beside,
)
from infosift.present.wording import information
from infosift.results.comparison import ComparedColumn, Comparison

_MOST_DISTRIBUTIONS = 6


def panels(result: Comparison) -> list[Panel]:
    shown = result.listing[: min(MOST_BARS, result.compared_count)]
    changed = shown[: min(_MOST_DISTRIBUTIONS, result.changed_count)]
    title = f"Divergence by column{first_of(len(shown), result.compared_count)}"
    return [
        Panel(title, partial(_divergences, result, shown), inches_for(len(shown))),
        *(
            Panel(name, partial(_distributions, each), inches_for(len(each.levels) + 1))
            for name, each in zip(labels([each.name for each in changed]), changed, strict=True)
        ),
    ]


def _divergences(result: Comparison, columns: Sequence[ComparedColumn], ax: Axes) -> None:
    divergences = np.array([column.js for column in columns], dtype=float)
    changed = np.array([column.changed for column in columns], dtype=bool)
    for chosen, colour, meaning in ((changed, VERMILION, "changed"), (~changed, PALE, "no change")):
        if chosen.any():
            ax.barh(np.flatnonzero(chosen), divergences[chosen], 0.68, color=colour, label=meaning)
    for row, column in enumerate(columns):
        write_beside(ax, information(column.js), divergences[row], row, INK if column.changed else GREY)
    ax.axvline(result.min_effect, color=GREY, linestyle=":", linewidth=1.2, label="least that counts")
    name_rows(ax, [column.name for column in columns], f"Jensen-Shannon divergence ({result.unit})")
    ax.set_xlim(0, 1.22 * (divergences.max(initial=result.min_effect) or 1))
    legend(ax, "lower right")


def _distributions(column: ComparedColumn, ax: Axes) -> None:
    rows = np.arange(len(column.levels))
    ax.barh(rows - 0.2, [level.reference for level in column.levels], 0.4, color=GREY, label="reference")
    ax.barh(rows + 0.2, [level.current for level in column.levels], 0.4, color=VERMILION, label="current")
    name_rows(ax, [level.label for level in column.levels], "share of rows", 20)
    as_percent(ax.xaxis)
    ax.set_ylim(top=-1.7)  # A row for the legend, since the bars may leave no corner free.
    legend(ax, "upper right", across=2)
