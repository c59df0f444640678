"""Conditional information from the codes, with no pass made twice."""

from collections import defaultdict
from functools import partial

import numpy as np

from infosift.dispatch.folds import under_folds
from infosift.estimators.binned import Information, Scorer
from infosift.pipeline.code_table import CodeTable
from infosift.table.key import Key

_FIELDS = len(Information._fields)


class Measurer:
    def __init__(self, coded: CodeTable, target: int, *, shuffle: bool) -> None:
        self.coded, self.target, self._scorer = coded, target, Scorer(coded.rows, shuffle=shuffle)
        self._shuffle, self._unpacked = shuffle, coded
        unknown = partial(np.full, (_FIELDS, len(coded.layout.levels)), np.nan)
        self._known: dict[tuple[int, ...], np.ndarray] = defaultdict(unknown)

    def remember(self, columns: np.ndarray, about_target: Information) -> None:
        self._known[(self.target,)][:, columns] = about_target

    def prepare_for(self, passes: float, *, conditional: bool) -> None:
        """So many passes over all columns, each given one of them or about one, may repay bit planes."""
        if self.coded is self._unpacked:
            beside = int(self.coded.layout.levels[self.target]) if conditional else 1
            self.coded = self.coded.packed(passes, beside)

    def information(self, columns: np.ndarray, *given: int, about: int | None = None) -> Information:
        """I(X; about | given) for each column X. By default it is about the target."""
        about = self.target if about is None else about
        known = self._known[*given, about]
        new = columns[np.isnan(known[0, columns])]
        if len(new):
            known[:, new] = self.within(self.coded.key(*given), new, about)
        return Information(*known.take(columns, axis=1))

    def within(self, strata: Key, columns: np.ndarray, about: int) -> Information:
        """The same within the strata of any key, and not remembered."""
        levels = self.coded.layout.levels
        found = np.empty((_FIELDS, len(levels)))
        for tables in self.coded.tables(columns, strata.then(about, levels[about])):
            found[:, tables.columns] = self._scorer.conditional(tables, int(levels[about]))
        independent = Information(*found.take(columns, axis=1))
        return under_folds(independent, self.coded, columns, about, strata) if self._shuffle else independent

    def split(self, strata: Key, column: int) -> Key:
        """The strata, cut by one more column. Those of one class hold no information, and are merged."""
        levels = self.coded.layout.levels
        finer, classes = strata.then(column, levels[column]), levels[self.target]
        (table,) = self.coded.tables(np.array([self.target]), finer)
        stratum, label = np.divmod(table.occupied(), classes)
        occupied, firsts, mixed = np.unique(stratum, return_index=True, return_counts=True)
        return finer.renumbered(
            occupied, np.where(mixed > 1, classes - 1 + np.cumsum(mixed > 1), label[firsts])
        )
