"""The few fits that a plot shows, each with its own looks."""

from typing import Any, NamedTuple

from infosift.present.panels import BLUE, GREEN, ORANGE, VERMILION
from infosift.present.summaries.fitting import leading
from infosift.results.fitting import FittedFamily, Fitting, Overlay

_LOOKS = ((BLUE, "-", "o"), (VERMILION, "--", "s"), (GREEN, "-.", "^"), (ORANGE, ":", "D"))
_LEADERS = 3


class DrawnFit(NamedTuple):
    fit: FittedFamily
    overlay: Overlay
    colour: str
    dashes: str
    marker: str
    depth: float
    """The better model is drawn over the worse."""

    def line(self, name: str) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dashes, "zorder": self.depth, "label": name}


def drawn_fits(result: Fitting) -> list[DrawnFit]:
    return [
        DrawnFit(result.fits[at], result.picture.overlays[at], *looks, 3 - order / 10)
        for order, (at, looks) in enumerate(zip(leading(result, _LEADERS), _LOOKS, strict=False))
    ]
