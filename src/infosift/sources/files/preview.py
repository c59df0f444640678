"""The few rows from which a table's layout is judged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence, Sized

import numpy as np

from infosift.lazy import lazy
from infosift.sources.names import listed
from infosift.sources.text.forms import DATES, WITH_UNIT, Form, Readings
from infosift.sources.text.spellings import PADDING, read_rows

SAMPLE_ROWS = 300
COLUMNS_EXAMINED = 200
FENCE = "```"

NOTHING, NUMBER, MOMENT, TRUTH, WORD = range(5)
_FAMILIES = np.full(len(Form), NUMBER)
_FAMILIES[[Form.BLANK, Form.ABSENT]] = NOTHING
_FAMILIES[DATES] = _FAMILIES[Form.TIME] = MOMENT
_FAMILIES[Form.TRUTH] = TRUTH
_FAMILIES[Form.WORD] = WORD


class Preview:
    """The first rows of a table, trimmed. Its own row numbers pass over the empty ones."""

    def __init__(self, all_rows: list[list[str]], prose: Collection[int] = ()) -> None:
        """`prose` are the places of the rows whose commas are followed by spaces."""
        self._all_rows, self._prose = all_rows, prose
        self.places = [place for place, row in enumerate(all_rows) if any(row)]
        """Each row's number, with the empty ones counted."""
        self.rows = [all_rows[place] for place in self.places]
        self.usual = usual_width([row for row in self.rows if not is_comment(row)] or self.rows)

    def without(self, rows: Collection[int]) -> Preview:
        """The others keep their places."""
        gone = {self.places[row] for row in rows}
        return Preview([[] if at in gone else row for at, row in enumerate(self._all_rows)], self._prose)

    @lazy
    def width(self) -> int:
        """The fields of a usual row, without the separators that trail every row."""
        return max((extent(row) for row in self.rows if len(row) == self.usual), default=0)

    @lazy
    def fullest(self) -> int:
        """The most cells that a usual row fills."""
        return max((len(row) - row.count("") for row in self.rows if len(row) == self.usual), default=0)

    @lazy
    def readings(self) -> Readings:
        return read_rows(self.rows, min(max(map(len, self.rows)), COLUMNS_EXAMINED))

    @property
    def forms(self) -> np.ndarray:
        return self.readings.forms

    @lazy
    def families(self) -> np.ndarray:
        return _FAMILIES[self.forms % WITH_UNIT]

    def typed_below(self, row: int) -> np.ndarray:
        """For each column, the family of most of the values below the row, or WORD."""
        below = self.families[row + 1 :]
        counts = np.array([(below == family).sum(axis=0) for family in range(WORD + 1)])
        counts[NOTHING] = 0
        return np.where(counts.max(axis=0) > 0, counts.argmax(axis=0), WORD)

    def below(self, row: int, position: int) -> list[str]:
        """The cells of one column."""
        return [cells[position] for cells in self.rows[row + 1 :] if position < len(cells)]

    def is_sentence(self, above: int, row: int) -> bool:
        """Whether the upper row's commas read as prose, and the lower row's do not."""
        return self.places[above] in self._prose and self.places[row] not in self._prose

    def follows_empty_row(self, row: int) -> bool:
        return row > 0 and self.places[row] > self.places[row - 1] + 1

    def is_set_apart(self, row: int) -> bool:
        """By a blank line. An empty row with separators or quotes may be a row of missing values."""
        return self.follows_empty_row(row) and not self._all_rows[self.places[row] - 1]


def usual_width(rows: Sequence[Sized]) -> int:
    """The commonest in the lower half, where there are no titles. Of equally common ones, the greatest."""
    widths = Counter(map(len, rows[len(rows) // 2 :]))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def is_comment(row: list[str]) -> bool:
    return row[0] == "#" or row[0].startswith(("# ", "##", "//", FENCE))


def trimmed(row: Sequence[str | None]) -> list[str]:
    return [cell.strip(PADDING) if cell else "" for cell in row]


def extent(row: list[str]) -> int:
    """The fields up to the last that is not empty."""
    return next((position for position in range(len(row), 0, -1) if row[position - 1]), 0)


def quoted(row: list[str]) -> str:
    return listed([", ".join(filter(None, row[:20]))])
