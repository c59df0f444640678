"""What a result looks like: a few panels, each drawn on axes that it is given."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from infosift.present import module_for
from infosift.present.lettering import labels
from infosift.present.wording import number
from infosift.results.result import Result

# Okabe and Ito's palette, whose colours stay apart under colour blindness.
BLUE, VERMILION, GREEN, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#56b4e9"
INK, GREY, PALE, GRID = "#22272e", "#7d8590", "#d3d8de", "#eceef1"

MOST_BARS = 25


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]
    inches: float = 3.2
    """The height."""
    square: bool = False


def panels_of(result: Result) -> list[Panel]:
    """The main one first."""
    return module_for(result, __name__).panels(result)


def inches_for(bars: int) -> float:
    return 1.2 + 0.25 * max(bars, 3)


def name_rows(ax: Axes, names: Sequence[str], measure: str, most: int = 30) -> None:
    """Axes for one horizontal bar a name, the first on top."""
    ax.set_yticks(range(len(names)), labels(names, most))
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel(measure)
    ax.locator_params(axis="x", nbins="auto", steps=[1, 2, 5, 10])
    ax.grid(axis="x", color=GRID)


def write_beside(ax: Axes, text: str, x: float, row: float, colour: str = INK) -> None:
    note = ax.annotate(
        text, (x, row), (4, 0), textcoords="offset points", va="center", size=8.5, color=colour
    )
    note.set_in_layout(False)


def legend(ax: Axes, place: Any = "best", across: int = 1) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc=place, ncols=across, fontsize=9, framealpha=0.9, edgecolor="none")


def as_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{share * 100:g}%")


def plain_powers(axis: Axis) -> None:
    """matplotlib labels a logarithmic axis with formulas, which `letter` switches off."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 3) if high < 300 * low else (1,), numticks=7))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value) if value < 1e6 else f"{value:.0e}"))
    axis.set_minor_formatter(NullFormatter())


def first_of(shown: int, total: int) -> str:
    return f" (first {shown} of {total:,})" if shown < total else ""
