"""From rows to codes: survey them, make the schema and the codebook, and encode."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from infosift.engines import Parts
from infosift.estimators.methods import Method
from infosift.pipeline.code_table import CodeTable
from infosift.pipeline.inspection import column_notices
from infosift.pipeline.rows import UsedRows
from infosift.sources.overrides import as_labels
from infosift.table import survey
from infosift.table.batch import Batch
from infosift.table.bins import Bins
from infosift.table.blocks import gathered
from infosift.table.codebook import (
    Codebook,
    CodeLayout,
    Levels,
    Resolution,
    codebook_of,
    find_bins,
    make_codebook,
)
from infosift.table.codes import Codes
from infosift.table.encoding import encode
from infosift.table.rows import spans, with_converted
from infosift.table.schema import Schema
from infosift.table.survey import Draw, Survey, Weighted

_SMALL_FILE = 2_000_000
"""Cells. The fastest kernels would save little of its time, and take seconds to compile."""


@dataclass(frozen=True)
class Coding:
    """One table, ready to be counted. Its codes are made when they first are."""

    rows: UsedRows
    schema: Schema
    codebook: Codebook
    resolution: Resolution
    """Tables that are coded alike share these three."""
    codes: CodeTable
    encoder: Callable[[Weighted], Codes]
    parts: Parts[Weighted]
    """What makes them, and from what: the rows, with any weights and folds."""
    draws: list[Draw]
    """The rows of the survey's sample."""

    def extended(self, derive: Callable[[Weighted, Codes], np.ndarray], layout: CodeLayout) -> Coding:
        """With more columns of codes, which `derive` makes in the same pass, and the schema does not list."""
        encoder = partial(_extended, self.encoder, derive)
        parts, layout = self.parts.map(encoder), self.codes.layout.extended(layout)
        return replace(
            self, codes=replace(self.codes, codes=parts, layout=layout, is_kept=False), encoder=encoder
        )

    def with_coders(self, change: Callable[[Bins | Levels, slice], Bins | Levels]) -> Coding:
        """With other bins or labels, which `change` makes from each block's own and its columns."""
        coders = list(map(change, self.codebook.coders, spans(self.schema.widths)))
        codebook = codebook_of(coders, self.schema, self.resolution)
        encoder = partial(encode, codebook=codebook, compile_least=is_small_file(self.rows))
        codes = CodeTable(self.parts.map(encoder), codebook.layout, self.rows.sizes)
        return replace(self, codebook=codebook, codes=codes, encoder=encoder)

    def notices(self) -> tuple[str, ...]:
        return (*column_notices(self.rows, self.schema), *self.rows.notices)


def code(
    rows: UsedRows, method: Method, target: int | None = None, resolution: Resolution | None = None
) -> Coding:
    if is_small_file(rows) or (len(rows.sizes) == 1 and rows.sizes[0] <= survey.SAMPLE_ROWS):
        rows = replace(rows, parts=rows.parts.map(_gathered).keep())
    return code_alike([rows], method, target, resolution)[0]


def code_alike(
    tables: Sequence[UsedRows],
    method: Method,
    target: int | None = None,
    resolution: Resolution | None = None,
) -> list[Coding]:
    """Survey each table in one pass, for one schema and one codebook."""
    total = sum(sum(rows.sizes) for rows in tables)
    resolution = resolution or Resolution.choose(
        total, bins=method.bins, adaptive=method.corrected, detailed=len(tables) == 1
    )
    draws = [_draws(rows, len(tables), total) for rows in tables]
    unbinned = resolution.keep if len(tables) == len(draws[0]) == 1 else 0
    surveys = [
        rows.surveys or _surveyed(rows, own, unbinned) for rows, own in zip(tables, draws, strict=True)
    ]
    pooled, first = reduce(survey.merge, surveys), tables[0].table
    schema = Schema(first.names, first.kinds, total, pooled, find_bins(pooled, total, resolution, target))
    if not method.corrected and method.bins is None:
        # The textbook value needs a level for each class number, and bins hold only so many.
        unlisted = schema.discrete & schema.ordered & (schema.distinct > resolution.keep)
        if unlisted.any():
            return code_alike([_with_labels(rows, unlisted) for rows in tables], method, target)

    codebook = make_codebook(schema, resolution)
    step = partial(encode, codebook=codebook, compile_least=all(map(is_small_file, tables)))
    codes = (CodeTable(rows.parts.map(step), codebook.layout, rows.sizes) for rows in tables)
    return [
        Coding(rows, schema, codebook, resolution, own, step, rows.parts, drawn)
        for rows, own, drawn in zip(tables, codes, draws, strict=True)
    ]


def _extended(
    encoder: Callable[[Weighted], Codes], derive: Callable[[Weighted, Codes], np.ndarray], part: Weighted
) -> Codes:
    codes = encoder(part)
    return codes.extended(derive(part, codes))


def _draws(rows: UsedRows, tables: int, total: int) -> list[Draw]:
    """Each table that can fill it gets an equal part of the sample, so that a small one has a say."""
    spare = survey.SAMPLE_ROWS - total
    share = max(survey.SAMPLE_ROWS // tables, spare + sum(rows.sizes))
    return [Draw(draw.positions, complete=spare >= 0) for draw in survey.draws(rows.sizes, share)]


def _surveyed(rows: UsedRows, draws: list[Draw], unbinned: int) -> list[Survey]:
    step = partial(survey.survey, unbinned=unbinned)
    return rows.parts.zip(step, draws).fold(list, survey.merge, "Surveying")


def is_small_file(rows: UsedRows) -> bool:
    table = rows.table
    return (
        table.reading is not None and len(table.sizes) == 1 and table.rows * len(table.names) <= _SMALL_FILE
    )


def _gathered(part: Weighted) -> Weighted:
    return Weighted(Batch(part.batch.rows, gathered(part.batch.blocks)), part.weights)


def _with_labels(rows: UsedRows, chosen: np.ndarray) -> UsedRows:
    return replace(rows, parts=rows.parts.map(partial(_labelled, chosen)), surveys=None)


def _labelled(chosen: np.ndarray, part: Weighted) -> Weighted:
    return Weighted(with_converted(part.batch, chosen, as_labels), part.weights)
