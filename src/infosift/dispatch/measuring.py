"""Conditional information from the codes, with no pass made twice."""

from collections import defaultdict
from functools import partial

import numpy as np

from infosift.dispatch.folds import under_folds
from infosift.estimators.binned import Information, Scorer
from infosift.pipeline.code_table import CodeTable
from infosift.table.key import Key


class _Found:
    """The figures of some columns. On a wide table most are never measured, and take no room."""

    def __init__(self, width: int) -> None:
        self.places = np.full(width, -1)
        self._figures = np.empty((len(Information._fields), 0))

    def add(self, columns: np.ndarray, found: Information) -> None:
        before = self._figures.shape[1]
        self.places[columns] = np.arange(before, before + len(columns))
        self._figures = np.hstack([self._figures, found]) if before else np.array(found)

    def of(self, columns: np.ndarray) -> Information:
        return Information(*self._figures.take(self.places[columns], axis=1))


class Measurer:
    def __init__(self, coded: CodeTable, target: int, *, shuffle: bool, test: bool = True) -> None:
        self.coded, self.target, self._scorer = coded, target, Scorer(coded.rows, shuffle=shuffle, test=test)
        self._shuffle, self._unpacked = shuffle, coded
        self._known: dict[tuple[int, ...], _Found] = defaultdict(partial(_Found, len(coded.layout.levels)))

    def remember(self, columns: np.ndarray, about_target: Information) -> None:
        self._known[(self.target,)].add(columns, about_target)

    def prepare_for(self, passes: float, *, conditional: bool) -> None:
        """So many passes over all columns, each given one of them or about one, may repay bit planes."""
        if self.coded is self._unpacked:
            beside = int(self.coded.layout.levels[self.target]) if conditional else 1
            self.coded = self.coded.packed(passes, beside)

    def information(self, columns: np.ndarray, *given: int, about: int | None = None) -> Information:
        """I(X; about | given) for each column X. By default it is about the target."""
        about = self.target if about is None else about
        known = self._known[*given, about]
        new = columns[known.places[columns] < 0]
        if len(new):
            known.add(new, self.within(self.coded.key(*given), new, about))
        return known.of(columns)

    def within(self, strata: Key, columns: np.ndarray, about: int) -> Information:
        """The same within the strata of any key, and not remembered."""
        levels = self.coded.layout.levels
        found = _Found(len(levels))
        for tables in self.coded.tables(columns, strata.then(about, levels[about])):
            found.add(tables.columns, self._scorer.conditional(tables, int(levels[about])))
        independent = found.of(columns)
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
