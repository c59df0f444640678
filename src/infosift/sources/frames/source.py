"""A table in memory, which is one partition."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from infosift.engines import Engine
from infosift.errors import InputError
from infosift.kernels.threads import for_each
from infosift.sources.frames.frame import Frame
from infosift.sources.names import distinct
from infosift.sources.overrides import Missing, as_categorical, as_numeric, without_missing
from infosift.sources.source import Request, Table
from infosift.sources.typed import Typed, Unusable
from infosift.table.batch import Batch, Kind, Labels, width

_STEPS_PER_CELL = 8


class MemorySource:
    label = "the table"
    paths: tuple[str, ...] = ()
    layout_notices: tuple[str, ...] = ()

    def __init__(self, frame: Frame) -> None:
        if not frame.names:
            raise InputError("The table has no columns.")
        self._frame = frame
        self.names, self._notices = distinct(frame.names)

    def load(self, request: Request, engine: Engine) -> Table:
        columns = take(self._frame, self.names, request)
        kinds: list[Kind] = []
        for column in columns:
            kinds += [column.kind] * width(column.block)
        everything = len(request.columns) == len(self.names)
        names = self.names if everything else list(map(self.names.__getitem__, request.columns))
        batch = Batch(self._frame.rows, tuple(column.block for column in columns))
        return Table(names, kinds, engine.spread([batch]), [batch.rows], notices=self._notices)


def take(frame: Frame, names: Sequence[str], request: Request) -> list[Typed]:
    """The requested columns, in as few blocks as need no copy."""
    missing = Missing.of(request.missing_values)

    def column(at: int) -> Typed:
        return take_column(frame, at, names[at], at, request, missing)

    pieces: list[Typed | int] = []
    for start, stop in _runs(request, frame.seams):
        matrix = frame.matrix(start, stop) if stop - start > 1 else None
        pieces += range(start, stop) if matrix is None else [without_missing(matrix, missing)]
    singles = [piece for piece in pieces if isinstance(piece, int)]
    made = iter(for_each(column, singles, _STEPS_PER_CELL * frame.rows))
    return [next(made) if isinstance(piece, int) else piece for piece in pieces]


def take_column(
    frame: Frame,
    index: int,
    name: str,
    position: int,
    request: Request,
    missing: Missing,
    *,
    strict: bool = True,
) -> Typed:
    """The frame's column `index`, which the request knows as `position`.

    Unless `strict`, a column of only words may be numeric, since other partitions may hold numbers.
    """
    try:
        column = frame.column(index)
    except Unusable as unusable:
        raise unusable.named(name) from None
    if column.local and position in request.local:
        column = column.local()
    column = without_missing(column._replace(local=None) if column.local else column, missing)
    if position in request.categorical:
        return as_categorical(column)
    insisted = position in request.numeric
    if (insisted or column.mixed) and column.kind == Kind.CATEGORICAL and isinstance(column.block, Labels):
        from infosift.sources.text.loading import typed_labels

        return typed_labels(column.block, name, request, insist=insisted, strict=strict)
    return as_numeric(column) if insisted else column


def _runs(request: Request, seams: Sequence[int]) -> list[tuple[int, int]]:
    """The requested columns as spans of neighbours that are treated alike."""
    columns = request.columns
    if not len(columns):
        return []
    first, last = columns[0], columns[-1]
    special = request.categorical | request.numeric
    starts = {first, *seams, *special, *(position + 1 for position in special)}
    if last - first == len(columns) - 1:
        return list(pairwise([*sorted(start for start in starts if first <= start <= last), last + 1]))
    chosen = np.asarray(columns)
    fresh = (np.diff(chosen) > 1) | np.isin(chosen[1:], list(starts))
    bounds = [0, *(np.flatnonzero(fresh) + 1).tolist(), len(chosen)]
    return [(int(chosen[start]), int(chosen[after - 1]) + 1) for start, after in pairwise(bounds)]
