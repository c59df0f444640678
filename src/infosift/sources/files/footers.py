"""The rows at either end of a table's body that are not data: totals, averages and notes."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from infosift.sources.files.preview import COLUMNS_EXAMINED, quoted
from infosift.sources.text.forms import NUMBERS, WITH_UNIT, Readings, among
from infosift.sources.text.spellings import read_cells, read_rows

FENCE = "```"
TOTAL = re.compile(
    r"(?i)((grand |overall )?totals?|sum|summe|gesamt(summe|ergebnis)?|totaal|totale|итого|合计|合計|总计)\W*"
)
_STATISTIC = re.compile(
    r"(?i)(average|avg|mean|median|min(imum)?|max(imum)?|sd|st(an)?d\.? ?(dev)?|count)\W*"
)
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle|fuente|fonte) ?:.+|[#*©] .+|\(\d+ rows.*\)")
_MOST_NOTES = 10
_MOST_SUMMARIES = 6
_NEIGHBOURS = 30
_FEWEST_ADDED = 5
# In counts that are sorted from the greatest, a small first one often equals all the others by chance.
_BEYOND_CHANCE = 1_000

Columns = Iterable[Sequence[pa.Array | pa.ChunkedArray]]
"""The text of some columns, a partition at a time."""


class Margins(NamedTuple):
    top: int = 0
    bottom: int = 0
    """The rows to leave out at each end, empty ones included."""
    found: tuple[tuple[str, str], ...] = ()
    """Which rows those are, and what they look like."""


def find_margins(
    head: list[list[str]], tail: list[list[str]], read: Callable[[int, list[int]], Columns], label: str
) -> Margins:
    """From the body's first and last rows. `read(bottom, fields)` gives all rows but the last `bottom`."""
    places, found = [place for place, row in enumerate(tail) if any(row)], []
    if places and tail[places[-1]][0] == FENCE:
        places.pop()
    elif notes := _count_notes(tail, places):
        found.append((f"The end of {label}, from {quoted(tail[places[-notes]])},", "notes"))
        del places[-notes:]
    if not places:
        return Margins(0, len(tail))

    def adds_up(row: list[str], *, lone_figure: float = 0, averaged: bool = False) -> bool:
        near = [*head[:_NEIGHBOURS], *(tail[place] for place in places[-_NEIGHBOURS:])]
        others = [other for other in near if other != row and other not in tail[places[-1] + 1 :]]
        return _adds_up(row, others, partial(read, len(tail) - places[-1] - 1), lone_figure, averaged)

    last = [tail[place] for place in places]
    labels = _summary_labels(last[:0:-1], [*head, *last])
    sure = len(labels) > 1 or any(map(TOTAL.fullmatch, labels))
    if summaries := len(labels) if sure else int(adds_up(last[-1], averaged=bool(labels))):
        rows = "The last row" if summaries == 1 else f"The block of {summaries} rows at the end"
        found.append((f"{rows} of {label}, {quoted(last[-summaries])},", "totals"))
        del places[-summaries:]

    top = next((place + 1 for place, row in enumerate(head) if any(row)), 0)
    if top and len(places) > 2:
        first = head[top - 1]
        named = any(map(TOTAL.fullmatch, _summary_labels([first], [*head, *last])))
        if (named and not _is_outdone(first, head[top:])) or adds_up(first, lone_figure=_BEYOND_CHANCE):
            found.insert(0, (f"The first row of {label}, {quoted(first)},", "totals"))
            return Margins(top, len(tail) - places[-1] - 1, tuple(found))
    return Margins(0, len(tail) - (places[-1] + 1 if places else 0), tuple(found))


def _count_notes(tail: list[list[str]], places: list[int]) -> int:
    """Sentences that stand alone in their rows, set apart by an empty row or by a start such as "Source:"."""
    filled = [sum(map(bool, tail[place])) for place in reversed(places)]
    notes = next((count for count, cells in enumerate(filled[: _MOST_NOTES + 1]) if cells > 1), 0)
    for count in range(notes, 0, -1):
        text, set_apart = "".join(tail[places[-count]]), places[-count] - places[-count - 1] > 1
        if _NOTE.fullmatch(text) or (set_apart and " " in text and count == notes):
            return count
    return 0


def _summary_labels(rows: list[list[str]], known: list[list[str]]) -> list[str]:
    """Of the leading rows that hold a label such as Total or Mean, and otherwise only figures."""
    labels = []
    for row in rows[:_MOST_SUMMARIES]:
        at = next(
            (at for at, cell in enumerate(row) if TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell)), None
        )
        if at is None or any(row[at] in other[at : at + 1] for other in known if other != row):
            break  # in official statistics, Total is a level like any other
        figures = [cell for cell in row[:at] + row[at + 1 :] if cell not in ("", "-")]
        if len(row) == 1 or not all(re.search(r"\d", cell) for cell in figures):
            break
        labels.append(row[at])
    return labels


def _is_outdone(row: list[str], below: list[list[str]]) -> bool:
    """Whether the next rows exceed each of its figures, so that Total or sum is only a name."""
    near = _numbers(read_rows([row, *below[:_NEIGHBOURS]], min(len(row), COLUMNS_EXAMINED)))[0]
    outdone = (abs(near[1:]) > abs(near[0])).any(axis=0)[~np.isnan(near[0])]
    return bool(len(outdone) and outdone.all())


def _adds_up(
    row: list[str],
    neighbours: list[list[str]],
    read: Callable[[list[int]], Columns],
    lone_figure: float,
    averaged: bool,
) -> bool:
    """Whether most of the row's numbers are the sums, or the means, of the rest of their columns."""
    near = _numbers(read_rows([row, *neighbours], min(len(row), COLUMNS_EXAMINED)))
    fields = np.flatnonzero(~np.isnan(near[0, 0]))
    own, others = near[:, 0, fields], near[:, 1:, fields]
    # Only a row that dwarfs its neighbours is worth a pass over the table.
    suspect = averaged | (abs(own) > 1.01 * abs(np.nan_to_num(others)).max(axis=1, initial=0))
    if 2 * suspect.any(axis=0).sum() <= len(fields):
        return False
    if len(fields) == 1 and (len(row) == 1 or (all(row) and abs(own).max() < lone_figure)):
        return False
    sums, counts, added = np.zeros((3, *own.shape))
    for columns in read(fields.tolist()):
        for at, numbers in enumerate(map(_numbers, map(read_cells, columns))):
            sums[:, at] += np.nansum(numbers, axis=1)
            counts[:, at] += (~np.isnan(numbers)).sum(axis=1)
            added[:, at] += (abs(numbers) > 0).sum(axis=1)
    rest = (sums - own) / (np.maximum(counts - 1, 1) if averaged else 1)
    agree = suspect & (added > _FEWEST_ADDED) & np.isclose(own, rest, rtol=1e-2 if averaged else 1e-4, atol=0)
    return bool(2 * agree.any(axis=0).sum() > len(fields))


def _numbers(readings: Readings) -> np.ndarray:
    """Under both readings of 1,234, with NaN for whatever is not a number that sums can hold."""
    both = np.array([readings.values, readings.others])
    return np.where(among(readings.forms % WITH_UNIT, NUMBERS) & (abs(both) < 1e100), both, np.nan)
