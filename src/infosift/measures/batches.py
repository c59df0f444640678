"""A measure of each row with its partner, or with each row of another matrix, in little memory."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from infosift.kernels.threads import in_slices
from infosift.measures.identities import all_pairs, checked_rows, even_slices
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

    def answer(self, p: np.ndarray, q: np.ndarray) -> np.ndarray:
        """In nats, for the matrices or stacks that `along_axis` gives."""
        if p.ndim == 3:
            return self._of_all_pairs(p, q)
        if self.log:
            on_rows = terms_of_log_rows if self.pointwise else measure_log_rows
        else:
            on_rows = terms_of_rows if self.pointwise else measure_rows
        return on_rows(self.measure, p, q, self.normalize)

    def _of_all_pairs(self, p: np.ndarray, q: np.ndarray) -> np.ndarray:
        (matrices, height, outcomes), width = p.shape, q.shape[1]
        p, q = p.reshape(-1, outcomes), q.reshape(-1, outcomes)
        first = checked_rows("p", p, self.normalize, self.log)
        second = checked_rows("q", q, self.normalize, self.log, may_fall_short=True)
        answer = np.empty((matrices, height, width, *[outcomes] * self.pointwise))
        if self.pointwise or min(height, width) < _FEWEST_ROWS or height * width * outcomes < _FEWEST_TERMS:
            for span in even_slices(matrices * height * width, _BAND * _BAND):
                self._fill(answer, p, q, np.arange(span.start, span.stop))
            return answer

        for matrix, down, across in product(
            range(matrices), even_slices(height, _BAND), even_slices(width, _BAND)
        ):
            p_band, q_band = first.band(matrix * height, down), second.band(matrix * width, across)
            answer[matrix, down, across], exact = all_pairs(self.measure, p_band, q_band, self.normalize)
            rows, columns = np.divmod(np.flatnonzero(~exact), exact.shape[1])
            self._fill(answer, p, q, (matrix * height + down.start + rows) * width + across.start + columns)
        return answer

    def _fill(self, answer: np.ndarray, p: np.ndarray, q: np.ndarray, pairs: np.ndarray) -> None:
        """Measure these pairs term by term. They are numbered in the order of the answer."""
        _, height, width = answer.shape[:3]
        by_pair = answer.reshape(-1, *answer.shape[3:])
        chunks = even_slices(len(pairs), max(_GATHERED // p.shape[1], 1))

        def fill(start: int, stop: int) -> None:
            for chunk in chunks[start:stop]:
                p_rows, columns = np.divmod(pairs[chunk], width)
                q_rows = p_rows // height * width + columns
                by_pair[pairs[chunk]] = self.answer(_gathered(p, p_rows), _gathered(q, q_rows))

        in_slices(fill, len(chunks), len(pairs) * p.shape[1])


def _gathered(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A single row serves all, and needs no copy."""
    return matrix[rows[0], None] if (rows == rows[0]).all() else matrix[rows]
