"""A table as codes, and the passes that count them: source -> codebook -> codes -> counts."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from infosift.engines import Parts
from infosift.errors import check_whole
from infosift.pipeline.rows import Rows
from infosift.table import survey
from infosift.table.blocks import gathered, ranges, starts_of
from infosift.table.codebook import Codebook, CodeLayout, Resolution, make_codebook
from infosift.table.codes import Codes, recode
from infosift.table.counting import count, plan
from infosift.table.counts import Tables
from infosift.table.encoding import encode
from infosift.table.key import Key

MOST_BINS = 1000


@dataclass(frozen=True)
class Coded:
    codes: Parts[Codes]
    layout: CodeLayout
    sizes: list[int]
    """The rows in each partition, as if weighted rows were repeated."""
    is_kept: bool = False

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    def kept(self) -> Coded:
        """For more than one pass."""
        return self if self.is_kept else replace(self, codes=self.codes.keep(spill=True), is_kept=True)

    def trimmed(self, margins: np.ndarray) -> Coded:
        """Without each column's last level where it is unused, as the one for missing values often is."""
        unused = margins[starts_of(self.layout.levels)[1:] - 1] == 0
        return replace(self, layout=replace(self.layout, levels=self.layout.levels - unused))

    def recoded(self, lookups: np.ndarray, layout: CodeLayout) -> Coded:
        """With each column's codes mapped through its own lookup. The lookups lie end to end."""
        step = partial(
            recode,
            lookups=lookups.astype(np.int32),
            starts=starts_of(self.layout.levels),
            levels=layout.levels,
        )
        return Coded(self.codes.map(step), layout, self.sizes).kept()

    def key(self, *columns: int) -> Key:
        key = Key()
        for column in columns:
            key = key.then(column, self.layout.levels[column])
        return key

    def tables(self, columns: np.ndarray, key: Key) -> Iterator[Tables]:
        """Each column's joint counts with the key, in as few passes as memory allows, and in any order."""
        if not len(columns):
            return
        jobs = list(plan(columns, self.layout.levels[columns], key, self.rows))
        codes = self.kept().codes if len(jobs) > 1 else self.codes
        for job in jobs:
            yield codes.fold(partial(count, job=job), operator.add, "Counting")

    def margins(self) -> np.ndarray:
        """The counts of every column's own levels, end to end."""
        starts = starts_of(self.layout.levels)
        margins = np.empty(starts[-1], np.int64)
        for tables in self.tables(np.arange(len(starts) - 1), Key()):
            margins[ranges(starts[tables.columns], tables.levels)] = tables.margins()
        return margins


class Coding(NamedTuple):
    tables: list[Coded]
    codebook: Codebook
    resolution: Resolution
    surveys: list[list[survey.Survey]]
    """Each table's own."""


def code_table(
    weighing: Rows, *, bins: int | None, adaptive: bool, target: int | None = None
) -> tuple[Coded, Codebook]:
    if weighing.unhurried or (len(weighing.sizes) == 1 and weighing.sizes[0] <= survey.SAMPLE_ROWS):
        weighing = replace(weighing, parts=weighing.parts.map(_gathered).keep())
    coding = code_alike([weighing], bins=bins, adaptive=adaptive, target=target)
    return coding.tables[0], coding.codebook


def code_alike(
    tables: Sequence[Rows], *, bins: int | None, adaptive: bool, target: int | None = None
) -> Coding:
    """Survey each table in one pass, for a codebook that all share. Codes are made when first counted."""
    check_whole("bins", bins, 2, MOST_BINS)
    sizes = [size for table in tables for size in table.sizes]
    rows = sum(sizes)
    resolution = Resolution.choose(rows, bins=bins, adaptive=adaptive)
    step = partial(survey.survey, unbinned=resolution.keep if len(sizes) == 1 else 0)

    def surveyed(table: Rows) -> list[survey.Survey]:
        # An equal part of the sample for each table that can fill it, so that a small one has a say.
        share = max(survey.SAMPLE_ROWS // len(tables), survey.SAMPLE_ROWS - rows + sum(table.sizes))
        whole = rows <= survey.SAMPLE_ROWS
        draws = [survey.Draw(draw.positions, whole) for draw in survey.draws(table.sizes, share)]
        return table.parts.zip(step, draws).fold(list, survey.merge, "Surveying")

    surveys = [table.surveys or surveyed(table) for table in tables]
    codebook = make_codebook(reduce(survey.merge, surveys), rows, resolution, target)
    encoding = partial(encode, codebook=codebook, unhurried=all(table.unhurried for table in tables))
    coded = [Coded(table.parts.map(encoding), codebook.layout, table.sizes) for table in tables]
    return Coding(coded, codebook, resolution, surveys)


def _gathered(part: survey.Weighted) -> survey.Weighted:
    return replace(part, batch=replace(part.batch, blocks=gathered(part.batch.blocks)))
