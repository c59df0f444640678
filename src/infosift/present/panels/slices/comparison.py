"""A heat map of divergences, with columns down and slices across."""

import numpy as np

from infosift.present.lettering import label
from infosift.present.panels import Panel, first_of
from infosift.present.panels.slices.heat_map import MOST_COLUMNS, HeatMap
from infosift.present.summaries.slices import noun
from infosift.results.slices import Slices
from infosift.units import unit_named

_CLEAR_CHANGE = 0.05
"""In nats: about that of a normal distribution that moved by two thirds of a standard deviation."""


def panels(result: Slices) -> list[Panel]:
    in_slices = [{column.name: column for column in each.columns} for each in result.slices]
    names = np.array(list(dict.fromkeys(name for own in in_slices for name in own)), object)
    cells = [[own.get(name) for own in in_slices] for name in names]
    divergences = np.array([[cell and cell.js for cell in row] for row in cells], float)
    changed = np.array([[bool(cell and cell.changed) for cell in row] for row in cells])
    first_change = np.where(changed.any(axis=1), changed.argmax(axis=1), len(result))
    order = np.lexsort((-np.fmax.reduce(divergences, axis=1), first_change))
    shown = order[:MOST_COLUMNS]
    heat_map = HeatMap(
        columns=names[shown].tolist(),
        slices=list(result),
        values=divergences[shown],
        marked=changed[shown],
        colours="Oranges",
        measure=f"Jensen-Shannon divergence ({result.unit})",
        caption=f"{label(str(result.by))} (a dot: changed; grey: not measured)",
        least_top=_CLEAR_CHANGE / unit_named(result.unit).nats,
    )
    title = f"Divergence by column and {noun(result)}{first_of(len(shown), len(names))}"
    return [Panel(title, heat_map.draw, heat_map.inches)]
