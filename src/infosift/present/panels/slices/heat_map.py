"""A number for each column and each slice, as a colour."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from infosift.present.lettering import labels
from infosift.present.panels import GRID, INK, inches_for

MOST_COLUMNS = 40


class HeatMap(NamedTuple):
    columns: Sequence[str]
    slices: Sequence[str]
    values: np.ndarray
    """Columns x slices, with NaN where there is none."""
    marked: np.ndarray
    """The cells that get a dot."""
    colours: str
    measure: str
    caption: str
    least_top: float = 0
    """The darkest colour means at least this, so that noise stays pale."""

    @property
    def inches(self) -> float:
        return inches_for(len(self.columns)) + 0.6

    def draw(self, ax: Axes) -> None:
        top = np.nanmax(self.values, initial=self.least_top) or 1
        scale = PowerNorm(0.5, 0, top)  # One large value would otherwise wash out all the rest.
        colours = colormaps[self.colours].with_extremes(bad=GRID)
        image = ax.imshow(self.values, colours, scale, aspect="auto", interpolation="nearest")
        bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.05, 0.025, 0.9)))
        bar.set_label(self.measure, size=9)
        bar.ax.tick_params(labelsize=8.5, length=0)
        bar.ax.spines[:].set_visible(False)

        inches = ax.figure.bbox.width / ax.figure.dpi
        rows, places = np.nonzero(self.marked)
        shades = np.where(self.values[rows, places] > 0.35 * top, "white", INK)
        ax.scatter(
            places, rows, min(14, (20 * inches / len(self.slices)) ** 2), shades.tolist(), linewidths=0
        )
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        ax.set_yticks(range(len(self.columns)), labels(self.columns, 24 if inches > 6 else 14))
        named = range(0, len(self.slices), int(np.ceil(len(self.slices) / (3 * inches))))
        texts = labels([self.slices[place] for place in named], 16)
        ax.set_xticks(named, texts, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_xlabel(self.caption, size=9)
