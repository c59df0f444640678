"""A heat map of mutual information, with related columns side by side."""

from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from infosift.phrases import counted
from infosift.present.lettering import labels
from infosift.present.panels import GRID, INK, Panel, as_percent
from infosift.results.pairs import Pairs

_MOST_NAMED = 45
_MOST_NUMBERED = 16
_CLOSE_UP = 30


def panels(result: Pairs) -> list[Panel]:
    shared = result.normalized
    np.fill_diagonal(shared, 0)
    count = len(shared)

    def panel(title: str, columns: np.ndarray) -> Panel:
        order = columns[_clustered(shared[np.ix_(columns, columns)])]
        draw = partial(_heat_map, shared[np.ix_(order, order)], [result.names[place] for place in order])
        return Panel(title, draw, min(3.5 + len(order) / 4, 7.5), square=True)

    whole = panel(f"Shared information among {counted(count, 'column')}, clustered", np.arange(count))
    if count <= _MOST_NAMED:
        return [whole]
    closest = np.argsort(-shared.max(axis=1), kind="stable")[:_CLOSE_UP]
    return [whole, panel(f"The {_CLOSE_UP} columns with the closest partners", closest)]


def _clustered(shared: np.ndarray) -> np.ndarray:
    if len(shared) < 3:
        return np.arange(len(shared))
    distances = squareform(1 - shared, checks=False)
    return leaves_list(linkage(distances, "average", optimal_ordering=len(shared) <= 200))  # It is cubic.


def _heat_map(shared: np.ndarray, names: list[str], ax: Axes) -> None:
    count, top = len(names), shared.max() or 1
    colours = colormaps["Blues"].with_extremes(bad=GRID)
    cells = np.ma.masked_array(shared, np.eye(count, dtype=bool))
    scale = PowerNorm(0.7, 0, top)  # A few copies would otherwise wash out all the rest.
    image = ax.imshow(cells, colours, scale, aspect="auto", interpolation="none" if count < 600 else None)
    ax.set_box_aspect(1 if count <= 8 else None)  # A fixed shape can push long labels off the figure.
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.2, 0.03, 0.6)))
    as_percent(bar.ax.yaxis)
    bar.set_label("mutual information / mean entropy", size=9)
    bar.ax.tick_params(labelsize=8.5, length=0)
    bar.ax.spines[:].set_visible(False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    if count > _MOST_NAMED:
        ax.set(xticks=[], yticks=[], xlabel="columns, in clustered order")
        return

    inches = ax.figure.bbox.width / ax.figure.dpi
    size = min(9, 38 * inches / count)
    texts = labels(names, 24 if inches > 6 else 14)
    ax.set_yticks(range(count), texts, size=size)
    ax.set_xticks(range(count), texts, size=size, rotation=55, ha="right", rotation_mode="anchor")
    if count <= min(_MOST_NUMBERED, 2.2 * inches):
        for row, column in np.argwhere(shared >= 0.005):
            share = shared[row, column]
            colour = "white" if share > 0.45 * top else INK
            ax.text(column, row, f"{share * 100:.0f}", ha="center", va="center", size=8, color=colour)
