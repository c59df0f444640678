"""The few rows from which a table's layout is judged."""

from collections import Counter
from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np

from infosift.lazy import lazy
from infosift.sources.names import listed
from infosift.sources.text.forms import DATES, WITH_UNIT, Form
from infosift.sources.text.spellings import PADDING, read_rows

SAMPLE_ROWS = 300
COLUMNS_EXAMINED = 200

NOTHING, NUMBER, MOMENT, TRUTH, WORD = range(5)
_FAMILIES = np.full(len(Form), NUMBER)
_FAMILIES[[Form.BLANK, Form.ABSENT]] = NOTHING
_FAMILIES[DATES] = _FAMILIES[Form.TIME] = MOMENT
_FAMILIES[Form.TRUTH] = TRUTH
_FAMILIES[Form.WORD] = WORD


@dataclass(frozen=True)
class Preview:
    """The first rows of a table, trimmed, without the empty ones."""

    rows: list[list[str]]
    places: list[int]
    """Each row's number, with the empty ones counted."""
    prose: frozenset[int]
    """The rows whose commas are followed by spaces, as in a sentence."""

    @lazy
    def usual(self) -> int:
        return usual_width(self.rows)

    @lazy
    def forms(self) -> np.ndarray:
        return read_rows(self.rows, min(max(map(len, self.rows)), COLUMNS_EXAMINED)).forms

    @lazy
    def families(self) -> np.ndarray:
        return _FAMILIES[self.forms % WITH_UNIT]

    def typed_below(self, row: int) -> np.ndarray:
        """For each column, the family of most of the values below the row, or WORD."""
        below = self.families[row + 1 :]
        counts = np.array([(below == family).sum(axis=0) for family in range(WORD + 1)])
        counts[NOTHING] = 0
        return np.where(counts.max(axis=0) > 0, counts.argmax(axis=0), WORD)

    def column(self, position: int, start: int) -> list[str]:
        return [row[position] for row in self.rows[start:] if position < len(row)]

    def is_set_apart(self, above: int, row: int) -> bool:
        """Whether an empty row lies between the two."""
        return self.places[row] - self.places[above] > row - above


def usual_width(rows: Sequence[Sized]) -> int:
    """The commonest in the lower half, where there are no titles. Of equally common ones, the greatest."""
    widths = Counter(map(len, rows[len(rows) // 2 :]))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def trimmed(row: Sequence[str | None]) -> list[str]:
    return [cell.strip(PADDING) if cell else "" for cell in row]


def extent(row: list[str]) -> int:
    """The fields up to the last that is not empty."""
    return next((position for position in range(len(row), 0, -1) if row[position - 1]), 0)


def quoted(row: list[str]) -> str:
    return listed([", ".join(filter(None, row[:20]))])
