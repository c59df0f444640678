"""The rows above a table: titles, comments and details of the export."""

import re

from infosift.sources.files.footers import FENCE, TOTAL
from infosift.sources.files.header import chance_as_data, names_columns
from infosift.sources.files.preview import NUMBER, WORD, Preview

_MOST_TITLES = 100
_MOST_LIKE_DATA = 10
_MOST_HEADINGS = 3


def count_titles(sample: Preview) -> int:
    rows, usual, valued = sample.rows[:_MOST_TITLES], sample.usual, (sample.families == NUMBER).any(axis=1)
    # A title that spans merged cells may be repeated in each.
    filled = [sum(map(bool, row)) if valued[at] else len(set(row) - {""}) for at, row in enumerate(rows)]

    def stands_out(row: int) -> bool:
        """From the rows below it, by the types of its cells or by labels that they never have."""
        typed = (sample.typed_below(row) != WORD).any()
        return not valued[row] and bool(typed or chance_as_data(sample, row) < 1 / 3)

    def recurs(above: int, row: int) -> bool:
        return all(cell in sample.column(at, row + 1) for at, cell in enumerate(rows[above]) if cell)

    def is_title(above: int, row: int) -> bool:
        thinner, apart = filled[above] < filled[row] - 1, sample.is_set_apart(above, row)
        sentence = above in sample.prose and row not in sample.prose
        if 2 * filled[above] <= filled[row] or _is_comment(rows[above], usual):
            return True
        if thinner and not (valued[above] and len(rows[above]) >= usual):
            return True
        if not valued[above] and recurs(above, row):
            return False  # data, with an empty row after it
        # Among labels that never repeat, only the lack of any other empty row makes one telling.
        heading = sentence or (usual == 1 and row <= _MOST_HEADINGS)
        if apart and heading and not (valued[row] or sample.is_set_apart(row, len(valued) - 1)):
            return True
        totals = valued[above] and (not rows[above][0] or TOTAL.fullmatch(rows[above][0]))
        suspect = sentence or (totals and above == row - 1) or (apart and (thinner or filled[row] <= 3))
        return bool(suspect) and stands_out(row)

    def is_lone_word(row: int) -> bool:
        if usual <= 2 or not rows[row][0] or any(rows[row][1:]) or re.fullmatch(r"[-+.\d]+", rows[row][0]):
            return False
        # A sheet pads a title to the width of the table.
        titled = " " in rows[row][0] or sample.is_set_apart(row, row + 1)
        return len(rows[row]) == 1 or (titled and max(filled) > 2)

    start = 0
    for row in range(1, min(len(rows), len(sample.rows) - 1)):
        if len(rows[row]) >= usual - 1 and all(is_title(above, row) for above in range(row)):
            # Rows like the table's own are an earlier part of it, or another table.
            alike = (sample.families[:row] == sample.families[row + 1]).all(axis=1) & valued[:row]
            if alike.sum() <= _MOST_LIKE_DATA and names_columns(sample, row)[0]:
                start = row
    # Above a table without a header, only comments and lone cells are surely not data.
    while start + 1 < len(rows) and (_is_comment(rows[start], usual) or is_lone_word(start)):
        if usual == 1 and valued[start + 1]:
            break  # "# of children" names the numbers below it
        start += 1
    return start


def _is_comment(row: list[str], usual: int) -> bool:
    if row[0] == "#" and len(row) == usual + 1:
        return False  # a header, as numpy writes it
    marked = row[0].startswith(("#", "//")) and len(row) != usual
    return marked or row[0].startswith(FENCE) or (usual == 1 and row[0].startswith("# "))
