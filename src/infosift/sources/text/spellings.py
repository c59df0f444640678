"""Reading each distinct text once."""

from __future__ import annotations

from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources import labels
from infosift.sources.buffers import filled, flags, strings, text_buffers, to_arrow
from infosift.sources.overrides import Missing
from infosift.sources.text import dates, numbers, ranges
from infosift.sources.text.forms import DATES, Form, Readings, among, matching, only
from infosift.sources.text.missing_words import MISSING_WORDS
from infosift.table.batch import Labels

PADDING = " \t\r\n\x00\x1a\u00a0\u200b\u202f\u3000\ufeff"

_ACCOUNTANTS_ZEROS = [
    zero for sign in "$€£¥" for gap in ("", " ", "  ", "   ") for zero in (f"{sign}{gap}-", f"-{gap}{sign}")
]
_KNOWN = {
    "": (Form.BLANK, np.nan),
    "false": (Form.TRUTH, 0.0),
    "true": (Form.TRUTH, 1.0),
    **dict.fromkeys(["inf", "+inf", "infinity", "+infinity", "∞"], (Form.INFINITE, np.inf)),
    **dict.fromkeys(["-inf", "-infinity", "-∞"], (Form.INFINITE, -np.inf)),
    **dict.fromkeys(_ACCOUNTANTS_ZEROS, (Form.WHOLE, 0.0)),
    **dict.fromkeys(MISSING_WORDS, (Form.ABSENT, np.nan)),
}
_KNOWN_TEXTS = strings(_KNOWN)
_LONGEST_KNOWN = max(map(len, _KNOWN))
_KNOWN_FORMS, _KNOWN_VALUES = map(np.array, zip(*_KNOWN.values(), strict=True))

_INTERVALS = {Form.BOUND: ranges.ONE_END, Form.RANGE: ranges.TWO_ENDS}
_PARSERS = (
    dates.read_iso,
    numbers.read_bare,
    dates.read_dates,
    dates.read_times,
    dates.read_durations,
    numbers.read_dressed,
)
# Cheap to test, and false for most names and IDs, which then meet no parser.
_MAY_PARSE = (
    r"(?:(?:[(\[]-[iI]nf)?[^a-zA-Z\d]*|[A-Z]{1,2}[$€£¥] ?-?|"
    r"[a-zA-Z]{3,9}[-.,/ ]+(?:[a-zA-Z]{3,9} +)?[-$€£.]*)\d.*"
)
_HEXADECIMAL_ID = r"(?:[\da-fA-F-]*[a-fA-F]\d){3}[\da-fA-F-]*"


@dataclass(frozen=True)
class Spellings:
    texts: pa.Array
    """Distinct, trimmed and composed (NFC)."""
    readings: Readings

    @property
    def nbytes(self) -> int:
        return self.texts.nbytes + 17 * len(self.texts)


def spell(cells: Labels, missing: Missing) -> tuple[np.ndarray, Spellings]:
    """The cells' distinct spellings, and which one each cell has (-1 for a null)."""
    clean = pc.utf8_trim(cells.levels, PADDING)
    if (text_buffers(clean)[1] == ord("\r")).any():
        clean = pc.replace_substring_regex(clean, "\r\n?", "\n")
    if (accented := ~flags(pc.string_is_ascii(clean))).any():
        # Not Arrow's utf8_normalize, which up to pyarrow 25 takes accents apart and never composes them.
        texts = clean.filter(to_arrow(accented)).to_pylist()
        composed = strings(normalize("NFC", text).replace("\u00a0", " ") for text in texts)
        clean = pc.replace_with_mask(clean, to_arrow(accented), composed)
    if not clean.equals(cells.levels):
        cells = labels.respelled(cells.indexes, clean)
    found = read(cells.levels)
    if missing.texts:
        gone = flags(pc.is_in(cells.levels, value_set=strings(missing.texts)))
        gone |= among(found.forms, slice(Form.WHOLE, Form.CODE)) & np.isin(found.values, missing.numbers)
        gone |= among(found.forms, DATES) & np.isin(
            found.values, np.array(missing.dates, "M8[us]").view("i8")
        )
        found.forms[gone] = Form.BLANK
    return cells.indexes, Spellings(cells.levels, found)


def read(texts: pa.Array) -> Readings:
    starts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_KNOWN + 1)
    known = filled(pc.index_in(pc.ascii_lower(starts), value_set=_KNOWN_TEXTS), np.int32, -1)
    values = labels.looked_up(_KNOWN_VALUES, known, np.nan)
    found = Readings(labels.looked_up(_KNOWN_FORMS.astype(np.uint8), known, Form.WORD), values, values.copy())

    texts = numbers.in_plain_type(texts)
    pending = matching(texts, _MAY_PARSE)
    pending[pending] = ~matching(only(texts, pending), _HEXADECIMAL_ID)
    for parser in _PARSERS:
        if pending.any():
            found.put(pending, parser(only(texts, pending)))
            pending &= found.forms == Form.WORD
    for form, pattern in _INTERVALS.items():
        found.forms[np.flatnonzero(pending)[matching(pc.ascii_lower(only(texts, pending)), pattern)]] = form
    return found


def is_surely_a_word(text: str) -> bool:
    """Without the cost of `read`, every parser of which needs a digit."""
    return text.isascii() and text.replace(" ", "").isalpha() and text.strip().lower() not in _KNOWN


def read_cells(cells: pa.Array | pa.ChunkedArray) -> Readings:
    """Of each cell, for the few that show how a file is laid out."""
    indexes, spellings = spell(labels.encode(cells), Missing())
    found = spellings.readings
    return Readings(
        labels.looked_up(found.forms, indexes, Form.BLANK),
        *(labels.looked_up(numbers, indexes, np.nan) for numbers in (found.values, found.others)),
    )


def read_rows(rows: list[list[str]], width: int) -> Readings:
    """As rows x width."""
    found = read_cells(strings(cell for row in rows for cell in (row[:width] + [""] * (width - len(row)))))
    return Readings(*(each.reshape(len(rows), width) for each in (found.forms, found.values, found.others)))
