"""Heat maps of divergences, with columns or relations down and slices across."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from infosift.present.lettering import label
from infosift.present.panels import Panel, first_of
from infosift.present.panels.slices.heat_map import MOST_COLUMNS, HeatMap
from infosift.present.summaries.slices import noun
from infosift.present.summaries.slices.comparison import pair_name
from infosift.results.slices import Slices
from infosift.units import unit_named

_MOST_RELATIONS = 15
_CLEAR_CHANGE = 0.05
"""In nats: about that of a normal distribution that moved by two thirds of a standard deviation."""


def panels(result: Slices) -> list[Panel]:
    columns = [{column.name: column for column in each.columns} for each in result.slices]
    found = [_panel(result, "column", columns, attrgetter("js"), MOST_COLUMNS)]
    if changed := {pair.columns for each in result.slices for pair in each.changed_relations()}:
        relations = [
            {pair_name(pair): pair for pair in each.relations if pair.columns in changed}
            for each in result.slices
        ]
        found.append(_panel(result, "changed relation", relations, attrgetter("effect"), _MOST_RELATIONS))
    return found


def _panel(
    result: Slices, subject: str, in_slices: list[dict[str, Any]], divergence: Callable[[Any], Any], most: int
) -> Panel:
    """What changed first is on top."""
    names = np.array(list(dict.fromkeys(name for own in in_slices for name in own)), object)
    cells = [[own.get(name) for own in in_slices] for name in names]
    divergences = np.array([[cell and divergence(cell) for cell in row] for row in cells], float)
    changed = np.array([[bool(cell and cell.changed) for cell in row] for row in cells])
    first_change = np.where(changed.any(axis=1), changed.argmax(axis=1), len(result))
    shown = np.lexsort((-np.fmax.reduce(divergences, axis=1), first_change))[:most]
    heat_map = HeatMap(
        columns=names[shown].tolist(),
        slices=list(result),
        values=divergences[shown],
        marked=changed[shown],
        colours="Oranges",
        measure=f"JS ({result.unit})",
        caption=f"{label(str(result.by))} (a dot: changed; grey: not measured)",
        least_top=_CLEAR_CHANGE / unit_named(result.unit).nats,
    )
    title = f"Divergence by {subject} and {noun(result)}{first_of(len(shown), len(names))}"
    return Panel(title, heat_map.draw, heat_map.inches)
