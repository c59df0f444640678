"""A measure of each row with its partner, or with each row of another matrix, in little memory."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from infosift.kernels.threads import in_slices
from infosift.measures.arrays import Crossing
from infosift.measures.identities import Band, all_pairs, checked_rows, even_slices
from infosift.measures.logs import measure_log_rows, terms_of_log_rows
from infosift.measures.rows import measure_rows, terms_of_rows

_GATHERED = 1 << 16
"""Entries of a side that are copied at a time. They stay in the cache until they are measured."""
_BAND = 768
"""Rows of a side that meet at a time."""
# Below either, taking each row's logs costs more than the identities save.
_FEWEST_ROWS = 8
_FEWEST_TERMS = 1 << 18


@dataclass(slots=True)
class Request:
    measure: int
    normalize: bool | None
    log: bool
    pointwise: bool

    def answer(self, p: np.ndarray, q: np.ndarray, crossing: Crossing | None = None) -> np.ndarray:
        """In nats, as `along_axis` asks for it."""
        if crossing is not None:
            return self._of_all_pairs(p, q, crossing)
        if self.log:
            on_rows = terms_of_log_rows if self.pointwise else measure_log_rows
        else:
            on_rows = terms_of_rows if self.pointwise else measure_rows
        return on_rows(self.measure, p, q, self.normalize)

    def _of_all_pairs(self, p: np.ndarray, q: np.ndarray, crossing: Crossing) -> np.ndarray:
        (sets, height), width, outcomes = crossing.of_p.shape, crossing.of_q.shape[1], p.shape[1]
        first = checked_rows("p", p, self.normalize, self.log)
        second = checked_rows("q", q, self.normalize, self.log, may_fall_short=True)
        answer = np.empty((sets, height, width, *[outcomes] * self.pointwise))
        fill = partial(self._fill, answer, p, q, crossing)
        if self.pointwise or min(height, width) < _FEWEST_ROWS or height * width * outcomes < _FEWEST_TERMS:
            for span in even_slices(sets * height * width, _BAND * _BAND):
                fill(np.arange(span.start, span.stop))
            return answer

        for at, down, across in product(range(sets), even_slices(height, _BAND), even_slices(width, _BAND)):
            bands = Band(first, crossing.of_p[at, down]), Band(second, crossing.of_q[at, across])
            answer[at, down, across], exact = all_pairs(self.measure, *bands, self.normalize)
            rows, columns = np.divmod(np.flatnonzero(~exact), exact.shape[1])
            fill((at * height + down.start + rows) * width + across.start + columns)
        return answer

    def _fill(
        self, answer: np.ndarray, p: np.ndarray, q: np.ndarray, crossing: Crossing, pairs: np.ndarray
    ) -> None:
        """Measure these pairs term by term. They are numbered in the order of the answer."""
        by_pair = answer.reshape(-1, *answer.shape[3:])
        chunks = even_slices(len(pairs), max(_GATHERED // p.shape[1], 1))

        def fill(start: int, stop: int) -> None:
            for chunk in chunks[start:stop]:
                sets, rows, columns = np.unravel_index(pairs[chunk], answer.shape[:3])
                sides = _gathered(p, crossing.of_p[sets, rows]), _gathered(q, crossing.of_q[sets, columns])
                by_pair[pairs[chunk]] = self.answer(*sides)

        in_slices(fill, len(chunks), len(pairs) * p.shape[1])


def _gathered(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A single row serves all, and needs no copy. `take` is quicker, but first packs the whole matrix."""
    if (rows == rows[0]).all():
        return matrix[rows[0], None]
    return matrix.take(rows, axis=0) if matrix.flags.c_contiguous else matrix[rows]
