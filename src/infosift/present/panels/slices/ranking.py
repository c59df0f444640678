"""A heat map of scores, with columns down and slices across."""

import numpy as np

from infosift.present.lettering import label
from infosift.present.panels import Panel, first_of
from infosift.present.panels.slices.heat_map import MOST_COLUMNS, HeatMap
from infosift.present.summaries.slices.ranking import by_column
from infosift.results.slices import Slices


def panels(result: Slices) -> list[Panel]:
    columns = by_column(result)
    shown = columns[:MOST_COLUMNS]
    heat_map = HeatMap(
        columns=[column.name for column in shown],
        slices=list(result),
        values=np.array([column.scores for column in shown]),
        marked=np.array([column.clear for column in shown]),
        colours="Blues",
        measure=f"score ({result.unit})",
        caption=f"{label(str(result.by))} (a dot: clearly above chance)",
    )
    title = (
        f"What each column tells about {label(result.slices[0].target)}{first_of(len(shown), len(columns))}"
    )
    return [Panel(title, heat_map.draw, heat_map.inches)]
