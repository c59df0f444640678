"""Each column's entropy and missing share, and which column determines which."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from infosift.phrases import counted
from infosift.present.lettering import labels
from infosift.present.panels import (
    BLUE,
    GREEN,
    GREY,
    GRID,
    MOST_BARS,
    ORANGE,
    SKY,
    VERMILION,
    Panel,
    as_percent,
    first_of,
    inches_for,
    legend,
    name_rows,
    write_beside,
)
from infosift.results.profile import Dependency, Profile, ProfiledColumn
from infosift.units import unit_named

_MOST_COLUMNS = 36
_COLOURS = {"numeric": BLUE, "categorical": ORANGE, "date": GREEN, "boolean": SKY}


def panels(result: Profile) -> list[Panel]:
    shown = result.columns[:_MOST_COLUMNS]
    title = f"Entropy by column{first_of(len(shown), len(result.columns))}"
    found = [Panel(title, partial(_entropies, result, shown), inches_for(len(shown)) + 0.3)]
    if gaps := sorted((each for each in result.columns if each.missing), key=lambda each: -each.missing):
        worst = gaps[:MOST_BARS]
        title = f"Missing values{first_of(len(worst), len(gaps))}"
        found.append(Panel(title, partial(_missing, worst), inches_for(len(worst))))
    if first := result.dependencies[:MOST_BARS]:
        title = f"Dependencies{first_of(len(first), len(result.dependencies))}"
        found.append(
            Panel(title, partial(_dependencies, first), 1.2 + inches_for(len({d.column for d in first})))
        )
    return found


def _entropies(result: Profile, columns: Sequence[ProfiledColumn], ax: Axes) -> None:
    for kind, colour in _COLOURS.items():
        if rows := [row for row, column in enumerate(columns) if column.kind == kind]:
            ax.barh(rows, [columns[row].entropy for row in rows], 0.68, color=colour, label=kind)
    for row, column in enumerate(columns):
        write_beside(ax, counted(column.distinct, "value"), column.entropy, row, GREY)
    most = math.log(result.rows) / unit_named(result.unit).nats
    ax.axvline(most, color=GREY, linestyle=":", linewidth=1.2, label="all rows differ")
    name_rows(ax, [column.name for column in columns], f"entropy ({result.unit})")
    ax.set_xlim(0, 1.3 * most or 1)
    ax.set_ylim(top=-2.2)  # A row for the legend, since the bars may leave no corner free.
    legend(ax, "upper left", across=5 if ax.figure.bbox.width / ax.figure.dpi > 6 else 3)


def _missing(columns: Sequence[ProfiledColumn], ax: Axes) -> None:
    ax.barh(range(len(columns)), [column.missing for column in columns], 0.68, color=VERMILION)
    name_rows(ax, [column.name for column in columns], "share of rows", 20)
    as_percent(ax.xaxis)


def _dependencies(dependencies: Sequence[Dependency], ax: Axes) -> None:
    sources = list(dict.fromkeys(each.column for each in dependencies))
    targets = list(dict.fromkeys(each.determines for each in dependencies))
    across = np.array([targets.index(each.determines) for each in dependencies])
    down = np.array([sources.index(each.column) for each in dependencies])
    fills = ["white" if each.exceptions else BLUE for each in dependencies]
    ax.scatter(across, down, 55, fills, edgecolors=BLUE, zorder=3)
    name_rows(ax, sources, "determines (hollow: with exceptions)", 20)
    names = labels(targets, 16)
    ax.set_xticks(range(len(targets)), names, rotation=55, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.6, len(targets) - 0.4)
    ax.grid(axis="y", color=GRID)
