"""Scores with their intervals."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from infosift.present.lettering import label
from infosift.present.panels import (
    BLUE,
    GREY,
    GRID,
    INK,
    MOST_BARS,
    SKY,
    Panel,
    first_of,
    inches_for,
    legend,
    name_rows,
    plain_powers,
    write_beside,
)
from infosift.present.summaries.ranking import stands_out
from infosift.present.wording import information
from infosift.results.ranking import Ranking


def panels(result: Ranking) -> list[Panel]:
    total = len(result.columns)
    shown = total if total <= MOST_BARS + 5 else MOST_BARS
    given = f" given {label(', '.join(result.given))}" if result.given else ""
    title = f"Information about {label(result.target)}{given}{first_of(shown, total)}"
    leaders = Panel(title, partial(_leaders, result, shown), inches_for(shown))
    return [leaders] if shown == total else [leaders, Panel("All columns", partial(_all, result), 2.4)]


def _leaders(result: Ranking, shown: int, ax: Axes) -> None:
    columns = result.columns[:shown]
    rows = np.arange(shown)
    scores = np.array([column.score for column in columns])
    lows, highs = np.array([(column.low, column.high) for column in columns], float).T
    clear = np.array([stands_out(column) for column in columns])
    for chosen, colour, meaning in ((clear, BLUE, "score"), (~clear, SKY, "score, not significant")):
        if scores[chosen].any():
            ax.barh(rows[chosen], scores[chosen], 0.68, color=colour, label=meaning)
    has_interval = highs > lows
    if has_interval.any():
        reaches = np.array([scores - lows, highs - scores])[:, has_interval]
        x, y = scores[has_interval], rows[has_interval]
        ax.errorbar(x, y, xerr=reaches, fmt="none", color=INK, lw=1, capsize=2.5, label="95% interval")

    ends = np.fmax(scores, highs)
    for row, end in enumerate(ends):
        write_beside(ax, information(scores[row]), end, row, BLUE if clear[row] else GREY)
    names = [
        f"{column.name}, by {column.date_part}" if column.date_part else column.name for column in columns
    ]
    name_rows(ax, names, f"mutual information ({result.unit})")
    ax.set_xlim(0, 1.2 * ends.max() or 1)
    if has_interval.any() or scores[~clear].any():
        legend(ax)


def _all(result: Ranking, ax: Axes) -> None:
    """On a logarithmic axis, where the few leaders show. Scores only fall, so some ranks outline them all."""
    total = len(result.columns)
    starts = np.unique(np.geomspace(1, total, 500).round().astype(int)) - 1
    columns, edges = [result.columns[start] for start in starts], np.append(starts, total) + 0.5
    for clear, colour, meaning in ((True, BLUE, "score"), (False, SKY, "score, not significant")):
        scores = [column.score * (stands_out(column) == clear) for column in columns]
        if any(scores):
            ax.stairs(scores, edges, fill=True, color=colour, label=meaning)
    legend(ax, "upper right")
    ax.set(
        xscale="log", xlabel="rank", ylabel=f"score ({result.unit})", xlim=(0.5, edges[-1]), ylim=(0, None)
    )
    plain_powers(ax.xaxis)
    ax.grid(axis="y", color=GRID)
