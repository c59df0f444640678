"""The cells of a few neighbouring columns, parsed before anyone knows what the columns are.

Columns are stacked end to end, so that a wide table costs no Python work per column.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from infosift.sources import labels
from infosift.sources.overrides import Missing
from infosift.sources.text.forms import FORMS
from infosift.sources.text.missing_words import MISSING_WORDS
from infosift.sources.text.plain import plain_numbers
from infosift.sources.text.repeats import find_repeats
from infosift.sources.text.spellings import Spellings, spell

_PROBED = 8
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class ParsedColumns:
    """Plain numbers, which are most cells of most files, are kept as numbers, and the rest as spellings."""

    shape: tuple[int, int]
    """Columns x rows, like the arrays."""
    numbers: np.ndarray | None
    """In the narrowest type that holds them, and NaN for other cells."""
    form_counts: np.ndarray
    """Columns x forms, of the plain numbers alone."""
    indexes: np.ndarray | None = None
    """Positions in `spellings`, and -1 for plain or empty cells."""
    spellings: Spellings | None = None

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self.numbers, self.indexes, self.spellings) if part is not None)


def parse_repeats(cells: pa.Array, missing: Missing, *, verbatim: bool) -> ParsedColumns:
    """The same as `parse` for one column, and sooner if it has few texts."""
    if (repeats := find_repeats(cells)) is None:
        return parse(cells, 1, missing, verbatim=verbatim)
    few = parse(repeats.texts, 1, missing, verbatim=verbatim, times=repeats.times)
    numbers, indexes = (
        None if each is None else each[0].take(repeats.indexes)[None] for each in (few.numbers, few.indexes)
    )
    return replace(few, shape=(1, len(cells)), numbers=numbers, indexes=indexes)


def parse(
    cells: pa.Array,
    columns: int,
    missing: Missing,
    *,
    verbatim: bool = False,
    times: np.ndarray | None = None,
) -> ParsedColumns:
    """`verbatim` keeps the spelling of numbers too, which labels need: 1.10 is not 1.1.

    `times` says how often each cell counts.
    """
    shape = (columns, len(cells) // columns)
    plain = None if verbatim or _looks_like_text(cells) else plain_numbers(cells, shape, missing, times)
    numbers, form_counts, others = plain or (None, np.zeros((columns, FORMS), np.int64), cells)
    if others is None:
        return ParsedColumns(shape, numbers, form_counts)
    indexes, spellings = spell(labels.encode(others), missing)
    return ParsedColumns(shape, numbers, form_counts, indexes.reshape(shape), spellings)


def _looks_like_text(cells: pa.Array) -> bool:
    """From a few cells. Either answer leads to the same values, but the right one gets there sooner."""
    few = [cells[at].as_py() for at in range(0, len(cells), len(cells) // _PROBED + 1)]
    written = (cell.strip().lower() for cell in filter(None, few))
    return sum(not (_NUMBER.fullmatch(cell) or cell in MISSING_WORDS) for cell in written) > len(few) / 2
