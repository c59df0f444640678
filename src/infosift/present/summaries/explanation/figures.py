"""An explanation's figures in words, as its tables and its plots both show them."""

import re
from collections.abc import Sequence

from infosift.phrases import amounts, counted, percentages
from infosift.results.explanation import (
    ExplainedColumn,
    ExplainedPair,
    Explanation,
    telling_class,
)


def outcome(result: Explanation) -> str:
    """What a segment's figure is."""
    if result.measure == "rate":
        return f"{result.target} = {result.positive}"
    return f"average {result.target}" if result.measure == "mean" else f"share of each {result.target}"


def subject_of(column: ExplainedColumn) -> str:
    return f"{column.name}, by {column.date_part}" if column.date_part else column.name


def worded(result: Explanation, values: Sequence[float | None]) -> list[str]:
    """Rates, shares or means that stand side by side."""
    known = [value for value in values if value is not None]
    texts = iter(amounts(known) if result.measure == "mean" else percentages(known))
    return ["" if value is None else next(texts) for value in values]


def has_numbered_classes(result: Explanation) -> bool:
    """More than two, such as ratings."""
    return result.measure == "shares" and all(re.fullmatch(r"-?[\d.]+", name) for name in result.classes)


def common_classes(result: Explanation, most: int) -> list[str]:
    """In their own order."""
    shares = result.shares or {}
    commonest = sorted(shares, key=lambda name: -shares[name])[:most]
    return [name for name in shares if name in commonest]


def cell_figures(result: Explanation, pair: ExplainedPair) -> tuple[str, float, list[list[float | None]]]:
    """What the cells show, its value in all rows, and in each cell."""
    if result.shares is None:
        name, what, overall = None, outcome(result), result.base_rate or result.mean or 0.0
    else:
        name = telling_class([cell for row in pair.cells for cell in row if cell], result.shares)
        what, overall = f"{result.target} = {name}", result.shares[name]
    return what, overall, [[cell.figure(name).value if cell else None for cell in row] for row in pair.cells]


def cell_texts(result: Explanation, pair: ExplainedPair) -> list[list[tuple[str, str]]]:
    """Each cell's figure, and its rows."""
    texts = iter(worded(result, [value for row in cell_figures(result, pair)[2] for value in row]))
    return [[(next(texts), counted(cell.rows if cell else 0, "row")) for cell in row] for row in pair.cells]
