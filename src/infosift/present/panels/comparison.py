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
from infosift.results.comparison import ComparedColumn, Comparison, Level, Relation

_MOST_DISTRIBUTIONS = 6


def panels(result: Comparison) -> list[Panel]:
    shown = result.listing[: min(MOST_BARS, result.compared_count)]
    changed = [column for column in shown if column.levels][:_MOST_DISTRIBUTIONS]
    relations = result.changed_relations()[:MOST_BARS]
    title = f"Divergence by column{first_of(len(shown), result.compared_count)}"
    about_relations = f"Changed relations{first_of(len(relations), result.changed_relation_count)}"
    return [
        Panel(title, partial(_divergences, result, shown), inches_for(len(shown))),
        *[Panel(about_relations, partial(_relations, result.unit, relations), inches_for(len(relations) + 1))]
        * bool(relations),
        *(
            Panel(name, partial(_distributions, each), inches_for(len(each.levels) + 1))
            for name, each in zip(labels([each.name for each in changed]), changed, strict=True)
        ),
    ]


def _divergences(result: Comparison, columns: Sequence[ComparedColumn], ax: Axes) -> None:
    divergences = np.array([column.js or 0 for column in columns], dtype=float)
    changed = np.array([column.changed for column in columns], dtype=bool)
    for chosen, colour, meaning in ((changed, VERMILION, "changed"), (~changed, PALE, "no change")):
        if chosen.any():
            ax.barh(np.flatnonzero(chosen), divergences[chosen], 0.68, color=colour, label=meaning)
    for row, column in enumerate(columns):
        text = "vanished, or of another type" if column.js is None else information(column.js)
        write_beside(ax, text, divergences[row], row, INK if column.changed else GREY)
    ax.axvline(result.min_effect, color=GREY, linestyle=":", linewidth=1.2, label="least that counts")
    name_rows(ax, [column.name for column in columns], f"Jensen-Shannon divergence ({result.unit})")
    ax.set_xlim(0, 1.22 * (divergences.max(initial=result.min_effect) or 1))
    legend(ax, "lower right")


def _distributions(column: ComparedColumn, ax: Axes) -> None:
    _side_by_side(column.levels, ax)
    name_rows(ax, [level.label for level in column.levels], "share of rows", 20)
    as_percent(ax.xaxis)
    _legend_above(ax)


def _relations(unit: str, relations: Sequence[Relation], ax: Axes) -> None:
    _side_by_side(relations, ax)
    for row, each in enumerate(relations):
        write_beside(ax, each.how, max(each.reference, each.current), row, INK)
    name_rows(ax, [" with ".join(each.columns) for each in relations], f"mutual information ({unit})", 36)
    ax.set_xlim(0, 1.45 * ax.get_xlim()[1])
    _legend_above(ax)


def _side_by_side(items: Sequence[Level | Relation], ax: Axes) -> None:
    rows = np.arange(len(items))
    ax.barh(rows - 0.2, [each.reference for each in items], 0.4, color=GREY, label="reference")
    ax.barh(rows + 0.2, [each.current for each in items], 0.4, color=VERMILION, label="current")


def _legend_above(ax: Axes) -> None:
    """In a row of its own, since the bars may leave no corner free."""
    ax.set_ylim(top=-1.7)
    legend(ax, "upper right", across=2)
