"""What each column tells about a target within strata, at the resolution that the rows support."""

from collections.abc import Iterator

import numpy as np

from infosift.dispatch.dates import Dated
from infosift.dispatch.looks import best_of, cautious_score
from infosift.dispatch.measuring import Measurer
from infosift.dispatch.relevance import Relevance
from infosift.dispatch.strata import Strata
from infosift.estimators.binned import Information
from infosift.estimators.collapsing import may_collapse
from infosift.kernels.scoring import finest_grid
from infosift.pipeline.code_table import CodeTable
from infosift.table.codebook import CodeLayout
from infosift.table.counts import DenseTables
from infosift.table.key import Key

_MOST_BINS = 32
"""More would add a few percent to a score, and fill each stratum's table with empty cells."""


def relevance_within(strata: Strata, dated: Dated, target: int) -> Relevance:
    columns, margins = dated.columns, strata.codes.margins()
    information = _on_the_best_grid(strata, margins, columns, target)
    by_missing = _by_missing(strata, margins, columns, target)
    own_margins = dated.coding.codes.margins()  # those of the strata may have lost a trend
    return dated.at_their_best(Relevance(dated.coding, columns, target, own_margins, information, by_missing))


def _on_the_best_grid(strata: Strata, margins: np.ndarray, columns: np.ndarray, target: int) -> Information:
    looks, merits, before = [], [], np.zeros_like(strata.codes.layout.levels)
    for codes, own_margins in _grids(strata.codes, margins, np.append(columns, target)):
        levels = np.add.reduceat((own_margins > 0).astype(np.int64), codes.layout.starts[:-1])
        finer, before = levels != before, levels
        new = np.flatnonzero(finer[columns] | finer[target])
        measurer = Measurer(codes.trimmed(own_margins), target, shuffle=True)
        for key, suited in _keys(strata._replace(codes=measurer.coded), columns[new], target):
            found = Information.unknown(len(columns))
            found.put(new[suited], measurer.within(key, columns[new[suited]], target))
            looks.append(found._replace(levels=levels[columns]))
            merits.append(cautious_score(found, codes.effective_rows))
    return best_of(looks, np.array(merits)).information


def _keys(strata: Strata, columns: np.ndarray, target: int) -> Iterator[tuple[Key, np.ndarray]]:
    """The strata and each merger of them, with a flag for each column that may be scored there."""
    codes, key, mergers = strata
    yield key, np.ones(len(columns), bool)
    if not mergers:
        return
    lines = codes.layout.levels[target]
    suited = np.zeros((len(mergers), len(codes.layout.levels)), bool)
    for tables in codes.tables(columns, key.then(target, lines)):
        if isinstance(tables, DenseTables):
            for index, column in enumerate(tables.columns):
                counts = tables.table(index).reshape(key.levels, lines, -1) / (codes.unit or 1)
                suited[:, column] = may_collapse(counts, mergers)
    for groups, own in zip(mergers, suited, strict=True):
        yield key.renumbered(np.arange(key.levels), groups), own[columns]


def _grids(codes: CodeTable, margins: np.ndarray, used: np.ndarray) -> Iterator[tuple[CodeTable, np.ndarray]]:
    """The codes and their margins, with 2, 4, 8... bins for each number."""
    if not codes.layout.mergeable[used].any():
        yield codes, margins
        return
    for power in range(1, min(finest_grid(codes.effective_rows), _MOST_BINS).bit_length()):
        coarse = codes.merged(margins, np.full(len(codes.layout.levels), 2**power))
        yield coarse, coarse.margins()


def _by_missing(strata: Strata, margins: np.ndarray, columns: np.ndarray, target: int) -> np.ndarray:
    """The score of merely knowing whether the value is missing."""
    layout, scores = strata.codes.layout, np.zeros(len(columns))
    gaps = (layout.starts[:-1] + layout.missing)[columns]
    incomplete = margins[gaps] > 0
    if incomplete.any():
        lookups = np.arange(len(margins)) - layout.starts[:-1].repeat(layout.levels)
        flagged = np.isin(np.arange(len(layout.levels)), columns)
        lookups[flagged.repeat(layout.levels)] = 0
        lookups[gaps] = 1
        bins = layout.mergeable * ~flagged
        flags = CodeLayout(np.where(flagged, 2, layout.levels), layout.missing, bins, bins)
        recoded = strata._replace(codes=strata.codes.recoded(lookups, flags))
        scores[incomplete] = _on_the_best_grid(
            recoded, recoded.codes.margins(), columns[incomplete], target
        ).score
    return scores
