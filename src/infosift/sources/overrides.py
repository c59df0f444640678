"""What the user said about typed columns: categorical=, numeric= and missing_values=."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from infosift.sources import labels
from infosift.sources.frames.objects import spelled
from infosift.sources.typed import Typed, with_gaps
from infosift.table.batch import Kind, Labels, Worded, is_missing


class Missing(NamedTuple):
    """The user's missing values, in each form that a column may hold them: "-200" is -200 too."""

    texts: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()
    dates: tuple[np.datetime64, ...] = ()

    @classmethod
    def of(cls, given: Iterable[Any]) -> Missing:
        texts, numbers, dates = [], [], []
        for value in given:
            texts += [spelled(value), spelled(value).strip()]
            if isinstance(value, Real | str) and not isinstance(value, bool):
                with suppress(ValueError):
                    numbers.append(float(value.replace(",", ".") if isinstance(value, str) else value))
            if isinstance(value, datetime.date | np.datetime64) or str(value).count("-") == 2:
                with suppress(ValueError):
                    dates.append(np.datetime64(value))
        return cls(tuple(dict.fromkeys(texts)), tuple(numbers), tuple(dates))

    def applies_to(self, dtype: np.dtype) -> Sequence[Any]:
        return {"M": self.dates, "m": ()}.get(dtype.kind, self.numbers)

    def blank(self, matrix: np.ndarray) -> np.ndarray:
        """The numbers or dates, with these values missing."""
        codes = self.applies_to(matrix.dtype)
        if not codes:
            return matrix
        return with_gaps(
            matrix, np.isin(matrix, np.array(codes, matrix.dtype if matrix.dtype.kind == "f" else None))
        )


def without_missing(column: Typed, missing: Missing) -> Typed:
    if not missing.texts:
        return column
    kind, block = column.kind, column.block
    if isinstance(block, Labels):
        return column._replace(block=labels.without(block, missing.texts))
    if isinstance(block, np.ndarray):
        return Typed(kind, missing.blank(block)) if kind.ordered else column
    if not missing.numbers:
        return column
    sparse: Any = block
    if 0 in missing.numbers:
        return Typed(kind, missing.blank(sparse.toarray()))
    return Typed(
        kind, type(sparse)((missing.blank(sparse.data), sparse.indices, sparse.indptr), sparse.shape)
    )


def as_categorical(column: Typed) -> Typed:
    return Typed(Kind.CATEGORICAL, as_labels(column.block))


def as_labels(block: Any) -> Labels:
    """One column, whatever it holds."""
    if isinstance(block, Worded):
        return labels.either(labels.from_numbers(block.numbers[:, 0]), block.words)
    if isinstance(block, Labels):
        return block
    return labels.from_numbers((block if isinstance(block, np.ndarray) else block.toarray())[:, 0])


def as_numeric(column: Typed) -> Typed:
    """One column of booleans, dates or numbers as numbers. Dates count days, and durations seconds."""
    kind, block = column.kind, column.block
    if isinstance(block, Labels):
        return Typed(Kind.NUMERIC, with_gaps(block.indexes, block.indexes < 0)[:, None])
    if isinstance(block, Worded):
        numbers: Any = as_numeric(Typed(kind, block.numbers)).block
        block = Worded(numbers, block.words)
    elif kind == Kind.DATE and isinstance(block, np.ndarray):
        dates = block.dtype.kind == "M"
        elapsed = block - np.datetime64(0, "D") if dates else block
        block = np.where(is_missing(block), np.nan, elapsed / np.timedelta64(1, "D" if dates else "s"))
    return Typed(Kind.NUMERIC, block)
