"""The survey's sample of the rows, in their order, with every kind of column as plain numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from infosift.kernels.threads import for_each
from infosift.lazy import lazy
from infosift.pipeline.rows import UsedRows
from infosift.sources.labels import encode
from infosift.table.batch import Labels, Worded, is_missing
from infosift.table.blocks import plain_numbers, starts_of
from infosift.table.rows import take_numbers
from infosift.table.schema import Schema
from infosift.table.survey import Draw, LabelSurvey, NumberSurvey, Weighted

_SURE = 2.6
"""One column in 200 passes by luck."""
_TAIL = 20
"""Scores are clipped at one value in so many from either end."""
_MOST_REMEMBERED = 200
"""Columns."""

_IN_CACHE = 50_000
"""Scores."""
_STEPS_PER_SCORE = 5

_Lines = dict[int, np.ndarray]


@dataclass(frozen=True)
class Excerpt:
    rows: UsedRows
    schema: Schema
    draws: list[Draw]
    order: np.ndarray | None = None
    """Of the sampled rows, if they are taken in another than the table's."""

    def in_order_of(self, column: int) -> Excerpt:
        return replace(self, order=self.values(np.array([column]))[0].argsort(kind="stable"))

    @lazy
    def neighbours(self) -> np.ndarray:
        """For each row but the last, whether the next one follows it in the table too."""
        if self.order is not None:
            return np.ones(len(self.order) - 1, bool)
        starts = starts_of(self.rows.sizes)
        positions = np.concatenate(
            [draw.positions + at for draw, at in zip(self.draws, starts, strict=False)]
        )
        return positions[1:] - positions[:-1] == 1

    @lazy
    def sure(self) -> float:
        """The standard errors that show a dependence. Without a target, every column gets a try."""
        looks = len(self.schema.names) if self.rows.target is None else 1
        return math.sqrt(_SURE**2 + 2 * math.log(looks))

    def values(self, columns: np.ndarray) -> np.ndarray:
        """Columns x rows, with NaN for missing. A label is the number of the row where it first occurs."""
        return self._remembered(self._read, self._known[0], columns)

    def scores(self, columns: np.ndarray) -> np.ndarray:
        """Bounded numbers that are alike where the values are, with mean 0 and variance 1 unless constant."""
        return self._remembered(self._score, self._known[1], columns)

    @lazy
    def _known(self) -> tuple[_Lines, _Lines]:
        return {}, {}

    def _remembered(
        self, find: Callable[[np.ndarray], np.ndarray], known: _Lines, columns: np.ndarray
    ) -> np.ndarray:
        wanted = columns.tolist()
        new = [column for column in wanted if column not in known]
        if len(known) + len(new) > _MOST_REMEMBERED:
            return find(columns)
        if new:
            known.update(zip(new, find(np.array(new)), strict=True))
        return np.array([known[column] for column in wanted]).reshape(-1, len(self.neighbours) + 1)

    def _read(self, columns: np.ndarray) -> np.ndarray:
        blocks = self.schema.firsts.searchsorted(columns, side="right") - 1
        wanted = [
            (block, columns[blocks == block] - self.schema.firsts[block])
            for block in dict.fromkeys(blocks.tolist())
        ]
        if len(self.draws) == 1:
            (pieces,) = self.rows.parts.zip(partial(_from_batch, wanted), self.draws).collect(
                list, "Sampling"
            )
        else:
            pieces = [self._from_survey(block, own) for block, own in wanted]
        if self.order is not None:
            pieces = [piece[:, self.order] for piece in pieces]
        if len(pieces) == 1:
            return pieces[0]
        values = np.empty((len(columns), pieces[0].shape[1]))
        for (block, _), piece in zip(wanted, pieces, strict=True):
            values[blocks == block] = piece
        return values

    def _score(self, columns: np.ndarray) -> np.ndarray:
        scores, labels = self.values(columns), ~self.schema.ordered[columns]
        scores[labels] = np.sin(scores[labels] ** 2 + scores[labels])  # scrambled, to lose their order
        step = max(_IN_CACHE // scores.shape[1], 1)

        def bound(first: int) -> None:
            scores[first : first + step] = bounded_scores(scores[first : first + step])

        for_each(bound, range(0, len(scores), step), _STEPS_PER_SCORE * step * scores.shape[1])
        return scores

    def _from_survey(self, block: int, own: np.ndarray) -> np.ndarray:
        found = self.schema.surveys[block]
        if isinstance(found, LabelSurvey):
            return _first_rows(encode(pa.concat_arrays(found.samples)).indexes)
        assert isinstance(found, NumberSurvey)  # a sparse matrix is one partition
        return _as_floats(np.vstack([piece[:, own] for piece in found.samples]))


def bounded_scores(values: np.ndarray) -> np.ndarray:
    ascending = np.sort(values)
    has_gaps = np.isnan(ascending[:, -1]).any()
    present = np.count_nonzero(ascending == ascending, axis=1)[:, None] if has_gaps else values.shape[1]
    places = (present - 1) * np.array([[0, 1, _TAIL - 1, _TAIL]]) // _TAIL
    ends = ascending[np.arange(len(values))[:, None], places].clip(-1e150, 1e150)
    low, high = np.where(ends[:, 1] < ends[:, 2], ends.T[1:3], ends.T[::3])[:, :, None]
    scores = np.minimum(values, high)
    np.maximum(scores, low, out=scores)
    scores -= low
    scores /= np.where(low < high, high - low, 1)
    if has_gaps:
        scores[np.isnan(scores)] = -0.5
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= np.sqrt(np.einsum("ij,ij->i", scores, scores)[:, None] / scores.shape[1] + 1e-24)
    return scores


def _from_batch(wanted: list[tuple[int, np.ndarray]], part: Weighted, draw: Draw) -> list[np.ndarray]:
    pieces, rows = [], draw.rows(part.weights)
    for index, own in wanted:
        block = part.batch.blocks[index]
        block = block.numbers if isinstance(block, Worded) else block
        if isinstance(block, Labels):
            pieces.append(_first_rows(block.indexes[rows]))
        elif isinstance(block, np.ndarray):
            pieces.append(_as_floats(_picked(plain_numbers(block), rows, own)))
        else:
            pieces.append(_as_floats(block[:, own][rows].toarray()))
    return pieces


def _picked(numbers: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Neighbouring columns are read a stretch at a time, which is several times as fast."""
    if (np.diff(columns) == 1).all():
        return take_numbers(numbers[:, columns[0] : columns[-1] + 1], rows)
    return numbers.T[columns[:, None], rows].T


def _as_floats(numbers: np.ndarray) -> np.ndarray:
    floats = np.ascontiguousarray(numbers.T, float)
    if numbers.dtype == np.int64:
        floats[is_missing(numbers).T] = np.nan
    return floats


def _first_rows(indexes: np.ndarray) -> np.ndarray:
    """Unlike the indexes, these do not depend on the source's order of labels."""
    first = np.empty(indexes.max() + 2)
    first[indexes[::-1]] = np.arange(len(indexes))[::-1]
    first[-1] = np.nan
    return first[indexes][None]
