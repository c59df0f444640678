"""The header again among the rows, as where files were joined with cat."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources.buffers import flags, strings, text_buffers, whole
from infosift.sources.files.header import Role, role_of
from infosift.sources.files.preview import COLUMNS_EXAMINED, WORD, Preview, trimmed
from infosift.sources.text.spellings import PADDING


@dataclass(frozen=True)
class RepeatedHeader:
    """A header that no row of data can be expected to equal."""

    cells: list[str]
    field: int
    """One whose name is a word, and no value of its column."""

    @classmethod
    def of(cls, sample: Preview, row: int) -> RepeatedHeader | None:
        """None for a single column, which may well be named after one of its labels."""
        cells = sample.rows[row]
        others = [other for other in sample.rows[row + 1 :] if other != cells]
        if sum(map(bool, cells)) < 2 or not others:
            return None
        for at, name in enumerate(cells[:COLUMNS_EXAMINED]):
            if sample.families[row, at] == WORD and not any(name in other[at : at + 1] for other in others):
                return cls(cells, at)
        return None

    def suspects(self, column: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """From the cells of `field`, the rows that are worth comparing in full."""
        name, cells = self.cells[self.field], whole(column)
        if name.encode() not in text_buffers(cells)[1].tobytes():  # far quicker than trimming every cell
            return np.zeros(0, np.intp)
        return np.flatnonzero(flags(pc.is_in(pc.utf8_trim(cells, PADDING), value_set=strings([name]))))

    def equals(self, row: list[str]) -> bool:
        return self.cells[self.field] in "".join(row) and trimmed(row) == self.cells


def without_repeats(sample: Preview, row: int) -> Preview:
    """Without the copies of the row, if it then is surely a header. Copies that touch are common data."""
    copies = [at for at in range(row, len(sample.rows)) if sample.rows[at] == sample.rows[row]]
    if len(copies) == 1 or any(second == first + 1 for first, second in pairwise(copies)):
        return sample
    rest = sample.without(copies[1:])
    return rest if RepeatedHeader.of(rest, row) and role_of(rest, row) == Role.NAMES else sample
