"""The rows above a table: titles, comments and details of the export."""

from infosift.sources.files.header import is_above_other_labels, is_above_values, role_of
from infosift.sources.files.preview import FENCE, Preview, extent, is_comment

_MOST_HEADINGS = 10
"""Rows above a header that have the shape of the table's own. More would be a table themselves."""


def count_titles(sample: Preview) -> int:
    """Rows that do not fit the table are titles. Rows that fit need a sure header below them."""
    last = len(sample.rows) - 1
    start = next((row for row in range(last) if not _is_misfit(sample, row)), last)
    if start and not role_of(sample, start).names:
        start = next((row for row in range(start) if not _is_title_of_data(sample, row)), start)
    headers = (row for row in range(start + 1, min(start + _MOST_HEADINGS, last)) if _is_header(sample, row))
    return next(headers, start)


def _is_misfit(sample: Preview, row: int) -> bool:
    """Whether it fills at most half of the table's width, or goes past it."""
    cells = sample.rows[row]
    if is_comment(cells) and len(cells) != sample.usual:
        return not (cells[0] == "#" and len(cells) == sample.usual + 1)  # a header, as numpy writes it
    thin = 2 * _filled(cells) <= sample.fullest
    return thin or len(cells) < sample.width - 1 or extent(cells) > sample.usual or cells[0].startswith(FENCE)


def _filled(cells: list[str]) -> int:
    """The first cell always counts, because a header leaves it empty above the names of the rows."""
    return 1 + sum(map(bool, cells[1:]))


def _is_title_of_data(sample: Preview, row: int) -> bool:
    """Above a table without a header, a thin row may be data, or the header of a few columns."""
    cells = sample.rows[row]
    lone = not any(cells[1:]) and sample.follows_empty_row(row + 1)
    return lone or is_comment(cells) or len(cells) < sample.width - 1


def _is_header(sample: Preview, row: int) -> bool:
    """It takes two of three signs: rows like titles above it, a gap, and unlike rows below it."""
    cells = sample.rows[row]
    if len(cells) < sample.width - 1 or cells in sample.rows[:row]:
        return False
    titled = all(
        is_comment(above) or _filled(above) < _filled(cells) or sample.is_sentence(at, row)
        for at, above in enumerate(sample.rows[:row])
    )
    if titled and sample.follows_empty_row(row):
        return role_of(sample, row).names
    if titled or sample.is_set_apart(row):
        return is_above_values(sample, row) or is_above_other_labels(sample, row)
    return sample.follows_empty_row(row) and is_above_values(sample, row)
