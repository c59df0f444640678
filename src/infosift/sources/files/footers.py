"""The rows at either end of a table's body that are not data: totals, and notes."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from infosift.sources.files.preview import COLUMNS_EXAMINED, FENCE, quoted, usual_width
from infosift.sources.text.forms import NUMBERS, WITH_UNIT, Readings, among
from infosift.sources.text.spellings import read_cells, read_rows
from infosift.totals import names_totals

_NOTE = re.compile(r"(?i)(sources?|notes?|quelle|fuente|fonte) ?:.+|(grand )?totals?:?")
_MARKED = re.compile(r"[#*©] .+|\(\d+ rows.*\)")
_DIGIT = re.compile(r"\d")
MOST_NOTES = 10
_ROUNDING = 1e-3
"""How far a total may be off, as a share, because the figures that it adds were rounded for the file."""

Columns = Iterable[Sequence[pa.Array | pa.ChunkedArray]]
"""The text of some columns, a partition at a time."""


class Margins(NamedTuple):
    top: int = 0
    bottom: int = 0
    """The rows to leave out at each end, empty ones included."""
    found: tuple[str, ...] = ()
    """A sentence on each part that is left out."""
    doubts: tuple[str, ...] = ()
    """The notices on rows that stay."""


def find_margins(
    head: list[list[str]], tail: list[list[str]], read: Callable[[int, list[int]], Columns], label: str
) -> Margins:
    """From the body's first and last rows. `read(bottom, fields)` gives all rows but the last `bottom`."""
    places = [place for place, row in enumerate(tail) if any(row)]
    written, top, found = len(places), 0, []
    if places and tail[places[-1]][0] == FENCE:
        places.pop()
    elif notes := _count_notes(tail, places):
        found.append(f"The notes at the end of {label}, from {quoted(tail[places[-notes]])}, were left out.")
        del places[-notes:]

    def bottom() -> int:
        return 0 if len(places) == written else len(tail) - max(places, default=-1) - 1

    def holds_totals(row: list[str]) -> bool:
        return _is_labelled(row, head + tail) and _adds_up(row, lambda fields: read(bottom(), fields))

    first = next((place for place, row in enumerate(head) if any(row)), None)
    if places and holds_totals(last := tail[places[-1]]):
        found.append(f"The last row of {label}, {quoted(last)}, looks like totals and was left out.")
        places.pop()
    elif first is not None and holds_totals(head[first]):
        found.append(f"The first row of {label}, {quoted(head[first])}, looks like totals and was left out.")
        top = first + 1
    # The tail of a short table holds its first row too.
    staying = [tail[at] for at in places if tail[at] not in head[:top]]
    return Margins(top, bottom(), tuple(found), _unproven_totals(staying, label))


def may_have_margins(first: list[str], last: list[list[str]]) -> bool:
    """False only where `find_margins` finds nothing. From the body's first row, and its last `MOST_NOTES`."""
    if sum(map(bool, last[-1])) < 2 or last[-1][0] == FENCE:
        return True
    return any(map(names_totals, set(first).union(*last)))


def _count_notes(tail: list[list[str]], places: list[int]) -> int:
    """Sentences that stand alone in their rows, set apart by an empty row or by a start such as "Source:"."""
    filled = [sum(map(bool, tail[place])) for place in places[: -MOST_NOTES - 2 : -1]]
    notes = next((count for count, cells in enumerate(filled) if cells > 1), 0)
    for count in range(notes, 0, -1):
        row, set_apart = tail[places[-count]], places[-count] - places[-count - 1] > 1
        text, short = "".join(row), len(row) < usual_width(tail[: places[-count - 1] + 1])
        if _NOTE.fullmatch(text) or (short and _MARKED.fullmatch(text)):
            return count
        if set_apart and " " in text and count == notes and all(map(any, tail[: places[-count - 1]])):
            return count
    return 0


def _is_labelled(row: list[str], known: list[list[str]]) -> bool:
    """Whether the row holds a label such as Total, which no other row has, and otherwise only figures."""
    words = [
        at
        for at, cell in enumerate(row)
        if names_totals(cell) or (cell not in ("", "-") and not _DIGIT.search(cell))
    ]
    if len(row) == 1 or len(words) != 1 or not names_totals(row[words[0]]):
        return False
    (at,) = words
    # In official statistics, Total is a level like any other.
    return not any(row[at] in other[at : at + 1] for other in known if other != row)


def _adds_up(row: list[str], read: Callable[[list[int]], Columns]) -> bool:
    """Whether at least half of the row's figures are the sums of the rest. Others may be rates or means."""
    own = _numbers(read_rows([row], min(len(row), COLUMNS_EXAMINED)))[:, 0]
    fields = np.flatnonzero(~np.isnan(own[0]))
    if not len(fields):
        return False
    own = own[:, fields]
    sums, terms = np.zeros((2, *own.shape))
    for columns in read(fields.tolist()):
        for at, numbers in enumerate(map(_numbers, map(read_cells, columns))):
            sums[:, at] += np.nansum(numbers, axis=1)
            terms[:, at] += (abs(numbers) > 0).sum(axis=1)
    # The sums include the row itself, and one other figure that equals it proves nothing.
    agree = np.isclose(own, sums - own, rtol=_ROUNDING, atol=0) & (terms > 2)
    return bool(2 * agree.any(axis=0).sum() >= len(fields))


def _unproven_totals(rows: list[list[str]], label: str) -> tuple[str, ...]:
    """The notice on a labelled row near the end that stays, though it has the greatest of some figure."""
    for row in rows[-MOST_NOTES:]:
        if _is_labelled(row, rows):
            others = [other for other in rows if other is not row]
            figures = _numbers(read_rows([row, *others], min(len(row), COLUMNS_EXAMINED)))[0]
            if (figures[0] > np.nan_to_num(figures[1:]).max(axis=0, initial=0)).any():
                return (
                    f"The row {quoted(row)} of {label} was read as data, because only a first or last row "
                    "that adds up the others is left out. If it holds totals, delete it.",
                )
    return ()


def _numbers(readings: Readings) -> np.ndarray:
    """Under both readings of 1,234, with NaN for whatever is not a number that sums can hold."""
    both = np.array([readings.values, readings.others])
    return np.where(among(readings.forms % WITH_UNIT, NUMBERS) & (abs(both) < 1e100), both, np.nan)
